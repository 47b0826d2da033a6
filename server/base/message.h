// The framing of a message with bytes: a 32-bit little-endian length, that much JSON, and then
// the attachment. Both the WebSocket protocol and the import process use it.
#pragma once

#include <glib.h>

#include "base/json_text.h"

// Finds the two parts. `json` is unchecked and borrows from `message`; the caller owns
// `attachment`.
bool message_split(GBytes *message, JsonText *json, GBytes **attachment, Error *error);

// Turns JSON into what goes before an attachment, padded so that this starts on a multiple of 8.
void message_make_head(GString *json);
