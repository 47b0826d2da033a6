#include "render/device_panorama.h"

#include <math.h>

#include "base/limits.h"
#include "render/device.h"

enum { FIRST_UNIT = 8 };

static GLuint new_texture(GLenum target, GLint minification) {
    GLuint texture = 0;
    glCreateTextures(target, 1, &texture);
    glTextureParameteri(texture, GL_TEXTURE_MIN_FILTER, minification);
    glTextureParameteri(texture, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glTextureParameteri(texture, GL_TEXTURE_WRAP_R, GL_CLAMP_TO_EDGE);
    return texture;
}

static GLuint upload_sharp(const Panorama *panorama, size_t *uploaded_bytes) {
    const PanoramaLevel *levels = panorama->sharp.items;
    GLuint texture = new_texture(GL_TEXTURE_2D, GL_LINEAR_MIPMAP_LINEAR);
    glTextureStorage2D(texture, (GLsizei)panorama->sharp.count, GL_RGB9_E5, levels->width,
                       levels->height);
    LIST_EACH (level, &panorama->sharp) {
        glTextureSubImage2D(texture, (GLint)(level - levels), 0, 0, level->width, level->height,
                            GL_RGB, GL_UNSIGNED_INT_5_9_9_9_REV, level->texels);
        *uploaded_bytes += (size_t)level->width * (size_t)level->height * sizeof *level->texels;
    }
    return texture;
}

static GLuint upload_blurred(const Panorama *panorama, size_t *uploaded_bytes) {
    GLuint texture = new_texture(GL_TEXTURE_3D, GL_LINEAR);
    glTextureStorage3D(texture, 1, GL_RGB9_E5, PANORAMA_COLUMNS, PANORAMA_ROWS, PANORAMA_LAYERS);
    glTextureSubImage3D(texture, 0, 0, 0, 0, PANORAMA_COLUMNS, PANORAMA_ROWS, PANORAMA_LAYERS,
                        GL_RGB, GL_UNSIGNED_INT_5_9_9_9_REV, panorama->blurred);
    *uploaded_bytes += PANORAMA_BLURRED_BYTES;
    return texture;
}

bool panorama_upload(const Panorama *panorama, DevicePanorama *copy, size_t *uploaded_bytes,
                     Error *error) {
    *copy = (DevicePanorama){
        {upload_sharp(panorama, uploaded_bytes), upload_blurred(panorama, uploaded_bytes)},
        panorama->scale};
    if (!device_check("store an environment", error)) {
        panorama_delete(copy);
        *copy = (DevicePanorama){0};
        return false;
    }
    return true;
}

void panorama_delete(const DevicePanorama *copy) {
    glDeleteTextures(G_N_ELEMENTS(copy->textures), copy->textures);
}

void panorama_bind(const DevicePanorama *copy) {
    glBindTextures(FIRST_UNIT, G_N_ELEMENTS(copy->textures), copy->textures);
}

float panorama_brightness(const DevicePanorama *copy, double intensity) {
    return (float)fmin(copy->scale * intensity, LIMIT_MAGNITUDE);
}
