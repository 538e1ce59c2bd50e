#!/usr/bin/env bash
# Installs the system packages that are missing for a job (build, test or lint), where it may.
# Otherwise it prints the one command that does.
set -euo pipefail

missing=()
program() { command -v "$1" >/dev/null || missing+=("$2"); }
library() { compgen -G "/usr/lib*/$1" >/dev/null || compgen -G "/usr/lib/*/$1" >/dev/null || missing+=("$2"); }

case "$1" in
build)
    if ! command -v cargo >/dev/null; then
        echo "Labcade needs Rust 1.95 or later. Install it with rustup, then run make again." >&2
        exit 1
    fi
    program cc build-essential
    program npm npm
    if [[ $(uname) == Linux ]]; then
        library libasound.so libasound2-dev
        library libGL.so.1 libgl1
        library libX11.so.6 libx11-6
        library libXi.so.6 libxi6
        library libxkbcommon.so.0 libxkbcommon0
    fi
    ;;
test)
    program "${CHROMIUM:-chromium}" chromium
    program python3 python3
    if [[ $(uname) == Linux ]]; then
        program Xvfb xvfb
        program xdotool xdotool
        library dri/swrast_dri.so libgl1-mesa-dri
    fi
    ;;
lint)
    program shellcheck shellcheck
    python3 -c 'import ensurepip' 2>/dev/null || missing+=(python3-venv)
    ;;
esac
((${#missing[@]})) || exit 0

install="apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq ${missing[*]}"
if ! command -v apt-get >/dev/null; then
    echo "Install what Debian calls ${missing[*]} with this system's package manager." >&2
    exit 1
elif ((EUID == 0)); then
    sh -c "$install"
elif sudo -n true 2>/dev/null; then
    sudo sh -c "$install"
else
    echo "Some system packages are missing. Run this, then make again:" >&2
    echo "    sudo apt-get install ${missing[*]}" >&2
    exit 1
fi
