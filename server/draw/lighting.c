#include "draw/lighting.h"

// Key, fill and rim, in the camera's space. The shaders' studio has a soft box at each.
static const struct {
    Vec3 toward;
    double intensity;
} STUDIO_RIG[] = {
    {{{-0.55, 0.50, 0.67}}, 0.72},
    {{{0.80, 0.05, 0.60}}, 0.16},
    {{{0.75, 0.35, -0.56}}, 0.3},
};

static void to_floats(float into[3], Vec3 vector) {
    for (int i = 0; i < 3; i++) {
        into[i] = (float)lesser(greater(vector.at[i], -LIMIT_MAGNITUDE), LIMIT_MAGNITUDE);
    }
}

static Light directional_light(Vec3 toward, Vec3 color) {
    Light light = {.directional = 1, .cone_offset = 1};
    to_floats(light.toward, vec3_unit(toward));
    to_floats(light.color, color);
    return light;
}

static Light light_from_lamp(const Lamp *lamp, size_t index, const Affine *frames,
                             const Camera *camera) {
    const Affine *frame = &frames[lamp->nesting];
    Vec3 toward = affine_direction(frame, vec3_scale(lamp->direction, -1));
    Light light = directional_light(camera_direction(camera, toward), lamp->color);
    light.directional = lamp->kind == LAMP_DIRECTIONAL;
    to_floats(light.position, camera_point(camera, affine_point(frame, lamp->position)));
    light.inverse_range = lamp->range > 0 ? (float)lesser(1 / lamp->range, LIMIT_MAGNITUDE) : 0;
    light.lamp = (uint32_t)index + 1;
    light.decay = (float)lamp->decay;
    if (lamp->kind == LAMP_SPOT) {
        double inner = cos(radians(lamp->inner_angle)), outer = cos(radians(lamp->outer_angle));
        double scale = 1 / greater(inner - outer, 1e-5);
        light.cone_scale = (float)scale;
        light.cone_offset = (float)(-outer * scale);
    }
    return light;
}

// For each light that the scope names, how many steps back it last did.
static GHashTable *ages_in(const LightScope *scope) {
    GHashTable *ages = g_hash_table_new(NULL, NULL);
    for (size_t age = 1; scope; scope = scope->outer, age++) {
        if (!g_hash_table_contains(ages, scope->light)) {
            g_hash_table_insert(ages, (void *)scope->light, GSIZE_TO_POINTER(age));
        }
    }
    return ages;
}

static bool shines(const Lamp *lamp, GHashTable *ages) {
    size_t joined = GPOINTER_TO_SIZE(g_hash_table_lookup(ages, lamp->instance));
    size_t left = GPOINTER_TO_SIZE(g_hash_table_lookup(ages, lamp->node));
    return lamp->global ? !left : joined && (!left || joined < left);
}

static Vec3 turned_with_surroundings(const Snapshot *snapshot, const Camera *camera, Vec3 seen) {
    double turn[4];
    quaternion_from_axis(camera_direction(camera, snapshot->up), snapshot->surroundings.rotation,
                         turn);
    Affine rotation = affine_compose(VEC3(0, 0, 0), turn, VEC3(1, 1, 1));
    return affine_direction(&rotation, seen);
}

Vec3 lighting_front(const Snapshot *snapshot, const Camera *camera) {
    return turned_with_surroundings(snapshot, camera, camera_direction(camera, VEC3(1, 0, 0)));
}

Lighting lighting_new(const Snapshot *snapshot, const LightScope *scope, const Affine *frames,
                      const Camera *camera, uint64_t *order) {
    g_autoptr(GHashTable) ages = ages_in(scope);
    Lighting lighting = {0};
    for (size_t i = 0; snapshot->studio && i < G_N_ELEMENTS(STUDIO_RIG); i++) {
        double intensity = STUDIO_RIG[i].intensity * snapshot->surroundings.intensity;
        Vec3 toward = turned_with_surroundings(snapshot, camera, STUDIO_RIG[i].toward);
        list_push(&lighting.lights,
                  directional_light(toward, VEC3(intensity, intensity, intensity)));
    }
    LIST(Light) placed = {0};
    Vec3 ambient = snapshot->ambient_light;
    *order = 0;
    for (size_t i = 0; i < snapshot->lamps.count; i++) {
        const Lamp *lamp = &snapshot->lamps.items[i];
        if (!shines(lamp, ages)) {
            continue;
        }
        *order = *order * 1000003 + i + 1;
        if (lamp->kind == LAMP_AMBIENT) {
            ambient = vec3_add(ambient, lamp->color);
        } else if (lamp->kind == LAMP_DIRECTIONAL) {
            list_push(&lighting.lights, light_from_lamp(lamp, i, frames, camera));
        } else {
            list_push(&placed, light_from_lamp(lamp, i, frames, camera));
        }
    }
    lighting.directional_count = lighting.lights.count;
    LIST_EACH (light, &placed) {
        list_push(&lighting.lights, *light);
    }
    list_free(&placed);
    to_floats(lighting.ambient, ambient);
    return lighting;
}
