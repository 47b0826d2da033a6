#include "render/faults.h"

#include <cjson/cJSON.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "render/cards.h"

#define VENDOR_FOLDER "/usr/share/glvnd/egl_vendor.d"
#define NVIDIA_LIBRARY "libEGL_nvidia.so.0"
#define INSTALL_MESA "install Mesa: sudo apt install libegl-mesa0 libgl1-mesa-dri"

typedef struct {
    Faults *faults;
    bool in_container;
    const char *variable; // that tells the loader which vendor files to read; or NULL
    bool names_nvidia, names_mesa;
} Survey;

// Takes over the cause and the mend. Cards of one make often share a fault, which is given once.
static void add(Survey *survey, char *cause, char *mend) {
    Faults *faults = survey->faults;
    bool is_new = faults->count < G_N_ELEMENTS(faults->items);
    for (size_t i = 0; i < faults->count; i++) {
        is_new &= !g_str_equal(faults->items[i].cause, cause);
    }
    if (is_new) {
        Fault *fault = &faults->items[faults->count];
        g_strlcpy(fault->cause, cause, sizeof fault->cause);
        g_strlcpy(fault->mend, mend, sizeof fault->mend);
        faults->count++;
    }
    g_free(cause);
    g_free(mend);
}

// Why it cannot be loaded, or NULL. It stays loaded, since drivers take unloading badly.
static char *loading_problem(const char *library) {
    return dlopen(library, RTLD_LAZY | RTLD_LOCAL) ? NULL : g_strdup(dlerror());
}

static void check_loaders(Survey *survey) {
    g_autofree char *egl = loading_problem("libEGL.so.1");
    if (egl) {
        add(survey, g_strdup_printf("the EGL loader is missing or broken (%s)", egl),
            g_strdup("sudo apt install libegl1"));
    }
    g_autofree char *opengl = loading_problem("libOpenGL.so.0");
    g_autofree char *older = opengl ? loading_problem("libGL.so.1") : NULL;
    if (older) {
        add(survey, g_strdup_printf("the OpenGL loader is missing or broken (%s)", opengl),
            g_strdup("sudo apt install libopengl0 libgl1"));
    }
}

// Vendor files

// Those that libglvnd reads.
static GPtrArray *find_vendor_files(Survey *survey) {
    const char *files = g_getenv("__EGL_VENDOR_LIBRARY_FILENAMES");
    const char *folders = g_getenv("__EGL_VENDOR_LIBRARY_DIRS");
    survey->variable = files     ? "__EGL_VENDOR_LIBRARY_FILENAMES"
                       : folders ? "__EGL_VENDOR_LIBRARY_DIRS"
                                 : NULL;
    g_auto(GStrv) places = g_strsplit(survey->variable ? g_getenv(survey->variable)
                                                       : "/etc/glvnd/egl_vendor.d:" VENDOR_FOLDER,
                                      ":", 0);
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (char **place = places; *place; place++) {
        if (files && **place) {
            g_ptr_array_add(paths, g_strdup(*place));
        }
        g_auto(GStrv) names = names_in(files ? "" : *place);
        for (char **name = names; *name; name++) {
            if (g_str_has_suffix(*name, ".json")) {
                g_ptr_array_add(paths, g_build_filename(*place, *name, NULL));
            }
        }
    }
    return paths;
}

// NULL if the file cannot be read, or names none.
static char *library_named_in(const char *path) {
    g_autofree char *text = NULL;
    cJSON *json = g_file_get_contents(path, &text, NULL, NULL) ? cJSON_Parse(text) : NULL;
    char *library = g_strdup(cJSON_GetStringValue(
        cJSON_GetObjectItem(cJSON_GetObjectItem(json, "ICD"), "library_path")));
    cJSON_Delete(json);
    return library;
}

// A variable may be hiding a file that is there.
static char *vendor_mend(const Survey *survey, const char *mend) {
    return survey->variable ? g_strdup_printf("unset %s, or else %s", survey->variable, mend)
                            : g_strdup(mend);
}

static void check_vendor_file(Survey *survey, const char *path) {
    g_autofree char *library = library_named_in(path);
    if (!library) {
        add(survey, g_strdup_printf("the vendor file %s is unreadable, or names no library", path),
            vendor_mend(survey, "install its driver again"));
        return;
    }
    bool is_nvidia = strstr(library, "libEGL_nvidia");
    survey->names_nvidia |= is_nvidia;
    survey->names_mesa |= strstr(library, "libEGL_mesa") != NULL;
    // An image for every kind of machine has NVIDIA's file, so that is judged with the card.
    g_autofree char *problem = is_nvidia ? NULL : loading_problem(library);
    if (problem) {
        add(survey, g_strdup_printf("the library that %s names does not load (%s)", path, problem),
            g_strdup("install that driver again, or remove the file"));
    }
}

