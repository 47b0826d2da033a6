// Turns assimp's materials into appearance fields.

#include <stdlib.h>
#include <string.h>

#include "base/json_writer.h"
#include "base/limits.h"
#include "formats/reader/assimp/conversion.h"
#include "formats/reader/text.h"

// Where 3ds Max's PBR material keeps what assimp has no key for.
#define MAX_PBR_KEY(name) "$raw.3dsMax|main|" name, 0, 0

typedef struct {
    const Conversion *conversion;
    const struct aiMaterial *material;
    const struct aiMesh *mesh;
    GString *fields;
    bool has_uv_set; // the first texture put decides which
    unsigned uv_set;
} Surface;

typedef struct {
    enum aiTextureType type;
    struct aiString path; // empty if there is no such texture
} Map;

static double number_or(const Surface *surface, const char *key, unsigned type, unsigned index,
                        double fallback) {
    ai_real value = 0;
    bool found = aiGetMaterialFloatArray(surface->material, key, type, index, &value,
                                         &(unsigned){1}) == aiReturn_SUCCESS;
    return found && isfinite(value) ? value : fallback;
}

// Black if there is none.
static Vec3 color_of(const Surface *surface, const char *key, unsigned type, unsigned index) {
    struct aiColor4D color = {0};
    aiGetMaterialColor(surface->material, key, type, index, &color);
    Vec3 rgb = VEC3(color.r, color.g, color.b);
    return vec3_is_finite(rgb) ? rgb : VEC3(0, 0, 0);
}

// The texture of the first type if there is one, else that of the second.
static Map find_map(const Surface *surface, enum aiTextureType first, enum aiTextureType second) {
    Map map = {first};
    aiGetMaterialString(surface->material, AI_MATKEY_TEXTURE(first, 0), &map.path);
    if (map.path.length == 0) {
        map.type = second;
        aiGetMaterialString(surface->material, AI_MATKEY_TEXTURE(second, 0), &map.path);
    }
    return map;
}

// assimp names a texture that the file holds by "*" and its index, or by the path that it had.
static GBytes *embedded_image(const Conversion *conversion, const char *path) {
    GBytes *bytes = conversion->images ? g_hash_table_lookup(conversion->images, path) : NULL;
    for (size_t i = 0; !bytes && i < conversion->scene->mNumTextures; i++) {
        const struct aiTexture *texture = conversion->scene->mTextures[i];
        bool is_named = *path == '*' ? strtoul(path + 1, NULL, 10) == i
                                     : strcmp(path, texture->mFilename.data) == 0;
        if (is_named && texture->mHeight == 0 && texture->mWidth > 0) {
            return g_bytes_new(texture->pcData, texture->mWidth);
        }
    }
    return bytes ? g_bytes_ref(bytes) : NULL;
}

static const char *add_image(const Conversion *conversion, const char *path) {
    const char *alias = conversion->names ? g_hash_table_lookup(conversion->names, path) : NULL;
    g_autofree char *name = text_name(alias ? alias : path);
    g_autoptr(GBytes) bytes = embedded_image(conversion, path);
    const Source *source = conversion->source;
    return bytes ? model_add_image(conversion->model, bytes, name)
                 : source_add_image(source, source->main, name, conversion->model);
}

static void put_wrap(GString *fields, const char *key, double mode) {
    if (mode != aiTextureMapMode_Wrap) {
        json_put_string(fields, key, mode == aiTextureMapMode_Mirror ? "mirror" : "clamp");
    }
}

static void put_uv_transform(const Surface *surface, enum aiTextureType type) {
    enum { OFFSET_U, OFFSET_V, SCALE_U, SCALE_V, ROTATION, COUNT };
    ai_real parts[COUNT] = {[SCALE_U] = 1, [SCALE_V] = 1};
    aiGetMaterialFloatArray(surface->material, AI_MATKEY_UVTRANSFORM(type, 0), parts,
                            &(unsigned){COUNT});
    // V runs the other way in a scene.
    double offset[2] = {parts[OFFSET_U], 1.0 - parts[SCALE_V] - parts[OFFSET_V]};
    double scale[2] = {parts[SCALE_U], parts[SCALE_V]};
    double change = fabs(offset[0]) + fabs(offset[1]) + fabs(scale[0] - 1) + fabs(scale[1] - 1);
    if (change > 0 && change < LIMIT_MAGNITUDE) {
        json_put_numbers(surface->fields, "offset", offset, 2);
        json_put_numbers(surface->fields, "scale", scale, 2);
    }
    if (parts[ROTATION] != 0) {
        model_warn(surface->conversion->model, "the rotation of textures is left out");
    }
}

