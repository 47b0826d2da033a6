// Tidies a COLLADA document's text, nodes, geometry and animations.

#include <string.h>

#include "formats/reader/assimp/collada.h"

enum { DEEPEST_NESTING = 1024 }; // assimp recurses

// assimp refuses a number with space before it, and Microsoft's spellings of not-a-number.
static void tidy_text(xmlNode *element) {
    const char *text = xml_text(element);
    size_t length = strlen(text);
    bool has_oddities = xml_is(element, "float_array") && strchr(text, '#');
    if (length == 0 || xml_child(element, NULL) ||
        !(has_oddities || g_ascii_isspace(*text) || g_ascii_isspace(text[length - 1]))) {
        return;
    }
    g_autofree char *tidy = g_strstrip(g_strdup(text));
    for (char *odd = tidy; has_oddities && (odd = strstr(odd, "1.#"));) {
        size_t size = strcspn(odd, " \t\r\n");
        memset(odd, ' ', size);
        odd[0] = odd[2] = 'n';
        odd[1] = 'a';
    }
    xml_set_text(element, tidy);
}

// assimp gives nodes their ids for names, which channels, joints, cameras and lights then find.
static void name_node(Collada *collada, xmlNode *node) {
    const char *id = xml_attribute(node, "id"), *name = xml_attribute(node, "name");
    char *shown = g_strdup(name ? name : id ? id : "");
    if (!id || !*id || g_hash_table_contains(collada->elements, id)) {
        g_autofree char *unique = g_strdup_printf("(node %u)", g_hash_table_size(collada->names));
        xml_set_attribute(node, "id", unique);
    }
    g_hash_table_insert(collada->names, g_strdup(xml_attribute(node, "id")), shown);
}

static void index_elements(Collada *collada) {
    static const char *const KINDS[] = {"node",   "visual_scene", "geometry", "controller",
                                        "camera", "light",        "material", NULL};
    XML_EACH_BELOW (element, collada->root, NULL) {
        tidy_text(element);
        if (xml_is(element, "node")) {
            name_node(collada, element);
        }
        const char *id = xml_attribute(element, "id"), *name = xml_attribute(element, "name");
        if (!id || !g_strv_contains(KINDS, (const char *)element->name) ||
            g_hash_table_contains(collada->elements, id)) {
            continue;
        }
        g_hash_table_insert(collada->elements, g_strdup(id), element);
        if (name && xml_is(element, "geometry")) {
            g_hash_table_insert(collada->names, g_strdup(id), g_strdup(name));
        }
    }
}

static bool is_instance(const xmlNode *element) {
    return g_str_has_prefix((const char *)element->name, "instance_") &&
           xml_attribute(element, "url");
}

static void drop_unreadable(const Collada *collada, xmlNode *node) {
    for (xmlNode *child = xml_child(node, NULL), *next = NULL; child; child = next) {
        next = xml_next(child, NULL);
        if (is_instance(child) && *xml_attribute(child, "url") != '#') {
            model_warn(collada->model, "'%s' is left out: it is in another document",
                       xml_attribute(child, "url"));
            xml_remove(child);
        } else if (xml_is(child, "skew")) {
            model_warn(collada->model, "skew transforms are left out");
            xml_remove(child);
        }
    }
}

// `open` holds the nodes above this one. A node's height, plus 1, is kept in it once it is known.
static bool check_nesting(const Collada *collada, xmlNode *node, GHashTable *open, size_t *height,
                          Error *error) {
    if (!node->_private && !g_hash_table_add(open, node)) {
        return fail(error, ERROR_INVALID, "the node '%s' holds an instance of itself",
                    xml_attribute(node, "id"));
    }
    *height = GPOINTER_TO_SIZE(node->_private);
    if (g_hash_table_size(open) + *height > DEEPEST_NESTING) {
        return fail(error, ERROR_LIMIT, "nodes are nested more than %d deep", DEEPEST_NESTING);
    }
    for (xmlNode *child = xml_child(node, NULL); child && !node->_private;
         child = xml_next(child, NULL)) {
        xmlNode *below =
            xml_is(child, "instance_node") ? collada_follow(collada, child, "url") : child;
        size_t child_height = 0;
        if (xml_is(below, "node") && !check_nesting(collada, below, open, &child_height, error)) {
            return false;
        }
        *height = MAX(*height, child_height + 1);
    }
    node->_private = GSIZE_TO_POINTER(MAX(*height, 1));
    g_hash_table_remove(open, node);
    return true;
}

