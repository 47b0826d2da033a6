// Images in the two formats that everything reads. Safe on any thread.
#pragma once

#include <glib.h>

#include "base/error.h"

// A new reference to a PNG or JPEG itself, or else a PNG with exactly the pixels that image_decode
// gives. `media_type` gets a constant. NULL on failure.
GBytes *image_as_png_or_jpeg(GBytes *image, const char **media_type, Error *error);
