#include "render/painter.h"

#include <string.h>

#include "render/clipping.h"
#include "render/device.h"
#include "render/targets.h"
#include "render/uniforms.h"
#include "render/vertex_arrays.h"

// OpenGL's DrawElementsIndirectCommand.
typedef struct {
    uint32_t index_count, instance_count, first_index, base_vertex, first_instance;
} IndirectCommand;

// A buffer that every list fills anew.
typedef struct {
    GLuint buffer;
    size_t capacity;
} Stream;

// What a batch binds.
typedef struct {
    GLuint program;
    GLuint textures[TEXTURE_SLOT_COUNT];
    size_t surface; // an offset among the blocks
} Bindings;

// Offsets among the blocks.
typedef struct {
    size_t first, more;
} LightingPlace;

// One list, with everything that it needs on the device.
typedef struct {
    const DrawList *list;
    LIST(uint8_t) blocks;
    LIST(IndirectCommand) commands;
    LIST(const Slab *) slabs; // of each command
    LIST(Bindings) bindings;  // of each batch
    LIST(LightingPlace) lightings;
    size_t environment; // an offset among the blocks
} Job;

struct Painter {
    Copies *copies;
    Programs *programs;
    VertexArrays arrays;
    GLuint samplers[WRAP_COUNT][WRAP_COUNT][FILTER_COUNT][2];
    Stream instances, commands, blocks;
    size_t block_alignment;
};

Painter *painter_new(Copies *copies, bool software, size_t most_programs) {
    Painter *painter = g_new(Painter, 1);
    GLint uniform_alignment = 0, storage_alignment = 0;
    glGetIntegerv(GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT, &uniform_alignment);
    glGetIntegerv(GL_SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT, &storage_alignment);
    *painter = (Painter){copies, programs_new(software, most_programs),
                         .block_alignment = (size_t)MAX(uniform_alignment, storage_alignment)};

    glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_GEQUAL);
    glClearDepth(0);
    glEnable(GL_PROGRAM_POINT_SIZE);
    glDisable(GL_DITHER);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    return painter;
}

static void stream_clear(Stream *stream) {
    glDeleteBuffers(1, &stream->buffer);
    *stream = (Stream){0};
}

void painter_trim(Painter *painter) {
    stream_clear(&painter->instances);
    stream_clear(&painter->commands);
    stream_clear(&painter->blocks);
}

void painter_free(Painter *painter) {
    painter_trim(painter);
    vertex_arrays_clear(&painter->arrays);
    glDeleteSamplers(sizeof painter->samplers / sizeof(GLuint), (GLuint *)painter->samplers);
    programs_free(painter->programs);
    g_free(painter);
}

static bool stream_fill(Stream *stream, const void *data, size_t size, Error *error) {
    if (size > stream->capacity) {
        stream_clear(stream);
        glCreateBuffers(1, &stream->buffer);
        glNamedBufferData(stream->buffer, (GLsizeiptr)(size + size / 2), NULL, GL_STREAM_DRAW);
        if (!device_check("store what is in view", error)) {
            return false;
        }
        stream->capacity = size + size / 2;
    }
    // Without this, a GPU would first finish the list that it is drawing from the buffer.
    glInvalidateBufferData(stream->buffer);
    glNamedBufferSubData(stream->buffer, 0, (GLsizeiptr)size, data);
    return true;
}

static GLuint sampler_for(Painter *painter, const Sampling *sampling) {
    static const GLint WRAPS[] = {GL_REPEAT, GL_CLAMP_TO_EDGE, GL_MIRRORED_REPEAT};
    static const GLint FILTERS[][2] = {{GL_LINEAR, GL_LINEAR_MIPMAP_LINEAR},
                                       {GL_NEAREST, GL_NEAREST_MIPMAP_LINEAR}};
    bool mipmaps = sampling->mipmaps;
    GLuint *sampler =
        &painter->samplers[sampling->wrap_u][sampling->wrap_v][sampling->filter][mipmaps];
    if (!*sampler) {
        glCreateSamplers(1, sampler);
        glSamplerParameteri(*sampler, GL_TEXTURE_WRAP_S, WRAPS[sampling->wrap_u]);
        glSamplerParameteri(*sampler, GL_TEXTURE_WRAP_T, WRAPS[sampling->wrap_v]);
        glSamplerParameteri(*sampler, GL_TEXTURE_MAG_FILTER, FILTERS[sampling->filter][false]);
        glSamplerParameteri(*sampler, GL_TEXTURE_MIN_FILTER, FILTERS[sampling->filter][mipmaps]);
    }
    return *sampler;
}

// Returns its offset.
static size_t add_block(const Painter *painter, Job *job, const void *block, size_t size) {
    size_t offset = job->blocks.count, alignment = painter->block_alignment;
    job->blocks.count += (size + alignment - 1) / alignment * alignment;
    list_reserve(&job->blocks, job->blocks.count);
    memcpy(job->blocks.items + offset, block, size);
    return offset;
}

