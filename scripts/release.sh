#!/usr/bin/env bash
# Makes the wheel, the deb and the tarball of the last commit, with their checksums, in build/release.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

if [[ -n $(git status --porcelain) ]]; then
  echo "Commit your changes first, so that the packages hold what the repository does." >&2
  exit 1
fi
need_build_packages
need_shader_packages
need dpkg-dev has_program dpkg-shlibdeps
need file has_program file
install_missing

out=build/release
rm -rf "$out"
cmake --preset default --log-level=WARNING -DWARPSWEEP_WHOLE=ON >/dev/null
build default warpsweep
cpack --config build/CPackConfig.cmake -B "$out" >&2
rm -r "$out/_CPack_Packages"
scripts/wheel.sh "$out" >&2
(cd "$out" && sha256sum warpsweep* >SHA256SUMS)
ls -1 "$out"/*
