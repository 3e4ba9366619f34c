#!/usr/bin/env bash
# Sweeps as a Slurm job array, one shard a task; a last job merges the shards and races their finalists on one card.
# Prints the ids of the two jobs. docs/clusters.md has examples.
set -euo pipefail

usage() {
  echo "usage: $0 SHARDS FOLDER [SBATCH OPTION]... -- [ARGUMENT OF warpsweep run]..." >&2
  exit 2
}

# Status 1 says that some rows failed, which the results record: the job has still done its work.
warpsweep_to_the_end() { "$WARPSWEEP" "$@" || (($? == 1)); }

run_shard() {
  local count=$1 folder=$2 index=$SLURM_ARRAY_TASK_ID
  warpsweep_to_the_end run --shard "$index/$count" --resume --out "$folder/shard-$index" "${@:3}"
}

merge_and_race() {
  local folder=$1 shards=() shard race
  for shard in "$folder"/shard-*/; do
    if [[ -e $shard/results.json || -e $shard/journal.jsonl ]]; then shards+=("$shard"); fi
  done
  # A requeued job may land on another card, so each attempt races in a folder of its own.
  race=$folder/race-$SLURM_JOB_ID-${SLURM_RESTART_COUNT:-0}
  warpsweep_to_the_end merge "${shards[@]}" --out "$race" >/dev/null
  warpsweep_to_the_end run --resume --out "$race" "${@:2}"
  mv --no-target-directory "$race" "$folder/merged"
}

submit() {
  [[ $# -ge 3 && $1 =~ ^[1-9][0-9]*$ ]] || usage
  local count=$1 folder=$2 options=() arguments=() word array last
  shift 2
  if [[ $folder == -* ]]; then folder=./$folder; fi
  while [[ $1 != -- ]]; do
    options+=("$1")
    shift
    (($# > 0)) || usage
  done
  shift
  # A file's name must not pass for an option.
  for word; do
    if [[ $word == -* && -f $word ]]; then word=./$word; fi
    arguments+=("$word")
  done
  set -- "${arguments[@]}"
  if [[ -e $folder/merged ]]; then
    echo "$folder/merged exists already; name another folder" >&2
    exit 2
  fi
  if ! WARPSWEEP=$(command -v "${WARPSWEEP:-warpsweep}"); then
    echo "warpsweep was not found; put it on the PATH, or name it in WARPSWEEP" >&2
    exit 2
  fi
  export WARPSWEEP
  # A mistake shows now, not after hours in the queue. Status 3 only says that the login node has no device.
  "$WARPSWEEP" run --dry-run "$@" >&2 || (($? == 3)) || exit 2
  mkdir -p "$folder"

  local common=(--parsable --requeue --open-mode=append --job-name=warpsweep) logs=${folder//%/%%}
  array=$(sbatch "${common[@]}" --output="$logs/shard-%a.log" "${options[@]}" --array="0-$((count - 1))" \
    "$0" --shard-job "$count" "$folder" "$@")
  # After any ending: the last job measures whatever a failed task left undone.
  last=$(sbatch "${common[@]}" --output="$logs/merged.log" "${options[@]}" --dependency="afterany:${array%%;*}" \
    "$0" --merge-job "$folder" "$@")
  echo "${array%%;*} ${last%%;*}"
}

case ${1:-} in
--shard-job) run_shard "${@:2}" ;;
--merge-job) merge_and_race "${@:2}" ;;
*) submit "$@" ;;
esac
