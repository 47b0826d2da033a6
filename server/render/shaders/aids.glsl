// Shadows and ambient occlusion, looked up in what was drawn ahead of the picture. See aids.c.

struct Shadow {
    mat4 rows;
    float side;
    float spread;      // texels of soft edge for each unit of gap behind a caster
    float texel_depth; // the gap that is as long as a texel is wide
    float perspective; // 1 if gaps are shares of the distance from the light
    uint lamp;
};

layout(std140, binding = 4) uniform Aids {
    vec2 tile_origin, crease_scale;
    float crease_strength;
    int search_taps, filter_taps, further_taps;
    float turn; // of every pixel's pattern of taps
    Shadow shadows[8];
} aids;

// The bilinear weights of the four texels about `at`, in the order of textureGather.
vec4 gather_weights(vec2 at) {
    vec2 f = fract(at - 0.5);
    return vec4(1.0 - f.x, f.x, f.x, 1.0 - f.x) * vec4(f.y, f.y, 1.0 - f.y, 1.0 - f.y);
}

#if SHADOW_MAPS > 0
layout(binding = 13) uniform sampler2D shadow_maps[SHADOW_MAPS];

// For each map, the share of its lamp's light that it lets through.
float unshadowed[SHADOW_MAPS];

// A point of a surface, as a map sees it.
struct Receiver {
    vec3 at;       // in texels, and as the depth buffer would have it
    vec2 slope;    // of that depth across texels, along the surface
    float per_gap; // from a difference of those depths to a gap
    float side, texel_depth;
};

// How far each texel about an offset from the receiver stands out of the receiver's plane.
vec4 gaps_at(sampler2D map, Receiver receiver, vec2 offset) {
    vec2 corner = floor(receiver.at.xy + offset + 0.5), from = corner - receiver.at.xy;
    vec4 plane = receiver.at.z + dot(from, receiver.slope) +
                 vec4(-0.5, 0.5, 0.5, -0.5) * receiver.slope.x +
                 vec4(0.5, 0.5, -0.5, -0.5) * receiver.slope.y;
    return (textureGather(map, corner / receiver.side) - plane) * receiver.per_gap;
}

const float GOLDEN_ANGLE = 2.3999632;

vec2 turned(vec2 direction, float angle) {
    return mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * direction;
}

// From 0 to 3, among the 2 x 2 pixels that are shaded together.
int place_in_quad() {
    return (int(gl_FragCoord.x) & 1) + 2 * (int(gl_FragCoord.y) & 1);
}

// All four must call it.
vec2 quad_mean(vec2 value) {
    vec2 to_middle = 0.5 - vec2(ivec2(gl_FragCoord.xy) & 1);
    value += to_middle.x * dFdxFine(value);
    return value + to_middle.y * dFdyFine(value);
}

// The texels of casters whose soft edges reach the receiver: their number, and the sum of those
// edges' widths. A thin caster would slip between one pixel's taps, so a quad shares one spiral.
vec2 find_casters(sampler2D map, Shadow shadow, Receiver receiver, float widest, vec2 direction,
                  int taps) {
    vec2 found = vec2(0.0);
    for (int i = 0; i < taps; i++) {
        float out_share = i > 0 ? float(4 * i + place_in_quad()) / float(4 * taps - 1) : 0.0;
        float reach = widest * out_share * sqrt(out_share);
        vec4 gaps = gaps_at(map, receiver, direction * reach);
        vec4 widths = shadow.spread * gaps / (1.0 + shadow.perspective * max(gaps, 0.0));
        vec4 counts = step(shadow.texel_depth * (1.0 + reach), gaps) * step(reach, widths + 1.5);
        found += vec2(dot(counts, vec4(1.0)), dot(counts, widths));
        direction = turned(direction, 4.0 * GOLDEN_ANGLE);
    }
    return quad_mean(found);
}

// How many of these taps, spread evenly over a disc, lie behind a caster.
float dark_taps(sampler2D map, Receiver receiver, float width, vec2 direction, int taps) {
    float dark = 0.0;
    for (int i = 0; i < taps; i++) {
        float reach = width * sqrt((float(i) + 0.5) / float(taps));
        vec2 offset = direction * reach;
        dark += dot(step(receiver.texel_depth * (1.0 + reach), gaps_at(map, receiver, offset)),
                    gather_weights(receiver.at.xy + offset));
        direction = turned(direction, GOLDEN_ANGLE);
    }
    return dark;
}

