#include "render/effects.h"

#include "render/compile.h"

enum { GRID_LEVELS = 5, FIRST_LAYER_UNIT = 12, NORMALS_UNIT };
// A cell of fewer pixels does not show.
#define LEAST_CELL_PIXELS 5
// Parallel rays would all meet one point of the environment, so a lens of this angle stands in.
#define ORTHOGRAPHIC_FOV 45

static const struct {
    const char *definitions, *files[3];
} EFFECTS[EFFECT_COUNT] = {
    {"#define SMOOTHING 0\n", {"layers", "creases"}},
    {"#define SMOOTHING 1\n", {"layers", "creases"}},
    {"#define GRID_LEVELS 5\n", {"layers", "grid"}},
    {"#define BLURRED 0\n", {"tone", "panorama", "backdrop"}},
    {"#define BLURRED 1\n", {"tone", "panorama", "backdrop"}},
};

void effects_clear(Effects *effects) {
    for (Effect effect = 0; effect < EFFECT_COUNT; effect++) {
        glDeleteProgram(effects->programs[effect]);
    }
    glDeleteFramebuffers(1, &effects->framebuffer);
    glDeleteVertexArrays(1, &effects->vertex_array);
}

static bool use(Effects *effects, Effect effect, const Camera *camera, Region tile, Error *error) {
    GLuint *program = &effects->programs[effect];
    if (!*program) {
        const char *const *files = EFFECTS[effect].files;
        Stages stages = {.vertex = {"screen"}, .fragment = {files[0], files[1], files[2]}};
        *program = compile_program(EFFECTS[effect].definitions, &stages, error);
    }
    if (!*program) {
        return false;
    }
    if (!effects->vertex_array) {
        glCreateVertexArrays(1, &effects->vertex_array);
        glCreateFramebuffers(1, &effects->framebuffer);
    }
    glUseProgram(*program);
    glBindVertexArray(effects->vertex_array);
    glViewport(0, 0, tile.width, tile.height);
    glDisable(GL_CULL_FACE);
    Window window = camera_window(camera, tile, 0);
    glUniform4f(0, (float)window.left, (float)window.top, (float)(1 / camera->fx),
                (float)(1 / camera->fy));
    return true;
}

static bool crease_pass(Effects *effects, Effect effect, const Creases *creases, Region from,
                        Region to, GLuint into, Error *error) {
    const Camera *camera = &creases->camera;
    if (!use(effects, effect, camera, camera_region(camera), error)) {
        return false;
    }
    glUniform4i(1, from.x, from.y, from.x + from.width - 1, from.y + from.height - 1);
    glUniform2f(2, (float)creases->radius, camera->orthographic ? 0 : 1);
    glNamedFramebufferTexture(effects->framebuffer, GL_COLOR_ATTACHMENT0, into, 0);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, effects->framebuffer);
    glScissor(to.x, to.y, to.width, to.height);
    glDisable(GL_BLEND);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glNamedFramebufferTexture(effects->framebuffer, GL_COLOR_ATTACHMENT0, 0, 0);
    return true;
}

bool effects_find_creases(Effects *effects, const Target *target, const Creases *creases,
                          Region drawn, Region wanted, Error *error) {
    const GLuint *layers = target->layers;
    glBindTextureUnit(FIRST_LAYER_UNIT, layers[LAYER_DEPTH]);
    glBindTextureUnit(NORMALS_UNIT, layers[LAYER_NORMAL]);
    if (!crease_pass(effects, EFFECT_CREASES, creases, drawn, wanted, layers[LAYER_ID], error)) {
        return false;
    }
    glBindTextureUnit(FIRST_LAYER_UNIT, layers[LAYER_ID]);
    glBindTextureUnit(NORMALS_UNIT, 0);
    return crease_pass(effects, EFFECT_SMOOTH_CREASES, creases, wanted, wanted,
                       layers[LAYER_NORMAL], error);
}

