// Zip archives.
#pragma once

#include <zip.h>

#include "formats/reader/source.h"

// Borrows `file` until zip_discard. If this is NULL, `problem`, which must be initialised, says
// why.
zip_t *archive_open(GBytes *file, zip_error_t *problem);

// Adds the files that the one at `index` holds, as ARCHIVE/PATH, and reports its progress to
// `model`. Pointers to the source's files are no longer good after this.
bool archive_unpack(Source *source, size_t index, Model *model, Error *error);
