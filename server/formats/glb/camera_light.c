// Writes cameras, and lights as KHR_lights_punctual has them.
#include <float.h>

#include "formats/glb/writer.h"
#include "image/color.h"
#include "scene/nodes/camera.h"
#include "scene/nodes/light.h"

// glTF wants a width, where a view takes that from its own shape.
#define ORTHOGRAPHIC_ASPECT (16.0 / 9)
// glTF has no automatic planes. At this share of the scene's size, 24 bits of depth are enough.
#define NEAR_SHARE 5e-4

static double number_in(const Stop *stop, size_t field) {
    return field_value(stop->fields, field)->number;
}

// A tiny number would be 0 to a reader that uses floats, and glTF forbids that.
static double positive(double number) {
    return greater(number, FLT_MIN);
}

static void put_orthographic(GString *out, const Stop *stop, double scene_size) {
    double near = number_in(stop, CAMERA_NEAR), far = number_in(stop, CAMERA_FAR);
    double half_height = positive(number_in(stop, CAMERA_HEIGHT) / 2);
    json_put_number(out, "xmag", half_height * ORTHOGRAPHIC_ASPECT);
    json_put_number(out, "ymag", half_height);
    json_put_number(out, "znear", near);
    json_put_number(out, "zfar", far > 0 ? far : 2 * (near + scene_size));
}

static void put_field_of_view(GString *out, const Stop *stop) {
    const Intrinsics *given = camera_node_intrinsics(stop->fields);
    if (!given) {
        json_put_number(out, "yfov", positive(radians(number_in(stop, CAMERA_FOV))));
        return;
    }
    Intrinsics lens = *given;
    if (lens.height == 0) {
        // A real camera's principal point is near the middle of its picture.
        lens.width = greater(1, fabs(2 * lens.cx + 1));
        lens.height = greater(1, fabs(2 * lens.cy + 1));
    }
    json_put_number(out, "yfov", positive(radians(intrinsics_fov(&lens))));
    json_put_number(out, "aspectRatio", lens.width / lens.fx / (lens.height / lens.fy));
}

static void put_perspective(GString *out, const Stop *stop, double scene_size) {
    double near = number_in(stop, CAMERA_NEAR), far = number_in(stop, CAMERA_FAR);
    put_field_of_view(out, stop);
    near =
        positive(near > 0 ? near : NEAR_SHARE * (far > 0 ? lesser(far, scene_size) : scene_size));
    json_put_number(out, "znear", near);
    if (far > 0) {
        json_put_number(out, "zfar", far > near ? far : 2 * near);
    }
}

void glb_put_camera(Writer *writer, const Stop *stop) {
    int projection = field_value(stop->fields, CAMERA_PROJECTION)->choice;
    const char *type = CAMERA_FIELD(CAMERA_PROJECTION)->choices[projection];
    double size = writer->source->size > 0 ? lesser(writer->source->size, LIMIT_MAGNITUDE) : 1;
    g_autoptr(GString) camera = g_string_new("{");
    json_put_string(camera, "name", glb_name(stop->fields, stop->id));
    json_put_string(camera, "type", type);
    json_open_object(camera, type);
    (projection == PROJECTION_ORTHOGRAPHIC ? put_orthographic : put_perspective)(camera, stop,
                                                                                 size);
    json_close_object(camera);
    glb_put_index(writer->file.node_text, "camera", glb_add(&writer->file, GLB_CAMERAS, camera));
}

// The inner angle must be less than the outer, even as floats.
static void put_cone(GString *light, const Stop *stop) {
    double outer = positive(radians(number_in(stop, LIGHT_OUTER_ANGLE)));
    double inner = radians(number_in(stop, LIGHT_INNER_ANGLE));
    json_open_object(light, "spot");
    json_put_number(light, "innerConeAngle", lesser(inner, outer * (1 - 1e-6)));
    json_put_number(light, "outerConeAngle", outer);
    json_close_object(light);
}

void glb_put_light(Writer *writer, const Stop *stop) {
    int kind = field_value(stop->fields, LIGHT_KIND)->choice;
    if (kind == LAMP_AMBIENT) {
        return;
    }
    double color[3];
    for (int i = 0; i < 3; i++) {
        color[i] = lesser(1, color_to_linear(field_value(stop->fields, LIGHT_COLOR)->color.rgb[i]));
    }
    g_autoptr(GString) light = g_string_new("{");
    json_put_string(light, "name", glb_name(stop->fields, stop->id));
    json_put_string(light, "type", node_type_field(&TYPE_LIGHT, LIGHT_KIND)->choices[kind]);
    json_put_numbers(light, "color", color, 3);
    // Intensity 1 shows a matte surface in its own colour, which takes pi lux.
    bool on = field_value(stop->fields, LIGHT_ON)->boolean;
    double intensity = M_PI * number_in(stop, LIGHT_INTENSITY) * stop->gain;
    json_put_number(light, "intensity", on ? lesser(intensity, LIMIT_MAGNITUDE) : 0);
    if (kind != LAMP_DIRECTIONAL && number_in(stop, LIGHT_RANGE) > 0) {
        json_put_number(light, "range", number_in(stop, LIGHT_RANGE));
    }
    if (kind == LAMP_SPOT) {
        put_cone(light, stop);
    }
    GlbFile *file = &writer->file;
    glb_open_extension(file, file->node_text, GLB_PUNCTUAL_LIGHTS);
    glb_put_index(file->node_text, "light", glb_add(file, GLB_LIGHTS, light));
    glb_close_extension(file->node_text);
}
