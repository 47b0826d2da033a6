#include "formats/reader/xml.h"

#include <string.h>

#include "formats/reader/sandbox.h"
#include "formats/reader/text.h"

void xml_explain(xmlParserCtxt *parser, const char *format, Error *error) {
    const xmlError *cause = xmlCtxtGetLastError(parser);
    if (cause && cause->code == XML_ERR_NO_MEMORY) {
        sandbox_exit_for_memory();
    }
    g_autofree char *message = g_strchomp(text_name(cause && cause->message ? cause->message : ""));
    error_set(error, ERROR_INVALID, "the file is cut short, or is not %s: line %d of its XML: %s",
              format, cause ? cause->line : 0, g_strdelimit(message, "\n", ' '));
}

xmlDoc *xml_read(GBytes *file, const char *root, const char *format, Error *error) {
    g_autoptr(GBytes) text = text_decode(file);
    size_t size = g_bytes_get_size(text);
    const char *data = size ? g_bytes_get_data(text, NULL) : "";
    // Space before the declaration, and zeros after the end, are against the rules but common.
    for (; size > 0 && g_ascii_isspace(*data); size--) {
        data++;
    }
    while (size > 0 && data[size - 1] == '\0') {
        size--;
    }
    if (size > INT_MAX) {
        error_set(error, ERROR_LIMIT, "a %s file must be under 2 GiB", format);
        return NULL;
    }
    // Lifting libxml2's limit on the size of a text also lifts its guard against nested entities.
    if (memmem(data, size, "<!ENTITY", strlen("<!ENTITY"))) {
        error_set(error, ERROR_INVALID, "it declares XML entities, which %s does not use", format);
        return NULL;
    }
    xmlParserCtxt *parser = xmlNewParserCtxt();
    parser->sax->comment = NULL; // so that the text on its two sides is one
    xmlDoc *document = xmlCtxtReadMemory(
        parser, data, (int)size, NULL,
        g_utf8_validate_len(data, size, NULL) ? "UTF-8" : "ISO-8859-1",
        XML_PARSE_NONET | XML_PARSE_BIG_LINES | XML_PARSE_HUGE | XML_PARSE_NOBLANKS |
            XML_PARSE_NOCDATA | XML_PARSE_IGNORE_ENC | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    if (!document) {
        xml_explain(parser, format, error);
    } else if (!xml_is(xmlDocGetRootElement(document), root)) {
        error_set(error, ERROR_INVALID, "this is not %s: its XML has no <%s> element", format,
                  root);
        g_clear_pointer(&document, xmlFreeDoc);
    }
    xmlFreeParserCtxt(parser);
    return document;
}

bool xml_is(const xmlNode *node, const char *name) {
    return node && node->type == XML_ELEMENT_NODE &&
           (!name || strcmp((const char *)node->name, name) == 0);
}

static xmlNode *first_from(xmlNode *node, const char *name) {
    while (node && !xml_is(node, name)) {
        node = node->next;
    }
    return node;
}

xmlNode *xml_child(const xmlNode *parent, const char *name) {
    return parent ? first_from(parent->children, name) : NULL;
}

xmlNode *xml_next(const xmlNode *element, const char *name) {
    return element ? first_from(element->next, name) : NULL;
}

xmlNode *xml_search(const xmlNode *top, const xmlNode *from, const char *name) {
    xmlNode *next = NULL;
    do {
        next = xml_child(from, NULL);
        for (; !next && from && from != top; from = from->parent) {
            next = xml_next(from, NULL);
        }
        from = next;
    } while (next && !xml_is(next, name));
    return next;
}

static const char *text_of(const xmlNode *node) {
    return node && node->type == XML_TEXT_NODE && node->content ? (const char *)node->content : "";
}

const char *xml_attribute(const xmlNode *element, const char *name) {
    for (const xmlAttr *at = element ? element->properties : NULL; at; at = at->next) {
        if (strcmp((const char *)at->name, name) == 0) {
            return text_of(at->children);
        }
    }
    return NULL;
}

const char *xml_text(const xmlNode *element) {
    return text_of(element ? element->children : NULL);
}

void xml_set_attribute(xmlNode *element, const char *name, const char *value) {
    xmlSetProp(element, (const xmlChar *)name, (const xmlChar *)value);
}

void xml_set_text(xmlNode *element, const char *text) {
    if (element) {
        xmlNode *child = xmlNewDocText(element->doc, (const xmlChar *)text);
        xmlNodeSetContent(element, NULL);
        xmlAddChild(element, child);
    }
}

xmlNode *xml_add(xmlNode *parent, const char *name) {
    return xmlNewChild(parent, NULL, (const xmlChar *)name, NULL);
}

void xml_remove(xmlNode *node) {
    xmlUnlinkNode(node);
    xmlFreeNode(node);
}
