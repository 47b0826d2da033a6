// Reads a model part as it is inflated: its XML can be ten times the size of its meshes.

#include <string.h>

#include "formats/reader/threemf/attributes.h"

static void check_extension(PartReader *reader, const char *prefix) {
    static const char *const KNOWN[] = {"/3dmanufacturing/core/", "/3dmanufacturing/material/",
                                        "/3dmanufacturing/production/", "/3dmanufacturing/slice/",
                                        "/3dmanufacturing/trianglesets/"};
    const char *uri = prefix;
    for (size_t i = 0; i < reader->namespace_count; i++) {
        if (g_strcmp0((const char *)reader->namespaces[2 * i], prefix) == 0) {
            uri = (const char *)reader->namespaces[2 * i + 1];
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(KNOWN); i++) {
        if (strstr(uri, KNOWN[i])) {
            return;
        }
    }
    error_set(reader->error, ERROR_UNSUPPORTED,
              "it requires an extension that is not supported: %s", uri);
    reader->failed = true;
}

static void read_model(PartReader *reader) {
    static const struct {
        const char *name;
        double meters;
    } UNITS[] = {
        {"micron", 1e-6}, {"centimeter", 0.01}, {"inch", 0.0254}, {"foot", 0.3048}, {"meter", 1}};
    const char *unit = attribute_string(reader, "unit"),
               *required = attribute_string(reader, "requiredextensions");
    reader->part->meters_per_unit = 0.001;
    for (size_t i = 0; i < G_N_ELEMENTS(UNITS); i++) {
        if (g_strcmp0(unit, UNITS[i].name) == 0) {
            reader->part->meters_per_unit = UNITS[i].meters;
        }
    }
    g_auto(GStrv) prefixes = g_strsplit(required ? required : "", " ", -1);
    for (char **prefix = prefixes; *prefix; prefix++) {
        if (**prefix) {
            check_extension(reader, *prefix);
        }
    }
}

static void read_object(PartReader *reader) {
    PrintObject *object = reader->object = g_new(PrintObject, 1);
    *object = (PrintObject){attribute_index(reader, "id"), attribute_string(reader, "name"),
                            attribute_index_or(reader, "pid", NO_INDEX),
                            attribute_index_or(reader, "pindex", 0)};
    if (!g_hash_table_insert(reader->part->objects, GUINT_TO_POINTER(object->id), object)) {
        attribute_refuse(reader, "id", "a number that no other object has");
    }
}

static void read_vertex(PartReader *reader) {
    list_push(&reader->object->positions, attribute_number(reader, "x"));
    list_push(&reader->object->positions, attribute_number(reader, "y"));
    list_push(&reader->object->positions, attribute_number(reader, "z"));
}

static void read_triangle(PartReader *reader) {
    static const char *const CORNERS[] = {"v1", "v2", "v3"};
    PrintObject *object = reader->object;
    Facet facet = {.group = object->group};
    uint32_t first = attribute_index_or(reader, "p1", NO_INDEX);
    if (first == NO_INDEX) {
        first = object->property;
    } else {
        facet.group = attribute_index_or(reader, "pid", object->group);
    }
    facet.properties[0] = first;
    facet.properties[1] = attribute_index_or(reader, "p2", first);
    facet.properties[2] = attribute_index_or(reader, "p3", first);
    for (size_t i = 0; i < 3; i++) {
        facet.vertices[i] = attribute_index(reader, CORNERS[i]);
        if (facet.vertices[i] >= object->positions.count / 3) {
            attribute_refuse(reader, CORNERS[i], "the index of one of its mesh's vertices");
        }
    }
    Attribute paint = attribute_value(reader, "paint_color");
    paint = paint.length ? paint : attribute_value(reader, "mmu_segmentation");
    bool is_even = true;
    facet.filament = threemf_painted_filament(paint.start, paint.length, &is_even);
    if (!is_even) {
        model_warn(reader->package->model,
                   "a triangle that is painted with several filaments takes the main one's colour");
    }
    list_push(&object->facets, facet);
}

static ObjectUse read_use(PartReader *reader) {
    ObjectUse use = {attribute_string(reader, "path"), attribute_index(reader, "objectid"),
                     AFFINE_IDENTITY};
    double rows[12];
    size_t count = attribute_numbers(reader, "transform", rows, G_N_ELEMENTS(rows));
    if (count == G_N_ELEMENTS(rows)) {
        use.transform = (Affine){{vec3_from(rows), vec3_from(rows + 3), vec3_from(rows + 6)},
                                 vec3_from(rows + 9)};
    } else if (count > 0) {
        attribute_refuse(reader, "transform", "12 numbers");
    }
    return use;
}

static void read_component(PartReader *reader) {
    list_push(&reader->object->components, read_use(reader));
}

static void read_item(PartReader *reader) {
    list_push(&reader->part->build, read_use(reader));
}

static PropertyGroup *start_group(PartReader *reader, GroupKind kind) {
    reader->group = g_new(PropertyGroup, 1);
    *reader->group = (PropertyGroup){kind};
    g_hash_table_insert(reader->part->groups, GUINT_TO_POINTER(attribute_index(reader, "id")),
                        reader->group);
    if (attribute_value(reader, "displaypropertiesid").start) {
        model_warn(reader->package->model, "display properties, such as metalness, are left out");
    }
    return reader->group;
}

static void read_materials(PartReader *reader) {
    start_group(reader, GROUP_MATERIALS);
}

static void read_colors(PartReader *reader) {
    start_group(reader, GROUP_COLORS);
}

static void read_color(PartReader *reader) {
    const char *key = strcmp(reader->tag, "base") == 0 ? "displaycolor" : "color";
    const char *text = attribute_string(reader, key);
    Property color = {{1, 1, 1, 1}, attribute_string(reader, "name")};
    if (text && !threemf_parse_color(text, color.values)) {
        attribute_refuse(reader, key, "#RRGGBB");
    }
    list_push(&reader->group->properties, color);
}

static void read_texture(PartReader *reader) {
    PropertyGroup *texture = start_group(reader, GROUP_TEXTURE);
    texture->path = attribute_string(reader, "path");
    texture->tiling[0] = attribute_string(reader, "tilestyleu");
    texture->tiling[1] = attribute_string(reader, "tilestylev");
    texture->is_nearest = g_strcmp0(attribute_string(reader, "filter"), "nearest") == 0;
}

static void read_uvs(PartReader *reader) {
    start_group(reader, GROUP_UVS)->base = attribute_index(reader, "texid");
}

static void read_uv(PartReader *reader) {
    list_push(&reader->group->properties,
              (Property){{attribute_number(reader, "u"), attribute_number(reader, "v")}});
}

enum { MOST_LAYERS = 64 };

static size_t read_indices(PartReader *reader, const char *name, uint32_t indices[MOST_LAYERS]) {
    double numbers[MOST_LAYERS];
    size_t count = attribute_numbers(reader, name, numbers, MOST_LAYERS);
    if (count == SIZE_MAX) {
        attribute_refuse(reader, name, "a list of indices");
        return 0;
    }
    for (size_t i = 0; i < count; i++) {
        indices[i] = (uint32_t)CLAMP(numbers[i], 0, NO_INDEX);
    }
    return count;
}

static void read_mixtures(PartReader *reader) {
    PropertyGroup *group = start_group(reader, GROUP_MATERIALS);
    group->base = attribute_index(reader, "matid");
    uint32_t indices[MOST_LAYERS];
    for (size_t i = 0, count = read_indices(reader, "matindices", indices); i < count; i++) {
        list_push(&group->base_indices, indices[i]);
    }
}

static void read_mixture(PartReader *reader) {
    PropertyGroup *group = reader->group;
    const PropertyGroup *base =
        g_hash_table_lookup(reader->part->groups, GUINT_TO_POINTER(group->base));
    double shares[MOST_LAYERS] = {0}, total = 0;
    attribute_numbers(reader, "values", shares, MOST_LAYERS);
    Property mixed = {0};
    for (size_t i = 0; base && i < MIN(group->base_indices.count, MOST_LAYERS); i++) {
        uint32_t index = group->base_indices.items[i];
        // Shares that are all 0 stand for equal ones.
        double share = lesser(1, greater(1e-9, shares[i]));
        total += share;
        for (size_t c = 0; c < 4 && index < base->properties.count; c++) {
            mixed.values[c] += (float)((base->properties.items[index].values[c] - mixed.values[c]) *
                                       share / total);
        }
    }
    list_push(&group->properties, mixed);
}

// Only the top layer is kept.
static void read_layers(PartReader *reader) {
    PropertyGroup *group = start_group(reader, GROUP_LAYERS);
    uint32_t groups[MOST_LAYERS];
    size_t count = read_indices(reader, "pids", groups);
    group->base = count > 0 ? groups[count - 1] : NO_INDEX;
    group->top_layer = count > 0 ? count - 1 : 0;
    if (count > 1) {
        model_warn(reader->package->model, "of layered properties, only the top layer is kept");
    }
}

static void read_layer_indices(PartReader *reader) {
    uint32_t indices[MOST_LAYERS] = {0};
    read_indices(reader, "pindices", indices);
    list_push(&reader->group->base_indices, indices[reader->group->top_layer]);
}

static void warn_of_element(PartReader *reader) {
    model_warn(reader->package->model, "<%s> elements are left out", reader->tag);
}

typedef enum { ANYWHERE, IN_OBJECT, IN_GROUP } Place;

static const struct {
    const char *tag;
    void (*read)(PartReader *reader);
    Place place;
} ELEMENTS[] = {
    {"vertex", read_vertex, IN_OBJECT},
    {"triangle", read_triangle, IN_OBJECT},
    {"color", read_color, IN_GROUP},
    {"tex2coord", read_uv, IN_GROUP},
    {"base", read_color, IN_GROUP},
    {"composite", read_mixture, IN_GROUP},
    {"multi", read_layer_indices, IN_GROUP},
    {"component", read_component, IN_OBJECT},
    {"model", read_model},
    {"object", read_object},
    {"item", read_item},
    {"basematerials", read_materials},
    {"colorgroup", read_colors},
    {"texture2d", read_texture},
    {"texture2dgroup", read_uvs},
    {"compositematerials", read_mixtures},
    {"multiproperties", read_layers},
    {"beamlattice", warn_of_element},
    {"slicestack", warn_of_element},
    {"booleanshape", warn_of_element},
    {"displacementmesh", warn_of_element},
    {"levelset", warn_of_element},
};

static void on_element(void *data, const xmlChar *tag, const xmlChar *prefix G_GNUC_UNUSED,
                       const xmlChar *uri, int namespace_count, const xmlChar **namespaces,
                       int attribute_count, int defaulted_count G_GNUC_UNUSED,
                       const xmlChar **attributes) {
    PartReader *reader = data;
    reader->tag = (const char *)tag;
    reader->attributes = attributes;
    reader->attribute_count = (size_t)attribute_count;
    reader->namespaces = namespaces;
    reader->namespace_count = (size_t)namespace_count;
    // Slices have vertices of their own, in two dimensions.
    bool is_in_slice =
        !strcmp(reader->tag, "vertex") && uri && strstr((const char *)uri, "/slice/");
    for (size_t i = 0; !is_in_slice && i < G_N_ELEMENTS(ELEMENTS); i++) {
        if (strcmp(reader->tag, ELEMENTS[i].tag) == 0) {
            Place place = ELEMENTS[i].place;
            if ((place != IN_OBJECT || reader->object) && (place != IN_GROUP || reader->group)) {
                ELEMENTS[i].read(reader);
            }
            break;
        }
    }
    if (reader->failed) {
        xmlStopParser(reader->parser);
    }
}

static int inflate_more(void *file, char *into, int size) {
    return (int)zip_fread(file, into, (zip_uint64_t)size);
}

static bool parse(PartReader *reader, zip_file_t *file) {
    xmlSAXHandler handler = {.initialized = XML_SAX2_MAGIC, .startElementNs = on_element};
    xmlParserCtxt *parser = reader->parser =
        xmlCreateIOParserCtxt(&handler, reader, inflate_more, NULL, file, XML_CHAR_ENCODING_NONE);
    // With no handler to keep declarations, the only entities to replace are XML's own five.
    xmlCtxtUseOptions(parser,
                      XML_PARSE_NONET | XML_PARSE_NOENT | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    bool is_xml = xmlParseDocument(parser) == 0;
    if (zip_error_code_zip(zip_file_get_error(file)) != ZIP_ER_OK) {
        error_set(reader->error, ERROR_INVALID, "it cannot be unpacked: %s",
                  zip_file_strerror(file));
        is_xml = false;
    } else if (!is_xml && !reader->failed) {
        xml_explain(parser, "3MF", reader->error);
    }
    xmlFreeDoc(parser->myDoc);
    xmlFreeParserCtxt(parser);
    return is_xml && !reader->failed &&
           (reader->part->meters_per_unit > 0 ||
            fail(reader->error, ERROR_INVALID, "this is not 3MF: its XML has no <model> element"));
}

static void free_object(void *data) {
    PrintObject *object = data;
    list_free(&object->positions);
    list_free(&object->facets);
    list_free(&object->components);
    list_free(&object->shapes);
    g_free(object);
}

static void free_group(void *data) {
    PropertyGroup *group = data;
    list_free(&group->properties);
    list_free(&group->base_indices);
    g_free(group);
}

void threemf_part_free(void *data) {
    ModelPart *part = data;
    g_hash_table_unref(part->objects);
    g_hash_table_unref(part->groups);
    list_free(&part->build);
    g_free(part);
}

ModelPart *threemf_part(ThreeMf *package, const char *path, Error *error) {
    ModelPart *part = g_hash_table_lookup(package->parts, path);
    zip_file_t *file = part ? NULL : threemf_open(package, path, error);
    if (!file) {
        return part;
    }
    part = g_new(ModelPart, 1);
    *part = (ModelPart){.objects = g_hash_table_new_full(NULL, NULL, NULL, free_object),
                        .groups = g_hash_table_new_full(NULL, NULL, NULL, free_group)};
    g_hash_table_insert(package->parts, g_strdup(path), part);
    bool ok = parse(&(PartReader){package, part, .error = error}, file);
    zip_fclose(file);
    if (!ok) {
        error_prefix(error, "%s", path);
    }
    return ok ? part : NULL;
}
