// Strips are encoded as JPEGs of their own. They share the standard tables, and a restart marker
// resets the decoder just as a new file would, so their scans can be joined under one header.
//
// A scan is only a sequence of blocks, so libjpeg is told that a strip is one block wide and is
// given them one by one. That lets runs of flat blocks, which are most of a typical picture, be
// copied and not encoded.
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

#include "base/list.h"
#include "image/encode.h"
#include "image/planes.h"

enum {
    BLOCK_SIDE = 16, // with 4:2:0 subsampling
    MOST_BLOCKS_A_STRIP = JPEG_MAX_DIMENSION / BLOCK_SIDE,
    // More strips than threads, since a busy strip takes several times as long as an empty one.
    STRIPS_A_THREAD = 4,
    FEWEST_BLOCKS_A_STRIP = 200,
    // More than a header, or any block, can take.
    ROOM = 4096,
};

// Under the standard tables, a flat block that repeats the one before is always the same 32 bits.
// libjpeg holds back at most 64, so after a few such blocks the last 4 bytes that it has written
// are those bits, turned round, and each further copy of them is one more block.
enum { REPEAT_BYTES = 4, REPEATS_TO_ENCODE = 4 };

enum { START_OF_FRAME = 0xC0, RESTART = 0xD0, END = 0xD9, START_OF_SCAN = 0xDA, INTERVAL = 0xDD };

typedef LIST(uint8_t) Strip;

typedef struct {
    const Inset *picture;
    int quality, strip_height;
    Strip *strips;
} Work;

static int divide_up(int amount, int divisor) {
    return (amount + divisor - 1) / divisor;
}

typedef struct {
    uint8_t *y, *u, *v;
} Block;

static Block block_at(const Planes *planes, int index) {
    int across = planes->width / BLOCK_SIDE, left = index % across * BLOCK_SIDE;
    Planes rows = planes_rows(planes, index / across * BLOCK_SIDE, BLOCK_SIDE);
    return (Block){rows.y + left, rows.u + left / 2, rows.v + left / 2};
}

static bool is_flat(const uint8_t *square, int side, int stride) {
    uint64_t wanted = square[0] * UINT64_C(0x0101010101010101), different = 0;
    for (int y = 0; y < side && !different; y++, square += stride) {
        uint64_t first, last;
        memcpy(&first, square, 8);
        memcpy(&last, square + side - 8, 8);
        different = (first ^ wanted) | (last ^ wanted);
    }
    return !different;
}

// Marks the blocks that can be copied, and gives how many are left to encode.
static int find_copies(const Planes *planes, bool *copied, int count) {
    int left = 0, repeats = 0, before = -1;
    for (int i = 0; i < count; i++) {
        Block block = block_at(planes, i);
        bool flat = is_flat(block.y, BLOCK_SIDE, planes->width) &&
                    is_flat(block.u, BLOCK_SIDE / 2, planes->width / 2) &&
                    is_flat(block.v, BLOCK_SIDE / 2, planes->width / 2);
        int color = flat ? *block.y << 16 | *block.u << 8 | *block.v : -1;
        repeats = flat && color == before ? repeats + 1 : 0;
        before = color;
        copied[i] = repeats > REPEATS_TO_ENCODE;
        left += !copied[i];
    }
    return left;
}

static void encode_block(j_compress_ptr encoder, const Planes *planes, int index) {
    Block block = block_at(planes, index);
    JSAMPROW y[BLOCK_SIDE], u[BLOCK_SIDE / 2], v[BLOCK_SIDE / 2];
    for (size_t i = 0; i < BLOCK_SIDE; i++) {
        y[i] = block.y + i * planes->width;
        u[i / 2] = block.u + i / 2 * planes->width / 2;
        v[i / 2] = block.v + i / 2 * planes->width / 2;
    }
    jpeg_write_raw_data(encoder, (JSAMPARRAY[]){y, u, v}, BLOCK_SIDE);
}

// Counts what libjpeg has written, and gives it room for more, so that it never has to ask.
static void make_room(Strip *strip, struct jpeg_destination_mgr *output) {
    strip->count = strip->items ? (size_t)(output->next_output_byte - strip->items) : 0;
    list_reserve(strip, strip->count + ROOM);
    output->next_output_byte = strip->items + strip->count;
    output->free_in_buffer = ROOM;
}

static void do_nothing(j_compress_ptr encoder G_GNUC_UNUSED) {
}

