#include "formats/reader/openflight/database.h"

enum {
    LAST_KNOWN_OPCODE = 154,
    OLD_MATERIAL_SIZE = 184,
    MATERIAL_VALUES_SIZE = 56,
    MATERIAL_NAME_SIZE = 12,
    // Some of MultiGen's own models end with a pop in the wrong byte order.
    REVERSED_POP = 0x0B000400,
};

// Records that are not read. A bead among them stays as a group, for the sake of its children.
static const struct {
    unsigned opcode;
    bool is_bead;
    const char *loss; // NULL if nothing that shows is lost
} UNREAD[] = {
    {6, false, "vertices with ids"},
    {13, true, "the poses of old degree-of-freedom nodes"},
    {52, false, "texture layers after the first"},
    {55, true, NULL}, // a separating plane
    {87, true, NULL}, // a road segment
    {91, true, "sounds"},
    {92, true, NULL}, // a road path
    {95, true, "text nodes"},
    {98, true, "clip regions"},
    {100, true, NULL}, // an extension
    {101, true, "light sources"},
    {115, true, "continuously adaptive terrains"},
    {126, true, "curves"},
    {127, true, NULL}, // a road's construction
    {131, true, NULL}, // a system of light points
    {133, false, "shaders"},
    {135, false, "extended materials"},
};

typedef struct {
    Bead *parent;
    bool holds_subfaces;
} Level;

typedef struct {
    Database *database;
    Model *model;
    Record file;
    size_t offset;
    LIST(Level) levels;
    Bead *current;           // what extras and a push belong to
    size_t private_depth;    // of extensions and attributes, whose content is their vendor's
    GHashTable *definitions; // from a number to its latest bead
} Parser;

bool bead_has_vertices(const Bead *bead) {
    Opcode opcode = bead_opcode(bead);
    return opcode == OPCODE_FACE || opcode == OPCODE_MESH || opcode == OPCODE_LIGHT_POINT ||
           opcode == OPCODE_INDEXED_LIGHT_POINT;
}

Record bead_extra(const Bead *bead, Opcode opcode) {
    LIST_EACH (extra, &bead->extras) {
        if (record_opcode(*extra) == opcode) {
            return *extra;
        }
    }
    return (Record){0};
}

char *bead_name(const Bead *bead) {
    Record long_id = bead_extra(bead, OPCODE_LONG_ID);
    if (long_id.size > 0) {
        return record_text(long_id, RECORD_HEAD, SIZE_MAX);
    }
    Opcode opcode = bead_opcode(bead);
    bool is_numbered = opcode == OPCODE_INSTANCE || opcode == OPCODE_INSTANCE_DEFINITION;
    return record_text(bead->record, RECORD_HEAD,
                       is_numbered                 ? 0
                       : opcode == OPCODE_EXTERNAL ? 200
                                                   : 8);
}

Bead *database_find(const Database *database, const char *name) {
    bool is_indexed = g_hash_table_size(database->names) > 0;
    for (size_t i = database->beads->len; !is_indexed && i > 0; i--) {
        Bead *bead = database->beads->pdata[i - 1];
        g_hash_table_insert(database->names, bead_name(bead), bead);
    }
    return g_hash_table_lookup(database->names, name);
}

static void free_bead(void *data) {
    Bead *bead = data;
    list_free(&bead->extras);
    list_free(&bead->children);
    g_free(bead);
}

void database_free(Database *database) {
    if (database) {
        g_ptr_array_unref(database->beads);
        g_hash_table_unref(database->materials);
        g_hash_table_unref(database->textures);
        g_hash_table_unref(database->names);
        g_ptr_array_unref(database->joined);
        g_free(database);
    }
}

static bool take_piece(Parser *parser, Record *piece, Error *error) {
    size_t offset = parser->offset, size = record_u16(parser->file, offset + 2);
    if (!record_has(parser->file, offset, MAX(size, RECORD_HEAD))) {
        return fail(error, ERROR_INVALID, "it is cut short, in the OpenFlight record at byte %zu",
                    offset);
    }
    if (size < RECORD_HEAD) {
        return fail(error, ERROR_INVALID, "the OpenFlight record at byte %zu has a length of %zu",
                    offset, size);
    }
    *piece = record_part(parser->file, offset, size);
    parser->offset += size;
    return true;
}

