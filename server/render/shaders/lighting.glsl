// The light that a point of a surface sends to the eye. A light's colour is what a white matte
// surface shows when square on to it, so each reflectance here is pi times the textbook's.

#if MORE_LIGHTS
layout(std140, binding = 0) readonly buffer MoreLights {
    Light more_lights[];
};
#endif

Constants constants;

Light first_light(int i) {
    Light light = lighting.first[i];
    if (i < CARRIED_LIGHTS) {
        light.toward = constants.toward[i % CARRIED_LIGHTS];
        light.color = constants.shine[i % CARRIED_LIGHTS];
    }
    return light;
}

struct Spot {
    vec3 position, normal, to_eye;
    vec3 eye_ray; // to_eye, at any length
    vec3 base;
    vec3 ambient; // for phong
    float metallic, roughness, occlusion;
};

vec3 reflectance_head_on(Spot spot) {
    return mix(vec3(0.04), spot.base, spot.metallic);
}

// glTF's metal-rough model, from appendix B of its specification.
vec3 reflect_pbr(Spot spot, vec3 to_light, float facing) {
    vec3 halfway = unit(to_light + spot.to_eye);
    float n_v = abs(dot(spot.normal, spot.to_eye));
    float alpha = spot.roughness * spot.roughness, alpha2 = alpha * alpha;

    // The sine keeps the digits that 1 - cosine * cosine would lose on a smooth surface.
    vec3 sine = cross(spot.normal, halfway);
    float spread = mix(alpha2, 1.0, dot(sine, sine));
    float masking = facing * sqrt(mix(n_v * n_v, 1.0, alpha2)) +
                    n_v * sqrt(mix(facing * facing, 1.0, alpha2));
    float specular = 0.5 * alpha2 / max(spread * spread * masking, 1e-20);

    float grazing = 1.0 - saturated(dot(spot.to_eye, halfway));
    grazing *= grazing * grazing * grazing * grazing;
    vec3 diffuse = spot.base * (1.0 - spot.metallic) * 0.96 * (1.0 - grazing);
    return (diffuse + mix(reflectance_head_on(spot), vec3(1.0), grazing) * specular) * facing;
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

vec3 from_light(Spot spot, Light light, bool directional) {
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
#elif STUDIO
    // Its highlight is the reflection of its soft box.
    vec3 reflected = spot.base * (1.0 - spot.metallic) * 0.96 * facing;
#else
    vec3 reflected = reflect_pbr(spot, to_light, facing);
#endif
    return light.color * strength * reflected;
}

// The studio's walls, along a direction, averaged over about `blur` radians.
float studio_walls(vec3 direction, float blur) {
    float height = dot(direction, constants.up);
    float edge = 0.04 + 1.4 * blur;
    return mix(0.13 + 0.05 * height, 0.46 - 0.10 * height, smoothstep(-edge, edge, height));
}

// A round soft box that gives as much light as `light`. Blurring widens and dims it.
vec3 soft_box(Light light, vec3 direction, float blur) {
    float radius2 = 0.1 + blur * blur, radius = sqrt(radius2);
    float edge = min(0.03 + 1.3 * blur, radius);
    float inside = 1.0 - smoothstep(radius - edge, radius + edge, distance(direction, light.toward));
    return light.color * (inside / (radius2 + 0.2 * edge * edge));
}

// How much of an even surrounding is mirrored: Karis's fit, with the energy of later bounces.
vec3 mirrored_share(Spot spot) {
    vec4 r = spot.roughness * vec4(-1.0, -0.0275, -0.572, 0.022) + vec4(1.0, 0.0425, 1.04, -0.04);
    float n_v = abs(dot(spot.normal, spot.to_eye));
    vec2 fit = vec2(-1.04, 1.04) * (min(r.x * r.x, exp2(-9.28 * n_v)) * r.x + r.y) + r.zw;
    vec3 head_on = reflectance_head_on(spot);
    return max(head_on * fit.x + fit.y, 0.0) * (1.0 + head_on * (1.0 / (fit.x + fit.y) - 1.0));
}

vec3 from_surroundings(Spot spot) {
#if STUDIO
    float walls = studio_walls(spot.normal, 0.9);
#else
    float walls = 0.0;
#endif
#if PHONG
    return (constants.ambient * spot.ambient + walls * spot.base) * spot.occlusion;
#else
    vec3 mirrored = constants.ambient;
#if STUDIO
    float alpha = spot.roughness * spot.roughness;
    float blur = 1.9 * alpha * inversesqrt(1.0 + 3.5 * alpha * alpha);
    // A rough surface gathers from about its normal.
    vec3 direction = unit(mix(reflect(-spot.to_eye, spot.normal), spot.normal, alpha));
    // Polished metal has nothing else to show, and CAD exports are full of it, so its room is
    // brighter.
    float polish = spot.metallic * (1.0 - alpha);
    mirrored += studio_walls(direction, blur) * (1.0 + 0.6 * polish) + 0.2 * polish;
    mirrored += soft_box(first_light(0), direction, blur) +
                soft_box(first_light(1), direction, blur) +
                soft_box(first_light(2), direction, blur);
#endif
    vec3 share = mirrored_share(spot);
    vec3 diffuse = spot.base * (1.0 - spot.metallic) * (1.0 - share);
    return ((constants.ambient + walls) * diffuse + mirrored * share) * spot.occlusion;
#endif
}

// Spelled out, because a CPU rasteriser reads a constant index far faster than a loop's.
#define FROM_FIRST(i) \
    (i < FIRST_LIGHTS ? from_light(spot, first_light(i), i < DIRECTIONAL_LIGHTS) : vec3(0.0))

vec3 shade(Spot spot) {
    vec3 total = from_surroundings(spot) + FROM_FIRST(0) + FROM_FIRST(1) + FROM_FIRST(2) +
                 FROM_FIRST(3) + FROM_FIRST(4) + FROM_FIRST(5) + FROM_FIRST(6) + FROM_FIRST(7);
#if MORE_LIGHTS
    for (int i = 0; i < lighting.more_count; i++) {
        total += from_light(spot, more_lights[i], more_lights[i].directional != 0u);
    }
#endif
    return total;
}
