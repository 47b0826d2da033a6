// Writes a shape's parts as primitives. Each geometry's numbers are written once.
#include <string.h>

#include "formats/glb/writer.h"
#include "image/color.h"

typedef struct {
    GlbFile *file;
    PackedMesh *packed;
    VertexFormat format;
    GString *members;
} Vertices;

// Those that nothing uses go, since their positions need not be numbers.
static void drop_unused_vertices(PackedMesh *packed, size_t size) {
    g_autofree uint32_t *numbers = g_new0(uint32_t, packed->vertex_count);
    for (size_t i = 0; i < packed->index_count; i++) {
        numbers[packed->indices[i]] = true;
    }
    uint32_t kept = 0;
    for (size_t vertex = 0; vertex < packed->vertex_count; vertex++) {
        if (numbers[vertex]) {
            memmove(packed->vertices + kept * size, packed->vertices + vertex * size, size);
            numbers[vertex] = kept++;
        }
    }
    for (size_t i = 0; i < packed->index_count; i++) {
        packed->indices[i] = numbers[packed->indices[i]];
    }
    packed->vertex_count = kept;
}

// What is not a number becomes 0.
static float *read_floats(const Vertices *from, size_t offset, size_t width) {
    size_t count = from->packed->vertex_count, size = vertex_size(from->format);
    float *floats = g_new0(float, count *width);
    for (size_t i = 0; i < count * width; i++) {
        memcpy(&floats[i],
               from->packed->vertices + i / width * size + offset + i % width * sizeof(float),
               sizeof(float));
        floats[i] = isfinite(floats[i]) ? floats[i] : 0;
    }
    return floats;
}

static void put_array(const Vertices *to, const char *name, GlbArray array) {
    glb_put_index(to->members, name, glb_add_array(to->file, &array));
}

static void put_floats(const Vertices *to, const char *name, const float *floats, size_t width) {
    put_array(to, name,
              (GlbArray){floats, to->packed->vertex_count, width, GLB_FLOAT, GLB_VERTICES,
                         .bounded = strcmp(name, "POSITION") == 0});
}

// glTF wants unit length. A normal with no direction takes that of its first triangle.
static void put_normals(const Vertices *to, const float *positions, double sign) {
    const PackedMesh *packed = to->packed;
    const Mesh mesh = {TOPOLOGY_TRIANGLES, .positions = positions, .indices = packed->indices};
    g_autofree float *normals = read_floats(to, vertex_offset(to->format, VERTEX_NORMAL), 3);
    g_autofree bool *done = g_new0(bool, packed->vertex_count);
    for (size_t corner = 0; corner < packed->index_count; corner++) {
        size_t vertex = packed->indices[corner];
        if (done[vertex]) {
            continue;
        }
        done[vertex] = true;
        Vec3 normal = vec3_from_floats(normals + vertex * 3);
        normal = vec3_length(normal) > 0 ? normal : mesh_twice_area(&mesh, corner / 3);
        normal = vec3_length(normal) > 0 ? vec3_unit(normal) : VEC3(0, 0, 1);
        for (size_t i = 0; i < 3; i++) {
            normals[vertex * 3 + i] = (float)(sign * normal.at[i]);
        }
    }
    put_floats(to, "NORMAL", normals, 3);
}

static void put_uvs(const Vertices *to, const char *name, VertexFormat set) {
    g_autofree float *uvs = read_floats(to, vertex_offset(to->format, set), 2);
    put_floats(to, name, uvs, 2);
}

// They are linear in glTF, and 16 bits of that keep every sRGB byte.
static void put_colors(const Vertices *to) {
    enum { ALPHA = 3, PADDED_WIDTH };
    bool has_alpha = to->format & VERTEX_OPACITY;
    uint16_t linear[UINT8_MAX + 1];
    for (int byte = 0; byte <= UINT8_MAX; byte++) {
        linear[byte] = (uint16_t)lround(color_to_linear((double)byte / UINT8_MAX) * UINT16_MAX);
    }
    size_t count = to->packed->vertex_count, size = vertex_size(to->format);
    const uint8_t *first = to->packed->vertices + vertex_offset(to->format, VERTEX_COLOR);
    g_autofree uint16_t *colors = g_new0(uint16_t, count * PADDED_WIDTH);
    for (size_t vertex = 0; vertex < count; vertex++) {
        for (size_t i = 0; i < 3; i++) {
            colors[vertex * PADDED_WIDTH + i] = linear[first[vertex * size + i]];
        }
        colors[vertex * PADDED_WIDTH + ALPHA] =
            first[vertex * size + ALPHA] * (UINT16_MAX / UINT8_MAX);
    }
    put_array(to, "COLOR_0",
              (GlbArray){colors, count, 3 + has_alpha, GLB_U16, GLB_VERTICES,
                         PADDED_WIDTH * sizeof *colors});
}

