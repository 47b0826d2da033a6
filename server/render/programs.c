#include "render/programs.h"

#include <string.h>
#include <xxhash.h>

#include "draw/cull.h"
#include "render/compile.h"

// Member, and its name in the shaders.
#define FEATURE_TABLE(X)                                                                           \
    X(topology, TOPOLOGY)                                                                          \
    X(shading, SHADING)                                                                            \
    X(alpha_mode, ALPHA_MODE)                                                                      \
    X(maps, MAPS)                                                                                  \
    X(second_uv_maps, SECOND_UV_MAPS)                                                              \
    X(vertex_opacities, VERTEX_OPACITIES)                                                          \
    X(vertex_colors, VERTEX_COLORS)                                                                \
    X(orthographic, ORTHOGRAPHIC)                                                                  \
    X(section_planes, SECTION_PLANES)                                                              \
    X(cap, CAP)                                                                                    \
    X(two_layers, TWO_LAYERS)                                                                      \
    X(round_ends, ROUND_ENDS)                                                                      \
    X(back_faces, BACK_FACES)                                                                      \
    X(highlights, HIGHLIGHTS)                                                                      \
    X(own_ambient, OWN_AMBIENT)                                                                    \
    X(glows, GLOWS)                                                                                \
    X(clearcoat, CLEARCOAT)                                                                        \
    X(sheen, SHEEN)                                                                                \
    X(glass, GLASS)                                                                                \
    X(anisotropic_maps, ANISOTROPIC_MAPS)                                                          \
    X(smooth_mask, SMOOTH_MASK)                                                                    \
    X(panorama, PANORAMA)                                                                          \
    X(fog, FOG)                                                                                    \
    X(layers, LAYERS)                                                                              \
    X(shadow_maps, SHADOW_MAPS)                                                                    \
    X(creases, CREASES)                                                                            \
    X(carried, CARRIED)                                                                            \
    X(studio, STUDIO)                                                                              \
    X(first_lights, FIRST_LIGHTS)                                                                  \
    X(directional_lights, DIRECTIONAL_LIGHTS)                                                      \
    X(more_lights, MORE_LIGHTS)

typedef struct {
#define FEATURE_MEMBER(member, name) uint8_t member;
    FEATURE_TABLE(FEATURE_MEMBER)
#undef FEATURE_MEMBER
} Features;

typedef struct {
    Features features; // first, since it is also the key
    GLuint name;
    GList place;
} Variant;

struct Programs {
    GHashTable *variants; // a set, which owns them
    GQueue by_use;        // the one last used first
    size_t most;
    bool software;
};

// Carried constants (see common.glsl) cost a little for each triangle, and save for each pixel.
static bool carrying_pays(const DrawList *list) {
    enum { PIXELS_A_TRIANGLE = 8 };
    return list->triangles * PIXELS_A_TRIANGLE < region_area(list->region);
}

static Shading shading_of(const DrawState *state) {
    return state->topology == TOPOLOGY_TRIANGLES && state->layers & WITH_COLOR
               ? (Shading)state->material->appearance.shading
               : SHADING_UNLIT;
}

static bool is_black(const double color[3]) {
    return color[0] == 0 && color[1] == 0 && color[2] == 0;
}

const Texture *texture_in_use(const DrawState *state, TextureSlot slot) {
    const Appearance *appearance = &state->material->appearance;
    bool read = slot == TEXTURE_COLOR
                    ? state->layers & WITH_COLOR || state->alpha_mode == ALPHA_MASK
                    : appearance_reads(appearance, shading_of(state), slot);
    const Texture *texture = read ? appearance->textures[slot] : NULL;
    VertexFormat set = texture && texture->sampling.uv_set ? VERTEX_UV2 : VERTEX_UV;
    return state->vertex_format & set ? texture : NULL;
}

bool is_glass(const DrawState *state) {
    return state->alpha_mode == ALPHA_BLEND &&
           appearance_reads(&state->material->appearance, shading_of(state), TEXTURE_TRANSMISSION);
}

// Glass is blended whatever its mode, which still says what its alpha does.
static AlphaMode alpha_mode_of(const DrawState *state) {
    return is_glass(state) ? appearance_alpha_mode(&state->material->appearance,
                                                   state->vertex_format & VERTEX_OPACITY)
                           : (AlphaMode)state->alpha_mode;
}

// A CPU takes several times as long over it, which only the colours repay.
static bool is_anisotropic(const Texture *texture, TextureSlot slot, bool software) {
    return texture && texture->sampling.mipmaps && texture->sampling.filter == FILTER_LINEAR &&
           (slot == TEXTURE_COLOR || !software);
}

