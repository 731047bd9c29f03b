name: gate
# pull_request_target runs this file, the action and warpwatch as the base has them, so a pull
# request cannot change its own gate. The job that runs its code gets a token that can only read.
on:
  pull_request_target:
    types: [opened, synchronize, reopened, labeled]
permissions: {}
concurrency:
  group: gate-${{ github.event.pull_request.number }}
  cancel-in-progress: true
jobs:
  measure:
    # A fork's code runs only when a maintainer adds the label, and only the commit of that moment.
    if: >-
      github.event.pull_request.head.repo.full_name == github.repository ||
      (github.event.action == 'labeled' && github.event.label.name == 'run-gpu')
    runs-on: [self-hosted, gpu]
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/gate
        with:
          build: cmake --preset default && cmake --build build --target warpwatch_bench
          program: build/bench
          flags: |
            --require_gpu
            --benchmark_filter=-ColdStart|one_shot|/host/
  # Make this the required check: a skipped job counts as a pass, and this one never skips.
  verdict:
    needs: measure
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      contents: read
      pull-requests: write
    steps:
      - if: needs.measure.result == 'skipped'
        run: echo "::error::Waiting for a maintainer to add the label run-gpu" && false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: warpwatch-gpu
          path: ${{ runner.temp }}/results
      - run: .github/scripts/comment
        env:
          GH_TOKEN: ${{ github.token }}
          RESULTS: ${{ runner.temp }}/results
          PULL_REQUEST: ${{ github.event.pull_request.number }}
      - if: needs.measure.result != 'success'
        run: echo "::error::The gate failed; see its comment" && false
