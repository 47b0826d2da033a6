// Ambient occlusion. Each pixel looks for the horizon in a few directions, which differ across a
// block of 4 x 4 pixels; with SMOOTHING, each then takes the mean of such a block.

layout(location = 0) uniform vec4 lens;    // the top left, and the size of a pixel
layout(location = 1) uniform ivec4 drawn;  // the first pixel of the layers, and the last
layout(location = 2) uniform vec2 setting; // the radius in pixels, and 1 for a perspective

layout(binding = 12) uniform usampler2D first_layer; // depths, or with SMOOTHING rough creases
layout(binding = 13) uniform usampler2D normals;

layout(location = 0) out uint crease;

uint fetch(ivec2 pixel) {
    ivec2 inside = clamp(pixel, drawn.xy, drawn.zw);
    return inside == pixel ? texelFetch(first_layer, inside, 0).r : 0u;
}

float spread_at(float depth) {
    return setting.y > 0.0 ? depth : 1.0;
}

#if SMOOTHING
void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    uint own = fetch(pixel) & ~0xFFu;
    float depth = unpack_depth(own), closed = 0.0, total = 1e-6;
    for (int y = own != 0u ? -2 : 2; y < 2; y++) {
        uvec4 row = uvec4(fetch(pixel + ivec2(-2, y)), fetch(pixel + ivec2(-1, y)),
                          fetch(pixel + ivec2(0, y)), fetch(pixel + ivec2(1, y)));
        vec4 weights = same_surface(row, depth, 2.0 * lens.w * spread_at(depth));
        closed += dot(weights, closedness(row));
        total += dot(weights, vec4(1.0));
    }
    crease = pack_crease(own, closed / total);
}
#else
const int DIRECTIONS = 4, STEPS = 5;
// Lower horizons are those of a faceted curve, whose normals are not its facets'.
const float LEAST_SINE = 0.1;

vec3 position_at(ivec2 pixel, float depth) {
    vec2 across = lens.xy + (vec2(pixel) + 0.5) * lens.zw * vec2(1.0, -1.0);
    return vec3(across * spread_at(depth), -depth);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    uint own = fetch(pixel);
    float depth = unpack_depth(own), per_radius = 1.0 / (setting.x * lens.w * spread_at(depth));
    vec3 position = position_at(pixel, depth);
    vec3 normal = unpack_normal(texelFetch(normals, pixel, 0).r);

    int place = (pixel.x & 3) * 4 + (pixel.y & 3);
    float angle = (float(place * 7 & 15) + 0.5) / 16.0 * radians(90.0);
    float start = (float(place * 11 + 5 & 15) + 0.5) / 16.0;
    vec2 direction = vec2(cos(angle), sin(angle));
    float closed = 0.0;
    for (int turn = own != 0u ? 0 : DIRECTIONS; turn < DIRECTIONS; turn++) {
        float highest = 0.0;
        for (int i = 0; i < STEPS; i++) {
            float share = (float(i) + start) / float(STEPS);
            ivec2 there = pixel + ivec2(round(direction * mix(1.0, setting.x, share * share)));
            uint bits = fetch(there);
            vec3 way = (position_at(there, bits != 0u ? unpack_depth(bits) : depth) - position) *
                       per_radius;
            float far2 = dot(way, way), sine = dot(normal, way) * inversesqrt(max(far2, 1e-12));
            // What stands well in front on the screen is not near in the scene.
            float near = bits != 0u ? clamp(1.0 - far2 / 6.0, 0.0, 1.0) : 0.0;
            highest = max(highest, (sine - LEAST_SINE) / (1.0 - LEAST_SINE) * near);
        }
        closed += highest / float(DIRECTIONS);
        direction = vec2(-direction.y, direction.x);
    }
    crease = pack_crease(own, min(closed, 1.0));
}
#endif
