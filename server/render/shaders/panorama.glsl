// An environment's image, as image/panorama.h lays it out.

layout(binding = 8) uniform sampler2D sharp_panorama;
layout(binding = 9) uniform sampler3D blurred_panorama;

const float PANORAMA_FIRST_STEP = 4.0, PANORAMA_STEPS = 12.0, PANORAMA_ROWS = 257.0;
const float PANORAMA_LAYERS = PANORAMA_STEPS - PANORAMA_FIRST_STEP + 1.0;
const float PANORAMA_FIRST_ALPHA = pow(PANORAMA_FIRST_STEP / PANORAMA_STEPS, 4.0);

// `front` points to the middle of the image. The direction may have any length.
vec2 panorama_place(vec3 direction, vec3 front, vec3 up) {
    const float PI = radians(180.0);
    vec2 level = vec2(dot(direction, front), dot(direction, cross(front, up)));
    // At a pole, any longitude will do, but atan may give none.
    level.x += 1e-12;
    return vec2(0.5 + atan(level.y, level.x) / (2.0 * PI),
                atan(length(level), dot(direction, up)) / PI);
}

// At roughness 1, this is also what a white matte surface shows that faces the place.
vec3 panorama_blurred(vec2 place, float roughness) {
    float layer = sqrt(roughness) * PANORAMA_STEPS - PANORAMA_FIRST_STEP;
    float row = place.y * (PANORAMA_ROWS - 1.0);
    vec2 among = (vec2(row, layer) + 0.5) / vec2(PANORAMA_ROWS, PANORAMA_LAYERS);
    return textureLod(blurred_panorama, vec3(place.x, among), 0.0).rgb;
}

// `detail` is the angle of the least that is worth showing.
vec3 panorama_sharp(vec2 place, float detail) {
    float texels = detail * float(textureSize(sharp_panorama, 0).y) / radians(180.0);
    return textureLod(sharp_panorama, place, log2(texels)).rgb;
}

vec3 panorama_mirrored(vec2 place, float roughness, float detail) {
    vec3 blurred = panorama_blurred(place, roughness);
    float share = roughness * roughness / PANORAMA_FIRST_ALPHA;
    // The first layer's long tail would put a halo round every lamp in a mirror, so it comes late.
    return share < 1.0 ? mix(panorama_sharp(place, detail), blurred, share * share) : blurred;
}
