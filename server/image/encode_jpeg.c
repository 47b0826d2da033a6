// Strips are encoded as JPEGs of their own. They share the standard tables, and a restart marker
// resets the decoder just as a new file would, so their scans can be joined under one header.
#include <string.h>
#include <turbojpeg.h>

#include "image/encode.h"

enum {
    BLOCK_SIDE = 16, // with 4:2:0 subsampling
    MOST_BLOCKS_A_STRIP = 0xFFFF,
    // More strips than threads, since a busy strip takes several times as long as an empty one.
    STRIPS_A_THREAD = 4,
    FEWEST_BLOCKS_A_STRIP = 200,
};

enum { START_OF_FRAME = 0xC0, RESTART = 0xD0, END = 0xD9, START_OF_SCAN = 0xDA, INTERVAL = 0xDD };

typedef struct {
    uint8_t *file; // NULL if it failed
    unsigned long size;
} Strip;

typedef struct {
    const Inset *picture;
    int quality, strip_height;
    Strip *strips;
} Work;

static void encode_strip(void *data, size_t index) {
    const Work *work = data;
    const Inset *picture = work->picture;
    Strip *strip = &work->strips[index];
    int top = (int)index * work->strip_height;
    int height = MIN(work->strip_height, picture->height - top);
    g_autofree uint8_t *buffer = NULL;
    tjhandle encoder = tjInitCompress();
    if (tjCompress2(encoder, inset_rows(picture, top, height, &buffer), picture->width, 0, height,
                    TJPF_RGBX, &strip->file, &strip->size, TJSAMP_420, work->quality,
                    TJFLAG_FASTDCT) != 0) {
        g_clear_pointer(&strip->file, tjFree);
    }
    tjDestroy(encoder);
}

static size_t segment_size(const uint8_t *segment) {
    return 2 + ((size_t)segment[2] << 8 | segment[3]);
}

// Where a segment of the header starts. `marker` must be there.
static size_t find_segment(const Strip *strip, uint8_t marker) {
    size_t at = 2;
    while (strip->file[at + 1] != marker) {
        at += segment_size(strip->file + at);
    }
    return at;
}

static GBytes *join(const Strip *strips, size_t count, int height, int blocks_a_strip) {
    size_t most = 6;
    for (size_t i = 0; i < count; i++) {
        most += strips[i].size;
    }
    uint8_t *file = g_malloc(most);
    size_t scan_header = find_segment(&strips[0], START_OF_SCAN);
    size_t scan = scan_header + segment_size(strips[0].file + scan_header);

    uint8_t *end = mempcpy(file, strips[0].file, scan_header);
    memcpy(file + find_segment(&strips[0], START_OF_FRAME) + 5,
           (uint8_t[]){height >> 8, height & 0xFF}, 2);
    end = mempcpy(end,
                  (uint8_t[]){0xFF, INTERVAL, 0, 4, blocks_a_strip >> 8, blocks_a_strip & 0xFF}, 6);
    for (size_t i = 0; i < count; i++) {
        size_t start = i == 0 ? scan_header : scan;
        end = mempcpy(end, strips[i].file + start, strips[i].size - start);
        end[-1] = i + 1 < count ? RESTART + i % 8 : END;
    }
    return g_bytes_new_take(file, (size_t)(end - file));
}

static int divide_up(int amount, int divisor) {
    return (amount + divisor - 1) / divisor;
}

GBytes *encode_jpeg(const Inset *picture, int quality, Pool *pool, Lane lane, Error *error) {
    int across = divide_up(picture->width, BLOCK_SIDE),
        down = divide_up(picture->height, BLOCK_SIDE);
    int rows = divide_up(down, (int)pool_width(pool) * STRIPS_A_THREAD);
    rows = CLAMP(rows, divide_up(FEWEST_BLOCKS_A_STRIP, across), MOST_BLOCKS_A_STRIP / across);
    size_t count = (size_t)divide_up(down, rows);
    g_autofree Strip *strips = g_new0(Strip, count);
    pool_for_each(pool, lane, count, encode_strip,
                  &(Work){picture, quality, rows * BLOCK_SIDE, strips});

    bool whole = true;
    for (size_t i = 0; i < count; i++) {
        whole = whole && strips[i].file;
    }
    GBytes *file = whole ? join(strips, count, picture->height, rows * across) : NULL;
    for (size_t i = 0; i < count; i++) {
        tjFree(strips[i].file);
    }
    if (!file) {
        error_set(error, ERROR_LIMIT, "no memory to encode a %d x %d JPEG; ask for a smaller one",
                  picture->width, picture->height);
    }
    return file;
}
