// This process never loads a driver. Copies of it do, and leave their findings in shared memory.
#include <stdio.h>
#include <sys/wait.h>

#include "cli/commands.h"
#include "cli/device_flags.h"
#include "cli/doctor.h"
#include "cli/local.h"
#include "render/faults.h"

#define DEFAULT_SECONDS 30

typedef enum {
    TRIAL_FATAL,   // it took its process with it, as it would a server
    TRIAL_REFUSED, // a server would go on to the next
    TRIAL_OPENS,
    TRIAL_WORKS,
} TrialEnd;

typedef struct {
    DeviceInfo device;
    TrialEnd end;
    Error problem;
} Trial;

typedef struct {
    DeviceList list;
    Error problem; // why the list is empty
    Trial trials[MOST_DEVICES];
    Faults faults;
} Findings;

// One line. Drivers and files supply some of the text, so control characters are left out.
static G_GNUC_PRINTF(1, 2) void report(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    for (char *letter = line; *letter; letter++) {
        putchar(g_ascii_iscntrl(*letter) ? ' ' : *letter);
    }
    putchar('\n');
}

static void report_fact(const char *label, const char *value) {
    if (*value) {
        report("  %-8s %s", label, value);
    }
}

// Errands

static void list_devices(void *data) {
    Findings *findings = data;
    device_list_find(&findings->list, NULL, &findings->problem);
}

static void try_device(void *data) {
    Trial *trial = data;
    if (!device_examine(&trial->device, &trial->problem)) {
        trial->end = TRIAL_REFUSED;
        return;
    }
    trial->end = TRIAL_OPENS;
    if (doctor_test_picture(&trial->device, &trial->problem)) {
        trial->end = TRIAL_WORKS;
    }
}

static void find_faults(void *faults) {
    faults_find(faults);
}

// The report

static void report_trial(const DeviceInfo *listed, const Trial *trial) {
    const DeviceInfo *device = &trial->device;
    report("Device %d: %s%s%s", device->index, device->name, *device->name ? ", " : "",
           listed->software   ? "software"
           : device->software ? "a GPU that Mesa has no driver for, so software"
                              : "a GPU");
    report_fact("vendor", device->vendor);
    report_fact("OpenGL", device->version);
    report_fact("UUID", device->uuid);
    report_fact("PCI", device->pci_address);
    report_fact("file", device->node);
    if (trial->end >= TRIAL_OPENS && !device->reports_resets) {
        report_fact("resets", "are not reported, so a server cannot recover from one");
    }
    if (trial->end == TRIAL_WORKS) {
        report_fact("picture", "correct");
    } else {
        report_fact("FAILS", trial->problem.message);
        report_fact("mend",
                    listed->software
                        ? "install or update Mesa's drivers: sudo apt install libgl1-mesa-dri"
                    : trial->end == TRIAL_REFUSED ? "see any fault below; else update its driver"
                                                  : "update its driver, or give --device another");
    }
    putchar('\n');
}

static void try_devices(Findings *findings, int seconds) {
    if (!doctor_isolate(list_devices, findings, seconds, &findings->problem)) {
        findings->list.count = 0;
        error_prefix(&findings->problem, "listing the devices");
    }
    for (size_t i = 0; i < findings->list.count; i++) {
        Trial *trial = &findings->trials[i];
        trial->device = findings->list.items[i];
        if (!doctor_isolate(try_device, trial, seconds, &trial->problem)) {
            trial->end = trial->end < TRIAL_OPENS ? TRIAL_FATAL : TRIAL_OPENS;
        }
        report_trial(&findings->list.items[i], trial);
    }
}

static void report_fault(const char *cause, const char *mend) {
    report("Fault: %s", cause);
    report_fact("mend", mend);
    putchar('\n');
}

static void report_faults(Faults *faults, int seconds) {
    Error problem;
    bool is_whole = doctor_isolate(find_faults, faults, seconds, &problem);
    for (size_t i = 0; i < faults->count; i++) {
        report_fault(faults->items[i].cause, faults->items[i].mend);
    }
    if (!is_whole) {
        error_prefix(&problem, "loading the libraries that the vendor files name");
        report_fault(problem.message, "install the drivers again");
    }
}

