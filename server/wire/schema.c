#include "wire/schema.h"

#include "base/json_writer.h"
#include "wire/ops.h"
#include "wire/write.h"

// A kind has either a JSON type, or a schema in protocol/schemas.json.
static const struct {
    const char *name, *type, *schema;
} KINDS[] = {
    [FIELD_BOOLEAN] = {"boolean", "boolean"},
    [FIELD_INTEGER] = {"integer", "integer"},
    [FIELD_NUMBER] = {"number", "number"},
    [FIELD_VECTOR] = {"vector", "array"},
    [FIELD_CHOICE] = {"choice", "string"},
    [FIELD_COLOR] = {"color", .schema = "Color"},
    [FIELD_TEXT] = {"text", "string"},
    [FIELD_NODE] = {"node", .schema = "Id"},
    [FIELD_META] = {"meta", "object"},
    [FIELD_ROTATION] = {"rotation", .schema = "Rotation"},
    [FIELD_SCALE] = {"scale", .schema = "Scale"},
    [FIELD_MATRIX] = {"matrix", .schema = "Transform"},
    [FIELD_LENS] = {"intrinsics", .schema = "Intrinsics"},
    [FIELD_POINTS] = {"points", .schema = "Array"},
    [FIELD_COLORS] = {"colors", .schema = "Array"},
    [FIELD_INDICES] = {"indices", .schema = "Array"},
    [FIELD_TEXTURE] = {"texture", .schema = "Texture"},
    [FIELD_WHICH] = {"which", .schema = "Which"},
    [FIELD_ASSET] = {"asset", .schema = "Asset"},
    [FIELD_FONT] = {"font", .schema = "Asset"},
    [FIELD_PANORAMA] = {"environment", .schema = "Environment"},
    [FIELD_FILES] = {"files", .schema = "Files"},
    [FIELD_PALETTE] = {"face_materials", .schema = "FaceMaterials"},
    [FIELD_TRACKS] = {"tracks", .schema = "Tracks"},
    [FIELD_NUMBERS] = {"numbers", .schema = "Numbers"},
    [FIELD_NODES] = {"nodes", .schema = "Ids"},
    [FIELD_JSON] = {"json"},
};

void schema_write_ref(GString *out, const char *key, const char *name) {
    g_autofree char *target = g_strconcat("#/components/schemas/", name, NULL);
    json_open_object(out, key);
    json_put_string(out, "$ref", target);
    json_close_object(out);
}

static void write_range(GString *out, const Field *field) {
    Range range = field_range(field);
    if (range.min > -LIMIT_MAGNITUDE) {
        json_put_number(out, range.above_min ? "exclusiveMinimum" : "minimum", range.min);
    }
    if (range.max < LIMIT_MAGNITUDE) {
        json_put_number(out, range.below_max ? "exclusiveMaximum" : "maximum", range.max);
    }
}

static void write_constraints(GString *out, const Field *field) {
    if (field->kind == FIELD_INTEGER || field->kind == FIELD_NUMBER) {
        write_range(out, field);
    } else if (field->kind == FIELD_VECTOR) {
        json_open_object(out, "items");
        json_put_string(out, "type", "number");
        write_range(out, field);
        json_close_object(out);
        json_put_number(out, "minItems", field->size);
        json_put_number(out, "maxItems", field->size);
    } else if (field->kind == FIELD_CHOICE) {
        json_open_array(out, "enum");
        for (const char *const *choice = field->choices; *choice; choice++) {
            json_put_string(out, NULL, *choice);
        }
        json_close_array(out);
    }
}

void schema_write_field(GString *out, const char *key, const Field *field) {
    json_open_object(out, key);
    json_put_string(out, "description", field->doc);
    json_put_string(out, "x-kind", KINDS[field->kind].name);
    const char *schema = field->schema ? field->schema : KINDS[field->kind].schema;
    if (schema) {
        // In draft 7, whatever stands beside a $ref is ignored.
        json_open_array(out, field->nullable ? "anyOf" : "allOf");
        schema_write_ref(out, NULL, schema);
        if (field->nullable) {
            schema_write_ref(out, NULL, "Null");
        }
        json_close_array(out);
    } else if (field->nullable) {
        json_open_array(out, "anyOf");
        json_open_object(out, NULL);
        json_put_string(out, "type", KINDS[field->kind].type);
        json_close_object(out);
        schema_write_ref(out, NULL, "Null");
        json_close_array(out);
    } else {
        json_put_string(out, "type", KINDS[field->kind].type);
        write_constraints(out, field);
    }
    if (field_has_default(field)) {
        wire_write_value(out, "default", field, &field->initial);
    }
    json_close_object(out);
}

// In the table of an op, the first row is `op`, which holds `op_name`.
static void write_object(GString *out, const char *key, const char *doc, FieldTable table,
                         const char *op_name) {
    json_open_object(out, key);
    json_put_string(out, "description", doc);
    json_put_string(out, "type", "object");
    json_open_object(out, "properties");
    LIST_EACH (row, &table) {
        if (op_name && row == table.items) {
            json_open_object(out, (*row)->name);
            json_put_string(out, "const", op_name);
            json_close_object(out);
        } else if (*row) {
            schema_write_field(out, (*row)->name, *row);
        }
    }
    json_close_object(out);
    json_open_array(out, "required");
    LIST_EACH (row, &table) {
        if (*row && (*row)->required) {
            json_put_string(out, NULL, (*row)->name);
        }
    }
    json_close_array(out);
    json_put_bool(out, "additionalProperties", false);
    json_close_object(out);
}

static void write_node_types(GString *out) {
    json_open_object(out, "NodeTypeName");
    json_put_string(out, "type", "string");
    json_open_array(out, "enum");
    for (size_t i = 0; i < NODE_TYPE_COUNT; i++) {
        json_put_string(out, NULL, NODE_TYPES[i]->name);
    }
    json_close_array(out);
    json_close_object(out);
    for (size_t i = 0; i < NODE_TYPE_COUNT; i++) {
        const Field *rows[MOST_FIELDS];
        g_autofree char *key = g_strconcat("fields.", NODE_TYPES[i]->name, NULL);
        write_object(out, key, NODE_TYPES[i]->doc, node_type_table(NODE_TYPES[i], rows), NULL);
    }
}

static void write_ops(GString *out) {
    g_autoptr(GString) choices = g_string_new(NULL);
    for (OpKind kind = 0; kind < OP_KIND_COUNT; kind++) {
        const OpForm *form = &OP_FORMS[kind];
        g_autofree char *key = g_strconcat("op.", form->name, NULL);
        write_object(out, key, form->doc, form->keys, form->name);
        schema_write_ref(choices, NULL, key);
    }
    json_open_object(out, "Op");
    json_open_array(out, "oneOf");
    json_put_text(out, NULL, (JsonText){choices->str, choices->len});
    json_close_array(out);
    json_close_object(out);
}

void schema_write_tables(GString *out) {
    write_node_types(out);
    write_ops(out);
    write_object(out, "TextureObject", "An image, and how to sample it.", TEXTURE_KEYS, NULL);
    write_object(out, "Track", "Keyframes on one field of one node.", TRACK_KEYS, NULL);
    write_object(out, "Intrinsics", "A pinhole camera's calibration.", INTRINSICS_KEYS, NULL);
}
