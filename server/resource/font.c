#include "resource/font.h"

#include "base/embedded.h"
#include "geometry/mesh_builder.h"
#include "resource/font_glyph.h"

enum { MISSING_GLYPH = 0, TAB_SPACES = 4, PIECE_BYTES = 128 };

static void clear_font(void *self) {
    Font *font = self;
    g_hash_table_unref(font->glyphs);
    FT_Done_FreeType(font->library); // and with it the face
    resource_release(font->file);
}

static const ResourceKind FONT = {sizeof(Font), clear_font};

static const void *bytes_of(const Font *font, size_t *size) {
    if (font->file) {
        return g_bytes_get_data(font->file->content.bytes, size);
    }
    const EmbeddedFile *embedded = embedded_find("default-font");
    *size = embedded->size;
    return embedded->data;
}

static bool open_face(Font *font, Error *error) {
    if (FT_Init_FreeType(&font->library) != 0) {
        return fail(error, ERROR_INTERNAL, "FreeType could not start");
    }
    size_t size = 0;
    const void *data = bytes_of(font, &size);
    FT_Error problem = size ? FT_New_Memory_Face(font->library, data, (FT_Long)size, 0, &font->face)
                            : FT_Err_Unknown_File_Format;
    if (problem == FT_Err_Unknown_File_Format) {
        return fail(error, ERROR_INVALID, "the asset is not a TrueType or OpenType font");
    }
    if (problem) {
        return fail(error, ERROR_INVALID,
                    "the asset is a damaged font, or not a font (FreeType error 0x%02x)", problem);
    }
    if (!FT_IS_SCALABLE(font->face) || font->face->units_per_EM == 0) {
        return fail(error, ERROR_INVALID, "the font has no outlines: it is bitmaps, or cut short");
    }
    return font->face->charmap || fail(error, ERROR_INVALID, "the font has no Unicode map");
}

Font *font_get(Resources *resources, Asset *file, Error *error) {
    uintptr_t key = (uintptr_t)file;
    Font *font = resource_find(resources, &FONT, &key, sizeof key);
    if (font) {
        return font;
    }
    font = resource_add(resources, &FONT, &key, sizeof key);
    font->file = resource_retain(file);
    font->glyphs = g_hash_table_new_full(NULL, NULL, NULL, glyph_free);
    if (!open_face(font, error)) {
        resource_release(font);
        return NULL;
    }
    return font;
}

static const Glyph *glyph_at(Font *font, unsigned index, bool extruded) {
    void *key = GUINT_TO_POINTER(index * 2 + extruded);
    Glyph *glyph = g_hash_table_lookup(font->glyphs, key);
    if (!glyph) {
        glyph = glyph_new(font->face, index, extruded);
        g_hash_table_insert(font->glyphs, key, glyph);
        resource_charge(font, sizeof *glyph + built_mesh_bytes(&glyph->mesh));
    }
    return glyph;
}

static bool may_join_the_last(gunichar character) {
    GUnicodeBreakType type = g_unichar_break_type(character);
    return g_unichar_ismark(character) || type == G_UNICODE_BREAK_HANGUL_V_JAMO ||
           type == G_UNICODE_BREAK_HANGUL_T_JAMO;
}

// Between letters, unless one has an absurd number of accents.
static const char *end_of_piece(const char *start) {
    const char *end = start;
    while (*end && end - start < PIECE_BYTES * (may_join_the_last(g_utf8_get_char(end)) ? 2 : 1)) {
        end = g_utf8_next_char(end);
    }
    return end;
}

// In pieces, because GLib takes quadratic time over accents.
static char *compose(const char *text) {
    if (g_str_is_ascii(text)) {
        return g_strdup(text);
    }
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *composed = g_string_new(NULL);
    for (const char *start = valid, *end = NULL; *start; start = end) {
        end = end_of_piece(start);
        g_autofree char *piece = g_utf8_normalize(start, end - start, G_NORMALIZE_NFC);
        g_string_append(composed, piece);
    }
    return g_string_free(composed, false);
}

typedef struct {
    Font *font;
    TextAlign align;
    bool extruded;
    Typeset set;
    size_t line_start; // in the glyphs
    double x, y;
    unsigned previous; // the glyph to kern against
} Cursor;

static double kerning(FT_Face face, unsigned left, unsigned right) {
    FT_Vector shift = {0};
    if (left != MISSING_GLYPH) {
        FT_Get_Kerning(face, left, right, FT_KERNING_UNSCALED, &shift);
    }
    return (double)shift.x / face->units_per_EM;
}

static unsigned find_glyph(const Cursor *cursor, gunichar character) {
    unsigned index = FT_Get_Char_Index(cursor->font->face, character);
    return glyph_at(cursor->font, index, cursor->extruded)->damaged ? MISSING_GLYPH : index;
}

static double space_width(const Cursor *cursor) {
    unsigned index = find_glyph(cursor, ' ');
    double width = glyph_at(cursor->font, index, cursor->extruded)->advance;
    return index != MISSING_GLYPH && width > 0 ? width : 0.25;
}

static void put_glyph(Cursor *cursor, gunichar character) {
    unsigned index = find_glyph(cursor, character);
    cursor->x += kerning(cursor->font->face, cursor->previous, index);
    cursor->previous = index;
    if (index == MISSING_GLYPH && g_unichar_isspace(character)) {
        cursor->x += space_width(cursor);
        return;
    }
    const Glyph *glyph = glyph_at(cursor->font, index, cursor->extruded);
    if (glyph->mesh.element_count > 0) {
        list_push(&cursor->set.glyphs, (PlacedGlyph){&glyph->mesh, cursor->x, cursor->y});
        cursor->set.vertices += glyph->mesh.vertex_count;
        cursor->set.triangles += glyph->mesh.element_count;
    }
    cursor->set.missing += index == MISSING_GLYPH;
    cursor->x += glyph->advance;
}

static void put_tab(Cursor *cursor) {
    double stop = TAB_SPACES * space_width(cursor);
    // Rounding must not leave the cursor just short of the stop that it is on.
    cursor->x = (floor(cursor->x / stop + 1e-6) + 1) * stop;
    cursor->previous = MISSING_GLYPH;
}

static void end_line(Cursor *cursor) {
    static const double SHARE[] = {[TEXT_LEFT] = 0, [TEXT_CENTER] = 0.5, [TEXT_RIGHT] = 1};
    for (; cursor->line_start < cursor->set.glyphs.count; cursor->line_start++) {
        cursor->set.glyphs.items[cursor->line_start].x -= cursor->x * SHARE[cursor->align];
    }
    FT_Face face = cursor->font->face;
    cursor->x = 0;
    cursor->y -= face->height > 0 ? (double)face->height / face->units_per_EM : 1.2;
    cursor->previous = MISSING_GLYPH;
}

Typeset font_typeset(Font *font, const char *text, TextAlign align, bool extruded) {
    g_autofree char *composed = compose(text);
    Cursor cursor = {font, align, extruded};
    for (const char *at = composed; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        GUnicodeType type = g_unichar_type(character);
        if (character == '\n' || (character == '\r' && at[1] != '\n')) {
            end_line(&cursor);
        } else if (character == '\t') {
            put_tab(&cursor);
        } else if (type != G_UNICODE_CONTROL && type != G_UNICODE_FORMAT) {
            put_glyph(&cursor, character);
        }
    }
    end_line(&cursor);
    return cursor.set;
}

size_t font_count_missing(Font *font, const char *text) {
    Typeset set = font_typeset(font, text, TEXT_LEFT, false);
    list_free(&set.glyphs);
    return set.missing;
}
