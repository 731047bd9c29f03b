# shellcheck shell=bash
# What the workflows' scripts share. They take all their input from the environment, so that no
# text of an event is ever part of a shell line.

: "${RESULTS:?the folder for the results}"
mkdir -p "$RESULTS"

# FLAGS has one flag for the benchmark program to a line.
# shellcheck disable=SC2034
mapfile -t flags < <(grep . <<<"${FLAGS:-}")

# Waits until no other job on this machine is measuring.
with_gpu() {
  flock --close "${GPU_LOCK:-/tmp/warpwatch-gpu.lock}" "$@"
}

# Whatever ends the script, the job's summary says how it went.
summarise_on_exit() {
  echo "### warpwatch did not finish; see the job's log" >"$RESULTS/verdict.md"
  trap 'cat "$RESULTS/verdict.md" >>"${GITHUB_STEP_SUMMARY:-/dev/stdout}"; rm -rf "$scratch"' EXIT
  scratch=$(mktemp -d)
}
