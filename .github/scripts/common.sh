# shellcheck shell=bash
# What the workflows' scripts share. They take all their input from the environment, so that no
# text of an event is ever part of a shell line.

# FLAGS has one flag for the benchmark program to a line.
# shellcheck disable=SC2034
mapfile -t flags < <(grep . <<<"${FLAGS:-}")

# Waits until no other job on this machine is measuring.
with_gpu() {
  local lock=${GPU_LOCK:-/tmp/warpwatch-gpu.lock}
  # The file may be another user's. In /tmp that can be read, but not opened for creating.
  [[ -e $lock ]] || (umask 022 && : >>"$lock") || true
  {
    flock 9
    "$@" 9<&-
  } 9<"$lock"
}

# Prints the verdict in about $1 bytes. Its end, which says how to reproduce it, is always kept.
verdict_within() {
  local verdict=$RESULTS/verdict.md ending
  if (($(wc -c <"$verdict") <= $1)); then
    cat "$verdict"
    return
  fi
  ending=$(sed -n '/^To reproduce the worst/,$p' "$verdict" | tail -c $(($1 / 2)))
  head -c $(($1 - $(wc -c <<<"$ending"))) "$verdict" | sed '$d'
  printf "\nThe rest is in the job's artefact, as verdict.md.\n\n%s\n" "$ending"
}

# Whatever ends the script, the job's summary says how it went. GitHub refuses one over 1 MiB.
summarise_on_exit() {
  mkdir -p "${RESULTS:?the folder for the results}"
  RESULTS=$(realpath "$RESULTS")
  rm -f "$RESULTS/verdict.json"
  echo "### warpwatch did not finish; see the job's log" >"$RESULTS/verdict.md"
  trap 'verdict_within 1000000 >>"${GITHUB_STEP_SUMMARY:-/dev/stdout}"; rm -rf "$scratch"' EXIT
  scratch=$(mktemp -d)
}
