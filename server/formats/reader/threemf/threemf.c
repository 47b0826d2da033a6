// Opens the package, and turns its build into groups.

#include "formats/reader/threemf/threemf.h"

#include <string.h>

#include "formats/reader/archive.h"
#include "formats/reader/placing.h"
#include "formats/reader/readers.h"
#include "formats/reader/xml.h"

// Components that are used twice at each level multiply, so a small file could ask for any number.
enum { DEEPEST_NESTING = 256, MOST_OCCURRENCES = 1000000 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_file_t, zip_fclose)

zip_file_t *threemf_open(const ThreeMf *package, const char *path, Error *error) {
    // Some writers escape a name in both the reference and the archive, and some only in the first.
    path += *path == '/';
    g_autofree char *plain = g_uri_unescape_string(path, NULL);
    zip_int64_t index = zip_name_locate(package->archive, path, ZIP_FL_NOCASE);
    if (index < 0 && plain) {
        index = zip_name_locate(package->archive, plain, ZIP_FL_NOCASE);
    }
    if (index < 0) {
        g_autofree char *backslashed = g_strdelimit(g_strdup(path), "/", '\\');
        index = zip_name_locate(package->archive, backslashed, ZIP_FL_NOCASE);
    }
    zip_file_t *file = index < 0 ? NULL : zip_fopen_index(package->archive, (zip_uint64_t)index, 0);
    if (!file) {
        error_set(error, ERROR_INVALID, "'%s' cannot be read from the 3MF package: %s", path,
                  zip_strerror(package->archive));
    }
    return file;
}

GBytes *threemf_extract(const ThreeMf *package, const char *path, Error *error) {
    g_autoptr(zip_file_t) file = threemf_open(package, path, error);
    if (!file) {
        return NULL;
    }
    g_autoptr(GString) content = g_string_new(NULL);
    char block[64 * KIB];
    zip_int64_t size = 0;
    while ((size = zip_fread(file, block, sizeof block)) > 0) {
        g_string_append_len(content, block, size);
    }
    if (size < 0) {
        error_set(error, ERROR_INVALID, "'%s' cannot be unpacked: %s", path,
                  zip_file_strerror(file));
        return NULL;
    }
    return g_string_free_to_bytes(g_steal_pointer(&content));
}

bool threemf_parse_color(const char *text, float rgba[4]) {
    size_t digits = *text == '#' ? strspn(text + 1, "0123456789abcdefABCDEF") : 0;
    if (digits != 6 && digits != 8) {
        return false;
    }
    rgba[3] = 1;
    for (size_t i = 0; i < digits / 2; i++) {
        int byte =
            g_ascii_xdigit_value(text[1 + 2 * i]) * 16 + g_ascii_xdigit_value(text[2 + 2 * i]);
        rgba[i] = (float)byte / UINT8_MAX;
    }
    return true;
}

// One of an object's places in the build.
typedef struct {
    const ModelPart *part; // that holds the use
    const ObjectUse *use;
    const SlicerEntry *entry; // never NULL
    size_t parent, depth;
} Occurrence;

static size_t add_group(const ThreeMf *package, const SlicerEntry *entry, const char *own_name,
                        size_t parent, GString *fields) {
    const char *name = entry->name ? entry->name : own_name;
    threemf_put_filament(package, entry->filament, fields);
    if (entry->purpose) {
        json_put_bool(fields, "visible", false);
        model_warn(package->model,
                   "the slicer's %s volumes are hidden, and have no effect on the others",
                   entry->purpose);
    }
    return model_add(package->model, "group", parent, name, fields);
}

static bool has_ranges(const SlicerObject *settings, const PrintObject *object) {
    size_t next = 0;
    for (size_t i = 0; i < settings->volumes.count; i++) {
        const SlicerEntry *volume = &settings->volumes.items[i];
        if (volume->first_facet != next || volume->last_facet < next) {
            return false;
        }
        next = (size_t)volume->last_facet + 1;
    }
    return next > 0 && next == object->facets.count;
}

// PrusaSlicer's volumes get groups, which are added for each occurrence. Their shapes are shared.
static void add_mesh(const ThreeMf *package, const ModelPart *part, PrintObject *object,
                     const SlicerObject *settings, size_t group) {
    Model *model = package->model;
    bool has_volumes = settings && has_ranges(settings, object);
    for (size_t i = 0; i < (has_volumes ? settings->volumes.count : 1); i++) {
        const SlicerEntry *volume = has_volumes ? &settings->volumes.items[i] : NULL;
        g_autoptr(GString) fields = g_string_new(NULL);
        size_t parent = volume ? add_group(package, volume, NULL, group, fields) : group;
        if (i < object->shapes.count) {
            model_link_range(model, object->shapes.items[i], parent);
            continue;
        }
        size_t first = model_node_count(model) + 1;
        threemf_add_shapes(package, part, object, volume ? volume->first_facet : 0,
                           volume ? (size_t)volume->last_facet + 1 : object->facets.count, parent);
        list_push(&object->shapes, (NodeRange){first, model_node_count(model) + 1});
    }
}

static const SlicerEntry *entry_of_component(const SlicerObject *settings, size_t place,
                                             uint32_t id) {
    static const SlicerEntry NONE = {0};
    bool agrees =
        settings && place < settings->volumes.count && settings->volumes.items[place].id == id;
    for (size_t i = 0; settings && !agrees && i < settings->volumes.count; i++) {
        agrees = settings->volumes.items[i].id == id;
        place = i;
    }
    return agrees ? &settings->volumes.items[place] : &NONE;
}

