// SGI images: .rgb, .rgba, .int, .inta and .bw.
#pragma once

#include <glib.h>

#include "image/image.h"

bool sgi_image_is_known(GBytes *bytes);

// Plain or run-length coded, with 1 to 4 channels of 8 or 16 bits. The caller g_frees
// `pixels->rgba`.
bool sgi_image_decode(GBytes *bytes, Pixels *pixels, Error *error);
