#!/bin/sh
# The certificate is for the server's public name, so it cannot be checked from inside.
exec curl --fail-with-body --silent --show-error --noproxy '*' --insecure --max-time 8 \
    "http${DIORAMA_CERT:+s}://127.0.0.1:${DIORAMA_PORT:-7480}/healthz"
