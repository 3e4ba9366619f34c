#!/usr/bin/env bash
# Installs what is missing, builds build/warpsweep and runs the default study. Arguments go to `warpsweep run`.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

need_build_packages
install_missing
need_shader_packages
install_missing || echo "Going on without the Vulkan and OpenGL back ends." >&2
need python3-matplotlib has_module matplotlib
need python3-pandas has_module pandas
install_missing || echo "Going on without what 'warpsweep plot' needs." >&2
need oclgrind has_program oclgrind
install_missing || echo "Going on without the check of OpenCL kernels for races." >&2
build default warpsweep
exec build/warpsweep run "$@"
