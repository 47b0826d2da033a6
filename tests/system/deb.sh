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

PORT=7481

# What a machine needs to boot, with a network and a display adapter that has a render node.
make_bootable() {
    mkdir -p "$ROOT/etc/initramfs-tools/conf.d" "$ROOT/etc/systemd/system/diorama.service.d"
    printf '%s\n' MODULES=list COMPRESS=gzip COMPRESSLEVEL=1 >"$ROOT/etc/initramfs-tools/conf.d/small"
    in_root root "$APT install initramfs-tools"
    printf '%s\n' virtio_pci virtio_blk ext4 crc32c_generic >>"$ROOT/etc/initramfs-tools/modules"
    in_root root "$APT install linux-image-amd64"
    printf '%s\n' '[Match]' Type=ether '[Network]' DHCP=ipv4 >"$ROOT/etc/systemd/network/all.network"
    # The service must be able to open that node. If it fails, the machine ends.
    printf '%s\n' '[Unit]' FailureAction=reboot '[Service]' Restart=no \
        'ExecStartPre=sh -c "true <>/dev/dri/renderD128"' \
        >"$ROOT/etc/systemd/system/diorama.service.d/check.conf"
    in_root root "systemctl enable systemd-networkd diorama"
}

# Its network reaches nothing, and is reached only from our loopback.
boot() {
    # This view of the root has nothing mounted in it.
    mkdir -p "$ROOTS/view" && mount --bind "$ROOT" "$ROOTS/view"
    rm -f "$ROOTS/disk" "$ROOTS"/monitor.*
    mke2fs -q -t ext4 -d "$ROOTS/view" "$ROOTS/disk" 3G
    mkfifo "$ROOTS"/monitor.{in,out}
    qemu-system-x86_64 -accel tcg -m 2G -nodefaults -display none -no-reboot -serial stdio \
        -monitor "pipe:$ROOTS/monitor" -drive "file=$ROOTS/disk,format=raw,if=virtio" \
        -device virtio-gpu-pci -nic "user,model=virtio,restrict=on,hostfwd=tcp:127.0.0.1:$PORT-:7480" \
        -kernel "$ROOT/vmlinuz" -initrd "$ROOT/initrd.img" \
        -append "root=/dev/vda rw console=ttyS0 quiet panic=-1 no_timer_check \
            systemd.journald.forward_to_console=1 systemd.default_timeout_start_sec=600"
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
in_root root "$APT install systemd systemd-sysv udev"
[ -z "$(in_root root "systemd-analyze verify --man=no $UNIT" 2>&1 | tee /dev/stderr)" ] ||
    fail "systemd finds fault with the unit"
in_root root "systemd-analyze security --offline=yes --threshold=$MOST_EXPOSURE $UNIT"

step "The service, in a virtual machine"
printf '%s\n' DIORAMA_HOST=0.0.0.0 DIORAMA_TOKEN=a-token-of-our-own >>"$ROOT/etc/default/diorama"
make_bootable
serve boot
URL=http://127.0.0.1:$PORT TOKEN=a-token-of-our-own
check_main_job
echo sendkey ctrl-alt-delete >"$ROOTS/monitor.in"
wait "$SERVER"
grep -q 'diorama.service: Deactivated successfully' "$LOG" || fail "the service did not stop cleanly"

step "Purging it keeps the scenes"
in_root root "install -D /dev/null /var/lib/diorama/scenes"
in_root root "$APT purge diorama && ! command -v diorama && [ ! -e /etc/default/diorama ]"
[ -f "$ROOT/var/lib/diorama/scenes" ] || fail "the scenes are gone"
step "The package passed on Debian $SUITE"
