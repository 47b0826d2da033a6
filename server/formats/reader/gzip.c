#include "formats/reader/gzip.h"

#include <string.h>
#include <zlib.h>

enum { PIECE_BYTES = 1 << 16, GZIP_WINDOW = 16 + MAX_WBITS };

static bool is_at_member(const z_stream *stream) {
    return stream->avail_in >= 2 && memcmp(stream->next_in, "\x1F\x8B", 2) == 0;
}

// Gives zlib's last status, which is Z_OK if there is more than an int can count.
static int inflate_all(z_stream *stream, GString *plain) {
    int status = inflateInit2(stream, GZIP_WINDOW);
    while (status == Z_OK && plain->len < G_MAXINT) {
        g_string_set_size(plain, plain->len + PIECE_BYTES);
        stream->next_out = (Bytef *)plain->str + plain->len - PIECE_BYTES;
        stream->avail_out = PIECE_BYTES;
        status = inflate(stream, Z_NO_FLUSH);
        g_string_truncate(plain, plain->len - stream->avail_out);
        // A file that was appended to, or packed in blocks, is a series of members.
        if (status == Z_STREAM_END && is_at_member(stream)) {
            status = inflateReset(stream);
        }
    }
    inflateEnd(stream);
    return status;
}

GBytes *gzip_unpack(GBytes *file, Error *error) {
    z_stream stream = {.next_in = (Bytef *)g_bytes_get_data(file, NULL),
                       .avail_in = (uInt)g_bytes_get_size(file)};
    if (!is_at_member(&stream)) {
        return g_bytes_ref(file);
    }
    g_autoptr(GString) plain = g_string_new(NULL);
    int status = inflate_all(&stream, plain);
    if (status == Z_STREAM_END) {
        return g_string_free_to_bytes(g_steal_pointer(&plain));
    }
    if (status == Z_OK) {
        error_set(error, ERROR_LIMIT, "it unpacks to more than 2 GiB");
    } else {
        error_set(error, ERROR_INVALID, "its gzip compression is damaged or cut short");
    }
    return NULL;
}