static bool choose_scene(const Collada *collada, Error *error) {
    xmlNode *library = xml_child(collada->root, "library_visual_scenes");
    xmlNode *first = xml_child(library, "visual_scene"), *scene = xml_child(collada->root, "scene");
    xmlNode *shown = collada_follow(collada, xml_child(scene, "instance_visual_scene"), "url");
    if (!first) {
        return fail(error, ERROR_INVALID, "the COLLADA file has no visual scene");
    }
    if (!xml_is(shown, "visual_scene")) {
        shown = first;
        xml_set_attribute(shown, "id", "(scene)");
    }
    // assimp looks for it as soon as it meets the reference, so that has to come last.
    g_autofree char *url = g_strconcat("#", xml_attribute(shown, "id"), NULL);
    xml_set_text(scene, "");
    xml_set_attribute(xml_add(xml_add(collada->root, "scene"), "instance_visual_scene"), "url",
                      url);
    if (xml_next(first, "visual_scene")) {
        model_warn(collada->model, "of the file's scenes, only '%s' is imported", url + 1);
    }
    g_autoptr(GHashTable) open = g_hash_table_new(NULL, NULL);
    return check_nesting(collada, shown, open, &(size_t){0}, error);
}

// assimp reads one strip or fan from each element, so each of several gets its own.
static void split_strips(xmlNode *strips) {
    xmlNode *first = xml_child(strips, "p");
    xml_set_attribute(strips, "count", "1");
    for (xmlNode *next = NULL; (next = xml_next(first, "p"));) {
        xmlNode *copy = xmlCopyNode(strips, 2); // with attributes, and without children
        XML_EACH_CHILD (input, strips, "input") {
            xmlAddChild(copy, xmlCopyNode(input, 1));
        }
        xmlUnlinkNode(next);
        xmlAddChild(copy, next);
        xmlAddPrevSibling(strips, copy);
    }
}

static void fill_holes(const Collada *collada, xmlNode *polygons) {
    for (xmlNode *holed = NULL; (holed = xml_child(polygons, "ph"));) {
        model_warn(collada->model, "holes in polygons are filled; export the model as triangles");
        xml_set_text(xml_add(polygons, "p"), xml_text(xml_child(holed, "p")));
        xml_remove(holed);
    }
}

static void tidy_geometry(const Collada *collada, xmlNode *geometry) {
    xmlNode *mesh = xml_child(geometry, "mesh");
    if (!mesh && xml_child(geometry, NULL)) {
        model_warn(collada->model, "geometry that is not a mesh, such as a spline, is left out");
    }
    XML_EACH_CHILD (part, mesh, NULL) {
        if (xml_is(part, "tristrips") || xml_is(part, "trifans") || xml_is(part, "linestrips")) {
            split_strips(part);
        } else if (xml_is(part, "polygons")) {
            fill_holes(collada, part);
        }
    }
}

// Without clips, all of a file's animations play together, but assimp keeps some of them apart.
static void join_animations(const Collada *collada) {
    xmlNode *library = xml_child(collada->root, "library_animations");
    if (!xml_child(library, "animation") ||
        xml_child(xml_child(collada->root, "library_animation_clips"), "animation_clip")) {
        return;
    }
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    XML_EACH_BELOW (animation, library, "animation") {
        XML_EACH_CHILD (part, animation, NULL) {
            if (xml_is(part, "source") || xml_is(part, "sampler") || xml_is(part, "channel")) {
                g_ptr_array_add(parts, part);
            }
        }
    }
    xmlNode *whole = xml_add(library, "animation");
    xml_set_attribute(whole, "name", "animation");
    for (size_t i = 0; i < parts->len; i++) {
        xmlUnlinkNode(parts->pdata[i]);
        xmlAddChild(whole, parts->pdata[i]);
    }
}

