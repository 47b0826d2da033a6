// XML through libxml2, which here loads no entity and no other file. Names are matched without
// their prefixes. Every function takes NULL for an element, and then finds nothing.
#pragma once

#include <glib.h>
#include <libxml/parser.h>
#include <libxml/tree.h>

#include "base/error.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlDoc, xmlFreeDoc)

// Reads a whole document as text_decode does, and as Latin-1 where it is not UTF-8. Its root must
// have the name `root`; `format` is for the error if it does not.
xmlDoc *xml_read(GBytes *file, const char *root, const char *format, Error *error);

// Fills `error` with the parser's last one.
void xml_explain(xmlParserCtxt *parser, const char *format, Error *error);

bool xml_is(const xmlNode *node, const char *name);

// The first child with this name, and the next sibling with it.
xmlNode *xml_child(const xmlNode *parent, const char *name);
xmlNode *xml_next(const xmlNode *element, const char *name);

// The first element with this name below `top` that comes after `from`, which starts as `top`.
// With no name, any element.
xmlNode *xml_search(const xmlNode *top, const xmlNode *from, const char *name);

static inline xmlNode *xml_find(const xmlNode *top, const char *name) {
    return xml_search(top, top, name);
}

// NULL if there is none. It lasts as long as the attribute is unchanged.
const char *xml_attribute(const xmlNode *element, const char *name);
// The text that an element starts with, or "".
const char *xml_text(const xmlNode *element);

void xml_set_attribute(xmlNode *element, const char *name, const char *value);
// Replaces all of its children.
void xml_set_text(xmlNode *element, const char *text);
// Appends an empty element.
xmlNode *xml_add(xmlNode *parent, const char *name);
void xml_remove(xmlNode *node);

// NOLINTBEGIN(bugprone-macro-parentheses)
#define XML_EACH_CHILD(child, parent, name)                                                        \
    for (xmlNode *child = xml_child(parent, name); child; child = xml_next(child, name))
#define XML_EACH_BELOW(element, top, name)                                                         \
    for (xmlNode *element = xml_find(top, name); element; element = xml_search(top, element, name))
// NOLINTEND(bugprone-macro-parentheses)
