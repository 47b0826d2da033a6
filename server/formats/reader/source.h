// The supplied files, and finding the one that a model means by a name.
#pragma once

#include <glib.h>

#include "base/list.h"
#include "formats/reader/model.h"

typedef struct {
    const char *name;
    GBytes *bytes;
    char *path;   // from "/", with forward slashes and no "." or ".."
    char *folded; // the same, without letter case or Unicode's several spellings
} SourceFile;

typedef struct {
    LIST(SourceFile) files;
    const SourceFile *main;
} Source;

// As in `folded`, for the caller to free. `path` must be UTF-8.
char *source_fold(const char *path);

// Copies `name`, and takes `bytes`.
void source_add(Source *source, const char *name, GBytes *bytes);
void source_clear(Source *source);

// What `reference`, written in the file `from`, names: the file at that path, else the one of that
// base name whose folders agree best. A tie is a warning. NULL if no file has the name.
const SourceFile *source_find(const Source *source, const SourceFile *from, const char *reference,
                              Model *model);

// Adds the image that `reference` names as in model_add_image; a missing one is a warning too.
const char *source_add_image(const Source *source, const SourceFile *from, const char *reference,
                             Model *model);
