// Strips of rows are deflated apart, each into a chunk of its own. Every one ends on a whole byte,
// so together they are one zlib stream. ISA-L deflates several times as quickly as the zlib behind
// libpng's writer, which also cannot be shared among threads.
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <libyuv/convert_from_argb.h>
#include <string.h>
#include <zlib.h>

#include "image/encode.h"

enum {
    // Not from the number of threads, so that the same pixels always give the same bytes.
    BYTES_A_STRIP = 192 * 1024,
    // No more than this many are held beside the file.
    STRIPS_A_ROUND = 64,
};

enum { COLOR_RGB = 2, COLOR_RGBA = 6, FILTER_UP = 2, CHUNK_HEAD = 8, CHUNK_TAIL = 4 };

#define BIG_ENDIAN_32(value)                                                                       \
    (uint8_t)((value) >> 24), (uint8_t)((value) >> 16), (uint8_t)((value) >> 8), (uint8_t)(value)

typedef struct {
    uint8_t *chunk; // NULL if it was cancelled
    size_t size;
    size_t filtered_size;
    uint32_t adler; // of what was filtered
} Strip;

typedef struct {
    const Inset *picture;
    bool transparent;
    const atomic_bool *cancelled;
    size_t row_bytes; // without the filter's
    int strip_height;
    int top; // of this round
    Strip strips[STRIPS_A_ROUND];

    uint8_t *file;
    size_t size, capacity;
    bool lacks_memory;
} Writer;

static void read_row(const Writer *writer, int y, uint8_t *into, uint8_t **buffer) {
    const uint8_t *row = inset_rows(writer->picture, y, 1, buffer);
    if (writer->transparent) {
        pixels_divide_by_alpha(into, row, writer->picture->width);
    } else {
        ARGBToRGB24(row, 0, into, 0, writer->picture->width, 1); // drops every fourth byte
    }
}

static void subtract(uint8_t *into, const uint8_t *row, const uint8_t *above, size_t size) {
    typedef uint8_t Lanes __attribute__((vector_size(16), aligned(1), may_alias));
    size_t at = 0;
    for (; at + sizeof(Lanes) <= size; at += sizeof(Lanes)) {
        *(Lanes *)(into + at) = *(const Lanes *)(row + at) - *(const Lanes *)(above + at);
    }
    for (; at < size; at++) {
        into[at] = (uint8_t)(row[at] - above[at]);
    }
}

// Of PNG's filters, Up is the quickest, and on rendered pictures as good as any.
static void filter_rows(const Writer *writer, int top, int count, uint8_t *into) {
    size_t size = writer->row_bytes;
    g_autofree uint8_t *rows = g_malloc0_n(2, size), *buffer = NULL;
    for (int y = MAX(top - 1, 0); y < top + count; y++) {
        uint8_t *row = rows + y % 2 * size, *above = rows + (y + 1) % 2 * size;
        read_row(writer, y, row, &buffer);
        if (y >= top) {
            *into = FILTER_UP;
            subtract(into + 1, row, above, size);
            into += 1 + size;
        }
    }
}

// Gives how many bytes it wrote. The first byte is stored as it is, and is the dictionary for the
// rest: with no history at all, what ISA-L 2.30 writes depends on the address of its state.
static size_t deflate_strip(uint8_t *bytes, size_t size, uint8_t *into, size_t room) {
    struct {
        struct isal_zstream stream;
        uint8_t memory[ISAL_DEF_LVL1_MEDIUM];
    } *state = g_malloc(sizeof *state);
    const uint8_t stored[] = {0, 1, 0, 0xFE, 0xFF, bytes[0]};
    struct isal_zstream *stream = &state->stream;
    isal_deflate_init(stream);
    stream->level = 1;
    stream->level_buf = state->memory;
    stream->level_buf_size = sizeof state->memory;
    stream->flush = SYNC_FLUSH;
    stream->next_in = bytes + 1;
    stream->avail_in = (uint32_t)(size - 1);
    stream->next_out = mempcpy(into, stored, sizeof stored);
    stream->avail_out = (uint32_t)(room - sizeof stored);
    if (isal_deflate_set_dict(stream, bytes, 1) != COMP_OK || isal_deflate(stream) != COMP_OK ||
        stream->avail_in > 0 || stream->avail_out == 0) {
        g_error("cannot deflate a strip of a PNG");
    }
    size_t written = (size_t)(stream->next_out - into);
    g_free(state);
    return written;
}