static void gather_view(const Painter *painter, Job *job) {
    ViewBlock view = view_block(job->list);
    add_block(painter, job, &view, sizeof view);
    for (size_t i = 0; i < job->list->lightings.count; i++) {
        const Lighting *lighting = &job->list->lightings.items[i];
        LightingBlock block = lighting_block(lighting);
        LightingPlace place = {add_block(painter, job, &block, sizeof block)};
        if (block.more_count > 0) {
            place.more = add_block(painter, job, lighting->lights.items + FIRST_LIGHT_COUNT,
                                   (size_t)block.more_count * sizeof(Light));
        }
        list_push(&job->lightings, place);
    }
}

// This also binds its textures, which every batch shares.
static bool gather_environment(const Painter *painter, Job *job, Error *error) {
    const DrawList *list = job->list;
    EnvironmentBlock block = {{(float)list->front.x, (float)list->front.y, (float)list->front.z},
                              (float)list->surroundings.intensity};
    if (list->surroundings.environment) {
        const DevicePanorama *panorama =
            copies_panorama(painter->copies, list->surroundings.environment, error);
        if (!panorama) {
            return false;
        }
        panorama_bind(panorama);
        block.brightness = panorama_brightness(panorama, list->surroundings.intensity);
    }
    job->environment = add_block(painter, job, &block, sizeof block);
    return true;
}

static bool gather_meshes(Painter *painter, Job *job, Error *error) {
    for (size_t i = 0; i < job->list->commands.count; i++) {
        const DrawCommand *command = &job->list->commands.items[i];
        const DeviceMesh *mesh =
            copies_mesh(painter->copies, command->geometry, command->piece.page, error);
        if (!mesh) {
            return false;
        }
        list_push(&job->slabs, mesh->place.slab);
        list_push(&job->commands,
                  (IndirectCommand){command->piece.index_count, command->instance_count,
                                    mesh->first_index + command->piece.first_index,
                                    mesh->base_vertex, command->first_instance});
    }
    return true;
}

static bool gather_batch(Painter *painter, Job *job, const DrawState *state, Error *error) {
    SurfaceBlock surface = surface_block(state);
    Bindings bindings = {.program = programs_get(painter->programs, job->list, state, error),
                         .surface = add_block(painter, job, &surface, sizeof surface)};
    bool ok = bindings.program != 0;
    for (int slot = 0; ok && slot < TEXTURE_SLOT_COUNT; slot++) {
        const Texture *texture = texture_in_use(state, slot);
        if (texture) {
            bool srgb = texture_is_color(slot);
            bindings.textures[slot] = copies_image(painter->copies, texture->image, srgb, error);
            ok = bindings.textures[slot] != 0;
        }
    }
    list_push(&job->bindings, bindings);
    return ok;
}

static bool gather(Painter *painter, Job *job, Error *error) {
    const DrawList *list = job->list;
    gather_view(painter, job);
    for (size_t i = 0; i < list->batches.count; i++) {
        if (!gather_batch(painter, job, &list->batches.items[i].state, error)) {
            return false;
        }
    }
    return gather_environment(painter, job, error) && gather_meshes(painter, job, error) &&
           stream_fill(&painter->instances, list->instances.items,
                       list->instances.count * sizeof(Instance), error) &&
           stream_fill(&painter->commands, job->commands.items,
                       job->commands.count * sizeof(IndirectCommand), error) &&
           stream_fill(&painter->blocks, job->blocks.items, job->blocks.count, error);
}

static void bind_block(const Painter *painter, GLenum target, GLuint binding, size_t offset,
                       size_t size) {
    glBindBufferRange(target, binding, painter->blocks.buffer, (GLintptr)offset, (GLsizeiptr)size);
}

static void bind_inputs(Painter *painter, const Job *job, const DrawState *state,
                        const Bindings *bindings) {
    glUseProgram(bindings->program);
    bind_block(painter, GL_UNIFORM_BUFFER, SURFACE_BINDING, bindings->surface,
               sizeof(SurfaceBlock));
    const LightingPlace *place = &job->lightings.items[state->lighting];
    bind_block(painter, GL_UNIFORM_BUFFER, LIGHTING_BINDING, place->first, sizeof(LightingBlock));
    if (place->more) {
        size_t count = job->list->lightings.items[state->lighting].lights.count - FIRST_LIGHT_COUNT;
        bind_block(painter, GL_SHADER_STORAGE_BUFFER, MORE_LIGHTS_BINDING, place->more,
                   count * sizeof(Light));
    }
    for (GLuint slot = 0; slot < TEXTURE_SLOT_COUNT; slot++) {
        if (bindings->textures[slot]) {
            glBindTextureUnit(slot, bindings->textures[slot]);
            glBindSampler(slot, sampler_for(painter, &texture_in_use(state, slot)->sampling));
        }
    }
}

