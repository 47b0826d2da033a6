// The benchmark's peer on VTK. peer.hpp has its input and output.
//
// The objects that share a mesh are the instances of one glyph mapper. An object that has a mesh to
// itself, or a whole matrix, which glyphs cannot take, is an actor.

#include "peer.hpp"

#include <vtkActor.h>
#include <vtkAutoInit.h>
#include <vtkCamera.h>
#include <vtkCellArray.h>
#include <vtkEGLRenderWindow.h>
#include <vtkFloatArray.h>
#include <vtkGlyph3DMapper.h>
#include <vtkLight.h>
#include <vtkMath.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkPolyDataMapper.h>
#include <vtkProperty.h>
#include <vtkRenderer.h>
#include <vtkTransform.h>
#include <vtkTypeInt32Array.h>
#include <vtkUnsignedCharArray.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <regex>

VTK_MODULE_INIT(vtkRenderingOpenGL2)

namespace {

using namespace peer;

template <typename Type> using Owned = vtkSmartPointer<Type>;

template <typename Array, typename Number>
Owned<Array> to_array(const std::vector<Number> &values, int components, const char *name) {
    auto array = Owned<Array>::New();
    array->SetName(name);
    array->SetNumberOfComponents(components);
    array->SetNumberOfValues(values.size());
    std::copy(values.begin(), values.end(), array->GetPointer(0));
    return array;
}

// With `colors` as its scalars, if there are any.
Owned<vtkPolyData> make_points(const std::vector<float> &positions,
                               const std::vector<uint8_t> &colors) {
    auto data = Owned<vtkPolyData>::New();
    vtkNew<vtkPoints> points;
    points->SetData(to_array<vtkFloatArray>(positions, 3, "positions"));
    data->SetPoints(points);
    if (!colors.empty()) {
        data->GetPointData()->SetScalars(to_array<vtkUnsignedCharArray>(colors, 3, "colors"));
    }
    return data;
}

Owned<vtkPolyData> make_geometry(const Mesh &mesh) {
    Owned<vtkPolyData> data = make_points(mesh.positions, mesh.colors);
    vtkNew<vtkCellArray> cells;
    if (mesh.indices.empty()) {
        std::vector<uint32_t> every(mesh.positions.size() / 3);
        std::iota(every.begin(), every.end(), 0);
        cells->SetData(every.size(), to_array<vtkTypeInt32Array>(every, 1, "indices"));
        data->SetVerts(cells);
    } else {
        cells->SetData(3, to_array<vtkTypeInt32Array>(mesh.indices, 1, "indices"));
        data->SetPolys(cells);
        data->GetPointData()->SetNormals(to_array<vtkFloatArray>(mesh.normals, 3, "normals"));
    }
    return data;
}

Owned<vtkMatrix4x4> matrix_of(const cJSON *object) {
    auto matrix = Owned<vtkMatrix4x4>::New();
    if (member(object, "matrix")) {
        vtkMatrix4x4::Transpose(numbers<16>(object, "matrix").data(), matrix->GetData());
        return matrix;
    }
    auto [x, y, z, w] = rotation_of(object);
    vtkNew<vtkTransform> transform;
    transform->Translate(numbers<3>(object, "translation").data());
    transform->RotateWXYZ(vtkMath::DegreesFromRadians(2 * std::acos(w)), x, y, z);
    transform->Scale(numbers<3>(object, "scale").data());
    transform->GetMatrix(matrix);
    return matrix;
}

// A point for each object, with its colour, scale and rotation.
Owned<vtkPolyData> make_instances(const std::vector<const cJSON *> &objects) {
    std::vector<float> positions, scales, rotations;
    std::vector<uint8_t> colors;
    for (const cJSON *object : objects) {
        Triple translation = numbers<3>(object, "translation"), scale = numbers<3>(object, "scale");
        positions.insert(positions.end(), translation.begin(), translation.end());
        scales.insert(scales.end(), scale.begin(), scale.end());
        auto [x, y, z, w] = rotation_of(object);
        rotations.insert(rotations.end(), {float(w), float(x), float(y), float(z)});
        for (double level : numbers<3>(object, "color")) {
            colors.push_back(std::lround(255 * level));
        }
    }
    Owned<vtkPolyData> data = make_points(positions, colors);
    data->GetPointData()->AddArray(to_array<vtkFloatArray>(scales, 3, "scales"));
    data->GetPointData()->AddArray(to_array<vtkFloatArray>(rotations, 4, "rotations"));
    return data;
}

Owned<vtkMapper> make_glyph_mapper(vtkPolyData *geometry, vtkPolyData *instances) {
    auto mapper = Owned<vtkGlyph3DMapper>::New();
    mapper->SetSourceData(geometry);
    mapper->SetInputData(instances);
    mapper->SetScaleArray("scales");
    mapper->SetScaleModeToScaleByVectorComponents();
    mapper->SetOrientationArray("rotations");
    mapper->SetOrientationModeToQuaternion();
    return mapper;
}

Owned<vtkActor> make_actor(const cJSON *scene, const cJSON *object, vtkMapper *mapper) {
    auto actor = Owned<vtkActor>::New();
    actor->SetMapper(mapper);
    vtkProperty *look = actor->GetProperty();
    look->SetColor(numbers<3>(object, "color").data());
    look->SetAmbient(numbers<3>(scene, "ambient")[0]);
    look->SetSpecular(1);
    look->SetSpecularColor(numbers<3>(scene, "specular").data());
    // VTK's highlight is Phong's own, which is as wide as Blinn's at four times the power.
    look->SetSpecularPower(number(scene, "shininess") / 4);
    look->SetBackfaceCulling(!is_two_sided(object));
    look->SetPointSize(number(scene, "pointSize"));
    return actor;
}

class VtkRenderer : public Renderer {
  public:
    std::string open(int width, int height) override {
        window->SetSize(width, height);
        window->SetMultiSamples(0);
        window->SetOffScreenRendering(true);
        window->SwapBuffersOff();
        window->Render();
        std::cmatch found;
        require(std::regex_search(window->ReportCapabilities(), found,
                                  std::regex("OpenGL renderer string: *(.*)")),
                "VTK has no OpenGL device");
        return found[1];
    }

