// Turns cameras and KHR_lights_punctual lights into nodes.

#include <string.h>

#include "base/json_writer.h"
#include "formats/reader/gltf.h"

// False if the camera could show nothing.
static bool put_lens(Part camera, GString *fields) {
    const char *type = part_string(camera, "type", "");
    Part lens = part_object(camera, type);
    double near = part_number(lens, "znear", 0), far = part_number(lens, "zfar", 0);
    if (near > 0) {
        json_put_number(fields, "near", near);
    }
    if (far > greater(near, 0)) {
        json_put_number(fields, "far", far);
    }
    if (strcmp(type, "orthographic") == 0) {
        double height = 2 * fabs(part_number(lens, "ymag", 0));
        json_put_string(fields, "projection", "orthographic");
        json_put_number(fields, "height", height);
        return height > 0;
    }
    double fov = part_number(lens, "yfov", 0) / radians(1);
    json_put_number(fields, "fov", fov);
    return fov > 0 && fov < 180;
}

void gltf_add_camera(Gltf *gltf, Part camera, size_t parent) {
    g_autoptr(GString) fields = g_string_new(NULL);
    if (put_lens(camera, fields)) {
        model_add(gltf->model, "camera", parent, part_string(camera, "name", NULL), fields);
    } else {
        model_warn(gltf->model, "cameras[%zu] has no field of view, and is left out", camera.index);
    }
}

static void put_cone(Part spot, GString *fields) {
    fields_put_cone(fields, part_number(spot, "innerConeAngle", 0) / radians(1),
                    part_number(spot, "outerConeAngle", M_PI / 4) / radians(1));
}

void gltf_add_light(Gltf *gltf, Part light, size_t parent) {
    static const char *const KINDS[] = {"directional", "point", "spot", NULL};
    const char *kind = part_string(light, "type", "");
    if (!g_strv_contains(KINDS, kind)) {
        model_warn(gltf->model, "lights of the type '%s' are left out", kind);
        return;
    }
    g_autoptr(GString) fields = g_string_new(NULL);
    json_put_string(fields, "kind", kind);
    double color[3];
    if (part_numbers(light, "color", color, 3)) {
        gltf_put_color(fields, "color", color);
    }
    // It takes pi lux to show a matte surface in its own colour, which is intensity 1 in a scene.
    json_put_number(fields, "intensity", greater(part_number(light, "intensity", 1), 0) / M_PI);
    double range = part_number(light, "range", 0);
    if (range > 0 && strcmp(kind, "directional") != 0) {
        json_put_number(fields, "range", range);
    }
    if (strcmp(kind, "spot") == 0) {
        put_cone(part_object(light, "spot"), fields);
    }
    model_add(gltf->model, "light", parent, part_string(light, "name", NULL), fields);
}
