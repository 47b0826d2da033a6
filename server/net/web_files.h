// Serves the web client from the files built into the binary.
#pragma once

#include <stdbool.h>

#include "net/http.h"

bool web_files_has(const char *path);
void web_files_serve(struct lws *wsi, const char *path, Response *response);