static bool take_record(Parser *parser, Record *record, Error *error) {
    if (!take_piece(parser, record, error)) {
        return false;
    }
    GByteArray *joined = NULL;
    while (record_u16(parser->file, parser->offset) == OPCODE_CONTINUATION) {
        Record more;
        if (!take_piece(parser, &more, error)) {
            return false;
        }
        if (!joined) {
            joined = g_byte_array_append(g_byte_array_new(), record->data, record->size);
            g_ptr_array_add(parser->database->joined, joined);
        }
        g_byte_array_append(joined, more.data + RECORD_HEAD, more.size - RECORD_HEAD);
        *record = (Record){joined->data, joined->len};
    }
    return true;
}

static Level innermost(const Parser *parser) {
    return parser->levels.count > 0 ? *list_last(&parser->levels)
                                    : (Level){parser->database->header};
}

static void *instance_number(const Bead *bead) {
    return GUINT_TO_POINTER(record_u16(bead->record, 6));
}

static void add_bead(Parser *parser, Record record) {
    Level level = innermost(parser);
    Bead *bead = parser->current = g_new(Bead, 1);
    *bead = (Bead){record, .is_subface = level.holds_subfaces};
    g_ptr_array_add(parser->database->beads, bead);
    if (bead_opcode(bead) == OPCODE_INSTANCE) {
        bead->definition = g_hash_table_lookup(parser->definitions, instance_number(bead));
    }
    if (bead_opcode(bead) == OPCODE_INSTANCE_DEFINITION) {
        g_hash_table_insert(parser->definitions, instance_number(bead), bead);
    } else if (level.parent) {
        list_push(&level.parent->children, bead);
    }
}

static void find_later_definitions(const Parser *parser) {
    for (size_t i = 0; i < parser->database->beads->len; i++) {
        Bead *bead = parser->database->beads->pdata[i];
        if (bead_opcode(bead) == OPCODE_INSTANCE && !bead->definition) {
            bead->definition = g_hash_table_lookup(parser->definitions, instance_number(bead));
        }
    }
}

static void push_level(Parser *parser, bool holds_subfaces) {
    // Some writers open a level of subfaces with no face before it.
    bool lacks_face = holds_subfaces && !bead_has_vertices(parser->current);
    Level level = {lacks_face ? innermost(parser).parent : parser->current, holds_subfaces};
    list_push(&parser->levels, level);
}

static void pop_level(Parser *parser) {
    parser->current = innermost(parser).parent;
    parser->levels.count -= parser->levels.count > 0;
}

static void add_material(Database *database, uint32_t index, Record record, size_t values_at,
                         size_t name_at) {
    MaterialEntry entry = {record_part(record, values_at, MATERIAL_VALUES_SIZE),
                           record_part(record, name_at, MATERIAL_NAME_SIZE)};
    if (entry.values.size > 0) {
        g_hash_table_insert(database->materials, GUINT_TO_POINTER(index),
                            g_memdup2(&entry, sizeof entry));
    }
}

static void add_old_materials(Database *database, Record record) {
    for (size_t at = RECORD_HEAD; at < record.size; at += OLD_MATERIAL_SIZE) {
        add_material(database, at / OLD_MATERIAL_SIZE, record, at, at + 60);
    }
}

static void add_texture(Database *database, Record record) {
    size_t name_size = database->version < 1400 ? 80 : 200;
    uint32_t index = record_u32(record, RECORD_HEAD + name_size);
    g_hash_table_insert(database->textures, GUINT_TO_POINTER(index),
                        record_text(record, RECORD_HEAD, name_size));
}

static void place_other(Parser *parser, Record record) {
    Opcode opcode = record_opcode(record);
    if (opcode > (Opcode)LAST_KNOWN_OPCODE) {
        model_warn(parser->model, "records of the unknown opcode %u are left out", opcode);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(UNREAD); i++) {
        if (UNREAD[i].opcode == opcode && UNREAD[i].loss) {
            model_warn(parser->model, "%s are left out", UNREAD[i].loss);
        }
        if (UNREAD[i].opcode == opcode && UNREAD[i].is_bead) {
            add_bead(parser, record);
            return;
        }
    }
    list_push(&parser->current->extras, record);
}

