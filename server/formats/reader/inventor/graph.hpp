// The nodes of the result, gathered bottom up so that equal ones can be shared.
//
// What an Inventor node draws depends on the state before it, so two uses of it become one node
// exactly when they come out the same.
#pragma once

#include <map>
#include <memory>
#include <unordered_map>

#include "formats/reader/inventor/bridge.hpp"

namespace inventor {

// From each field's name to its value, as JSON.
using Fields = std::map<std::string, std::string>;

std::string json(float value); // 0 if it is not finite
std::string json(int value);
std::string json(bool value);
std::string json(const char *text);
std::string json(const std::string &text);
std::string json(const SbVec3f &vector);
std::string json(const SbColor &color); // clamped
std::string json(const SbRotation &rotation);
std::string json(const SbMatrix &matrix);
std::string json(const Fields &members);
std::string json_list(const std::vector<std::string> &values);

template <typename Value> std::string json(const std::vector<Value> &values) {
    std::vector<std::string> texts;
    texts.reserve(values.size());
    for (const Value &value : values) {
        texts.push_back(json(value));
    }
    return json_list(texts);
}

// Counts from 1.
using Handle = size_t;
using Handles = std::vector<Handle>;
constexpr Handle NOTHING = 0;

struct Node {
    const char *type;
    const SoNode *source; // gives the name; may be null
    Fields fields;
    Handles children;
    std::shared_ptr<Shape> shape; // for `mesh`, `lines` and `points`
};

struct Animation {
    const SoNode *source;
    Fields fields;
    std::map<std::pair<Handle, std::string>, Fields> tracks; // by node and field
};

struct Graph {
    std::vector<Node> nodes;
    std::unordered_map<std::string, Handle> by_content;
    std::vector<Animation> animations;
};

// Leaves out children that are NOTHING.
Handle graph_add(Graph &graph, Node node);

// Adds `top` and all below it to the model, and then the animations.
void graph_write(Graph &graph, Handle top, Model *model);

} // namespace inventor
