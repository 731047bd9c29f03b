name: gpu tests
# Neither event can come from a fork. To test a branch, start it by hand.
on:
  push:
    branches: [main]
  workflow_dispatch:
permissions:
  contents: read
jobs:
  test:
    runs-on: [self-hosted, gpu]
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: scripts/install-packages build test
      - run: cmake --preset default && cmake --build build
      - run: .github/scripts/gpu-tests
