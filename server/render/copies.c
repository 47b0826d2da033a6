#include "render/copies.h"

#include <string.h>

#include "render/device.h"

// Of a mesh, an image or an environment.
typedef struct {
    DeviceLink link;
    enum { OF_IMAGE, OF_GEOMETRY, OF_ENVIRONMENT } source;
    int64_t used_at;
    size_t texture_bytes;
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
    copies->texture_bytes -= copy->texture_bytes;
    glDeleteTextures(2, copy->textures);
    panorama_delete(&copy->panorama);
}

void copies_collect(Copies *copies, Resources *resources) {
    g_autoptr(GPtrArray) orphans = resources_take_orphans(resources);
    for (guint i = 0; i < orphans->len; i++) {
        release(copies, orphans->pdata[i]);
        g_hash_table_remove(copies->all, orphans->pdata[i]);
    }
}

static PackedMesh *download_mesh(const DeviceMesh *mesh, size_t stride) {
    PackedMesh packed = {mesh->vertex_count, mesh->index_count,
                         g_malloc_n(mesh->vertex_count, stride),
                         g_new(uint32_t, mesh->index_count)};
    GLuint buffer = mesh->place.slab->buffer;
    glGetNamedBufferSubData(buffer, (GLintptr)(mesh->base_vertex * stride),
                            (GLsizeiptr)(mesh->vertex_count * stride), packed.vertices);
    glGetNamedBufferSubData(buffer, (GLintptr)(mesh->first_index * sizeof(uint32_t)),
                            (GLsizeiptr)(mesh->index_count * sizeof(uint32_t)), packed.indices);
    return g_memdup2(&packed, sizeof packed);
}

// The device has the only copy of a page, and building the detail again takes long.
static bool take_pages_back(const Copy *copy, Geometry *geometry) {
    size_t stride = vertex_size(vertex_format_of(&geometry->mesh));
    for (size_t i = 0; i < copy->page_count; i++) {
        if (copy->pages[i].place.slab) {
            geometry->detail->pages.items[i] = download_mesh(&copy->pages[i], stride);
        }
    }
    // A driver may say nothing of a reset until it is asked.
    return glGetGraphicsResetStatus() == GL_NO_ERROR &&
           device_check("read a mesh back", &(Error){0});
}

// Leaves the resource as it was before it was first drawn.
static void detach(const Copy *copy, Resource *resource, bool is_readable) {
    if (copy->source == OF_ENVIRONMENT) {
        ((Environment *)resource)->is_on_device = false;
    } else if (copy->source == OF_GEOMETRY) {
        Geometry *geometry = (Geometry *)resource;
        geometry->packed_was_taken = false;
        if (copy->pages && !(is_readable && take_pages_back(copy, geometry))) {
            geometry_forget_detail(geometry);
        }
    }
    resource->on_device = NULL;
}

static size_t drop_unused(Copies *copies, Resources *resources, int64_t before, bool is_readable) {
    copies_collect(copies, resources);
    size_t dropped = 0;
    GHashTableIter all;
    g_hash_table_iter_init(&all, copies->all);
    for (void *next; g_hash_table_iter_next(&all, &next, NULL);) {
        Copy *copy = next;
        if (copy->used_at >= before) {
            continue;
        }
        Resource *resource = resources_claim(resources, &copy->link);
        if (resource) {
            detach(copy, resource, is_readable);
        }
        release(copies, copy);
        if (resource) {
            g_hash_table_iter_remove(&all);
        } else {
            // Its resource has just gone, so it waits, empty, to be collected.
            memset(&copy->link + 1, 0, sizeof *copy - sizeof copy->link);
        }
        resource_release(resource);
        dropped++;
    }
    return dropped;
}

size_t copies_evict(Copies *copies, Resources *resources, int64_t before) {
    return drop_unused(copies, resources, before, true);
}

void copies_abandon(Copies *copies, Resources *resources) {
    drop_unused(copies, resources, INT64_MAX, false);
}

void copies_clear(Copies *copies, Resources *resources) {
    copies_abandon(copies, resources);
    // Any that are left belong to resources that another thread is freeing just now.
    while (g_hash_table_size(copies->all) > 0) {
        g_thread_yield();
        copies_collect(copies, resources);
    }
    g_hash_table_unref(copies->all);
}

// It is attached before anything is taken from the resource, which prepare.c relies on.
static Copy *copy_of(Copies *copies, Resource *resource) {
    if (!resource->on_device) {
        resource->on_device = g_memdup2(&(Copy){{resource}}, sizeof(Copy));
        g_hash_table_add(copies->all, resource->on_device);
    }
    Copy *copy = (Copy *)resource->on_device;
    copy->used_at = copies->now;
    return copy;
}

static void count_texture(Copies *copies, Copy *copy, size_t bytes) {
    copy->texture_bytes += bytes;
    copies->texture_bytes += bytes;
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
    *mesh = (DeviceMesh){place, (uint32_t)(indices / sizeof(uint32_t)), (uint32_t)base_vertex,
                         (uint32_t)packed->index_count, (uint32_t)packed->vertex_count};
    copies->uploaded_bytes += vertex_bytes + index_bytes;
    return true;
}

const DeviceMesh *copies_mesh(Copies *copies, Geometry *geometry, uint32_t page, Error *error) {
    Copy *copy = copy_of(copies, &geometry->resource);
    copy->source = OF_GEOMETRY;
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
    Copy *copy = copy_of(copies, &image->resource);
    GLuint *texture = &copy->textures[srgb];
    if (*texture) {
        return *texture;
    }
    Pixels pixels = asset_take_pixels(image);
    if (!pixels.rgba) {
        error_set(error, ERROR_LIMIT, "no memory to decode a texture; use smaller images");
        return 0;
    }
    *texture = upload_image(&pixels, srgb, error);
    size_t bytes = *texture ? (size_t)pixels.width * (size_t)pixels.height * 4 : 0;
    copies->uploaded_bytes += bytes;
    count_texture(copies, copy, bytes + bytes / 3); // with its mipmaps
    g_free(pixels.rgba);
    return *texture;
}

const DevicePanorama *copies_panorama(Copies *copies, Environment *environment, Error *error) {
    Copy *copy = copy_of(copies, &environment->resource);
    copy->source = OF_ENVIRONMENT;
    if (copy->panorama.textures[0]) {
        return &copy->panorama;
    }
    const Panorama *panorama = environment->prepared;
    if (!panorama) {
        error_set(error, ERROR_LIMIT, "no memory to decode the environment; use a smaller image");
        return NULL;
    }
    size_t bytes = 0;
    if (!panorama_upload(panorama, &copy->panorama, &bytes, error)) {
        return NULL;
    }
    copies->uploaded_bytes += bytes;
    count_texture(copies, copy, bytes);
    environment_mark_on_device(environment);
    return &copy->panorama;
}