// First finds how wide the soft edge is here; then averages over that width. A CPU rasteriser skips
// no branch, but does skip a loop of no turns.
float lit_share(sampler2D map, Shadow shadow, Receiver receiver, bool serves) {
    const float WIDE_TEXELS = 4.0;
    vec2 quad = floor(gl_FragCoord.xy / 2.0) + floor(aids.tile_origin / 2.0);
    float noise = fract(52.982919 * fract(dot(quad, vec2(0.06711056, 0.00583715))));
    float angle = 6.2831853 * (noise + aids.turn) + GOLDEN_ANGLE * float(place_in_quad());
    vec2 direction = vec2(cos(angle), sin(angle));
    float widest = min(shadow.spread * (1.0 - receiver.at.z), shadow.side / 32.0) + 1.0;

    int search_taps = serves ? aids.search_taps : 0;
    vec2 casters = find_casters(map, shadow, receiver, widest, direction, search_taps);
    float width = clamp(casters.y / max(casters.x, 0.25), 1.0, widest);
    int taps = serves && casters.x > 0.0 ? aids.filter_taps : 0;
    float dark = dark_taps(map, receiver, width, direction, taps);

    bool in_wide_edge = width > WIDE_TEXELS && dark < float(taps) - 0.01;
    int further_taps = in_wide_edge ? aids.further_taps : 0;
    dark += dark_taps(map, receiver, width, -direction, further_taps);
    return 1.0 - dark / float(aids.filter_taps + further_taps);
}

Receiver receiver_in(Shadow shadow, vec3 position, vec3 normal) {
    vec4 place = vec4(position, 1.0) * shadow.rows;
    vec3 at = place.xyz / place.w, along_x = dFdx(at), along_y = dFdy(at);
    vec3 facing = cross(along_x, along_y);
    float per_gap = shadow.perspective > 0.0 ? 1.0 / at.z : 1.0;
    float steepest = 16.0 * shadow.texel_depth / abs(per_gap);
    vec2 slope = clamp(-facing.xy / (facing.z != 0.0 ? facing.z : 1e-30), -steepest, steepest);

    // Lifted off its surface, so that the next facet of a curve does not shade it.
    float texel = place.w / length(shadow.rows[0].xyz - shadow.rows[3].xyz * shadow.side / 2.0);
    place += vec4(normal * 1.5 * texel, 0.0) * shadow.rows;
    return Receiver(place.w > 0.0 ? place.xyz / place.w : vec3(-1.0), slope, per_gap, shadow.side,
                    shadow.texel_depth);
}

// `served` is the last lamp for which a map has held the point.
float look_up(sampler2D map, Shadow shadow, vec3 position, vec3 normal, inout uint served) {
    Receiver receiver = receiver_in(shadow, position, normal);
    vec2 from_middle = abs(receiver.at.xy / shadow.side - 0.5);
    bool serves = served != shadow.lamp && max(from_middle.x, from_middle.y) < 0.48;
    served = serves ? shadow.lamp : served;
    return lit_share(map, shadow, receiver, serves);
}

#define LOOK_UP(i) \
    if (i < SHADOW_MAPS) { \
        unshadowed[i % SHADOW_MAPS] = \
            look_up(shadow_maps[i % SHADOW_MAPS], aids.shadows[i], position, normal, served); \
    }

void find_shadows(vec3 position, vec3 normal) {
    uint served = 0u;
    LOOK_UP(0) LOOK_UP(1) LOOK_UP(2) LOOK_UP(3) LOOK_UP(4) LOOK_UP(5) LOOK_UP(6) LOOK_UP(7)
}

float light_let_through(uint lamp) {
    float share = 1.0;
    for (int i = 0; i < SHADOW_MAPS; i++) {
        share *= aids.shadows[i].lamp == lamp ? unshadowed[i] : 1.0;
    }
    return share;
}
#else
#define find_shadows(position, normal)
#define light_let_through(lamp) 1.0
#endif

#if CREASES
layout(binding = 12) uniform usampler2D creases;

// From those of the four nearest texels that lie on this surface.
float openness(float depth) {
    vec2 at = (gl_FragCoord.xy + aids.tile_origin) * aids.crease_scale;
    uvec4 texels = textureGather(creases, floor(at + 0.5) / vec2(textureSize(creases, 0)));
    float texel_size = PIXEL_SIZE / aids.crease_scale.y * (ORTHOGRAPHIC != 0 ? 1.0 : depth);
    vec4 weights = (gather_weights(at) + 0.01) * same_surface(texels, depth, texel_size);
    float closed = dot(weights, closedness(texels)) / (dot(weights, vec4(1.0)) + 1e-4);
    return 1.0 - aids.crease_strength * closed;
}
#else
#define openness(depth) 1.0
#endif
