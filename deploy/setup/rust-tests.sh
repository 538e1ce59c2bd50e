#!/usr/bin/env bash
# Runs the Rust tests whose names have the given words, or else all of them. cargo-nextest runs the
# tests of all crates side by side; without it, cargo runs one test program at a time.
set -euo pipefail

status=0
if cargo nextest --version >/dev/null 2>&1; then
    cargo nextest run --locked --workspace "$@" || status=1
    cargo test --locked --workspace --doc --quiet -- "$@" || status=1
else
    cargo test --locked --workspace --no-fail-fast -- --test-threads 4 "$@" || status=1
fi
if [[ -z ${LABCADE_CORPUS:-} ]]; then
    echo "SKIPPED: the tests of real students' files, because LABCADE_CORPUS names no folder." >&2
fi
exit $status
