// 3D Studio's 3DS.
//
// assimp reads a file that is cut short without a word, misplaces cameras and lights, forgets the
// names of meshes, and drops those that the keyframer does not list. So the chunks are walked here
// too, and the scene is mended from them.

#include <stdlib.h>
#include <string.h>

#include "formats/reader/assimp/conversion.h"
#include "formats/reader/readers.h"

enum {
    HEADER_SIZE = 6,
    CHUNK_MAIN = 0x4D4D,
    CHUNK_PROJECT = 0xC23D,
    CHUNK_EDITOR = 0x3D3D,
    CHUNK_OBJECT = 0x4000,
    CHUNK_MESH = 0x4100,
    CHUNK_LIGHT = 0x4600,
    CHUNK_SPOT = 0x4610,
    CHUNK_LIGHT_OFF = 0x4620,
    CHUNK_CAMERA = 0x4700,
};

typedef struct {
    const uint8_t *next, *end;
} Cursor;

// A camera or a light, in the world's space.
typedef struct {
    const char *name;
    Affine world;
    double lens; // of a camera, in millimetres
    double hotspot_degrees, falloff_degrees;
    bool is_off, has_node;
} Fixture;

typedef struct {
    LIST(const char *) mesh_names;
    LIST(Fixture) fixtures;
} Objects;

// False at the end, and at a chunk that overruns its parent.
static bool next_chunk(Cursor *parent, uint16_t *id, Cursor *body) {
    size_t left = (size_t)(parent->end - parent->next);
    uint32_t size = 0;
    if (left < HEADER_SIZE) {
        return false;
    }
    memcpy(id, parent->next, sizeof *id);
    memcpy(&size, parent->next + sizeof *id, sizeof size);
    if (size < HEADER_SIZE || size > left) {
        return false;
    }
    *body = (Cursor){parent->next + HEADER_SIZE, parent->next + size};
    parent->next = body->end;
    return true;
}

static double next_number(Cursor *cursor) {
    float value = 0;
    if (cursor->end - cursor->next >= (ptrdiff_t)sizeof value) {
        memcpy(&value, cursor->next, sizeof value);
        cursor->next += sizeof value;
    }
    return isfinite(value) ? value : 0;
}

static Vec3 next_point(Cursor *cursor) {
    Vec3 point;
    for (int axis = 0; axis < 3; axis++) {
        point.at[axis] = next_number(cursor);
    }
    return point;
}

static Affine aim_at(Vec3 eye, Vec3 target) {
    return conversion_aim(eye, vec3_sub(target, eye), VEC3(0, 0, 1));
}

static Fixture read_camera(const char *name, Cursor body) {
    Vec3 eye = next_point(&body);
    Affine level = aim_at(eye, next_point(&body));
    double turn[4];
    quaternion_from_axis(VEC3(0, 0, 1), -next_number(&body), turn);
    Affine roll = affine_compose(VEC3(0, 0, 0), turn, VEC3(1, 1, 1));
    return (Fixture){name, affine_multiply(&level, &roll), .lens = next_number(&body)};
}

static Fixture read_light(const char *name, Cursor body) {
    Fixture light = {name, AFFINE_IDENTITY};
    light.world.origin = next_point(&body);
    uint16_t id = 0;
    for (Cursor detail; next_chunk(&body, &id, &detail);) {
        light.is_off |= id == CHUNK_LIGHT_OFF;
        if (id == CHUNK_SPOT) {
            light.world = aim_at(light.world.origin, next_point(&detail));
            light.hotspot_degrees = next_number(&detail);
            light.falloff_degrees = next_number(&detail);
        }
    }
    return light;
}

