// Turns the stops into glTF's tree of nodes. Nothing recurses: it may be of any depth.
//
// In glTF a transform reaches only descendants. One that leaks is multiplied into each node that it
// reaches; but if it is animated, they become its children.
#include <string.h>

#include "formats/glb/writer.h"

// Where the next node goes.
typedef struct {
    size_t parent;
    Affine leaked; // since that parent
} Frame;

// A stop whose children are being added.
typedef struct {
    size_t stop, next_child;
    size_t node;       // that has its frame; or GLB_NONE if it needs none
    Frame after;       // for what follows, if its own transform leaks and no child's does
    Frame frame;       // for the next child
    Tint tint, inside; // before and after that of the entry
    size_t next_entry;
} Level;

static const Stop *stop_at(const Writer *writer, size_t index) {
    return &writer->source->stops.items[index];
}

static bool is_identity(const Affine *matrix) {
    return affine_equal(matrix, &AFFINE_IDENTITY);
}

static bool is_in_range(const Affine *matrix) {
    Vec3 reach = vec3_abs(matrix->origin);
    for (int i = 0; i < 3; i++) {
        reach = vec3_add(reach, vec3_abs(matrix->axes[i]));
    }
    return vec3_is_finite(reach) && vec3_largest(reach) <= 4 * LIMIT_MAGNITUDE;
}

// With shear, gives the rotation that a further node must have; else the identity.
static Affine split(Affine matrix, Trs *outer) {
    Affine rest = affine_shears(&matrix) ? affine_unshear(&matrix) : AFFINE_IDENTITY;
    *outer = trs_from_affine(&matrix);
    return rest;
}

static size_t add_unless_identity(GlbFile *file, size_t parent, const Affine *matrix) {
    return is_identity(matrix) ? parent : glb_add_placed(file, parent, NULL, matrix);
}

size_t glb_add_placed(GlbFile *file, size_t parent, const char *name, const Affine *matrix) {
    Trs outer;
    Affine rest = split(*matrix, &outer);
    size_t node = glb_add_node(file, parent, name, &outer);
    if (is_identity(&rest)) {
        return node;
    }
    Trs inner = trs_from_affine(&rest);
    return glb_add_node(file, node, NULL, &inner);
}

static Trs own_transform(const FieldSet *fields) {
    Trs own = {.translation = vec3_from(field_value(fields, NODE_TRANSLATION)->numbers),
               .scale = vec3_from(field_value(fields, NODE_SCALE)->numbers)};
    const double *rotation = field_value(fields, NODE_ROTATION)->numbers;
    double length = hypot(vec3_length(vec3_from(rotation)), rotation[3]);
    for (int i = 0; i < 4; i++) {
        own.rotation[i] = rotation[i] / length;
    }
    return own;
}

// Gives what is left of `before` own `after`, once `own` has taken all of it that it can. Numbers
// stay exactly as they were written unless more than a scale joins them.
static Affine absorb(const Affine *before, Trs *own, const Affine *after) {
    Vec3 scale = VEC3(after->axes[0].x, after->axes[1].y, after->axes[2].z);
    Affine scaling = affine_scaling(scale);
    if (is_identity(before) && affine_equal(after, &scaling)) {
        own->scale = affine_direction(&scaling, own->scale);
        return AFFINE_IDENTITY;
    }
    Affine all = affine_compose(own->translation, own->rotation, own->scale);
    all = affine_multiply(&all, after);
    return split(affine_multiply(before, &all), own);
}

static void note_copy(Writer *writer, const Stop *stop, size_t node) {
    GArray *copies = g_hash_table_lookup(writer->copies, stop->node);
    if (!copies) {
        copies = g_array_new(false, false, sizeof node);
        g_hash_table_insert(writer->copies, (void *)stop->node, copies);
    }
    g_array_append_val(copies, node);
}

// Gives the node whose frame is the stop's times `placement`, which is the newest.
static size_t add_node(Writer *writer, const Stop *stop, Frame frame, const Affine *placement) {
    GlbFile *file = &writer->file;
    const Affine *matrix = field_value(stop->fields, NODE_MATRIX)->matrix;
    Affine rest = matrix ? affine_multiply(matrix, placement) : *placement;
    Trs own = own_transform(stop->fields);
    if (stop->animated) {
        frame.parent = add_unless_identity(file, frame.parent, &frame.leaked);
    } else {
        rest = absorb(&frame.leaked, &own, &rest);
    }
    size_t node = glb_add_node(file, frame.parent, glb_name(stop->fields, stop->id), &own);
    const char *meta = field_value(stop->fields, NODE_META)->text;
    if (meta) {
        json_put_text(file->node_text, "extras", (JsonText){meta, strlen(meta)});
    }
    if (stop->animated) {
        note_copy(writer, stop, node);
    }
    return add_unless_identity(file, node, &rest);
}