static void set_switch(GLenum capability, bool on) {
    if (on) {
        glEnable(capability);
    } else {
        glDisable(capability);
    }
}

static void set_raster_state(const DrawState *state) {
    set_switch(GL_CULL_FACE, state->cull != CULL_NONE);
    glCullFace(state->cull == CULL_FRONT ? GL_FRONT : GL_BACK);
    // The picture is drawn upside down, which is one mirror already.
    glFrontFace(state->mirrored ? GL_CCW : GL_CW);
    set_switch(GL_BLEND, state->alpha_mode == ALPHA_BLEND);
    glDepthMask(state->alpha_mode != ALPHA_BLEND);
}

// One call for each run of commands in one slab. Returns how many that was.
static size_t draw_batch(Painter *painter, const Job *job, const Batch *batch) {
    static const GLenum MODES[] = {[TOPOLOGY_POINTS] = GL_POINTS,
                                   [TOPOLOGY_LINES] = GL_LINES,
                                   [TOPOLOGY_TRIANGLES] = GL_TRIANGLES};
    size_t calls = 0, end = batch->first_command + batch->command_count;
    for (size_t first = batch->first_command, next = first; first < end; first = next, calls++) {
        const Slab *slab = job->slabs.items[first];
        while (next < end && job->slabs.items[next] == slab) {
            next++;
        }
        vertex_arrays_bind(&painter->arrays, batch->state.vertex_format, slab->buffer,
                           painter->instances.buffer);
        glMultiDrawElementsIndirect(MODES[batch->state.topology], GL_UNSIGNED_INT,
                                    (const void *)(first * sizeof(IndirectCommand)),
                                    (GLsizei)(next - first), 0);
    }
    return calls;
}

static void attach_layers(Layers layers) {
    GLenum places[LAYER_COUNT];
    for (Layer layer = 0; layer < LAYER_COUNT; layer++) {
        places[layer] = layers & 1 << layer ? GL_COLOR_ATTACHMENT0 + layer : GL_NONE;
    }
    glDrawBuffers((GLsizei)g_bit_storage(layers), places);
}

// OpenGL blends by a second output only into a framebuffer that draws one layer.
static size_t draw_glass(Painter *painter, const Job *job, const Batch *batch) {
    attach_layers(WITH_COLOR);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC1_COLOR);
    size_t calls = draw_batch(painter, job, batch);
    attach_layers(job->list->layers);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    return calls;
}

static size_t draw_batches(Painter *painter, const Job *job) {
    const DrawList *list = job->list;
    glViewport(-VIEWPORT_MARGIN, -VIEWPORT_MARGIN, list->tile.width + 2 * VIEWPORT_MARGIN,
               list->tile.height + 2 * VIEWPORT_MARGIN);
    glBindBuffer(GL_DRAW_INDIRECT_BUFFER, painter->commands.buffer);
    bind_block(painter, GL_UNIFORM_BUFFER, VIEW_BINDING, 0, sizeof(ViewBlock));
    bind_block(painter, GL_UNIFORM_BUFFER, ENVIRONMENT_BINDING, job->environment,
               sizeof(EnvironmentBlock));
    size_t calls = 0;
    for (size_t i = 0; i < list->batches.count; i++) {
        const Batch *batch = &list->batches.items[i];
        if (batch->clears_depth) {
            glDepthMask(GL_TRUE);
            glClear(GL_DEPTH_BUFFER_BIT);
        }
        bind_inputs(painter, job, &batch->state, &job->bindings.items[i]);
        set_raster_state(&batch->state);
        target_allow_layers(list->layers, batch->state.layers);
        if (list->section) {
            clipping_bind(job->bindings.items[i].program, list, &batch->state);
        }
        calls += (is_glass(&batch->state) ? draw_glass : draw_batch)(painter, job, batch);
    }
    if (list->section) {
        clipping_end();
    }
    vertex_arrays_unbind(&painter->arrays);
    // Clearing obeys these too.
    target_allow_layers(list->layers, list->layers);
    glDepthMask(GL_TRUE);
    return calls;
}

bool painter_draw(Painter *painter, const DrawList *list, size_t *draw_calls, Error *error) {
    if (list->batches.count == 0) {
        return true;
    }
    Job job = {list};
    bool ok = gather(painter, &job, error);
    if (ok) {
        *draw_calls += draw_batches(painter, &job);
    }
    programs_trim(painter->programs);
    list_free(&job.blocks);
    list_free(&job.commands);
    list_free(&job.slabs);
    list_free(&job.bindings);
    list_free(&job.lightings);
    return ok;
}
