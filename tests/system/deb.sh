#!/usr/bin/env bash
# Usage: deb.sh PACKAGE. Installs it in a bare Debian root that has no checkout, and uses it there.
package=$(realpath "$1")
cd "$(dirname "$0")/../.." || exit
# The package is for the release that it was built on.
: "${SUITE:=$(. /etc/os-release && echo "$VERSION_CODENAME")}"
export SUITE
set -- "$package"
. tests/system/roots.sh

UNIT=/lib/systemd/system/diorama.service
# systemd scores a unit from 0 to 100, and calls 50 and over medium or worse.
MOST_EXPOSURE=20
APT="apt-get -q -y --no-install-recommends"

# The values that the unit gives to one setting.
setting() { sed -n "s/^$1=//p" "$ROOT$UNIT"; }

# The system calls that these names stand for, with groups unfolded.
system_calls() {
    local name
    for name; do
        if [[ $name = @* ]]; then
            # shellcheck disable=SC2046
            system_calls $(in_root root "systemd-analyze syscall-filter $name" | grep '^ *[@a-z_0-9-]*$' | tail -n +2)
        else
            echo "$name"
        fi
    done
}

step "lintian"
lintian --allow-root --fail-on error,warning "$package"

rm -rf --one-file-system "$BARE-deb"
enter_root deb
cp "$package" "$ROOT/tmp/diorama.deb"

step "Installing it, with only what it depends on"
in_root root "apt-get -q update && $APT install /tmp/diorama.deb"
in_root root "useradd --create-home newcomer"
serve in_root newcomer "diorama serve --port 0"
check_main_job
stop_server

step "The unit"
in_root root "$APT install systemd strace"
[ -z "$(in_root root "systemd-analyze verify --man=no $UNIT" 2>&1 | tee /dev/stderr)" ] ||
    fail "systemd finds fault with the unit"
in_root root "systemd-analyze security --offline=yes --threshold=$MOST_EXPOSURE $UNIT"

step "The unit's command, user and variables, and the system calls that it allows"
in_root root "install -d -o diorama -m 700 /var/lib/diorama /var/cache/diorama"
serve in_root root "env -i $(setting Environment) DIORAMA_PORT=0 \
    strace -f -qq -o /tmp/calls -u $(setting User) $(setting ExecStart)"
check_main_job
stop_server
# shellcheck disable=SC2046
refused=$(grep -oP '^\d+ +\K\w+(?=\()' "$ROOT/tmp/calls" | sort -u |
    grep -vxFf <(system_calls $(setting SystemCallFilter | grep -v '^~') |
        grep -vxFf <(system_calls $(setting SystemCallFilter | sed -n 's/^~//p'))) || true)
grep -q 'seccomp(' "$ROOT/tmp/calls" || fail "the trace misses the model reader"
[ -z "$refused" ] || fail "the unit would refuse: $refused"

step "Purging it keeps the scenes"
in_root root "$APT purge diorama && ! command -v diorama && [ ! -e /etc/default/diorama ]"
[ -n "$(ls "$ROOT/var/lib/diorama")" ] || fail "the scenes are gone"
step "The package passed on Debian $SUITE"