static size_t add_node_with_content(Writer *writer, const Stop *stop, Frame frame, Tint tint,
                                    bool has_children) {
    // The size of a shape must not reach its children.
    bool frame_is_used =
        has_children || (stop->animated && restore_in_force(stop->fields) == RESTORE_NONE);
    size_t node =
        add_node(writer, stop, frame, frame_is_used ? &AFFINE_IDENTITY : &stop->placement);
    if (stop->item) {
        if (frame_is_used) {
            add_unless_identity(&writer->file, node, &stop->placement);
        }
        glb_put_index(writer->file.node_text, "mesh", glb_add_mesh(writer, stop, tint));
    } else if (stop->fields->type == &TYPE_CAMERA) {
        glb_put_camera(writer, stop);
    } else if (stop->fields->type == &TYPE_LIGHT) {
        glb_put_light(writer, stop);
    }
    return node;
}

// Unless they hold children, these types have nothing to show in glTF.
static bool only_acts(const NodeType *type) {
    return type == &TYPE_TRANSFORM || type == &TYPE_MATERIAL || type == &TYPE_FOG ||
           type == &TYPE_LIGHT_OFF || type == &TYPE_ANIMATION || type == &TYPE_SOUND;
}

static Level open_level(Writer *writer, size_t index, Frame frame, Tint tint) {
    const Stop *stop = stop_at(writer, index);
    frame.leaked = stop->turn ? affine_multiply(&frame.leaked, stop->turn) : frame.leaked;
    Affine local = local_transform(stop->fields);
    Frame after = {frame.parent, affine_multiply(&frame.leaked, &local)};
    Level level = {index, stop->end, GLB_NONE, after, {GLB_NONE, AFFINE_IDENTITY}, tint, tint};
    bool has_children = stop->end > index + 1;
    bool is_plain_root =
        index == 0 && stop->fields->type == &TYPE_ROOT && is_identity(&after.leaked);
    if (!is_in_range(&after.leaked)) {
        losses_add(&writer->losses, LOSS_MAGNITUDE, "'%s'", stop->id);
        level.next_entry = SIZE_MAX;
        return level;
    }
    if (stop->animated || !(is_plain_root || (only_acts(stop->fields->type) && !has_children))) {
        level.node = level.frame.parent =
            add_node_with_content(writer, stop, frame, tint, has_children);
    }
    if (!stop->entries) {
        level.next_child = index + 1;
    } else if (glb_can_batch(writer->source, index)) {
        glb_add_batches(writer, index, level.node, tint);
        level.next_entry = SIZE_MAX;
    }
    return level;
}

// Starts on the children again, for the next entry of an instances node. False if there is none.
static bool open_entry(Writer *writer, Level *level) {
    const Stop *stop = stop_at(writer, level->stop);
    size_t count = stop->entries && stop->end > level->stop + 1 ? stop->entries->count : 0;
    while (level->next_entry < count) {
        size_t entry = level->next_entry++;
        Affine matrix;
        if (entries_matrix(stop->entries, entry, &matrix)) {
            g_autofree char *name =
                g_strdup_printf("%s[%zu]", glb_name(stop->fields, stop->id), entry);
            level->frame.parent = glb_add_placed(&writer->file, level->node, name, &matrix);
            level->inside = level->tint;
            entries_tint(stop->entries, entry, level->inside.rgb);
            level->next_child = level->stop + 1;
            return true;
        }
    }
    return false;
}

// Hands on to the parent whatever leaks out of a finished level.
static void leak(const Writer *writer, const Level *level, Level *parent) {
    const Stop *stop = stop_at(writer, level->stop);
    if (restore_in_force(stop->fields) != RESTORE_NONE ||
        stop_at(writer, parent->stop)->fields->type->sealed) {
        return;
    }
    bool moves = (stop->animated && level->node != GLB_NONE) || level->frame.parent != level->node;
    parent->frame = moves ? level->frame
                          : (Frame){level->after.parent,
                                    affine_multiply(&level->after.leaked, &level->frame.leaked)};
}

void glb_add_hierarchy(Writer *writer) {
    LIST(Level) levels = {0};
    if (writer->source->stops.count > 0) {
        Frame scene = {GLB_NONE, AFFINE_IDENTITY};
        list_push(&levels, open_level(writer, 0, scene, (Tint){{1, 1, 1}}));
    }
    while (levels.count > 0 && !writer->file.failed) {
        Level *level = list_last(&levels);
        if (level->next_child < stop_at(writer, level->stop)->end || open_entry(writer, level)) {
            Level child = open_level(writer, level->next_child, level->frame, level->inside);
            level->next_child = stop_at(writer, child.stop)->end;
            list_push(&levels, child);
        } else if (--levels.count > 0) {
            leak(writer, level, list_last(&levels));
        }
    }
    list_free(&levels);
}
