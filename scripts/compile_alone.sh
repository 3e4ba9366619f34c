#!/usr/bin/env bash
# Checks that each source file named compiles by itself. CXX and CXXFLAGS choose another compiler or other libraries.
set -euo pipefail
read -ra flags <<<"${CXXFLAGS:-}"
toolkit=$(sed -n 's/^CUDAToolkit_BIN_DIR:PATH=//p' build/CMakeCache.txt)/../include
for file in "$@"; do
  [[ -f $toolkit/cuda.h || ! $file =~ cuda/(capture|nvrtc|runtime)/ ]] || continue
  "${CXX:-c++}" -std=c++20 -fsyntax-only -w "${flags[@]}" -Isrc -isystem "$toolkit" -DWARPSWEEP_VERSION='""' "$file"
done
