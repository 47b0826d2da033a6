#include "formats/reader/assimp_bridge.h"

#include <assimp/cfileio.h>
#include <assimp/config.h>
#include <float.h>
#include <string.h>

#include "formats/reader/sandbox.h"
#include "formats/reader/scanned.h"
#include "formats/reader/text.h"
#include "geometry/math3d.h"
#include "geometry/polygon.h"

typedef struct {
    struct aiFileIO base;
    const char *name;
    const char *content;
    size_t size;
} OneFileSystem;

typedef struct {
    struct aiFile base;
    const char *content;
    size_t size;
    size_t position;
} OpenFile;

static size_t read_file(struct aiFile *base, char *into, size_t size, size_t count) {
    OpenFile *file = (OpenFile *)base;
    count = size ? MIN(count, (file->size - file->position) / size) : 0;
    memcpy(into, file->content + file->position, size * count);
    file->position += size * count;
    return count;
}

static size_t tell_position(struct aiFile *base) {
    return ((OpenFile *)base)->position;
}

static size_t tell_size(struct aiFile *base) {
    return ((OpenFile *)base)->size;
}

static enum aiReturn seek_file(struct aiFile *base, size_t offset, enum aiOrigin origin) {
    OpenFile *file = (OpenFile *)base;
    size_t position = offset + (origin == aiOrigin_CUR   ? file->position
                                : origin == aiOrigin_END ? file->size
                                                         : 0);
    if (position > file->size) {
        return aiReturn_FAILURE;
    }
    file->position = position;
    return aiReturn_SUCCESS;
}

static struct aiFile *open_file(struct aiFileIO *base, const char *name, const char *mode) {
    const OneFileSystem *system = (OneFileSystem *)base;
    if (strcmp(name, system->name) != 0 || *mode != 'r') {
        return NULL;
    }
    OpenFile *file = g_new0(OpenFile, 1);
    file->base = (struct aiFile){.ReadProc = read_file,
                                 .TellProc = tell_position,
                                 .FileSizeProc = tell_size,
                                 .SeekProc = seek_file};
    file->content = system->content;
    file->size = system->size;
    return &file->base;
}

static void close_file(struct aiFileIO *base G_GNUC_UNUSED, struct aiFile *file) {
    g_free(file);
}

AssimpScene *assimp_read(const char *data, size_t size, const char *extension, Error *error) {
    g_autofree char *name = g_strconcat("model.", extension, NULL);
    OneFileSystem system = {{open_file, close_file}, name, data, size};
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    // It would make up geometry for a file that has none.
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    // See assimp/fbx.h. FBX skins stay as they were modelled, and a bad weight would abort it.
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_FBX_READ_WEIGHTS, false);
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, false);
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, false);
    AssimpScene *scene = aiImportFileExWithProperties(name, 0, &system.base, settings);
    aiReleasePropertyStore(settings);
    if (!scene && strstr(aiGetErrorString(), "bad_alloc")) {
        sandbox_exit_for_memory();
    }
    if (!scene) {
        error_set(error, ERROR_INVALID, "the file is damaged: %s", aiGetErrorString());
    }
    return scene;
}

// assimp goes on past what it cannot read, and says so only in its log.
// NOLINTNEXTLINE(readability-non-const-parameter): the signature is assimp's
static void on_log(const char *line, char *model) {
    static const char *const HARMLESS[] = {"setting default material", "tangent", "binormal", "FOV",
                                           "effect input mapping"};
    bool is_loss = g_str_has_prefix(line, "Error") ||
                   (g_str_has_prefix(line, "Warn") && strstr(line, "Unable to find"));
    for (size_t i = 0; i < G_N_ELEMENTS(HARMLESS); i++) {
        is_loss &= !strstr(line, HARMLESS[i]);
    }
    const char *words = strstr(line, ": ");
    if (is_loss && words) {
        g_autofree char *text = g_strstrip(text_name(words + 1));
        model_warn((Model *)model, "a part of the file is left out: %s", text);
    }
}

AssimpScene *assimp_read_and_warn(GBytes *file, const char *extension, Model *model, Error *error) {
    struct aiLogStream log = {on_log, (char *)model};
    aiAttachLogStream(&log);
    AssimpScene *scene =
        assimp_read(g_bytes_get_data(file, NULL), g_bytes_get_size(file), extension, error);
    aiDetachLogStream(&log);
    return scene;
}

