// Files that are compressed with gzip.
#pragma once

#include <glib.h>

#include "base/error.h"

// The unpacked bytes, or the file itself if it is not gzip, whatever its name says. The caller owns
// them. NULL if it is damaged, or too large.
GBytes *gzip_unpack(GBytes *file, Error *error);
