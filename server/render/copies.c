#include "render/copies.h"

#include "render/device.h"

// Of a mesh, an image or an environment.
typedef struct {
    DeviceMesh mesh;
    DeviceMesh *pages; // of its detail
    size_t page_count;
    GLuint textures[2]; // as data, and as sRGB
    DevicePanorama panorama;
} Copy;

Copies copies_new(void) {
    return (Copies){.all = g_hash_table_new_full(NULL, NULL, g_free, NULL)};
}

static void release(Copies *copies, const Copy *copy) {
    for (size_t i = 0; i <= copy->page_count; i++) {
        const DeviceMesh *mesh = i < copy->page_count ? &copy->pages[i] : &copy->mesh;
        if (mesh->place.slab) {
            slabs_release(&copies->slabs, mesh->place);
        }
    }
    g_free(copy->pages);
    glDeleteTextures(2, copy->textures);
    panorama_delete(&copy->panorama);
}

void copies_clear(Copies *copies) {
    GHashTableIter all;
    g_hash_table_iter_init(&all, copies->all);
    for (void *copy; g_hash_table_iter_next(&all, &copy, NULL);) {
        release(copies, copy);
    }
    g_hash_table_unref(copies->all);
}

void copies_collect(Copies *copies, Resources *resources) {
    g_autoptr(GPtrArray) orphans = resources_take_orphans(resources);
    for (guint i = 0; i < orphans->len; i++) {
        release(copies, orphans->pdata[i]);
        g_hash_table_remove(copies->all, orphans->pdata[i]);
    }
}

// It is attached before anything is taken from the resource, which prepare.c relies on.
static Copy *copy_of(Copies *copies, Resource *resource) {
    if (!resource->on_device) {
        resource->on_device = g_new0(Copy, 1);
        g_hash_table_add(copies->all, resource->on_device);
    }
    return resource->on_device;
}

static bool upload_mesh(Copies *copies, const PackedMesh *packed, size_t stride, DeviceMesh *mesh,
                        Error *error) {
    size_t vertex_bytes = packed->vertex_count * stride;
    size_t index_bytes = packed->index_count * sizeof(uint32_t);
    SlabPlace place;
    // The spare vertex lets the first one start on a multiple of the stride.
    if (!slabs_reserve(&copies->slabs, stride + vertex_bytes + index_bytes, &place, error)) {
        return false;
    }
    size_t base_vertex = (place.range.start + stride - 1) / stride;
    size_t indices = base_vertex * stride + vertex_bytes;
    glNamedBufferSubData(place.slab->buffer, (GLintptr)(base_vertex * stride),
                         (GLsizeiptr)vertex_bytes, packed->vertices);
    glNamedBufferSubData(place.slab->buffer, (GLintptr)indices, (GLsizeiptr)index_bytes,
                         packed->indices);
    if (!device_check("store a mesh", error)) {
        slabs_release(&copies->slabs, place);
        return false;
    }
    *mesh = (DeviceMesh){place, (uint32_t)(indices / sizeof(uint32_t)), (uint32_t)base_vertex};
    copies->uploaded_bytes += vertex_bytes + index_bytes;
    return true;
}

const DeviceMesh *copies_mesh(Copies *copies, Geometry *geometry, uint32_t page, Error *error) {
    Copy *copy = copy_of(copies, &geometry->resource);
    bool of_detail = page != DETAIL_NONE;
    if (of_detail && !copy->pages) {
        copy->page_count = geometry->detail->pages.count;
        copy->pages = g_new0(DeviceMesh, copy->page_count);
    }
    DeviceMesh *mesh = of_detail ? &copy->pages[page] : &copy->mesh;
    if (mesh->place.slab) {
        return mesh;
    }
    PackedMesh *packed =
        of_detail ? geometry->detail->pages.items[page] : geometry_take_packed(geometry);
    size_t stride = vertex_size(vertex_format_of(&geometry->mesh));
    bool ok = upload_mesh(copies, packed, stride, mesh, error);
    if (!of_detail) {
        packed_mesh_free(packed);
    } else if (ok) {
        g_clear_pointer(&geometry->detail->pages.items[page], packed_mesh_free);
    }
    return ok ? mesh : NULL;
}

static GLuint upload_image(const Pixels *pixels, bool srgb, Error *error) {
    GLuint texture = 0;
    glCreateTextures(GL_TEXTURE_2D, 1, &texture);
    glTextureStorage2D(texture, (GLsizei)g_bit_storage((gulong)MAX(pixels->width, pixels->height)),
                       srgb ? GL_SRGB8_ALPHA8 : GL_RGBA8, pixels->width, pixels->height);
    glTextureSubImage2D(texture, 0, 0, 0, pixels->width, pixels->height, GL_RGBA, GL_UNSIGNED_BYTE,
                        pixels->rgba);
    glGenerateTextureMipmap(texture);
    if (!device_check("store a texture", error)) {
        glDeleteTextures(1, &texture);
        return 0;
    }
    return texture;
}

GLuint copies_image(Copies *copies, Asset *image, bool srgb, Error *error) {
    GLuint *texture = &copy_of(copies, &image->resource)->textures[srgb];
    if (*texture) {
        return *texture;
    }
    Pixels pixels = asset_take_pixels(image);
    if (!pixels.rgba) {
        error_set(error, ERROR_LIMIT, "no memory to decode a texture; use smaller images");
        return 0;
    }
    *texture = upload_image(&pixels, srgb, error);
    copies->uploaded_bytes += (size_t)pixels.width * (size_t)pixels.height * 4;
    g_free(pixels.rgba);
    return *texture;
}

const DevicePanorama *copies_panorama(Copies *copies, Environment *environment, Error *error) {
    DevicePanorama *copy = &copy_of(copies, &environment->resource)->panorama;
    if (copy->textures[0]) {
        return copy;
    }
    const Panorama *panorama = environment->prepared;
    if (!panorama) {
        error_set(error, ERROR_LIMIT, "no memory to decode the environment; use a smaller image");
        return NULL;
    }
    if (!panorama_upload(panorama, copy, &copies->uploaded_bytes, error)) {
        return NULL;
    }
    environment_mark_on_device(environment);
    return copy;
}
