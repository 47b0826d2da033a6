#include "flat/record.h"

#include "image/color.h"
#include "scene/nodes/light.h"

// Plain white would lose its shape under a bright light.
static const double UNPAINTED_GREY = 0.8;

static void paint_item(Item *item, const Paint *paint) {
    const Appearance *appearance = &item->material->appearance;
    bool coloured = appearance->textures[TEXTURE_COLOR] || item->geometry->mesh.colors;
    double automatic = coloured ? 1 : UNPAINTED_GREY;
    for (int i = 0; i < 3; i++) {
        item->color[i] =
            (float)color_to_linear(paint->color[0] == AUTOMATIC ? automatic : paint->color[i]);
    }
    item->color[3] = (float)paint->opacity;
    item->alpha_mode = appearance->alpha_mode != AUTOMATIC ? appearance->alpha_mode
                       : paint->opacity < 1                ? ALPHA_BLEND
                                                           : ALPHA_OPAQUE;
}

static Affine place_mesh(const Record *record, const Shape *shape) {
    Affine local = affine_scaling(shape->scale);
    local.origin = affine_direction(&local, shape->geometry->origin);
    const Affine *shape_matrix = node_value(record_node(record), NODE_SHAPE_MATRIX)->matrix;
    if (shape_matrix) {
        local = affine_multiply(shape_matrix, &local);
    }
    return affine_multiply(&record->inside->world, &local);
}

// Nested scales can overflow, though each is in range.
static bool is_drawable(const Affine *world, const Box *bounds) {
    double reach = vec3_length(bounds->min) + vec3_length(bounds->max);
    return !box_is_empty(bounds) && reach <= 8 * LIMIT_MAGNITUDE &&
           isfinite(affine_determinant(world));
}

Item *record_make_item(const Record *record, Resources *resources) {
    const Node *node = record_node(record);
    const State *state = record->inside;
    const Appearance *appearance = &state->material->appearance;
    Shape shape = node_type(node)->shape
                      ? node_type(node)->shape(node->fields, appearance, resources)
                      : (Shape){0};
    if (!shape.geometry) {
        return NULL;
    }
    Affine world = place_mesh(record, &shape);
    Box bounds = box_transform(&shape.geometry->bounds, &world);
    if (!is_drawable(&world, &bounds)) {
        resource_release(shape.geometry);
        return NULL;
    }
    Item *item = g_new(Item, 1);
    *item = (Item){
        {.references = 1, .is_item = true, .bounds = bounds},
        .world = world,
        .geometry = shape.geometry,
        .material = resource_retain(state->material),
        .lights = resource_retain(state->lights),
        .path = path_retain(record->path),
        .label = state->label,
        .cull = appearance->cull != AUTOMATIC ? appearance->cull
                : shape.solid                 ? CULL_BACK
                                              : CULL_NONE,
        .pickable = !state->unpickable,
    };
    paint_item(item, &state->paint);
    return item;
}

bool item_equal(const Item *a, const Item *b) {
    if (!a || !b) {
        return a == b;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(a->color); i++) {
        if (a->color[i] != b->color[i]) {
            return false;
        }
    }
    return a->geometry == b->geometry && a->material == b->material && a->lights == b->lights &&
           a->label == b->label && a->cull == b->cull && a->alpha_mode == b->alpha_mode &&
           a->pickable == b->pickable && affine_equal(&a->world, &b->world);
}

Lamp record_make_lamp(const Record *record) {
    const Node *node = record_node(record);
    const Affine *world = &record->inside->world;
    Lamp lamp = {
        .kind = (LampKind)node_value(node, LIGHT_KIND)->choice,
        .global = node_value(node, LIGHT_GLOBAL)->boolean,
        .identity = record,
        .position = world->origin,
        .direction = vec3_unit(vec3_scale(world->axes[2], -1)),
        .range = node_value(node, LIGHT_RANGE)->number,
        .decay = node_value(node, LIGHT_DECAY)->number,
        .inner_angle = node_value(node, LIGHT_INNER_ANGLE)->number,
        .outer_angle = node_value(node, LIGHT_OUTER_ANGLE)->number,
    };
    if (!(vec3_length(lamp.direction) > 0)) {
        lamp.direction = VEC3(0, 0, -1);
    }
    for (int i = 0; i < 3; i++) {
        lamp.color.at[i] = color_to_linear(node_value(node, LIGHT_COLOR)->color.rgb[i]) *
                           node_value(node, LIGHT_INTENSITY)->number;
    }
    return lamp;
}