// Only a lack of a few kilobytes leads here, which is as fatal as it is for g_malloc.
static void give_up(j_common_ptr encoder) {
    g_error("libjpeg failed with message %d", encoder->err->msg_code);
}

static void start_encoder(j_compress_ptr encoder, int quality, int blocks) {
    encoder->image_width = BLOCK_SIDE;
    encoder->image_height = (JDIMENSION)blocks * BLOCK_SIDE;
    encoder->input_components = 3;
    encoder->in_color_space = JCS_YCbCr;
    jpeg_set_defaults(encoder);
    jpeg_set_quality(encoder, quality, TRUE);
    encoder->dct_method = JDCT_IFAST;
    encoder->raw_data_in = TRUE;
    jpeg_start_compress(encoder, TRUE);
}

static void encode_planes(const Planes *planes, int quality, Strip *strip) {
    int count = planes->width / BLOCK_SIDE * (planes->height / BLOCK_SIDE);
    bool copied[MOST_BLOCKS_A_STRIP];
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct encoder = {.err = jpeg_std_error(&errors)};
    struct jpeg_destination_mgr output = {.init_destination = do_nothing,
                                          .term_destination = do_nothing};
    errors.error_exit = give_up;
    jpeg_create_compress(&encoder);
    encoder.dest = &output;
    make_room(strip, &output);
    start_encoder(&encoder, quality, find_copies(planes, copied, count));
    for (int i = 0; i < count; i++) {
        make_room(strip, &output);
        if (copied[i]) {
            output.next_output_byte = mempcpy(output.next_output_byte,
                                              output.next_output_byte - REPEAT_BYTES, REPEAT_BYTES);
        } else {
            encode_block(&encoder, planes, i);
        }
    }
    make_room(strip, &output);
    jpeg_finish_compress(&encoder);
    strip->count = (size_t)(output.next_output_byte - strip->items);
    jpeg_destroy_compress(&encoder);
}

static void encode_strip(void *data, size_t index) {
    const Work *work = data;
    const Inset *picture = work->picture;
    int top = (int)index * work->strip_height;
    int height = MIN(work->strip_height, picture->height - top);
    Planes planes = planes_new(divide_up(picture->width, BLOCK_SIDE) * BLOCK_SIDE,
                               divide_up(height, BLOCK_SIDE) * BLOCK_SIDE);
    planes_fill(&planes, picture, top);
    encode_planes(&planes, work->quality, &work->strips[index]);
    planes_clear(&planes);
}

static size_t segment_size(const uint8_t *segment) {
    return 2 + ((size_t)segment[2] << 8 | segment[3]);
}

// Where a segment of the header starts. `marker` must be there.
static size_t find_segment(const Strip *strip, uint8_t marker) {
    size_t at = 2;
    while (strip->items[at + 1] != marker) {
        at += segment_size(strip->items + at);
    }
    return at;
}

static GBytes *join(const Strip *strips, size_t count, const Inset *picture, int blocks_a_strip) {
    size_t most = 6;
    for (size_t i = 0; i < count; i++) {
        most += strips[i].count;
    }
    uint8_t *file = g_try_malloc(most);
    if (!file) {
        return NULL;
    }
    size_t scan_header = find_segment(&strips[0], START_OF_SCAN);
    size_t scan = scan_header + segment_size(strips[0].items + scan_header);

    uint8_t *end = mempcpy(file, strips[0].items, scan_header);
    int width = picture->width, height = picture->height;
    memcpy(file + find_segment(&strips[0], START_OF_FRAME) + 5,
           (uint8_t[]){height >> 8, height & 0xFF, width >> 8, width & 0xFF}, 4);
    end = mempcpy(end,
                  (uint8_t[]){0xFF, INTERVAL, 0, 4, blocks_a_strip >> 8, blocks_a_strip & 0xFF}, 6);
    for (size_t i = 0; i < count; i++) {
        size_t start = i == 0 ? scan_header : scan;
        end = mempcpy(end, strips[i].items + start, strips[i].count - start);
        end[-1] = i + 1 < count ? RESTART + i % 8 : END;
    }
    return g_bytes_new_take(file, (size_t)(end - file));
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

    GBytes *file = join(strips, count, picture, rows * across);
    for (size_t i = 0; i < count; i++) {
        list_free(&strips[i]);
    }
    if (!file) {
        error_set(error, ERROR_LIMIT, "no memory to encode a %d x %d JPEG; ask for a smaller one",
                  picture->width, picture->height);
    }
    return file;
}
