// The attributes of the element that a model part's reader has come to. A bad one fails the reader.
#pragma once

#include "formats/reader/threemf/threemf.h"
#include "formats/reader/xml.h"

typedef struct {
    ThreeMf *package;
    ModelPart *part;
    xmlParserCtxt *parser;
    PrintObject *object;  // the latest
    PropertyGroup *group; // the latest
    Error *error;
    bool failed;

    // The element at hand, as libxml2 gives it.
    const char *tag;
    const xmlChar **attributes, **namespaces;
    size_t attribute_count, namespace_count;
} PartReader;

// An attribute's value, which ends with no zero. `start` is NULL if there is none.
typedef struct {
    const char *start;
    size_t length;
} Attribute;

Attribute attribute_value(const PartReader *reader, const char *name);
// The package owns it. NULL if it is absent or empty.
const char *attribute_string(const PartReader *reader, const char *name);
// Returns how many it read, or SIZE_MAX if the value is anything but up to `most` numbers.
size_t attribute_numbers(const PartReader *reader, const char *name, double *numbers, size_t most);
float attribute_number(PartReader *reader, const char *name);
uint32_t attribute_index(PartReader *reader, const char *name);
uint32_t attribute_index_or(PartReader *reader, const char *name, uint32_t fallback);

// Only the first fault is reported.
void attribute_refuse(PartReader *reader, const char *name, const char *expected);
