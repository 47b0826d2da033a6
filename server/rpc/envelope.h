// JSON-RPC 2.0 requests and responses.
#pragma once

#include "rpc/method.h"

// Fills the call's id, method and parameter text.
bool envelope_read(Call *call, JsonText request, Error *error);

// Sends the call's result, or the error unless that is NULL. A notification gets neither, and a
// batch is sent once it is whole.
void envelope_respond(Call *call, const Error *error);

// The start of a response, up to its open result. An absent id is written as null.
GString *response_result(JsonText id);
// `more` has further members for its data, or is NULL.
GString *response_error(JsonText id, const Error *error, const GString *more);

Batch *batch_new(size_t count);
// Refuses a query if its batch already holds as many replies as a client may leave unread.
bool batch_admits(const Call *call, Error *error);