    void build(const cJSON *scene, const std::vector<Mesh> &meshes) override {
        std::vector<std::vector<const cJSON *>> users(meshes.size());
        const cJSON *object = nullptr;
        cJSON_ArrayForEach (object, member(scene, "objects")) {
            size_t mesh = number(object, "mesh");
            places.push_back({mesh, users.at(mesh).size()});
            users[mesh].push_back(object);
        }
        for (size_t mesh = 0; mesh < meshes.size(); mesh++) {
            instances.push_back(add_objects(scene, meshes[mesh], users[mesh]));
        }
        vtkNew<vtkLight> sun;
        sun->SetPosition(numbers<3>(scene, "towardLight").data());
        view->AddLight(sun);
        view->SetBackground(numbers<3>(scene, "background").data());
        view->GetActiveCamera()->SetViewAngle(number(scene, "fov"));
        view->GetActiveCamera()->SetClippingRange(NEAR_PLANE, FAR_PLANE);
        window->AddRenderer(view);
    }

    void look(const Triple &position, const Triple &target, const Triple &up) override {
        vtkCamera *camera = view->GetActiveCamera();
        camera->SetPosition(position.data());
        camera->SetFocalPoint(target.data());
        camera->SetViewUp(up.data());
    }

    void move(size_t object, const Triple &translation) override {
        auto [mesh, instance] = places.at(object);
        require(instances[mesh] != nullptr, "only an object that shares its mesh can be moved");
        instances[mesh]->GetPoints()->SetPoint(instance, translation.data());
        instances[mesh]->GetPoints()->Modified();
    }

    TJPF draw(unsigned char *pixels) override {
        window->Render();
        int width = window->GetSize()[0], height = window->GetSize()[1];
        vtkNew<vtkUnsignedCharArray> into;
        into->SetNumberOfComponents(4);
        into->SetArray(pixels, vtkIdType(width) * height * 4, /*save=*/1);
        window->GetRGBACharPixelData(0, 0, width - 1, height - 1, /*front=*/0, into);
        return TJPF_RGBX;
    }

  private:
    struct Place {
        size_t mesh, instance;
    };

    vtkNew<vtkEGLRenderWindow> window;
    vtkNew<vtkRenderer> view;
    std::vector<Place> places;                 // for each object
    std::vector<Owned<vtkPolyData>> instances; // for each mesh

    // Gives their instances, if they are glyphs.
    Owned<vtkPolyData> add_objects(const cJSON *scene, const Mesh &mesh,
                                   const std::vector<const cJSON *> &objects) {
        Owned<vtkPolyData> geometry = make_geometry(mesh);
        if (objects.size() > 1 && !member(objects[0], "matrix")) {
            Owned<vtkPolyData> points = make_instances(objects);
            view->AddActor(make_actor(scene, objects[0], make_glyph_mapper(geometry, points)));
            return points;
        }
        for (const cJSON *object : objects) {
            vtkNew<vtkPolyDataMapper> mapper;
            mapper->SetInputData(geometry);
            mapper->StaticOn();
            Owned<vtkActor> actor = make_actor(scene, object, mapper);
            actor->SetUserMatrix(matrix_of(object));
            if (mesh.indices.empty()) {
                actor->GetProperty()->LightingOff();
                actor->GetProperty()->SetAmbient(0);
            }
            view->AddActor(actor);
        }
        return nullptr;
    }
};

} // namespace

int main(int argc, char **argv) {
    return peer::run<VtkRenderer>(argc, argv);
}
