// Checks a shape's counts and indices against the lists that they reach into.

#include <Inventor/VRMLnodes/SoVRMLIndexedFaceSet.h>
#include <Inventor/elements/SoCoordinateElement.h>
#include <Inventor/elements/SoMaterialBindingElement.h>
#include <Inventor/elements/SoMultiTextureCoordinateElement.h>
#include <Inventor/elements/SoNormalElement.h>
#include <Inventor/elements/SoTextureCoordinateBindingElement.h>
#include <Inventor/nodes/SoIndexedFaceSet.h>
#include <Inventor/nodes/SoIndexedTriangleStripSet.h>
#include <Inventor/nodes/SoVertexProperty.h>

#include <algorithm>

#include "formats/reader/inventor/primitives.hpp"

namespace inventor {
namespace {

using Indices = std::vector<int32_t>;

// The order of SoNormalBinding's and SoMaterialBinding's values.
enum Binding { OVERALL = 2, PART, PART_INDEXED, FACE, FACE_INDEXED, VERTEX, VERTEX_INDEXED };

// How much of each kind a shape has. `points` is how many coordinates it reaches.
struct Counts {
    int64_t points = 0, vertices = 0, faces = 0;
    Indices corners; // its coordIndex
};

Indices indices_of(const SoNode *shape, const char *name) {
    const auto *field = as<SoMFInt32>(shape->getField(name));
    return field ? values_of(*field) : Indices{};
}

int64_t reach_of(const Indices &indices) {
    return indices.empty() ? 0 : int64_t(*std::max_element(indices.begin(), indices.end())) + 1;
}

Counts counts_of(const SoNode *shape, int64_t available) {
    Counts counts = {0, 0, 0, indices_of(shape, "coordIndex")};
    const Indices &corners = counts.corners;
    for (size_t i = 0; i < corners.size(); i++) {
        counts.vertices += corners[i] >= 0;
        counts.faces += corners[i] >= 0 && (i == 0 || corners[i - 1] < 0);
    }
    if (shape->getField("coordIndex")) {
        counts.points = reach_of(corners);
        return counts;
    }
    int64_t start = integer_of(shape, "startIndex", 0);
    for (int32_t size : indices_of(shape, "numVertices")) {
        counts.vertices += size == -1 ? std::max<int64_t>(available - start - counts.vertices, 0)
                                      : int64_t(uint32_t(size));
        counts.faces++;
    }
    auto count = [&](const char *name) { return std::max<int64_t>(integer_of(shape, name, 0), 0); };
    counts.vertices += count("verticesPerRow") * count("verticesPerColumn") + count("numPoints");
    counts.points = start < 0 ? INT64_MAX : start + counts.vertices;
    return counts;
}

// Whether a list of `length` values is enough for the binding.
bool suffices(int64_t length, int binding, const Indices &indices, const Counts &counts) {
    bool has_indices = !indices.empty() && indices[0] >= 0;
    bool is_by_vertex = binding == VERTEX_INDEXED;
    if (has_indices && (is_by_vertex || binding == FACE_INDEXED || binding == PART_INDEXED)) {
        size_t needed = is_by_vertex ? counts.corners.size() : counts.faces;
        for (size_t i = 0; i < needed; i++) {
            bool is_used = !is_by_vertex || counts.corners[i] >= 0;
            if (is_used && (i >= indices.size() || indices[i] < 0)) {
                return false;
            }
        }
        return reach_of(indices) <= length;
    }
    if (is_by_vertex && !counts.corners.empty()) {
        return counts.points <= length;
    }
    return (binding >= VERTEX ? counts.vertices : binding > OVERALL ? counts.faces : 1) <= length;
}

// Coin gives up on a face set at a face of under three corners, so each gets its last one again.
void pad_short_faces(SoNode *shape) {
    const Indices corners = indices_of(shape, "coordIndex");
    std::vector<size_t> places;
    for (size_t i = 0, size = 0; i < corners.size(); i++) {
        if (corners[i] < 0 && size > 0 && size < 3) {
            places.insert(places.end(), 3 - size, i - 1);
        }
        if (corners[i] >= 0 || size > 0) {
            places.push_back(i);
        }
        size = corners[i] < 0 ? 0 : size + 1;
    }
    for (const char *name : {"coordIndex", "normalIndex", "materialIndex", "colorIndex",
                             "textureCoordIndex", "texCoordIndex"}) {
        Indices old = indices_of(shape, name), padded;
        for (size_t i = 0; old.size() == corners.size() && i < places.size(); i++) {
            padded.push_back(old[places[i]]);
        }
        if (!padded.empty() && padded != old) {
            set_values(*as<SoMFInt32>(shape->getField(name)), padded);
        }
    }
}

void clear_field(SoNode *node, const char *name) {
    SoField *field = node ? node->getField(name) : nullptr;
    if (auto *list = as<SoMField>(field)) {
        list->setNum(0);
    } else if (auto *child = as<SoSFNode>(field)) {
        child->setValue(nullptr);
    }
}

// What both formats call a shape's normals, colours or texture coordinates.
struct List {
    const char *fault;
    const char *property, *property_binding, *indices;     // Inventor's
    const char *node, *values, *per_vertex, *node_indices; // VRML 97's
};

const List NORMALS = {"has too few normals, and gets computed ones",
                      "normal",
                      "normalBinding",
                      "normalIndex",
                      "normal",
                      "vector",
                      "normalPerVertex",
                      "normalIndex"};
const List COLORS = {"has too few colour indices, and is drawn in one colour",
                     "orderedRGBA",
                     "materialBinding",
                     "materialIndex",
                     "color",
                     "color",
                     "colorPerVertex",
                     "colorIndex"};
const List UVS = {"has too few texture coordinates, and gets default ones",
                  "texCoord",
                  "",
                  "textureCoordIndex",
                  "texCoord",
                  "point",
                  "",
                  "texCoordIndex"};

// Drops the shape's own list if it is too short. False if it, or the state's, was.
bool check_list(Walk &walk, SoNode *shape, const List &list, const Counts &counts, int length,
                int binding) {
    SoNode *properties = node_of(shape, "vertexProperty"), *node = node_of(shape, list.node);
    const char *indices = list.indices;
    if (as<SoVRMLGeometry>(shape)) {
        length = count_of<SoMField>(node, list.values);
        binding = flag_of(shape, list.per_vertex, true) ? VERTEX_INDEXED : FACE_INDEXED;
        indices = list.node_indices;
    } else if (int own = count_of<SoMField>(properties, list.property); own > 0) {
        length = own;
        binding = value_of<SoSFEnum>(properties, list.property_binding, binding);
    }
    // Colours are looked up safely, so only their indices can run out.
    int64_t reach = &list == &COLORS ? INT64_MAX : length;
    if (length == 0 || suffices(reach, binding, indices_of(shape, indices), counts)) {
        return true;
    }
    warn_of_shape(walk, shape, list.fault);
    clear_field(shape, list.node);
    clear_field(properties, list.property);
    return false;
}

int coordinate_count(Walk &walk, SoNode *shape) {
    if (as<SoVRMLGeometry>(shape)) {
        return count_of<SoMFVec3f>(node_of(shape, "coord"), "point");
    }
    int own = count_of<SoMFVec3f>(node_of(shape, "vertexProperty"), "vertex");
    return own > 0 ? own : walk.action->getNumCoordinates();
}

} // namespace

void warn_of_shape(Walk &walk, const SoNode *shape, const char *fault) {
    if (!walk.state.is_hidden) {
        std::string name = name_of(shape);
        std::string which = name.empty() ? "one " + type_of(shape) : "'" + name + "'";
        model_warn(walk.model, "%s %s", which.c_str(), fault);
    }
}

bool make_safe(Walk &walk, SoNode *shape) {
    if (!as<SoVertexShape>(shape) && !shape->getField("color")) {
        return true; // a solid or an extrusion
    }
    if (as<SoIndexedFaceSet>(shape) || as<SoIndexedTriangleStripSet>(shape) ||
        as<SoVRMLIndexedFaceSet>(shape)) {
        pad_short_faces(shape);
    }
    int available = coordinate_count(walk, shape);
    Counts counts = counts_of(shape, available);
    if (counts.points > available) {
        warn_of_shape(walk, shape, "uses more coordinates than there are, and is left out");
        return false;
    }
    SoCallbackAction *action = walk.action;
    SoState *state = action->getState();
    if (!check_list(walk, shape, NORMALS, counts, int(action->getNumNormals()),
                    action->getNormalBinding())) {
        SoNormalElement::set(state, shape, 0, nullptr);
    }
    if (!check_list(walk, shape, COLORS, counts, 1, action->getMaterialBinding())) {
        SoMaterialBindingElement::set(state, SoMaterialBindingElement::OVERALL);
    }
    bool is_indexed =
        action->getTextureCoordinateBinding() != SoTextureCoordinateBinding::PER_VERTEX;
    if (walk.state.texture &&
        !check_list(walk, shape, UVS, counts, action->getNumTextureCoordinates(),
                    is_indexed ? VERTEX_INDEXED : VERTEX)) {
        SoMultiTextureCoordinateElement::setDefault(state, shape, 0);
    }
    return available > 0;
}

} // namespace inventor
