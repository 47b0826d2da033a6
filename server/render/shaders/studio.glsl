// The built-in environment: a room, and a soft box at each light of draw/lighting.c's rig. It is
// worked out at each pixel, which needs no set-up and costs a CPU less than reading a texture.

// The squares of half of each box's width and height, in radians: key, fill and rim.
const vec2 SOFT_BOXES[3] = vec2[](vec2(0.13, 0.06), vec2(0.015, 0.2), vec2(0.03, 0.25));

// What a white matte surface shows of the room, by the height of its normal.
float studio_matte(float height) {
    return 0.42 + 0.13 * height;
}

// About the square of the angle over which a surface blurs what it mirrors.
float studio_blur(float alpha) {
    return 3.6 * alpha * alpha / (1.0 + 3.0 * alpha * alpha);
}

// The floor is brightest underfoot. The walls are brightest at their feet, and darken up to a lit
// ceiling.
float studio_room(vec3 direction, float height, float blur) {
    float sharpness = inversesqrt(0.002 + 6.0 * blur), depth = 1.0 - abs(height);
    float floor_light = 0.56 - 0.36 * depth * depth;
    float wall_light = 0.34 + 0.7 * depth * depth * depth;
    float room = mix(floor_light, wall_light, saturated(height * sharpness + 0.5));
    room += 0.45 * saturated((height - 0.8) * 0.6 * sharpness + 0.4);
    // Lighter and darker sides tell apart faces that differ only in their heading.
    room *= 1.0 + 0.7 * direction.x * direction.z;
    return mix(room, 1.2 * studio_matte(height), saturated(2.5 * blur));
}

// The room as it is lit for a surface that mirrors this share of it. The tone map expects paint to
// mirror white surroundings, and would crush it in dimmer ones, as it would the dark metal that CAD
// exports are full of. Bright metal would wash out there, and needs dark things to mirror.
float studio_lit_for(float room, vec3 share, float metallic) {
    // It falls slowly enough that a lighter surface never shows darker.
    float darkness = 0.1 / (0.1 + max(share.r, max(share.g, share.b)));
    return mix(1.1 * room - 0.14, (1.75 + 2.7 * metallic) * room + 0.2, darkness);
}

// Times its light's colour, the radiance of a box. Blurring widens, rounds and dims it, and keeps
// its energy that of the light.
float soft_box(vec2 size, vec3 toward, vec3 direction, float blur) {
    vec3 offset = direction - toward;
    offset *= offset;
    vec2 narrowness = inversesqrt(size + blur);
    float thinness = narrowness.x * narrowness.y;
    vec2 reach = vec2(offset.x + offset.z, offset.y) * narrowness * narrowness;
    float edge = min(0.1 + 1.3 * blur * thinness, 1.0);
    float from_middle = sqrt(dot(reach, reach) + 2.0 * edge * reach.x * reach.y);
    float inside = saturated((1.0 - from_middle) / (2.5 * edge) + 0.6);
    return inside * inside * inside * (4.0 - 3.0 * inside) * thinness * (0.83 + 0.17 * edge);
}
