#include "render/uniforms.h"

#include <cglm/cglm.h>
#include <cglm/clipspace/ortho_rh_zo.h>
#include <cglm/clipspace/persp_rh_zo.h>
#include <string.h>

#include "image/color.h"

static void project(const Camera *camera, Window window, mat4 projection) {
    float left = (float)window.left, right = (float)window.right;
    float bottom = (float)window.bottom, top = (float)window.top;
    if (camera->orthographic) {
        glm_ortho_rh_zo(left, right, top, bottom, (float)camera->far, (float)camera->near,
                        projection);
        return;
    }
    // In units of the far distance, so that no product leaves a float's range.
    double nearness = camera->endless ? 0 : camera->near / camera->far;
    glm_frustum_rh_zo(left, right, top, bottom, 1, (float)nearness, projection);
    projection[3][2] = (float)(camera->near / (1 - nearness));
}

ViewBlock view_block(const DrawList *list) {
    const Camera *camera = &list->camera;
    Window window = camera_window(camera, list->tile, 0);
    ViewBlock block = {
        .up = {(float)list->up.x, (float)list->up.y, (float)list->up.z},
        .exposure = (float)list->exposure,
        .top_left = {(float)window.left, (float)window.top},
        .half_viewport = {(float)list->tile.width / 2 + VIEWPORT_MARGIN,
                          (float)list->tile.height / 2 + VIEWPORT_MARGIN},
        .pixel_size = {(float)(1 / camera->fx), (float)(1 / camera->fy)},
        .near = (float)camera->near,
        .far = (float)camera->far,
    };
    project(camera, camera_window(camera, list->tile, VIEWPORT_MARGIN), block.projection);
    return block;
}

// As in KHR_texture_transform, whose rotation is counter-clockwise where v runs down.
static void transform_uvs(const Sampling *sampling, float columns[3][4]) {
    mat3 matrix;
    glm_translate2d_make(matrix, (vec2){(float)sampling->offset[0], (float)sampling->offset[1]});
    glm_rotate2d(matrix, (float)-radians(sampling->rotation));
    glm_scale2d(matrix, (vec2){(float)sampling->scale[0], (float)sampling->scale[1]});
    for (int column = 0; column < 3; column++) {
        glm_vec3_copy(matrix[column], columns[column]);
    }
}

static float strength_of(const Texture *texture) {
    return texture ? (float)texture->sampling.strength : 1;
}

SurfaceBlock surface_block(const DrawState *state) {
    const Appearance *appearance = &state->material->appearance;
    SurfaceBlock block = {
        .metallic = (float)appearance->metallic,
        .shininess = (float)appearance->shininess,
        .roughness = (float)appearance->roughness,
        .alpha_cutoff = state->alpha_cutoff,
        .stroke_width = (float)stroke_width(appearance, state->topology),
        .normal_strength = strength_of(appearance->textures[TEXTURE_NORMAL]),
        .occlusion_strength = strength_of(appearance->textures[TEXTURE_OCCLUSION]),
        .clearcoat = (float)appearance->clearcoat,
        .clearcoat_roughness = (float)appearance->clearcoat_roughness,
        .sheen_roughness = (float)appearance->sheen_roughness,
        .transmission = (float)appearance->transmission,
        .fog_density = (float)appearance->fog.density,
        .fog_end = (float)appearance->fog.end,
        .fog_thinning = (float)(1 / greater(appearance->fog.end - appearance->fog.start, 1e-18)),
    };
    for (int i = 0; i < 3; i++) {
        block.emissive[i] =
            (float)(color_to_linear(appearance->emissive[i]) * appearance->emissive_strength);
        block.fog_color[i] = (float)appearance->fog.color[i];
        block.specular[i] = (float)color_to_linear(appearance->specular[i]);
        block.sheen[i] = (float)color_to_linear(appearance->sheen[i]);
        block.ambient[i] = (float)color_to_linear(appearance->ambient[i]);
    }
    for (int slot = 0; slot < TEXTURE_SLOT_COUNT; slot++) {
        if (appearance->textures[slot]) {
            transform_uvs(&appearance->textures[slot]->sampling, block.uv_transforms[slot]);
        }
    }
    return block;
}

LightingBlock lighting_block(const Lighting *lighting) {
    size_t first_count = MIN(lighting->lights.count, FIRST_LIGHT_COUNT);
    LightingBlock block = {.more_count = (int32_t)(lighting->lights.count - first_count)};
    memcpy(block.ambient, lighting->ambient, sizeof block.ambient);
    for (size_t i = 0; i < first_count; i++) {
        block.first[i] = lighting->lights.items[i];
    }
    return block;
}
