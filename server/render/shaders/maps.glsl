// Reads a surface's textures.

layout(binding = 0) uniform sampler2D maps[MAP_COUNT];

#if SECOND_UV_MAPS == 0
#define UV_FOR(map) given.uv
#elif FIRST_UV_MAPS == 0
#define UV_FOR(map) given.uv2
#else
#define UV_FOR(map) ((SECOND_UV_MAPS >> map & 1) != 0 ? given.uv2 : given.uv)
#endif
#define UV_IN(map) (surface.uv_transforms[map] * vec3(UV_FOR(map), 1.0)).xy
#define TEXEL(map) \
    ((ANISOTROPIC_MAPS >> map & 1) != 0 ? anisotropic(maps[map], UV_IN(map)) \
                                        : texture(maps[map], UV_IN(map)))

// A pixel covers an ellipse of the image. This takes mipmaps as fine as its width, at places along
// its length. Drivers each have their own way, or none, and llvmpipe's is very slow.
vec4 anisotropic(sampler2D map, vec2 uv) {
    const float MOST_TAPS = 8.0;
    vec2 size = vec2(textureSize(map, 0)), x = dFdx(uv) * size, y = dFdy(uv) * size;
    vec2 squares = x * x + y * y;
    float skew = x.x * x.y + y.x * y.y, excess = 0.5 * (squares.x - squares.y);
    float radius = length(vec2(excess, skew));
    float longest = sqrt(0.5 * (squares.x + squares.y) + radius) + 1e-9;
    float width = max(abs(x.x * y.y - x.y * y.x) / longest, max(longest / MOST_TAPS, 1.0));
    vec2 axis = excess > 0.0 ? vec2(radius + excess, skew) : vec2(skew, radius - excess);

    // Taps part gradually as the ellipse lengthens, so no seam shows where there is one more.
    float taps = clamp(ceil(longest / width - 0.2), 1.0, MOST_TAPS);
    float spacing = max(longest - 1.2 * width, 0.0) / max(taps - 1.0, 1.0);
    vec2 stride = axis * inversesqrt(dot(axis, axis) + 1e-30) * spacing / size;
    vec4 sum = vec4(0.0);
    for (float tap = 0.0; tap < taps; tap++) {
        sum += textureLod(map, uv + stride * (tap - 0.5 * (taps - 1.0)), log2(width));
    }
    return sum / taps;
}

// A bit for each sample of an antialiased pixel at which `margin` is not negative, going by its
// slope. The samples lie in the usual rotated grid.
int samples_within(float margin) {
    vec4 at_samples = margin + dFdx(margin) * vec4(-0.125, 0.375, -0.375, 0.125) +
                      dFdy(margin) * vec4(-0.375, -0.125, 0.125, 0.375);
    return int(dot(step(0.0, at_samples), vec4(1.0, 2.0, 4.0, 8.0)));
}
