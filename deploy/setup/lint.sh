#!/usr/bin/env bash
# Runs every formatter, linter and type checker that needs no Rust build.
set -euo pipefail

cargo fmt --all --check
npm --prefix client/browser-tests run lint
client/browser-tests/node_modules/.bin/tsc --project server/bench/colyseus

deploy/setup/packages.sh lint
git ls-files -z '*.sh' .ci/run 'deploy/dist/debian/p*' | xargs -0 shellcheck

mapfile -t python < <(git ls-files '*.py')
if ((${#python[@]})); then
    tools=target/python-tools
    if [[ ! -x $tools/bin/mypy ]]; then
        python3 -m venv $tools
        $tools/bin/pip install --quiet ruff==0.14.0 mypy==1.18.2
    fi
    $tools/bin/ruff check --no-cache "${python[@]}"
    $tools/bin/ruff format --no-cache --check "${python[@]}"
    $tools/bin/mypy --strict --cache-dir $tools/cache "${python[@]}"
fi
