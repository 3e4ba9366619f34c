#!/usr/bin/env bash
# Runs the unit tests and some whole commands under AddressSanitizer and UBSan. Run scripts/test.sh first.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"
build_sanitized

# That test repeats 5,000 tries of a search, which would take ten minutes here. Others run the same code.
GTEST_FILTER=-Search.Guided\* ctest --test-dir build-sanitized --output-on-failure --parallel "$(nproc)"
# The drivers keep memory to the end. An abort cannot pass for one of the program's own exit statuses.
export ASAN_OPTIONS=detect_leaks=0:abort_on_error=1 UBSAN_OPTIONS=abort_on_error=1
WARPSWEEP=$PWD/build-sanitized/warpsweep "$python" -m pytest -m "not card and not slow" \
  tests/test_{compare,rivals,schemas,t4}.py
