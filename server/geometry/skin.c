#include "geometry/skin.h"

#include <string.h>

#include "geometry/numbering.h"

// Among runs of one size, equal bytes get equal numbers.
static uint32_t number_bytes(Numbering *numbering, const uint8_t *bytes, size_t size) {
    uint32_t number = 0;
    for (size_t at = 0; at < size; at += 2 * sizeof(uint32_t)) {
        uint32_t words[2] = {0};
        memcpy(words, bytes + at, MIN(sizeof words, size - at));
        number = numbering_add(numbering, (Key){number, words[0], words[1]});
    }
    return number;
}

Skin skin_new(const PackedMesh *patch, VertexFormat format) {
    size_t count = patch->vertex_count;
    Skin skin = {patch, format, vertex_size(format), .point_of = g_new(uint32_t, count),
                 .look_of = g_new(uint32_t, count)};
    g_auto(Numbering) points = {0}, paints = {0}, looks = {0};
    size_t after_normal = vertex_size(VERTEX_NORMAL);
    for (uint32_t vertex = 0; vertex < count; vertex++) {
        uint32_t point = numbering_add(&points, key_of_point(skin_position(&skin, vertex)));
        uint32_t paint =
            number_bytes(&paints, patch->vertices + vertex * skin.stride + after_normal,
                         skin.stride - after_normal);
        skin.point_of[vertex] = point;
        skin.look_of[vertex] =
            skin.stride == after_normal ? point : numbering_add(&looks, (Key){point, paint});
    }
    skin.point_count = points.keys.count;
    skin.look_count = MAX(looks.keys.count, skin.point_count);
    skin.wedges = fans_new(skin.look_of, count, skin.look_count);
    return skin;
}

void skin_clear(Skin *skin) {
    g_free(skin->point_of);
    g_free(skin->look_of);
    fans_clear(&skin->wedges);
}

Fans skin_fans(const uint32_t *numbers, size_t limit, const uint32_t *corners, size_t count) {
    g_autofree uint32_t *of_corners = g_new(uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        of_corners[i] = numbers[corners[i]];
    }
    return fans_new(of_corners, count, limit);
}