static void read_object(Objects *objects, Cursor object) {
    const char *name = (const char *)object.next;
    const uint8_t *name_end = memchr(name, '\0', (size_t)(object.end - object.next));
    object.next = name_end ? name_end + 1 : object.end;
    uint16_t id = 0;
    for (Cursor body; next_chunk(&object, &id, &body);) {
        if (id == CHUNK_MESH) {
            list_push(&objects->mesh_names, name);
        } else if (id == CHUNK_CAMERA) {
            list_push(&objects->fixtures, read_camera(name, body));
        } else if (id == CHUNK_LIGHT) {
            list_push(&objects->fixtures, read_light(name, body));
        }
    }
}

static bool read_objects(GBytes *file, Objects *objects, Error *error) {
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(file, &size);
    uint16_t id = size >= sizeof id ? (uint16_t)(data[0] | data[1] << 8) : 0;
    if (id != CHUNK_MAIN && id != CHUNK_PROJECT) {
        return fail(error, ERROR_INVALID, "this is not 3DS: it does not start with the main chunk");
    }
    Cursor whole = {data, data + size}, sections;
    if (!next_chunk(&whole, &id, &sections)) {
        return fail(error, ERROR_INVALID, "the file is cut short within the main 3DS chunk");
    }
    for (Cursor section; next_chunk(&sections, &id, &section);) {
        bool is_editor = id == CHUNK_EDITOR;
        for (Cursor object; is_editor && next_chunk(&section, &id, &object);) {
            if (id == CHUNK_OBJECT) {
                read_object(objects, object);
            }
        }
    }
    return true;
}

static Fixture *find_fixture(const Objects *objects, const char *name) {
    LIST_EACH (fixture, &objects->fixtures) {
        if (strcmp(fixture->name, name) == 0) {
            return fixture;
        }
    }
    return NULL;
}

// Puts cameras and lights where their own chunks say, and notes which meshes have a node.
static void mend_nodes(const Objects *objects, struct aiNode *parent, const Affine *parent_world,
                       bool *is_placed) {
    for (size_t i = 0; i < parent->mNumChildren; i++) {
        struct aiNode *node = parent->mChildren[i];
        Fixture *fixture = node->mNumMeshes ? NULL : find_fixture(objects, node->mName.data);
        Affine local = affine_from_assimp(&node->mTransformation), from_world;
        if (fixture && affine_invert(parent_world, &from_world)) {
            local = affine_multiply(&from_world, &fixture->world);
            node->mTransformation = affine_to_assimp(&local);
            fixture->has_node = true;
        }
        for (size_t m = 0; m < node->mNumMeshes; m++) {
            is_placed[node->mMeshes[m]] = true;
        }
        Affine world = affine_multiply(parent_world, &local);
        mend_nodes(objects, node, &world, is_placed);
    }
}

// The keys of a camera or a spot light mean nothing without those of its target, which assimp
// drops.
static void drop_aimed_channels(const Objects *objects, AssimpScene *scene, Model *model) {
    for (size_t a = 0; a < scene->mNumAnimations; a++) {
        for (size_t c = 0; c < scene->mAnimations[a]->mNumChannels; c++) {
            struct aiString *name = &scene->mAnimations[a]->mChannels[c]->mNodeName;
            const Fixture *fixture = find_fixture(objects, name->data);
            if (fixture && (fixture->lens > 0 || fixture->falloff_degrees > 0)) {
                model_warn(model, "the animation of cameras and spot lights is left out");
                conversion_set_name(name, "(no node)");
            }
        }
    }
}

// Where it stands within its node, or within the root if the keyframer gives it none.
static Affine own_pose(const Fixture *fixture) {
    return fixture && !fixture->has_node ? fixture->world : AFFINE_IDENTITY;
}

static struct aiVector3D narrow(Vec3 v, double sign) {
    return (struct aiVector3D){(float)(sign * v.x), (float)(sign * v.y), (float)(sign * v.z)};
}

