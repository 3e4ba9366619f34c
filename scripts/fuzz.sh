#!/usr/bin/env bash
# Fuzzes the parsers with libFuzzer, ASan and UBSan, all at once. A NAME is that of a file in tests/fuzz/.
#   scripts/fuzz.sh [SECONDS] [NAME]...
# Each one's log, corpus and failing inputs stay in build-sanitized/fuzzing/NAME/.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"
need glslang-tools has_program glslangValidator
build_sanitized

seconds=${1:-600}
names=("${@:2}")
((${#names[@]})) || mapfile -t names < <(basename --multiple --suffix=.cpp tests/fuzz/*.cpp)

add_seeds() {
  case $1 in
    config) cp configs/{banks,bitonic,tensor}.json "$2" ;;
    results) cp tests/data/version_1/complete/results.json "$2" ;;
    tuning) cp tests/data/version_1/tuned/tuning.json "$2" ;;
    cubin) cp tests/data/version_1/capture/shift/kernel.cubin "$2" ;;
    spirv) glslangValidator --quiet -V tests/fuzz/seeds/spirv/copy.comp -o "$2/copy" ;;
    *) cp "tests/fuzz/seeds/$1"/* "$2" ;;
  esac
}

fuzz() {
  local name=$1 folder=build-sanitized/fuzzing/$1
  mkdir -p "$folder/corpus"
  add_seeds "$name" "$folder/corpus"
  if "build-sanitized/tests/fuzz/fuzz_$name" -max_total_time="$seconds" -timeout=120 -artifact_prefix="$folder/" \
    "$folder/corpus" 2>"$folder/log"; then
    echo "$name: $(tail -n 1 "$folder/log")"
  else
    echo "$name: failed; see $folder/log" >&2
    return 1
  fi
}

started=()
for name in "${names[@]}"; do
  fuzz "$name" &
  started+=($!)
done
status=0
for process in "${started[@]}"; do wait "$process" || status=1; done
exit $status
