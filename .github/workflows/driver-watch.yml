name: driver watch
on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:
    inputs:
      accept:
        description: Make this recording the baseline, even if it is slower
        type: boolean
permissions:
  contents: read
concurrency:
  group: driver-watch
jobs:
  watch:
    runs-on: [self-hosted, gpu]
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: scripts/install-packages workflows && scripts/build
      - run: HISTORY="$HOME/warpwatch-history" .github/scripts/driver-watch
        env:
          ACCEPT: ${{ inputs.accept }}
          WARPWATCH: build/warpwatch
          PROGRAM: build/bench
          RESULTS: ${{ runner.temp }}/results
          FLAGS: |
            --require_gpu
            --benchmark_context=commit=${{ github.sha }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: driver-watch
          path: ${{ runner.temp }}/results
