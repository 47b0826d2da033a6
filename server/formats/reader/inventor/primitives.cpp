#include "formats/reader/inventor/primitives.hpp"

#include <Inventor/SoPrimitiveVertex.h>
#include <Inventor/elements/SoLazyElement.h>
#include <Inventor/nodes/SoShape.h>

#include <algorithm>

namespace inventor {
namespace {

constexpr float OPACITY_STEPS = 16; // for an element whose corners differ

SbVec2f image_position(const Walk &walk, const SbVec4f &coordinates) {
    SbVec4f moved;
    walk.action->getTextureMatrix().multVecMatrix(coordinates, moved);
    float w = moved[3] != 0 ? moved[3] : 1;
    return {moved[0] / w, 1 - moved[1] / w};
}

// Inventor goes round a list of materials that is too short.
void look_up_material(SoState *state, int index, SbColor &color, float &opacity) {
    const SoLazyElement *material = SoLazyElement::getInstance(state);
    int colors = std::max(material->getNumDiffuse(), 1);
    int transparencies = material->isPacked() ? colors : material->getNumTransparencies();
    index = std::max(index, 0);
    color = SoLazyElement::getDiffuse(state, index % colors);
    float transparency = SoLazyElement::getTransparency(state, index % std::max(transparencies, 1));
    opacity = transparency > 0 ? std::max(1 - transparency, 0.0F) : 1;
}

template <typename... Corner> void gather(void *data, SoCallbackAction *action, Corner... given) {
    constexpr size_t COUNT = sizeof...(given);
    Walk &walk = *static_cast<Walk *>(data);
    const SoPrimitiveVertex *corners[] = {given...};
    Vertex vertices[COUNT];
    float opacities[COUNT], sum = 0;
    for (size_t i = 0; i < COUNT; i++) {
        vertices[i].position = corners[i]->getPoint();
        vertices[i].normal = corners[i]->getNormal();
        vertices[i].uv = walk.state.texture ? image_position(walk, corners[i]->getTextureCoords())
                                            : SbVec2f(0, 0);
        look_up_material(action->getState(), corners[i]->getMaterialIndex(), vertices[i].color,
                         opacities[i]);
        sum += opacities[i];
    }
    float opacity = opacities[0];
    if (std::count(opacities, opacities + COUNT, opacity) < ptrdiff_t(COUNT)) {
        model_warn(walk.model, "transparency that varies within a face is evened out");
        opacity = std::round(sum / COUNT * OPACITY_STEPS) / OPACITY_STEPS;
    }
    walk.primitives->kind = static_cast<ShapeKind>(COUNT);
    std::vector<Vertex> &list = walk.primitives->by_opacity[opacity];
    list.insert(list.end(), vertices, vertices + COUNT);
}

void gather_nurbs(Walk &walk, SoNode *shape, Primitives &primitives) {
    std::vector<Vertex> vertices = tessellate_nurbs(walk, shape, primitives.kind);
    float opacity = 1;
    for (Vertex &vertex : vertices) {
        look_up_material(walk.action->getState(), 0, vertex.color, opacity);
        vertex.uv = image_position(walk, {vertex.uv[0], vertex.uv[1], 0, 1});
    }
    if (!vertices.empty()) {
        primitives.by_opacity[opacity] = std::move(vertices);
    }
}

} // namespace

void primitives_listen(Walk &walk) {
    using Corner = const SoPrimitiveVertex *;
    SoType shapes = SoShape::getClassTypeId();
    walk.action->addTriangleCallback(shapes, gather<Corner, Corner, Corner>, &walk);
    walk.action->addLineSegmentCallback(shapes, gather<Corner, Corner>, &walk);
    walk.action->addPointCallback(shapes, gather<Corner>, &walk);
}

Primitives primitives_of(Walk &walk, SoNode *shape) {
    Scope scope(walk);
    Primitives primitives;
    if (is_nurbs(shape)) {
        gather_nurbs(walk, shape, primitives);
    } else if (make_safe(walk, shape)) {
        walk.primitives = &primitives;
        walk.action->traverse(shape);
        walk.primitives = nullptr;
    }
    return primitives;
}

} // namespace inventor
