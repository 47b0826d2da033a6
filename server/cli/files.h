// The files that a command line names. "-" is standard input or output.
#pragma once

#include <glib.h>

#include "base/error.h"

// The caller owns the bytes. A regular file is mapped, so its size costs nothing. NULL on failure.
GBytes *file_read(const char *path, Error *error);

// Whether file_write is likely to succeed, which is worth knowing before long work.
bool file_check_writable(const char *path, Error *error);
// Makes any folders that it needs, and leaves no part of a file behind. `head` may be NULL.
bool file_write(const char *path, const GString *head, GBytes *body, Error *error);
