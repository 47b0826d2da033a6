#include "scene/nodes/root.h"

#include "scene/warnings.h"

static const Field FIELDS[] = {
    {"background", FIELD_COLOR, "What shows where nothing is drawn.",
     .initial.color.rgb = DEFAULT_BACKGROUND},
    {"ambient_light", FIELD_COLOR, "Light that reaches every surface from all sides."},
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
    .doc = "The top of a scene. There is one, with the id root. Until a light is attached, the "
           "scene is lit by a studio rig that follows the camera.",
    .fields = SPAN(FIELDS),
    .warn = warn,
};
