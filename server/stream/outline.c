#include "stream/outline.h"

// sRGB.
static const uint8_t COLORS[OUTLINE_COUNT][4] = {{140, 200, 255, 255}, {255, 160, 40, 255}};

// Over a shape's outermost pixels, if antialiased. They would else leave gaps inside its outline.
enum { RIM_INK = 160 };

// Each pixel on the rim of the mask adds a cone of ink to what is around it. The sums are smooth
// although the mask is not.
typedef struct {
    Region area; // of the picture
    uint8_t *ink;
    int reach;
    uint8_t *cone; // 2 * reach + 1 a side
} Blotter;

static bool is_inside(const Mask *mask, int x, int y) {
    x -= mask->x;
    y -= mask->y;
    return x >= 0 && y >= 0 && x < mask->ids.width && y < mask->ids.height &&
           ((const uint32_t *)mask->ids.rgba)[(size_t)y * mask->ids.width + x] != 0;
}

static bool is_outside(const Mask *mask, int x, int y) {
    return !is_inside(mask, x, y) && region_contains(mask->picture, (Region){x, y, 1, 1});
}

static bool is_on_rim(const Mask *mask, int x, int y) {
    return is_inside(mask, x, y) && (is_outside(mask, x - 1, y) || is_outside(mask, x + 1, y) ||
                                     is_outside(mask, x, y - 1) || is_outside(mask, x, y + 1));
}

static uint8_t *cone_new(int reach) {
    int side = 2 * reach + 1;
    uint8_t *cone = g_malloc_n(side, side);
    for (int y = 0; y < side; y++) {
        for (int x = 0; x < side; x++) {
            double height = greater(reach + 1 - hypot(x - reach, y - reach), 0);
            cone[y * side + x] = (uint8_t)lesser(height / (reach + 1.5) * UINT8_MAX, UINT8_MAX);
        }
    }
    return cone;
}

static void blot(Blotter *blotter, int x, int y) {
    Region whole = region_grown((Region){x, y, 1, 1}, blotter->reach), area = blotter->area;
    Region part = region_intersect(whole, area);
    for (int row = part.y; row < part.y + part.height; row++) {
        uint8_t *ink = blotter->ink + (size_t)(row - area.y) * area.width + (part.x - area.x);
        const uint8_t *cone =
            blotter->cone + (ptrdiff_t)(row - whole.y) * whole.width + (part.x - whole.x);
        for (int i = 0; i < part.width; i++) {
            ink[i] = (uint8_t)MIN(ink[i] + cone[i], UINT8_MAX);
        }
    }
}

static void blot_rim(Blotter *blotter, const Mask *mask) {
    Region near = region_intersect(region_grown(blotter->area, blotter->reach),
                                   (Region){mask->x, mask->y, mask->ids.width, mask->ids.height});
    for (int y = near.y; y < near.y + near.height; y++) {
        for (int x = near.x; x < near.x + near.width; x++) {
            if (is_on_rim(mask, x, y)) {
                blot(blotter, x, y);
            }
        }
    }
}

static void cover(uint8_t pixel[4], const uint8_t color[4], unsigned alpha) {
    for (int i = 0; i < 4; i++) {
        pixel[i] = (uint8_t)((color[i] * alpha + pixel[i] * (UINT8_MAX - alpha) + 127) / UINT8_MAX);
    }
}

void outline_paint(const Mask *mask, Outline outline, int reach, const Inset *colors,
                   Region region) {
    Region drawn = {region.x + colors->x, region.y + colors->y, colors->part.width,
                    colors->part.height};
    Region area = region_intersect(
        drawn, region_grown((Region){mask->x, mask->y, mask->ids.width, mask->ids.height}, reach));
    Blotter blotter = {area, g_malloc0(region_area(area)), reach, cone_new(reach)};
    blot_rim(&blotter, mask);
    const uint8_t *ink = blotter.ink;
    for (int y = area.y; y < area.y + area.height; y++) {
        uint8_t *row = colors->part.rgba + (size_t)(y - drawn.y) * drawn.width * 4;
        for (int x = area.x; x < area.x + area.width; x++, ink++) {
            if (*ink && !is_inside(mask, x, y)) {
                cover(row + (size_t)(x - drawn.x) * 4, COLORS[outline], *ink);
            } else if (*ink && mask->antialiased && is_on_rim(mask, x, y)) {
                cover(row + (size_t)(x - drawn.x) * 4, COLORS[outline], RIM_INK);
            }
        }
    }
    g_free(blotter.ink);
    g_free(blotter.cone);
}
