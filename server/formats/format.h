// What a file is, going by its name in any letter case. For both the server and the reader.
#pragma once

#include <stdbool.h>

// The extensions that this build imports, in lower case, without the dot. Ends with NULL.
extern const char *const IMPORT_FORMATS[];

// An entry of IMPORT_FORMATS, or NULL.
const char *format_of(const char *name);

// A zip is an archive and no model. What macOS adds beside a file is neither.
bool format_is_model(const char *name);
bool format_is_archive(const char *name);

// Whether it is Open Inventor or VRML, even if this build reads neither.
bool format_needs_coin(const char *name);

// Whether such a file can have other model files as its parts.
bool format_names_models(const char *name);