static void put_attributes(const Vertices *to, bool inside_out) {
    json_open_object(to->members, "attributes");
    g_autofree float *positions = read_floats(to, 0, 3);
    put_floats(to, "POSITION", positions, 3);
    if (to->format & VERTEX_NORMAL) {
        put_normals(to, positions, inside_out ? -1 : 1);
    }
    // glTF numbers the sets without gaps, so a second that stands alone is its first.
    if (to->format & VERTEX_UV) {
        put_uvs(to, "TEXCOORD_0", VERTEX_UV);
    }
    if (to->format & VERTEX_UV2) {
        put_uvs(to, to->format & VERTEX_UV ? "TEXCOORD_1" : "TEXCOORD_0", VERTEX_UV2);
    }
    if (to->format & VERTEX_COLOR) {
        put_colors(to);
    }
    json_close_object(to->members);
}

static void put_indices(const Vertices *to, bool inside_out) {
    uint32_t *indices = to->packed->indices;
    size_t count = to->packed->index_count;
    for (size_t i = 0; inside_out && i < count; i += 3) {
        uint32_t second = indices[i + 1];
        indices[i + 1] = indices[i + 2];
        indices[i + 2] = second;
    }
    // The largest number of a type is not allowed as an index.
    if (to->packed->vertex_count > UINT16_MAX) {
        put_array(to, "indices", (GlbArray){indices, count, 1, GLB_U32, GLB_INDICES});
        return;
    }
    g_autofree uint16_t *narrow = g_new(uint16_t, count);
    for (size_t i = 0; i < count; i++) {
        narrow[i] = (uint16_t)indices[i];
    }
    put_array(to, "indices", (GlbArray){narrow, count, 1, GLB_U16, GLB_INDICES});
}

// An open primitive that lacks only its material.
static GString *write_geometry(GlbFile *file, const Geometry *geometry, bool inside_out) {
    static const int MODES[] = {
        [TOPOLOGY_POINTS] = 0, [TOPOLOGY_LINES] = 1, [TOPOLOGY_TRIANGLES] = 4};
    Topology topology = geometry->mesh.topology;
    Vertices to = {file, geometry_pack(geometry), vertex_format_of(&geometry->mesh),
                   g_string_new("{")};
    drop_unused_vertices(to.packed, vertex_size(to.format));
    put_attributes(&to, inside_out);
    if (topology != TOPOLOGY_POINTS) {
        put_indices(&to, inside_out);
    }
    json_put_number(to.members, "mode", MODES[topology]);
    packed_mesh_free(to.packed);
    return to.members;
}

static JsonText primitive_of(Writer *writer, const Item *part) {
    bool inside_out = glb_is_inside_out(part);
    GString *members = g_hash_table_lookup(writer->primitives[inside_out], part->geometry);
    if (!members) {
        members = write_geometry(&writer->file, part->geometry, inside_out);
        g_hash_table_insert(writer->primitives[inside_out], part->geometry, members);
    }
    return (JsonText){members->str, members->len};
}

size_t glb_add_mesh(Writer *writer, const Stop *stop, Tint tint) {
    g_autoptr(GString) mesh = g_string_new("{");
    json_open_array(mesh, "primitives");
    for (const Item *part = stop->item; part && !writer->file.failed; part = part->next_part) {
        json_put_text(mesh, NULL, primitive_of(writer, part));
        glb_put_index(mesh, "material", glb_add_material(writer, stop, part, tint));
        json_close_object(mesh);
    }
    json_close_array(mesh);
    return glb_add(&writer->file, GLB_MESHES, mesh);
}
