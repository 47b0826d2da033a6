#include "formats/reader/inventor/graph.hpp"

#include <algorithm>
#include <array>
#include <charconv>

extern "C" {
#include "base/json_writer.h"
}

namespace inventor {
namespace {

template <typename Item> void append_bytes(std::string &key, const Item *items, size_t count) {
    key.append(reinterpret_cast<const char *>(items), count * sizeof(Item));
}

void append_digest(std::string &key, const void *data, size_t size) {
    Digest digest = digest_of(data, data ? size : 0);
    append_bytes(key, &digest, 1);
}

std::string content_of(const Node &node) {
    std::string key = node.type + json(node.fields);
    append_bytes(key, &node.source, 1);
    append_bytes(key, node.children.data(), node.children.size());
    if (const Shape *shape = node.shape.get()) {
        append_digest(key, shape->indices, shape->index_count * sizeof(uint32_t));
        for (int a = 0; a < ATTRIBUTE_COUNT; a++) {
            size_t count = shape->vertex_count * attribute_width(static_cast<Attribute>(a));
            append_digest(key, shape->attributes[a], count * sizeof(float));
        }
    }
    return key;
}

size_t add_to_model(const Node &node, Model *model, size_t parent) {
    std::string object = json(node.fields), name = node.source ? name_of(node.source) : "";
    g_autoptr(GString) members = g_string_new_len(&object[1], gssize(object.size() - 2));
    const char *given = node.fields.count("name") ? nullptr : name.c_str();
    return node.shape ? shape_add(node.shape.get(), model, parent, given, members)
                      : model_add(model, node.type, parent, given, members);
}

// `numbers` holds the model's number for each handle that has been written.
void write_node(const Graph &graph, Handle handle, Model *model, size_t parent,
                std::vector<size_t> &numbers) {
    if (numbers[handle]) {
        model_link(model, numbers[handle], parent);
        return;
    }
    const Node &node = graph.nodes[handle - 1];
    numbers[handle] = add_to_model(node, model, parent);
    for (Handle child : node.children) {
        write_node(graph, child, model, numbers[handle], numbers);
    }
}

void write_animation(Animation &animation, Model *model, const std::vector<size_t> &numbers) {
    std::vector<Fields> tracks;
    for (auto &[target, track] : animation.tracks) {
        if (numbers[target.first]) {
            g_autoptr(GString) id = g_string_new(nullptr);
            model_put_id(model, id, nullptr, numbers[target.first]);
            track["node"] = id->str;
            track["field"] = json(target.second);
            tracks.push_back(std::move(track));
        }
    }
    animation.fields["tracks"] = json(tracks);
    add_to_model({"animation", animation.source, animation.fields}, model, MODEL_TOP);
}

} // namespace

// The shortest spelling of the float, so that a file's 0.1 does not become 0.10000000149.
std::string json(float value) {
    std::array<char, 32> text = {};
    std::to_chars(text.begin(), text.end(), std::isfinite(value) ? value + 0.0F : 0.0F);
    return text.data();
}

std::string json(int value) {
    return std::to_string(value);
}

std::string json(bool value) {
    return value ? "true" : "false";
}

std::string json(const char *text) {
    g_autoptr(GString) quoted = g_string_new(nullptr);
    json_put_string(quoted, nullptr, text);
    return quoted->str;
}

std::string json(const std::string &text) {
    return json(text.c_str());
}

std::string json(const SbVec3f &vector) {
    return json(std::vector(vector.getValue(), vector.getValue() + 3));
}

std::string json(const SbColor &color) {
    auto channel = [&](int i) { return std::clamp(color[i], 0.0F, 1.0F); };
    return json(SbVec3f(channel(0), channel(1), channel(2)));
}

std::string json(const SbRotation &rotation) {
    return json(std::vector(rotation.getValue(), rotation.getValue() + 4));
}

// Coin's rows, for row vectors, are the columns of the same matrix for column vectors.
std::string json(const SbMatrix &matrix) {
    return json(std::vector(matrix[0], matrix[0] + 16));
}

std::string json(const Fields &members) {
    std::string text = "{";
    for (const auto &[key, value] : members) {
        text.append(text.size() > 1 ? ",\"" : "\"").append(key).append("\":").append(value);
    }
    return text + "}";
}

std::string json_list(const std::vector<std::string> &values) {
    std::string text = "[";
    for (const std::string &value : values) {
        text.append(text.size() > 1 ? "," : "").append(value);
    }
    return text + "]";
}

Handle graph_add(Graph &graph, Node node) {
    Handles &children = node.children;
    children.erase(std::remove(children.begin(), children.end(), NOTHING), children.end());
    auto [entry, is_new] = graph.by_content.try_emplace(content_of(node), graph.nodes.size() + 1);
    if (is_new) {
        graph.nodes.push_back(std::move(node));
    }
    return entry->second;
}

void graph_write(Graph &graph, Handle top, Model *model) {
    std::vector<size_t> numbers(graph.nodes.size() + 1);
    write_node(graph, top, model, MODEL_TOP, numbers);
    for (Animation &animation : graph.animations) {
        write_animation(animation, model, numbers);
    }
}

} // namespace inventor
