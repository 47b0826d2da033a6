// NURBS curves and surfaces, sampled evenly within each span of their knots.

#include <Inventor/SbVec4d.h>
#include <Inventor/elements/SoCoordinateElement.h>
#include <Inventor/elements/SoProfileCoordinateElement.h>
#include <Inventor/nodes/SoNurbsProfile.h>

#include <algorithm>
#include <array>

#include "formats/reader/inventor/primitives.hpp"

namespace inventor {
namespace {

constexpr int MOST_ORDER = 32;
constexpr int MOST_SAMPLES = 256; // along one direction, unless it has more spans
constexpr int TRIMMED_SAMPLES = 128;

using Points = std::vector<SbVec4d>; // homogeneous
using Outline = std::vector<SbVec2f>;

struct Basis {
    std::vector<float> knots;
    int count; // of control points
};

int order_of(const Basis &basis) {
    return static_cast<int>(basis.knots.size()) - basis.count;
}

bool is_valid(const Basis &basis) {
    if (basis.count < 2 || order_of(basis) < 2 ||
        order_of(basis) > std::min(basis.count, MOST_ORDER)) {
        return false;
    }
    const std::vector<float> &knots = basis.knots;
    return std::all_of(knots.begin(), knots.end(), [](float k) { return std::isfinite(k); }) &&
           std::is_sorted(knots.begin(), knots.end()) &&
           knots[order_of(basis) - 1] < knots[basis.count];
}

// Each has the knot that starts its span.
struct Sample {
    double at;
    int span;
};

std::vector<Sample> samples_of(const Basis &basis, float complexity, int least) {
    std::vector<int> spans;
    for (int i = order_of(basis) - 1; i < basis.count; i++) {
        if (basis.knots[i] < basis.knots[i + 1]) {
            spans.push_back(i);
        }
    }
    int count = static_cast<int>(spans.size());
    int steps = order_of(basis) == 2 ? 1 : 2 + int(std::clamp(complexity, 0.0F, 1.0F) * 16);
    steps = std::max(std::min(std::max(steps, least / count), MOST_SAMPLES / count), 1);
    std::vector<Sample> samples;
    for (int span : spans) {
        double from = basis.knots[span], to = basis.knots[span + 1];
        for (int i = 0; i < steps + (span == spans.back()); i++) {
            samples.push_back({from + (to - from) * i / steps, span});
        }
    }
    return samples;
}

// De Boor's algorithm.
SbVec4d evaluate(const Basis &basis, const SbVec4d *points, const Sample &sample) {
    int order = order_of(basis), first = sample.span - order + 1;
    Points blend(points + first, points + first + order);
    for (int round = 1; round < order; round++) {
        for (int i = order - 1; i >= round; i--) {
            double from = basis.knots[first + i], to = basis.knots[first + i + order - round];
            double share = (sample.at - from) / (to - from);
            blend[i] = blend[i - 1] * (1 - share) + blend[i] * share;
        }
    }
    return blend.back();
}

SbVec3f project(const SbVec4d &point) {
    return {float(point[0] / point[3]), float(point[1] / point[3]), float(point[2] / point[3])};
}

// Empty if there are too few.
Points control_points(Walk &walk, const SoNode *shape, int64_t count) {
    const auto *coordinates = SoCoordinateElement::getInstance(walk.action->getState());
    const auto *indices = field_of<SoMFInt32>(shape, "coordIndex");
    Points points;
    for (int i = 0; i < count; i++) {
        int index = !indices ? i : i < indices->getNum() ? (*indices)[i] : -1;
        if (index < 0 || index >= coordinates->getNum()) {
            return {};
        }
        points.emplace_back(coordinates->get4(index));
    }
    return points;
}

// Empty if the profile is faulty.
Outline outline_of(Walk &walk, SoProfile *profile) {
    SoCallbackAction *action = walk.action;
    bool has_weights = !SoProfileCoordinateElement::getInstance(action->getState())->is2D();
    Points points;
    for (int index : values_of(profile->index)) {
        if (index < 0 || index >= action->getNumProfileCoordinates()) {
            return {};
        }
        const float *at = has_weights ? action->getProfileCoordinate3(index).getValue()
                                      : action->getProfileCoordinate2(index).getValue();
        points.emplace_back(at[0], at[1], 0, has_weights ? at[2] : 1);
    }
    if (auto *curve = as<SoNurbsProfile>(profile)) {
        Basis basis = {values_of(curve->knotVector), static_cast<int>(points.size())};
        Points controls = std::exchange(points, {});
        for (Sample sample : is_valid(basis) ? samples_of(basis, 1, 0) : std::vector<Sample>{}) {
            points.push_back(evaluate(basis, controls.data(), sample));
        }
    }
    Outline outline;
    for (const SbVec4d &point : points) {
        outline.emplace_back(project(point).getValue());
    }
    return outline;
}

// A point is kept if an odd number of the outlines go round it.
bool is_kept(const std::vector<Outline> &outlines, const SbVec2f &point) {
    bool is_inside = outlines.empty();
    for (const Outline &outline : outlines) {
        for (size_t i = 0; i < outline.size(); i++) {
            SbVec2f a = outline[i] - point, b = outline[(i + 1) % outline.size()] - point;
            is_inside ^= (a[1] > 0) != (b[1] > 0) && a[0] > (b[0] - a[0]) * a[1] / (b[1] - a[1]);
        }
    }
    return is_inside;
}

// Row by row, with u running fastest.
struct Grid {
    std::vector<Sample> us, vs;
    std::vector<Vertex> vertices;
};

void fill_grid(Grid &grid, const Basis &u, const Basis &v, const Points &points) {
    grid.vertices.resize(grid.us.size() * grid.vs.size());
    auto share = [](const std::vector<Sample> &all, size_t i) {
        return float((all[i].at - all[0].at) / (all.back().at - all[0].at));
    };
    Points column(v.count);
    for (size_t i = 0; i < grid.us.size(); i++) {
        for (int row = 0; row < v.count; row++) {
            column[row] = evaluate(u, &points[size_t(row) * u.count], grid.us[i]);
        }
        for (size_t j = 0; j < grid.vs.size(); j++) {
            Vertex &vertex = grid.vertices[j * grid.us.size() + i];
            vertex.position = project(evaluate(v, column.data(), grid.vs[j]));
            vertex.normal = {0, 0, 0};
            vertex.uv = {share(grid.us, i), share(grid.vs, j)};
        }
    }
}

std::vector<Vertex> triangles_of(const Grid &grid, const std::vector<Outline> &outlines) {
    std::vector<Vertex> triangles;
    size_t width = grid.us.size();
    for (size_t j = 0; j + 1 < grid.vs.size(); j++) {
        for (size_t i = 0; i + 1 < width; i++) {
            SbVec2f middle(float(grid.us[i].at + grid.us[i + 1].at) / 2,
                           float(grid.vs[j].at + grid.vs[j + 1].at) / 2);
            if (!is_kept(outlines, middle)) {
                continue;
            }
            for (size_t step : std::array<size_t, 6>{0, 1, width + 1, 0, width + 1, width}) {
                triangles.push_back(grid.vertices[j * width + i + step]);
            }
        }
    }
    return triangles;
}

Basis basis_of(const SoNode *shape, const char *knots, const char *count) {
    return {values_of(*as<SoMFFloat>(shape->getField(knots))), integer_of(shape, count, 0)};
}

Points checked_points(Walk &walk, SoNode *shape, bool has_valid_knots, int64_t count) {
    Points points = has_valid_knots ? control_points(walk, shape, count) : Points{};
    if (points.empty()) {
        warn_of_shape(walk, shape, "has faulty knots or too few control points, and is left out");
    }
    return points;
}

std::vector<Vertex> tessellate_surface(Walk &walk, SoNode *shape) {
    Basis u = basis_of(shape, "uKnotVector", "numUControlPoints");
    Basis v = basis_of(shape, "vKnotVector", "numVControlPoints");
    Points points =
        checked_points(walk, shape, is_valid(u) && is_valid(v), int64_t(u.count) * v.count);
    if (points.empty()) {
        return {};
    }
    std::vector<Outline> outlines = profile_outlines(walk);
    if (!outlines.empty()) {
        model_warn(walk.model, "the edges of trimmed NURBS surfaces are approximate");
    }
    int least = outlines.empty() ? 0 : TRIMMED_SAMPLES;
    float complexity = walk.action->getComplexity();
    Grid grid = {samples_of(u, complexity, least), samples_of(v, complexity, least)};
    fill_grid(grid, u, v, points);
    return triangles_of(grid, outlines);
}

std::vector<Vertex> tessellate_curve(Walk &walk, SoNode *shape) {
    Basis basis = basis_of(shape, "knotVector", "numControlPoints");
    Points points = checked_points(walk, shape, is_valid(basis), basis.count);
    if (points.empty()) {
        return {};
    }
    std::vector<Vertex> ends;
    for (const Sample &sample : samples_of(basis, walk.action->getComplexity(), 0)) {
        Vertex vertex = {project(evaluate(basis, points.data(), sample)), {0, 0, 0}, {}, {0, 0}};
        ends.insert(ends.end(), ends.empty() ? 1 : 2, vertex);
    }
    ends.pop_back();
    return ends;
}

} // namespace

std::vector<Outline> profile_outlines(Walk &walk) {
    std::vector<Outline> outlines;
    const SoNodeList &profiles = walk.action->getProfile();
    for (int i = 0; i < profiles.getLength(); i++) {
        auto *profile = static_cast<SoProfile *>(profiles[i]);
        if (outlines.empty() || profile->linkage.getValue() != SoProfile::ADD_TO_CURRENT) {
            outlines.emplace_back();
        }
        Outline piece = outline_of(walk, profile);
        outlines.back().insert(outlines.back().end(), piece.begin(), piece.end());
    }
    return outlines;
}

bool is_nurbs(SoNode *shape) {
    return shape->getField("uKnotVector") || shape->getField("knotVector");
}

std::vector<Vertex> tessellate_nurbs(Walk &walk, SoNode *shape, ShapeKind &kind) {
    kind = shape->getField("uKnotVector") ? SHAPE_MESH : SHAPE_LINES;
    return kind == SHAPE_MESH ? tessellate_surface(walk, shape) : tessellate_curve(walk, shape);
}

} // namespace inventor