static void check_vendor_files(Survey *survey) {
    g_autoptr(GPtrArray) paths = find_vendor_files(survey);
    for (guint i = 0; i < paths->len; i++) {
        check_vendor_file(survey, paths->pdata[i]);
    }
    if (paths->len == 0) {
        add(survey, g_strdup("there is no vendor file, so EGL knows of no driver"),
            vendor_mend(survey, INSTALL_MESA));
    }
}

// Cards

static char *permission_mend(const Survey *survey, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || (status.st_mode & (S_IRGRP | S_IWGRP)) != (S_IRGRP | S_IWGRP)) {
        return g_strdup_printf("let a group of yours read and write it: sudo chgrp render %s && "
                               "sudo chmod g+rw %s",
                               path, path);
    }
    if (survey->in_container) {
        return g_strdup_printf("start the container with --group-add %u", status.st_gid);
    }
    const struct group *group = getgrgid(status.st_gid);
    g_autofree char *name = group ? g_strdup(group->gr_name) : g_strdup_printf("%u", status.st_gid);
    return g_strdup_printf("sudo usermod -aG %s %s, and log in again; for a systemd service, set "
                           "SupplementaryGroups=%s",
                           name, g_get_user_name(), name);
}

// `flag` gives the file to a container, and `making` is how a host comes by it.
static bool check_file(Survey *survey, const char *path, const char *flag, const char *making) {
    int file = open(path, O_RDWR | O_CLOEXEC), reason = errno;
    if (file >= 0) {
        close(file);
    } else if (reason == EACCES) {
        add(survey, g_strdup_printf("there is no permission to open %s", path),
            permission_mend(survey, path));
    } else {
        add(survey, g_strdup_printf("%s cannot be opened: %s", path, g_strerror(reason)),
            survey->in_container ? g_strdup_printf("start the container with %s", flag)
            : reason == EPERM
                ? g_strdup_printf("for a systemd service, set DeviceAllow=%s rw", path)
                : g_strdup(making));
    }
    return file >= 0;
}

static void check_nvidia(Survey *survey) {
    if (!check_file(survey, NVIDIA_CONTROL_FILE, "--gpus all, under the NVIDIA Container Toolkit",
                    "run nvidia-smi once as root, which makes the file")) {
        return;
    }
    g_autofree char *problem = loading_problem(NVIDIA_LIBRARY);
    if (problem && survey->in_container) {
        add(survey,
            g_strdup("the container has the NVIDIA GPU, but not the graphics capability, which "
                     "brings " NVIDIA_LIBRARY),
            g_strdup("start it with -e NVIDIA_DRIVER_CAPABILITIES=graphics,utility; the host's "
                     "driver must have that library too"));
    } else if (problem) {
        add(survey, g_strdup_printf("NVIDIA's driver lacks its EGL library (%s)", problem),
            g_strdup("install libegl-nvidia0 on Debian, or libnvidia-gl-VERSION on Ubuntu"));
    } else if (!survey->names_nvidia) {
        add(survey, g_strdup("there is no vendor file for " NVIDIA_LIBRARY),
            vendor_mend(survey, "echo '{\"file_format_version\": \"1.0.0\", \"ICD\": "
                                "{\"library_path\": \"" NVIDIA_LIBRARY
                                "\"}}' | sudo tee " VENDOR_FOLDER "/10_nvidia.json"));
    }
}

static void check_mesa(Survey *survey, const Card *card) {
    if (*card->node) {
        g_autofree char *flag = g_strconcat("--device ", card->node, NULL);
        check_file(survey, card->node, flag,
                   "sudo udevadm trigger; for a systemd service, set PrivateDevices=no");
    }
    if (!survey->names_mesa) {
        add(survey,
            g_strdup_printf("there is no vendor file for Mesa, which drives the %s GPU",
                            card_maker_name(card)),
            vendor_mend(survey, INSTALL_MESA));
    }
}

static void check_card(Survey *survey, const Card *card) {
    if (!*card->driver) {
        add(survey,
            g_strdup_printf("the %s GPU at %s has no kernel driver", card_maker_name(card),
                            card->address),
            g_strdup(card->maker == MAKER_NVIDIA
                         ? "install NVIDIA's driver on the host, and reboot"
                         : "install the card's firmware on the host, boot without nomodeset, and "
                           "read dmesg"));
    } else if (g_str_equal(card->driver, "nvidia")) {
        check_nvidia(survey);
    } else {
        check_mesa(survey, card);
    }
}

static bool is_in_container(void) {
    return g_file_test("/.dockerenv", G_FILE_TEST_EXISTS) ||
           g_file_test("/run/.containerenv", G_FILE_TEST_EXISTS) ||
           g_getenv("KUBERNETES_SERVICE_HOST") || g_getenv("container");
}

void faults_find(Faults *faults) {
    faults->count = 0;
    Survey survey = {faults, is_in_container()};
    check_loaders(&survey);
    check_vendor_files(&survey);
    Cards cards = cards_find();
    LIST_EACH (card, &cards) {
        check_card(&survey, card);
    }
    list_free(&cards);
}