// Puts the head and the tail around `size` bytes of content, and gives the size of it all.
static size_t frame_chunk(uint8_t *chunk, const char type[static 4], size_t size) {
    memcpy(mempcpy(chunk, (uint8_t[]){BIG_ENDIAN_32(size)}, 4), type, 4);
    uint32_t crc = crc32_gzip_refl(0, chunk + 4, 4 + size);
    memcpy(chunk + CHUNK_HEAD + size, (uint8_t[]){BIG_ENDIAN_32(crc)}, CHUNK_TAIL);
    return CHUNK_HEAD + size + CHUNK_TAIL;
}

static void encode_strip(void *data, size_t index) {
    Writer *writer = data;
    Strip *strip = &writer->strips[index];
    *strip = (Strip){0};
    if (*writer->cancelled) {
        return;
    }
    int top = writer->top + (int)index * writer->strip_height;
    int height = MIN(writer->strip_height, writer->picture->height - top);
    size_t size = strip->filtered_size = (size_t)height * (1 + writer->row_bytes);
    g_autofree uint8_t *filtered = g_malloc(size);
    filter_rows(writer, top, height, filtered);
    strip->adler = isal_adler32(1, filtered, size);

    // No code is longer than 15 bits, and each block's table is far shorter than the block.
    size_t room = 2 * size + ISAL_DEF_MAX_HDR_SIZE;
    uint8_t *chunk = g_malloc(CHUNK_HEAD + room + CHUNK_TAIL);
    strip->size =
        frame_chunk(chunk, "IDAT", deflate_strip(filtered, size, chunk + CHUNK_HEAD, room));
    strip->chunk = g_realloc(chunk, strip->size);
}

static void append(Writer *writer, const void *bytes, size_t size) {
    if (writer->size + size > writer->capacity && !writer->lacks_memory) {
        writer->capacity = MAX(writer->size + size, writer->capacity * 2);
        uint8_t *larger = g_try_realloc(writer->file, writer->capacity);
        writer->file = larger ? larger : writer->file;
        writer->lacks_memory = !larger;
    }
    if (!writer->lacks_memory) {
        memcpy(writer->file + writer->size, bytes, size);
        writer->size += size;
    }
}

static void append_chunk(Writer *writer, const char *type, const uint8_t *content, size_t size) {
    g_autofree uint8_t *chunk = g_malloc(CHUNK_HEAD + size + CHUNK_TAIL);
    memcpy(chunk + CHUNK_HEAD, content, size);
    append(writer, chunk, frame_chunk(chunk, type, size));
}

// Gives false if it was cancelled.
static bool append_pixels(Writer *writer, Pool *pool, Lane lane) {
    const uint8_t zlib_header[] = {0x78, 0x01};
    append_chunk(writer, "IDAT", zlib_header, sizeof zlib_header);
    int height = writer->picture->height;
    uLong adler = 1;
    bool whole = true;
    for (; writer->top < height && whole && !writer->lacks_memory;
         writer->top += STRIPS_A_ROUND * writer->strip_height) {
        int count = MIN((height - writer->top - 1) / writer->strip_height + 1, STRIPS_A_ROUND);
        pool_for_each(pool, lane, (size_t)count, encode_strip, writer);
        for (const Strip *strip = writer->strips; strip < writer->strips + count; strip++) {
            whole = whole && strip->chunk;
            if (whole) {
                append(writer, strip->chunk, strip->size);
                adler = adler32_combine(adler, strip->adler, (z_off_t)strip->filtered_size);
            }
            g_free(strip->chunk);
        }
    }
    const uint8_t empty_last_block[] = {0x03, 0x00, BIG_ENDIAN_32(adler)};
    append_chunk(writer, "IDAT", empty_last_block, sizeof empty_last_block);
    return whole;
}

GBytes *encode_png(const Inset *picture, bool transparent, Pool *pool, Lane lane,
                   const atomic_bool *cancelled, Error *error) {
    size_t row_bytes = (size_t)picture->width * (transparent ? 4 : 3);
    Writer writer = {picture, transparent, cancelled, row_bytes,
                     .strip_height = (int)(BYTES_A_STRIP / row_bytes) + 1};
    const uint8_t header[13] = {BIG_ENDIAN_32(picture->width), BIG_ENDIAN_32(picture->height), 8,
                                transparent ? COLOR_RGBA : COLOR_RGB};
    append(&writer, "\x89PNG\r\n\x1A\n", 8);
    append_chunk(&writer, "IHDR", header, sizeof header);
    bool whole = append_pixels(&writer, pool, lane);
    append_chunk(&writer, "IEND", header, 0);
    if (!whole || writer.lacks_memory) {
        g_free(writer.file);
        error_set(error, ERROR_LIMIT, "cannot encode the PNG: %s",
                  whole ? "no memory; ask for a smaller picture" : "it was cancelled");
        return NULL;
    }
    return g_bytes_new_take(g_realloc(writer.file, writer.size), writer.size);
}
