#include "render/clipping.h"

#include "render/uniforms.h"

// The eye is subtracted in doubles, as it is from the instances.
static HalfSpace seen_plane(const DrawList *list, size_t index) {
    return half_space_before(&list->section->planes[index].kept, &list->camera.pose);
}

// The plane's depth at (x, y) in the viewport, each from -1 to 1, is this dotted with (x, y, 1).
static Vec3 depth_slope(const DrawList *list, const HalfSpace *plane) {
    ViewBlock view = view_block(list);
    vec4 *p = view.projection;
    double x = plane->normal.x / p[0][0], y = plane->normal.y / p[1][1];
    if (list->camera.orthographic) {
        double scale = -p[2][2] / plane->normal.z;
        return VEC3(x * scale, y * scale,
                    (plane->offset - x * p[3][0] - y * p[3][1]) * scale + p[3][2]);
    }
    double scale = -p[3][2] / plane->offset;
    return VEC3(x * scale, y * scale,
                (x * p[2][0] + y * p[2][1] - plane->normal.z) * scale - p[2][2]);
}

static float bounded(double value) {
    return (float)lesser(1e30, greater(-1e30, value));
}

static void bind_cap(GLuint program, const DrawList *list, size_t index) {
    const Camera *camera = &list->camera;
    HalfSpace plane = seen_plane(list, index);
    Vec3 slope = depth_slope(list, &plane);
    double span = camera->height / camera->fy / 2 * (camera->orthographic ? 1 : fabs(plane.offset));
    // From the viewport to the tile's pixels.
    double x = slope.x / (list->tile.width / 2.0 + VIEWPORT_MARGIN);
    double y = slope.y / (list->tile.height / 2.0 + VIEWPORT_MARGIN);
    double corner = slope.z - (x * list->tile.width + y * list->tile.height) / 2;
    glUniform4f(glGetUniformLocation(program, "cap_plane"), bounded(x), bounded(y), bounded(corner),
                bounded(1 / span));
}

static void enable_planes(size_t count) {
    for (GLenum i = 0; i < LIMIT_SECTION_PLANES; i++) {
        (i < count ? glEnable : glDisable)(GL_CLIP_DISTANCE0 + i);
    }
}

void clipping_bind(GLuint program, const DrawList *list, const DrawState *state) {
    size_t count = state->cut ? list->section->count : 0;
    float planes[LIMIT_SECTION_PLANES][4] = {0};
    for (size_t i = 0; i < count; i++) {
        HalfSpace plane = state->cut >> i & 1 ? seen_plane(list, i) : (HalfSpace){.offset = 1};
        for (int axis = 0; axis < 3; axis++) {
            planes[i][axis] = (float)plane.normal.at[axis];
        }
        planes[i][3] = bounded(plane.offset);
    }
    if (count > 0) {
        glUniform4fv(glGetUniformLocation(program, "section_planes"), (GLsizei)count, planes[0]);
    }
    if (state->cap) {
        bind_cap(program, list, state->cap - 1U);
    }
    enable_planes(state->topology == TOPOLOGY_TRIANGLES ? count : 0);
}

void clipping_end(void) {
    enable_planes(0);
}
