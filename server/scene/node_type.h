// What a kind of node is: its fields, and what it does under the one rule.
//
// To add a type, write one file in nodes/ and add its line to NODE_TYPE_TABLE.
#pragma once

#include "resource/demand.h"
#include "scene/field.h"

// A field's index is the same in every type that has it.
enum {
    NODE_NAME,
    NODE_VISIBLE,
    NODE_PICKABLE,
    NODE_RESTORE,
    NODE_TRANSLATION,
    NODE_ROTATION,
    NODE_SCALE,
    NODE_MATRIX,
    NODE_LABEL,
    NODE_META,

    // Of types with appearance. From NODE_COLOR on, each is a member of Appearance.
    NODE_MATERIAL,
    NODE_OVERRIDE,
    NODE_COLOR,
    NODE_OPACITY,
    NODE_EMISSIVE,
    NODE_EMISSIVE_STRENGTH,
    NODE_SHADING,
    NODE_METALLIC,
    NODE_ROUGHNESS,
    NODE_CLEARCOAT,
    NODE_CLEARCOAT_ROUGHNESS,
    NODE_SHEEN,
    NODE_SHEEN_ROUGHNESS,
    NODE_TRANSMISSION,
    NODE_AMBIENT,
    NODE_SPECULAR,
    NODE_SHININESS,
    NODE_TEXTURE,
    NODE_NORMAL_TEXTURE,
    NODE_METALLIC_ROUGHNESS_TEXTURE,
    NODE_EMISSIVE_TEXTURE,
    NODE_OCCLUSION_TEXTURE,
    NODE_CLEARCOAT_TEXTURE,
    NODE_SHEEN_TEXTURE,
    NODE_TRANSMISSION_TEXTURE,
    NODE_ALPHA_MODE,
    NODE_ALPHA_CUTOFF,
    NODE_CREASE_ANGLE,
    NODE_CULL,
    NODE_DRAW,
    NODE_LINE_WIDTH,
    NODE_POINT_SIZE,

    NODE_SHAPE_MATRIX, // of shapes

    NODE_OWN, // a type's own fields count from here
};

_Static_assert(MOST_FIELDS - NODE_OWN <= 32, "a FieldSet has 32 bits for own fields");

#define APPEARANCE_FIELDS (FIELD_BIT(NODE_SHAPE_MATRIX) - FIELD_BIT(NODE_COLOR))
#define OWN_FIELDS (~(FIELD_BIT(NODE_OWN) - 1))

extern const Field COMMON_FIELDS[NODE_OWN];

typedef enum { RESTORE_ALL, RESTORE_TRANSFORM, RESTORE_NONE } Restore;

typedef struct FieldSet FieldSet;
typedef struct Node Node;
typedef struct Occasion Occasion;
typedef struct Scene Scene;
typedef struct State State;

// What a shape draws: shared geometry at a size of its own.
typedef struct {
    Geometry *geometry; // a new reference, or NULL for nothing
    Vec3 scale;
    bool solid; // closed, so its back faces are culled by default
    bool billboard, on_top;
    const Palette *palette; // the materials of its faces, or NULL
} Shape;

typedef struct {
    const char *name;
    const char *doc;
    Restore restore;
    bool sealed; // it restores all, and each of its children starts from the same state
    bool no_appearance;
    bool deformable; // its fields end with DEFORMATION_FIELDS
    SPAN_OF(Field) fields;

    // Any of these may be NULL.
    // Checks what involves several fields, once an edit's last op has been applied.
    bool (*check)(const FieldSet *fields, const Scene *scene, Error *error);
    Shape (*shape)(const FieldSet *fields, const Appearance *appearance, Resources *resources);
    // Of a shape whose few fields can make a large mesh.
    Demand (*demand)(const FieldSet *fields, Resources *resources);
    // These change a state that is theirs to change: after the node's own transform and
    // appearance, and before those of each of its children.
    void (*apply)(State *state, const Occasion *at);
    void (*admit)(State *state, const Occasion *child);
    // The fields that the server adds to an op that names some, or NULL. `before` is NULL in `add`.
    FieldSet *(*stamp)(const FieldSet *before, const FieldSet *after, FieldMask named,
                       double clock);
    void (*warn)(const Scene *scene, const Node *node, GPtrArray *warnings);
} NodeType;

#define NODE_TYPE_TABLE(X)                                                                         \
    X(TYPE_ROOT)                                                                                   \
    X(TYPE_GROUP)                                                                                  \
    X(TYPE_TRANSFORM)                                                                              \
    X(TYPE_MATERIAL)                                                                               \
    X(TYPE_SWITCH)                                                                                 \
    X(TYPE_LOD)                                                                                    \
    X(TYPE_ANCHOR)                                                                                 \
    X(TYPE_INLINE)                                                                                 \
    X(TYPE_INSTANCES)                                                                              \
    X(TYPE_CAMERA)                                                                                 \
    X(TYPE_LIGHT)                                                                                  \
    X(TYPE_LIGHT_OFF)                                                                              \
    X(TYPE_FOG)                                                                                    \
    X(TYPE_BOX)                                                                                    \
    X(TYPE_SPHERE)                                                                                 \
    X(TYPE_CYLINDER)                                                                               \
    X(TYPE_CONE)                                                                                   \
    X(TYPE_DISK)                                                                                   \
    X(TYPE_PLANE)                                                                                  \
    X(TYPE_MESH)                                                                                   \
    X(TYPE_LINES)                                                                                  \
    X(TYPE_POINTS)                                                                                 \
    X(TYPE_TEXT)                                                                                   \
    X(TYPE_ANIMATION)                                                                              \
    X(TYPE_SOUND)

#define NODE_TYPE_DECLARATION(type) extern const NodeType type;
NODE_TYPE_TABLE(NODE_TYPE_DECLARATION)
#undef NODE_TYPE_DECLARATION

#define NODE_TYPE_NUMBER(type) type##_NUMBER,
enum { NODE_TYPE_TABLE(NODE_TYPE_NUMBER) NODE_TYPE_COUNT };
#undef NODE_TYPE_NUMBER

extern const NodeType *const NODE_TYPES[NODE_TYPE_COUNT];

// NULL if there is none.
const NodeType *node_type_named(const char *name);
size_t node_type_number(const NodeType *type);

// NULL if the type has no field with that index.
const Field *node_type_field(const NodeType *type, size_t index);

// Fills `rows`, and returns a table that borrows them.
FieldTable node_type_table(const NodeType *type, const Field *rows[MOST_FIELDS]);
