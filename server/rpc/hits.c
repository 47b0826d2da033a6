#include "rpc/hits.h"

#include "base/json_writer.h"
#include "rpc/paths.h"

const char *const SNAP_NAMES[] = {"vertex", "edge", NULL};

static void write_anchor(GString *out, const Enclosure *enclosure) {
    const Enclosure *anchor = enclosure_find(enclosure, WITHIN_ANCHOR);
    if (!anchor) {
        json_put_null(out, "anchor");
        return;
    }
    json_open_object(out, "anchor");
    json_put_string(out, "node", anchor->within.id);
    json_put_string(out, "url", anchor->within.url);
    json_put_string(out, "description", anchor->within.description);
    json_close_object(out);
}

void write_hit(GString *out, const char *key, const Path *top, const Hit *hit) {
    if (!hit) {
        json_put_null(out, key);
        return;
    }
    const Item *item = hit->of.item;
    json_open_object(out, key);
    json_put_string(out, "node", item->path->id);
    write_identity(out, "path", top, &hit->of);
    json_put_numbers(out, "position", hit->position.at, 3);
    json_put_numbers(out, "normal", hit->normal.at, 3);
    json_put_number(out, "distance", hit->distance);
    json_put_number(out, "face", (double)hit->face);
    json_put_number(out, "vertex", (double)hit->vertex);
    if (hit->has_uv) {
        json_put_numbers(out, "uv", hit->uv, 2);
    } else {
        json_put_null(out, "uv");
    }
    if (hit->cap_area > 0) {
        json_put_bool(out, "cap", true);
    }
    write_anchor(out, item->enclosure);
    if (enclosure_inline(item->enclosure)) {
        json_put_string(out, "inline", enclosure_inline(item->enclosure));
    }
    if (hit->snapped != SNAP_NONE) {
        json_put_string(out, "snapped", SNAP_NAMES[hit->snapped - SNAP_VERTEX]);
    }
    if (hit->snapped == SNAP_EDGE && hit->cap_area == 0) {
        json_put_numbers(out, "edge", (double[]){(double)hit->edge[0], (double)hit->edge[1]}, 2);
    }
    json_close_object(out);
}
