#!/usr/bin/env bash
# deb.sh TREE VERSION OUT: makes a .deb in OUT of the tarball's tree, laid out as Debian wants it.
set -euo pipefail
umask 022

version=$2
out=$(realpath "$3")
templates=$PWD/deploy/dist/debian
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# dpkg's tools work on debian/tmp.
root=$scratch/debian/tmp
doc=$root/usr/share/doc/labcade

mkdir -p "$root"/{DEBIAN,etc/default}
cp -R "$1" "$root/usr"
install -m 600 deploy/systemd/labcade.env "$root/etc/default/labcade"
echo /etc/default/labcade >"$root/DEBIAN/conffiles"
install -m 755 "$templates"/{postinst,prerm,postrm} "$root/DEBIAN"
install -D -m 644 "$templates/lintian-overrides" "$root/usr/share/lintian/overrides/labcade"
mv "$root"/usr/share/zsh/{site-functions,vendor-completions}
{ cat LICENSE && printf '\nTHIRD-PARTY.txt has the licences of what is compiled in.\n'; } >"$doc/copyright"

cd "$scratch"
cp "$templates/control" debian
cat >debian/changelog <<END
labcade ($version) unstable; urgency=medium

  * Labcade $version.

 -- $(sed -n 's/^Maintainer: //p' debian/control)  $(date -R -u -d "@$SOURCE_DATE_EPOCH")
END
cp debian/changelog "$doc"
gzip -9n "$doc/changelog" "$root"/usr/share/man/man1/*
strip --remove-section=.comment "$root"/usr/bin/*
(cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)

dpkg-shlibdeps "$root"/usr/bin/*
dpkg-gencontrol
package=$out/labcade_${version}_$(dpkg --print-architecture).deb
dpkg-deb --root-owner-group --build "$root" "$package" >/dev/null
echo "$3/${package##*/}"
