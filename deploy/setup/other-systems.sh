#!/usr/bin/env bash
# Type-checks the three programs for Windows and macOS, from Linux. Nothing is linked or run.
set -euo pipefail

targets=(x86_64-pc-windows-msvc aarch64-apple-darwin)
if ! rustup target add "${targets[@]}" >/dev/null 2>&1; then
    PATH=$(deploy/setup/conda-rust.sh "${targets[@]}"):$PATH
fi

# The C in ring and SQLite needs each system's own kit, and a check uses none of it. This stands in
# for the compiler and the archiver, and leaves their outputs empty.
out=$PWD/target/other-systems
mkdir -p "$out"
cat >"$out/no-c" <<'END'
#!/bin/sh
for word; do
    file=${word#-out:}
    file=${file#-Fo}
    case $file in *.o | *.a | *.lib) [ -e "$file" ] || : >"$file" ;; esac
done
END
chmod +x "$out/no-c"
export TARGET_CC=$out/no-c TARGET_AR=$out/no-c

cargo check --locked --target-dir "$out" "${targets[@]/#/--target=}" \
    -p labcade-server -p labcade -p labcade-term
