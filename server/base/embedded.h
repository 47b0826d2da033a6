// Files built into the binary: the web client, shaders, schemas and the example scene.
#pragma once

#include <stddef.h>

typedef struct {
    const char *name;
    const char *data; // followed by a zero byte
    size_t size;
} EmbeddedFile;

// Ends with a NULL name. tools/embed.sh writes it.
extern const EmbeddedFile EMBEDDED_FILES[];

// NULL if there is no such file.
const EmbeddedFile *embedded_find(const char *name);
