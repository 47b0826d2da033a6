// OpenSceneGraph's opinion of OpenFlight files, for the tests to compare with.
//
//     osg-flight measure FILE   prints what shows from close by, as JSON
//     osg-flight write FOLDER   writes scene.flt and the files that it names

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>

#include <osg/Geode>
#include <osg/Geometry>
#include <osg/LOD>
#include <osg/MatrixTransform>
#include <osg/ProxyNode>
#include <osg/Switch>
#include <osg/Texture2D>
#include <osg/TriangleFunctor>
#include <osgDB/ReadFile>
#include <osgDB/WriteFile>
#include <osgSim/DOFTransform>

namespace {

struct Totals {
    size_t triangles = 0;
    double area = 0;
    osg::BoundingBoxd bounds;
};

class Measurer : public osg::NodeVisitor {
  public:
    explicit Measurer(Totals &into) : osg::NodeVisitor(TRAVERSE_ACTIVE_CHILDREN), totals(into) {
    }

    void apply(osg::Drawable &drawable) override {
        const osg::Matrix world = osg::computeLocalToWorld(getNodePath());
        osg::TriangleFunctor<Callback> triangles;
        static_cast<Callback &>(triangles) = [&](const osg::Vec3d &a, const osg::Vec3d &b,
                                                 const osg::Vec3d &c) {
            totals.triangles++;
            totals.area += ((b * world - a * world) ^ (c * world - a * world)).length() / 2;
            for (const osg::Vec3d &corner : {a, b, c}) {
                totals.bounds.expandBy(corner * world);
            }
        };
        drawable.accept(triangles);
    }

  private:
    using Callback =
        std::function<void(const osg::Vec3d &, const osg::Vec3d &, const osg::Vec3d &)>;
    Totals &totals;
};

bool measure(const std::string &path) {
    const osg::ref_ptr<osg::Node> node = osgDB::readRefNodeFile(path);
    if (!node) {
        return false;
    }
    Totals totals;
    Measurer measurer(totals);
    node->accept(measurer);
    const osg::BoundingBoxd &box = totals.bounds;
    std::printf(R"({"triangles": %zu, "area": %.17g, )"
                R"("bounds": [[%.17g, %.17g, %.17g], [%.17g, %.17g, %.17g]]})",
                totals.triangles, totals.area, box.xMin(), box.yMin(), box.zMin(), box.xMax(),
                box.yMax(), box.zMax());
    return true;
}

// A ribbon of unit squares along X, with its vertices in the order of a strip.
osg::ref_ptr<osg::Geode> ribbon(osg::PrimitiveSet *primitives, int squares) {
    const osg::ref_ptr<osg::Vec3Array> positions = new osg::Vec3Array;
    const osg::ref_ptr<osg::Vec2Array> uvs = new osg::Vec2Array;
    for (int x = 0; x <= squares; x++) {
        for (const int y : {1, 0}) {
            positions->push_back(osg::Vec3(x, y, 0));
            uvs->push_back(osg::Vec2(x, y));
        }
    }
    const osg::ref_ptr<osg::Geometry> geometry = new osg::Geometry;
    geometry->setVertexArray(positions);
    geometry->setTexCoordArray(0, uvs);
    const osg::Vec4 white(1, 1, 1, 1);
    geometry->setColorArray(new osg::Vec4Array(1, &white), osg::Array::BIND_OVERALL);
    geometry->addPrimitiveSet(primitives);
    osg::ref_ptr<osg::Geode> geode = new osg::Geode;
    geode->addDrawable(geometry);
    return geode;
}

osg::ref_ptr<osg::Geode> strip(GLenum mode, int squares) {
    return ribbon(new osg::DrawArrays(mode, 0, 2 * squares + 2), squares);
}

osg::ref_ptr<osg::Geode> square(GLenum mode) {
    const GLuint corners[] = {1, 3, 2, 0};
    return ribbon(new osg::DrawElementsUInt(mode, 4, corners), 1);
}

osg::ref_ptr<osg::Node> placed(osg::Node *node, const osg::Matrix &matrix) {
    const osg::ref_ptr<osg::MatrixTransform> transform = new osg::MatrixTransform(matrix);
    transform->addChild(node);
    return transform;
}

// The unit square, with red and green above, and blue and white below.
osg::ref_ptr<osg::Node> picture(const std::string &folder) {
    const osg::Vec4 quarters[] = {{0, 0, 1, 1}, {1, 1, 1, 1}, {1, 0, 0, 1}, {0, 1, 0, 1}};
    const osg::ref_ptr<osg::Image> image = new osg::Image;
    image->allocateImage(16, 16, 1, GL_RGB, GL_UNSIGNED_BYTE);
    for (unsigned i = 0; i < 16 * 16; i++) {
        image->setColor(quarters[i / 128 * 2 + i % 16 / 8], i % 16, i / 16);
    }
    image->setFileName(folder + "/quarters.rgb");
    osgDB::writeImageFile(*image, image->getFileName());
    const osg::ref_ptr<osg::Geode> geode = square(GL_QUADS);
    geode->getOrCreateStateSet()->setTextureAttributeAndModes(0, new osg::Texture2D(image));
    geode->getStateSet()->setMode(GL_LIGHTING, osg::StateAttribute::OFF);
    return geode;
}

osg::ref_ptr<osg::Node> joint() {
    const osg::ref_ptr<osgSim::DOFTransform> dof = new osgSim::DOFTransform;
    const osg::Matrix frame = osg::Matrix::rotate(0.5, 0, 0, 1) * osg::Matrix::translate(1, 2, 3);
    dof->setName("a joint with a long name");
    dof->setInversePutMatrix(frame);
    dof->setPutMatrix(osg::Matrix::inverse(frame));
    dof->setCurrentHPR({0.3, 0.6, 0.9});
    dof->setCurrentTranslate({0, 20, 0});
    dof->setCurrentScale({1, 2, 3});
    dof->addChild(square(GL_TRIANGLE_FAN));
    return dof;
}

bool write(const std::string &folder) {
    const osg::ref_ptr<osg::LOD> lod = new osg::LOD;
    lod->addChild(strip(GL_TRIANGLE_STRIP, 5), 0, 1000);
    lod->addChild(square(GL_POLYGON), 1000, 100000);
    const osg::ref_ptr<osg::Switch> choice = new osg::Switch;
    choice->addChild(placed(strip(GL_QUAD_STRIP, 30), osg::Matrix::scale(2, 2, 2)), false);
    choice->addChild(placed(strip(GL_QUAD_STRIP, 3), osg::Matrix::rotate(1, 1, 0, 0)), true);
    const osg::ref_ptr<osg::ProxyNode> external = new osg::ProxyNode;
    external->setFileName(0, "part.flt");

    const osg::ref_ptr<osg::Group> scene = new osg::Group;
    scene->addChild(picture(folder));
    scene->addChild(placed(lod, osg::Matrix::translate(3, 0, 1)));
    scene->addChild(placed(choice, osg::Matrix::translate(-8, 0, 2)));
    scene->addChild(placed(external, osg::Matrix::translate(0, -5, -3)));
    scene->addChild(joint());
    return osgDB::writeNodeFile(*strip(GL_TRIANGLE_STRIP, 7), folder + "/part.flt") &&
           osgDB::writeNodeFile(*scene, folder + "/scene.flt");
}

} // namespace

int main(int argc, char **argv) {
    const std::string command = argc == 3 ? argv[1] : "";
    osg::setNotifyLevel(osg::FATAL);
    const bool ok = command == "measure" ? measure(argv[2]) : command == "write" && write(argv[2]);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
