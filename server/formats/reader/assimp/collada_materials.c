// Tidies a COLLADA document's images, effects and bindings.

#include <stdlib.h>
#include <string.h>

#include "formats/reader/assimp/collada.h"
#include "formats/reader/assimp/conversion.h"

static GBytes *decode_hex(const char *text) {
    GByteArray *bytes = g_byte_array_new();
    int high = -1;
    for (; *text; text++) {
        int digit = g_ascii_xdigit_value(*text);
        if (digit >= 0 && high >= 0) {
            g_byte_array_append(bytes, &(uint8_t){(uint8_t)(high << 4 | digit)}, 1);
        }
        high = digit < 0 ? high : high < 0 ? digit : -1;
    }
    return g_byte_array_free_to_bytes(bytes);
}

// An image's name should be a URI, but is often a plain path, which may have a "%" in it.
static char *path_of(const char *uri) {
    uri += g_ascii_strncasecmp(uri, "file:", strlen("file:")) == 0 ? strlen("file:") : 0;
    uri += g_str_has_prefix(uri, "//") ? strlen("//") : 0;
    char *path = g_uri_unescape_string(uri, NULL);
    return path ? path : g_strdup(uri);
}

// assimp garbles some paths and all embedded images, so it gets a token in their place.
static void tidy_image(const Collada *collada, xmlNode *image) {
    g_autofree char *token = g_strdup_printf("(image %u)", g_hash_table_size(collada->names));
    xmlNode *origin = xml_child(image, "init_from"), *reference = xml_child(origin, "ref");
    xmlNode *data = origin ? xml_child(origin, "hex") : xml_child(image, "data");
    if (data) {
        g_hash_table_insert(collada->images, g_strdup(token), decode_hex(xml_text(data)));
    }
    g_hash_table_insert(collada->names, g_strdup(token),
                        data ? g_strdup(xml_attribute(image, "id"))
                             : path_of(xml_text(reference ? reference : origin)));
    xml_set_text(image, "");
    origin = xml_add(image, "init_from");
    const char *version = xml_attribute(collada->root, "version");
    xml_set_text(version && g_str_has_prefix(version, "1.5") ? xml_add(origin, "ref") : origin,
                 token);
}

static xmlNode *shader_of(const xmlNode *effect) {
    static const char *const SHADERS[] = {"constant", "lambert", "phong", "blinn", NULL};
    XML_EACH_CHILD (shader, xml_child(xml_child(effect, "profile_COMMON"), "technique"), NULL) {
        if (g_strv_contains(SHADERS, (const char *)shader->name)) {
            return shader;
        }
    }
    return NULL;
}

// Older exporters name no mode and write 0 for opaque, where the specification has 1. SketchUp did
// until version 7.1; any other gives itself away by having a 0, and no 1.
static bool inverts_transparency(const Collada *collada) {
    static const char SKETCHUP[] = "Google SketchUp ";
    const char *tool = xml_text(xml_find(xml_child(collada->root, "asset"), "authoring_tool"));
    if (g_str_has_prefix(tool, SKETCHUP)) {
        return g_ascii_strtod(tool + strlen(SKETCHUP), NULL) < 7.05;
    }
    bool has_zero = false, has_one = false;
    XML_EACH_BELOW (effect, collada->root, "effect") {
        const xmlNode *shader = shader_of(effect);
        if (!xml_attribute(xml_child(shader, "transparent"), "opaque")) {
            double factor = collada_number(xml_child(shader, "transparency"), "float", NAN);
            has_zero |= factor == 0;
            has_one |= factor == 1;
        }
    }
    return has_zero && !has_one;
}

// By the specification's four modes, of which assimp knows two.
static double opacity_of(const xmlNode *shader, bool inverts) {
    const xmlNode *transparent = xml_child(shader, "transparent");
    const char *mode = xml_attribute(transparent, "opaque");
    double factor = collada_number(xml_child(shader, "transparency"), "float", 1);
    if (inverts && !mode && xml_child(shader, "transparency")) {
        return 1 - factor;
    }
    double rgba[4] = {1, 1, 1, 1};
    g_autofree char *color =
        g_strdelimit(g_strdup(xml_text(xml_child(transparent, "color"))), ",", '.');
    char *at = color;
    for (size_t i = 0; i < 4 && *at; i++) {
        rgba[i] = g_ascii_strtod(at, &at);
    }
    double luminance = 0.212671 * rgba[0] + 0.715160 * rgba[1] + 0.072169 * rgba[2];
    double amount = factor * (mode && g_str_has_prefix(mode, "RGB") ? luminance : rgba[3]);
    bool is_zero_opaque = mode && g_str_has_suffix(mode, "ZERO");
    // Where a texture says how much shows, the factor only scales that.
    return !is_zero_opaque ? amount : xml_child(transparent, "texture") ? 1 : 1 - amount;
}