static Features features_of(const DrawList *list, const DrawState *state, bool software) {
    const Appearance *appearance = &state->material->appearance;
    bool colored = state->layers & WITH_COLOR;
    Features features = {
        .topology = state->topology,
        .shading = shading_of(state),
        .alpha_mode = alpha_mode_of(state),
        .smooth_mask = list->antialiased && alpha_mode_of(state) == ALPHA_MASK,
        .layers = state->layers,
        .vertex_colors = colored && state->vertex_format & VERTEX_COLOR,
        .vertex_opacities =
            state->vertex_format & VERTEX_OPACITY && state->alpha_mode != ALPHA_OPAQUE,
        .orthographic = list->camera.orthographic,
        .section_planes = state->cut ? list->section->count : 0,
        .cap = state->cap != 0,
        .two_layers = state->two_layers,
        .round_ends =
            state->topology == TOPOLOGY_LINES && line_has_round_ends(appearance->line_width),
        .fog = colored ? (uint8_t)appearance->fog.mode : FOG_NONE,
    };
    for (int slot = 0; slot < TEXTURE_SLOT_COUNT; slot++) {
        const Texture *texture = texture_in_use(state, slot);
        features.maps |= texture ? 1 << slot : 0;
        features.anisotropic_maps |=
            list->antialiased && is_anisotropic(texture, slot, software) ? 1 << slot : 0;
        features.second_uv_maps |= texture && texture->sampling.uv_set ? 1 << slot : 0;
    }
    if (features.shading == SHADING_UNLIT) {
        return features;
    }
    const Lighting *lighting = &list->lightings.items[state->lighting];
    bool phong = features.shading == SHADING_PHONG;
    features.back_faces = state->cull != CULL_BACK;
    features.highlights = phong && !is_black(appearance->specular);
    features.own_ambient = phong && appearance->ambient[0] != AUTOMATIC;
    features.glows = !is_black(appearance->emissive);
    features.carried = software && carrying_pays(list);
    features.shadow_maps = list->shadow_maps;
    features.creases = list->creases && state->alpha_mode != ALPHA_BLEND && !state->on_top;
    features.clearcoat = appearance_reads(appearance, features.shading, TEXTURE_CLEARCOAT);
    features.sheen = appearance_reads(appearance, features.shading, TEXTURE_SHEEN);
    features.glass = is_glass(state);
    features.panorama = list->surroundings.environment != NULL;
    features.studio = list->studio;
    features.first_lights = MIN(lighting->lights.count, FIRST_LIGHT_COUNT);
    features.directional_lights = MIN(lighting->directional_count, FIRST_LIGHT_COUNT);
    features.more_lights = lighting->lights.count > FIRST_LIGHT_COUNT;
    return features;
}

static char *preamble_of(const Features *features) {
    GString *text = g_string_new(NULL);
#define FEATURE_DEFINITION(member, name)                                                           \
    g_string_append_printf(text, "#define " #name " %d\n", features->member);
    FEATURE_TABLE(FEATURE_DEFINITION)
#undef FEATURE_DEFINITION
    return g_string_free(text, FALSE);
}

static GLuint build(const Features *features, Error *error) {
    g_autofree char *preamble = preamble_of(features);
    Stages stages = {.vertex = {"common", "section", "vertex"},
                     .fragment = {"common", "section", "layers", "data", "tone", "maps"}};
    const char **next = stages.fragment + 6;
    if (features->shading != SHADING_UNLIT) {
        *next++ = "aids";
        *next++ = features->panorama ? "panorama" : "studio";
        *next++ = "reflection";
        *next++ = "lighting";
    }
    *next = "fragment";
    if (features->topology == TOPOLOGY_LINES) {
        stages.geometry[0] = "common";
        stages.geometry[1] = "widen_lines";
    }
    return compile_program(preamble, &stages, error);
}

static guint hash_features(const void *features) {
    return (guint)XXH3_64bits(features, sizeof(Features));
}

static gboolean same_features(const void *a, const void *b) {
    return memcmp(a, b, sizeof(Features)) == 0;
}

static void variant_free(void *variant) {
    glDeleteProgram(((Variant *)variant)->name);
    g_free(variant);
}

Programs *programs_new(bool software, size_t most) {
    Programs *programs = g_new(Programs, 1);
    *programs = (Programs){g_hash_table_new_full(hash_features, same_features, variant_free, NULL),
                           .most = most, .software = software};
    return programs;
}

void programs_free(Programs *programs) {
    g_hash_table_unref(programs->variants);
    g_free(programs);
}

GLuint programs_get(Programs *programs, const DrawList *list, const DrawState *state,
                    Error *error) {
    Features features = features_of(list, state, programs->software);
    Variant *variant = g_hash_table_lookup(programs->variants, &features);
    if (variant) {
        g_queue_unlink(&programs->by_use, &variant->place);
    } else {
        GLuint name = build(&features, error);
        if (!name) {
            return 0;
        }
        variant = g_new(Variant, 1);
        *variant = (Variant){features, name, {variant}};
        g_hash_table_add(programs->variants, variant);
    }
    g_queue_push_head_link(&programs->by_use, &variant->place);
    return variant->name;
}

void programs_trim(Programs *programs) {
    while (programs->by_use.length > programs->most) {
        g_hash_table_remove(programs->variants, g_queue_pop_tail_link(&programs->by_use)->data);
    }
}
