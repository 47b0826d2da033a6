#include "scene/nodes/root.h"

#include "scene/warnings.h"

static const Field FIELDS[] = {
    {"background", FIELD_COLOR, "What shows where nothing is drawn.",
     .initial.color.rgb = DEFAULT_BACKGROUND},
    {"ambient_light", FIELD_COLOR, "Light that reaches every surface from all sides."},
    {"environment", FIELD_PANORAMA,
     "The surroundings that light the scene and show in its reflections: an equirectangular image, "
     "best a Radiance HDR; \"studio\"; or \"none\". By default the studio, until a light is "
     "attached.",
     .automatic = true},
    {"environment_intensity", FIELD_NUMBER, "Multiplies the environment's light.",
     RANGE_NOT_NEGATIVE, .initial.number = 1},
    {"environment_rotation", FIELD_NUMBER, "Turns the environment about the up axis, in degrees."},
    {"environment_visible", FIELD_BOOLEAN,
     "An environment's image shows in place of the background, unless a view has its own."},
    {"environment_blur", FIELD_NUMBER,
     "Blurs that background, as a surface of this roughness would.", RANGE_FRACTION},
    {"exposure", FIELD_NUMBER, "Multiplies the light from pbr and phong surfaces.",
     RANGE_NOT_NEGATIVE, .initial.number = 1},
    {"camera", FIELD_NODE,
     "The camera node that views use unless they have their own, or a switch that chooses one."},
    {"up", FIELD_CHOICE, "The up axis, for cameras, imports and the studio lights.",
     CHOICES("y", "z"), .fixed = true},
    {"meters_per_unit", FIELD_NUMBER, "For clients that show lengths.", RANGE_POSITIVE,
     .initial.number = 1},
    {"ambient_occlusion", FIELD_NUMBER,
     "How much creases and corners dim the environment and ambient light, in antialiased pictures. "
     "By default 1 if there is an environment, and otherwise 0.",
     .range = {0, 1}, .automatic = true},
};

bool root_has_studio(const FieldSet *root, bool has_lights) {
    const Environment *environment = field_value(root, ROOT_ENVIRONMENT)->environment;
    return environment ? environment->kind == ENVIRONMENT_STUDIO : !has_lights;
}

Surroundings root_surroundings(const FieldSet *root) {
    Environment *environment = field_value(root, ROOT_ENVIRONMENT)->environment;
    bool is_image = environment && environment->kind == ENVIRONMENT_IMAGE;
    return (Surroundings){is_image ? environment : NULL,
                          field_value(root, ROOT_ENVIRONMENT_INTENSITY)->number,
                          field_value(root, ROOT_ENVIRONMENT_ROTATION)->number,
                          is_image && field_value(root, ROOT_ENVIRONMENT_VISIBLE)->boolean,
                          field_value(root, ROOT_ENVIRONMENT_BLUR)->number};
}

static void warn(const Scene *scene, const Node *node, GPtrArray *warnings) {
    const char *id = node_value(node, ROOT_CAMERA)->text;
    const Node *target = id ? scene_find(scene, id) : NULL;
    bool chooses = target && node_type(target) == &TYPE_SWITCH;
    const char *problem = id && !chooses ? reference_problem(scene, id, &TYPE_CAMERA) : NULL;
    bool detached = !problem && target && target->paths == 0;
    warn_unset(warnings, "camera", id, detached ? "is detached" : problem);
}

const NodeType TYPE_ROOT = {
    .name = "root",
    .doc = "The top of a scene. There is one, with the id root. Until it has a light or an "
           "environment, the scene is lit by a studio that follows the camera.",
    .fields = SPAN(FIELDS),
    .warn = warn,
};
