// Serves the web client from the files built into the binary.
#pragma once

#include "net/access.h"
#include "net/http.h"

bool web_files_has(const char *path);
void web_files_serve(const Access *access, const Request *request, Response *response);
