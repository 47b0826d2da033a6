// Reads the name of a device, as people copy it from other tools, and makes the choice.
#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "render/cards.h"
#include "render/device_list.h"

// The groups of the whole name; NULL if it is of another form.
static char **match(const char *pattern, const char *name) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) found = NULL;
    return g_regex_match(regex, name, 0, &found) ? g_match_info_fetch_all(found) : NULL;
}

static unsigned long from_hex(const char *digits) {
    return strtoul(digits, NULL, 16);
}

// As a DeviceInfo would have it. NULL if it is malformed.
static char *canonical_name(const DeviceWish *wish) {
    g_autofree char *typed = g_strstrip(g_strdup(wish->name ? wish->name : ""));
    g_autofree char *name = g_ascii_strdown(typed, -1);
    if (!*name || g_str_equal(name, "auto")) {
        return g_strdup("auto");
    }
    if (g_str_equal(name, "software") || g_str_equal(name, "cpu")) {
        return g_strdup("software");
    }
    if (*name == '/') {
        char *target = realpath(typed, NULL); // /dev/dri/by-path holds links
        return target ? target : g_steal_pointer(&typed);
    }
    g_auto(GStrv) index = match("^0*(\\d{1,4})$", name);
    g_auto(GStrv) uuid = match("^(?:gpu-)?([[:xdigit:]]{8})-?([[:xdigit:]]{4})-?([[:xdigit:]]{4})-?"
                               "([[:xdigit:]]{4})-?([[:xdigit:]]{12})$",
                               name);
    g_auto(GStrv) pci = match("^(?:pci[-:@])?(?:([[:xdigit:]]{1,8})[:_])?([[:xdigit:]]{1,2})[:_]"
                              "([[:xdigit:]]{1,2})[._]([0-7])$",
                              name);
    if (pci) {
        return g_strdup_printf("%04lx:%02lx:%02lx.%s", from_hex(pci[1]), from_hex(pci[2]),
                               from_hex(pci[3]), pci[4]);
    }
    return uuid ? g_strjoinv("-", uuid + 1) : index ? g_strdup(index[1]) : NULL;
}

static bool is_named(const DeviceWish *wish, const char *word) {
    g_autofree char *name = canonical_name(wish);
    return g_strcmp0(name, word) == 0;
}

bool device_wish_check(const DeviceWish *wish, Error *error) {
    if (is_named(wish, NULL)) {
        return fail(error, ERROR_INVALID,
                    "--device takes an index, a UUID, a PCI address, a file in /dev/dri, software "
                    "or auto, not '%s'",
                    wish->name);
    }
    return !wish->require_gpu || !is_named(wish, "software") ||
           fail(error, ERROR_INVALID, "give --device software or --require-gpu, not both");
}

static bool is_open(const DeviceWish *wish) {
    return is_named(wish, "auto");
}

// By name, or through Mesa's variable.
static bool is_for_software(const DeviceWish *wish) {
    const char *variable = g_getenv("LIBGL_ALWAYS_SOFTWARE");
    g_autofree char *value = g_ascii_strdown(variable ? variable : "", -1);
    bool is_set = g_strv_contains((const char *[]){"1", "true", "y", "yes", NULL}, value);
    return is_named(wish, "software") || (is_set && is_open(wish));
}

static bool allows(const DeviceWish *wish, const DeviceInfo *device) {
    if (is_for_software(wish)) {
        return device->software;
    }
    g_autofree char *name = canonical_name(wish), *index = g_strdup_printf("%d", device->index);
    return g_strv_contains(
        (const char *[]){"auto", index, device->uuid, device->pci_address, device->node, NULL},
        name);
}

bool device_leaves_gpu_unused(const DeviceList *list, const DeviceInfo *chosen,
                              const DeviceWish *wish) {
    if (!chosen->software || is_for_software(wish)) {
        return false;
    }
    if (!is_open(wish)) {
        return *chosen->node; // a card was named, and Mesa fell back
    }
    Cards cards = cards_find();
    bool has_any = cards.count > 0;
    list_free(&cards);
    // One that is no PCI card shows only as a device that has refused.
    for (size_t i = 0; i < list->count; i++) {
        has_any |= !list->items[i].software;
    }
    return has_any;
}

static void explain_no_choice(const DeviceList *list, const DeviceWish *wish, const char *refusals,
                              Error *error) {
    bool is_listed = false;
    for (size_t i = 0; i < list->count; i++) {
        is_listed |= allows(wish, &list->items[i]);
    }
    if (!is_listed) {
        error_set(error, ERROR_NOT_FOUND, "there is no device '%s' among the %zu that EGL lists",
                  is_open(wish) ? "software" : wish->name, list->count);
    } else if (wish->require_gpu) {
        error_set(error, ERROR_UNSUPPORTED, "--require-gpu, but %s%s",
                  is_for_software(wish) ? "LIBGL_ALWAYS_SOFTWARE is set"
                  : is_open(wish)       ? "no GPU works"
                                        : "that device is no working GPU",
                  refusals);
    } else {
        error_set(error, ERROR_UNSUPPORTED, "%s%s",
                  is_open(wish) ? "no device works" : "that device does not work", refusals);
    }
}

DeviceInfo *device_list_choose(DeviceList *list, const DeviceWish *wish, DeviceTrial trial,
                               void *data, Error *error) {
    g_autoptr(GString) refusals = g_string_new(NULL);
    for (int software = false; software <= !wish->require_gpu; software++) {
        for (DeviceInfo *device = list->items; device < list->items + list->count; device++) {
            if (device->software != software || !allows(wish, device)) {
                continue;
            }
            if (!trial(data, device, error)) {
                g_string_append_printf(refusals, "; device %d: %s", device->index, error->message);
            } else if (device->software == software) {
                return device;
            }
        }
    }
    explain_no_choice(list, wish, refusals->str, error);
    return NULL;
}
