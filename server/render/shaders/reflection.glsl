// How surfaces reflect. A light's colour is what a white matte surface shows when square on to it,
// so each reflectance here is pi times the textbook's.

struct Spot {
    vec3 position, normal, to_eye;
    vec3 eye_ray; // to_eye, at any length
    vec3 base;
    vec3 ambient; // for phong
    float metallic, roughness, occlusion;
    vec3 coat_normal, sheen;
    float coat, coat_roughness, sheen_roughness, transmission;
};

const float PAINT_REFLECTANCE = 0.04; // head on, of all that is not metal

float eye_cosine(Spot spot, vec3 normal) {
    return min(abs(dot(normal, spot.to_eye)), 1.0);
}

// The weight of white in Schlick's Fresnel term.
float grazing(float cosine) {
    float rest = 1.0 - saturated(cosine);
    return rest * rest * rest * rest * rest;
}

// GGX with height-correlated masking, times the light's cosine, and without a Fresnel term.
float highlight(Spot spot, vec3 normal, float roughness, vec3 to_light) {
    float n_l = max(dot(normal, to_light), 0.0), n_v = eye_cosine(spot, normal);
    float alpha = roughness * roughness, alpha2 = alpha * alpha;
    // The sine keeps the digits that 1 - cosine * cosine would lose on a smooth surface.
    vec3 sine = cross(normal, unit(to_light + spot.to_eye));
    float spread = mix(alpha2, 1.0, dot(sine, sine));
    float masking = n_l * sqrt(mix(n_v * n_v, 1.0, alpha2)) +
                    n_v * sqrt(mix(n_l * n_l, 1.0, alpha2));
    return 0.5 * alpha2 * n_l / max(spread * spread * masking, 1e-20);
}

// Estevez and Kulla's fit to the logarithm of the masking of fibres, for cosines up to a half.
float fibre_masking(float cosine, float alpha) {
    float smoothness = (1.0 - alpha) * (1.0 - alpha);
    vec3 curve = mix(vec3(21.5473, 3.82987, 0.19823), vec3(25.3245, 3.32435, 0.16801), smoothness);
    vec2 line = mix(vec2(-1.9776, -4.32054), vec2(-1.27393, -4.85967), smoothness);
    return curve.x / (1.0 + curve.y * pow(max(cosine, 1e-6), curve.z)) + line.x * cosine + line.y;
}

float fibre_lambda(float cosine, float alpha) {
    float masking = fibre_masking(min(cosine, 1.0 - cosine), alpha);
    return exp(cosine < 0.5 ? masking : 2.0 * fibre_masking(0.5, alpha) - masking);
}

// Like `highlight`, for the Charlie model of KHR_materials_sheen.
float sheen_highlight(Spot spot, vec3 to_light, float facing) {
    float n_v = eye_cosine(spot, spot.normal), n_h = dot(spot.normal, unit(to_light + spot.to_eye));
    float alpha = spot.sheen_roughness * spot.sheen_roughness;
    float spread = (2.0 + 1.0 / alpha) * pow(max(1.0 - n_h * n_h, 1e-8), 0.5 / alpha);
    float masking = 1.0 + fibre_lambda(n_v, alpha) + fibre_lambda(facing, alpha);
    // The model ends in a step where the light grazes, which this smooths.
    return spread * saturated(10.0 * facing) / (8.0 * max(n_v, 1e-3) * masking);
}

// The integrals of those two highlights over even surroundings are least-squares fits to numerical
// ones, since a CPU takes longer to read a table. They are within 0.04, up to 80 degrees from the
// normal.

// x is what a white metal returns after one bounce, and y the mean of `grazing` in that.
vec2 highlight_integrals(Spot spot) {
    float a = spot.roughness * spot.roughness, c = eye_cosine(spot, spot.normal), g = 1.0 - c;
    float kept = c * c + a * (2.264 * a + 5.403 * c);
    float lost = a * a * c * max(7.575 - 9.13 * c + a * (21.148 * c - 1.475), 0.0);
    float white = grazing(c) + a * g * (0.754 * g - 0.038 * a);
    return vec2(kept / (kept + lost),
                white / (1.0 + a * (16.369 * g - 9.346 + a * (29.847 + 6.331 * g))));
}

float sheen_integral(Spot spot) {
    float r = spot.sheen_roughness, c = eye_cosine(spot, spot.normal);
    float steep = (0.401 - 1.062 * sqrt(c) + 0.286 * c - 0.405 * c * c / r) / r;
    return exp2(min(steep - 1.278 + 0.915 * r - 1.469 * c, 0.0));
}

// How much of even surroundings is mirrored, with Fdez-Aguera's series for the later bounces.
#define MIRRORED_SHARE(head_on, integrals) \
    ((head_on + (1.0 - head_on) * integrals.y) * integrals.x / \
     (1.0 - (head_on + (1.0 - head_on) / 21.0) * (1.0 - integrals.x)))

// These two leave less of the light from below, and add their share of what a white and whole
// layer would reflect.
vec3 through_coat(Spot spot, vec3 below, vec3 on_coat) {
#if CLEARCOAT
    float fresnel = mix(PAINT_REFLECTANCE, 1.0, grazing(eye_cosine(spot, spot.coat_normal)));
    below = mix(below, on_coat, spot.coat * fresnel);
#endif
    return below;
}

vec3 through_layers(Spot spot, vec3 below, vec3 on_sheen, vec3 on_coat) {
#if SHEEN
    float strongest = max(spot.sheen.r, max(spot.sheen.g, spot.sheen.b));
    below = below * (1.0 - strongest * sheen_integral(spot)) + spot.sheen * on_sheen;
#endif
    return through_coat(spot, below, on_coat);
}

// The part of the base colour that is neither metal nor glass.
vec3 matte_color(Spot spot) {
    return spot.base * ((1.0 - spot.metallic) * (1.0 - spot.transmission));
}

// glTF's metal-rough model, from appendix B of its specification. A light that is `boxed` has no
// highlight, since the surroundings show its soft box.
vec3 reflect_pbr(Spot spot, vec3 to_light, float facing, bool boxed) {
    float white = boxed ? 0.0 : grazing(dot(spot.to_eye, unit(to_light + spot.to_eye)));
    vec3 below = matte_color(spot) * ((1.0 - PAINT_REFLECTANCE) * (1.0 - white) * facing);
    float on_coat = 0.0;
    if (!boxed) {
        vec3 head_on = mix(vec3(PAINT_REFLECTANCE), spot.base, spot.metallic);
        below += mix(head_on, vec3(1.0), white) *
                 highlight(spot, spot.normal, spot.roughness, to_light);
        on_coat = highlight(spot, spot.coat_normal, spot.coat_roughness, to_light);
    }
    return through_layers(spot, below, vec3(sheen_highlight(spot, to_light, facing)),
                          vec3(on_coat));
}

// How much of what lies behind thin glass comes through.
vec3 transmittance(Spot spot) {
    vec2 integrals = highlight_integrals(spot);
    float entering = (1.0 - spot.metallic) * (1.0 - MIRRORED_SHARE(PAINT_REFLECTANCE, integrals));
    return through_layers(spot, spot.base * (spot.transmission * entering), vec3(0.0), vec3(0.0));
}
