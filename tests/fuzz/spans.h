// The parts of an input that can be changed, copied or dropped whole. It takes any bytes.
#pragma once

#include "base/json_text.h"
#include "base/list.h"

typedef enum {
    SPAN_PIECE,
    SPAN_MEMBER,  // of a JSON object
    SPAN_ELEMENT, // of a JSON list
    SPAN_RECORD,  // of OpenFlight
    SPAN_LINE,
    SPAN_WORD,
} SpanKind;

typedef struct {
    SpanKind kind;
    size_t start, value, end; // a member's key and colon lie before `value`
    unsigned name;            // a hash of its key, or of its list's
    unsigned place;           // the name of what holds it
} Span;

typedef LIST(Span) Spans;

// There is at least one.
Spans spans_find(JsonText input);

// What stands between two of the kind.
const char *span_separator(SpanKind kind);
