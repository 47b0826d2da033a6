#include "formats/format.h"

#include <glib.h>
#include <string.h>

#include "formats/format_table.h"
#include "formats/package.h"

#define ARCHIVE_FORMAT "zip"

#define EXTENSION(extension, read) extension,
const char *const IMPORT_FORMATS[] = {FORMAT_TABLE(EXTENSION) PACKAGE_FORMAT, ARCHIVE_FORMAT, NULL};

static const char *extension_among(const char *name, const char *const *extensions) {
    for (const char *dot = name; (dot = strchr(dot, '.')); dot++) {
        for (const char *const *extension = extensions; *extension; extension++) {
            if (g_ascii_strcasecmp(dot + 1, *extension) == 0) {
                return *extension;
            }
        }
    }
    return NULL;
}

const char *format_of(const char *name) {
    return extension_among(name, IMPORT_FORMATS);
}

// On other file systems, macOS keeps the attributes of NAME in ._NAME.
static bool holds_attributes(const char *name) {
    return g_str_has_prefix(name, "._") || strstr(name, "/._") || strstr(name, "\\._");
}

bool format_is_archive(const char *name) {
    return g_strcmp0(format_of(name), ARCHIVE_FORMAT) == 0 && !holds_attributes(name);
}

bool format_is_model(const char *name) {
    return format_of(name) && !format_is_archive(name) && !holds_attributes(name);
}

bool format_needs_coin(const char *name) {
    static const char *const OF_COIN[] = {"iv", "wrl", "vrml", "wrz", "iv.gz", "wrl.gz", NULL};
    return extension_among(name, OF_COIN) != NULL;
}

bool format_names_models(const char *name) {
    return format_needs_coin(name) || g_strcmp0(format_of(name), "flt") == 0;
}
