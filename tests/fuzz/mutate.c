#include "mutate.h"

#include <string.h>

#include "spans.h"

enum { WINDOW_BYTES = 8, SEARCH_TRIES = 200 };

// clang-format off
static const char *const NUMBERS[] = {
    "0", "1", "2", "3", "4", "5", "6", "8", "9", "12", "16", "-1", "-0", "0.5", "-2.5", "90", "180",
    "255", "256", "4096", "65535", "65536", "2147483647", "2147483648", "4294967295", "4294967296",
    "9007199254740992", "1e18", "-1e18", "1e19", "3e38", "1e39", "1e308", "1e999", "1e-9", "1e-30",
    "1e-45", "1e-160", "5e-324",
};
static const char *const OTHERS[] = {
    "null", "null", "true", "false", "[]", "{}", "\"\"", "[0,0,0]", "[null]", "[[]]", "\"root\"",
    "[\"root\"]", "\"sha256:#0\"", "\"\\u0001\\\"\"", "\"\xF0\x9F\x93\xA6\"",
};
// The first bytes of big-endian infinities, NaNs and extremes.
static const uint8_t EXTREMES[][2] = {{0x7F, 0x80}, {0x7F, 0xF0}, {0x7F, 0xFF}, {0xFF, 0xFF},
                                      {0x7F, 0x7F}, {0x80, 0}, {0, 0}, {0, 1}};
// clang-format on

typedef struct {
    const Mutator *mutator;
    unsigned seed;
    GString *out;
    Span span; // of `out`
    JsonText donor;
    Spans gifts;
} Change;

static size_t below(Change *change, size_t count) {
    return (size_t)rand_r(&change->seed) % count;
}

#define ANY(change, array) ((array)[below(change, G_N_ELEMENTS(array))])

static const char *any_word(Change *change) {
    return change->mutator->words[below(change, change->mutator->word_count)];
}

static bool is_json(const Span *span) {
    return span->kind == SPAN_MEMBER || span->kind == SPAN_ELEMENT;
}

// Long lists of numbers would otherwise get nearly every change.
static Span choose(Change *change, const Spans *spans) {
    SpanKind wanted = below(change, 8) == 0 ? SPAN_PIECE : SPAN_MEMBER;
    size_t tries = wanted == SPAN_PIECE ? SEARCH_TRIES : 1;
    Span span = spans->items[below(change, spans->count)];
    while (span.kind != wanted && tries-- > 0) {
        span = spans->items[below(change, spans->count)];
    }
    return span;
}

// One of the donor's, most often of the same name, or else from the same sort of place.
static Span choose_gift(Change *change, bool by_name) {
    const Span *own = &change->span;
    Span gift = {0};
    for (size_t tries = below(change, 8) ? SEARCH_TRIES : 1; tries-- > 0;) {
        gift = change->gifts.items[below(change, change->gifts.count)];
        if (gift.kind == own->kind &&
            (by_name ? gift.name == own->name : gift.place == own->place)) {
            break;
        }
    }
    return gift;
}

static void replace(Change *change, size_t start, size_t end, const char *text, size_t size) {
    g_string_erase(change->out, (gssize)start, (gssize)(end - start));
    g_string_insert_len(change->out, (gssize)start, text, (gssize)size);
}

static void put_value(Change *change, const char *text) {
    replace(change, change->span.value, change->span.end, text, strlen(text));
}

static void change_bytes(Change *change) {
    size_t size = change->span.end - change->span.value;
    size_t start = size ? below(change, size) & ~(size_t)1 : 0;
    uint8_t *window = (uint8_t *)change->out->str + change->span.value + start;
    size = MIN(size - start, WINDOW_BYTES);
    if (size >= 2 && !is_json(&change->span) && below(change, 3) == 0) {
        const uint8_t *extreme = ANY(change, EXTREMES);
        size_t first = below(change, 2);
        window[first] = extreme[0];
        window[!first] = extreme[1];
    } else if (size > 0) {
        change->mutator->change_bytes(window, size, size);
    }
}

static void cut_record(Change *change) {
    const Span *span = &change->span;
    size_t size = 4 + below(change, span->end - span->start - 3);
    change->out->str[span->start + 2] = (char)(size >> 8);
    change->out->str[span->start + 3] = (char)size;
    replace(change, span->start + size, span->end, "", 0);
}

static void invent_value(Change *change) {
    const Span *span = &change->span;
    char first = change->out->str[span->value];
    bool is_number = g_ascii_isdigit(first) || first == '-', strays = below(change, 6) == 0;
    if (span->kind == SPAN_RECORD && strays) {
        cut_record(change);
    } else if (!is_json(span) && span->kind != SPAN_WORD) {
        change_bytes(change);
    } else if (is_number != strays) {
        put_value(change, ANY(change, NUMBERS));
    } else if (is_json(span) && (first != '"' || below(change, 3) == 0)) {
        put_value(change, ANY(change, OTHERS));
    } else {
        g_autofree char *quoted = g_strconcat("\"", any_word(change), "\"", NULL);
        put_value(change, is_json(span) ? quoted : any_word(change));
    }
}

static void borrow_value(Change *change) {
    Span gift = choose_gift(change, true);
    replace(change, change->span.value, change->span.end, change->donor.start + gift.value,
            gift.end - gift.value);
}

static void borrow_sibling(Change *change) {
    Span gift = choose_gift(change, false);
    const char *separator = span_separator(change->span.kind);
    size_t end = change->span.end;
    replace(change, end, end, change->donor.start + gift.start, gift.end - gift.start);
    replace(change, end, end, separator, strlen(separator));
}

static void invent_sibling(Change *change) {
    if (change->span.kind != SPAN_MEMBER) {
        borrow_sibling(change);
        return;
    }
    const char *value = below(change, 2) ? ANY(change, NUMBERS) : ANY(change, OTHERS);
    g_autofree char *member = g_strdup_printf(",\"%s\":%s", any_word(change), value);
    replace(change, change->span.end, change->span.end, member, strlen(member));
}

static void drop(Change *change) {
    const char *separator = span_separator(change->span.kind), *text = change->out->str;
    size_t start = change->span.start, end = change->span.end, size = strlen(separator);
    if (g_str_has_prefix(text + end, separator)) {
        end += size;
    } else if (start >= size && g_str_has_prefix(text + start - size, separator)) {
        start -= size;
    }
    replace(change, start, end, "", 0);
}

GString *mutate(const Mutator *mutator, JsonText input, JsonText donor, unsigned seed) {
    static void (*const CHANGES[])(Change *) = {
        invent_value,   invent_value,   invent_value,   borrow_value, borrow_value,
        borrow_sibling, borrow_sibling, invent_sibling, drop,         change_bytes,
    };
    Change change = {mutator, seed, g_string_new_len(input.start, (gssize)input.size),
                     .donor = donor, spans_find(donor)};
    Spans spans = spans_find(input);
    change.span = choose(&change, &spans);
    ANY(&change, CHANGES)(&change);
    list_free(&spans);
    list_free(&change.gifts);
    return change.out;
}

Mutator mutator_new(const char *dictionary, ByteMutation mutation) {
    g_autofree char *text = NULL;
    bool has_words = dictionary && g_file_get_contents(dictionary, &text, NULL, NULL) && *text;
    char **words = g_strsplit(has_words ? g_strstrip(g_strdelimit(text, "\"", ' ')) : "a", "\n", 0);
    for (char **word = words; *word; word++) {
        g_strstrip(*word);
    }
    return (Mutator){words, g_strv_length(words), mutation};
}
