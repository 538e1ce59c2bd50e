#!/usr/bin/env bash
# Runs the server with these arguments and, where there is a display, opens a client on it.
set -euo pipefail

open_client() {
    local line
    while IFS= read -r line; do
        printf '%s\n' "$line"
        if [[ $line == "listening on "* && (-n ${DISPLAY:-} || $(uname) == Darwin) ]]; then
            local address=${line#listening on }
            target/release/labcade --server "${address/0.0.0.0/127.0.0.1}" </dev/null &
        fi
    done
}

exec target/release/labcade-server "$@" > >(open_client)