static uint64_t count_in(const xmlNode *element, const char *attribute, uint64_t fallback) {
    const char *text = xml_attribute(element, attribute);
    return text ? MIN(g_ascii_strtoull(text, NULL, 10), UINT32_MAX) : fallback;
}

static uint64_t count_words(const char *text) {
    uint64_t count = 0;
    for (bool was_space = true; *text; was_space = g_ascii_isspace(*text++)) {
        count += was_space && !g_ascii_isspace(*text);
    }
    return count;
}

// assimp trusts every count, and some exporters get them wrong.
static uint64_t set_count(xmlNode *element, uint64_t count) {
    g_autofree char *text = g_strdup_printf("%" G_GUINT64_FORMAT, count);
    xml_set_attribute(element, "count", text);
    return count;
}

static uint64_t recount(xmlNode *element, const xmlNode *list) {
    return set_count(element, count_words(xml_text(list)));
}

static void recount_polygons(xmlNode *polygons) {
    uint64_t count = 0;
    XML_EACH_CHILD (polygon, polygons, "p") {
        count++;
    }
    set_count(polygons, count);
}

static bool check_source(xmlNode *source, Error *error) {
    xmlNode *array = xml_child(source, NULL), *accessor = xml_find(source, "accessor");
    while (array && !g_str_has_suffix((const char *)array->name, "_array")) {
        array = xml_next(array, NULL);
    }
    if (!array) {
        return true;
    }
    uint64_t present = recount(array, array);
    uint64_t needed = count_in(accessor, "count", 0) * count_in(accessor, "stride", 1) +
                      count_in(accessor, "offset", 0);
    // Too few names, such as of interpolations, are common and harmless.
    return needed <= present || !xml_is(array, "float_array") ||
           fail(error, ERROR_INVALID,
                "line %ld: the accessor needs %.0f values, and its array has %.0f",
                xmlGetLineNo(accessor), (double)needed, (double)present);
}

// assimp never gets past anything else in a list of indices.
static bool check_indices(const xmlNode *list, Error *error) {
    const char *text = xml_text(list), *odd = text + strspn(text, "0123456789+- \t\r\n");
    return !*odd ||
           fail(error, ERROR_INVALID, "line %ld: <%s> needs whole numbers, and has '%.12s'",
                xmlGetLineNo(list), (const char *)list->name, odd);
}

static bool check_numbers(const Collada *collada, Error *error) {
    static const char *const HOLDERS[] = {"triangles",  "polylist",       "polygons",
                                          "tristrips",  "trifans",        "lines",
                                          "linestrips", "vertex_weights", NULL};
    XML_EACH_BELOW (element, collada->root, NULL) {
        if (xml_is(element, "vertex_weights") || xml_is(element, "polylist")) {
            recount(element, xml_child(element, "vcount"));
        } else if (xml_is(element, "polygons")) {
            recount_polygons(element);
        }
        bool is_indices =
            (xml_is(element, "p") || xml_is(element, "v") || xml_is(element, "vcount")) &&
            g_strv_contains(HOLDERS, (const char *)element->parent->name);
        if ((is_indices && !check_indices(element, error)) ||
            (xml_is(element, "source") && !check_source(element, error))) {
            return false;
        }
    }
    return true;
}

bool collada_tidy_structure(Collada *collada, Error *error) {
    index_elements(collada);
    XML_EACH_BELOW (element, collada->root, NULL) {
        if (xml_is(element, "node")) {
            drop_unreadable(collada, element);
        } else if (xml_is(element, "geometry")) {
            tidy_geometry(collada, element);
        }
    }
    join_animations(collada);
    return check_numbers(collada, error) && choose_scene(collada, error);
}