static void mend_cameras(const Objects *objects, AssimpScene *scene) {
    const double degrees_times_lens = 2400; // 3D Studio's rule for the horizontal field of view
    for (size_t i = 0; i < scene->mNumCameras; i++) {
        struct aiCamera *camera = scene->mCameras[i];
        const Fixture *fixture = find_fixture(objects, camera->mName.data);
        double degrees = fixture && fixture->lens > 0 ? degrees_times_lens / fixture->lens : 45;
        Affine pose = own_pose(fixture);
        *camera =
            (struct aiCamera){camera->mName, .mPosition = narrow(pose.origin, 1),
                              .mUp = narrow(pose.axes[1], 1), .mLookAt = narrow(pose.axes[2], -1),
                              .mHorizontalFOV = (float)radians(lesser(degrees, 175))};
    }
}

static void mend_lights(const Objects *objects, AssimpScene *scene) {
    for (size_t i = 0; i < scene->mNumLights; i++) {
        struct aiLight *light = scene->mLights[i];
        const Fixture *fixture = find_fixture(objects, light->mName.data);
        if (fixture) {
            Affine pose = own_pose(fixture);
            *light = (struct aiLight){light->mName,
                                      light->mType,
                                      .mPosition = narrow(pose.origin, 1),
                                      .mDirection = narrow(pose.axes[2], -1),
                                      .mColorDiffuse = fixture->is_off ? (struct aiColor3D){0}
                                                                       : light->mColorDiffuse,
                                      .mAngleInnerCone = (float)radians(fixture->hotspot_degrees),
                                      .mAngleOuterCone = (float)radians(fixture->falloff_degrees)};
        }
    }
}

// assimp numbers the meshes, and in a file with no keyframer their nodes too.
static void mend_names(const Objects *objects, AssimpScene *scene) {
    for (size_t i = 0; i < scene->mNumMeshes; i++) {
        struct aiString *name = &scene->mMeshes[i]->mName;
        guint64 number = 0;
        if (g_ascii_string_to_unsigned(name->data, 10, 0, UINT32_MAX, &number, NULL) &&
            number < objects->mesh_names.count) {
            conversion_set_name(name, objects->mesh_names.items[number]);
        }
    }
    for (size_t i = 0; i < scene->mRootNode->mNumChildren; i++) {
        struct aiNode *node = scene->mRootNode->mChildren[i];
        if (node->mNumMeshes == 1 && g_str_has_prefix(node->mName.data, "3DSMesh_")) {
            node->mName = scene->mMeshes[node->mMeshes[0]]->mName;
        }
    }
}

static void convert(const Objects *objects, const Source *source, AssimpScene *scene,
                    Model *model) {
    g_autofree bool *is_placed = g_new0(bool, scene->mNumMeshes + 1);
    mend_nodes(objects, scene->mRootNode, &AFFINE_IDENTITY, is_placed);
    mend_names(objects, scene);
    mend_cameras(objects, scene);
    mend_lights(objects, scene);
    drop_aimed_channels(objects, scene, model);

    // The vertices of a mesh with no node are still in the world's space.
    g_autofree unsigned *loose = g_new0(unsigned, scene->mNumMeshes + 1);
    struct aiNode root = *scene->mRootNode;
    root.mMeshes = loose;
    root.mNumMeshes = 0;
    for (unsigned i = 0; i < scene->mNumMeshes; i++) {
        if (!is_placed[i]) {
            loose[root.mNumMeshes++] = i;
        }
    }
    struct aiScene mended = *scene;
    mended.mRootNode = &root;
    model_set_up(model, "z");
    conversion_run(&(Conversion){source, model, &mended});
}

bool threeds_read(const Source *source, Model *model, Error *error) {
    GBytes *file = source->main->bytes;
    Objects objects = {0};
    g_autoptr(AssimpScene) scene = read_objects(file, &objects, error)
                                       ? assimp_read_and_warn(file, "3ds", model, error)
                                       : NULL;
    if (scene) {
        convert(&objects, source, scene, model);
    }
    list_free(&objects.mesh_names);
    list_free(&objects.fixtures);
    return scene != NULL;
}
