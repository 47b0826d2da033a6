// The environment, where a picture shows no shape.

layout(location = 0) uniform vec4 lens; // the tile's top left, and the size of a pixel
layout(location = 1) uniform vec3 look; // how far off the picture is, the brightness, the blur
layout(location = 2) uniform vec3 front;
layout(location = 3) uniform vec3 up;

layout(location = 0) out vec4 pixel;

void main() {
    vec2 across = lens.xy + gl_FragCoord.xy * vec2(1.0, -1.0) * lens.zw;
    vec2 place = panorama_place(vec3(across / look.x, -1.0), front, up);
    float pixel_angle = lens.w / look.x;
#if BLURRED
    vec3 light = panorama_mirrored(place, look.z, max(pixel_angle, look.z * look.z));
#else
    vec3 light = panorama_sharp(place, pixel_angle);
#endif
    pixel = vec4(to_srgb(tone_map(light * look.y)), 1.0);
}
