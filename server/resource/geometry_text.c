#include <string.h>
#include <xxhash.h>

#include "geometry/mesh_builder.h"
#include "resource/demand.h"
#include "resource/geometry_making.h"

enum { PLATE_CORNERS = 4, PLATE_SHADE = 32 };

static const ResourceKind TEXT = {sizeof(Geometry), geometry_clear};

static void add_glyph(MeshBuilder *builder, const PlacedGlyph *glyph) {
    const Mesh *mesh = glyph->mesh;
    uint32_t first = builder_vertex_count(builder);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        Vec3 at = vec3_add(vec3_from_floats(mesh->positions + i * 3), VEC3(glyph->x, glyph->y, 0));
        builder_add_vertex(builder, at, vec3_from_floats(mesh->normals + i * 3), 0, 0);
    }
    for (size_t i = 0; i < mesh->element_count * 3; i++) {
        list_push(&builder->indices, first + mesh->indices[i]);
    }
}

static void add_plate(MeshBuilder *builder) {
    static const double MARGIN = 0.4, SETBACK = 0.05; // in ems
    Mesh letters = builder_finish(builder);
    Box box = mesh_bounds(&letters, NULL, NULL);
    double xs[] = {box.min.x - MARGIN, box.max.x + MARGIN};
    double ys[] = {box.min.y - MARGIN, box.max.y + MARGIN};
    uint32_t first = builder_vertex_count(builder);
    for (int i = 0; i < PLATE_CORNERS; i++) {
        builder_add_vertex(builder, VEC3(xs[i % 2], ys[i / 2], -SETBACK), VEC3(0, 0, 1), 0, 0);
    }
    builder_add_triangle(builder, first, first + 1, first + 3);
    builder_add_triangle(builder, first, first + 3, first + 2);
}

static void shade_plate(Geometry *geometry, Mesh *mesh) {
    size_t size = mesh->vertex_count * 3, letters = size - PLATE_CORNERS * 3;
    uint8_t *colors = g_malloc(size);
    memset(colors, UINT8_MAX, letters);
    memset(colors + letters, PLATE_SHADE, size - letters);
    mesh->colors = geometry->owned[ARRAY_COLORS] = colors;
    resource_charge(geometry, size);
}

static Mesh join_glyphs(const Typeset *set, bool plated) {
    MeshBuilder builder = {0};
    builder_reserve(&builder, set->vertices + PLATE_CORNERS, set->triangles + 2);
    LIST_EACH (glyph, &set->glyphs) {
        add_glyph(&builder, glyph);
    }
    if (plated) {
        add_plate(&builder);
    }
    return builder_finish(&builder);
}

static void spread_uvs(Geometry *geometry) {
    float *uvs = geometry->owned[ARRAY_UVS];
    Vec3 size = box_size(&geometry->bounds);
    for (size_t i = 0; i < geometry->mesh.vertex_count; i++) {
        Vec3 at = vec3_from_floats(geometry->mesh.positions + i * 3);
        uvs[i * 2] = size.x > 0 ? (float)((at.x - geometry->bounds.min.x) / size.x) : 0;
        uvs[i * 2 + 1] = size.y > 0 ? (float)((geometry->bounds.max.y - at.y) / size.y) : 0;
    }
}

// It has no padding, since it is hashed.
typedef struct {
    Digest text;
    const Font *font;
    uint32_t align, body;
} TextKey;

static TextKey key_for(const Font *font, const char *text, TextAlign align, TextBody body) {
    return (TextKey){digest_of(text, strlen(text)), font, align, body};
}

static Font *given_or_default(Resources *resources, Font *font) {
    return font ? resource_retain(font) : font_get(resources, NULL, &(Error){0});
}

static Geometry *set_in(Resources *resources, Font *font, const char *text, TextAlign align,
                        TextBody body) {
    const TextKey key = key_for(font, text, align, body);
    Geometry *geometry = resource_find(resources, &TEXT, &key, sizeof key);
    if (geometry) {
        return geometry;
    }
    Typeset set = font_typeset(font, text, align, body == TEXT_EXTRUDED);
    if (set.triangles > 0) {
        geometry = resource_add(resources, &TEXT, &key, sizeof key);
        geometry->made_from = resource_retain(font);
        Mesh mesh = join_glyphs(&set, body == TEXT_ON_PLATE);
        if (body == TEXT_ON_PLATE) {
            shade_plate(geometry, &mesh);
        }
        spread_uvs(geometry_finish_built(geometry, mesh));
        // Its key has the font's address.
        uint64_t style = (font->file ? font->file->resource.hash : 0) + align * 3 + body;
        geometry->order = XXH3_64bits_withSeed(&key.text, sizeof key.text, style);
    }
    list_free(&set.glyphs);
    return geometry;
}

Geometry *geometry_from_text(Resources *resources, Font *font, const char *text, TextAlign align,
                             TextBody body) {
    Font *held = given_or_default(resources, font);
    Geometry *geometry = held ? set_in(resources, held, text, align, body) : NULL;
    resource_release(held);
    return geometry;
}

Demand demand_of_text(Resources *resources, Font *font, const char *text, TextAlign align,
                      TextBody body) {
    Font *held = given_or_default(resources, font);
    const TextKey key = key_for(held, text, align, body);
    Geometry *geometry = resource_find(resources, &TEXT, &key, sizeof key);
    if (geometry || !held) {
        resource_release(geometry);
        resource_release(held);
        return (Demand){0};
    }
    Typeset set = font_typeset(held, text, align, body == TEXT_EXTRUDED);
    list_free(&set.glyphs);
    const Mesh size = {.vertex_count = set.vertices, .element_count = set.triangles};
    return (Demand){XXH3_64bits(&key, sizeof key), set.triangles,
                    sizeof(Geometry) + built_mesh_bytes(&size), held};
}
