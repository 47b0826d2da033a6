#include "formats/glb/falloff.h"

#include "flat/record.h"
#include "scene/nodes/light.h"

void falloffs_note(Falloffs *falloffs, const Record *record, size_t stop) {
    if (record->fields->type == &TYPE_LIGHT) {
        Lamp lamp = record_make_lamp(record);
        if ((lamp.kind == LAMP_POINT || lamp.kind == LAMP_SPOT) && lamp.decay != 2) {
            list_push(falloffs, (Falloff){stop, lamp});
        }
    }
}

// For each stop, the bounds of its subtree and those of its later siblings. The caller frees them.
static Box *onward_bounds(const Stop *stops, size_t count) {
    Box *onward = g_new0(Box, count);
    g_autofree bool *has_next = g_new0(bool, count);
    for (size_t i = 0; i < count; i++) {
        for (size_t child = i + 1; child < stops[i].end; child = stops[child].end) {
            has_next[child] = stops[child].end < stops[i].end;
        }
    }
    for (size_t i = count; i-- > 0;) {
        onward[i] = has_next[i] ? onward[stops[i].end] : BOX_EMPTY;
        for (const Item *part = stops[i].item; part; part = part->next_part) {
            box_add_box(&onward[i], &part->volume.bounds);
        }
        if (i + 1 < stops[i].end) {
            box_add_box(&onward[i], &onward[i + 1]);
        }
    }
    return onward;
}

// Over the points of the box.
static double mean_square_distance(Vec3 from, const Box *box) {
    Vec3 offset = vec3_sub(box_center(box), from), size = box_size(box);
    return vec3_dot(offset, offset) + vec3_dot(size, size) / 12;
}

void falloffs_match(const Falloffs *falloffs, GlbSource *source) {
    if (falloffs->count == 0) {
        return;
    }
    g_autofree Box *onward = onward_bounds(source->stops.items, source->stops.count);
    LIST_EACH (falloff, falloffs) {
        bool is_local = !falloff->lamp.global && !box_is_empty(&onward[falloff->stop]);
        const Box *lit = &onward[is_local ? falloff->stop : 0];
        double square = box_is_empty(lit) ? 0 : mean_square_distance(falloff->lamp.position, lit);
        double gain = square > 0 ? pow(square, 1 - falloff->lamp.decay / 2) : 1;
        source->stops.items[falloff->stop].gain = lesser(gain, LIMIT_MAGNITUDE);
    }
}
