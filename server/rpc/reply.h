// A client's half of JSON-RPC, for the parts of this program that call methods themselves.
#pragma once

#include "base/json_text.h"

// `params` is the text of an object.
GString *request_write(unsigned id, const char *method, const char *params);

// False if the reply, which must be checked JSON, is an error. `result` is absent for a batch.
bool reply_read(const GString *reply, JsonText *result, Error *error);
