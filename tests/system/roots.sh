# shellcheck shell=bash
# What the checks in bare Debian roots share. Sourced by bash, from the top of the checkout.
#
# SUITE is the Debian release. ROOTS names a folder in which the roots stay, for the next run or for
# a look; without it they go with the script.
set -euo pipefail

# In namespaces of their own, the script's mounts and processes end when it does.
if [ $$ != 1 ]; then
    [ "$(id -u)" = 0 ] ||
        exec sudo --preserve-env=SUITE,ROOTS,STORAGE_DRIVER env PATH="$PATH:/usr/sbin" "$0" "$@"
    exec unshare --mount --pid --fork --kill-child --mount-proc "$0" "$@"
fi
trap 'exit 1' INT TERM

: "${SUITE:=bookworm}"
if [ -z "${ROOTS:-}" ]; then
    ROOTS=$(mktemp --directory --tmpdir diorama-roots.XXXXXX)
    # As a mount of its own, it can be freed of all those below it before it is removed.
    trap 'umount --recursive "$ROOTS" && rm -rf --one-file-system "$ROOTS"' EXIT
    mount --bind "$ROOTS" "$ROOTS"
fi
mkdir -p "$ROOTS"
BARE=$ROOTS/$SUITE
LOG=$ROOTS/$SUITE-$(basename "$0" .sh).log

step() { printf '\n== %s\n' "$*"; }

fail() {
    echo "$0: $*" >&2
    exit 1
}

make_bare_root() {
    if [ ! -x "$BARE/usr/bin/apt-get" ] || [ -d "$BARE/debootstrap" ]; then
        step "A bare Debian $SUITE"
        debootstrap --variant=minbase "$SUITE" "$BARE"
    fi
    rm -f "$BARE"/var/cache/apt/archives/*.deb
    # A network that inspects TLS has an authority of its own, which npm must trust as we do.
    [ ! -d /usr/local/share/ca-certificates ] ||
        cp -r --parents /usr/local/share/ca-certificates "$BARE"
}

# enter_root NAME: sets ROOT to a copy of the bare root, which it makes if it is not there.
enter_root() {
    ROOT=$BARE-$1
    if [ ! -d "$ROOT" ]; then
        make_bare_root
        cp -a "$BARE" "$ROOT"
        cp /etc/hosts "$ROOT/etc/"
        # A root that was never booted has no services to start.
        printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$ROOT/usr/sbin/policy-rc.d"
        echo force-unsafe-io >"$ROOT/etc/dpkg/dpkg.cfg.d/unsafe-io"
    fi
    mount -t proc proc "$ROOT/proc"
    mount -t sysfs -o ro sysfs "$ROOT/sys"
    mount -t tmpfs tmpfs "$ROOT/dev/shm"
    mount -t devpts -o newinstance,ptmxmode=666 devpts "$ROOT/dev/pts"
}

# in_root USER COMMAND: runs a line of shell at that user's home, with none of our environment.
in_root() {
    env -i DEBIAN_FRONTEND=noninteractive "$(command -v chroot)" "$ROOT" \
        /sbin/runuser --whitelist-environment=DEBIAN_FRONTEND --login "$1" --command "$2"
}

# serve COMMAND...: starts a server, and sets URL and TOKEN from what it prints.
serve() {
    : >"$LOG"
    "$@" > >(tee -a "$LOG") 2>&1 &
    SERVER=$!
    until URL=$(grep -m1 -oP 'listening on \Khttp\S*' "$LOG"); do
        kill -0 "$SERVER" 2>/dev/null || fail "the server ended before it listened"
        sleep 1
    done
    URL=${URL/0.0.0.0/127.0.0.1}
    TOKEN=$(grep -m1 -oP '#token=\K\S*' "$LOG" || true)
}

# The server itself, below whatever started it. /proc shows only this script's processes.
server_pid() { grep -lx diorama /proc/[0-9]*/comm 2>/dev/null | cut -d/ -f3 || true; }

stop_server() {
    kill -TERM "$(server_pid)"
    wait "$SERVER" || fail "the server ended with $?"
}

check_main_job() { node tests/system/main-job.js "$URL" "$TOKEN"; }
