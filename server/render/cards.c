#include "render/cards.h"

#include <stdlib.h>
#include <string.h>

#define PCI_DEVICES "/sys/bus/pci/devices"
#define NVIDIA_CARDS "/proc/driver/nvidia/gpus"

enum { DISPLAY_CLASS = 0x03 };

static const struct {
    unsigned long id;
    const char *name;
} MAKERS[] = {
    [MAKER_NVIDIA] = {0x10DE, "NVIDIA"},
    [MAKER_AMD] = {0x1002, "AMD"},
    [MAKER_INTEL] = {0x8086, "Intel"},
};

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

char **names_in(const char *folder) {
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_ptr_array_add(names, g_strdup(name));
    }
    g_ptr_array_sort(names, compare_names);
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, false);
}

// Empty if it cannot be read.
static char *text_of(const char *folder, const char *address, const char *file) {
    g_autofree char *path = g_build_filename(folder, address, file, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

static unsigned long number_of(const char *address, const char *file) {
    g_autofree char *text = text_of(PCI_DEVICES, address, file);
    return strtoul(text, NULL, 16);
}

// Its files in /dev/dri, by name.
static char **nodes_of(const char *address) {
    g_autofree char *folder = g_build_filename(PCI_DEVICES, address, "drm", NULL);
    return names_in(folder);
}

static Card describe(Maker maker, const char *address) {
    Card card = {maker};
    g_strlcpy(card.address, address, sizeof card.address);
    g_autofree char *link = g_build_filename(PCI_DEVICES, address, "driver", NULL);
    g_autofree char *target = g_file_read_link(link, NULL);
    g_autofree char *driver = target ? g_path_get_basename(target) : g_strdup("");
    g_strlcpy(card.driver, driver, sizeof card.driver);
    g_auto(GStrv) nodes = nodes_of(address);
    for (char **node = nodes; *node; node++) {
        if (g_str_has_prefix(*node, "renderD")) {
            g_snprintf(card.node, sizeof card.node, "/dev/dri/%s", *node);
        }
    }
    return card;
}

static void add_if_card(Cards *cards, const char *address) {
    if (number_of(address, "class") >> 16 != DISPLAY_CLASS) {
        return;
    }
    for (Maker maker = 0; maker < G_N_ELEMENTS(MAKERS); maker++) {
        if (number_of(address, "vendor") == MAKERS[maker].id) {
            Card card = describe(maker, address);
            if (!g_str_equal(card.driver, "vfio-pci")) {
                list_push(cards, card);
            }
        }
    }
}

Cards cards_find(void) {
    Cards cards = {0};
    g_auto(GStrv) addresses = names_in(PCI_DEVICES);
    for (char **address = addresses; *address; address++) {
        add_if_card(&cards, *address);
    }
    bool has_nvidia = false;
    LIST_EACH (card, &cards) {
        has_nvidia |= card->maker == MAKER_NVIDIA;
    }
    // Some sandboxes hide the bus.
    if (!has_nvidia && g_file_test(NVIDIA_CONTROL_FILE, G_FILE_TEST_EXISTS)) {
        list_push(&cards, (Card){MAKER_NVIDIA, .driver = "nvidia"});
    }
    return cards;
}

const char *card_maker_name(const Card *card) {
    return MAKERS[card->maker].name;
}

static char *address_by_node(const char *node) {
    g_autofree char *name = g_path_get_basename(node);
    g_auto(GStrv) addresses = names_in(PCI_DEVICES);
    for (char **address = addresses; *address; address++) {
        g_auto(GStrv) nodes = nodes_of(*address);
        if (g_strv_contains((const char *const *)nodes, name)) {
            return g_strdup(*address);
        }
    }
    return NULL;
}

// NVIDIA's driver works without /dev/dri.
static char *address_by_uuid(const char *uuid) {
    g_auto(GStrv) addresses = names_in(NVIDIA_CARDS);
    for (char **address = addresses; *address; address++) {
        g_autofree char *facts = text_of(NVIDIA_CARDS, *address, "information");
        if (strstr(facts, uuid)) {
            return g_ascii_strdown(*address, -1);
        }
    }
    return NULL;
}

char *card_address(const char *node, const char *uuid) {
    char *address = *node ? address_by_node(node) : NULL;
    return address || !*uuid ? address : address_by_uuid(uuid);
}
