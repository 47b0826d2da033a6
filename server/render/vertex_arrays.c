#include "render/vertex_arrays.h"

#include "draw/draw_list.h"

enum { VERTEX_BINDING, INSTANCE_BINDING };

typedef struct {
    GLuint binding;
    VertexFormat needs;
    GLint count;
    GLenum type;
    size_t offset; // in an Instance
} Attribute;

// In the order of their locations.
static const Attribute ATTRIBUTES[] = {
    {VERTEX_BINDING, 0, 3, GL_FLOAT},
    {VERTEX_BINDING, VERTEX_NORMAL, 3, GL_FLOAT},
    {VERTEX_BINDING, VERTEX_UV, 2, GL_FLOAT},
    {VERTEX_BINDING, VERTEX_COLOR, 4, GL_UNSIGNED_BYTE},
    {INSTANCE_BINDING, 0, 4, GL_FLOAT, offsetof(Instance, rows[0])},
    {INSTANCE_BINDING, 0, 4, GL_FLOAT, offsetof(Instance, rows[1])},
    {INSTANCE_BINDING, 0, 4, GL_FLOAT, offsetof(Instance, rows[2])},
    {INSTANCE_BINDING, 0, 4, GL_FLOAT, offsetof(Instance, color)},
    {INSTANCE_BINDING, 0, 2, GL_FLOAT, offsetof(Instance, normal_scale)},
    {VERTEX_BINDING, VERTEX_UV2, 2, GL_FLOAT},
    {INSTANCE_BINDING, 0, 1, GL_UNSIGNED_INT, offsetof(Instance, id)},
};

static void describe(GLuint array, VertexFormat format) {
    for (GLuint location = 0; location < G_N_ELEMENTS(ATTRIBUTES); location++) {
        const Attribute *attribute = &ATTRIBUTES[location];
        if (attribute->needs & ~format) {
            continue;
        }
        size_t offset =
            attribute->needs ? vertex_offset(format, attribute->needs) : attribute->offset;
        glEnableVertexArrayAttrib(array, location);
        glVertexArrayAttribBinding(array, location, attribute->binding);
        if (attribute->type == GL_UNSIGNED_INT) {
            glVertexArrayAttribIFormat(array, location, attribute->count, attribute->type,
                                       (GLuint)offset);
        } else {
            glVertexArrayAttribFormat(array, location, attribute->count, attribute->type,
                                      attribute->type != GL_FLOAT, (GLuint)offset);
        }
    }
    glVertexArrayBindingDivisor(array, INSTANCE_BINDING, 1);
}

void vertex_arrays_clear(VertexArrays *arrays) {
    glDeleteVertexArrays(VERTEX_FORMAT_COUNT, arrays->of_format);
}

static void attach(const VertexArrays *arrays, VertexFormat format, GLuint meshes,
                   GLuint instances) {
    GLuint array = arrays->of_format[format];
    glVertexArrayElementBuffer(array, meshes);
    glVertexArrayVertexBuffer(array, VERTEX_BINDING, meshes, 0, (GLsizei)vertex_size(format));
    glVertexArrayVertexBuffer(array, INSTANCE_BINDING, instances, 0, sizeof(Instance));
}

void vertex_arrays_bind(VertexArrays *arrays, VertexFormat format, GLuint meshes,
                        GLuint instances) {
    if (!arrays->of_format[format]) {
        glCreateVertexArrays(1, &arrays->of_format[format]);
        describe(arrays->of_format[format], format);
    }
    attach(arrays, format, meshes, instances);
    glBindVertexArray(arrays->of_format[format]);
}

void vertex_arrays_unbind(const VertexArrays *arrays) {
    for (VertexFormat format = 0; format < VERTEX_FORMAT_COUNT; format++) {
        if (arrays->of_format[format]) {
            attach(arrays, format, 0, 0);
        }
    }
}
