// The light that a point of a surface sends to the eye.

#if MORE_LIGHTS
layout(std140, binding = 0) readonly buffer MoreLights {
    Light more_lights[];
};
#endif

Constants constants;

// The studio's come before all others.
const int BOXED_LIGHTS = STUDIO != 0 ? 3 : 0;

Light first_light(int i) {
    Light light = lighting.first[i];
    if (i < CARRIED_LIGHTS) {
        light.toward = constants.toward[i % CARRIED_LIGHTS];
        light.color = constants.shine[i % CARRIED_LIGHTS];
    }
    return light;
}

// With Blinn's halfway vector, as in OpenGL, whose exponents model files assume.
vec3 reflect_phong(Spot spot, vec3 to_light, float facing) {
    vec3 result = spot.base * facing;
#if HIGHLIGHTS
    // As a squared cosine it needs no roots, which a CPU would wait for one after another.
    vec3 halfway = to_light * length(spot.eye_ray) + spot.eye_ray;
    float aligned = max(dot(spot.normal, halfway), 0.0);
    aligned = max(aligned * aligned / max(dot(halfway, halfway), 1e-36), 1e-12);
    result += constants.specular * (facing > 0.0 ? pow(aligned, constants.shininess / 2.0) : 0.0);
#endif
    return result;
}

vec3 from_light(Spot spot, Light light, bool directional, bool boxed) {
    vec3 to_light = light.toward;
    float strength = light_let_through(light.lamp);
    if (!directional) {
        vec3 offset = light.position - spot.position;
        float distance2 = max(dot(offset, offset), 1e-30);
        to_light = offset * inversesqrt(distance2);
        // The fading and the cone are those of KHR_lights_punctual.
        float reach2 = min(distance2 * light.inverse_range * light.inverse_range, 1.0);
        float cone = saturated(dot(to_light, light.toward) * light.cone_scale + light.cone_offset);
        strength *= exp2(min(-0.5 * light.decay * log2(distance2), 40.0)) *
                   (1.0 - reach2 * reach2) * cone * cone;
    }
    float facing = max(dot(spot.normal, to_light), 0.0);
#if PHONG
    vec3 reflected = reflect_phong(spot, to_light, facing);
#else
    vec3 reflected = reflect_pbr(spot, to_light, facing, boxed);
#endif
    return light.color * strength * reflected;
}

// What a white matte surface shows of the surroundings.
vec3 matte_surroundings(vec3 normal) {
#if STUDIO
    // Phong clips where the tone map would roll off, so its room is dimmer.
    float room = studio_matte(dot(normal, constants.up)) * (PHONG ? 0.7 : 1.0);
    return vec3(room * constants.surroundings);
#elif PANORAMA
    vec2 place = panorama_place(normal, constants.front, constants.up);
    return panorama_blurred(place, 1.0) * constants.surroundings;
#else
    return vec3(0.0);
#endif
}

#define FROM_BOX(i) \
    (constants.shine[i] * soft_box(SOFT_BOXES[i], constants.toward[i], direction, blur))

// The mean of the surroundings over the highlight of a surface that mirrors this share of them.
vec3 mirrored_surroundings(Spot spot, vec3 normal, float roughness, vec3 share) {
    float alpha = roughness * roughness;
    // A rough surface gathers from about its normal.
    vec3 direction = unit(mix(reflect(-spot.to_eye, normal), normal, alpha * alpha));
#if STUDIO
    float blur = studio_blur(alpha);
    float room = studio_room(direction, dot(direction, constants.up), blur);
    room = studio_lit_for(room, share, spot.metallic);
    return constants.ambient + room * constants.surroundings + FROM_BOX(0) + FROM_BOX(1) +
           FROM_BOX(2);
#elif PANORAMA
    vec2 place = panorama_place(direction, constants.front, constants.up);
    return constants.ambient + panorama_mirrored(place, roughness, alpha) * constants.surroundings;
#else
    return constants.ambient;
#endif
}

// The split sum: the mean of what a surface sees, times its share of even surroundings.
vec3 from_surroundings(Spot spot) {
    vec3 matte = matte_surroundings(spot.normal);
#if PHONG
    return (constants.ambient * spot.ambient + matte * spot.base) * spot.occlusion;
#else
    matte += constants.ambient;
    vec2 integrals = highlight_integrals(spot);
    float of_paint = MIRRORED_SHARE(PAINT_REFLECTANCE, integrals);
    vec3 share = mix(vec3(of_paint), MIRRORED_SHARE(spot.base, integrals), spot.metallic);
    vec3 below = matte * matte_color(spot) * (1.0 - of_paint) +
                 mirrored_surroundings(spot, spot.normal, spot.roughness, share) * share;
    vec3 on_coat = mirrored_surroundings(spot, spot.coat_normal, spot.coat_roughness, vec3(1.0));
    return through_layers(spot, below, matte * sheen_integral(spot), on_coat) * spot.occlusion;
#endif
}

// Spelled out, because a CPU rasteriser reads a constant index far faster than a loop's.
#define FROM_FIRST(i) \
    (i < FIRST_LIGHTS ? from_light(spot, first_light(i), i < DIRECTIONAL_LIGHTS, i < BOXED_LIGHTS) \
                      : vec3(0.0))

vec3 shade(Spot spot) {
    vec3 total = from_surroundings(spot) + FROM_FIRST(0) + FROM_FIRST(1) + FROM_FIRST(2) +
                 FROM_FIRST(3) + FROM_FIRST(4) + FROM_FIRST(5) + FROM_FIRST(6) + FROM_FIRST(7);
#if MORE_LIGHTS
    for (int i = 0; i < lighting.more_count; i++) {
        total += from_light(spot, more_lights[i], more_lights[i].directional != 0u, false);
    }
#endif
    return total;
}
