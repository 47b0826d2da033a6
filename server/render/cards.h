// The graphics cards that the kernel knows of, whether or not EGL can use them.
#pragma once

#include "base/list.h"

typedef enum { MAKER_NVIDIA, MAKER_AMD, MAKER_INTEL } Maker;

// What is not known is empty.
typedef struct {
    Maker maker;
    char address[32]; // on the PCI bus
    char driver[32];  // the kernel's
    char node[64];    // where its render node should be
} Card;

typedef LIST(Card) Cards;

#define NVIDIA_CONTROL_FILE "/dev/nvidiactl"

// Leaves out the display chips of servers and virtual machines, which draw no 3D, and cards that
// are set aside for a guest. The caller frees the list.
Cards cards_find(void);
const char *card_maker_name(const Card *card);

// The PCI address of the card with that file in /dev/dri, or that UUID. The caller frees it. NULL
// if it is not known.
char *card_address(const char *node, const char *uuid);

// The names in a folder, sorted; none if it cannot be read. The caller frees them.
char **names_in(const char *folder);
