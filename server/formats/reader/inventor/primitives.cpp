#include "formats/reader/inventor/primitives.hpp"

#include <Inventor/SoPrimitiveVertex.h>
#include <Inventor/VRMLnodes/SoVRMLCoordinate.h>
#include <Inventor/VRMLnodes/SoVRMLElevationGrid.h>
#include <Inventor/VRMLnodes/SoVRMLIndexedFaceSet.h>
#include <Inventor/VRMLnodes/SoVRMLTextureCoordinate.h>
#include <Inventor/elements/SoComplexityElement.h>
#include <Inventor/elements/SoLazyElement.h>
#include <Inventor/elements/SoMultiTextureCoordinateElement.h>
#include <Inventor/elements/SoShapeHintsElement.h>
#include <Inventor/nodes/SoShape.h>

#include <algorithm>

namespace inventor {
namespace {

// Inventor goes round a list of materials that is too short.
void paint(SoState *state, int index, Vertex &vertex) {
    const SoLazyElement *material = SoLazyElement::getInstance(state);
    int colors = std::max(material->getNumDiffuse(), 1);
    int transparencies = material->isPacked() ? colors : material->getNumTransparencies();
    index = std::max(index, 0);
    vertex.color = SoLazyElement::getDiffuse(state, index % colors);
    float transparency = SoLazyElement::getTransparency(state, index % std::max(transparencies, 1));
    vertex.opacity = transparency > 0 ? std::max(1 - transparency, 0.0F) : 1;
}

template <typename... Corner> void gather(void *data, SoCallbackAction *action, Corner... given) {
    constexpr size_t COUNT = sizeof...(given);
    Walk &walk = *static_cast<Walk *>(data);
    const SoPrimitiveVertex *corners[] = {given...};
    Vertex vertices[COUNT];
    bool varies = false;
    for (size_t i = 0; i < COUNT; i++) {
        vertices[i].position = corners[i]->getPoint();
        vertices[i].normal = corners[i]->getNormal();
        vertices[i].uv = SbVec2f(corners[i]->getTextureCoords().getValue());
        paint(action->getState(), corners[i]->getMaterialIndex(), vertices[i]);
        varies = varies || vertices[i].opacity != vertices[0].opacity;
    }
    float opacity = varies ? VARYING_OPACITY : vertices[0].opacity;
    walk.primitives->kind = static_cast<ShapeKind>(COUNT);
    std::vector<Vertex> &list = walk.primitives->by_opacity[opacity];
    list.insert(list.end(), vertices, vertices + COUNT);
}

void gather_nurbs(Walk &walk, SoNode *shape, Primitives &primitives) {
    std::vector<Vertex> vertices = tessellate_nurbs(walk, shape, primitives.kind);
    for (Vertex &vertex : vertices) {
        paint(walk.action->getState(), 0, vertex);
    }
    if (!vertices.empty()) {
        primitives.by_opacity[vertices[0].opacity].swap(vertices);
    }
}

// Coin's own primitives for a grid have neither its colours nor its texture coordinates.
SoNode *faces_of(const SoVRMLElevationGrid *grid) {
    int columns = grid->xDimension.getValue(), rows = grid->zDimension.getValue();
    auto *faces = new SoVRMLIndexedFaceSet;
    auto *points = new SoVRMLCoordinate;
    auto *uvs = new SoVRMLTextureCoordinate;
    faces->ref();
    std::vector<SbVec3f> positions;
    std::vector<SbVec2f> shares;
    std::vector<int32_t> corners;
    for (int i = 0; columns > 1 && rows > 1 && i < grid->height.getNum(); i++) {
        int x = i % columns, z = i / columns;
        positions.emplace_back(x * grid->xSpacing.getValue(), grid->height[i],
                               z * grid->zSpacing.getValue());
        shares.emplace_back(float(x) / (columns - 1), float(z) / (rows - 1));
        if (x + 1 < columns && z + 1 < rows) {
            corners.insert(corners.end(), {i, i + columns, i + columns + 1, i + 1, -1});
        }
    }
    set_values(points->point, positions);
    set_values(uvs->point, shares);
    set_values(faces->coordIndex, corners);
    for (const char *name :
         {"ccw", "creaseAngle", "color", "colorPerVertex", "normal", "normalPerVertex"}) {
        faces->getField(name)->copyFrom(*grid->getField(name));
    }
    faces->coord = points;
    faces->texCoord = grid->texCoord.getValue() ? grid->texCoord.getValue() : uvs;
    return faces;
}

void gather_by_coin(Walk &walk, SoNode *shape, Primitives &primitives) {
    // Coin's default is coarse, for the machines of its time.
    SoComplexityElement::set(walk.action->getState(),
                             std::clamp(2 * walk.action->getComplexity(), 0.0F, 1.0F));
    // Coin heeds this field of VRML 97 only when it renders.
    if (!flag_of(shape, "convex", true)) {
        SoShapeHintsElement::set(walk.action->getState(), SoShapeHintsElement::ORDERING_AS_IS,
                                 SoShapeHintsElement::SHAPE_TYPE_AS_IS,
                                 SoShapeHintsElement::UNKNOWN_FACE_TYPE);
    }
    // It passes over an extrusion's texture coordinates unless the state has some already.
    if (type_of(shape) == "Extrusion") {
        static const SbVec2f ANY(0, 0);
        SoMultiTextureCoordinateElement::set2(walk.action->getState(), shape, 0, 1, &ANY);
    }
    walk.primitives = &primitives;
    walk.action->traverse(shape);
    walk.primitives = nullptr;
}

// Coin leaves out the colours of VRML 97's points.
void color_points(const SoNode *shape, std::vector<Vertex> &points) {
    const auto *colors = field_of<SoMFColor>(node_of(shape, "color"), "color");
    for (int i = 0; colors && i < colors->getNum() && size_t(i) < points.size(); i++) {
        points[i].color = (*colors)[i];
    }
}

// VRML lays an image along the two longest sides of the bounds. It prefers X to Y and Y to Z where
// they tie, and Coin the reverse.
void lay_texture(Primitives &primitives) {
    SbBox3f box;
    for (const auto &[opacity, vertices] : primitives.by_opacity) {
        for (const Vertex &vertex : vertices) {
            box.extendBy(vertex.position);
        }
    }
    SbVec3f size = box.getSize();
    int axes[] = {0, 1, 2};
    std::stable_sort(axes, axes + 3, [&](int a, int b) { return size[a] > size[b]; });
    for (auto &[opacity, vertices] : primitives.by_opacity) {
        for (Vertex &vertex : vertices) {
            SbVec3f share = (vertex.position - box.getMin()) * (1 / size[axes[0]]);
            vertex.uv = {share[axes[0]], share[axes[1]]};
        }
    }
}

void place_texture(Walk &walk, SoNode *shape, Primitives &primitives) {
    bool has_own = node_of(shape, "texCoord") || walk.action->getNumTextureCoordinates() > 0;
    if (walk.document->is_vrml && type_of(shape) == "IndexedFaceSet" && !has_own) {
        lay_texture(primitives);
    }
    for (auto &[opacity, vertices] : primitives.by_opacity) {
        for (Vertex &vertex : vertices) {
            SbVec3f moved;
            walk.action->getTextureMatrix().multVecMatrix({vertex.uv[0], vertex.uv[1], 0}, moved);
            vertex.uv = {moved[0], 1 - moved[1]};
        }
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
    if (auto *grid = as<SoVRMLElevationGrid>(shape)) {
        shape = faces_of(grid);
    }
    if (is_nurbs(shape)) {
        gather_nurbs(walk, shape, primitives);
    } else if (make_safe(walk, shape)) {
        gather_by_coin(walk, shape, primitives);
    }
    if (primitives.kind == SHAPE_POINTS) {
        color_points(shape, primitives.by_opacity.begin()->second);
    }
    if (walk.state.texture) {
        place_texture(walk, shape, primitives);
    }
    return primitives;
}

} // namespace inventor
