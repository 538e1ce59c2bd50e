#!/usr/bin/env bash
# run.sh [SECONDS [TARGET...]]: fuzzes each target, by default all of them for five minutes each.
# Corpora, logs and findings are kept in target/fuzz. It fails if anything is found.
set -euo pipefail
cd "$(dirname "$0")/../.."

seconds=${1:-300}
targets=("${@:2}")
work=$PWD/target/fuzz

PATH=$PATH:$work/tools/bin
command -v cargo-fuzz >/dev/null || cargo install --locked --debug --root "$work/tools" cargo-fuzz@0.13.2
((${#targets[@]})) || mapfile -t targets < <(cargo fuzz list --fuzz-dir server/fuzz)

# Safe Rust needs no sanitizer, so this works on stable. Overflow checks and debug assertions are on.
export CARGO_PROFILE_RELEASE_OPT_LEVEL=1 CARGO_PROFILE_RELEASE_LTO=off CARGO_PROFILE_RELEASE_INCREMENTAL=true
flags=(--fuzz-dir server/fuzz --target-dir "$work/build" --sanitizer none --codegen-units 16)
flags+=(--release --debug-assertions)
limits=(-max_total_time="$seconds" -timeout=20 -rss_limit_mb=1024 -max_len=65536 -dict=server/fuzz/edges.dict)

# Journals are synced to their disk, which memory makes free.
scratch=$(mktemp -d -p /dev/shm 2>/dev/null || mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cargo fuzz build "${flags[@]}"
status=0
for target in "${targets[@]}"; do
    program=$work/build/$(rustc --print host-tuple)/release/$target
    corpus=$work/corpus/$target log=$work/$target.log
    mkdir -p "$corpus" "$work/findings"
    if TMPDIR=$scratch LABCADE_SEEDS=$corpus "$program" "$corpus" "${limits[@]}" \
        -artifact_prefix="$work/findings/$target-" >"$log" 2>&1; then
        echo "$target: $(grep DONE "$log")"
    else
        echo "$target: FAILED, see $log"
        grep -E -A1 'panicked|ERROR|Test unit' "$log" | cut -c -300
        status=1
    fi
done
exit $status
