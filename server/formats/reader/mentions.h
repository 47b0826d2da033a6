// Tells a model from the files that it includes, by searching each for the others' names.
#pragma once

#include <glib.h>

// Takes out of an array of SourceFile those that one of the others leads to. Files that only name
// each other stay, so it is never left empty.
void mentions_keep_wholes(GPtrArray *files);