static void place_record(Parser *parser, Record record, size_t offset) {
    Database *database = parser->database;
    switch (record_opcode(record)) {
    case OPCODE_PUSH:
    case OPCODE_PUSH_SUBFACE:
        push_level(parser, record_opcode(record) == OPCODE_PUSH_SUBFACE);
        break;
    case OPCODE_POP:
    case OPCODE_POP_SUBFACE:
        pop_level(parser);
        break;
    case OPCODE_COLOR_PALETTE:
        database->colors = record;
        break;
    case OPCODE_MATERIAL:
        add_material(database, record_u32(record, 4), record, 24, 8);
        break;
    case OPCODE_OLD_MATERIALS:
        add_old_materials(database, record);
        break;
    case OPCODE_TEXTURE:
        add_texture(database, record);
        break;
    case OPCODE_VERTEX_PALETTE:
        database->vertices = record_part(parser->file, offset, parser->file.size - offset);
        break;
    case OPCODE_VERTEX ... OPCODE_VERTEX_UV: // found by their offsets in the palette
        break;
    case OPCODE_GROUP ... OPCODE_FACE:
    case OPCODE_INSTANCE ... OPCODE_EXTERNAL:
    case OPCODE_DOF:
    case OPCODE_LOD:
    case OPCODE_MESH:
    case OPCODE_SWITCH:
    case OPCODE_LIGHT_POINT:
    case OPCODE_INDEXED_LIGHT_POINT:
        add_bead(parser, record);
        break;
    default:
        place_other(parser, record);
    }
}

static bool is_private(Parser *parser, Opcode opcode) {
    parser->private_depth += opcode == OPCODE_PUSH_EXTENSION || opcode == OPCODE_PUSH_ATTRIBUTE;
    if (parser->private_depth == 0) {
        return false;
    }
    parser->private_depth -= opcode == OPCODE_POP_EXTENSION || opcode == OPCODE_POP_ATTRIBUTE;
    return true;
}

// Tapes and old file transfers fill the last block with one of these two bytes.
static bool has_ended(const Parser *parser) {
    size_t at = parser->offset;
    while (at < parser->file.size &&
           (parser->file.data[at] == 0 || parser->file.data[at] == 0x1A)) {
        at++;
    }
    return at == parser->file.size;
}

static double meters_per_unit(const Parser *parser, Record header) {
    static const double METERS[] = {[0] = 1, [1] = 1000, [4] = 0.3048, [5] = 0.0254, [8] = 1852};
    uint8_t code = record_u8(header, 62);
    double meters = code < G_N_ELEMENTS(METERS) ? METERS[code] : 0;
    if (meters == 0) {
        model_warn(parser->model,
                   "the unit of '%s' has the unknown code %u, and is taken as metres",
                   parser->database->file->name, code);
        meters = 1;
    }
    // Coordinates were once integers, with a multiplier or, if negative, a divisor.
    int16_t factor = (int16_t)(parser->database->version < 1300 ? record_u16(header, 60) : 0);
    return factor > 0 ? meters * factor : factor < 0 ? meters / -factor : meters;
}

static bool read_header(Parser *parser, Error *error) {
    Database *database = parser->database;
    Record header;
    if (record_opcode(parser->file) != OPCODE_HEADER) {
        return fail(error, ERROR_INVALID, "it does not start with an OpenFlight header");
    }
    if (!take_record(parser, &header, error)) {
        return false;
    }
    // Up to 14.1 it is the major number alone.
    uint32_t revision = record_u32(header, 12);
    database->version = revision < 100 ? revision * 100 : revision;
    database->meters_per_unit = meters_per_unit(parser, header);
    add_bead(parser, header);
    database->header = parser->current;
    return true;
}

static bool read_body(Parser *parser, Error *error) {
    while (!has_ended(parser)) {
        size_t offset = parser->offset;
        Record record;
        if (record_u32(parser->file, offset) == REVERSED_POP) {
            parser->offset += RECORD_HEAD;
            pop_level(parser);
        } else if (!take_record(parser, &record, error)) {
            return false;
        } else if (!is_private(parser, record_opcode(record))) {
            place_record(parser, record, offset);
        }
    }
    if (parser->levels.count + parser->private_depth > 0) {
        model_warn(parser->model, "'%s' ends inside its hierarchy, and may be cut short",
                   parser->database->file->name);
    }
    find_later_definitions(parser);
    return true;
}

Database *database_read(const SourceFile *file, Model *model, Error *error) {
    Database *database = g_new(Database, 1);
    *database = (Database){
        .file = file,
        .beads = g_ptr_array_new_with_free_func(free_bead),
        .materials = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .textures = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .joined = g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref),
    };
    g_autoptr(GHashTable) definitions = g_hash_table_new(NULL, NULL);
    Parser parser = {database, model, record_of(file->bytes), .definitions = definitions};
    if (!read_header(&parser, error) || !read_body(&parser, error)) {
        g_clear_pointer(&database, database_free);
    }
    list_free(&parser.levels);
    return database;
}
