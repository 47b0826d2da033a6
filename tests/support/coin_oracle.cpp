// Measures Inventor and VRML files by Coin's own traversal, with none of the reader's code.
//
//     coin-oracle FOLDER... -- FILE...
//
// It looks for included files in the folders, and prints a line of JSON for each file. `exact`
// covers the shapes that every program divides alike. `curved` bounds the spheres, cylinders and
// cones. Text and NURBS are left out: Coin needs fonts for one and a display for the other.

#include <Inventor/SbBox3f.h>
#include <Inventor/SoDB.h>
#include <Inventor/SoInput.h>
#include <Inventor/SoInteraction.h>
#include <Inventor/SoPrimitiveVertex.h>
#include <Inventor/actions/SoCallbackAction.h>
#include <Inventor/fields/SoMFInt32.h>
#include <Inventor/nodes/SoSeparator.h>
#include <Inventor/nodes/SoShape.h>

#include <cstdio>
#include <cstring>
#include <initializer_list>

namespace {

struct Tally {
    long counts[4] = {}; // of elements, by their number of corners
    SbBox3f box;
};

struct Measures {
    Tally exact, curved;
    Tally *current = nullptr;
};

bool is_any(const SoNode *node, std::initializer_list<const char *> words) {
    bool found = false;
    for (const char *word : words) {
        found = found || strstr(node->getTypeId().getName().getString(), word);
    }
    return found;
}

// Coin stops at a doubled -1, which would lose two thirds of one of Debian's buildings.
void drop_empty_faces(SoMFInt32 &corners) {
    for (int i = corners.getNum() - 1; i > 0; i--) {
        if (corners[i] < 0 && corners[i - 1] < 0) {
            corners.deleteValues(i, 1);
        }
    }
}

SoCallbackAction::Response sort_shape(void *data, SoCallbackAction * /*action*/,
                                      const SoNode *shape) {
    auto *measures = static_cast<Measures *>(data);
    if (is_any(shape, {"IndexedFaceSet"})) {
        drop_empty_faces(*static_cast<SoMFInt32 *>(shape->getField("coordIndex")));
    }
    bool is_curved = is_any(shape, {"Sphere", "Cylinder", "Cone"});
    measures->current = is_curved ? &measures->curved : &measures->exact;
    return is_any(shape, {"Text", "Nurbs"}) ? SoCallbackAction::PRUNE : SoCallbackAction::CONTINUE;
}

template <typename... Corner> void count(void *data, SoCallbackAction *action, Corner... corners) {
    Tally *tally = static_cast<Measures *>(data)->current;
    tally->counts[sizeof...(corners)]++;
    for (const SoPrimitiveVertex *corner : {corners...}) {
        SbVec3f world;
        action->getModelMatrix().multVecMatrix(corner->getPoint(), world);
        tally->box.extendBy(world);
    }
}

void print_box(const SbBox3f &box) {
    const SbVec3f &low = box.getMin(), &high = box.getMax();
    if (box.isEmpty()) {
        printf("null");
    } else {
        printf("[[%.9g,%.9g,%.9g],[%.9g,%.9g,%.9g]]", low[0], low[1], low[2], high[0], high[1],
               high[2]);
    }
}

// Models name their parts by paths on their authors' machines.
class Input : public SoInput {
  public:
    SbBool pushFile(const char *name) override {
        return SoInput::pushFile(getBasename(name).getString());
    }
};

bool measure(const char *path) {
    Input input;
    SoSeparator *root = input.openFile(path) ? SoDB::readAll(&input) : nullptr;
    if (!root) {
        return false;
    }
    root->ref();
    using Corner = const SoPrimitiveVertex *;
    Measures measures;
    SoCallbackAction action;
    SoType shapes = SoShape::getClassTypeId();
    action.addPreCallback(shapes, sort_shape, &measures);
    action.addTriangleCallback(shapes, count<Corner, Corner, Corner>, &measures);
    action.addLineSegmentCallback(shapes, count<Corner, Corner>, &measures);
    action.addPointCallback(shapes, count<Corner>, &measures);
    action.apply(root);
    root->unref();

    const long *counts = measures.exact.counts;
    printf(R"({"exact":{"triangles":%ld,"lines":%ld,"points":%ld,"bounds":)", counts[3], counts[2],
           counts[1]);
    print_box(measures.exact.box);
    printf(R"(},"curved":)");
    print_box(measures.curved.box);
    printf("}\n");
    return true;
}

} // namespace

int main(int argc, char **argv) {
    SoDB::init();
    SoInteraction::init();
    int next = 1;
    for (; next < argc && strcmp(argv[next], "--") != 0; next++) {
        SoInput::addDirectoryLast(argv[next]);
    }
    for (next++; next < argc; next++) {
        if (!measure(argv[next])) {
            return 1;
        }
    }
    return 0;
}
