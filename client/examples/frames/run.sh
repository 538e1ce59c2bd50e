#!/usr/bin/env bash
# The clients' part of `make bench`: the window client on a display of its own, then the browser's.
set -euo pipefail
cd "$(dirname "$0")/../../.."

cargo build --locked --profile optimised -p labcade --example frames
exec {numbers}< <(exec Xvfb -displayfd 1 -screen 0 1920x1080x24 -nolisten tcp 2>/dev/null)
xvfb=$!
trap 'kill $xvfb' EXIT
read -r -u "$numbers" display
DISPLAY=:$display target/optimised/examples/frames

export LABCADE_SERVER_PROGRAM=$PWD/target/optimised/labcade-server
node --test-reporter=dot client/browser-tests/frames.bench.js
node --test-reporter=dot client/browser-tests/editor.bench.js
