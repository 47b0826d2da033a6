// Runs the reader executable, and watches over it.
#pragma once

#include "formats/import.h"

// Gives it the file `input` as standard input, and returns its standard output, unchecked. However
// this ends, the process is gone by then.
GBytes *reader_process_run(const ImportRequest *request, int input, Error *error);
