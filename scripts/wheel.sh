#!/usr/bin/env bash
# Builds a wheel for any Linux with glibc 2.34 or later, and puts it in the folder given, or in build/release.
# It takes the system's libraries, which the tests ran with, and only the compiler and glibc from conda-forge.
set -euo pipefail
out=$(realpath -m "${1:-$(dirname "$0")/../build/release}")
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

glibc=2.34 # Ubuntu 22.04 has 2.35, and RHEL 9 has 2.34.
if ! has_program micromamba; then
  echo "This needs micromamba on the PATH: https://mamba.readthedocs.io" >&2
  exit 1
fi
need_build_packages
need_shader_packages
install_missing

work=$PWD/build/wheel
tools=$work/tools
if [[ ! -x $tools/bin/auditwheel ]]; then
  rm -rf "$tools"
  micromamba create --quiet --yes --always-copy --prefix "$tools" --override-channels --channel conda-forge \
    gxx_impl_linux-64=14 "sysroot_linux-64=$glibc" python=3.12 pip patchelf
  # Or the wheel would look for libraries in this folder, and would ask for a newer CPU than its code needs.
  sed -i 's/%{!static:-rpath [^}]*}//' "$tools"/lib/gcc/*/*/specs
  objcopy --remove-section .note.gnu.property "$tools"/*/sysroot/usr/lib64/Scrt1.o
  "$tools/bin/pip" install --quiet auditwheel
fi

rm -rf "$work/built" "$work/notices"
mkdir -p "$work/notices"
for package in glslang-dev libboost-dev libcli11-dev libfmt-dev libspirv-cross-c-shared-dev nlohmann-json3-dev \
  ocl-icd-libopencl1 spirv-tools zlib1g; do
  cp "/usr/share/doc/$package/copyright" "$work/notices/$package"
done

# The C++ runtime and fmt go into the program, so it asks the user's system for little more than glibc.
multiarch=$(gcc -print-multiarch)
CXXFLAGS="-idirafter /usr/include -DFMT_HEADER_ONLY" \
  LDFLAGS="-static-libstdc++ -Wl,--as-needed,--allow-shlib-undefined" \
  CXX=$tools/bin/x86_64-conda-linux-gnu-g++ \
  "$tools/bin/pip" wheel --quiet --no-deps --wheel-dir "$work/built" . \
  -Cbuild-dir="$work/objects" \
  -Ccmake.define.CMAKE_LIBRARY_ARCHITECTURE="$multiarch" \
  -Ccmake.define.BACKTRACE_HEADER="$(gcc -print-file-name=include/backtrace-supported.h)" \
  -Ccmake.define.BACKTRACE_LIBRARY="$(gcc -print-file-name=libbacktrace.a)" \
  -Ccmake.define.WARPSWEEP_NOTICES="$work/notices" \
  -Ccmake.define.WARPSWEEP_WHOLE=ON
PATH=$tools/bin:$PATH auditwheel repair --plat "manylinux_${glibc/./_}_x86_64" --only-plat --wheel-dir "$out" "$work"/built/*.whl
