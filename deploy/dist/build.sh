#!/usr/bin/env bash
# build.sh PROGRAMS OUT: packs the programs in the folder PROGRAMS as a .tar.gz and a .deb in OUT.
set -euo pipefail
umask 022

programs=$1
out=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

version=$("$programs/labcade-server" --version | cut -d ' ' -f 2)
name=labcade-$version-$(uname -s | tr '[:upper:]' '[:lower:]')-$(uname -m)
tree=$scratch/$name
doc=$tree/share/doc/labcade
# Files are dated by the last commit, so that the same programs give the same packages.
: "${SOURCE_DATE_EPOCH:=$(git log -1 --format=%ct 2>/dev/null || date +%s)}"
export SOURCE_DATE_EPOCH

# Asks the server itself, since it may have been built before the client or the font was.
check_what_it_serves() (
    exec 3< <(exec env -i "$programs/labcade-server" --bind 127.0.0.1:0 --data "$scratch/data")
    server=$!
    trap 'kill $server && wait $server' EXIT
    read -r _ _ url <&3
    for file in target/web/{labcade.wasm,gl.js,audio.js,preact.js} target/font/PressStart2P.ttf; do
        if ! curl --fail --silent --noproxy '*' "$url/static/${file##*/}" | cmp -s - "$file"; then
            echo "$programs/labcade-server does not serve $file, so it is not packed." >&2
            exit 1
        fi
    done
)
check_what_it_serves

mkdir -p "$tree"/{bin,lib/systemd/system} "$doc/deploy" "$out"
for program in labcade-server labcade labcade-term; do
    install -s "$programs/$program" "$tree/bin"
    "$programs/$program" --write-help "$tree/share"
done
cp deploy/systemd/*.service "$tree/lib/systemd/system"
cp -R README.md LICENSE docs "$doc"
# What the manual shows or links to.
cp --parents assets/palette.txt assets/web/pictures/*.png "$doc"
cp -R deploy/{caddy,nginx,systemd} "$doc/deploy"
deploy/dist/licences.py >"$doc/THIRD-PARTY.txt"
chmod -R u=rwX,go=rX "$tree"

tar --create --gzip --file "$out/$name.tar.gz" --directory "$scratch" \
    --owner 0 --group 0 --numeric-owner --sort name --mtime "@$SOURCE_DATE_EPOCH" "$name"
echo "$out/$name.tar.gz"

if command -v dpkg-shlibdeps >/dev/null; then
    deploy/dist/deb.sh "$tree" "$version" "$out"
else
    echo "No .deb was made: that needs Debian's dpkg-dev." >&2
fi
