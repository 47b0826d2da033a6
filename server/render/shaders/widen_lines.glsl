// Turns a segment into triangles, since drivers disagree about glLineWidth.

// A wide line has round ends, which also fill the joints of a strip.
#if ROUND_ENDS
#define RIBS_AN_END 4
#else
#define RIBS_AN_END 1
#endif

layout(lines) in;
layout(triangle_strip, max_vertices = 16) out;

in VARYINGS ends[];
out VARYINGS result;
#if SECTION_PLANES > 0
in Heights { float inside[SECTION_PLANES]; } heights[];
#endif

// Shortens `span` to where a distance that goes from `a` to `b` is not negative.
void clip(inout vec2 span, float a, float b) {
    if (a < 0.0 && b < 0.0) {
        span = vec2(1.0, 0.0);
    } else if (a < 0.0) {
        span.x = max(span.x, a / (a - b));
    } else if (b < 0.0) {
        span.y = min(span.y, a / (a - b));
    }
}

// Gives the next vertex what the segment has at this share of its length.
void pass_on(float share) {
    result.color = mix(ends[0].color, ends[1].color, share);
#if FIRST_UV_MAPS != 0
    result.uv = mix(ends[0].uv, ends[1].uv, share);
#endif
#if SECOND_UV_MAPS != 0
    result.uv2 = mix(ends[0].uv2, ends[1].uv2, share);
#endif
#if WRITES(LAYER_ID)
    result.id = ends[0].id;
#endif
#if VERTEX_OPACITIES
    result.opacity = mix(ends[0].opacity, ends[1].opacity, share);
#endif
}

// Two vertices, `along` from the end and `across` to either side, in pixels.
void emit_rib(vec4 end, float share, vec2 along, vec2 across) {
    for (float side = -1.0; side <= 1.0; side += 2.0) {
        gl_Position = end + vec4((along + side * across) / view.half_viewport * end.w, 0.0, 0.0);
        pass_on(share);
        EmitVertex();
    }
}

void main() {
    vec4 a = gl_in[0].gl_Position, b = gl_in[1].gl_Position;
    // What lies behind the eye has no direction on the screen. The viewport is larger than the
    // picture, so its sides cut nothing that shows.
    vec2 span = vec2(0.0, 1.0);
    clip(span, a.w - a.z, b.w - b.z);
    clip(span, a.w - a.x, b.w - b.x);
    clip(span, a.w + a.x, b.w + b.x);
    clip(span, a.w - a.y, b.w - b.y);
    clip(span, a.w + a.y, b.w + b.y);
#if SECTION_PLANES > 0
    for (int i = 0; i < SECTION_PLANES; i++) {
        clip(span, heights[0].inside[i], heights[1].inside[i]);
    }
#endif
    if (span.x > span.y) {
        return;
    }
    vec4 start = mix(a, b, span.x), end = mix(a, b, span.y);

    vec2 run = (end.xy / end.w - start.xy / start.w) * view.half_viewport;
    vec2 along = (dot(run, run) > 1e-12 ? normalize(run) : vec2(1.0, 0.0));
    along *= surface.stroke_width / 2.0;
    vec2 across = vec2(-along.y, along.x);
    const float TURN = radians(90.0) / (RIBS_AN_END - 0.5);
    for (int rib = RIBS_AN_END - 1; rib >= 0; rib--) {
        emit_rib(start, span.x, -along * sin(rib * TURN), across * cos(rib * TURN));
    }
    for (int rib = 0; rib < RIBS_AN_END; rib++) {
        emit_rib(end, span.y, along * sin(rib * TURN), across * cos(rib * TURN));
    }
}
