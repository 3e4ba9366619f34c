#!/usr/bin/env bash
# Measures the default study and the probe through both back ends, into FOLDER/cuda, FOLDER/opencl-probe and so on.
#   scripts/reference.sh results/reference/h200
set -euo pipefail
folder=${1:?name a new folder for the card}
program=${WARPSWEEP:-$(dirname "$0")/../build/warpsweep}

for backend in cuda opencl; do
  "$program" run --device "$backend" --out "$folder/$backend"
  "$program" probe --device "$backend" --out "$folder/$backend-probe"
done