static bool is_of_kind(const struct aiMesh *mesh, const struct aiFace *face, ShapeKind kind) {
    bool usable = MIN(face->mNumIndices, SHAPE_MESH) == kind;
    for (size_t corner = 0; usable && corner < face->mNumIndices; corner++) {
        usable = face->mIndices[corner] < mesh->mNumVertices;
    }
    return usable;
}

// Polygons are cut here, as assimp 5.4 leaves gaps in concave ones.
static void get_indices(const struct aiMesh *mesh, Shape *shape) {
    size_t pieces = 0;
    for (size_t i = 0; i < mesh->mNumFaces; i++) {
        pieces += MAX(mesh->mFaces[i].mNumIndices, SHAPE_MESH) - 2;
    }
    shape->indices = g_new0(uint32_t, pieces * shape->kind);
    g_autofree uint8_t *edges = g_new(uint8_t, pieces);
    g_autoptr(PolygonCutter) cutter = polygon_cutter_new((const float *)mesh->mVertices);
    for (size_t i = 0; i < mesh->mNumFaces; i++) {
        const struct aiFace *face = &mesh->mFaces[i];
        uint32_t *next = shape->indices + shape->index_count;
        if (!is_of_kind(mesh, face, shape->kind)) {
            continue;
        }
        if (face->mNumIndices > SHAPE_MESH) {
            shape->index_count += 3 * polygon_cut(cutter, face->mIndices, face->mNumIndices,
                                                  (CutTriangles){next, edges});
        } else {
            memcpy(next, face->mIndices, shape->kind * sizeof *next);
            shape->index_count += shape->kind;
        }
    }
}

// Takes the first `width` numbers of each vertex's `stride` bytes.
static float *get_attribute(const void *values, size_t stride, size_t count, size_t width) {
    G_STATIC_ASSERT(sizeof(ai_real) == sizeof(float));
    float *copy = values ? g_new(float, count *width) : NULL;
    for (size_t i = 0; copy && i < count; i++) {
        memcpy(copy + i * width, (const char *)values + i * stride, width * sizeof(float));
    }
    return copy;
}

bool assimp_get_shape(const struct aiMesh *mesh, ShapeKind kind, Shape *shape) {
    size_t count = mesh->mNumVertices, vector = sizeof(struct aiVector3D);
    *shape = (Shape){.kind = kind, .vertex_count = count};
    get_indices(mesh, shape);
    if (shape->index_count == 0 && (mesh->mNumFaces > 0 || kind != SHAPE_POINTS || count == 0)) {
        return false;
    }
    float **attributes = shape->attributes;
    attributes[ATTRIBUTE_POSITIONS] = get_attribute(mesh->mVertices, vector, count, 3);
    attributes[ATTRIBUTE_COLORS] =
        get_attribute(mesh->mColors[0], sizeof(struct aiColor4D), count, 3);
    attributes[ATTRIBUTE_NORMALS] = get_attribute(mesh->mNormals, vector, count, 3);
    scanned_mend(shape);
    float *uvs = get_attribute(mesh->mTextureCoords[0], vector, count, 2);
    for (size_t i = 0; uvs && i < count; i++) {
        uvs[2 * i + 1] = 1 - uvs[2 * i + 1];
    }
    attributes[ATTRIBUTE_UVS] = uvs;
    return true;
}

void assimp_check_precision(AssimpScene *scene, Model *model) {
    const double noticeable = 1e-4; // of the model's size
    Box box = BOX_EMPTY;
    for (size_t m = 0; m < scene->mNumMeshes; m++) {
        const struct aiMesh *mesh = scene->mMeshes[m];
        for (size_t i = 0; i < mesh->mNumVertices; i++) {
            struct aiVector3D point = mesh->mVertices[i];
            box_add_point(&box, VEC3(point.x, point.y, point.z));
        }
    }
    double step = vec3_length(box_center(&box)) * FLT_EPSILON, size = vec3_length(box_size(&box));
    if (size > 0 && step > size * noticeable) {
        model_warn(model,
                   "the model is far from the origin, and its coordinates are rounded to "
                   "steps of about %.1g; export it nearer the origin to keep its detail",
                   step);
    }
}
