// What the Inventor reader's files share: the reader's C headers, and access to Coin's fields.
#pragma once

#include <Inventor/fields/SoFields.h>
#include <Inventor/nodes/SoNode.h>
#include <cjson/cJSON.h>
#include <glib.h>

#include <cmath>
#include <string>
#include <utility>
#include <vector>

extern "C" {
#include "formats/reader/readers.h"
#include "formats/reader/shape.h"
#include "formats/reader/text.h"
}

namespace inventor {

// Thrown to end the import.
struct Refusal {
    ErrorKind kind;
    std::string message;
};

// Frees `text`.
inline std::string take_text(char *text) {
    std::string copy = text;
    g_free(text);
    return copy;
}

inline std::string utf8(const SbString &text) {
    return take_text(text_name(text.getString()));
}

// Coin turns each byte of a name outside ASCII into '_', so such names are kept percent-encoded,
// behind this mark.
constexpr std::string_view ENCODED_NAME = "_%%";

inline std::string name_of(const SoNode *node) {
    std::string name = node->getName().getString();
    g_autofree char *decoded = name.rfind(ENCODED_NAME, 0) == 0
                                   ? g_uri_unescape_string(&name[ENCODED_NAME.size()], nullptr)
                                   : nullptr;
    return decoded ? utf8(decoded) : name;
}

// As a file spells it.
inline std::string type_of(const SoNode *node) {
    std::string name = node->getTypeId().getName().getString();
    return name.rfind("VRML", 0) == 0 ? name.substr(4) : name;
}

// Null unless it is of that class.
template <typename Class, typename Object> Class *as(Object *object) {
    bool matches = object && object->isOfType(Class::getClassTypeId());
    return matches ? static_cast<Class *>(object) : nullptr;
}

// Inventor's nodes and VRML 97's are unrelated classes, but most of their fields have the same
// names. Null if the node is, or lacks the field, or the file marks it as ignored.
template <typename Field> Field *field_of(const SoNode *node, const char *name) {
    auto *field = as<Field>(node ? node->getField(name) : nullptr);
    return field && !field->isIgnored() ? field : nullptr;
}

template <typename Field, typename Value>
Value value_of(const SoNode *node, const char *name, const Value &fallback) {
    const Field *field = field_of<Field>(node, name);
    return field ? Value(field->getValue()) : fallback;
}

inline float number_of(const SoNode *node, const char *name, float fallback) {
    return value_of<SoSFFloat>(node, name, fallback);
}

inline int integer_of(const SoNode *node, const char *name, int fallback) {
    return value_of<SoSFInt32>(node, name, fallback);
}

inline bool flag_of(const SoNode *node, const char *name, bool fallback) {
    return value_of<SoSFBool>(node, name, fallback);
}

inline SbVec3f vector_of(const SoNode *node, const char *name, const SbVec3f &fallback) {
    return value_of<SoSFVec3f>(node, name, fallback);
}

inline SbRotation rotation_of(const SoNode *node, const char *name) {
    return value_of<SoSFRotation>(node, name, SbRotation::identity());
}

inline SoNode *node_of(const SoNode *node, const char *name) {
    return value_of<SoSFNode, SoNode *>(node, name, nullptr);
}

template <typename Field> int count_of(const SoNode *node, const char *name) {
    const Field *field = field_of<Field>(node, name);
    return field ? field->getNum() : 0;
}

template <typename Field> auto values_of(const Field &field) {
    const auto *first = field.getValues(0);
    return std::vector(first, first + field.getNum());
}

template <typename Field, typename Value>
void set_values(Field &field, const std::vector<Value> &values) {
    field.setNum(0);
    field.setValues(0, static_cast<int>(values.size()), values.data());
}

// Of a field that holds one string or several. Empty ones are kept only among several.
inline std::vector<std::string> strings_of(const SoNode *node, const char *name) {
    std::vector<std::string> strings;
    const auto *one = field_of<SoSFString>(node, name);
    if (one && one->getValue().getLength() > 0) {
        strings.push_back(utf8(one->getValue()));
    }
    for (int i = 0; i < count_of<SoMFString>(node, name); i++) {
        strings.push_back(utf8((*field_of<SoMFString>(node, name))[i]));
    }
    return strings;
}

inline std::string string_of(const SoNode *node, const char *name) {
    std::vector<std::string> strings = strings_of(node, name);
    return strings.empty() ? "" : strings[0];
}

inline float degrees(float radians) {
    return static_cast<float>(radians * (180 / M_PI));
}

} // namespace inventor
