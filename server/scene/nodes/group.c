// The types that have only the common fields. They differ in what they put back.
#include "scene/node_type.h"

const NodeType TYPE_GROUP = {
    .name = "group",
    .doc = "Holds children.",
};

const NodeType TYPE_TRANSFORM = {
    .name = "transform",
    .doc = "Moves what follows it, up to the end of a node that restores the transform.",
    .restore = RESTORE_NONE,
};

const NodeType TYPE_MATERIAL = {
    .name = "material",
    .doc = "Sets the appearance of what follows it, or of the nodes that name it.",
    .restore = RESTORE_NONE,
};
