#!/usr/bin/env bash
# Records every GPU of the job's nodes into a shared folder, for `warpwatch fleet`:
#
#   sbatch --nodes=40 --gpus-per-node=8 record-fleet.sbatch FOLDER [RECORD'S FLAGS] -- PROGRAM [FLAGS]
#
# Submit it again to record only the cards that have not finished. WARPWATCH names the command if it
# is not on PATH, and a node is given up after NODE_SECONDS.
#SBATCH --job-name=warpwatch
#SBATCH --exclusive
#SBATCH --no-kill
#SBATCH --open-mode=append
set -euo pipefail

if (($# < 3)); then
  echo "usage: sbatch --gpus-per-node=N record-fleet.sbatch FOLDER [RECORD'S FLAGS] -- PROGRAM [FLAGS]" >&2
  exit 2
fi
folder=$(realpath -m "$1")
shift
gpus=${SLURM_GPUS_PER_NODE:?give sbatch --gpus-per-node}
gpus=${gpus##*:} # It may have a type, as in h100:8.
# srun would ask for all of them again beside a task's one, and refuses that if they have a type.
unset SLURM_GPUS_PER_NODE
export WARPWATCH=${WARPWATCH:-warpwatch}
mkdir -p "$folder/logs"

# Runs as each GPU's task. NAME.pending stands for a card until its recording has ended.
# shellcheck disable=SC2317
record_card() {
  local name=$SLURMD_NODENAME-gpu$SLURM_LOCALID folder=$1
  shift
  [[ -e $folder/$name.pending ]] || return 0
  rm -f "$folder/$name.json" # A part of a recording, from a node that died.
  "$WARPWATCH" record --out="$folder/$name.json" "$@" 2>"$folder/logs/$name.log"
  # With status 1 the file says what failed.
  (($? <= 1)) && rm "$folder/$name.pending"
}

# A step to each node, so that one which dies or hangs takes no other with it. Its finished cards
# get a task too, which keeps each number on its GPU.
record_node() {
  local node=$1
  shift
  timeout --kill-after=30 "${NODE_SECONDS:-1800}" \
    srun --nodes=1 --nodelist="$node" --ntasks="$gpus" --gpus-per-task=1 --kill-on-bad-exit=0 \
    --wait=0 bash -c "$(declare -f record_card)"'; record_card "$@"' task "$folder" "$@"
}

for node in $(scontrol show hostnames "$SLURM_JOB_NODELIST"); do
  wanted=false
  for ((gpu = 0; gpu < gpus; ++gpu)); do
    card=$folder/$node-gpu$gpu
    [[ -e $card.json && ! -e $card.pending ]] && continue
    touch "$card.pending"
    wanted=true
  done
  if $wanted; then record_node "$node" "$@" & fi
done
wait

shopt -s nullglob
pending=("$folder"/*.pending)
((${#pending[@]} > 0)) || exit 0
echo "${#pending[@]} cards have not finished; submit the job again for them:" >&2
printf '  %s\n' "${pending[@]}" >&2
exit 1
