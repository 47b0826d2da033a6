#include "document/checkpoint.h"

#include "document/revision.h"
#include "scene/describe.h"

enum { OPS_A_PIECE = 4096 };

typedef struct {
    OpList ops; // which the pool only reads
    uint64_t rev;
    void (*done)(void *data, Rows *pieces, size_t size);
    void *data;
    Rows pieces;
    size_t size;
} Job;

static void write_pieces(void *data) {
    Job *job = data;
    for (size_t start = 0; start < job->ops.count; start += OPS_A_PIECE) {
        const OpList ops = {job->ops.items + start, MIN(OPS_A_PIECE, job->ops.count - start)};
        g_auto(AssetSet) assets = {0};
        asset_set_add_ops(&assets, &ops);
        Row piece = {job->rev, .parts = {ops_as_bytes(&ops)}, assets_to_store(&assets)};
        job->size += g_bytes_get_size(piece.parts[PART_BODY]);
        // Here it keeps no edit waiting.
        store_pack(&piece);
        list_push(&job->pieces, piece);
    }
}

static void finish(void *data) {
    g_autofree Job *job = data;
    op_list_free(&job->ops);
    job->done(job->data, &job->pieces, job->size);
    rows_free(&job->pieces);
}

void checkpoint_make(Journal *journal, Scene *scene, uint64_t rev,
                     void (*done)(void *data, Rows *pieces, size_t size), void *data) {
    Job job = {describe_scene(scene), rev, done, data};
    // Making a scene should not queue behind a long render.
    Lane lane = job.ops.count <= OPS_A_PIECE ? LANE_QUERY : LANE_BACKGROUND;
    pool_errand(journal->pool, lane, journal->loop, write_pieces, finish,
                g_memdup2(&job, sizeof job));
}
