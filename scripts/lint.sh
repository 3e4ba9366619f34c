#!/usr/bin/env bash
# Checks the format, lints and types of all the code. Run scripts/test.sh first: clang-tidy reads its build.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

need clang-22 has_program clang++-22
need clang-format-19 has_program clang-format-19
need clang-tidy-22 has_program clang-tidy-22
need shellcheck has_program shellcheck
need python3-venv has_module ensurepip
install_missing
tools=build/lint-tools
if ! cmp -s scripts/lint-requirements.txt "$tools/installed.txt"; then
  "$python" -m venv "$tools"
  "$tools/bin/pip" install --quiet --requirement scripts/lint-requirements.txt
  cp scripts/lint-requirements.txt "$tools/installed.txt"
fi

sources() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

sources '*.cpp' '*.h' ':!:kernels' | xargs -0 clang-format-19 --dry-run --Werror
sources '*.sh' .ci/run | xargs -0 shellcheck
"$tools/bin/ruff" check --quiet
"$tools/bin/ruff" format --quiet --diff
"$tools/bin/mypy"
"$python" scripts/check_layout.py
# Clang cannot read GCC's precompiled headers, and looks for its own beside them first.
flags="-DNDEBUG -DFMT_SHARED -DGTEST_HAS_PTHREAD=1"
libraries=build/src/CMakeFiles/library_headers.dir/cmake_pch.hxx
# shellcheck disable=SC2086 # Several flags.
precompile() { clang++-22 -std=c++20 -w $flags -O2 -x c++-header -fpch-instantiate-templates "$1" -o "$1.pch"; }
precompile "$libraries"
precompile build/tests/unit/CMakeFiles/test_headers.dir/cmake_pch.hxx
# The unity build would hide a missing include.
sources 'src/*.cpp' |
  CXX=clang++-22 CXXFLAGS="$flags -O2 -include $libraries" xargs -0 -P "$(nproc)" -n 8 scripts/compile_alone.sh
# From version 22 on it leaves the system headers alone, which is three times as fast.
# Every unit is read at -O2, as the precompiled headers were.
# The largest units first, so that the cores finish together.
{ find build/src build/tests -name 'unity_*.cxx' -printf '%s %p\n' | sort -rn | cut -d' ' -f2-; echo src/main.cpp; printf '%s\n' tests/fakes/opencl.cpp tests/fuzz/*.cpp;
  if [[ -e build/fakes/libcuda.so ]]; then echo tests/fakes/cuda.cpp; fi
  if [[ -d build/fakes/for_programs ]]; then printf '%s\n' tests/fakes/for_programs/*.cpp; fi; } |
  xargs -P "$(nproc)" -n 1 clang-tidy-22 -p build --quiet --extra-arg=-O2 2> >(grep -v 'warnings\? generated' >&2)
echo "The format, lint and type checks passed."
