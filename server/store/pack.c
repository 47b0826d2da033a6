// Long parts are stored as Zstandard frames, which JSON cannot be mistaken for.
#include <string.h>
#include <zstd.h>

#include "store/database.h"

enum { SHORTEST_PACKED = 4096, QUICK_LEVEL = 1 };

static bool is_packed(const void *data, size_t size) {
    const uint32_t magic = GUINT32_TO_LE(ZSTD_MAGICNUMBER);
    return size >= sizeof magic && memcmp(data, &magic, sizeof magic) == 0;
}

void store_pack(Row *row) {
    for (Part part = 0; part < PART_COUNT; part++) {
        Argument plain = sql_bytes(row->parts[part]);
        if (plain.size < SHORTEST_PACKED || is_packed(plain.data, plain.size)) {
            continue;
        }
        size_t room = ZSTD_compressBound(plain.size);
        void *packed = g_malloc(room);
        ZSTD_CCtx *context = ZSTD_createCCtx();
        ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, QUICK_LEVEL);
        ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, true);
        size_t size = ZSTD_compress2(context, packed, room, plain.data, plain.size);
        ZSTD_freeCCtx(context);
        if (ZSTD_isError(size)) {
            g_error("cannot compress: %s", ZSTD_getErrorName(size));
        }
        g_bytes_unref(row->parts[part]);
        row->parts[part] = g_bytes_new_take(g_realloc(packed, size), size);
    }
}

GBytes *store_unpack(const void *data, size_t size) {
    if (!is_packed(data, size)) {
        return g_bytes_new(data, size);
    }
    size_t plain_size = ZSTD_getFrameContentSize(data, size);
    g_autofree void *plain = plain_size < G_MAXSSIZE ? g_try_malloc(plain_size) : NULL;
    return plain && ZSTD_decompress(plain, plain_size, data, size) == plain_size
               ? g_bytes_new_take(g_steal_pointer(&plain), plain_size)
               : NULL;
}
