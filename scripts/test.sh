#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests. Arguments go to pytest.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

# On a user's system the tests go on without an optional package. In CI that would hide a failure.
go_without() {
  echo "Could not install $1, so some tests cannot run." >&2
  [[ -z ${CI:-} ]]
}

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
need glslang-tools has_program glslangValidator
need spirv-tools has_program spirv-as
need clang-19 has_program clang-19
need oclgrind has_program oclgrind
need mesa-opencl-icd has_opencl_driver rusticl
need gcc-offload-nvptx has_offloading
need dpkg-dev has_program dpkg-shlibdeps
need file has_program file
need gnuplot-nox has_program gnuplot
need patch has_program patch
need git has_program git
need python3-pip has_module pip
need make has_program make
need jq has_program jq
for module in jsonschema matplotlib pandas scipy xdist; do
  need "python3-${module/xdist/pytest-xdist}" has_module "$module"
done
install_missing || go_without "those packages"

build test
# For the T4 schema in it; nothing is installed.
compgen -G 'build/kernel_tuner-*.whl' >/dev/null ||
  "$python" -m pip download --quiet --no-deps --only-binary :all: --retries 0 --dest build kernel-tuner==1.5.0 ||
  go_without "Kernel Tuner's wheel"
has_program cuobjdump || [[ -d build/readers ]] ||
  "$python" -m pip install --quiet --retries 0 --target build/readers nvidia-cuda-{cuobjdump,nvdisasm}==13.2.86 ||
  go_without "NVIDIA's disassemblers"
ctest --test-dir build --output-on-failure --parallel "$(nproc)"
parallel=()
if has_module xdist; then parallel=(-n "$(nproc)"); fi
"$python" -m pytest "${parallel[@]}" "$@"
