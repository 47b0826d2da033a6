// Turns model files into ops, by running the reader executable on all but our own.
#pragma once

#include <glib.h>

#include "base/json_text.h"
#include "base/limits.h"
#include "base/list.h"
#include "formats/exchange.h"
#include "formats/format.h"

typedef struct {
    const char *name;
    GBytes *bytes;
} ImportFile;

typedef struct {
    const char *reader_path;
    const Limits *limits;
    SPAN_OF(ImportFile) files;
    const char *main;  // the model among the files or in a zip of theirs; NULL to work it out
    const char *group; // the id of the group that the model goes under
    // Called every few milliseconds while the reader runs. It returns false to cancel the import.
    bool (*report)(void *data, ImportProgress progress);
    void *data;
    // Otherwise a texture that is damaged past its first bytes is not left out with a warning.
    bool decode_images;
} ImportRequest;

typedef struct {
    // A checked JSON array of `add` and `link` ops. They make GROUP/1, GROUP/2... below the group,
    // which the caller adds first. They come from another process, and are not yet validated.
    JsonText ops;
    GPtrArray *assets;   // of GBytes: what the ops name, in one block of memory
    GPtrArray *warnings; // of strings: what could not be carried over
    char *main;          // the file that was read as the model
    char up;             // 'y' or 'z' if the format fixes an up axis, else 0
    GBytes *storage;     // holds `ops`
    bool is_package;     // then the ops are as package.h says
    JsonText root;       // the root's fields, if it is a package of a whole scene
    GHashTable *held; // for whoever adds the assets: the set of them, which alone the ops may name
    GPtrArray *choices; // of strings, after a failure for want of `main`: the models that there are
} ImportResult;

// Blocks until the reader ends or is killed for passing a limit. Safe on any thread. Clear
// the result even if it fails.
bool import_read(const ImportRequest *request, ImportResult *result, Error *error);
void import_result_clear(ImportResult *result);
