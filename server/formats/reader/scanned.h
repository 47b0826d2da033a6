// The habits of scanners and converters, whatever format they write.
#pragma once

#include "formats/reader/shape.h"

// Brings colours that run to 255 down to 1, and drops the normals if any that is used is zero.
void scanned_mend(Shape *shape);
