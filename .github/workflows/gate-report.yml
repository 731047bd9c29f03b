name: gate report
# Both events run this file and its scripts as the default branch has them.
on:
  workflow_run:
    workflows: [gate]
    types: [completed]
  issue_comment:
    types: [created, deleted]
permissions: {}
jobs:
  report:
    if: >-
      github.event_name == 'workflow_run' ||
      github.event.issue.pull_request && startsWith(github.event.comment.body, '/warpwatch accept')
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    concurrency:
      group: gate-report-${{ github.event.workflow_run.display_title || github.event.issue.number }}
    permissions:
      actions: read
      contents: read
      pull-requests: write
      statuses: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
          sparse-checkout: .github
      - run: .github/scripts/report
        env:
          GH_TOKEN: ${{ github.token }}
          RESULTS: ${{ runner.temp }}/results
          PULL_REQUEST: ${{ github.event.issue.number }}
          RUN_TITLE: ${{ github.event.workflow_run.display_title }}
