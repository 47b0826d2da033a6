#include "render/census.h"

enum { OBJECTS_A_SECOND = 1000, LONGEST_GAP = 256 };

// The name that a new object of this kind gets. 0 if the context is lost.
static GLuint next_name(ObjectKind kind) {
    GLuint name = 0;
    switch (kind) {
    case OBJECT_BUFFER:
        glGenBuffers(1, &name);
        glDeleteBuffers(1, &name);
        break;
    case OBJECT_TEXTURE:
        glGenTextures(1, &name);
        glDeleteTextures(1, &name);
        break;
    case OBJECT_RENDERBUFFER:
        glGenRenderbuffers(1, &name);
        glDeleteRenderbuffers(1, &name);
        break;
    case OBJECT_FRAMEBUFFER:
        glGenFramebuffers(1, &name);
        glDeleteFramebuffers(1, &name);
        break;
    case OBJECT_VERTEX_ARRAY:
        glGenVertexArrays(1, &name);
        glDeleteVertexArrays(1, &name);
        break;
    case OBJECT_SAMPLER:
        glGenSamplers(1, &name);
        glDeleteSamplers(1, &name);
        break;
    default: // shaders and programs share their names
        name = glCreateProgram();
        glDeleteProgram(name);
    }
    return name;
}

static bool exists(ObjectKind kind, GLuint name) {
    switch (kind) {
    case OBJECT_BUFFER:
        return glIsBuffer(name);
    case OBJECT_TEXTURE:
        return glIsTexture(name);
    case OBJECT_RENDERBUFFER:
        return glIsRenderbuffer(name);
    case OBJECT_FRAMEBUFFER:
        return glIsFramebuffer(name);
    case OBJECT_VERTEX_ARRAY:
        return glIsVertexArray(name);
    case OBJECT_SAMPLER:
        return glIsSampler(name);
    case OBJECT_SHADER:
        return glIsShader(name);
    default:
        return glIsProgram(name);
    }
}

static void strike_out_deleted(Roll *roll, ObjectKind kind) {
    size_t kept = 0;
    LIST_EACH (name, &roll->live) {
        if (exists(kind, *name)) {
            roll->live.items[kept++] = *name;
        }
    }
    roll->live.count = kept;
}

// OpenGL lists no names, but drivers give them out from 1 upward. If they never come twice, only
// the new ones need trying. Otherwise they stay low, and all are tried up to a long gap.
static void call_roll(Roll *roll, ObjectKind kind) {
    GLuint first = next_name(kind), second = next_name(kind);
    bool names_come_twice = second <= first;
    GLuint gap = names_come_twice ? LONGEST_GAP : 0, name = names_come_twice ? 0 : roll->highest;
    roll->live.count = names_come_twice ? 0 : roll->live.count;
    strike_out_deleted(roll, kind);
    roll->highest = MAX(roll->highest, second);
    while (name++ < roll->highest + gap) {
        if (exists(kind, name)) {
            list_push(&roll->live, name);
            roll->highest = MAX(roll->highest, name);
        }
    }
}

void census_update(Census *census) {
    int64_t now = g_get_monotonic_time(), objects = 0;
    if (now < census->next_due) {
        return;
    }
    for (ObjectKind kind = 0; kind < OBJECT_KIND_COUNT; kind++) {
        call_roll(&census->rolls[kind], kind);
        objects += (int64_t)census->rolls[kind].live.count;
    }
    census->next_due = now + (1 + objects / OBJECTS_A_SECOND) * G_TIME_SPAN_SECOND;
}

void census_clear(Census *census) {
    for (ObjectKind kind = 0; kind < OBJECT_KIND_COUNT; kind++) {
        list_free(&census->rolls[kind].live);
    }
    *census = (Census){0};
}
