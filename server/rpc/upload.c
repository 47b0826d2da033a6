// An upload is spooled until its hash is known, and then stored over several rounds of the journal,
// so that others' edits never wait behind much of it.
#include <inttypes.h>

#include "rpc/state.h"
#include "rpc/transfer.h"
#include "store/spool.h"

enum { PIECE_BYTES = 4 << 20, ROUND_BYTES = 4 * STORE_CHUNK_BYTES };

// Counted: the uploader holds it, and so does the one step that is under way.
struct Upload {
    Server *server;
    char *token;
    Uploader uploader; // zeroed once it is to hear no more
    uint64_t size;
    GByteArray *gathered;
    bool is_whole, is_spooling;

    // These are the pool's while it is spooling.
    Spool *spool;
    GBytes *piece;
    bool piece_is_last, ok;
    Error error;
    StoredAsset asset;
    size_t stored;
};

Grant *transfer_admit(const Server *server, const char *token, Role role, const char *action,
                      Error *error) {
    Grant *grant = grants_find(&server->grants, token);
    if (server->stopping) {
        error_set(error, ERROR_CANCELLED, "the server is stopping");
    } else if (grant->role == ROLE_STRANGER) {
        grants_refuse_stranger(token != NULL, error);
    } else if (grant->role < role) {
        error_set(error, ERROR_FORBIDDEN, "%s needs the role %s", action, ROLE_NAMES[role]);
    } else {
        return grant;
    }
    return NULL;
}

static const Grant *admit(const Server *server, const char *token, uint64_t size, Error *error) {
    const Grant *grant = transfer_admit(server, token, ROLE_EDITOR, "an upload", error);
    uint64_t most = server->options.limits->asset_bytes;
    if (grant && size > most) {
        error_set(error, ERROR_LIMIT, "an asset may have %" PRIu64 " bytes (the limit asset_bytes)",
                  most);
        return NULL;
    }
    return grant;
}

Upload *upload_begin(Server *server, const char *token, uint64_t expected, Uploader uploader,
                     Error *error) {
    if (!admit(server, token, expected, error)) {
        return NULL;
    }
    Upload *upload = g_rc_box_new(Upload);
    *upload = (Upload){server, g_strdup(token), uploader, .gathered = g_byte_array_new(),
                       .spool = spool_new(server->options.data)};
    return upload;
}

static void free_spool(void *spool) {
    spool_free(spool);
}

static void clear(void *data) {
    Upload *upload = data;
    g_free(upload->token);
    g_byte_array_unref(upload->gathered);
    g_bytes_unref(upload->asset.bytes);
    pool_submit(upload->server->pool, LANE_READ, free_spool, upload->spool);
}

static void release(void *upload) {
    g_rc_box_release_full(upload, clear);
}

static void tell(Upload *upload, const Error *error) {
    Uploader uploader = upload->uploader;
    upload->uploader = (Uploader){0};
    if (uploader.done) {
        uploader.done(uploader.data, &upload->asset.digest, upload->size, error);
    }
}

// NULL if it is not to go on.
static const Grant *check(Upload *upload, const Error *problem) {
    Error error;
    const Grant *grant = problem || !upload->uploader.done
                             ? NULL
                             : admit(upload->server, upload->token, upload->size, &error);
    if (!grant) {
        tell(upload, problem ? problem : &error);
    }
    return grant;
}

static void on_stored(void *upload, const Error *error) {
    tell(upload, error);
    release(upload);
}

static void store_next(void *data, const Error *problem) {
    Upload *upload = data;
    const Grant *grant = check(upload, problem);
    if (!grant) {
        release(upload);
        return;
    }
    spool_rest(upload->spool);
    Journal *journal = upload->server->journal;
    StoreBatch *batch = journal_batch(journal);
    StoredAsset asset = {upload->asset.digest, g_bytes_ref(upload->asset.bytes)};
    bool is_last = upload->size - upload->stored <= ROUND_BYTES;
    if (is_last) {
        Row row = {.name = g_strdup(grant->id)};
        list_push(&row.assets, asset);
        list_push(&batch->uploads, row);
    } else {
        list_push(&batch->parts, (AssetPart){asset, upload->stored, upload->stored + ROUND_BYTES});
        upload->stored += ROUND_BYTES;
    }
    outcome_await(journal_latest(journal), is_last ? on_stored : store_next, upload);
}

static void spool_piece(void *data) {
    Upload *upload = data;
    g_autoptr(GBytes) piece = g_steal_pointer(&upload->piece);
    upload->ok = upload->piece_is_last
                     ? spool_finish(upload->spool, piece, &upload->asset, &upload->error)
                     : spool_add(upload->spool, piece, &upload->error);
}

static void advance(Upload *upload);

static void on_spooled(void *data) {
    Upload *upload = data;
    const Error *problem = upload->ok ? NULL : &upload->error;
    if (upload->piece_is_last) {
        store_next(upload, problem);
        return;
    }
    upload->is_spooling = false;
    if (check(upload, problem)) {
        advance(upload);
    }
    release(upload);
}

// One piece gathers while the one before it is written.
static void advance(Upload *upload) {
    bool is_full = upload->gathered->len >= PIECE_BYTES;
    if (!is_full && !upload->is_whole) {
        return;
    }
    upload->uploader.pause(upload->uploader.data, upload->is_spooling);
    if (!upload->is_spooling) {
        upload->is_spooling = true;
        upload->piece_is_last = upload->is_whole;
        upload->piece = g_byte_array_free_to_bytes(upload->gathered);
        upload->gathered = g_byte_array_new();
        pool_errand(upload->server->pool, LANE_READ, upload->server->loop, spool_piece, on_spooled,
                    g_rc_box_acquire(upload));
    }
}

void upload_add(Upload *upload, const void *bytes, size_t size) {
    upload->size += size;
    if (upload->uploader.done) {
        g_byte_array_append(upload->gathered, bytes, (guint)size);
        advance(upload);
    }
}

void upload_finish(Upload *upload) {
    upload->is_whole = true;
    if (upload->uploader.done) {
        advance(upload);
    }
}

void upload_release(Upload *upload) {
    upload->uploader = (Uploader){0};
    release(upload);
}