// With no arguments it says what it is for, which shows that its libraries are there.
static bool check_reader(void) {
    Error error;
    g_autofree char *reader = local_find_reader(&error);
    g_autofree char *said = NULL;
    g_autoptr(GError) problem = NULL;
    int status = 0;
    if (reader &&
        g_spawn_sync(NULL, (char *[]){reader, NULL}, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL,
                     NULL, &said, &status, &problem) &&
        WIFEXITED(status) && WEXITSTATUS(status) == EXIT_USAGE) {
        return true;
    }
    g_autofree char *cause =
        g_strdup_printf("the model reader does not start (%s)",
                        problem ? problem->message : (said ? g_strstrip(said) : error.message));
    report_fault(cause,
                 "put diorama-import beside diorama, and install the libraries that it needs");
    return false;
}

static bool recall_trial(void *trials, DeviceInfo *device, Error *error) {
    const Trial *trial = (const Trial *)trials + device->index;
    *device = trial->device;
    *error = trial->problem;
    return trial->end != TRIAL_REFUSED;
}

// What a server would do with that wish.
static int conclude(Findings *findings, const DeviceWish *wish) {
    Error error = findings->problem;
    const DeviceInfo *chosen =
        findings->list.count > 0
            ? device_list_choose(&findings->list, wish, recall_trial, findings->trials, &error)
            : NULL;
    if (!chosen) {
        report("Diorama cannot render: %s.", error.message);
        return EXIT_FAILURE;
    }
    const Trial *trial = &findings->trials[chosen->index];
    if (trial->end != TRIAL_WORKS) {
        report("Diorama would take device %d, where %s.", chosen->index, trial->problem.message);
        return EXIT_FAILURE;
    }
    bool is_impaired = device_leaves_gpu_unused(&findings->list, chosen, wish);
    report("Diorama renders on device %d, %s%s.", chosen->index, chosen->name,
           is_impaired        ? ", in software, although there seems to be a GPU"
           : chosen->software ? ", in software"
                              : "");
    return is_impaired ? EXIT_IMPAIRED : EXIT_SUCCESS;
}

static int examine(const DeviceWish *wish, int seconds) {
    Findings *findings = doctor_share(sizeof *findings);
    report("diorama " DIORAMA_VERSION);
    putchar('\n');
    try_devices(findings, seconds);
    report_faults(&findings->faults, seconds);
    bool reads_models = check_reader();
    int status = conclude(findings, wish);
    doctor_unshare(findings, sizeof *findings);
    return status == EXIT_SUCCESS && !reads_models ? EXIT_IMPAIRED : status;
}

int command_doctor(int argc, char **argv) {
    DeviceFlags device = {0};
    int seconds = DEFAULT_SECONDS;
    const GOptionEntry entries[] = {
        DEVICE_OPTIONS(&device),
        {"timeout", 0, 0, G_OPTION_ARG_INT, &seconds,
         "How long a driver may take (" G_STRINGIFY(DEFAULT_SECONDS) ")", "SECONDS"},
        {0},
    };
    const Usage usage = {
        NULL,
        "Lists the render devices, checks a test picture on each, and says how to mend what is\n"
        "wrong. Its last line says what 'diorama serve' would do with the same options.",
        "Examples:\n"
        "  diorama doctor\n"
        "  diorama doctor --require-gpu --device 0000:65:00.0\n"
        "\nExit codes: 0 it renders, 1 it cannot, 2 a bad option, 7 it renders, but a GPU is\n"
        "unused or models cannot be read.\n",
        entries};
    g_auto(GStrv) operands = NULL;
    Error error;
    bool ok =
        parse_options(&usage, argc, argv, &operands, &error) &&
        device_flags_check(&device, &error) &&
        (seconds > 0 || fail(&error, ERROR_INVALID, "--timeout takes 1 or more, not %d", seconds));
    const DeviceWish wish = device_flags_wish(&device);
    int status = ok ? examine(&wish, seconds) : command_fail(EXIT_USAGE, &error);
    g_free(device.name);
    return status;
}
