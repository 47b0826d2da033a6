// Where a model file seems to name other files. It errs towards too many, since the reader decides
// what is used.
#pragma once

#include <glib.h>

// A set of strings, which the caller owns. Each ends with a file's name, in UTF-8 and with forward
// slashes, and may start with something else, such as the options of an MTL line.
GHashTable *references_in(const char *name, GBytes *file);
