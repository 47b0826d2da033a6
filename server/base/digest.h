// Content addresses: SHA-256, spelled "sha256:" and 64 hex digits.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint8_t bytes[32];
} Digest;

typedef struct {
    char text[72];
} DigestName;

Digest digest_of(const void *data, size_t size);
DigestName digest_name(const Digest *digest);
bool digest_parse(const char *name, Digest *digest);
