#!/usr/bin/env bash
# Installs the system packages that are missing for a job (build, test, deployment, dist, cluster,
# kits, fuzz or lint), where it may. Otherwise it prints the one command that does.
set -euo pipefail

missing=()
daemons=()
program() { command -v "$1" >/dev/null || missing+=("$2"); }
library() { compgen -G "/usr/lib*/$1" >/dev/null || compgen -G "/usr/lib/*/$1" >/dev/null || missing+=("$2"); }
# Debian puts some of these where only root's PATH looks.
daemon() { PATH=$PATH:/usr/sbin command -v "$1" >/dev/null || { missing+=("$1") && daemons+=("$1"); }; }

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
    python3 -m pip --version >/dev/null 2>&1 || missing+=(python3-pip)
    program javac default-jdk-headless
    program openssl openssl
    daemon nats-server
    if [[ $(uname) == Linux ]]; then
        program bwrap bubblewrap
        program Xvfb xvfb
        program xdotool xdotool
        library dri/swrast_dri.so libgl1-mesa-dri
    fi
    ;;
deployment)
    program openssl openssl
    daemon nginx
    daemon caddy
    if [[ $(uname) == Linux ]]; then
        program tmux tmux
        program systemd-analyze systemd
        program lintian lintian
    fi
    ;;
dist)
    program python3 python3
    program curl curl
    if command -v apt-get >/dev/null; then
        program dpkg-shlibdeps dpkg-dev
    fi
    ;;
cluster)
    daemon nats-server
    ;;
kits)
    program javac default-jdk-headless
    python3 -m pip --version >/dev/null 2>&1 || missing+=(python3-pip)
    ;;
fuzz)
    program c++ g++
    ;;
lint)
    program shellcheck shellcheck
    program javac default-jdk-headless
    python3 -c 'import ensurepip' 2>/dev/null || missing+=(python3-venv)
    ;;
esac
((${#missing[@]})) || exit 0

install="apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq ${missing[*]}"
# Debian starts a server as it installs it. We want only the program, which we run on loopback.
if ((${#daemons[@]})) && [[ -d /run/systemd/system ]]; then
    install+=" && systemctl disable --now ${daemons[*]}"
fi
if ! command -v apt-get >/dev/null; then
    echo "Install what Debian calls ${missing[*]} with this system's package manager." >&2
    exit 1
elif ((EUID == 0)); then
    sh -c "$install"
elif sudo -n true 2>/dev/null; then
    sudo sh -c "$install"
else
    echo "Some system packages are missing. Run this, then make again:" >&2
    echo "    sudo sh -c '$install'" >&2
    exit 1
fi
