#!/usr/bin/env bash
# Runs every formatter, linter and type checker that needs no Rust build.
set -euo pipefail

cargo fmt --all --check
npm --prefix client/browser-tests run lint
client/browser-tests/node_modules/.bin/tsc --project server/bench/colyseus

deploy/setup/packages.sh lint
git ls-files -z '*.sh' .ci/run 'deploy/dist/debian/p*' | xargs -0 shellcheck

mapfile -t python < <(git ls-files '*.py')
mapfile -t kits < <(git ls-files 'kits/*.py' | grep -v /tests/)
mapfile -t scripts < <(git ls-files '*.py' | grep -v -e ^kits/ -e /tests/)
tools=target/python-tools
if [[ ! -x $tools/bin/mypy ]]; then
    python3 -m venv $tools
    $tools/bin/pip install --quiet ruff==0.14.0 mypy==1.18.2
fi
$tools/bin/ruff check --no-cache "${python[@]}"
$tools/bin/ruff format --no-cache --check "${python[@]}"
$tools/bin/mypy --strict --cache-dir $tools/cache --python-version 3.9 "${kits[@]}"
MYPYPATH=kits/python $tools/bin/mypy --strict --cache-dir $tools/cache "${scripts[@]}"

deploy/setup/processing.sh
for folder in kits server; do
    git ls-files -z "$folder/*.java" | xargs -0 javac -J-XX:TieredStopAtLevel=1 --release 11 \
        -Xlint:all -Werror -classpath target/processing/core.jar -d target/java-lint
done
