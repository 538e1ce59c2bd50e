#!/usr/bin/env bash
# Gradescope runs this for each submission, in a container that it then throws away.
set -euo pipefail
root=${AUTOGRADER:-/autograder}
cd "$root/source"
arguments=()
# shellcheck source=/dev/null
source ./settings.sh

# Most containers allow no sandbox inside them. The results then say that nothing was hidden.
if ! ./labcade-server grade --try-sandbox; then
    arguments+=(--no-sandbox)
fi
./labcade-server grade "${arguments[@]}" "$root/submission" --afresh \
    --out "$root/results/labcade" --gradescope "$root/results/results.json"
