#include "render/targets.h"

#include "base/limits.h"
#include "render/device.h"

enum { SAMPLES = 4, MOST_KEPT = 16 };
#define MOST_KEPT_BYTES (256 * MIB)

static size_t bytes_of(TargetForm form) {
    return (size_t)form.width * (size_t)form.height * 4 *
           (form.antialiased ? 2 * SAMPLES + 1 : 1 + __builtin_popcount(form.layers));
}

// The names of a lost one may belong to something else by now.
static void delete_objects(const Target *target) {
    if (!target->is_lost) {
        glDeleteFramebuffers(2, (GLuint[]){target->drawn, target->resolved});
        glDeleteRenderbuffers(G_N_ELEMENTS(target->samples), target->samples);
        glDeleteTextures(LAYER_COUNT, target->layers);
        glDeleteTextures(1, &target->depths);
    }
}

static void target_free(Target *target) {
    delete_objects(target);
    g_free(target);
}

static GLuint attach_samples(const Target *target, GLenum place, GLenum format) {
    GLuint renderbuffer = 0;
    glCreateRenderbuffers(1, &renderbuffer);
    glNamedRenderbufferStorageMultisample(renderbuffer, SAMPLES, format, target->form.width,
                                          target->form.height);
    glNamedFramebufferRenderbuffer(target->drawn, place, GL_RENDERBUFFER, renderbuffer);
    return renderbuffer;
}

static GLuint attach_texture(const Target *target, GLenum place, GLenum format) {
    GLuint texture = 0;
    glCreateTextures(GL_TEXTURE_2D, 1, &texture);
    glTextureStorage2D(texture, 1, format, target->form.width, target->form.height);
    glTextureParameteri(texture, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTextureParameteri(texture, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTextureParameteri(texture, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTextureParameteri(texture, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glNamedFramebufferTexture(target->resolved, place, texture, 0);
    return texture;
}

static void attach_layers(Target *target) {
    GLenum places[LAYER_COUNT] = {GL_NONE};
    GLsizei count = 1;
    for (Layer layer = 0; layer < LAYER_COUNT; layer++) {
        if (target->form.layers & 1 << layer) {
            places[layer] = GL_COLOR_ATTACHMENT0 + layer;
            target->layers[layer] =
                attach_texture(target, places[layer], layer == LAYER_COLOR ? GL_RGBA8 : GL_R32UI);
            count = (GLsizei)layer + 1;
        }
    }
    glNamedFramebufferDrawBuffers(target->resolved, count, places);
}

static bool is_complete(GLuint framebuffer) {
    return glCheckNamedFramebufferStatus(framebuffer, GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;
}

static Target *target_new(TargetForm form, Error *error) {
    Target *target = g_memdup2(&(Target){form}, sizeof *target);
    glCreateFramebuffers(1, &target->resolved);
    attach_layers(target);
    if (form.antialiased) {
        glCreateFramebuffers(1, &target->drawn);
        target->samples[0] = attach_samples(target, GL_COLOR_ATTACHMENT0, GL_RGBA8);
        target->samples[1] = attach_samples(target, GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT32F);
    } else {
        target->drawn = target->resolved;
        target->depths = attach_texture(target, GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT32F);
    }
    bool ok = device_check("make a framebuffer", error) &&
              ((is_complete(target->drawn) && is_complete(target->resolved)) ||
               fail(error, ERROR_LIMIT, "the device cannot make a %d x %d framebuffer", form.width,
                    form.height));
    if (!ok) {
        target_free(target);
        return NULL;
    }
    return target;
}

static void keep_spare(Targets *targets, int most, int64_t most_bytes) {
    for (GList *link = targets->head, *next = NULL; link; link = next) {
        next = link->next;
        Target *target = link->data;
        if (target->holders > 0) {
            continue;
        }
        most_bytes -= target->is_lost ? 0 : (int64_t)bytes_of(target->form);
        if (target->is_lost || most-- <= 0 || most_bytes < 0) {
            target_free(target);
            g_queue_delete_link(targets, link);
        }
    }
}

static Target *take_spare(Targets *targets, TargetForm form) {
    for (GList *link = targets->head; link; link = link->next) {
        Target *kept = link->data;
        if (kept->holders == 0 && !kept->is_lost && kept->form.width == form.width &&
            kept->form.height == form.height && kept->form.layers == form.layers &&
            kept->form.antialiased == form.antialiased) {
            g_queue_delete_link(targets, link);
            return kept;
        }
    }
    return NULL;
}

Target *targets_take(Targets *targets, TargetForm form, Error *error) {
    Target *target = take_spare(targets, form);
    if (!target) {
        keep_spare(targets, MOST_KEPT - 1, (int64_t)MOST_KEPT_BYTES - (int64_t)bytes_of(form));
        target = target_new(form, error);
    }
    if (target) {
        g_queue_push_head(targets, target);
    }
    return target_retain(target);
}

void targets_trim(Targets *targets) {
    keep_spare(targets, 0, 0);
}

void targets_abandon(Targets *targets) {
    for (GList *link = targets->head; link; link = link->next) {
        delete_objects(link->data);
        ((Target *)link->data)->is_lost = true;
    }
    targets_trim(targets);
}

size_t targets_bytes(const Targets *targets) {
    size_t bytes = 0;
    for (GList *link = targets->head; link; link = link->next) {
        const Target *target = link->data;
        bytes += target->is_lost ? 0 : bytes_of(target->form);
    }
    return bytes;
}

Target *target_retain(Target *target) {
    if (target) {
        target->holders++;
    }
    return target;
}

void target_release(Target *target) {
    if (target) {
        target->holders--;
    }
}

void target_bind(const Target *target, Region area) {
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, target->drawn);
    glEnable(GL_SCISSOR_TEST);
    glScissor(area.x, area.y, area.width, area.height);
}

void target_clear(const Target *target, Region area, const uint8_t background[4]) {
    // Devices have a far quicker way to clear the whole than a part.
    enum { WHOLE_IS_QUICKER_BY = 8 };
    if (region_area(area) * WHOLE_IS_QUICKER_BY >
        (size_t)target->form.width * target->form.height) {
        glDisable(GL_SCISSOR_TEST);
    }
    if (target->form.layers & WITH_COLOR) {
        glClearBufferfv(GL_COLOR, LAYER_COLOR,
                        (GLfloat[]){background[0] / 255.0F, background[1] / 255.0F,
                                    background[2] / 255.0F, background[3] / 255.0F});
    }
    for (Layer layer = LAYER_COLOR + 1; layer < LAYER_COUNT; layer++) {
        if (target->form.layers & 1 << layer) {
            glClearBufferuiv(GL_COLOR, (GLint)layer, (GLuint[4]){0});
        }
    }
    glClearBufferfv(GL_DEPTH, 0, &(GLfloat){0});
    glEnable(GL_SCISSOR_TEST);
}

void target_allow_layers(Layers all, Layers allowed) {
    for (Layer layer = 0; all != WITH_COLOR && layer < LAYER_COUNT; layer++) {
        bool on = allowed & 1 << layer || !(all & 1 << layer);
        glColorMaski(layer, on, on, on, on);
    }
}

void target_resolve(const Target *target, Region area) {
    if (target->form.antialiased) {
        int right = area.x + area.width, bottom = area.y + area.height;
        glBlitNamedFramebuffer(target->drawn, target->resolved, area.x, area.y, right, bottom,
                               area.x, area.y, right, bottom, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    }
}
