#include "scene/nodes/root.h"

static const Field FIELDS[] = {
    {"background", FIELD_COLOR, "What shows where nothing is drawn.",
     .initial.color.rgb = {40 / 255.0, 44 / 255.0, 52 / 255.0}},
    {"ambient_light", FIELD_COLOR, "Light that reaches every surface from all sides."},
    {"exposure", FIELD_NUMBER, "Multiplies the light from pbr and phong surfaces.",
     RANGE_NOT_NEGATIVE, .initial.number = 1},
    {"camera", FIELD_NODE, "The camera node that views use unless they have their own."},
    {"up", FIELD_CHOICE, "The up axis, for cameras, imports and the studio lights.",
     CHOICES("y", "z")},
    {"meters_per_unit", FIELD_NUMBER, "For clients that show lengths.", RANGE_POSITIVE,
     .initial.number = 1},
};

const NodeType TYPE_ROOT = {
    .name = "root",
    .doc = "The top of a scene. There is one, with the id root. Until a light is attached, the "
           "scene is lit by a studio rig that follows the camera.",
    .fields = SPAN(FIELDS),
};
