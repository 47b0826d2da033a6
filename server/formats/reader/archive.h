// Zip archives.
#pragma once

#include "formats/reader/source.h"

// Adds the files that the one at `index` holds, as ARCHIVE/PATH, and reports its progress to
// `model`. Pointers to the source's files are no longer good after this.
bool archive_unpack(Source *source, size_t index, Model *model, Error *error);
