#!/usr/bin/env bash
# Prints the line coverage of each game's rules, a match's state and the codec by their headless
# tests, and fails if one is not above 90 %.
set -euo pipefail

# Each game has a folder of levels, and a folder of rules with the same name.
parts=(levels/*/)
parts=("${parts[@]/#levels/server/games/src}" server/match/src/state shared/src/codec)
out=$PWD/target/coverage

llvm=$(rustc --print target-libdir)/../bin
if [[ ! -x $llvm/llvm-cov ]] && ! rustup component add llvm-tools >/dev/null 2>&1; then
    llvm=$("$(deploy/setup/conda-rust.sh)/rustc" --print target-libdir)/../bin
fi

rm -rf "$out/profiles"
mkdir -p "$out"
# Only our own crates are instrumented, so the libraries need not be built again.
printf '#!/bin/sh\nexec "$@" -C instrument-coverage\n' >"$out/instrument"
chmod +x "$out/instrument"
export LLVM_PROFILE_FILE=$out/profiles/%m.profraw RUSTC_WORKSPACE_WRAPPER=$out/instrument
tests=(test --locked --lib --test format -p labcade-shared -p labcade-games -p labcade-match -p labcade-engine)
cargo "${tests[@]}" --quiet
mapfile -t programs < <(cargo "${tests[@]}" --no-run --message-format json 2>/dev/null |
    grep -o '"executable":"[^"]*/deps/[^"]*"' | cut -d '"' -f 4)
"$llvm/llvm-profdata" merge --sparse "$out"/profiles/*.profraw -o "$out/all.profdata"

status=0
for part in "${parts[@]}"; do
    "$llvm/llvm-cov" report "${programs[@]/#/--object=}" --instr-profile "$out/all.profdata" \
        --ignore-filename-regex '/tests?(/|\.rs)' --sources "$part" 2>/dev/null |
        awk -v part="$part" '/^TOTAL/ { share = $10 + 0; printf "%-32s %6.1f %% of %d lines\n", part, share, $8 }
            END { exit share <= 90 }' || status=1
done
exit $status
