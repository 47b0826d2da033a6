// The decoders behind image_decode, for this folder alone. Each `decode_X` is given only bytes that
// `decode_is_X` accepts, and may leave `pixels->rgba` for its caller to free when it fails.
#pragma once

#include "image/image.h"

bool decode_is_bmp(const uint8_t *data, size_t size);
bool decode_is_hdr(const uint8_t *data, size_t size);
bool decode_is_sgi(const uint8_t *data, size_t size);
bool decode_is_webp(const uint8_t *data, size_t size);
// TGA has no signature, so this says only that the header makes sense.
bool decode_is_tga(const uint8_t *data, size_t size);

bool decode_bmp(const uint8_t *data, size_t size, Pixels *pixels, Error *error);
bool decode_hdr(const uint8_t *data, size_t size, Pixels *pixels, Error *error);
bool decode_sgi(const uint8_t *data, size_t size, Pixels *pixels, Error *error);
bool decode_webp(const uint8_t *data, size_t size, Pixels *pixels, Error *error);
bool decode_tga(const uint8_t *data, size_t size, Pixels *pixels, Error *error);

// Against LIMIT_IMAGE_SIDE.
bool decode_check_size(uint32_t width, uint32_t height, Error *error);
// Checks the size too. The pixels are not cleared.
bool decode_allocate(Pixels *pixels, uint32_t width, uint32_t height, Error *error);

// Many programs write a fourth channel that they do not use, and leave it zero.
void decode_drop_empty_alpha(Pixels *pixels);

#define fail_damaged(error, format, problem)                                                       \
    fail(error, ERROR_INVALID, "the " format " is damaged: %s", problem)
#define fail_cut_short(error, format) fail_damaged(error, format, "it is cut short")

// What is left to read.
typedef struct {
    const uint8_t *next;
    size_t left;
} Unread;

// Steps over `size` bytes and returns them, or NULL if there are fewer.
static inline const uint8_t *unread_take(Unread *input, size_t size) {
    if (size > input->left) {
        return NULL;
    }
    input->left -= size;
    input->next += size;
    return input->next - size;
}

// Of up to four bytes.
static inline uint32_t little_endian(const uint8_t *bytes, size_t size) {
    uint32_t value = 0;
    for (size_t i = 0; i < size; i++) {
        value |= (uint32_t)bytes[i] << (8 * i);
    }
    return value;
}

// Takes a number from 0 to `most` to the nearest from 0 to 255.
static inline uint8_t scale_to_byte(uint32_t value, uint32_t most) {
    return (uint8_t)(most == 255 ? value : ((uint64_t)value * 255 + most / 2) / most);
}
