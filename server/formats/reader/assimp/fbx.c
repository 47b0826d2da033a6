// Autodesk FBX, binary or text, from version 7.1 (2011) on.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "formats/reader/assimp/conversion.h"
#include "formats/reader/readers.h"
#include "formats/reader/text.h"

enum { OLDEST_VERSION = 7100, VERSION_OFFSET = 23, HEADER_SEARCH = 4096 };

static const char BINARY_MAGIC[] = "Kaydara FBX Binary  \0\x1A";

static bool is_binary(GBytes *file) {
    size_t size = strlen(BINARY_MAGIC);
    return g_bytes_get_size(file) >= size &&
           memcmp(g_bytes_get_data(file, NULL), BINARY_MAGIC, size) == 0;
}

static bool read_version(GBytes *file, uint32_t *version, Error *error) {
    size_t size = 0;
    const char *data = g_bytes_get_data(file, &size);
    if (!is_binary(file)) {
        g_autofree char *head = g_strndup(size ? data : "", MIN(size, HEADER_SEARCH));
        const char *found = strstr(head, "FBXVersion:");
        *version = found ? (uint32_t)strtoul(found + strlen("FBXVersion:"), NULL, 10) : 0;
        return found ||
               fail(error, ERROR_INVALID, "this is not FBX: it has neither kind of header");
    }
    if (size < VERSION_OFFSET + sizeof *version) {
        return fail(error, ERROR_INVALID, "the file is cut short within the FBX header");
    }
    memcpy(version, data + VERSION_OFFSET, sizeof *version);
    return memcmp(data, BINARY_MAGIC, sizeof BINARY_MAGIC - 1) == 0 ||
           fail(error, ERROR_INVALID,
                "this binary FBX file was saved as text, which replaced its zero bytes");
}

// Whether an object is of this class: the last value of its record, in quotes or after its length.
static bool has_class(GBytes *file, const char *name) {
    g_autoptr(GString) value = g_string_new(NULL);
    if (is_binary(file)) {
        g_string_append_len(value, (const char[]){'S', (char)strlen(name), 0, 0, 0}, 5);
        g_string_append(value, name);
    } else {
        g_string_printf(value, "\"%s\" {", name);
    }
    return memmem(g_bytes_get_data(file, NULL), g_bytes_get_size(file), value->str, value->len);
}

static void warn_of_classes(GBytes *file, Model *model) {
    static const char *const CURVED[] = {"NurbsSurface", "TrimNurbsSurface", "NurbsCurve", "Nurbs",
                                         "Patch"};
    for (size_t i = 0; i < G_N_ELEMENTS(CURVED); i++) {
        if (has_class(file, CURVED[i])) {
            model_warn(model, "%s objects are left out; export them as polygons", CURVED[i]);
        }
    }
    if (has_class(file, "LodGroup")) {
        model_warn(model, "groups of levels of detail show all of their levels at once");
    }
}

// The file's axis that a setting names.
static Vec3 axis_of(AssimpScene *scene, const char *key, const char *sign_key, int fallback) {
    double index = conversion_metadata(scene->mMetaData, key, fallback);
    Vec3 axis = {0};
    axis.at[index >= 0 && index <= 2 ? (int)index : fallback] =
        conversion_metadata(scene->mMetaData, sign_key, 1) < 0 ? -1 : 1;
    return axis;
}

// Y and Z are left for the server to turn. Any other up axis is turned to Y here.
static Affine find_upright(AssimpScene *scene, Model *model) {
    Vec3 up = axis_of(scene, "UpAxis", "UpAxisSign", 1);
    model_set_up(model, up.z > 0 ? "z" : "y");
    Affine upright = AFFINE_IDENTITY;
    if (up.y <= 0 && up.z <= 0) {
        Vec3 front = axis_of(scene, "FrontAxis", "FrontAxisSign", 2);
        Affine frame = conversion_aim(VEC3(0, 0, 0), vec3_scale(front, -1), up);
        affine_invert(&frame, &upright);
    }
    return upright;
}

// A light has its full intensity where its decay starts, and assimp gives it half.
static void mend_lights(AssimpScene *scene) {
    for (size_t i = 0; i < scene->mNumLights; i++) {
        scene->mLights[i]->mAttenuationLinear /= 2;
        scene->mLights[i]->mAttenuationQuadratic /= 2;
    }
}

// assimp has every child inherit its parent's whole matrix, which is one of FBX's three ways.
static void check_inheritance(const struct aiNode *node, Vec3 parent_scale, Model *model) {
    enum { SCALE_AFTER_TURN, WHOLE_MATRIX, NO_SCALE };
    const double slack = 1e-3;
    double way = conversion_metadata(node->mMetaData, "InheritType", WHOLE_MATRIX);
    Affine local = affine_from_assimp(&node->mTransformation);
    Vec3 scale =
        VEC3(vec3_length(local.axes[0]), vec3_length(local.axes[1]), vec3_length(local.axes[2]));
    double largest = vec3_largest(parent_scale),
           least = -vec3_largest(vec3_scale(parent_scale, -1));
    bool turns = local.axes[0].x + local.axes[1].y + local.axes[2].z <
                 (scale.x + scale.y + scale.z) * (1 - slack);
    if ((way == SCALE_AFTER_TURN && turns && least < largest * (1 - slack)) ||
        (way == NO_SCALE && (largest > 1 + slack || least < 1 - slack))) {
        g_autofree char *name = text_name(node->mName.data);
        model_warn(model,
                   "'%s' inherits its parent's scale as a matrix, and not as its InheritType says",
                   name);
    }
    const struct aiNode *above = node->mParent;
    if (strstr(node->mName.data, PIVOT_MARK) || (above && strstr(above->mName.data, PIVOT_MARK))) {
        scale = strstr(node->mName.data, PIVOT_MARK) ? parent_scale : VEC3(1, 1, 1);
    }
    for (size_t i = 0; i < node->mNumChildren; i++) {
        check_inheritance(node->mChildren[i], scale, model);
    }
}

bool fbx_read(const Source *source, Model *model, Error *error) {
    g_autoptr(GBytes) file = text_decode(source->main->bytes);
    uint32_t version = 0;
    if (!read_version(file, &version, error)) {
        return false;
    }
    if (version < OLDEST_VERSION) {
        return fail(error, ERROR_UNSUPPORTED,
                    "this is FBX %u.%u; export it as FBX 7.1 (2011) or later", version / 1000,
                    version / 100 % 10);
    }
    g_autoptr(AssimpScene) scene = assimp_read_and_warn(file, "fbx", model, error);
    if (!scene) {
        return false;
    }
    warn_of_classes(file, model);
    mend_lights(scene);
    check_inheritance(scene->mRootNode, VEC3(1, 1, 1), model);
    Affine upright = find_upright(scene, model);
    double centimeters = conversion_metadata(scene->mMetaData, "UnitScaleFactor", 0);
    conversion_run(&(Conversion){source, model, scene, .upright = &upright,
                                 .meters_per_unit = centimeters / 100});
    return true;
}
