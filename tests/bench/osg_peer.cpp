// The benchmark's peer on OpenSceneGraph. peer.hpp has its input and output.

#include "peer.hpp"

#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <osg/CullFace>
#include <osg/Geometry>
#include <osg/LightModel>
#include <osg/Material>
#include <osg/MatrixTransform>
#include <osg/Point>
#include <osgUtil/Optimizer>
#include <osgUtil/SceneView>

#include <array>
#include <cstring>

namespace {

using namespace peer;

osg::Vec3d to_vector(const Triple &triple) {
    return {triple[0], triple[1], triple[2]};
}

osg::Vec3d vector(const cJSON *object, const char *name) {
    return to_vector(numbers<3>(object, name));
}

osg::Vec4 color(const cJSON *object, const char *name) {
    return {vector(object, name), 1};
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

using Objects = std::vector<osg::ref_ptr<osg::MatrixTransform>>;

template <typename Array, typename Number> Array *to_array(const std::vector<Number> &triples) {
    using Element = typename Array::ElementDataType;
    return new Array(triples.size() / 3, reinterpret_cast<const Element *>(triples.data()));
}

osg::ref_ptr<osg::Geometry> make_geometry(const Mesh &mesh, const cJSON *scene) {
    osg::ref_ptr<osg::Geometry> geometry = new osg::Geometry;
    geometry->setUseDisplayList(false);
    geometry->setUseVertexBufferObjects(true);
    geometry->setVertexArray(to_array<osg::Vec3Array>(mesh.positions));
    if (!mesh.colors.empty()) {
        geometry->setColorArray(to_array<osg::Vec3ubArray>(mesh.colors),
                                osg::Array::BIND_PER_VERTEX);
        geometry->getColorArray()->setNormalize(true);
    }
    if (mesh.indices.empty()) {
        geometry->addPrimitiveSet(new osg::DrawArrays(GL_POINTS, 0, mesh.positions.size() / 3));
        osg::StateSet *state = geometry->getOrCreateStateSet();
        state->setMode(GL_LIGHTING, osg::StateAttribute::OFF);
        state->setAttribute(new osg::Point(number(scene, "pointSize")));
    } else {
        geometry->setNormalArray(to_array<osg::Vec3Array>(mesh.normals),
                                 osg::Array::BIND_PER_VERTEX);
        geometry->addPrimitiveSet(
            new osg::DrawElementsUInt(GL_TRIANGLES, mesh.indices.size(), mesh.indices.data()));
    }
    return geometry;
}

osg::Matrix matrix_of(const cJSON *object) {
    if (member(object, "matrix")) {
        return osg::Matrix(numbers<16>(object, "matrix").data());
    }
    auto [x, y, z, w] = rotation_of(object);
    return osg::Matrix::scale(vector(object, "scale")) *
           osg::Matrix::rotate(osg::Quat(x, y, z, w)) *
           osg::Matrix::translate(vector(object, "translation"));
}

// The objects share their mesh's buffers and all state. Only a matrix and a colour are their own.
osg::ref_ptr<osg::MatrixTransform> make_object(const cJSON *object, const osg::Geometry &mesh) {
    osg::ref_ptr<osg::Geometry> shape = new osg::Geometry(mesh, osg::CopyOp::SHALLOW_COPY);
    if (!mesh.getColorArray()) {
        osg::Vec4 paint = color(object, "color");
        shape->setColorArray(new osg::Vec4Array(1, &paint), osg::Array::BIND_OVERALL);
    }
    osg::ref_ptr<osg::MatrixTransform> node = new osg::MatrixTransform(matrix_of(object));
    node->addChild(shape);
    return node;
}

osg::ref_ptr<osg::LightModel> make_light_model(const cJSON *scene, bool two_sided) {
    osg::ref_ptr<osg::LightModel> model = new osg::LightModel;
    model->setAmbientIntensity(color(scene, "ambient"));
    model->setTwoSided(two_sided);
    return model;
}

osg::ref_ptr<osg::Group> make_graph(const cJSON *scene, const std::vector<Mesh> &meshes,
                                    Objects &objects) {
    std::vector<osg::ref_ptr<osg::Geometry>> geometries;
    geometries.reserve(meshes.size());
    for (const Mesh &mesh : meshes) {
        geometries.push_back(make_geometry(mesh, scene));
    }
    osg::ref_ptr<osg::StateSet> both_sides = new osg::StateSet;
    both_sides->setMode(GL_CULL_FACE, osg::StateAttribute::OFF);
    both_sides->setAttribute(make_light_model(scene, true));

    osg::ref_ptr<osg::Group> root = new osg::Group;
    const cJSON *object = nullptr;
    cJSON_ArrayForEach (object, member(scene, "objects")) {
        objects.push_back(make_object(object, *geometries.at(size_t(number(object, "mesh")))));
        if (is_two_sided(object)) {
            objects.back()->setStateSet(both_sides);
        }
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
    view->getGlobalStateSet()->setAttribute(make_light_model(scene, false));
    view->getState()->initializeExtensionProcs();
    view->getState()->setCheckForGLErrors(osg::State::NEVER_CHECK_GL_ERRORS);
    return view;
}

class OsgRenderer : public Renderer {
  public:
    std::string open(int wanted_width, int wanted_height) override {
        width = wanted_width;
        height = wanted_height;
        open_device(width, height);
        return reinterpret_cast<const char *>(glGetString(GL_RENDERER));
    }

    void build(const cJSON *scene, const std::vector<Mesh> &meshes) override {
        view = make_view(scene, width, height);
        view->setSceneData(make_graph(scene, meshes, objects));
    }

    void look(const Triple &position, const Triple &target, const Triple &up) override {
        view->setViewMatrixAsLookAt(to_vector(position), to_vector(target), to_vector(up));
    }

    void move(size_t object, const Triple &translation) override {
        osg::Matrix matrix = objects.at(object)->getMatrix();
        matrix.setTrans(to_vector(translation));
        objects[object]->setMatrix(matrix);
    }

    TJPF draw(unsigned char *pixels) override {
        view->cull();
        view->draw();
        glReadPixels(0, 0, width, height, GL_BGRA, GL_UNSIGNED_BYTE, pixels);
        return TJPF_BGRX;
    }

  private:
    int width = 0, height = 0;
    osg::ref_ptr<osgUtil::SceneView> view;
    Objects objects;
};

} // namespace

int main(int argc, char **argv) {
    return peer::run<OsgRenderer>(argc, argv);
}
