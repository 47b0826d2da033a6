// Materials and draw styles: `material` nodes for Inventor, and a shape's own fields for VRML 97.

#include <Inventor/VRMLnodes/SoVRMLMaterial.h>
#include <Inventor/VRMLnodes/SoVRMLShape.h>
#include <Inventor/VRMLnodes/SoVRMLTextureTransform.h>
#include <Inventor/VRMLnodes/SoVRMLVertexLine.h>
#include <Inventor/VRMLnodes/SoVRMLVertexPoint.h>
#include <Inventor/elements/SoMultiTextureMatrixElement.h>
#include <Inventor/nodes/SoShape.h>

#include <algorithm>

#include "formats/reader/inventor/animation.hpp"
#include "formats/reader/inventor/walk.hpp"

extern "C" {
#include "base/limits.h"
}

namespace inventor {
namespace {

// Inventor's shininess of 1 is OpenGL's greatest exponent.
constexpr float FULL_SHININESS = 128;

// The first of each list in Coin's state.
Fields current_material(const Walk &walk) {
    SbColor ambient, diffuse, specular, emissive;
    float shininess = 0, transparency = 0;
    walk.action->getMaterial(ambient, diffuse, specular, emissive, shininess, transparency);
    return {{"ambient", json(ambient)},
            {"color", json(diffuse)},
            {"specular", json(specular)},
            {"emissive", json(emissive)},
            {"shininess", json(std::clamp(shininess, 0.0F, 1.0F) * FULL_SHININESS)},
            {"opacity", json(std::clamp(1 - transparency, 0.0F, 1.0F))}};
}

std::string current_shading(const Walk &walk) {
    return json(walk.action->getLightModel() == SoLightModel::BASE_COLOR ? "unlit" : "phong");
}

template <typename Field> bool varies(const SoNode *node, const char *name) {
    const Field *field = field_of<Field>(node, name);
    auto values = field ? values_of(*field) : decltype(values_of(*field)){};
    return std::adjacent_find(values.begin(), values.end(), std::not_equal_to<>()) != values.end();
}

std::string stroke(float pixels) {
    return json(std::clamp<float>(pixels, 1, LIMIT_STROKE_PIXELS));
}

Handle add_material(Walk &walk, SoNode *node, const Fields &fields) {
    return fields.empty() ? NOTHING : add(walk, {"material", node, fields});
}

Fields vrml_material(Walk &walk, SoNode *material, SoNode *geometry) {
    if (!material) {
        return {{"shading", json("unlit")}, {"color", json(SbColor(1, 1, 1))}};
    }
    hold_still(walk, material);
    convert_property(walk, material);
    Fields fields = current_material(walk);
    // Lines and points are unlit, and take the glow as their colour.
    bool is_thin = as<SoVRMLVertexLine>(geometry) || as<SoVRMLVertexPoint>(geometry);
    if (is_thin && fields["emissive"] != json(SbColor(0, 0, 0))) {
        fields["color"] = fields["emissive"];
    }
    if (!name_of(material).empty()) {
        fields["meta"] = json(Fields{{"material", json(name_of(material))}});
    }
    return fields;
}

// Coin translates last, as Inventor does. VRML 97 translates first, and scales last.
void transform_texture(Walk &walk, SoVRMLTextureTransform *transform) {
    auto widen = [](const SbVec2f &v, float z) { return SbVec3f(v[0], v[1], z); };
    SbVec3f center = widen(transform->center.getValue(), 0);
    SbMatrix matrix, step;
    matrix.setTranslate(widen(transform->translation.getValue(), 0) + center);
    step.setRotate(SbRotation({0, 0, 1}, transform->rotation.getValue()));
    matrix.multRight(step);
    step.setTransform(-center, SbRotation::identity(), widen(transform->scale.getValue(), 1));
    matrix.multRight(step);
    SoMultiTextureMatrixElement::set(walk.action->getState(), transform, 0, matrix);
}

} // namespace

Fields default_appearance() {
    return {{"shading", json("phong")},
            {"color", json(SbColor(0.8F, 0.8F, 0.8F))},
            {"ambient", json(SbColor(0.2F, 0.2F, 0.2F))}};
}

// It sets only what the node has values for, so the rest is still inherited.
Handle convert_material(Walk &walk, SoNode *node) {
    static const std::pair<const char *, const char *> SETS[] = {
        {"ambientColor", "ambient"},   {"diffuseColor", "color"},  {"specularColor", "specular"},
        {"emissiveColor", "emissive"}, {"shininess", "shininess"}, {"transparency", "opacity"},
        {"orderedRGBA", "color"},      {"orderedRGBA", "opacity"}, {"rgb", "color"}};
    std::string shading_before = current_shading(walk);
    convert_property(walk, node);
    Fields all = current_material(walk), fields;
    for (const auto &[name, key] : SETS) {
        if (count_of<SoMField>(node, name) > 0) {
            fields[key] = all[key];
        }
    }
    // In VRML 1, a material with nothing but a glow gives unlit colours.
    if (current_shading(walk) != shading_before) {
        fields["shading"] = current_shading(walk);
        fields["color"] = all["color"];
    } else if (varies<SoMFColor>(node, "specularColor") ||
               varies<SoMFColor>(node, "emissiveColor")) {
        model_warn(walk.model, "where a Material lists several specular or emissive colours, the "
                               "first is used");
    }
    return add_material(walk, node, fields);
}

Handle convert_style(Walk &walk, SoNode *node) {
    convert_property(walk, node);
    Fields fields;
    if (field_of<SoSFEnum>(node, "model")) {
        fields["shading"] = current_shading(walk);
    }
    if (field_of<SoSFEnum>(node, "style")) {
        SoDrawStyle::Style style = walk.action->getDrawStyle();
        fields["draw"] = json(style == SoDrawStyle::LINES    ? "lines"
                              : style == SoDrawStyle::POINTS ? "points"
                                                             : "filled");
    }
    if (field_of<SoSFFloat>(node, "lineWidth")) {
        fields["line_width"] = stroke(walk.action->getLineWidth());
    }
    if (field_of<SoSFFloat>(node, "pointSize")) {
        fields["point_size"] = stroke(walk.action->getPointSize());
    }
    if (value_of<SoSFUShort>(node, "linePattern", UINT16_MAX) != UINT16_MAX) {
        model_warn(walk.model, "dashed lines are drawn solid");
    }
    return add_material(walk, node, fields);
}

Handle convert_vrml_shape(Walk &walk, SoNode *node) {
    SoNode *geometry = as<SoShape>(node_of(node, "geometry"));
    if (!geometry) {
        return NOTHING;
    }
    Scope scope(walk);
    SoNode *appearance = node_of(node, "appearance");
    SoNode *material = as<SoVRMLMaterial>(node_of(appearance, "material"));
    Fields fields = vrml_material(walk, material, geometry);
    if (SoNode *texture = node_of(appearance, "texture")) {
        convert_texture(walk, texture);
    }
    if (auto *transform = as<SoVRMLTextureTransform>(node_of(appearance, "textureTransform"))) {
        hold_still(walk, transform);
        transform_texture(walk, transform);
    }
    if (name_of(node).empty() && !name_of(geometry).empty()) {
        fields["name"] = json(name_of(geometry));
    }
    hold_still(walk, geometry);
    hold_still(walk, node_of(geometry, "coord"));
    Handle handle = convert_geometry(walk, geometry, {nullptr, node, fields});
    animate(walk, material, "diffuseColor", {handle, "color"});
    animate(walk, material, "emissiveColor", {handle, "emissive"});
    animate(walk, material, "transparency", {handle, "opacity"});
    return handle;
}

} // namespace inventor
