#include <string.h>
#include <webp/decode.h>

#include "image/decode.h"

bool decode_is_webp(const uint8_t *data, size_t size) {
    return size >= 12 && memcmp(data, "RIFF", 4) == 0 && memcmp(data + 8, "WEBP", 4) == 0;
}

bool decode_webp(const uint8_t *data, size_t size, Pixels *pixels, Error *error) {
    if (size - 8 < little_endian(data + 4, 4)) {
        return fail_cut_short(error, "WebP");
    }
    WebPBitstreamFeatures features;
    if (WebPGetFeatures(data, size, &features) != VP8_STATUS_OK) {
        return fail_damaged(error, "WebP", "its header makes no sense");
    }
    if (features.has_animation) {
        return fail(error, ERROR_UNSUPPORTED, "the WebP is animated; save one frame of it");
    }
    if (!decode_allocate(pixels, (uint32_t)features.width, (uint32_t)features.height, error)) {
        return false;
    }
    int stride = pixels->width * 4;
    return WebPDecodeRGBAInto(data, size, pixels->rgba, (size_t)stride * pixels->height, stride) ||
           fail_damaged(error, "WebP", "its pixels do not decode");
}
