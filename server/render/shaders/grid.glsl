// The ground grid: lines a pixel wide at several spacings, each ten times the last. Lines fade as
// they crowd together. Directions are in the camera's space.

layout(location = 0) uniform vec4 lens;    // the tile's top left, and the size of a pixel
layout(location = 1) uniform vec3 depths;  // near, far, and 1 for a perspective
layout(location = 2) uniform mat3 ground;  // its two axes, and up
layout(location = 3) uniform vec3 eye;     // over the ground
layout(location = 4) uniform vec3 lattice; // the eye within the widest cell, and the finest spacing
layout(location = 5) uniform vec4 paint;
layout(location = 6) uniform vec3 second_axis_color;

layout(location = 0) out vec4 pixel;

const vec3 X_AXIS_COLOR = vec3(0.86, 0.32, 0.32);

// `steps` is how far a pixel reaches.
vec2 on_line(vec2 distances, vec2 steps) {
    return clamp(1.0 - abs(distances) / steps, 0.0, 1.0);
}

void main() {
    vec2 across = lens.xy + gl_FragCoord.xy * lens.zw * vec2(1.0, -1.0);
    bool perspective = depths.z > 0.0;
    vec3 from = (perspective ? vec3(0.0) : vec3(across, 0.0)) * ground;
    vec3 ahead = vec3(perspective ? across : vec2(0.0), -1.0) * ground;
    float depth = -(eye.z + from.z) / ahead.z;
    vec2 place = from.xy + ahead.xy * depth;
    vec2 steps = vec2(length(vec2(dFdx(place.x), dFdy(place.x))),
                      length(vec2(dFdx(place.y), dFdy(place.y))));

    float strength = 0.0, spacing = lattice.z;
    for (int level = 0; level < GRID_LEVELS; level++, spacing *= 10.0) {
        vec2 lines = on_line((fract((place + lattice.xy) / spacing + 0.5) - 0.5) * spacing, steps);
        vec2 cell = spacing / steps;
        float room = 0.5 * log2(cell.x * cell.y / 25.0);
        lines *= clamp(room / 5.0, 0.0, 1.0) * smoothstep(2.0, 8.0, cell);
        strength = max(strength, max(lines.x, lines.y));
    }
    pixel = vec4(paint.rgb, 1.0) * strength * paint.a;
    vec2 axes = on_line(place + eye.xy, steps * 1.25) * 0.85;
    pixel = mix(mix(pixel, vec4(second_axis_color, 1.0), axes.x), vec4(X_AXIS_COLOR, 1.0), axes.y);
    pixel *= smoothstep(0.0, 0.12, abs(normalize(ahead).z));

    // A pixel's worth nearer, so that it shows on a floor.
    float lifted = max(depth - fwidth(depth) - lens.w * (perspective ? depth : 1.0), depths.x);
    // An orthographic view's automatic planes fit the scene, and are no bound to the grid.
    gl_FragDepth = !perspective ? clamp((depths.y - lifted) / (depths.y - depths.x), 0.0, 1.0)
                                : max(depths.x * (1.0 / lifted - 1.0 / depths.y), 0.0) /
                                      (1.0 - depths.x / depths.y);
    if (!(pixel.a > 0.002 && (!perspective || depth > depths.x && depth < depths.y))) {
        discard;
    }
}
