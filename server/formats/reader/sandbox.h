// Confines the reader process, so that a flaw in a parser reaches nothing but the supplied files.
#pragma once

#include <stdint.h>

#include "base/error.h"

// From here on the process can compute, allocate, and write to standard output and standard error.
// It can ask for a descriptor's flags. Any other system call fails with EPERM. It ends when the
// server does.
bool sandbox_enter(uint64_t seconds, uint64_t memory_bytes, Error *error);

// Ends the process in the way that the server reports as the memory limit.
__attribute__((noreturn)) void sandbox_exit_for_memory(void);
