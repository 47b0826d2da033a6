// Shapes: a solid where the scene has the same one, and otherwise the primitives that Coin makes.

#include <Inventor/VRMLnodes/SoVRMLGeometry.h>
#include <Inventor/nodes/SoCone.h>
#include <Inventor/nodes/SoCylinder.h>
#include <Inventor/nodes/SoText2.h>
#include <Inventor/nodes/SoVertexShape.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "formats/reader/inventor/primitives.hpp"

namespace inventor {
namespace {

// At Inventor's default complexity of 0.5, a solid has the scene's default number of slices.
constexpr float SLICES_AT_FULL_COMPLEXITY = 96;
constexpr float NURBS_CREASE_DEGREES = 60;

enum class Caps { NONE, ALL, OTHER };

Caps caps_of(SoNode *solid) {
    int all = as<SoCone>(solid) ? int(SoCone::ALL) : int(SoCylinder::ALL);
    int parts = value_of<SoSFBitMask>(solid, "parts", all);
    bool side = flag_of(solid, "side", parts & SoCylinder::SIDES);
    bool bottom = flag_of(solid, "bottom", parts == all);
    if (!side || flag_of(solid, "top", bottom) != bottom) {
        return Caps::OTHER;
    }
    return bottom                                       ? Caps::ALL
           : parts == all || parts == SoCylinder::SIDES ? Caps::NONE
                                                        : Caps::OTHER;
}

// Gives the node a type if the shape is a solid that the scene has.
void describe_solid(Walk &walk, SoNode *shape, Node &node) {
    auto length = [&](const char *name) { return std::abs(number_of(shape, name, 0)); };
    std::string type = type_of(shape);
    float complexity = std::clamp(walk.action->getComplexity(), 0.0F, 1.0F);
    int slices = 4 * std::max(int(std::lround(complexity * SLICES_AT_FULL_COMPLEXITY / 4)), 2);
    if (type == "Cube" || type == "Box") {
        SbVec3f size =
            vector_of(shape, "size", {length("width"), length("height"), length("depth")});
        node.type = "box";
        node.fields["size"] =
            json(SbVec3f(std::abs(size[0]), std::abs(size[1]), std::abs(size[2])));
    } else if (type == "Sphere") {
        node.type = "sphere";
        node.fields.insert({{"radius", json(length("radius"))},
                            {"slices", json(slices)},
                            {"stacks", json(slices / 2)}});
    } else if ((type == "Cylinder" || type == "Cone") && caps_of(shape) != Caps::OTHER) {
        node.type = type == "Cone" ? "cone" : "cylinder";
        node.fields.insert({{"radius", json(length("radius") + length("bottomRadius"))},
                            {"height", json(length("height"))},
                            {"slices", json(slices)},
                            {"caps", json(caps_of(shape) == Caps::ALL)}});
    }
}

// The scene's solids have one colour, and lay a texture out in their own way.
bool is_plain(Walk &walk, SoNode *shape) {
    SoMaterialBinding::Binding binding = walk.action->getMaterialBinding();
    bool has_parts = binding > SoMaterialBinding::OVERALL &&
                     binding < SoMaterialBinding::PER_VERTEX && type_of(shape) != "Sphere";
    return !walk.state.texture && !has_parts;
}

struct Sides {
    bool is_solid, is_clockwise;
};

Sides sides_of(Walk &walk, SoNode *shape) {
    if (as<SoVRMLGeometry>(shape)) {
        bool is_closed = type_of(shape) == "Box" || type_of(shape) == "Sphere";
        return {flag_of(shape, "solid", is_closed), !flag_of(shape, "ccw", true)};
    }
    SoShapeHints::VertexOrdering order = walk.action->getVertexOrdering();
    return {as<SoVertexShape>(shape) && order != SoShapeHints::UNKNOWN_ORDERING &&
                walk.action->getShapeType() == SoShapeHints::SOLID,
            order == SoShapeHints::CLOCKWISE};
}

// The scene takes the counter-clockwise side as the front, and lights the other by the reversed
// normal. So where no side is culled, the front must be where the normals point.
void face_forward(std::vector<Vertex> &vertices, Sides sides) {
    for (size_t i = 0; i < vertices.size(); i += 3) {
        Vertex &a = vertices[i], &b = vertices[i + 1], &c = vertices[i + 2];
        SbVec3f front = (b.position - a.position).cross(c.position - a.position);
        if (sides.is_solid ? sides.is_clockwise : front.dot(a.normal + b.normal + c.normal) < 0) {
            std::swap(b, c);
        }
    }
}

template <typename Member>
void set_attribute(Shape &shape, Attribute attribute, const std::vector<Vertex> &vertices,
                   Member Vertex::*member) {
    auto *values = g_new(Member, vertices.size());
    std::transform(vertices.begin(), vertices.end(), values, std::mem_fn(member));
    shape.attributes[attribute] = reinterpret_cast<float *>(values);
}

std::shared_ptr<Shape> new_shape(ShapeKind kind, const std::vector<Vertex> &vertices) {
    std::shared_ptr<Shape> shape(new Shape{}, [](Shape *old) {
        shape_clear(old);
        delete old;
    });
    shape->kind = kind;
    shape->vertex_count = shape->index_count = vertices.size();
    shape->indices = g_new(uint32_t, vertices.size());
    std::iota(shape->indices, shape->indices + vertices.size(), 0);
    set_attribute(*shape, ATTRIBUTE_POSITIONS, vertices, &Vertex::position);
    return shape;
}

// A colour or opacity is set only where it is not the inherited one, so that the shape can be
// shared under several materials.
void set_colors(Walk &walk, Node &node, const std::vector<Vertex> &vertices, float opacity) {
    SbColor inherited, unused;
    float shininess = 0, transparency = 0;
    walk.action->getMaterial(unused, inherited, unused, unused, shininess, transparency);
    if (opacity == VARYING_OPACITY) {
        set_attribute(*node.shape, ATTRIBUTE_OPACITIES, vertices, &Vertex::opacity);
        opacity = 1;
    }
    if (opacity != 1 - transparency && walk.action->getDrawStyle() != SoDrawStyle::INVISIBLE) {
        node.fields["opacity"] = json(opacity);
    }
    auto differs = [&](const Vertex &vertex) { return vertex.color != vertices[0].color; };
    bool is_replaced = walk.state.texture && walk.state.texture->replaces_color;
    if (is_replaced && node.shape->kind == SHAPE_MESH) {
        node.fields["color"] = json(SbColor(1, 1, 1));
    } else if (std::any_of(vertices.begin(), vertices.end(), differs)) {
        node.fields["color"] = json(SbColor(1, 1, 1));
        set_attribute(*node.shape, ATTRIBUTE_COLORS, vertices, &Vertex::color);
    } else if (vertices[0].color != inherited) {
        node.fields["color"] = json(vertices[0].color);
    }
}

void set_surface(Walk &walk, SoNode *shape, Node &node, const std::vector<Vertex> &vertices) {
    if (sides_of(walk, shape).is_solid) {
        node.fields["cull"] = json("back");
    }
    if (is_nurbs(shape)) {
        node.fields["crease_angle"] = json(NURBS_CREASE_DEGREES);
    } else {
        set_attribute(*node.shape, ATTRIBUTE_NORMALS, vertices, &Vertex::normal);
    }
    if (const Texture *texture = walk.state.texture) {
        node.fields.insert(texture->fields.begin(), texture->fields.end());
        set_attribute(*node.shape, ATTRIBUTE_UVS, vertices, &Vertex::uv);
    }
}

void extend(Walk &walk, SbBox3f box) {
    box.transform(walk.state.world);
    walk.extent.extendBy(box);
}

void note_surface(Walk &walk, const Node &node) {
    walk.has_unlit_surface |= !walk.state.is_lit && !walk.state.is_hidden &&
                              walk.action->getLightModel() == SoLightModel::PHONG &&
                              !node.fields.count("shading");
}

Handle add_primitives(Walk &walk, SoNode *shape, Node node, ShapeKind kind, float opacity,
                      std::vector<Vertex> vertices) {
    SbBox3f box;
    for (const Vertex &vertex : vertices) {
        box.extendBy(vertex.position);
    }
    extend(walk, box);
    if (kind == SHAPE_MESH) {
        face_forward(vertices, sides_of(walk, shape));
    }
    node.type = "mesh"; // the shape's kind decides
    node.shape = new_shape(kind, vertices);
    set_colors(walk, node, vertices, opacity);
    if (kind == SHAPE_MESH) {
        set_surface(walk, shape, node, vertices);
        note_surface(walk, node);
    }
    shape_weld(node.shape.get());
    return add(walk, std::move(node));
}

Handle add_text(Walk &walk, SoNode *text, Node node) {
    node.type = "text";
    describe_text(walk, text, node.fields);
    note_surface(walk, node);
    extend(walk, {0, 0, 0, 0, 0, 0});
    Handle handle = add(walk, std::move(node));
    if (as<SoText2>(text)) {
        walk.screen_texts[handle] = screen_text_size(walk);
    }
    return handle;
}

} // namespace

Handle convert_geometry(Walk &walk, SoNode *geometry, Node node) {
    // Inventor still picks it, and counts it in bounds.
    if (walk.action->getDrawStyle() == SoDrawStyle::INVISIBLE) {
        node.fields["opacity"] = json(0);
        node.fields["alpha_mode"] = json("mask");
    }
    if (walk.action->getPickStyle() == SoPickStyle::UNPICKABLE) {
        node.fields["pickable"] = json(false);
    }
    if (field_of<SoMFString>(geometry, "string")) {
        return add_text(walk, geometry, node);
    }
    if (is_plain(walk, geometry)) {
        describe_solid(walk, geometry, node);
    }
    if (node.type) {
        SbBox3f box;
        SbVec3f center;
        static_cast<SoShape *>(geometry)->computeBBox(walk.action, box, center);
        extend(walk, box);
        note_surface(walk, node);
        return add(walk, node);
    }
    if (!as<SoVertexShape>(geometry) && !as<SoVRMLGeometry>(geometry)) {
        node.fields["meta"] = json(Fields{{"shape", json(type_of(geometry))}});
    }
    Primitives primitives = primitives_of(walk, geometry);
    Handles parts;
    for (auto &[opacity, vertices] : primitives.by_opacity) {
        parts.push_back(
            add_primitives(walk, geometry, node, primitives.kind, opacity, std::move(vertices)));
    }
    return parts.empty()       ? NOTHING
           : parts.size() == 1 ? parts[0]
                               : add(walk, {"group", node.source, {}, parts});
}

Handle convert_shape(Walk &walk, SoNode *node) {
    return convert_geometry(walk, node, {nullptr, node});
}

} // namespace inventor
