// Runs a target on files, with no need of libFuzzer: `replay TARGET FILE...`.
#include <stdlib.h>

#include "fuzz.h"

int main(int argc, char **argv) {
    FuzzTarget *target = fuzz_begin(argv[1]);
    require(argc > 2, "%s has no inputs", argv[1]);
    for (int i = 2; i < argc; i++) {
        char *data = NULL;
        size_t size = 0;
        g_printerr("%s\n", argv[i]);
        require(g_file_get_contents(argv[i], &data, &size, NULL), "it cannot be read");
        g_autoptr(GBytes) input = g_bytes_new_take(data, size);
        target(input);
    }
    return EXIT_SUCCESS;
}
