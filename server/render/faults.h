// What is wrong with the machine's graphics set-up, and how to mend it.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char cause[512], mend[512];
} Fault;

// It has no pointers, so another process can pass it on.
typedef struct {
    size_t count;
    Fault items[32];
} Faults;

// Looks at the loaders, the vendor files and each card. It loads drivers, which may crash, so each
// fault is added as soon as it is found.
void faults_find(Faults *faults);
