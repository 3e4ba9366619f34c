#!/usr/bin/env bash
# Fuzzes the parsers with libFuzzer, ASan and UBSan, all at once.
#   scripts/fuzz.sh [SECONDS] [expression|signature|npy|journal|cubin|machine_code|traits|tuning|constants]...
# Each one's log, corpus and failing inputs stay in build-fuzz/NAME/.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

need clang-19 has_program clang++-19
need libclang-rt-19-dev test -f "$(clang++-19 -print-file-name="libclang_rt.fuzzer-$(uname -m).a" 2>/dev/null)"
install_missing

seconds=${1:-600}
names=("${@:2}")
((${#names[@]})) || names=(expression signature npy journal cubin machine_code traits tuning constants)

sources_of() {
  case $1 in
    expression) echo src/study/expression/*.cpp ;;
    signature)
      sources_of expression
      find src/c_code src/commands/init -name '*.cpp' ! -name config_file.cpp ! -name 'shader_*'
      echo src/base/shape.cpp src/base/source_text.cpp src/plan/element_type.cpp src/study/source/host_macros.cpp
      ;;
    npy) echo src/plan/{npy,element_type}.cpp ;;
    journal)
      echo src/results/{journal,json_fields,majority,reason,results,row,saved_json,shards,verdicts}.cpp \
        src/analysis/{statistics,ties}.cpp src/base/{passing_fault,shape,units}.cpp
      ;;
    cubin)
      echo src/backends/cuda/{cubin,cubin_editing,cubin_toolchain,ptx_program}.cpp src/backends/seam/build_log.cpp src/base/shape.cpp \
        src/occupancy/resource_report.cpp src/ptx/{declarations,outline,tokens,types}.cpp
      ;;
    machine_code) echo src/sass/*.cpp src/counting/{code,place}.cpp ;;
    traits)
      sources_of expression
      echo src/{traits,c_code}/*.cpp src/base/source_text.cpp src/plan/element_type.cpp \
        src/ptx/{listing,outline,statement,tokens,types}.cpp src/counting/place.cpp src/sass/instruction.cpp
      ;;
    tuning)
      echo src/commands/tune/{out_folder,tuning}.cpp src/capture/{geometry,proposal}.cpp src/results/{json_fields,row,saved_json}.cpp \
        src/analysis/statistics.cpp src/base/{files,scratch_folder,shape,units}.cpp
      ;;
    constants)
      sources_of expression
      echo src/constants/{levers,name_uses,named_constant,source_file}.cpp src/c_code/code.cpp src/capture/{geometry,proposal}.cpp
      ;;
    *) echo "There is no fuzzer named '$1'." >&2 && return 2 ;;
  esac
}

fuzz() {
  local name=$1 folder=build-fuzz/$1 sources
  sources=$(sources_of "$name")
  mkdir -p "$folder/corpus"
  local seeds=("tests/fuzz/seeds/$name")
  if [[ $name == tuning ]]; then seeds=(tests/data/version_1/tuned); fi
  if [[ $name == cubin ]]; then
    seeds=()
    if command -v nvcc >/dev/null; then nvcc -cubin examples/gray.cu -o "$folder/corpus/gray"; fi
  fi
  # shellcheck disable=SC2086 # The paths hold no spaces.
  printf '#include "%s"\n' $sources src/base/{interrupt,text,value}.cpp "tests/fuzz/$name.cpp" >"$folder/unity.cpp"
  "${CXX:-clang++-19}" -std=c++20 -w "-O$((seconds < 60 ? 0 : 1))" -gline-tables-only -D_GLIBCXX_ASSERTIONS -I. -Isrc \
    -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all "$folder/unity.cpp" -lfmt -o "$folder/fuzzer"
  if "$folder/fuzzer" -max_total_time="$seconds" -timeout=120 -artifact_prefix="$folder/" \
    "$folder/corpus" "${seeds[@]}" 2>"$folder/log"; then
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
