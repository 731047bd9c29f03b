name: driver watch
on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:
permissions:
  contents: read
concurrency:
  group: driver-watch
jobs:
  watch:
    runs-on: [self-hosted, gpu]
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: scripts/build
      - run: HISTORY="$HOME/warpwatch-history" .github/scripts/driver-watch
        env:
          WARPWATCH: build/warpwatch
          PROGRAM: build/bench
          RESULTS: ${{ runner.temp }}/results
          FLAGS: |
            --require_gpu
            --benchmark_context=commit=${{ github.sha }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: driver-watch
          path: ${{ runner.temp }}/results
