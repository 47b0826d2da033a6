// Answering a call with what a ray hits.
#pragma once

#include "rpc/method.h"

// Replies later, from the scene as it is now. The direction must have unit length.
void reply_with_hits(Call *call, Document *document, Ray ray, bool all);

void write_path(GString *out, const char *key, const Path *path);
