// Nodes with children, and what each puts back after them.

#include <Inventor/VRMLnodes/SoVRMLBillboard.h>
#include <Inventor/VRMLnodes/SoVRMLDirectionalLight.h>
#include <Inventor/VRMLnodes/SoVRMLLOD.h>
#include <Inventor/VRMLnodes/SoVRMLSwitch.h>
#include <Inventor/VRMLnodes/SoVRMLTransform.h>
#include <Inventor/misc/SoChildList.h>
#include <Inventor/nodes/SoAnnotation.h>
#include <Inventor/nodes/SoArray.h>
#include <Inventor/nodes/SoFile.h>
#include <Inventor/nodes/SoLevelOfDetail.h>
#include <Inventor/nodes/SoMultipleCopy.h>
#include <Inventor/nodes/SoSwitch.h>

#include <algorithm>

#include "formats/reader/inventor/animation.hpp"
#include "formats/reader/inventor/walk.hpp"

namespace inventor {
namespace {

constexpr double MOST_COPIES = 1e6;
// The distance at which a unit is a pixel, in a view 720 pixels high with a 45 degree field.
constexpr float FOCAL_PIXELS = 869;

std::vector<SoNode *> children_of(const SoNode *node) {
    const SoChildList *list = node->getChildren();
    std::vector<SoNode *> children(list ? list->getLength() : 0);
    for (size_t i = 0; list && i < children.size(); i++) {
        children[i] = (*list)[static_cast<int>(i)];
    }
    return children;
}

Handle add_group(Walk &walk, SoNode *node, const char *restore, Handles children) {
    bool is_empty = std::all_of(children.begin(), children.end(), std::logical_not<>());
    if (is_empty && name_of(node).empty()) {
        return NOTHING;
    }
    Fields fields = restore ? Fields{{"restore", json(restore)}} : Fields{};
    return add(walk, {"group", node, fields, std::move(children)});
}

// The children of a switch or a lod are known by their places, so none may vanish.
Handle convert_choice(Walk &walk, SoNode *child) {
    Handle handle = convert(walk, child);
    return handle ? handle : add(walk, {"group", child});
}

std::vector<float> distance_ranges(Walk &walk, SoNode *node) {
    std::vector<float> ranges = values_of(*static_cast<SoMFFloat *>(node->getField("range")));
    // VRML 97 measures them in the node's own units.
    float scale = as<SoVRMLLOD>(node) ? world_scale(walk) : 1;
    for (float &range : ranges) {
        range *= scale;
    }
    return ranges;
}

// Where a box seen square on has each area, in pixels.
std::vector<float> area_ranges(Walk &walk, const SoLevelOfDetail *node, const SbBox3f &world_box) {
    model_warn(walk.model, "a LevelOfDetail's screen areas become distances, for a view 720 "
                           "pixels high");
    float side = world_box.isEmpty() ? 0 : world_box.getSize().length() / std::sqrt(3.0F);
    std::vector<float> ranges = values_of(node->screenArea);
    for (float &range : ranges) {
        range = side * FOCAL_PIXELS / std::sqrt(std::max(range, 1e-6F));
    }
    return ranges;
}

std::vector<SbMatrix> array_matrices(const SoArray *array) {
    const int counts[] = {array->numElements1.getValue(), array->numElements2.getValue(),
                          array->numElements3.getValue()};
    const SbVec3f steps[] = {array->separation1.getValue(), array->separation2.getValue(),
                             array->separation3.getValue()};
    if (std::abs(1.0 * counts[0] * counts[1] * counts[2]) > MOST_COPIES) {
        throw Refusal{ERROR_LIMIT, "an Array has more than a million elements"};
    }
    int origin = array->origin.getValue();
    float share_before = origin == SoArray::FIRST ? 0 : origin == SoArray::LAST ? 1 : 0.5F;
    bool has_any = *std::min_element(counts, counts + 3) > 0;
    std::vector<SbMatrix> matrices(has_any ? counts[0] * counts[1] * counts[2] : 0);
    for (size_t i = 0; i < matrices.size(); i++) {
        SbVec3f offset(0, 0, 0);
        for (size_t axis = 0, rest = i; axis < 3; rest /= counts[axis++]) {
            offset +=
                steps[axis] * (float(rest % counts[axis]) - share_before * (counts[axis] - 1));
        }
        matrices[i].setTranslate(offset);
    }
    return matrices;
}

Handles convert_copy(Walk &walk, SoNode *node, const SbMatrix &matrix, size_t index) {
    Scope scope(walk);
    walk.state.which = static_cast<int>(index);
    walk.state.world.multLeft(matrix);
    return convert_all(walk, children_of(node));
}

Handle add_instances(Walk &walk, SoNode *node, const std::vector<SbMatrix> &matrices,
                     Handles children) {
    g_autoptr(GBytes) bytes = g_bytes_new(matrices.data(), matrices.size() * sizeof(SbMatrix));
    DigestName asset = model_add_asset(walk.model, bytes);
    Fields array = {{"asset", json(asset.text)}, {"type", json("f32")}};
    // The children of `instances` would not pass state to each other.
    Handle content =
        children.size() == 1 ? children[0] : add(walk, {"group", nullptr, {}, std::move(children)});
    return add(walk, {"instances", node, {{"matrices", json(array)}}, {content}});
}

Handles convert_included(Walk &walk, const Document *document) {
    if (!walk.ancestors.insert(document).second) {
        walk.context_reads++;
        model_warn(walk.model, "'%s' includes itself, and is left out there", document->file->name);
        return {};
    }
    const Document *outer = std::exchange(walk.document, document);
    Handles children = convert_all(walk, document->roots);
    walk.document = outer;
    walk.ancestors.erase(document);
    return children;
}

} // namespace

Handles convert_all(Walk &walk, const std::vector<SoNode *> &nodes) {
    // In VRML 97 a directional light shines on the siblings before it too.
    std::vector<SoNode *> ordered = nodes;
    std::stable_partition(ordered.begin(), ordered.end(), as<SoVRMLDirectionalLight, SoNode>);
    Handles handles(ordered.size());
    for (size_t i = 0; i < ordered.size(); i++) {
        handles[i] = convert(walk, ordered[i]);
    }
    return handles;
}

Handle convert_group(Walk &walk, SoNode *node) {
    return add_group(walk, node, "none", convert_all(walk, children_of(node)));
}

Handle convert_separator(Walk &walk, SoNode *node) {
    if (as<SoVRMLBillboard>(node) || as<SoAnnotation>(node)) {
        model_warn(walk.model, "%s nodes become plain groups", type_of(node).c_str());
    }
    Scope scope(walk);
    if (!as<SoVRMLTransform>(node)) {
        return add_group(walk, node, nullptr, convert_all(walk, children_of(node)));
    }
    Fields fields = place(walk, node);
    return add_placed_group(walk, node, fields, convert_all(walk, children_of(node)));
}

Handle convert_transform_separator(Walk &walk, SoNode *node) {
    SbMatrix world = walk.state.world;
    Handles children = convert_all(walk, children_of(node));
    walk.state.world = world;
    return add_group(walk, node, "transform", children);
}

Handle convert_anchor(Walk &walk, SoNode *node) {
    Scope scope(walk);
    Fields fields = {{"url", json(string_of(node, node->getField("url") ? "url" : "name"))},
                     {"description", json(string_of(node, "description"))}};
    return add(walk, {"anchor", node, fields, convert_all(walk, children_of(node))});
}

Handle convert_switch(Walk &walk, SoNode *node) {
    std::vector<SoNode *> choices = children_of(node);
    int count = static_cast<int>(choices.size());
    bool is_vrml97 = as<SoVRMLSwitch>(node);
    int which = integer_of(node, is_vrml97 ? "whichChoice" : "whichChild", SO_SWITCH_NONE);
    if (is_vrml97) {
        which = std::max(which, SO_SWITCH_NONE);
    } else if (which == SO_SWITCH_INHERIT) {
        walk.context_reads++;
        which = walk.state.which >= 0 && count > 0 ? walk.state.which % count : walk.state.which;
    } else {
        walk.state.which = which;
    }
    // The others go first, to start from the state before the chosen one.
    Handles children(count);
    auto is_chosen = [&](int i) { return i == which || which == SO_SWITCH_ALL; };
    for (int i = 0; i < count; i++) {
        if (!is_chosen(i)) {
            Scope scope(walk);
            walk.state.is_hidden = true;
            children[i] = convert_choice(walk, choices[i]);
        }
    }
    for (int i = 0; i < count; i++) {
        children[i] = is_chosen(i) ? convert_choice(walk, choices[i]) : children[i];
    }
    Fields fields = {{"which", which >= 0 && which < count ? json(which)
                               : which == SO_SWITCH_ALL    ? json("all")
                                                           : json("none")},
                     {"restore", json(is_vrml97 ? "all" : "none")}};
    Handle handle = add(walk, {"switch", node, fields, children});
    animate_blinker(walk, node, handle, count);
    return handle;
}

Handle convert_levels(Walk &walk, SoNode *node) {
    auto *by_area = as<SoLevelOfDetail>(node);
    SbBox3f extent_before = std::exchange(walk.extent, SbBox3f());
    Handles children;
    for (SoNode *level : children_of(node)) {
        Scope scope(walk);
        if (by_area) {
            walk.results.clear(); // a reused result would not add to the extent
        }
        children.push_back(convert_choice(walk, level));
        std::string type = walk.graph.nodes[children.back() - 1].type;
        if (type == "material" || type == "transform" || type == "light") {
            model_warn(walk.model, "a %s that is a level of detail has no effect", type.c_str());
        }
    }
    SbVec3f center = vector_of(node, "center", {0, 0, 0});
    if (by_area && !walk.extent.isEmpty()) {
        walk.context_reads++;
        walk.state.world.inverse().multVecMatrix(walk.extent.getCenter(), center);
    }
    auto ranges = by_area ? area_ranges(walk, by_area, walk.extent) : distance_ranges(walk, node);
    walk.extent.extendBy(extent_before);
    // The scene needs them to rise. With too few, Inventor never gets to the last children.
    float least = 0;
    for (float &range : ranges) {
        least = range = std::max(range, std::nextafter(least, INFINITY));
    }
    if (ranges.size() + 1 < children.size()) {
        ranges.push_back(1e17F);
    }
    return add(walk, {"lod", node, {{"ranges", json(ranges)}, {"center", json(center)}}, children});
}

Handle convert_copies(Walk &walk, SoNode *node) {
    auto *array = as<SoArray>(node);
    std::vector<SbMatrix> matrices =
        array ? array_matrices(array) : values_of(as<SoMultipleCopy>(node)->matrix);
    for (SbMatrix &matrix : matrices) {
        matrix = affine(walk, matrix);
    }
    Handles copies;
    for (size_t i = 0, context_reads = walk.context_reads; i < matrices.size(); i++) {
        Handles children = convert_copy(walk, node, matrices[i], i);
        if (walk.context_reads == context_reads) {
            return add_instances(walk, node, matrices, children); // all would be the same
        }
        copies.push_back(add(walk, {"group", nullptr, {{"matrix", json(matrices[i])}}, children}));
    }
    return add_group(walk, node, nullptr, copies);
}

Handle convert_inclusion(Walk &walk, SoNode *node) {
    auto urls = strings_of(node, node->getField("url") ? "url" : "name");
    const Document *document = library_include(walk.library, walk.document->file, urls);
    if (as<SoFile>(node)) {
        return document ? add_group(walk, node, "none", convert_included(walk, document)) : NOTHING;
    }
    Scope scope(walk);
    return add_group(walk, node, nullptr,
                     document ? convert_included(walk, document)
                              : Handles{convert(walk, node_of(node, "alternateRep"))});
}

} // namespace inventor
