// A named, typed value. Tables of these describe node types, ops and the parameters of methods,
// and drive validation, JSON and the OpenRPC document.
#pragma once

#include "base/json_text.h"
#include "base/list.h"
#include "geometry/intrinsics.h"
#include "geometry/math3d.h"
#include "resource/environment.h"
#include "resource/font.h"
#include "resource/material.h"
#include "scene/bundle.h"
#include "scene/palette.h"

// Each comment names the member of Value that holds it.
typedef enum {
    FIELD_BOOLEAN,  // boolean
    FIELD_INTEGER,  // number
    FIELD_NUMBER,   // number
    FIELD_VECTOR,   // numbers, `size` of them
    FIELD_CHOICE,   // choice
    FIELD_COLOR,    // color
    FIELD_TEXT,     // text, of at most `size` bytes if that is given
    FIELD_NODE,     // text: a node's id
    FIELD_META,     // text: a JSON object, as it was sent
    FIELD_ROTATION, // numbers: a quaternion
    FIELD_SCALE,    // numbers, three
    FIELD_MATRIX,   // matrix
    FIELD_LENS,     // intrinsics
    FIELD_POINTS,   // array: any numbers, `size` to a group
    FIELD_COLORS,   // array: fractions, which u8 gives in 255ths, `size` to a group
    FIELD_INDICES,  // array: unsigned integers
    FIELD_TEXTURE,  // texture
    FIELD_WHICH,    // number: a child's index, WHICH_NONE or WHICH_ALL
    FIELD_ASSET,    // asset
    FIELD_FONT,     // font
    FIELD_PANORAMA, // environment
    FIELD_FILES,    // bundle
    FIELD_PALETTE,  // palette
    FIELD_TRACKS,   // tracks
    FIELD_NUMBERS,  // list: any count of numbers, which unlike an array can be animated
    FIELD_NODES,    // ids
    FIELD_JSON,     // json: borrowed, for whoever knows its `schema` to read
} FieldKind;

// Stands for "#rrggbb" in lower case, which is too common to keep a string for.
extern const char SPELLED_IN_HEX[];

enum { WHICH_NONE = -1, WHICH_ALL = -2 };

typedef struct Tracks Tracks;

// Whatever a kind leaves unused is zero, so that equal bytes mean equal values.
typedef union {
    double numbers[4];
    double number;
    bool boolean;
    int choice;
    struct {
        double rgb[3];
        const char *spelling; // a GRefString, SPELLED_IN_HEX, or NULL if it was written as numbers
    } color;
    char *text;             // a GRefString
    Affine *matrix;         // a GRcBox
    Intrinsics *intrinsics; // a GRcBox
    Array *array;
    Texture *texture;
    Asset *asset;
    Font *font;
    Environment *environment;
    Bundle *bundle;
    Palette *palette;
    Tracks *tracks;
    GArray *list;   // of doubles; never changed once it is a value
    GPtrArray *ids; // of GRefStrings; the same
    JsonText json;
} Value;

// All zero allows any number up to LIMIT_MAGNITUDE either way.
typedef struct {
    double min, max;
    bool above_min;    // `min` itself is refused
    bool below_max;    // `max` itself is refused
    bool max_is_limit; // going past it is a `limit` error
} Range;

static inline bool number_fits(double number, Range range, bool must_be_whole) {
    return (range.above_min ? number > range.min : number >= range.min) &&
           (range.below_max ? number < range.max : number <= range.max) &&
           (!must_be_whole || number == trunc(number));
}

#define RANGE_FRACTION .range = {0, 1}
#define RANGE_NOT_NEGATIVE .range = {0, LIMIT_MAGNITUDE}
#define RANGE_POSITIVE .range = {0, LIMIT_MAGNITUDE, .above_min = true}
#define RANGE_LIMITED(min, limit) .range = {(min), (limit), .max_is_limit = true}
#define CHOICES(...)                                                                               \
    .choices = (const char *const[]) {                                                             \
        __VA_ARGS__, NULL                                                                          \
    }

typedef struct {
    const char *name;
    FieldKind kind;
    const char *doc;
    int size;
    Range range;
    const char *const *choices; // ends with NULL
    const char *schema;         // of FIELD_JSON: its name in the OpenRPC document
    Value initial;
    bool automatic; // it has no fixed default, and `initial` only marks that
    bool required;
    bool nullable; // null means something of its own, and not just the default
    bool fixed;    // only an edit can change it, not a track or a view's override
    bool foreign;  // of FIELD_NODE: the node is in another scene
    size_t offset; // of an appearance field, in Appearance
} Field;

// A table may have gaps, and has at most 64 rows, so that a FieldMask can pick among them.
typedef SPAN_OF(Field *const) FieldTable;
typedef uint64_t FieldMask;
enum { MOST_FIELDS = 64 };

#define FIELD_BIT(index) ((FieldMask)1 << (index))

// Sets `index` to each bit of the mask in turn, lowest first.
#define MASK_EACH(index, mask)                                                                     \
    /* NOLINTNEXTLINE(bugprone-macro-parentheses) */                                               \
    for (FieldMask index##_left = (mask), index = 0;                                               \
         index##_left && ((index) = (FieldMask)__builtin_ctzll(index##_left), true);               \
         index##_left &= index##_left - 1)

Range field_range(const Field *field);
// Whether `initial` is a value that a client could write.
bool field_has_default(const Field *field);

// Empty, and the caller's to fill: it takes over the ids that are added.
GPtrArray *node_ids_new(void);
// The caller fills in its `count` numbers.
GArray *number_list_new(size_t count);

void value_retain(const Field *field, const Value *value);
void value_release(const Field *field, const Value *value);

// 1 to LIMIT_ID_LENGTH of A-Z a-z 0-9 _ - . : /
bool is_node_id(const char *text);
