#include "fuzz.h"

#include <sanitizer/asan_interface.h>
#include <stdlib.h>
#include <string.h>

#include "base/digest.h"
#include "base/message.h"

// An allocation of this size is out of all proportion to an input. It fails, as it would on a small
// machine, and that aborts unless the product was ready for it.
const char *__asan_default_options(void) {
    return "allocator_may_return_null=1:max_allocation_size_mb=32:quarantine_size_mb=32:"
           "malloc_context_size=8";
}

FuzzTarget *fuzz_begin(const char *name) {
    g_setenv("CMOCKA_TEST_ABORT", "1", true);
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
#define FUZZ_CHOICE(target)                                                                        \
    if (g_strcmp0(name, #target) == 0) {                                                           \
        return fuzz_##target;                                                                      \
    }
    FUZZ_TARGETS(FUZZ_CHOICE)
#define FUZZ_NAME(target) " " #target
    g_printerr("The target must be one of:%s\n", FUZZ_TARGETS(FUZZ_NAME));
    exit(2);
}

void fuzz_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_printerr("broken promise: %s\n", g_strdup_vprintf(format, arguments));
    va_end(arguments);
    abort();
}

void require_same(const char *what, const char *actual, const char *expected) {
    size_t line = 0, at = 0;
    for (; actual[at] && actual[at] == expected[at]; at++) {
        line = actual[at] == '\n' ? at + 1 : line;
    }
    require(actual[at] == expected[at], "%s\n--- is\n%.1000s\n--- should be\n%.1000s", what,
            actual + line, expected + line);
}

static JsonText text_of(GBytes *bytes) {
    size_t size = g_bytes_get_size(bytes);
    return (JsonText){size ? g_bytes_get_data(bytes, NULL) : "", size};
}

GPtrArray *pieces_of(GBytes *input) {
    GPtrArray *pieces = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    JsonText text = text_of(input);
    const char *end = text.start + text.size;
    for (const char *start = text.start;;) {
        const char *stop = memmem(start, (size_t)(end - start), PIECE_BREAK, strlen(PIECE_BREAK));
        g_ptr_array_add(pieces, g_bytes_new(start, (size_t)((stop ? stop : end) - start)));
        if (!stop) {
            return pieces;
        }
        start = stop + strlen(PIECE_BREAK);
    }
}

GBytes *piece_cut(GBytes *piece, char mark, GBytes **after) {
    JsonText text = text_of(piece);
    const char *found = memchr(text.start, mark, text.size);
    size_t size = found ? (size_t)(found - text.start) : text.size;
    *after = found ? g_bytes_new(found + 1, text.size - size - 1) : NULL;
    return g_bytes_new(text.start, size);
}

char *piece_text(GBytes *piece) {
    return g_strndup(text_of(piece).start, text_of(piece).size);
}

bool piece_starts(GBytes *piece, const char *start) {
    JsonText text = text_of(piece);
    return text.size >= strlen(start) && memcmp(text.start, start, strlen(start)) == 0;
}

GBytes *piece_name_assets(GBytes *piece, const GPtrArray *assets) {
    static const char MARK[] = "sha256:#";
    g_autoptr(GString) out = g_string_new(NULL);
    JsonText text = text_of(piece);
    const char *next = text.start, *end = text.start + text.size;
    for (const char *mark; (mark = memmem(next, (size_t)(end - next), MARK, strlen(MARK)));) {
        const char *digit = mark + strlen(MARK);
        int number = digit < end ? g_ascii_digit_value(*digit) : -1;
        bool is_known = number >= 0 && (guint)number < assets->len;
        g_string_append_len(out, next, (is_known ? mark : digit) - next);
        if (is_known) {
            JsonText asset = text_of(assets->pdata[number]);
            Digest digest = digest_of(asset.start, asset.size);
            DigestName name = digest_name(&digest);
            g_string_append(out, name.text);
        }
        next = digit + is_known;
    }
    g_string_append_len(out, next, end - next);
    return g_bytes_new(out->str, out->len);
}

GBytes *piece_frame(GBytes *json, GBytes *attachment) {
    g_autoptr(GString) out = g_string_new_len(text_of(json).start, (gssize)text_of(json).size);
    message_make_head(out);
    if (attachment) {
        g_string_append_len(out, text_of(attachment).start, (gssize)text_of(attachment).size);
    }
    return g_bytes_new(out->str, out->len);
}
