name: warpwatch gate
description: Fails a pull request that slows a benchmark, a pytest suite or a traced program down.
inputs:
  build:
    description: The shell command that builds the program, run in the merge base and in the head.
    default: ""
  program:
    description: The program's path in the repository after that.
    default: ""
  command:
    description: In place of a program, a command that runs in each side's folder, such as "pytest tests".
    default: ""
  trace:
    description: If "true", the program or the command is traced, and can be any CUDA program.
    default: "false"
  diff:
    description: In place of either, a binary or a folder whose machine code is compared. That needs no GPU.
    default: ""
  warpwatch:
    description: An installed warpwatch command, by its name or absolute path. Without one, it is built.
    default: ""
  flags:
    description: Flags for the program, one to a line.
    default: ""
  policy:
    description: The policy's path. It is read from the base, where only the default may be absent.
    default: warpwatch.toml
  name:
    description: Tells apart the jobs of a matrix, in comments and artefacts.
    default: gpu
  token:
    description: A token that may write to pull requests. Without one there is no comment, and no accepting.
    default: ""
runs:
  using: composite
  steps:
    - name: Fetch the head
      uses: actions/checkout@v7
      with:
        ref: ${{ github.event.pull_request.head.sha }}
        path: warpwatch-head
        fetch-depth: 0
        persist-credentials: false
    - name: Build warpwatch
      if: inputs.warpwatch == ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/../../scripts/build-command" "$RUNNER_TEMP/warpwatch"'
      env:
        TRACE: ${{ inputs.trace }}
    - name: Gate
      id: gate
      continue-on-error: true
      shell: bash
      working-directory: warpwatch-head
      run: '"$GITHUB_ACTION_PATH/../../scripts/gate"'
      env:
        WARPWATCH: ${{ inputs.warpwatch || format('{0}/warpwatch/warpwatch', runner.temp) }}
        RESULTS: ${{ runner.temp }}/warpwatch-results
        BASE_SHA: ${{ github.event.pull_request.base.sha }}
        HEAD_SHA: ${{ github.event.pull_request.head.sha }}
        BUILD: ${{ inputs.build }}
        PROGRAM: ${{ inputs.program }}
        COMMAND: ${{ inputs.command }}
        TRACE: ${{ inputs.trace }}
        DIFF: ${{ inputs.diff }}
        FLAGS: ${{ inputs.flags }}
        POLICY: ${{ inputs.policy }}
    - if: ${{ !cancelled() }}
      uses: actions/upload-artifact@v7
      with:
        name: warpwatch-${{ inputs.name }}
        path: ${{ runner.temp }}/warpwatch-results
        overwrite: true
    - name: Comment
      id: comment
      if: ${{ !cancelled() && steps.gate.outcome != 'skipped' && inputs.token != '' }}
      shell: bash
      run: '"$GITHUB_ACTION_PATH/../../scripts/comment"'
      env:
        GH_TOKEN: ${{ inputs.token }}
        RESULTS: ${{ runner.temp }}/warpwatch-results
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        NAME: ${{ inputs.name }}
        HEAD_SHA: ${{ github.event.pull_request.head.sha }}
    - name: Conclude
      if: steps.gate.outcome != 'success' && steps.comment.outputs.accepted_by == ''
      shell: bash
      run: echo "::error::The gate did not pass; see the job's summary" && false
