#include "scene/scene.h"

enum {
    TEXT_TEXT = NODE_OWN,
    TEXT_SIZE,
    TEXT_DEPTH,
    TEXT_ALIGN,
    TEXT_FONT,
    TEXT_BILLBOARD,
    TEXT_ON_TOP,
    TEXT_PLATE
};

static const Field FIELDS[] = {
    {"text", FIELD_TEXT, "One line or more. The first one's baseline is at y = 0."},
    {"size", FIELD_NUMBER, "The height of an em; capitals are about 0.7 of it.", RANGE_NOT_NEGATIVE,
     .initial.number = 1},
    {"depth", FIELD_NUMBER, "Above 0 it is a solid this thick, centred on z = 0.",
     RANGE_NOT_NEGATIVE},
    {"align", FIELD_CHOICE, "The part of each line that is at x = 0.",
     CHOICES("left", "center", "right")},
    {"font", FIELD_FONT,
     "A TrueType or OpenType file. By default DejaVu Sans, which has Latin, Greek and Cyrillic."},
    {"billboard", FIELD_BOOLEAN, "It turns about its origin to face each camera, upright."},
    {"on_top", FIELD_BOOLEAN, "It is drawn and picked before whatever is in front of it."},
    {"plate", FIELD_BOOLEAN,
     "Flat text stands on a rectangle in a very dark shade of its colour, so that it can be read "
     "against anything."},
};

static Font *font_of(const FieldSet *fields, Resources *resources) {
    Font *font = field_value(fields, TEXT_FONT)->font;
    return font ? resource_retain(font) : font_get(resources, NULL, &(Error){0});
}

static TextBody body_of(const FieldSet *fields) {
    TextBody flat = field_value(fields, TEXT_PLATE)->boolean ? TEXT_ON_PLATE : TEXT_FLAT;
    return field_value(fields, TEXT_DEPTH)->number > 0 ? TEXT_EXTRUDED : flat;
}

static Demand demand(const FieldSet *fields, Resources *resources) {
    const char *text = field_value(fields, TEXT_TEXT)->text;
    return text
               ? demand_of_text(resources, field_value(fields, TEXT_FONT)->font, text,
                                (TextAlign)field_value(fields, TEXT_ALIGN)->choice, body_of(fields))
               : (Demand){0};
}

static Shape shape(const FieldSet *fields, const Appearance *appearance G_GNUC_UNUSED,
                   Resources *resources) {
    const char *text = field_value(fields, TEXT_TEXT)->text;
    double size = field_value(fields, TEXT_SIZE)->number;
    double depth = field_value(fields, TEXT_DEPTH)->number;
    TextBody body = body_of(fields);
    return (Shape){
        text ? geometry_from_text(resources, field_value(fields, TEXT_FONT)->font, text,
                                  (TextAlign)field_value(fields, TEXT_ALIGN)->choice, body)
             : NULL,
        VEC3(size, size,
             depth > 0               ? depth
             : body == TEXT_ON_PLATE ? size
                                     : 1),
        .solid = depth > 0,
        .billboard = field_value(fields, TEXT_BILLBOARD)->boolean,
        .on_top = field_value(fields, TEXT_ON_TOP)->boolean,
    };
}

static void warn(const Scene *scene, const Node *node, GPtrArray *warnings) {
    const char *text = node_value(node, TEXT_TEXT)->text;
    Font *font = font_of(node->fields, scene->resources);
    size_t missing = text ? font_count_missing(font, text) : 0;
    resource_release(font);
    if (missing > 0) {
        g_ptr_array_add(warnings, g_strdup_printf("the font lacks %zu of the text's characters; "
                                                  "set font to one that has them",
                                                  missing));
    }
}

const NodeType TYPE_TEXT = {
    .name = "text",
    .doc = "The outlines of text, flat or extruded, facing +Z.",
    .fields = SPAN(FIELDS),
    .shape = shape,
    .demand = demand,
    .warn = warn,
};
