#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests. Arguments go to pytest.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

need_build_packages
need pocl-opencl-icd has_opencl_driver pocl
need libgtest-dev has_header gtest/gtest.h
need libgmock-dev has_header gmock/gmock.h
need python3-pytest has_module pytest
need python3-numpy has_module numpy
install_missing

need_shader_packages
need mesa-vulkan-drivers has_file '/usr/share/vulkan/icd.d/lvp_*'
need vulkan-validationlayers has_file '/usr/share/vulkan/explicit_layer.d/*khronos_validation*'
need libgl1-mesa-dri has_file '/usr/lib/*/dri/swrast_dri.so'
need libegl-mesa0 has_file '/usr/share/glvnd/egl_vendor.d/*mesa*'
need clang-19 has_program clang-19
need oclgrind has_program oclgrind
need mesa-opencl-icd has_opencl_driver rusticl
need gcc-offload-nvptx has_offloading
need dpkg-dev has_program dpkg-shlibdeps
need file has_program file
need gnuplot-nox has_program gnuplot
need patch has_program patch
need git has_program git
need make has_program make
need jq has_program jq
for module in jsonschema matplotlib pandas scipy xdist; do
  need "python3-${module/xdist/pytest-xdist}" has_module "$module"
done
install_missing || echo "The tests that need those packages will be skipped." >&2

build test
# For the T4 schema in it; nothing is installed.
compgen -G 'build/kernel_tuner-*.whl' >/dev/null ||
  "$python" -m pip download --quiet --no-deps --only-binary :all: --retries 0 --dest build kernel-tuner==1.5.0 ||
  echo "The test against the T4 schema will be skipped." >&2
ctest --test-dir build --output-on-failure --parallel "$(nproc)"
parallel=()
if has_module xdist; then parallel=(-n "$(nproc)"); fi
"$python" -m pytest "${parallel[@]}" "$@"
