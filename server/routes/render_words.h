// The parameters of scene.render as people type them, in a URL's query or on the command line.
#pragma once

#include "base/json_text.h"

// Writes them into an open object. `words` maps names to text, and `ignored` ends with NULL. A name
// that it has no short form for is passed on, for scene.render to judge.
bool render_words_write(GString *params, GHashTable *words, const char *const *ignored,
                        bool z_is_up, Error *error);

// Which a named view depends on. `root` is the result of node.get.
bool render_words_z_is_up(JsonText root);

// scene.render refuses an unknown name too, but cannot suggest one of the camera's words.
bool render_words_check_name(const char *name, Error *error);
