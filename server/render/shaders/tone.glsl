// From light to the levels of a picture.

// Khronos PBR Neutral.
vec3 tone_map(vec3 color) {
    // The offset is what white surroundings add to any paint.
    const float OFFSET = 0.04, KNEE = 0.8 - OFFSET, HEADROOM = 1.0 - KNEE, DESATURATION = 0.15;
    color = min(color, 1e6);
    float least = min(color.r, min(color.g, color.b));
    color -= least < 2.0 * OFFSET ? least - least * least / (4.0 * OFFSET) : OFFSET;
    // Below the knee, this peak changes nothing.
    float peak = max(max(color.r, KNEE), max(color.g, color.b));
    float new_peak = 1.0 - HEADROOM * HEADROOM / (peak + HEADROOM - KNEE);
    float kept = 1.0 / (DESATURATION * (peak - new_peak) + 1.0);
    return mix(vec3(new_peak), color * (new_peak / peak), kept);
}

// A cubic in the fourth root is within 0.08 of a level of 255, at a fraction of the cost of pow.
vec3 to_srgb(vec3 linear) {
    vec3 c = clamp(linear, 0.0, 1.0), t = sqrt(sqrt(c));
    vec3 curve = ((-0.13197231 * t + 0.94347196) * t + 0.26096160) * t - 0.07261468;
    return mix(curve, c * 12.92, lessThanEqual(c, vec3(0.0031308)));
}
