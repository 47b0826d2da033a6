#include "rpc/hits.h"

#include "query/raycast.h"

typedef struct {
    Snapshot *snapshot;
    Ray ray;
    bool all;
} Cast;

void write_path(GString *out, const char *key, const Path *path) {
    LIST(const Path *) steps = {0};
    for (; path; path = path->parent) {
        list_push(&steps, path);
    }
    json_open_array(out, key);
    while (steps.count > 0) {
        const Path *step = list_pop(&steps);
        StepName name = step_name(step->id, step->place);
        json_put_string(out, NULL, name.text);
    }
    json_close_array(out);
    list_free(&steps);
}

static void write_hit(GString *out, const char *key, const Hit *hit) {
    json_open_object(out, key);
    json_put_string(out, "node", hit->item->path->id);
    write_path(out, "path", hit->item->path);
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
    json_put_null(out, "anchor");
    json_close_object(out);
}

static void cast_ray(void *data, GString *result) {
    g_autofree Cast *cast = data;
    Hits hits = query_raycast(cast->snapshot, cast->ray, cast->all);
    if (hits.count > 0) {
        write_hit(result, "hit", hits.items);
    } else {
        json_put_null(result, "hit");
    }
    if (cast->all) {
        json_open_array(result, "hits");
        LIST_EACH (hit, &hits) {
            write_hit(result, NULL, hit);
        }
        json_close_array(result);
    }
    list_free(&hits);
    snapshot_release(cast->snapshot);
}

void reply_with_hits(Call *call, Document *document, Ray ray, bool all) {
    json_put_number(call->result, "rev", (double)document->rev);
    Cast cast = {snapshot_retain(flat_snapshot(document->flat)), ray, all};
    call_finish_on(call, LANE_QUERY, cast_ray, g_memdup2(&cast, sizeof cast));
}
