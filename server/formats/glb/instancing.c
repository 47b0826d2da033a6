// Writes the entries of an instances node with EXT_mesh_gpu_instancing: for each shape below it,
// one node for each colour.
#include "base/sort.h"
#include "formats/glb/writer.h"
#include "geometry/numbering.h"

// Fewer are plain nodes, which every reader takes.
enum { FEWEST_ENTRIES = 16 };

typedef struct {
    Writer *writer;
    const Entries *entries;
    size_t parent;
    Tint tint;
    const Stop *shape;
    Affine placement; // of its mesh, in an entry's frame
} Copying;

typedef SPAN_OF(SortEntry) Batch;

bool glb_can_batch(const GlbSource *source, size_t stop) {
    const Stop *top = &source->stops.items[stop];
    for (const Stop *below = top + 1; below < source->stops.items + top->end; below++) {
        const NodeType *type = below->fields->type;
        if (below->animated || below->entries || type == &TYPE_CAMERA || type == &TYPE_LIGHT) {
            return false;
        }
    }
    return top->entries->sorted_count >= FEWEST_ENTRIES;
}

// False if the entry is skipped.
static bool copy_matrix(const Copying *copying, size_t entry, Affine *matrix) {
    if (!entries_matrix(copying->entries, entry, matrix)) {
        return false;
    }
    *matrix = affine_multiply(matrix, &copying->placement);
    return true;
}

static Tint copy_tint(const Copying *copying, size_t entry) {
    Tint tint = copying->tint;
    entries_tint(copying->entries, entry, tint.rgb);
    return tint;
}

static void put_mesh(const Copying *copying, size_t entry) {
    glb_put_index(copying->writer->file.node_text, "mesh",
                  glb_add_mesh(copying->writer, copying->shape, copy_tint(copying, entry)));
}

static void add_plain_copies(const Copying *copying, Batch batch) {
    GlbFile *file = &copying->writer->file;
    const char *name = glb_name(copying->shape->fields, copying->shape->id);
    LIST_EACH (copy, &batch) {
        Affine matrix;
        if (!file->failed && copy_matrix(copying, copy->index, &matrix)) {
            g_autofree char *numbered = g_strdup_printf("%s[%zu]", name, copy->index);
            glb_add_placed(file, copying->parent, numbered, &matrix);
            put_mesh(copying, copy->index);
        }
    }
}

// The node takes what the copies cannot: a mirror, since viewers choose the winding by node, and a
// distance from the origin that would use up the digits of floats.
static Trs shared_transform(const Copying *copying, Batch batch) {
    Trs shared = TRS_IDENTITY;
    Box origins = BOX_EMPTY;
    LIST_EACH (copy, &batch) {
        Affine matrix;
        if (copy_matrix(copying, copy->index, &matrix)) {
            box_add_point(&origins, matrix.origin);
            shared.scale.x = affine_determinant(&matrix) < 0 ? -1 : 1;
        }
    }
    if (vec3_length(box_center(&origins)) > vec3_length(box_size(&origins))) {
        shared.translation = box_center(&origins);
    }
    return shared;
}

typedef struct {
    const char *name;
    size_t width;
    float *numbers;
    bool needed; // some copy has other than the default
} Attribute;

static void set_attribute(Attribute *attribute, size_t copy, const double *values,
                          const double *defaults) {
    for (size_t i = 0; i < attribute->width; i++) {
        attribute->numbers[copy * attribute->width + i] = (float)values[i];
        attribute->needed |= values[i] != defaults[i];
    }
}

static void put_attributes(const Copying *copying, Batch batch, const Trs *shared) {
    Attribute attributes[] = {{"TRANSLATION", 3, g_new0(float, batch.count * 3), true},
                              {"ROTATION", 4, g_new0(float, batch.count * 4)},
                              {"SCALE", 3, g_new0(float, batch.count * 3)}};
    const Affine mirror = affine_scaling(shared->scale);
    const Trs none = TRS_IDENTITY;
    for (size_t i = 0; i < batch.count; i++) {
        Affine matrix;
        if (copy_matrix(copying, batch.items[i].index, &matrix)) {
            matrix.origin = vec3_sub(matrix.origin, shared->translation);
            matrix = affine_multiply(&mirror, &matrix);
            Trs own = trs_from_affine(&matrix);
            set_attribute(&attributes[0], i, own.translation.at, none.translation.at);
            set_attribute(&attributes[1], i, own.rotation, none.rotation);
            set_attribute(&attributes[2], i, own.scale.at, none.scale.at);
        }
    }
    GlbFile *file = &copying->writer->file;
    json_open_object(file->node_text, "attributes");
    for (const Attribute *each = attributes; each < attributes + G_N_ELEMENTS(attributes); each++) {
        if (each->needed) {
            GlbArray array = {each->numbers, batch.count, each->width, GLB_FLOAT};
            glb_put_index(file->node_text, each->name, glb_add_array(file, &array));
        }
        g_free(each->numbers);
    }
    json_close_object(file->node_text);
}

static void add_batch(const Copying *copying, Batch batch) {
    GlbFile *file = &copying->writer->file;
    Trs shared = shared_transform(copying, batch);
    glb_add_node(file, copying->parent, glb_name(copying->shape->fields, copying->shape->id),
                 &shared);
    put_mesh(copying, batch.items[0].index);
    glb_open_extension(file, file->node_text, GLB_INSTANCING);
    put_attributes(copying, batch, &shared);
    glb_close_extension(file->node_text);
}

// The key of the copies that no batch can hold.
#define SHEARED UINT64_MAX

static uint64_t batch_key(const Copying *copying, size_t entry, const Affine *matrix,
                          Numbering *tints) {
    Tint tint = copy_tint(copying, entry);
    uint64_t color = numbering_add(tints, key_of_point(vec3_from_floats(tint.rgb)));
    return affine_shears(matrix) ? SHEARED : color * 2 + (affine_determinant(matrix) < 0);
}

static void add_copies(const Copying *copying) {
    g_auto(Numbering) tints = {0};
    LIST(SortEntry) copies = {0};
    for (size_t entry = 0; entry < copying->entries->count; entry++) {
        Affine matrix;
        if (copy_matrix(copying, entry, &matrix)) {
            list_push(&copies, (SortEntry){batch_key(copying, entry, &matrix, &tints), entry});
        }
    }
    sort_by_key(copies.items, copies.count);
    for (size_t first = 0, end = 0; first < copies.count; first = end) {
        uint64_t key = copies.items[first].key;
        while (end < copies.count && copies.items[end].key == key) {
            end++;
        }
        Batch batch = {copies.items + first, end - first};
        (key == SHEARED || batch.count < FEWEST_ENTRIES ? add_plain_copies : add_batch)(copying,
                                                                                        batch);
    }
    list_free(&copies);
}

void glb_add_batches(Writer *writer, size_t stop, size_t parent, Tint tint) {
    const Stop *stops = writer->source->stops.items, *top = &stops[stop];
    for (const Stop *shape = top + 1; shape < stops + top->end && !writer->file.failed; shape++) {
        if (!shape->item) {
            continue;
        }
        Copying copying = {writer, top->entries, parent, tint, shape, shape->item->world};
        const Within *innermost = &shape->item->enclosure->within;
        if (innermost->kind == WITHIN_BILLBOARD) {
            copying.placement = affine_multiply(&innermost->frame, &copying.placement);
        }
        add_copies(&copying);
    }
}