static void tidy_shader(xmlNode *shader, bool inverts) {
    const double opaque_enough = 0.999; // the weights of the luminance do not quite add up
    double opacity = opacity_of(shader, inverts);
    opacity = opacity < 1 - opaque_enough ? 0 : opacity < opaque_enough ? opacity : 1;
    xmlNode *transparent = xml_child(shader, "transparent");
    if (xml_child(transparent, "texture")) {
        xml_set_attribute(transparent, "opaque", "A_ONE");
    } else {
        xml_remove(transparent);
    }
    xml_remove(xml_child(shader, "transparency"));
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    xml_set_text(xml_add(xml_add(shader, "transparency"), "float"),
                 g_ascii_formatd(text, sizeof text, "%.6f", opacity));
    // assimp's default is a grey highlight.
    if (!xml_child(shader, "specular")) {
        xml_set_text(xml_add(xml_add(shader, "specular"), "color"), "0 0 0 1");
    }
}

// A colour or a number may be a reference to one of the effect's parameters, which assimp ignores.
static void resolve_parameters(const xmlNode *effect, const xmlNode *shader) {
    XML_EACH_CHILD (property, shader, NULL) {
        const char *reference = xml_attribute(xml_child(property, "param"), "ref");
        const xmlNode *value = NULL;
        for (xmlNode *at = xml_find(effect, "newparam"); reference && at && !value;
             at = xml_search(effect, at, "newparam")) {
            value = g_strcmp0(xml_attribute(at, "sid"), reference) == 0 ? at : NULL;
        }
        const xmlNode *number = xml_child(value, "float"), *color = xml_child(value, "float4");
        if (number || color) {
            xml_set_text(property, "");
            xml_set_text(xml_add(property, number ? "float" : "color"),
                         xml_text(number ? number : color));
        }
    }
}

static bool is_uv_input(const xmlNode *input) {
    return g_strcmp0(xml_attribute(input, "semantic"), "TEXCOORD") == 0;
}

// Sets of UVs may have any numbers, and versions of assimp differ over what to do with a gap. So
// each is numbered by its place, first in the bindings that name it and then in its mesh.
static void renumber_uv_bindings(const Collada *collada, const xmlNode *instance) {
    const xmlNode *mesh = xml_child(collada_follow(collada, instance, "url"), "mesh");
    const xmlNode *primitives = xml_next(xml_child(mesh, "vertices"), NULL);
    XML_EACH_BELOW (binding, instance, "bind_vertex_input") {
        const char *set = xml_attribute(binding, "input_set");
        char place[] = "0";
        XML_EACH_CHILD (input, primitives, "input") {
            if (!is_uv_input(input)) {
                continue;
            }
            if (g_strcmp0(xml_attribute(input, "set"), set) == 0) {
                xml_set_attribute(binding, "input_set", place);
                break;
            }
            place[0] += place[0] < '9';
        }
    }
}

static void renumber_uv_inputs(const xmlNode *mesh) {
    const xmlNode *vertices = xml_child(mesh, "vertices");
    XML_EACH_CHILD (input, vertices, "input") {
        if (is_uv_input(input)) {
            return; // the vertices have a set too, whose number no other may take
        }
    }
    XML_EACH_CHILD (primitives, mesh, NULL) {
        char place[] = "0";
        XML_EACH_CHILD (input, primitives, "input") {
            if (is_uv_input(input)) {
                xml_set_attribute(input, "set", place);
                place[0] += place[0] < '9';
            }
        }
    }
}

// assimp gives faces that have no material the one whose id sorts first.
static void add_blank_material(const Collada *collada) {
    xmlNode *effect = xml_add(xml_add(collada->root, "library_effects"), "effect");
    xml_set_attribute(effect, "id", " ");
    xmlNode *material = xml_add(xml_add(collada->root, "library_materials"), "material");
    xml_set_attribute(material, "id", " ");
    xml_set_attribute(material, "name", NO_MATERIAL);
    xml_set_attribute(xml_add(material, "instance_effect"), "url", "# ");
}

void collada_tidy_materials(Collada *collada) {
    bool inverts = inverts_transparency(collada);
    XML_EACH_BELOW (element, collada->root, NULL) {
        if (xml_is(element, "image")) {
            tidy_image(collada, element);
        } else if (xml_is(element, "effect") && shader_of(element)) {
            resolve_parameters(element, shader_of(element));
            tidy_shader(shader_of(element), inverts);
        } else if (xml_is(element, "instance_geometry")) {
            renumber_uv_bindings(collada, element);
        }
    }
    XML_EACH_BELOW (mesh, collada->root, "mesh") {
        renumber_uv_inputs(mesh);
    }
    add_blank_material(collada);
}
