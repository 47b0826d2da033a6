#include "spans.h"

#include <string.h>

#include "fuzz.h"

enum { DEEPEST = 32, RECORD_HEAD = 4 };

typedef struct {
    const char *text;
    size_t at, end;
    Spans *spans;
} Scan;

static char peek(const Scan *scan) {
    return scan->at < scan->end ? scan->text[scan->at] : '\0';
}

static bool take(Scan *scan, char wanted) {
    while (g_ascii_isspace(peek(scan))) {
        scan->at++;
    }
    bool is_there = peek(scan) == wanted;
    scan->at += is_there;
    return is_there;
}

static unsigned skip_string(Scan *scan) {
    unsigned hash = 0;
    for (; peek(scan) && peek(scan) != '"'; scan->at += peek(scan) == '\\' ? 2 : 1) {
        hash = hash * 33 + (unsigned char)peek(scan);
    }
    scan->at++;
    return hash;
}

static bool scan_value(Scan *scan, unsigned name, int depth) {
    if (take(scan, '"')) {
        skip_string(scan);
        return scan->at <= scan->end;
    }
    char close = take(scan, '{') ? '}' : take(scan, '[') ? ']' : '\0';
    if (!close) {
        size_t start = scan->at;
        while (g_ascii_isalnum(peek(scan)) || (peek(scan) && strchr("+-.", peek(scan)))) {
            scan->at++;
        }
        return scan->at > start;
    }
    for (; !take(scan, close); take(scan, ',')) {
        Span span = {close == '}' ? SPAN_MEMBER : SPAN_ELEMENT, scan->at, .name = name + 1, name};
        if (span.kind == SPAN_MEMBER) {
            span.name = take(scan, '"') ? skip_string(scan) : 0;
            if (!take(scan, ':')) {
                return false;
            }
        }
        span.value = scan->at;
        if (depth == DEEPEST || !scan_value(scan, span.name, depth + 1)) {
            return false;
        }
        span.end = scan->at;
        list_push(scan->spans, span);
    }
    return true;
}

static void find_json(Scan scan) {
    for (; peek(&scan); scan.at++) {
        if (peek(&scan) == '{' || peek(&scan) == '[') {
            scan_value(&scan, 0, 0);
        }
    }
}

static void find_records(Scan scan) {
    while (scan.at + RECORD_HEAD <= scan.end) {
        const unsigned char *head = (const unsigned char *)scan.text + scan.at;
        size_t end = scan.at + (size_t)(head[2] << 8 | head[3]);
        if (end < scan.at + RECORD_HEAD || end > scan.end) {
            return;
        }
        list_push(scan.spans, (Span){SPAN_RECORD, scan.at, scan.at, end, head[1]});
        scan.at = end;
    }
}

static void find_between(Scan scan, SpanKind kind, const char *marks) {
    for (; peek(&scan); scan.at++) {
        size_t start = scan.at;
        while (!strchr(marks, peek(&scan))) {
            scan.at++;
        }
        if (scan.at > start) {
            list_push(scan.spans, (Span){kind, start, start, scan.at});
        }
    }
}

static void find_in_piece(Scan scan) {
    static const char FLIGHT[] = ".flt\n";
    const char *name = memmem(scan.text + scan.at, scan.end - scan.at, FLIGHT, strlen(FLIGHT));
    if (name) {
        scan.at = (size_t)(name - scan.text) + strlen(FLIGHT);
        find_records(scan);
        return;
    }
    size_t count = scan.spans->count;
    find_json(scan);
    if (scan.spans->count == count) {
        find_between(scan, SPAN_LINE, "\n>");
        find_between(scan, SPAN_WORD, " \t\r\n\"<>=&,/?");
    }
}

Spans spans_find(JsonText input) {
    Spans spans = {0};
    for (size_t start = 0; start <= input.size;) {
        const char *stop =
            memmem(input.start + start, input.size - start, PIECE_BREAK, strlen(PIECE_BREAK));
        size_t end = stop ? (size_t)(stop - input.start) : input.size;
        list_push(&spans, (Span){SPAN_PIECE, start, start, end});
        find_in_piece((Scan){input.start, start, end, &spans});
        start = end + strlen(PIECE_BREAK);
    }
    return spans;
}

const char *span_separator(SpanKind kind) {
    static const char *const SEPARATORS[] = {PIECE_BREAK, ",", ",", "", "\n", " "};
    return SEPARATORS[kind];
}
