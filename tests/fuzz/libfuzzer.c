// libFuzzer's way in: `fuzzer --target=NAME [--seconds=N] [ITS OWN FLAGS] CORPUS...`.
//
// The seconds are the processor's, so a run does the same work however busy the machine is.
#include <sanitizer/lsan_interface.h>
#include <signal.h>
#include <string.h>
#include <time.h>

#include "fuzz.h"
#include "mutate.h"

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *donor,
                                 size_t donor_size, uint8_t *out, size_t most, unsigned seed);

// libFuzzer hands its callbacks no data.
static struct {
    FuzzTarget *target;
    double seconds;
    Mutator mutator;
} run;

static const char *flag(char **arguments, const char *start) {
    for (; *arguments; arguments++) {
        if (g_str_has_prefix(*arguments, start)) {
            return *arguments + strlen(start);
        }
    }
    return NULL;
}

int LLVMFuzzerInitialize(const int *argc G_GNUC_UNUSED, char ***argv) {
    const char *seconds = flag(*argv, "--seconds=");
    run.target = fuzz_begin(flag(*argv, "--target="));
    run.seconds = seconds ? g_ascii_strtod(seconds, NULL) : 0;
    run.mutator = mutator_new(flag(*argv, "-dict="), LLVMFuzzerMutate);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GBytes) input = g_bytes_new_static(data, size);
    run.target(input);
    if (run.seconds > 0 && (double)clock() / CLOCKS_PER_SEC > run.seconds) {
        run.seconds = 0;
        // The signal makes libFuzzer print its figures and leave, without looking for leaks.
        __lsan_do_leak_check();
        raise(SIGUSR1);
    }
    return 0;
}

static size_t change(JsonText input, JsonText donor, uint8_t *out, size_t most, unsigned seed) {
    g_autoptr(GString) changed = mutate(&run.mutator, input, donor, seed);
    size_t size = MIN(changed->len, most);
    memcpy(out, changed->str, size);
    return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    JsonText input = {(const char *)data, size};
    return run.target == fuzz_edits || seed % 4 == 0 ? LLVMFuzzerMutate(data, size, most)
                                                     : change(input, input, data, most, seed);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *donor,
                                 size_t donor_size, uint8_t *out, size_t most, unsigned seed) {
    return change((JsonText){(const char *)data, size}, (JsonText){(const char *)donor, donor_size},
                  out, most, seed);
}
