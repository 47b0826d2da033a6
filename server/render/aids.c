#include "render/aids.h"

// aids.glsl has the same bindings and blocks.
enum { AIDS_BINDING = 4, CREASES_UNIT = 12, FIRST_SHADOW_UNIT };

typedef struct {
    // From the camera's space to texels and the depth buffer's value, over the fourth.
    float rows[4][4];
    float side, spread, texel_depth, perspective;
    uint32_t lamp, padding[3];
} ShadowBlock;

typedef struct {
    float tile_origin[2], crease_scale[2];
    float crease_strength;
    int32_t search_taps, filter_taps, further_taps;
    float turn, padding[3];
    ShadowBlock shadows[MOST_SHADOW_MAPS];
} AidsBlock;

void aids_clear(Aids *aids) {
    for (size_t i = 0; i < aids->shadows.count; i++) {
        target_release(aids->shadow_maps[i]);
    }
    target_release(aids->creases);
    *aids = (Aids){0};
}

// Gives a row as a sum of the map's x, y and depth, and a constant.
static void put_row(float row[4], const Camera *map, const Camera *camera, Vec3 weights,
                    double constant) {
    weights.z = -weights.z;
    for (int axis = 0; axis < 3; axis++) {
        row[axis] = (float)vec3_dot(weights, camera_direction(map, camera->pose.axes[axis]));
    }
    row[3] = (float)(vec3_dot(weights, camera_point(map, camera->pose.origin)) + constant);
}

static ShadowBlock shadow_block(const ShadowMap *shadow, const Camera *camera) {
    const Camera *map = &shadow->camera;
    double middle = map->width / 2.0, depth_unit = map->orthographic ? map->far : 1;
    ShadowBlock block = {.side = (float)map->width,
                         .spread = (float)(shadow->spread * map->fx * depth_unit),
                         .texel_depth = (float)(1 / (map->fx * depth_unit)),
                         .perspective = map->orthographic ? 0 : 1,
                         .lamp = shadow->lamp};
    if (map->orthographic) {
        put_row(block.rows[0], map, camera, VEC3(map->fx, 0, 0), middle);
        put_row(block.rows[1], map, camera, VEC3(0, -map->fy, 0), middle);
        put_row(block.rows[2], map, camera, VEC3(0, 0, -1 / map->far), 1);
        put_row(block.rows[3], map, camera, VEC3(0, 0, 0), 1);
    } else {
        put_row(block.rows[0], map, camera, VEC3(map->fx, 0, middle), 0);
        put_row(block.rows[1], map, camera, VEC3(0, -map->fy, middle), 0);
        put_row(block.rows[2], map, camera, VEC3(0, 0, 0), map->near);
        put_row(block.rows[3], map, camera, VEC3(0, 0, 1), 0);
    }
    return block;
}

void aids_bind(const Aids *aids, const Camera *camera, Region tile, GLuint buffer) {
    AidsBlock block = {{(float)tile.x, (float)tile.y},
                       .crease_strength = (float)aids->crease_strength,
                       .search_taps = aids->hasty ? 5 : 20,
                       .filter_taps = aids->hasty ? 6 : 24,
                       .further_taps = aids->hasty ? 0 : 104,
                       // The rounds of a render lie evenly across half a pixel.
                       .turn = (float)remainder(camera->cx, 0.5)};
    if (aids->creases) {
        block.crease_scale[0] = (float)aids->creases->form.width / (float)camera->width;
        block.crease_scale[1] = (float)aids->creases->form.height / (float)camera->height;
        glBindTextureUnit(CREASES_UNIT, aids->creases->layers[LAYER_NORMAL]);
    }
    for (size_t i = 0; i < aids->shadows.count; i++) {
        block.shadows[i] = shadow_block(&aids->shadows.maps[i], camera);
        glBindTextureUnit(FIRST_SHADOW_UNIT + (GLuint)i, aids->shadow_maps[i]->depths);
    }
    glNamedBufferData(buffer, sizeof block, &block, GL_STREAM_DRAW);
    glBindBufferBase(GL_UNIFORM_BUFFER, AIDS_BINDING, buffer);
}
