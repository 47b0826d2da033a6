#include "render/targets.h"

#include "base/limits.h"
#include "render/device.h"

enum { SAMPLES = 4, MOST_KEPT = 16 };
#define MOST_KEPT_BYTES (256 * MIB)

static size_t bytes_of(const Target *target) {
    return (size_t)target->width * (size_t)target->height *
           (target->antialiased ? SAMPLES * 8 + 4 : 8);
}

static void target_free(void *data) {
    Target *target = data;
    glDeleteFramebuffers(2, (GLuint[]){target->drawn, target->resolved});
    glDeleteRenderbuffers(G_N_ELEMENTS(target->renderbuffers), target->renderbuffers);
    g_free(target);
}

static GLuint attach(const Target *target, GLuint framebuffer, GLenum place, GLenum format,
                     GLsizei samples) {
    GLuint renderbuffer = 0;
    glCreateRenderbuffers(1, &renderbuffer);
    glNamedRenderbufferStorageMultisample(renderbuffer, samples, format, target->width,
                                          target->height);
    glNamedFramebufferRenderbuffer(framebuffer, place, GL_RENDERBUFFER, renderbuffer);
    return renderbuffer;
}

static bool is_complete(GLuint framebuffer) {
    return glCheckNamedFramebufferStatus(framebuffer, GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;
}

static Target *target_new(const Target *wanted, Error *error) {
    Target *target = g_memdup2(wanted, sizeof *wanted);
    GLsizei samples = target->antialiased ? SAMPLES : 0;
    GLuint *buffers = target->renderbuffers;
    glCreateFramebuffers(1, &target->drawn);
    buffers[0] = attach(target, target->drawn, GL_COLOR_ATTACHMENT0, GL_RGBA8, samples);
    buffers[1] = attach(target, target->drawn, GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT32F, samples);
    target->resolved = target->drawn;
    if (target->antialiased) {
        glCreateFramebuffers(1, &target->resolved);
        buffers[2] = attach(target, target->resolved, GL_COLOR_ATTACHMENT0, GL_RGBA8, 0);
    }
    bool ok = device_check("make a framebuffer", error) &&
              ((is_complete(target->drawn) && is_complete(target->resolved)) ||
               fail(error, ERROR_LIMIT, "the device cannot make a %d x %d framebuffer",
                    target->width, target->height));
    if (!ok) {
        target_free(target);
        return NULL;
    }
    return target;
}

static void make_room(Targets *targets, size_t bytes) {
    for (GList *link = targets->head; link; link = link->next) {
        bytes += bytes_of(link->data);
    }
    while (targets->length > 0 && (bytes > MOST_KEPT_BYTES || targets->length >= MOST_KEPT)) {
        bytes -= bytes_of(g_queue_peek_tail(targets));
        target_free(g_queue_pop_tail(targets));
    }
}

Target *targets_take(Targets *targets, int width, int height, bool antialiased, Error *error) {
    for (GList *link = targets->head; link; link = link->next) {
        Target *kept = link->data;
        if (kept->width == width && kept->height == height && kept->antialiased == antialiased) {
            g_queue_delete_link(targets, link);
            return kept;
        }
    }
    const Target wanted = {width, height, antialiased};
    make_room(targets, bytes_of(&wanted));
    return target_new(&wanted, error);
}

void targets_give_back(Targets *targets, Target *target) {
    make_room(targets, bytes_of(target));
    g_queue_push_head(targets, target);
}

void targets_clear(Targets *targets) {
    g_queue_clear_full(targets, target_free);
}

void target_bind(const Target *target, Region area) {
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, target->drawn);
    glEnable(GL_SCISSOR_TEST);
    glScissor(area.x, area.y, area.width, area.height);
}

void target_clear(const Target *target, Region area, const uint8_t background[4]) {
    // Devices have a far quicker way to clear the whole than a part.
    enum { WHOLE_IS_QUICKER_BY = 8 };
    if (region_area(area) * WHOLE_IS_QUICKER_BY > (size_t)target->width * target->height) {
        glDisable(GL_SCISSOR_TEST);
    }
    glClearColor(background[0] / 255.0F, background[1] / 255.0F, background[2] / 255.0F,
                 background[3] / 255.0F);
    glClearDepth(0);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glEnable(GL_SCISSOR_TEST);
}

void target_resolve(const Target *target, Region area) {
    if (target->antialiased) {
        int right = area.x + area.width, bottom = area.y + area.height;
        glBlitNamedFramebuffer(target->drawn, target->resolved, area.x, area.y, right, bottom,
                               area.x, area.y, right, bottom, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    }
}
