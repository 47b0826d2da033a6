#!/usr/bin/env bash
# Follows the README in a bare Debian root, as an ordinary user with sudo, on a clone of the last
# commit. The arguments are the steps to take: run, install and test, by default all three.
cd "$(dirname "$0")/../.." || exit
. tests/system/roots.sh

add_newcomer() {
    step "A user with sudo, git and make"
    in_root root "apt-get -q update && apt-get -q install -y --no-install-recommends sudo git make"
    in_root root "useradd --create-home --shell /bin/bash newcomer"
    echo "newcomer ALL=(ALL) NOPASSWD: ALL" >"$ROOT/etc/sudoers.d/newcomer"
}

# A root that was kept has its clone brought up to date, and builds only what has changed.
clone() {
    step "A clone of $(git -c safe.directory="$PWD" log -1 --format='%h, "%s"')"
    rm -rf "$ROOT/srv/diorama.git"
    git init -q --bare --initial-branch=main "$ROOT/srv/diorama.git"
    git -c safe.directory="$PWD" push -q "$ROOT/srv/diorama.git" HEAD:refs/heads/main
    in_root root "chown -R newcomer /srv/diorama.git"
    in_root newcomer "[ -d diorama ] || git clone -q file:///srv/diorama.git"
    in_root newcomer "cd diorama && git fetch -q && git reset -q --hard origin/main"
}

# Prints a command, if the README still gives it.
from_readme() {
    grep -qF -e "    $1" -e "\`$1\`" README.md || fail "the README no longer says: $1"
    echo "cd diorama && $1"
}

follow() {
    local command
    command=$(from_readme "$1")
    in_root newcomer "$command"
}

step_run() {
    step "make run"
    serve follow "make run"
    [ "$URL" = http://127.0.0.1:7480 ] || fail "the README names another address than $URL"
    in_root newcomer "cd diorama && node protocol/examples/script.js"
    check_main_job
    stop_server
}

step_install() {
    step "make install, and the installed program with the checkout gone"
    in_root newcomer "cd diorama && make && sudo make install"
    mount -t tmpfs tmpfs "$ROOT/home/newcomer/diorama"
    serve in_root newcomer "diorama serve --port 0"
    check_main_job
    stop_server
    umount "$ROOT/home/newcomer/diorama"
    in_root newcomer "cd diorama && sudo make uninstall && ! command -v diorama"
}

step_test() {
    step "make test"
    follow "make test"
}

[ $# -gt 0 ] || set -- run install test
for name; do
    declare -F "step_$name" >/dev/null || fail "there is no step '$name'; take run, install or test"
done
enter_root fresh
[ -f "$ROOT/etc/sudoers.d/newcomer" ] || add_newcomer
clone
for name; do "step_$name"; done
step "Passed on Debian $SUITE: $*"
