name: gate
# A fork's run has no secrets and a token that can only read, so gate-report.yml tells the pull
# request how it went. That finds the run by this name.
run-name: gate ${{ github.event.pull_request.number }} against ${{ github.event.pull_request.base.ref }}
on:
  pull_request:
    types: [opened, synchronize, reopened, edited, labeled]
permissions:
  contents: read
concurrency:
  # Another label, or an edit that leaves the target branch alone, gets a group of its own, and so
  # cancels nothing.
  group: >-
    gate-${{ github.event.pull_request.number }}-${{
      (github.event.action == 'labeled' && github.event.label.name != 'run-gpu' ||
       github.event.action == 'edited' && !github.event.changes.base) && github.run_id || 'measure' }}
  cancel-in-progress: true
jobs:
  measure:
    # A fork's commit runs when a maintainer adds the label, and only the commit of that moment.
    if: >-
      github.event.action == 'labeled' && github.event.label.name == 'run-gpu' ||
      github.event.action != 'labeled' && (github.event.action != 'edited' || github.event.changes.base) &&
      github.event.pull_request.head.repo.full_name == github.repository
    runs-on: [self-hosted, gpu]
    timeout-minutes: 60
    steps:
      # The action and warpwatch itself are the base's.
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          persist-credentials: false
      - uses: ./.github/actions/gate
        with:
          build: cmake --preset default && cmake --build build --target warpwatch_bench
          program: build/bench
          flags: |
            --require_gpu
            --benchmark_filter=-ColdStart|one_shot|/host/
