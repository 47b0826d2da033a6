// How depths and normals are packed into layers, so that 0 is an empty pixel. stream/unpack.c
// undoes it.

const uint INFINITY_BITS = 0x7F800000u;

uint pack_depth(float depth) {
    return floatBitsToUint(depth) ^ INFINITY_BITS;
}

float unpack_depth(uint bits) {
    return uintBitsToFloat(bits ^ INFINITY_BITS);
}

// The far half of an octahedron folds outwards over the edges of the near half, into a square.
vec2 fold(vec2 v) {
    return (1.0 - abs(v.yx)) * mix(vec2(1.0), vec2(-1.0), lessThan(v, vec2(0.0)));
}

uint pack_normal(vec3 normal) {
    normal /= max(abs(normal.x) + abs(normal.y) + abs(normal.z), 1e-36);
    uvec2 halves = uvec2((normal.z < 0.0 ? fold(normal.xy) : normal.xy) * 32767.0 + 32768.5);
    return halves.x | halves.y << 16;
}

vec3 unpack_normal(uint bits) {
    vec2 square = (vec2(bits & 0xFFFFu, bits >> 16) - 32768.0) / 32767.0;
    float z = 1.0 - abs(square.x) - abs(square.y);
    return normalize(vec3(z < 0.0 ? fold(square) : square, z));
}

// A texel of creases has a depth, with how closed in its point is in place of the last 8 bits.
uint pack_crease(uint depth_bits, float closed) {
    return depth_bits & ~0xFFu | uint(closed * 255.0 + 0.5);
}

vec4 closedness(uvec4 creases) {
    return vec4(creases & 0xFFu) / 255.0;
}

// For each, a weight that falls from 1 as it lies more texels' widths before or behind `depth`.
vec4 same_surface(uvec4 creases, float depth, float texel_size) {
    vec4 depths = uintBitsToFloat(creases & ~0xFFu ^ INFINITY_BITS);
    vec4 apart = min(abs(depths - depth) / (4.0 * texel_size + 1e-4 * depth), 1e4);
    apart *= apart;
    return 1.0 / (1.0 + apart * apart);
}
