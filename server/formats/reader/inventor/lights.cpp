// Lights, fog and cameras.

#include <Inventor/VRMLnodes/SoVRMLFog.h>
#include <Inventor/VRMLnodes/SoVRMLLight.h>
#include <Inventor/nodes/SoEnvironment.h>
#include <Inventor/nodes/SoOrthographicCamera.h>

#include <algorithm>

#include "formats/reader/inventor/animation.hpp"
#include "formats/reader/inventor/walk.hpp"

namespace inventor {
namespace {

constexpr float EIGHTH_TURN = M_PI / 4;
constexpr float DEFAULT_AMBIENT = 0.2F;
// Fog hides a surface once this many e-folds of it, all but a 256th, are gone.
constexpr float OPAQUE_FOLDS = 5.545F;

SbColor color_of(const SoNode *node, const char *name) {
    return value_of<SoSFColor>(node, name, SbColor(1, 1, 1));
}

Fields light_fields(const char *kind, const SbColor &color, float intensity) {
    return {{"kind", json(kind)},
            {"color", json(color)},
            {"intensity", json(std::max(intensity, 0.0F))},
            {"global", json(false)}};
}

std::string aim(SbVec3f direction) {
    const SbVec3f forward(0, 0, -1);
    return json(direction.normalize() > 0 ? SbRotation(forward, direction)
                                          : SbRotation::identity());
}

// Inventor dims a spot by a power of the cosine, and a scene between two angles.
void set_cone(const SoNode *spot, Fields &fields) {
    float outer = number_of(spot, "cutOffAngle", EIGHTH_TURN);
    float inner = number_of(spot, "beamWidth", outer);
    if (float exponent = number_of(spot, "dropOffRate", 0) * 128; exponent > 0) {
        inner = std::acos(std::pow(0.9F, 1 / exponent));
        outer = std::min(outer, std::acos(std::pow(0.01F, 1 / exponent)));
    }
    outer = std::clamp(degrees(outer), 0.01F, 90.0F);
    fields["outer_angle"] = json(outer);
    fields["inner_angle"] = json(std::clamp(degrees(inner), 0.0F, outer));
}

// `terms` divide the light by 1, the distance and its square. A scene has one power of the
// distance.
void set_falloff(Walk &walk, const SbVec3f &terms, float scale, float intensity, Fields &fields) {
    int power = terms[0] > 0 ? 0 : terms[1] > 0 ? 1 : terms[2] > 0 ? 2 : 0;
    if ((terms[0] > 0) + (terms[1] > 0) + (terms[2] > 0) > 1) {
        model_warn(walk.model, "a light's attenuation keeps only its first term");
    }
    float divisor = terms[power] > 0 ? terms[power] / std::pow(scale, float(power)) : 1;
    fields["decay"] = json(power);
    fields["intensity"] = json(std::max(intensity, 0.0F) / divisor);
}

// In VRML 97 it lights the whole world within its radius, and measures in its own units.
void set_source(Walk &walk, SoNode *light, Fields &fields) {
    float intensity = number_of(light, "intensity", 1);
    fields["translation"] = json(vector_of(light, "location", {0, 0, 1}));
    if (as<SoVRMLLight>(light)) {
        float scale = world_scale(walk);
        set_falloff(walk, vector_of(light, "attenuation", {1, 0, 0}), scale, intensity, fields);
        fields["range"] = json(std::abs(number_of(light, "radius", 0)) * scale);
        fields["global"] = json(true);
    } else {
        const SbVec3f &reversed = walk.action->getLightAttenuation();
        set_falloff(walk, {reversed[2], reversed[1], reversed[0]}, 1, intensity, fields);
    }
}

Handle add_fog(Walk &walk, const SoNode *source, const SbColor &color, int power, float reach) {
    static const char *const MODES[] = {"linear", "exp", "exp2"};
    float density = (power == 2 ? std::sqrt(OPAQUE_FOLDS) : OPAQUE_FOLDS) / reach;
    return add(walk, {"fog",
                      source,
                      {{"mode", json(MODES[power])},
                       {"color", json(color)},
                       power == 0 ? Fields::value_type{"end", json(reach)}
                                  : Fields::value_type{"density", json(density)}}});
}

// A viewer's headlight follows the eye. This has one from the first view, and three from behind.
Handle add_headlight(Walk &walk) {
    static const std::pair<SbVec3f, float> LIGHTS[] = {{{0, 0, -1}, 0.8F},
                                                       {{0, -0.94F, 0.33F}, 0.5F},
                                                       {{0.82F, 0.47F, 0.33F}, 0.4F},
                                                       {{-0.82F, 0.47F, 0.33F}, 0.4F}};
    model_warn(walk.model, "fixed lights in the group 'headlight' stand in for a viewer's own");
    Handles lights;
    for (const auto &[direction, intensity] : LIGHTS) {
        Fields fields = light_fields("directional", {1, 1, 1}, intensity);
        fields["rotation"] = aim(direction);
        lights.push_back(add(walk, {"light", nullptr, fields}));
    }
    Fields fields = {{"name", json("headlight")},
                     {"rotation", json(walk.first_view)},
                     {"restore", json("transform")}};
    return add(walk, {"group", nullptr, fields, lights});
}

} // namespace

Handle convert_light(Walk &walk, SoNode *node) {
    bool has_place = node->getField("location"), has_aim = node->getField("direction");
    bool is_on = flag_of(node, "on", true);
    const char *kind = !has_place ? "directional" : has_aim ? "spot" : "point";
    Fields fields = light_fields(kind, color_of(node, "color"), number_of(node, "intensity", 1));
    fields["on"] = json(is_on);
    if (has_place) {
        set_source(walk, node, fields);
    }
    if (has_aim) {
        fields["rotation"] = aim(vector_of(node, "direction", {0, 0, -1}));
    }
    if (has_place && has_aim) {
        set_cone(node, fields);
    }
    Handles children;
    if (float ambient = number_of(node, "ambientIntensity", 0); ambient > 0 && is_on) {
        Fields glow = light_fields("ambient", color_of(node, "color"), ambient);
        glow["global"] = fields["global"];
        children.push_back(add(walk, {"light", nullptr, glow}));
    }
    walk.has_lights = walk.state.is_lit = true;
    return add(walk, {"light", node, fields, children});
}

Handle convert_environment(Walk &walk, SoNode *node) {
    convert_property(walk, node);
    walk.environment = node;
    int power = value_of<SoSFEnum, int>(node, "fogType", SoEnvironment::NONE) - SoEnvironment::HAZE;
    float reach = number_of(node, "fogVisibility", 0);
    if (power < 0 || power > 2) {
        return NOTHING;
    }
    if (!(reach > 0)) {
        model_warn(walk.model, "fog with no fogVisibility is left out");
        return NOTHING;
    }
    return add_fog(walk, node, color_of(node, "fogColor"), power, reach);
}

Handle convert_camera(Walk &walk, SoNode *node) {
    SbRotation orientation = rotation_of(node, "orientation");
    Fields fields = {{"translation", json(vector_of(node, "position", {0, 0, 1}))},
                     {"rotation", json(orientation)}};
    if (as<SoOrthographicCamera>(node)) {
        fields["projection"] = json("orthographic");
        fields["height"] = json(std::max(std::abs(number_of(node, "height", 2)), 1e-9F));
    } else {
        float angle = number_of(node, "heightAngle", number_of(node, "fieldOfView", EIGHTH_TURN));
        fields["fov"] = json(std::clamp(degrees(angle), 0.01F, 179.0F));
    }
    if (std::string description = string_of(node, "description"); !description.empty()) {
        fields["name"] = json(description);
    }
    if (!std::exchange(walk.has_view, true)) {
        SbVec3f translation, scale;
        SbRotation turn, axes;
        walk.state.world.getTransform(translation, turn, scale, axes);
        walk.first_view = orientation * turn;
    }
    Handle handle = add(walk, {"camera", node, fields});
    animate(walk, node, "position", {handle, "translation"});
    animate(walk, node, "orientation", {handle, "rotation"});
    return handle;
}

Handle convert_bindable(Walk &walk, SoNode *node) {
    const SoNode *&bound = as<SoVRMLFog>(node) ? walk.vrml_fog : walk.navigation;
    if (!bound && walk.document->file == walk.library.source->main) {
        bound = node;
    }
    return NOTHING;
}

Handles surroundings(Walk &walk) {
    Handles nodes;
    if (float reach = number_of(walk.vrml_fog, "visibilityRange", 0); reach > 0) {
        int power = string_of(walk.vrml_fog, "fogType") == "EXPONENTIAL" ? 1 : 0;
        nodes.push_back(
            add_fog(walk, walk.vrml_fog, color_of(walk.vrml_fog, "color"), power, reach));
    }
    // A model with no light is left to the scene's. Any light would put the studio rig out.
    if (!walk.has_lights) {
        return nodes;
    }
    bool is_vrml97 = walk.document->is_vrml97;
    if (!is_vrml97) {
        float intensity = number_of(walk.environment, "ambientIntensity", DEFAULT_AMBIENT);
        SbColor color = color_of(walk.environment, "ambientColor");
        nodes.push_back(
            add(walk, {"light", walk.environment, light_fields("ambient", color, intensity)}));
    }
    if (is_vrml97 ? flag_of(walk.navigation, "headlight", true) : walk.has_unlit_surface) {
        nodes.push_back(add_headlight(walk));
    }
    return nodes;
}

} // namespace inventor