// Checks what a use leads to, and counts its occurrences without walking them.
static bool measure(ThreeMf *package, const ModelPart *holder, const ObjectUse *use, size_t depth,
                    size_t *total, Error *error) {
    const ModelPart *part = use->path ? threemf_part(package, use->path, error) : holder;
    if (!part) {
        return false;
    }
    PrintObject *object = g_hash_table_lookup(part->objects, GUINT_TO_POINTER(use->object));
    if (!object || object->is_open) {
        return fail(error, ERROR_INVALID, "the object %u %s", use->object,
                    object ? "is a component of itself" : "is used, but not defined");
    }
    if (depth > DEEPEST_NESTING) {
        return fail(error, ERROR_LIMIT, "its components are nested over %d deep", DEEPEST_NESTING);
    }
    if (object->occurrences == 0) {
        object->occurrences = 1;
        object->is_open = true;
        LIST_EACH (component, &object->components) {
            if (!measure(package, part, component, depth + 1, &object->occurrences, error)) {
                return false;
            }
        }
        object->is_open = false;
    }
    *total += object->occurrences;
    return *total <= MOST_OCCURRENCES ||
           fail(error, ERROR_LIMIT, "its components come to over %d", MOST_OCCURRENCES);
}

static bool add_occurrence(ThreeMf *package, Occurrence at, Error *error) {
    if (at.depth > DEEPEST_NESTING) {
        return fail(error, ERROR_LIMIT, "its components are nested over %d deep", DEEPEST_NESTING);
    }
    const ModelPart *part =
        at.use->path ? g_hash_table_lookup(package->parts, at.use->path) : at.part;
    void *id = GUINT_TO_POINTER(at.use->object);
    PrintObject *object = g_hash_table_lookup(part->objects, id);
    const SlicerObject *settings =
        part == package->start ? g_hash_table_lookup(package->slicer_objects, id) : NULL;
    double ratio = part->meters_per_unit / at.part->meters_per_unit;
    Affine units = affine_scaling(VEC3(ratio, ratio, ratio));
    Affine transform = affine_multiply(&at.use->transform, &units);
    g_autoptr(GString) fields = g_string_new(NULL);
    fields_put_affine(fields, &transform);
    const SlicerEntry *entry = settings && at.entry->id == 0 ? &settings->whole : at.entry;
    size_t group = add_group(package, entry, object->name, at.parent, fields);
    add_mesh(package, part, object, settings, group);
    package->has_facets |= object->facets.count > 0;

    for (size_t i = 0; i < object->components.count; i++) {
        const ObjectUse *use = &object->components.items[i];
        Occurrence below = {part, use, entry_of_component(settings, i, use->object), group,
                            at.depth + 1};
        if (!add_occurrence(package, below, error)) {
            return false;
        }
    }
    return true;
}

// The path of the part that holds the build.
static char *find_start(const ThreeMf *package) {
    Error absent;
    g_autoptr(GBytes) file = threemf_extract(package, "_rels/.rels", &absent);
    g_autoptr(xmlDoc) document = file ? xml_read(file, "Relationships", "3MF", &absent) : NULL;
    XML_EACH_CHILD (link, document ? xmlDocGetRootElement(document) : NULL, "Relationship") {
        const char *type = xml_attribute(link, "Type"), *target = xml_attribute(link, "Target");
        if (type && target && g_str_has_suffix(type, "/3dmodel")) {
            return g_strdup(target);
        }
    }
    return g_strdup("/3D/3dmodel.model");
}

static bool add_build(ThreeMf *package, const char *file_name, Error *error) {
    g_autofree char *path = find_start(package), *name = g_path_get_basename(file_name);
    const ModelPart *part = package->start = threemf_part(package, path, error);
    if (!part) {
        return false;
    }
    threemf_read_slicer_settings(package);
    model_set_up(package->model, "z");
    g_autoptr(GString) fields = g_string_new(NULL);
    fields_put_unit(fields, part->meters_per_unit);
    size_t top = add_group(package, &(SlicerEntry){.filament = 1}, name, MODEL_TOP, fields);
    size_t total = 0;
    LIST_EACH (item, &part->build) {
        if (!measure(package, part, item, 0, &total, error) ||
            !add_occurrence(package, (Occurrence){part, item, &(SlicerEntry){0}, top}, error)) {
            return false;
        }
    }
    return package->has_facets || fail(error, ERROR_INVALID,
                                       "its 3MF build has no triangles; a sliced file may hold "
                                       "only G-code, so save the project instead");
}

static zip_t *open_archive(GBytes *file, Error *error) {
    zip_error_t cause;
    zip_error_init(&cause);
    zip_t *archive = archive_open(file, &cause);
    if (!archive) {
        error_set(error, ERROR_INVALID, "the file is cut short, or is not 3MF: %s",
                  zip_error_strerror(&cause));
    }
    zip_error_fini(&cause);
    return archive;
}

bool threemf_read(const Source *source, Model *model, Error *error) {
    zip_t *archive = open_archive(source->main->bytes, error);
    if (!archive) {
        return false;
    }
    g_autoptr(GStringChunk) strings = g_string_chunk_new(KIB);
    g_autoptr(GHashTable) parts =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, threemf_part_free);
    g_autoptr(GHashTable) settings =
        g_hash_table_new_full(NULL, NULL, NULL, threemf_slicer_object_free);
    ThreeMf package = {model, archive, strings, parts, settings};
    bool ok = add_build(&package, source->main->path, error);
    list_free(&package.filaments);
    zip_discard(archive);
    return ok;
}
