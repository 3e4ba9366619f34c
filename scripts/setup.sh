#!/usr/bin/env bash
# Sourced by the other scripts: installs what is missing, and builds. Needs no network or root where nothing is.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

has_program() { command -v "$1" >/dev/null; }
has_header() { printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" | "${CXX:-c++}" -x c++ -E - >/dev/null 2>&1; }
has_offloading() { [[ $(gcc -print-prog-name=accel/nvptx-none/mkoffload 2>/dev/null) == /* ]]; }
has_opencl_driver() { compgen -G "${OCL_ICD_VENDORS:-/etc/OpenCL/vendors}/${1:-}*.icd" >/dev/null; }

# Debian's Python packages are visible only to Debian's interpreter, which need not be first on the PATH.
python=python3
python3 -c 'import pytest, numpy' 2>/dev/null || python=/usr/bin/python3
has_module() { "$python" -c "import importlib.util, sys; sys.exit(not importlib.util.find_spec('$1'))" 2>/dev/null; }

missing=()
# need PACKAGE TEST...: notes the Debian package unless the test passes.
need() { "${@:2}" || missing+=("$1"); }

install_missing() {
  local packages=("${missing[@]}") as_root=()
  missing=()
  ((${#packages[@]} > 0)) || return 0
  if ! has_program apt-get; then
    echo "Please install your system's equivalents of these Debian packages: ${packages[*]}" >&2
    return 1
  fi
  echo "Installing ${packages[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2 || true
  # One package that this release lacks must not keep out the others.
  local known=() unknown=() package
  for package in "${packages[@]}"; do
    if apt-cache show "$package" >/dev/null 2>&1; then known+=("$package"); else unknown+=("$package"); fi
  done
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${known[@]}" >&2 || return
  ((${#unknown[@]} == 0)) && return 0
  echo "apt cannot find ${unknown[*]}. On Ubuntu, first run: sudo add-apt-repository universe" >&2
  return 1
}

need_build_packages() {
  need g++ has_program "${CXX:-c++}"
  need cmake has_program cmake
  need ninja-build has_program ninja
  need libboost-dev has_header boost/dynamic_bitset.hpp
  need libcli11-dev has_header CLI/CLI.hpp
  need libfmt-dev has_header fmt/format.h
  need nlohmann-json3-dev has_header nlohmann/json.hpp
  need zlib1g-dev has_header zlib.h
  need opencl-clhpp-headers has_header CL/opencl.hpp
  need ocl-icd-opencl-dev has_opencl_loader
  need pocl-opencl-icd has_opencl_driver
}

need_shader_packages() {
  need glslang-dev has_header glslang/Public/ResourceLimits.h # From 11.13 on; Ubuntu 22.04 has 11.8.
  need libspirv-cross-c-shared-dev has_header spirv_cross/spirv_glsl.hpp
  need libvulkan-dev has_header vulkan/vulkan_core.h
  need libegl-dev has_header EGL/egl.h
  need libgl-dev has_header GL/glcorearb.h
}

has_file() { compgen -G "$1" >/dev/null; }
has_opencl_loader() { [[ $("${CXX:-c++}" -print-file-name=libOpenCL.so 2>/dev/null) == /* ]]; }

# build PRESET [TARGET]
build() {
  if ! printf '3.22\n%s\n' "$(cmake --version | awk 'NR == 1 { print $3 }')" | sort --check=quiet --version-sort; then
    echo "This needs CMake 3.22 or later: run 'pip install cmake', and put its folder first on the PATH." >&2
    return 1
  fi
  cmake --preset "$1" --log-level=WARNING >/dev/null
  cmake --build build --target "${2:-all}" >&2
}

build_sanitized() {
  need clang-19 has_program clang++-19
  need libclang-rt-19-dev test -f "$(clang++-19 -print-file-name="libclang_rt.fuzzer-$(uname -m).a" 2>/dev/null)"
  install_missing
  cmake --preset sanitized --log-level=WARNING >/dev/null
  cmake --build build-sanitized >&2
}
