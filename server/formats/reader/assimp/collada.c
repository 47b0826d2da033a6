// COLLADA 1.4 and 1.5. assimp gets a tidy copy, and its cameras and lights are mended afterwards.

#include "formats/reader/assimp/collada.h"

#include <string.h>

#include "formats/reader/assimp/conversion.h"
#include "formats/reader/readers.h"

xmlNode *collada_follow(const Collada *collada, const xmlNode *element, const char *attribute) {
    const char *url = xml_attribute(element, attribute);
    return url && *url == '#' ? g_hash_table_lookup(collada->elements, url + 1) : NULL;
}

static double number_in(const char *text, double fallback) {
    g_autofree char *pointed = g_strdelimit(g_strdup(text ? text : ""), ",", '.');
    char *end = NULL;
    double value = g_ascii_strtod(pointed, &end);
    return end == pointed || !isfinite(value) ? fallback : value;
}

double collada_number(const xmlNode *top, const char *name, double fallback) {
    return number_in(xml_text(xml_find(top, name)), fallback);
}

// The common description of the camera or light that the node with this id holds.
static xmlNode *technique_of(const Collada *collada, const char *id, const char *instance) {
    xmlNode *node = g_hash_table_lookup(collada->elements, id);
    return xml_find(collada_follow(collada, xml_child(node, instance), "url"), "technique_common");
}

static float as_float(double value) {
    return (float)CLAMP(value, 0, G_MAXFLOAT);
}

// assimp reads no camera that lacks a name or is orthographic, and no yfov without an aspect ratio.
static void mend_camera(const Collada *collada, struct aiCamera *camera) {
    xmlNode *optics = technique_of(collada, camera->mName.data, "instance_camera");
    bool is_flat = xml_child(optics, "orthographic");
    double vertical = collada_number(optics, is_flat ? "ymag" : "yfov", 0);
    double extent = vertical > 0 ? vertical : collada_number(optics, is_flat ? "xmag" : "xfov", 0);
    camera->mAspect = vertical > 0 ? 1 : as_float(collada_number(optics, "aspect_ratio", 1));
    camera->mOrthographicWidth = is_flat ? as_float(extent) : 0;
    camera->mHorizontalFOV = as_float(radians(extent));
    camera->mClipPlaneNear = as_float(collada_number(optics, "znear", 0));
    camera->mClipPlaneFar = as_float(collada_number(optics, "zfar", 0));
}

// The falloff angle is where a spot light ends. assimp takes it for where it starts to fade.
static void mend_light(const Collada *collada, struct aiLight *light) {
    xmlNode *spot = xml_child(technique_of(collada, light->mName.data, "instance_light"), "spot");
    double cone = radians(CLAMP(collada_number(spot, "falloff_angle", 180), 0, 180));
    double exponent = greater(0, collada_number(spot, "falloff_exponent", 0));
    // It is cos^exponent of the angle from its axis, which is near enough to full down to this.
    const double nearly_full = 0.9;
    light->mAngleOuterCone = (float)cone;
    light->mAngleInnerCone =
        (float)(exponent > 0 ? 2 * acos(pow(nearly_full, 1 / exponent)) : cone);
}

static bool has_linear_keys(const Collada *collada) {
    static const char *const OTHERS[] = {"BEZIER", "STEP", "HERMITE", "CARDINAL", "BSPLINE"};
    XML_EACH_CHILD (library, collada->root, "library_animations") {
        XML_EACH_BELOW (names, library, "Name_array") {
            for (size_t i = 0; i < G_N_ELEMENTS(OTHERS); i++) {
                if (strstr(xml_text(names), OTHERS[i])) {
                    return false;
                }
            }
        }
    }
    return true;
}

static AssimpScene *read_copy(xmlDoc *document, Model *model, Error *error) {
    xmlChar *text = NULL;
    int size = 0;
    xmlDocDumpMemoryEnc(document, &text, &size, "UTF-8");
    if (!text) {
        error_set(error, ERROR_LIMIT, "the COLLADA file is too large");
        return NULL;
    }
    g_autoptr(GBytes) copy = g_bytes_new_with_free_func(text, (size_t)size, xmlFree, text);
    return assimp_read_and_warn(copy, "dae", model, error);
}

static void convert(const Collada *collada, const Source *source, AssimpScene *scene) {
    for (size_t i = 0; i < scene->mNumCameras; i++) {
        mend_camera(collada, scene->mCameras[i]);
    }
    for (size_t i = 0; i < scene->mNumLights; i++) {
        mend_light(collada, scene->mLights[i]);
    }
    xmlNode *asset = xml_child(collada->root, "asset");
    char up = g_ascii_toupper(*xml_text(xml_child(asset, "up_axis")));
    const Affine x_to_y = {{VEC3(0, 1, 0), VEC3(-1, 0, 0), VEC3(0, 0, 1)}};
    model_set_up(collada->model, up == 'Z' ? "z" : "y");
    conversion_run(&(Conversion){
        source,
        collada->model,
        scene,
        .upright = up == 'X' ? &x_to_y : NULL,
        .meters_per_unit = number_in(xml_attribute(xml_child(asset, "unit"), "meter"), 1),
        .names = collada->names,
        .images = collada->images,
        .has_linear_keys = has_linear_keys(collada),
    });
}

bool collada_read(const Source *source, Model *model, Error *error) {
    g_autoptr(xmlDoc) document = xml_read(source->main->bytes, "COLLADA", "COLLADA", error);
    if (!document) {
        return false;
    }
    g_autoptr(GHashTable) elements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) images =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    Collada collada = {model, xmlDocGetRootElement(document), elements, names, images};
    if (!collada_tidy_structure(&collada, error)) {
        return false;
    }
    collada_tidy_materials(&collada);
    g_autoptr(AssimpScene) scene = read_copy(document, model, error);
    if (scene) {
        convert(&collada, source, scene);
    }
    return scene != NULL;
}
