name: ci
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    # The toolkit and cuDNN, but no GPU: the tests that need one skip.
    container: nvidia/cuda:13.0.1-cudnn-devel-ubuntu24.04
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends git ca-certificates
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: git config --global --add safe.directory '*'
      - uses: actions/cache@v5
        with:
          path: ~/.cache
          key: checks-${{ github.sha }}
          restore-keys: checks-
      - run: .ci/run
      - uses: docker://rhysd/actionlint:1.7.12
