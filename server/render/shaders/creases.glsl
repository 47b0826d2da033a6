// Ambient occlusion. Each pixel finds the horizons in two planes through the eye, and weighs the
// sky between them by its cosine, as in Jimenez's GTAO. The planes differ across a block of 4 x 4
// pixels; with SMOOTHING, each pixel then takes the mean of such a block.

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
const int STEPS = 5;
const float QUARTER_TURN = radians(90.0);
// Lower horizons are those of a faceted curve, whose normals are not its facets'.
const float LEAST_SINE = 0.1;

vec3 position_at(ivec2 pixel, float depth) {
    vec2 across = lens.xy + (vec2(pixel) + 0.5) * lens.zw * vec2(1.0, -1.0);
    return vec3(across * spread_at(depth), -depth);
}

struct Point {
    ivec2 pixel;
    vec3 position, normal, to_eye;
    float per_radius;
    float start; // where in each step it looks
};

// Its angle from the way to the eye, given that of the surface's own plane.
float horizon(Point point, vec2 direction, float level) {
    float lowest = cos(level), highest = lowest;
    for (int i = 0; i < STEPS; i++) {
        float share = (float(i) + point.start) / float(STEPS);
        ivec2 there = point.pixel + ivec2(round(direction * mix(1.0, setting.x, share * share)));
        uint bits = fetch(there);
        vec3 way = (position_at(there, bits != 0u ? unpack_depth(bits) : 0.0) - point.position) *
                   point.per_radius;
        float far2 = dot(way, way);
        way *= inversesqrt(max(far2, 1e-12));
        // What stands well in front on the screen is not near in the scene.
        float counts = clamp(1.2 - far2 / 5.0, 0.0, 1.0) *
                       smoothstep(LEAST_SINE, 3.0 * LEAST_SINE, dot(point.normal, way));
        highest = max(highest, mix(lowest, dot(way, point.to_eye), bits != 0u ? counts : 0.0));
    }
    return highest > lowest ? acos(min(highest, 1.0)) : level;
}

// The light from between the way to the eye and a horizon, for a normal at the angle `tilt`.
float sky(float horizon, float tilt) {
    return cos(tilt) + 2.0 * horizon * sin(tilt) - cos(2.0 * horizon - tilt);
}

// In one plane: the light that arrives, and what would with nothing near.
vec2 light_along(Point point, vec2 direction) {
    vec3 along = vec3(direction * lens.zw * vec2(1.0, -1.0), 0.0);
    along = normalize(along - point.to_eye * dot(along, point.to_eye));
    vec2 normal = vec2(dot(point.normal, along), max(dot(point.normal, point.to_eye), 1e-3));
    float tilt = atan(normal.x, normal.y);
    return length(normal) * vec2(sky(horizon(point, direction, QUARTER_TURN + tilt), tilt) +
                                     sky(horizon(point, -direction, QUARTER_TURN - tilt), -tilt),
                                 sky(QUARTER_TURN + tilt, tilt) + sky(QUARTER_TURN - tilt, -tilt));
}

void main() {
    Point point;
    point.pixel = ivec2(gl_FragCoord.xy);
    uint own = fetch(point.pixel);
    float depth = own != 0u ? unpack_depth(own) : 1.0;
    point.position = position_at(point.pixel, depth);
    point.normal = unpack_normal(texelFetch(normals, point.pixel, 0).r);
    point.to_eye = setting.y > 0.0 ? normalize(-point.position) : vec3(0.0, 0.0, 1.0);
    point.per_radius = 1.0 / (setting.x * lens.w * spread_at(depth));

    int place = (point.pixel.x & 3) * 4 + (point.pixel.y & 3);
    point.start = (float(place * 11 + 5 & 15) + 0.5) / 16.0;
    float angle = (float(place * 7 & 15) + 0.5) / 16.0 * QUARTER_TURN;
    vec2 direction = vec2(cos(angle), sin(angle)), light = vec2(1e-6);
    for (int plane = own != 0u ? 0 : 2; plane < 2; plane++) {
        light += light_along(point, direction);
        direction = vec2(-direction.y, direction.x);
    }
    crease = pack_crease(own, clamp(1.0 - light.x / light.y, 0.0, 1.0));
}
#endif
