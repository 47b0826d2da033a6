#!/bin/sh
# Usage: deb.sh TREE FOLDER. Makes a Debian package in FOLDER from what `make install PREFIX=/usr`
# put in TREE, which it changes.
set -eu
umask 022
debian=$(realpath "$(dirname "$0")/debian")
tree=$(realpath "$1")
folder=$(realpath "$2")
docs=$tree/usr/share/doc/diorama

version=$("$tree/usr/bin/diorama" --version | cut -d' ' -f2)
architecture=$(dpkg --print-architecture)
maintainer="${DEBFULLNAME:-The Diorama authors} <${DEBEMAIL:-maintainers@diorama.example}>"

add_service() {
    install -D -m 644 "$debian/diorama.service" "$tree/lib/systemd/system/diorama.service"
    # It may come to hold a token.
    install -D -m 600 "$debian/diorama.default" "$tree/etc/default/diorama"
    install -D -t "$tree/DEBIAN" "$debian/postinst" "$debian/prerm" "$debian/postrm"
    echo /etc/default/diorama >"$tree/DEBIAN/conffiles"
    # From Debian 13 on, a package may put nothing in /lib.
    if dpkg --compare-versions "$(dpkg-query -W -f '${Version}' base-files)" ge 13; then
        mv "$tree/lib" "$tree/usr/"
    fi
}

add_documents() {
    gzip -9n "$tree/usr/share/man/man1/diorama.1"
    mv "$docs/LICENSE" "$docs/copyright"
    if [ -f "$docs/LICENSE.font" ]; then
        printf '\nThe program holds a font, under these terms:\n\n' |
            cat - "$docs/LICENSE.font" >>"$docs/copyright"
        rm "$docs/LICENSE.font"
    fi
    printf 'diorama (%s) unstable; urgency=medium\n\n  * Built from the source.\n\n -- %s  %s\n' \
        "$version" "$maintainer" "$(date -uR -d "@${SOURCE_DATE_EPOCH:-$(date +%s)}")" |
        gzip -9n >"$docs/changelog.gz"
    install -D -m 644 "$debian/lintian-overrides" "$tree/usr/share/lintian/overrides/diorama"
}

# dpkg-shlibdeps insists on a debian/control where it runs.
linked_packages() (
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    cd "$scratch" && mkdir debian && touch debian/control
    dpkg-shlibdeps -O "$tree"/usr/libexec/diorama/*
)

add_control() {
    linked=$(linked_packages)
    cat - "$debian/control" >"$tree/DEBIAN/control" <<END
Package: diorama
Version: $version
Architecture: $architecture
Maintainer: $maintainer
Installed-Size: $(du -sk --apparent-size --exclude=DEBIAN "$tree" | cut -f1)
END
    sed -i "s/@LINKED@/${linked#*=}/" "$tree/DEBIAN/control"
    (cd "$tree" && find [lu]* -type f | sort | xargs md5sum >DEBIAN/md5sums)
}

strip --remove-section=.comment --remove-section=.note "$tree"/usr/libexec/diorama/*
add_service
add_documents
add_control
chmod 755 "$tree"
dpkg-deb --root-owner-group --build "$tree" "$folder"
