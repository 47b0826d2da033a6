#!/usr/bin/env bash
# Builds docker/Dockerfile with buildah, and runs the image. It needs no Docker engine and no
# registry, as a root from debootstrap stands in for Debian's image.
cd "$(dirname "$0")/../.." || exit
. tests/system/roots.sh

BASE=docker.io/library/debian:$SUITE-slim
IMAGE=localhost/diorama:$SUITE
VOLUME=$ROOTS/volume
NETWORK=$ROOTS/network
export BUILDAH_ISOLATION=chroot BUILDAH_FORMAT=docker
STORE=(--root "$ROOTS/store" --runroot "$ROOTS/run")
buildah() { command buildah "${STORE[@]}" "$@"; }

make_base() {
    make_bare_root
    local container
    container=$(buildah from scratch)
    buildah add --quiet "$container" "$BARE" /
    buildah run "$container" -- sh -c 'rm -rf /var/lib/apt/lists/* /var/cache/apt/*.bin'
    buildah commit --quiet --rm "$container" "$BASE"
}

# A list from the image's configuration, an item on each line.
configured() { buildah inspect --type image --format "{{range .Docker.Config.$1}}{{println .}}{{end}}" "$IMAGE"; }

# The image listens on every interface, so it gets a network that has only loopback.
isolate_network() {
    touch "$NETWORK"
    unshare --net="$NETWORK" ip link set lo up
}

# buildah would hide our volume under one of its own.
new_container() {
    CONTAINER=$(buildah from --pull-never "$IMAGE")
    buildah config --volume /data- "$CONTAINER"
}

in_container() {
    nsenter --net="$NETWORK" buildah "${STORE[@]}" run \
        --network host --cap-drop all --volume "$VOLUME:/data" "${OPTIONS[@]}" "$CONTAINER" -- "$@"
}

# As `docker run IMAGE ARGUMENT...` does it.
run_image() {
    [ $# -gt 0 ] || set -- "${CMD[@]}"
    in_container "${ENTRYPOINT[@]}" "$@"
}

is_healthy() { in_container "${HEALTHCHECK[@]:1}"; }

check_main_job() { nsenter --net="$NETWORK" node tests/system/main-job.js "$URL" "$TOKEN"; }

call() { in_container diorama call --url "$URL" --token="$TOKEN" "$@"; }

buildah inspect --type image "$BASE" >/dev/null 2>&1 || make_base
step "Building the image"
buildah build --layers --pull-never --build-arg SUITE="$SUITE" -t "$IMAGE" -f docker/Dockerfile .
buildah images "$IMAGE"

mapfile -t ENTRYPOINT < <(configured Entrypoint | grep .)
mapfile -t CMD < <(configured Cmd | grep .)
mapfile -t HEALTHCHECK < <(configured Healthcheck.Test | grep .)
new_container
OPTIONS=()
isolate_network
# Docker fills a new volume from the image.
rm -rf "$VOLUME"
cp -a "$(buildah mount "$CONTAINER")/data" "$VOLUME"

step "An ordinary user, a volume, and no compiler"
[[ $(buildah inspect --type image --format '{{.Docker.Config.Volumes}}' "$IMAGE") = *'[/data:'* ]] ||
    fail "/data is no volume"
[ "$(in_container id -u)" = 10001 ] || fail "the image does not run as its own user"
! in_container sh -c 'command -v cc || command -v node' 2>/dev/null || fail "the image holds build tools"

step "Serving, with no arguments"
! is_healthy 2>/dev/null || fail "the health check passes with no server"
serve run_image
[ -n "$TOKEN" ] || fail "the server asks for no token"
is_healthy
check_main_job
call scene.create '{"scene": "kept"}'
stop_server

step "A new container on the same volume, with a flag and a variable"
buildah rm "$CONTAINER" >/dev/null
new_container
OPTIONS=(--env DIORAMA_PORT=8000)
serve run_image --token a-token-of-our-own
TOKEN=a-token-of-our-own
[ "$URL" = http://127.0.0.1:8000 ] || fail "the server is at $URL"
is_healthy
[[ $(call scene.list) = *'"kept"'* ]] || fail "the volume lost a scene"
stop_server

step "The health check under TLS"
openssl req -x509 -newkey ed25519 -noenc -subj /CN=diorama.example -days 1 \
    -keyout "$VOLUME/key.pem" -out "$VOLUME/cert.pem"
chown 10001 "$VOLUME/key.pem"
OPTIONS=(--env DIORAMA_CERT=/data/cert.pem --env DIORAMA_KEY=/data/key.pem)
serve run_image
is_healthy
stop_server

step "Another command"
OPTIONS=()
run_image doctor

buildah rm "$CONTAINER" >/dev/null
step "The image passed on Debian $SUITE"
