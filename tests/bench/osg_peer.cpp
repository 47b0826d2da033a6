// The benchmark's peer: draws a workload with OpenSceneGraph, reads it back and encodes it.
//
//     osg-peer FOLDER
//
// The folder holds scene.json, and the mesh as the raw arrays positions, normals and indices. Each
// line of input is a change, as in workloads.js, and is answered by a line {"ms"}. With "keep" in
// it, the frame's pixels are left in the folder as picture.rgb. The first line of output is
// {"renderer", "ms"}, for building the graph and its first frame.

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <cjson/cJSON.h>
#include <turbojpeg.h>

#include <osg/CullFace>
#include <osg/Geometry>
#include <osg/LightModel>
#include <osg/Material>
#include <osg/MatrixTransform>
#include <osg/Timer>
#include <osgUtil/Optimizer>
#include <osgUtil/SceneView>

#include <array>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <memory>
#include <stdexcept>

namespace {

using Path = std::filesystem::path;
using Json = std::unique_ptr<cJSON, decltype(&cJSON_Delete)>;
using Objects = std::vector<osg::ref_ptr<osg::MatrixTransform>>;

constexpr int JPEG_QUALITY = 80;
// These hold every workload, and spare the peer from working out its own.
constexpr double NEAR_PLANE = 1, FAR_PLANE = 5000;

void require(bool condition, const std::string &problem) {
    if (!condition) {
        throw std::runtime_error(problem);
    }
}

// Input

Json parse(const std::string &text) {
    Json json(cJSON_Parse(text.c_str()), cJSON_Delete);
    require(json != nullptr, "the input is not JSON");
    return json;
}

const cJSON *member(const cJSON *object, const char *name) {
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

double number(const cJSON *object, const char *name) {
    return cJSON_GetNumberValue(member(object, name));
}

osg::Vec3d vector(const cJSON *object, const char *name) {
    auto at = [&](int i) {
        return cJSON_GetNumberValue(cJSON_GetArrayItem(member(object, name), i));
    };
    return {at(0), at(1), at(2)};
}

osg::Vec4 color(const cJSON *object, const char *name) {
    return {vector(object, name), 1};
}

template <typename Container> void read_file(const Path &path, Container &into) {
    size_t size = std::filesystem::file_size(path);
    into.resize(size / sizeof into.front());
    std::ifstream(path, std::ios::binary).read(reinterpret_cast<char *>(&into.front()), size);
}

// The device

bool is_software(EGLDeviceEXT device) {
    auto query = reinterpret_cast<PFNEGLQUERYDEVICESTRINGEXTPROC>(
        eglGetProcAddress("eglQueryDeviceStringEXT"));
    const char *extensions = query(device, EGL_EXTENSIONS);
    return extensions && std::strstr(extensions, "EGL_MESA_device_software");
}

bool make_current(EGLDeviceEXT device, int width, int height) {
    const EGLint wanted[] = {EGL_SURFACE_TYPE,
                             EGL_PBUFFER_BIT,
                             EGL_RENDERABLE_TYPE,
                             EGL_OPENGL_BIT,
                             EGL_RED_SIZE,
                             8,
                             EGL_ALPHA_SIZE,
                             8,
                             EGL_DEPTH_SIZE,
                             24,
                             EGL_NONE};
    const EGLint size[] = {EGL_WIDTH, width, EGL_HEIGHT, height, EGL_NONE};
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
    EGLConfig config = nullptr;
    EGLint count = 0;
    if (!eglInitialize(display, nullptr, nullptr) || !eglBindAPI(EGL_OPENGL_API) ||
        !eglChooseConfig(display, wanted, &config, 1, &count) || count == 0) {
        return false;
    }
    EGLSurface surface = eglCreatePbufferSurface(display, config, size);
    EGLContext context = eglCreateContext(display, config, EGL_NO_CONTEXT, nullptr);
    return surface && context && eglMakeCurrent(display, surface, surface, context);
}

// Takes the first GPU that works, else Mesa's software device.
void open_device(int width, int height) {
    auto query =
        reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
    std::array<EGLDeviceEXT, 32> devices{};
    EGLint count = 0;
    require(query && query(devices.size(), devices.data(), &count), "EGL cannot list its devices");
    for (bool software : {false, true}) {
        for (int i = 0; i < count; i++) {
            if (is_software(devices[i]) == software && make_current(devices[i], width, height)) {
                return;
            }
        }
    }
    throw std::runtime_error("no EGL device gives an OpenGL context");
}

// The scene

osg::ref_ptr<osg::Geometry> read_mesh(const Path &folder) {
    osg::ref_ptr<osg::Vec3Array> positions = new osg::Vec3Array, normals = new osg::Vec3Array;
    osg::ref_ptr<osg::DrawElementsUInt> indices = new osg::DrawElementsUInt(GL_TRIANGLES);
    read_file(folder / "positions", *positions);
    read_file(folder / "normals", *normals);
    read_file(folder / "indices", *indices);

    osg::ref_ptr<osg::Geometry> mesh = new osg::Geometry;
    mesh->setUseDisplayList(false);
    mesh->setUseVertexBufferObjects(true);
    mesh->setVertexArray(positions);
    mesh->setNormalArray(normals, osg::Array::BIND_PER_VERTEX);
    mesh->addPrimitiveSet(indices);
    return mesh;
}

// The objects share the mesh's buffers and all state. Only a matrix and a colour are their own.
osg::ref_ptr<osg::MatrixTransform> make_object(const cJSON *object, const osg::Geometry &mesh) {
    osg::ref_ptr<osg::Geometry> shape = new osg::Geometry(mesh, osg::CopyOp::SHALLOW_COPY);
    osg::Vec4 paint = color(object, "color");
    shape->setColorArray(new osg::Vec4Array(1, &paint), osg::Array::BIND_OVERALL);
    osg::ref_ptr<osg::MatrixTransform> node =
        new osg::MatrixTransform(osg::Matrix::scale(vector(object, "scale")) *
                                 osg::Matrix::translate(vector(object, "translation")));
    node->addChild(shape);
    return node;
}

osg::ref_ptr<osg::Group> make_graph(const cJSON *scene, const osg::Geometry &mesh,
                                    Objects &objects) {
    osg::ref_ptr<osg::Group> root = new osg::Group;
    const cJSON *object = nullptr;
    cJSON_ArrayForEach (object, member(scene, "objects")) {
        objects.push_back(make_object(object, mesh));
        root->addChild(objects.back());
    }
    osgUtil::Optimizer().optimize(root, osgUtil::Optimizer::SPATIALIZE_GROUPS);

    osg::ref_ptr<osg::Material> material = new osg::Material;
    material->setColorMode(osg::Material::AMBIENT_AND_DIFFUSE);
    material->setSpecular(osg::Material::FRONT_AND_BACK, color(scene, "specular"));
    material->setShininess(osg::Material::FRONT_AND_BACK, number(scene, "shininess"));
    osg::StateSet *state = root->getOrCreateStateSet();
    state->setAttribute(material);
    state->setAttributeAndModes(new osg::CullFace(osg::CullFace::BACK));
    state->setMode(GL_NORMALIZE, osg::StateAttribute::ON);
    return root;
}

// This is what osgViewer draws through, without its windows and event handling.
osg::ref_ptr<osgUtil::SceneView> make_view(const cJSON *scene, int width, int height) {
    osg::ref_ptr<osgUtil::SceneView> view = new osgUtil::SceneView;
    view->setDefaults();
    view->setViewport(0, 0, width, height);
    view->setClearColor(color(scene, "background"));
    view->setComputeNearFarMode(osg::CullSettings::DO_NOT_COMPUTE_NEAR_FAR);
    view->setProjectionMatrixAsPerspective(number(scene, "fov"), double(width) / height, NEAR_PLANE,
                                           FAR_PLANE);
    view->setLightingMode(osgUtil::SceneView::SKY_LIGHT);
    osg::Light *light = view->getLight();
    light->setPosition({vector(scene, "towardLight"), 0});
    light->setAmbient({0, 0, 0, 1});
    light->setDiffuse({1, 1, 1, 1});
    osg::ref_ptr<osg::LightModel> model = new osg::LightModel;
    model->setAmbientIntensity(color(scene, "ambient"));
    view->getGlobalStateSet()->setAttribute(model);
    view->getState()->initializeExtensionProcs();
    view->getState()->setCheckForGLErrors(osg::State::NEVER_CHECK_GL_ERRORS);
    return view;
}

void apply_change(const cJSON *change, osgUtil::SceneView &view, const Objects &objects) {
    if (const cJSON *camera = member(change, "camera")) {
        view.setViewMatrixAsLookAt(vector(camera, "position"), vector(camera, "target"), {0, 1, 0});
    } else {
        osg::MatrixTransform &object = *objects.at(size_t(number(change, "object")));
        osg::Matrix matrix = object.getMatrix();
        matrix.setTrans(vector(change, "translation"));
        object.setMatrix(matrix);
    }
}

// Frames

class Capture {
  public:
    Capture(int width, int height)
        : width(width), height(height), pixels(size_t(width) * height * 4),
          jpeg(tjBufSize(width, height, TJSAMP_420)) {
    }

    void read_and_encode() {
        glReadPixels(0, 0, width, height, GL_BGRA, GL_UNSIGNED_BYTE, pixels.data());
        unsigned char *output = jpeg.data();
        unsigned long size = jpeg.size();
        int flags = TJFLAG_BOTTOMUP | TJFLAG_FASTDCT | TJFLAG_NOREALLOC;
        require(tjCompress2(encoder.get(), pixels.data(), width, 0, height, TJPF_BGRX, &output,
                            &size, TJSAMP_420, JPEG_QUALITY, flags) == 0,
                "TurboJPEG failed");
    }

    // Rows run top down.
    void save_rgb(const Path &path) const {
        std::ofstream file(path, std::ios::binary);
        for (int y = height - 1; y >= 0; y--) {
            for (int x = 0; x < width; x++) {
                const unsigned char *bgra = &pixels[(size_t(y) * width + x) * 4];
                file << bgra[2] << bgra[1] << bgra[0];
            }
        }
    }

  private:
    int width, height;
    std::vector<unsigned char> pixels, jpeg;
    std::unique_ptr<void, decltype(&tjDestroy)> encoder{tjInitCompress(), tjDestroy};
};

void serve(const Path &folder) {
    std::string text;
    read_file(folder / "scene.json", text);
    Json scene = parse(text);
    osg::ref_ptr<osg::Geometry> mesh = read_mesh(folder);
    int width = int(number(scene.get(), "width")), height = int(number(scene.get(), "height"));
    open_device(width, height);
    Capture capture(width, height);

    osg::ElapsedTime clock;
    Objects objects;
    osg::ref_ptr<osgUtil::SceneView> view = make_view(scene.get(), width, height);
    view->setSceneData(make_graph(scene.get(), *mesh, objects));
    auto show = [&](const cJSON *change) {
        apply_change(change, *view, objects);
        view->cull();
        view->draw();
        capture.read_and_encode();
        return clock.elapsedTime_m();
    };
    double first_ms = show(scene.get());
    std::cout << R"({"renderer":")" << glGetString(GL_RENDERER) << R"(","ms":)" << first_ms << "}"
              << std::endl;

    for (std::string line; std::getline(std::cin, line);) {
        Json change = parse(line);
        clock.reset();
        double ms = show(change.get());
        if (member(change.get(), "keep")) {
            capture.save_rgb(folder / "picture.rgb");
        }
        std::cout << R"({"ms":)" << ms << "}" << std::endl;
    }
}

} // namespace

int main(int argc, char **argv) {
    try {
        require(argc == 2, "usage: osg-peer FOLDER; `make bench` runs it");
        serve(argv[1]);
        return 0;
    } catch (const std::exception &error) {
        std::cerr << "osg-peer: " << error.what() << "\n";
        return 1;
    }
}
