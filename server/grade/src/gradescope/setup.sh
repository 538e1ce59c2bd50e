#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the autograder's image.
set -euo pipefail
cd "${AUTOGRADER:-/autograder}/source"
runs_programs=true
# shellcheck source=/dev/null
source ./settings.sh

chmod +x labcade-server
if ! ./labcade-server --version; then
    echo "labcade-server does not run here. Choose a newer base image." >&2
    exit 1
fi
if $runs_programs; then
    export DEBIAN_FRONTEND=noninteractive
    apt-get update -qq
    apt-get install -y -qq --no-install-recommends bubblewrap fontconfig fonts-dejavu-core python3
    # Processing 4 needs Java 17, which is newer than some images' default.
    apt-get install -y -qq openjdk-17-jdk-headless || apt-get install -y -qq default-jdk-headless
fi
