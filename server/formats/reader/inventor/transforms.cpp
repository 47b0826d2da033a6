// Transforms. Translation, rotation and scale stay separate fields wherever they can.

#include <Inventor/elements/SoModelMatrixElement.h>
#include <Inventor/nodes/SoResetTransform.h>
#include <Inventor/nodes/SoUnits.h>

#include "formats/reader/inventor/animation.hpp"
#include "formats/reader/inventor/walk.hpp"

namespace inventor {
namespace {

// A point p goes to translation + center + rotation(scale(p - center)), scaled along `axes`.
struct Placement {
    SbVec3f translation, center, scale;
    SbRotation rotation, axes;
};

const char *scale_field(const SoNode *node) {
    return node->getField("scale") ? "scale" : "scaleFactor";
}

Placement placement_of(const SoNode *node) {
    return {vector_of(node, "translation", {0, 0, 0}), vector_of(node, "center", {0, 0, 0}),
            vector_of(node, scale_field(node), {1, 1, 1}), rotation_of(node, "rotation"),
            rotation_of(node, "scaleOrientation")};
}

bool is_askew(const Placement &placement) {
    const SbVec3f &scale = placement.scale;
    return placement.axes != SbRotation::identity() &&
           (scale[0] != scale[1] || scale[1] != scale[2]);
}

SbMatrix matrix_of(Walk &walk, SoNode *node) {
    if (auto *reset = as<SoResetTransform>(node)) {
        walk.context_reads++;
        bool resets = reset->whatToReset.getValue() & SoResetTransform::TRANSFORM;
        return resets ? walk.state.world.inverse() : SbMatrix::identity();
    }
    SoModelMatrixElement::makeIdentity(walk.action->getState(), node);
    if (as<SoUnits>(node)) {
        walk.context_reads++; // it scales from the units before it
        convert_property(walk, node);
    } else {
        walk.action->traverse(node);
    }
    SbMatrix matrix = walk.action->getModelMatrix();
    SoModelMatrixElement::makeIdentity(walk.action->getState(), node);
    return matrix;
}

// A track cannot move a matrix. So one group turns to the axes of the scale, and another scales
// and turns back.
Handle add_scaling(Walk &walk, SoNode *node, Handles children) {
    const Placement p = placement_of(node);
    SbMatrix to_center;
    to_center.setTranslate(-p.center);
    Fields inner = {{"name", json("scale axes")},
                    {"rotation", json(p.axes.inverse())},
                    {"matrix", json(to_center)}};
    Fields outer = {{"name", json("scale")}, {"rotation", json(p.axes)}, {"scale", json(p.scale)}};
    Handle turned = add(walk, {"group", node, inner, std::move(children)});
    Handle scaled = add(walk, {"group", node, outer, {turned}});
    animate(walk, node, "scaleOrientation", {turned, "rotation", {0, 0, 0}, true});
    animate(walk, node, "scaleOrientation", {scaled, "rotation"});
    animate(walk, node, "scale", {scaled, "scale"});
    return scaled;
}

} // namespace

Fields place(Walk &walk, SoNode *node) {
    const Placement p = placement_of(node);
    const SbVec3f zero(0, 0, 0), one(1, 1, 1);
    SbMatrix whole, inner;
    whole.setTransform(p.translation, p.rotation, p.scale, p.axes, p.center);
    walk.state.world.multLeft(whole);
    inner.setTransform(-p.center, SbRotation::identity(), is_askew(p) ? p.scale : one, p.axes,
                       p.center);
    Fields fields;
    if (p.translation + p.center != zero) {
        fields["translation"] = json(p.translation + p.center);
    }
    if (p.rotation != SbRotation::identity()) {
        fields["rotation"] = json(p.rotation);
    }
    if (p.scale != one && !is_askew(p)) {
        fields["scale"] = json(p.scale);
    }
    if (p.center != zero || is_askew(p)) {
        fields["matrix"] = json(inner);
    }
    return fields;
}

Handle add_placed_group(Walk &walk, SoNode *node, Fields fields, Handles children) {
    const Placement placement = placement_of(node);
    bool needs_axes = is_animated(node, "scaleOrientation") ||
                      (is_animated(node, "scale") && placement.axes != SbRotation::identity());
    if (needs_axes) {
        fields.erase("scale");
        fields.erase("matrix");
        children = {add_scaling(walk, node, std::move(children))};
    }
    Handle handle = add(walk, {"group", node, std::move(fields), std::move(children)});
    animate(walk, node, "translation", {handle, "translation", placement.center});
    animate(walk, node, "rotation", {handle, "rotation"});
    if (!needs_axes) {
        animate(walk, node, "scale", {handle, "scale"});
    }
    return handle;
}

SbMatrix affine(Walk &walk, SbMatrix matrix) {
    constexpr float ROUNDING = 1e-5F;
    float w = matrix[3][3];
    for (int row = 0; row < 4; row++) {
        if (w == 0 || (row < 3 && std::abs(matrix[row][3]) > ROUNDING)) {
            model_warn(walk.model, "the perspective part of a matrix is left out");
        }
        for (int column = 0; column < 3 && w != 0; column++) {
            matrix[row][column] /= w;
        }
        matrix[row][3] = row == 3 ? 1 : 0;
    }
    return matrix;
}

Handle convert_transform(Walk &walk, SoNode *node) {
    Handle handle = add(walk, {"transform", node, place(walk, node)});
    animate_mover(walk, node, handle);
    return handle;
}

Handle convert_matrix(Walk &walk, SoNode *node) {
    SbMatrix matrix = affine(walk, matrix_of(walk, node));
    walk.state.world.multLeft(matrix);
    return add(walk, {"transform", node, {{"matrix", json(matrix)}}});
}

} // namespace inventor