// The widest that would not show even at the nearest point of the ground, or the grid's own.
static double finest_spacing(const Grid *grid, const Camera *camera, double height) {
    double pixel = camera_pixel_size(camera) * (camera->orthographic ? 1 : fabs(height));
    double unit = grid->spacing > 0 ? grid->spacing : 1;
    double spacing = unit * pow(10, floor(log10(LEAST_CELL_PIXELS * pixel / unit)));
    return greater(greater(spacing, grid->spacing), FLT_MIN);
}

static void place_grid(const DrawList *list) {
    const Camera *camera = &list->camera;
    int up = vec3_largest_axis(affine_direction(&camera->pose, list->up)), second = 3 - up;
    const int axes[3] = {0, second, up};
    GLfloat ground[3][3], eye[3];
    for (int i = 0; i < 3; i++) {
        Vec3 axis = camera_direction(camera, AFFINE_IDENTITY.axes[axes[i]]);
        for (int row = 0; row < 3; row++) {
            ground[i][row] = (float)axis.at[row];
        }
        eye[i] = (float)(camera->pose.origin.at[axes[i]] - (i == 2 ? list->grid.height : 0));
    }
    double spacing = finest_spacing(&list->grid, camera, eye[2]);
    double widest = spacing * pow(10, GRID_LEVELS - 1);
    glUniformMatrix3fv(2, 1, GL_FALSE, ground[0]);
    glUniform3fv(3, 1, eye);
    glUniform3f(4, (float)remainder(camera->pose.origin.x, widest),
                (float)remainder(camera->pose.origin.at[second], widest), (float)spacing);
    glUniform3fv(6, 1,
                 second == 1 ? (GLfloat[]){0.4F, 0.72F, 0.33F} : (GLfloat[]){0.3F, 0.52F, 0.9F});
}

static void draw_colors(const DrawList *list) {
    glDepthMask(GL_FALSE);
    target_allow_layers(list->layers, WITH_COLOR);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    target_allow_layers(list->layers, list->layers);
    glDepthMask(GL_TRUE);
}

bool effects_draw_grid(Effects *effects, const DrawList *list, Error *error) {
    const Camera *camera = &list->camera;
    const Grid *grid = &list->grid;
    if (!use(effects, EFFECT_GRID, camera, list->tile, error)) {
        return false;
    }
    glUniform3f(1, (float)camera->near, camera->endless ? FLT_MAX : (float)camera->far,
                camera->orthographic ? 0 : 1);
    glUniform4f(5, (float)grid->color.x, (float)grid->color.y, (float)grid->color.z,
                (float)grid->opacity);
    place_grid(list);
    glEnable(GL_BLEND);
    draw_colors(list);
    return true;
}

bool effects_draw_environment(Effects *effects, Copies *copies, const DrawList *list,
                              Error *error) {
    const Camera *camera = &list->camera;
    const Surroundings *surroundings = &list->surroundings;
    const DevicePanorama *panorama = copies_panorama(copies, surroundings->environment, error);
    Effect effect = surroundings->blur > 0 ? EFFECT_BLURRED_BACKDROP : EFFECT_BACKDROP;
    if (!panorama || !use(effects, effect, camera, list->tile, error)) {
        return false;
    }
    double half_height = camera->height / camera->fy / 2;
    double distance = camera->orthographic ? half_height / tan(radians(ORTHOGRAPHIC_FOV) / 2) : 1;
    glUniform3f(1, (float)distance,
                panorama_brightness(panorama, surroundings->intensity * list->exposure),
                (float)surroundings->blur);
    glUniform3f(2, (float)list->front.x, (float)list->front.y, (float)list->front.z);
    glUniform3f(3, (float)list->up.x, (float)list->up.y, (float)list->up.z);
    panorama_bind(panorama);
    glDisable(GL_BLEND);
    draw_colors(list);
    return true;
}
