#!/usr/bin/env bash
# Checks the format, lints and types of all the code. Run scripts/test.sh first: clang-tidy reads its build.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

need clang-19 has_program clang++-19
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
# The unity build would hide a missing include.
# The libraries' headers are parsed once, which halves the time.
printf '#include <%s>\n' algorithm filesystem fmt/format.h fmt/ranges.h future map nlohmann/json.hpp random ranges set |
  clang++-19 -std=c++20 -w -x c++-header -fpch-instantiate-templates - -o build/libraries.pch
sources 'src/*.cpp' |
  CXX=clang++-19 CXXFLAGS="-include-pch build/libraries.pch" xargs -0 -P "$(nproc)" -n 8 scripts/compile_alone.sh
# From version 22 on it leaves the system headers alone, which is three times as fast.
# The largest units first, so that the cores finish together.
{ find build/src build/tests -name 'unity_*.cxx' -printf '%s %p\n' | sort -rn | cut -d' ' -f2-; echo src/main.cpp; echo tests/fakes/opencl.cpp;
  if [[ -e build/fakes/libcuda.so ]]; then echo tests/fakes/cuda.cpp; fi; } |
  xargs -P "$(nproc)" -n 1 clang-tidy-22 -p build --quiet 2> >(grep -v 'warnings\? generated' >&2)
echo "The format, lint and type checks passed."
