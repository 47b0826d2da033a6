#include "formats/reader/openflight/level.h"

#include "base/json_writer.h"
#include "base/limits.h"
#include "formats/reader/openflight/hierarchy.h"
#include "formats/reader/openflight/placement.h"

enum { MOST_LEVELS = 32 };

typedef struct {
    const Bead *bead;
    double near, far;
    Vec3 center;
} Level;

// From the nearest out.
typedef struct {
    Level items[MOST_LEVELS];
    size_t count;
} Ladder;

bool bead_is_level(const Bead *bead) {
    return bead_opcode(bead) == OPCODE_LOD || bead_opcode(bead) == OPCODE_OLD_LOD;
}

static Level level_of(const Scope *scope, const Bead *bead) {
    Record record = bead->record;
    bool is_old = bead_opcode(bead) == OPCODE_OLD_LOD;
    double meters = scope->database->meters_per_unit;
    double far = meters * (is_old ? record_u32(record, 12) : record_double(record, 16));
    double near = meters * (is_old ? record_u32(record, 16) : record_double(record, 24));
    Vec3 center =
        vec3_scale(is_old ? record_integers(record, 28) : record_doubles(record, 40), meters);
    near = lesser(LIMIT_MAGNITUDE, greater(0, near));
    return (Level){bead, near, lesser(LIMIT_MAGNITUDE, greater(near, far)),
                   vec3_length(center) < LIMIT_MAGNITUDE ? center : VEC3(0, 0, 0)};
}

// Only if exactly the same distance chooses among them all.
static bool insert_level(Ladder *ladder, Level level) {
    size_t place = 0;
    for (const Level *other = ladder->items; other < ladder->items + ladder->count; other++) {
        bool overlaps = level.near < other->far && other->near < level.far;
        // An empty one could become the first child, which is all that queries see.
        bool is_empty = level.near == level.far || other->near == other->far;
        if (overlaps || is_empty || vec3_length(vec3_sub(level.center, other->center)) > 0) {
            return false;
        }
        place += other->far <= level.near;
    }
    for (size_t i = ladder->count++; i > place; i--) {
        ladder->items[i] = ladder->items[i - 1];
    }
    ladder->items[place] = level;
    return true;
}

static bool has_gap_before(const Ladder *ladder, size_t index) {
    return ladder->items[index].near > (index > 0 ? ladder->items[index - 1].far : 0);
}

static size_t add_lod(const Ladder *ladder, Model *model, size_t parent) {
    g_autoptr(GString) fields = g_string_new(NULL);
    json_put_numbers(fields, "center", ladder->items[0].center.at, 3);
    json_open_array(fields, "ranges");
    for (size_t i = 0; i < ladder->count; i++) {
        if (has_gap_before(ladder, i)) {
            json_put_number(fields, NULL, ladder->items[i].near);
        }
        json_put_number(fields, NULL, ladder->items[i].far);
    }
    json_close_array(fields);
    return model_add(model, "lod", parent, NULL, fields);
}

static void add_level(const Scope *scope, const Level *level, Setting setting, size_t lod) {
    Model *model = scope->flight->model;
    g_autoptr(GString) fields = g_string_new(NULL);
    g_autofree char *name = bead_name(level->bead);
    if (level->far == level->near) {
        model_warn(model, "levels of detail whose range is empty are hidden");
        json_put_bool(fields, "visible", false);
    }
    // A matrix moves the centre too, so the node that has it stands above the `lod`.
    size_t node = placement_moves(level->bead)
                      ? model_add(model, "group", lod, name, fields)
                      : hierarchy_add_node(scope, level->bead, "group", lod, fields);
    hierarchy_add_children(scope, level->bead, setting, node);
}

size_t levels_add(const Scope *scope, Bead *const *beads, size_t count, Setting setting,
                  size_t parent) {
    Model *model = scope->flight->model;
    Ladder ladder = {{level_of(scope, beads[0])}, 1};
    for (size_t i = 1; i < MIN(count, MOST_LEVELS); i++) {
        if (!bead_is_level(beads[i]) || placement_moves(beads[i]) ||
            !insert_level(&ladder, level_of(scope, beads[i]))) {
            break;
        }
    }
    size_t lod = add_lod(&ladder, model, parent);
    // An empty group stands for each distance at which nothing shows.
    for (size_t i = 0; i < ladder.count; i++) {
        if (has_gap_before(&ladder, i)) {
            model_add(model, "group", lod, NULL, NULL);
        }
        add_level(scope, &ladder.items[i], setting, lod);
    }
    model_add(model, "group", lod, NULL, NULL);
    return ladder.count;
}
