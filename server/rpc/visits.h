// The filters of scene.traverse from JSON, and its visits to JSON.
#pragma once

#include "flat/find.h"
#include "query/traversal.h"

// The caller clears the filter, even on failure.
bool read_filter(const char *name, JsonText text, NodeFilter *filter, Error *error);

typedef struct {
    GString *out;
    size_t room, most_bytes; // a page ends at so many more visits, or at this size
    Trail trail;             // of the traversal's top
    bool path, type, child_count, place_count, world, duration;
    FieldMask fields[NODE_TYPE_COUNT];
} VisitWriter;

bool read_include(JsonText list, VisitWriter *writer, Error *error);

// A Report, for a VisitWriter.
bool write_visit(void *data, const Record *record, size_t depth, bool post);
