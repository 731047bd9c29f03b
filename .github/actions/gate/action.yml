name: warpwatch gate
description: Fails a pull request that slows a Google Benchmark program down.
inputs:
  build:
    description: The shell command that builds the program, run in the merge base and in the head.
    required: true
  program:
    description: The program's path in the repository after that.
    required: true
  flags:
    description: Flags for the program, one to a line.
    default: ""
  policy:
    description: The policy's path. It is read from the base.
    default: warpwatch.toml
  name:
    description: Tells apart the jobs of a matrix, in comments and artefacts.
    default: gpu
  token:
    description: A token that may write to pull requests. Without one there is no comment.
    default: ""
runs:
  using: composite
  steps:
    - name: Fetch the head
      uses: actions/checkout@v4
      with:
        ref: ${{ github.event.pull_request.head.sha }}
        path: warpwatch-head
        fetch-depth: 0
        persist-credentials: false
    - name: Build warpwatch
      shell: bash
      run: '"$GITHUB_ACTION_PATH/../../scripts/build-command" "$RUNNER_TEMP/warpwatch"'
    - name: Gate
      shell: bash
      working-directory: warpwatch-head
      run: '"$GITHUB_ACTION_PATH/../../scripts/gate"'
      env:
        WARPWATCH: ${{ runner.temp }}/warpwatch/warpwatch
        RESULTS: ${{ runner.temp }}/warpwatch-results
        BASE_SHA: ${{ github.event.pull_request.base.sha }}
        HEAD_SHA: ${{ github.event.pull_request.head.sha }}
        BUILD: ${{ inputs.build }}
        PROGRAM: ${{ inputs.program }}
        FLAGS: ${{ inputs.flags }}
        POLICY: ${{ inputs.policy }}
    - if: ${{ !cancelled() }}
      uses: actions/upload-artifact@v4
      with:
        name: warpwatch-${{ inputs.name }}
        path: ${{ runner.temp }}/warpwatch-results
        overwrite: true
    - name: Comment
      if: ${{ !cancelled() && inputs.token != '' }}
      shell: bash
      run: '"$GITHUB_ACTION_PATH/../../scripts/comment"'
      env:
        GH_TOKEN: ${{ inputs.token }}
        RESULTS: ${{ runner.temp }}/warpwatch-results
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        NAME: ${{ inputs.name }}