static bool choose_uv_set(Surface *surface, const char *key, enum aiTextureType type) {
    double wanted = number_or(surface, AI_MATKEY_UVWSRC(type, 0), 0);
    bool exists = wanted >= 0 && wanted < AI_MAX_NUMBER_OF_TEXTURECOORDS &&
                  surface->mesh->mTextureCoords[(unsigned)wanted];
    unsigned set = exists ? (unsigned)wanted : 0;
    if (!surface->mesh->mTextureCoords[set]) {
        model_warn(surface->conversion->model, "textures are left out of shapes that have no UVs");
        return false;
    }
    if (surface->has_uv_set && set != surface->uv_set) {
        model_warn(surface->conversion->model, "%s is left out where it uses a second UV set", key);
        return false;
    }
    surface->uv_set = set;
    return true;
}

static bool put_map(Surface *surface, const char *key, const Map *map) {
    if (map->path.length == 0 || !choose_uv_set(surface, key, map->type)) {
        return false;
    }
    const char *asset = add_image(surface->conversion, map->path.data);
    if (!asset) {
        return false;
    }
    surface->has_uv_set = true;
    GString *fields = surface->fields;
    json_open_object(fields, key);
    json_put_string(fields, "asset", asset);
    put_wrap(fields, "wrap_u", number_or(surface, AI_MATKEY_MAPPINGMODE_U(map->type, 0), 0));
    put_wrap(fields, "wrap_v", number_or(surface, AI_MATKEY_MAPPINGMODE_V(map->type, 0), 0));
    put_uv_transform(surface, map->type);
    json_close_object(fields);
    if (aiGetMaterialTextureCount(surface->material, map->type) > 1) {
        model_warn(surface->conversion->model, "of layered textures, only the first is kept");
    }
    return true;
}

static void warn_of_other_maps(const Surface *surface) {
    static const char *const OTHERS[] = {[aiTextureType_SPECULAR] = "specular",
                                         [aiTextureType_AMBIENT] = "ambient",
                                         [aiTextureType_HEIGHT] = "bump",
                                         [aiTextureType_SHININESS] = "shininess",
                                         [aiTextureType_DISPLACEMENT] = "displacement",
                                         [aiTextureType_LIGHTMAP] = "ambient",
                                         [aiTextureType_REFLECTION] = "reflection",
                                         [aiTextureType_METALNESS] = "metalness",
                                         [aiTextureType_DIFFUSE_ROUGHNESS] = "roughness"};
    for (size_t type = 0; type < G_N_ELEMENTS(OTHERS); type++) {
        if (OTHERS[type] && aiGetMaterialTextureCount(surface->material, type) > 0) {
            model_warn(surface->conversion->model, "%s textures are left out", OTHERS[type]);
        }
    }
}

// In these formats a texture stands in for its colour, where in a scene it multiplies it.
static void put_base(Surface *surface, const Map *map, Vec3 color, bool takes_maps) {
    Model *model = surface->conversion->model;
    bool has_texture = takes_maps && put_map(surface, "texture", map);
    if (!has_texture && (map->path.length == 0 || vec3_largest(color) > 0)) {
        fields_put_color(surface->fields, "color", color.at);
    }
    Map alpha = find_map(surface, aiTextureType_OPACITY, aiTextureType_OPACITY);
    if (has_texture && strcmp(alpha.path.data, map->path.data) == 0) {
        json_put_string(surface->fields, "alpha_mode", "blend");
    } else if (alpha.path.length > 0 && strcmp(alpha.path.data, map->path.data) != 0) {
        model_warn(model, "opacity textures are left out, unless they are the colour texture too");
    }
    // Exporters disagree on which end of the scale is opaque, but nobody means to be invisible.
    double opacity = number_or(surface, AI_MATKEY_OPACITY, 1);
    if (opacity <= 0 && alpha.path.length == 0) {
        model_warn(model, "materials that say they are wholly transparent are taken as opaque");
    } else if (opacity > 0 && opacity < 1) {
        json_put_number(surface->fields, "opacity", opacity);
    }
}

