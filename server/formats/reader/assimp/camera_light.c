// Turns assimp's cameras and lights into nodes.

#include <assimp/commonMetaData.h>
#include <string.h>

#include "base/json_writer.h"
#include "base/limits.h"
#include "formats/reader/assimp/conversion.h"
#include "formats/reader/placing.h"

Affine conversion_aim(Vec3 eye, Vec3 forward, Vec3 up) {
    Vec3 back = vec3_unit(vec3_scale(forward, -1));
    if (!(vec3_length(back) > 0)) {
        back = VEC3(0, 0, 1);
    }
    Vec3 right = vec3_unit(vec3_cross(up, back));
    if (!(vec3_length(right) > 0)) {
        right = vec3_unit(vec3_cross(fabs(back.y) < 0.5 ? VEC3(0, 1, 0) : VEC3(0, 0, -1), back));
    }
    return (Affine){{right, vec3_cross(back, right), back}, eye};
}

static bool is_length(double value) {
    return value > 0 && value < LIMIT_MAGNITUDE;
}

void conversion_add_camera(Model *model, const struct aiCamera *camera, const char *name,
                           size_t parent) {
    double aspect = is_length(camera->mAspect) ? camera->mAspect : 4.0 / 3;
    double fov = 2 * atan(tan(camera->mHorizontalFOV / 2.0) / aspect) / radians(1);
    double height = 2 * camera->mOrthographicWidth / aspect;
    g_autoptr(GString) fields = g_string_new(NULL);
    if (is_length(height)) {
        json_put_string(fields, "projection", "orthographic");
        json_put_number(fields, "height", height);
    } else if (fov > 0 && fov < 180) {
        json_put_number(fields, "fov", fov);
    } else {
        model_warn(model, "the camera '%s' has no field of view, and is left out", name);
        return;
    }
    if (is_length(camera->mClipPlaneNear)) {
        json_put_number(fields, "near", camera->mClipPlaneNear);
    }
    if (is_length(camera->mClipPlaneFar) && camera->mClipPlaneFar > camera->mClipPlaneNear) {
        json_put_number(fields, "far", camera->mClipPlaneFar);
    }
    Affine pose = conversion_aim(vec3_from_assimp(camera->mPosition),
                                 vec3_from_assimp(camera->mLookAt), vec3_from_assimp(camera->mUp));
    fields_put_affine(fields, &pose);
    model_add(model, "camera", parent, name, fields);
}

typedef struct {
    double decay;
    double share; // of the light that reaches the subject
} Falloff;

// The power of the distance that agrees with the file's polynomial, in value and in slope, at this
// distance. It agrees everywhere if the polynomial has one term.
static Falloff fit_falloff(const struct aiLight *light, double distance) {
    double linear = greater(0, light->mAttenuationLinear) * distance;
    double square = greater(0, light->mAttenuationQuadratic) * distance * distance;
    double sum = greater(0, light->mAttenuationConstant) + linear + square;
    return is_length(sum) ? (Falloff){(linear + 2 * square) / sum, 1 / sum} : (Falloff){0, 1};
}

static void put_cone(const struct aiLight *light, GString *fields) {
    fields_put_cone(fields, light->mAngleInnerCone / radians(2),
                    light->mAngleOuterCone / radians(2));
}

static const char *kind_of(const struct aiLight *light, const char *name, Model *model) {
    switch (light->mType) {
    case aiLightSource_DIRECTIONAL:
        return "directional";
    case aiLightSource_SPOT:
        return "spot";
    case aiLightSource_AMBIENT:
        return "ambient";
    case aiLightSource_POINT:
        return "point";
    default:
        model_warn(model, "the light '%s' has an area or a volume, and becomes a point", name);
        return "point";
    }
}

// Blender starts every scene with a lamp, which then goes out with most of its exports. As a
// scene's only light it would leave half of everything black.
static bool is_left_over(AssimpScene *scene, const struct aiLight *light, const char *name) {
    const struct aiMetadata *metadata = scene->mMetaData;
    bool is_blenders = false;
    for (size_t i = 0; metadata && i < metadata->mNumProperties; i++) {
        const struct aiMetadataEntry *entry = &metadata->mValues[i];
        is_blenders |= entry->mType == AI_AISTRING &&
                       strcmp(metadata->mKeys[i].data, AI_METADATA_SOURCE_GENERATOR) == 0 &&
                       g_str_has_prefix(((const struct aiString *)entry->mData)->data, "Blender");
    }
    return is_blenders && scene->mNumLights == 1 && light->mType == aiLightSource_POINT &&
           (strcmp(name, "Lamp") == 0 || strcmp(name, "Light") == 0);
}

void conversion_add_light(const Conversion *conversion, const struct aiLight *light,
                          const char *name, const Placement *at, Vec3 subject) {
    Model *model = conversion->model;
    if (is_left_over(conversion->scene, light, name)) {
        model_warn(model, "the light '%s' is taken for Blender's default one, and is left out",
                   name);
        return;
    }
    g_autoptr(GString) fields = g_string_new(NULL);
    json_put_string(fields, "kind", kind_of(light, name, model));
    bool is_ambient = light->mType == aiLightSource_AMBIENT;
    struct aiColor3D given = is_ambient ? light->mColorAmbient : light->mColorDiffuse;
    Vec3 color = VEC3(greater(0, given.r), greater(0, given.g), greater(0, given.b));
    double strength = lesser(LIMIT_MAGNITUDE, vec3_largest(color));
    fields_put_color(fields, "color", vec3_scale(color, strength > 0 ? 1 / strength : 0).at);

    Affine pose = conversion_aim(vec3_from_assimp(light->mPosition),
                                 vec3_from_assimp(light->mDirection), VEC3(0, 1, 0));
    fields_put_affine(fields, &pose);
    double distance = vec3_length(vec3_sub(affine_point(&at->world, pose.origin), subject));
    distance = is_length(distance * distance) ? distance : 1;
    Falloff falloff = {0, 1};
    if (!is_ambient && light->mType != aiLightSource_DIRECTIONAL) {
        falloff = fit_falloff(light, distance);
        json_put_number(fields, "decay", falloff.decay);
    }
    // Blender writes watts where these formats have a fraction of white.
    const double glaring = 2;
    strength *= falloff.share;
    if (strength > glaring) {
        model_warn(model, "the light '%s' would white out the model, and is dimmed", name);
        strength = 1;
    }
    json_put_number(fields, "intensity", strength * pow(distance, falloff.decay));
    if (light->mType == aiLightSource_SPOT) {
        put_cone(light, fields);
    }
    model_add(model, "light", at->group, name, fields);
}