static void put_shading(const Surface *surface, double model) {
    GString *fields = surface->fields;
    double metallic = number_or(surface, AI_MATKEY_METALLIC_FACTOR,
                                number_or(surface, MAX_PBR_KEY("metalness"), NAN));
    if (!isnan(metallic)) {
        double roughness = number_or(surface, MAX_PBR_KEY("roughness"),
                                     number_or(surface, AI_MATKEY_ROUGHNESS_FACTOR, 0.5));
        json_put_number(fields, "metallic", CLAMP(metallic, 0, 1));
        json_put_number(fields, "roughness", CLAMP(roughness, 0, 1));
        return;
    }
    // An exponent under 1 would spread the highlight over the whole surface; it stands for none.
    double shininess = number_or(surface, AI_MATKEY_SHININESS, 0);
    bool shines = shininess >= 1 && model != aiShadingMode_Gouraud;
    double strength = shines ? number_or(surface, AI_MATKEY_SHININESS_STRENGTH, 1) : 0;
    json_put_string(fields, "shading", "phong");
    fields_put_color(fields, "specular",
                     vec3_scale(color_of(surface, AI_MATKEY_COLOR_SPECULAR), strength).at);
    if (shines) {
        json_put_number(fields, "shininess", lesser(shininess, 10000));
    }
}

static void put_lit_surface(Surface *surface, const Map *glow_map, Vec3 glow, double model) {
    Map normals = find_map(surface, aiTextureType_NORMAL_CAMERA, aiTextureType_NORMALS);
    Map shade = find_map(surface, aiTextureType_AMBIENT_OCCLUSION, aiTextureType_AMBIENT_OCCLUSION);
    put_map(surface, "normal_texture", &normals);
    put_map(surface, "occlusion_texture", &shade);
    if (put_map(surface, "emissive_texture", glow_map)) {
        fields_put_color(surface->fields, "emissive", VEC3(1, 1, 1).at);
    } else if (glow_map->path.length == 0 && vec3_largest(glow) > 0) {
        fields_put_color(surface->fields, "emissive", glow.at);
    }
    put_shading(surface, model);
    if (number_or(surface, AI_MATKEY_ENABLE_WIREFRAME, 0) != 0) {
        json_put_string(surface->fields, "draw", "lines");
    }
    warn_of_other_maps(surface);
}

unsigned conversion_put_material(const Conversion *conversion, const struct aiMesh *mesh,
                                 ShapeKind kind, GString *fields) {
    if (mesh->mMaterialIndex >= conversion->scene->mNumMaterials) {
        return 0;
    }
    Surface surface = {conversion, conversion->scene->mMaterials[mesh->mMaterialIndex], mesh,
                       fields};
    struct aiString raw_name = {0};
    aiGetMaterialString(surface.material, AI_MATKEY_NAME, &raw_name);
    // assimp makes up a material for meshes that have none. A real one may have the first name too.
    bool is_bare = isnan(number_or(&surface, AI_MATKEY_COLOR_EMISSIVE, NAN));
    if ((is_bare && !strcmp(raw_name.data, AI_DEFAULT_MATERIAL_NAME)) ||
        !strcmp(raw_name.data, NO_MATERIAL)) {
        return 0;
    }
    g_autofree char *name = text_name(raw_name.data);
    fields_put_material_name(fields, name);

    Map base_map = find_map(&surface, aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE);
    Map glow_map = find_map(&surface, aiTextureType_EMISSION_COLOR, aiTextureType_EMISSIVE);
    Vec3 glow = color_of(&surface, AI_MATKEY_COLOR_EMISSIVE);
    double model = number_or(&surface, AI_MATKEY_SHADING_MODEL, aiShadingMode_Phong);
    if (model == aiShadingMode_NoShading) {
        put_base(&surface, glow_map.path.length ? &glow_map : &base_map, glow, kind == SHAPE_MESH);
        json_put_string(fields, "shading", "unlit");
        return surface.uv_set;
    }
    bool has_base = !isnan(number_or(&surface, AI_MATKEY_BASE_COLOR, NAN));
    put_base(&surface, &base_map,
             has_base ? color_of(&surface, AI_MATKEY_BASE_COLOR)
                      : color_of(&surface, AI_MATKEY_COLOR_DIFFUSE),
             kind == SHAPE_MESH);
    if (kind == SHAPE_MESH) {
        put_lit_surface(&surface, &glow_map, glow, model);
    }
    return surface.uv_set;
}
