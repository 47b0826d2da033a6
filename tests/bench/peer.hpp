// What the benchmark's peers share. Each draws a workload, reads it back and encodes it:
//
//     PEER FOLDER
//
// The folder holds scene.json, and the raw arrays of mesh N as N.positions, N.normals, N.colors and
// N.indices, where it has them. Each line of input is a change, as in workloads.js, and is answered
// by a line {"ms"}. With "keep" in it, the frame's pixels are left in the folder as picture.rgba.
// The first line of output is {"renderer", "ms"}, for building the scene and its first frame.
#pragma once

#include <cjson/cJSON.h>
#include <turbojpeg.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <vector>

namespace peer {

using Path = std::filesystem::path;
using Json = std::unique_ptr<cJSON, decltype(&cJSON_Delete)>;
using Triple = std::array<double, 3>;

constexpr int JPEG_QUALITY = 80;
// These hold every workload, and spare a peer from working out its own.
constexpr double NEAR_PLANE = 1, FAR_PLANE = 5000;

// Without indices it is a point cloud.
struct Mesh {
    std::vector<float> positions, normals;
    std::vector<uint8_t> colors;
    std::vector<uint32_t> indices;
};

class Renderer {
  public:
    virtual ~Renderer() = default;
    // Gives the name of the OpenGL device.
    virtual std::string open(int width, int height) = 0;
    virtual void build(const cJSON *scene, const std::vector<Mesh> &meshes) = 0;
    virtual void look(const Triple &position, const Triple &target, const Triple &up) = 0;
    virtual void move(size_t object, const Triple &translation) = 0;
    // Fills `pixels` from the bottom row up, with four bytes each, and gives their order.
    virtual TJPF draw(unsigned char *pixels) = 0;
};

inline void require(bool condition, const std::string &problem) {
    if (!condition) {
        throw std::runtime_error(problem);
    }
}

// Input

inline Json parse(const std::string &text) {
    Json json(cJSON_Parse(text.c_str()), cJSON_Delete);
    require(json != nullptr, "the input is not JSON");
    return json;
}

inline const cJSON *member(const cJSON *object, const char *name) {
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

inline double number(const cJSON *object, const char *name) {
    return cJSON_GetNumberValue(member(object, name));
}

template <size_t Count>
std::array<double, Count> numbers(const cJSON *object, const char *name,
                                  std::array<double, Count> values = {}) {
    if (const cJSON *list = member(object, name)) {
        for (size_t i = 0; i < Count; i++) {
            values[i] = cJSON_GetNumberValue(cJSON_GetArrayItem(list, int(i)));
        }
    }
    return values;
}

inline std::array<double, 4> rotation_of(const cJSON *object) {
    return numbers<4>(object, "rotation", {0, 0, 0, 1});
}

inline bool is_two_sided(const cJSON *object) {
    const char *cull = cJSON_GetStringValue(member(object, "cull"));
    return cull && std::string(cull) == "none";
}

// A missing file leaves `into` empty.
template <typename Container> void read_file(const Path &path, Container &into) {
    if (std::ifstream file{path, std::ios::binary}) {
        size_t size = std::filesystem::file_size(path);
        into.resize(size / sizeof into.front());
        file.read(reinterpret_cast<char *>(into.data()), size);
    }
}

inline std::vector<Mesh> read_meshes(const Path &folder, size_t count) {
    std::vector<Mesh> meshes(count);
    for (size_t i = 0; i < count; i++) {
        std::string stem = folder / std::to_string(i);
        read_file(stem + ".positions", meshes[i].positions);
        read_file(stem + ".normals", meshes[i].normals);
        read_file(stem + ".colors", meshes[i].colors);
        read_file(stem + ".indices", meshes[i].indices);
    }
    return meshes;
}

// Frames

class Capture {
  public:
    Capture(int width, int height)
        : width(width), height(height), pixels(size_t(width) * height * 4),
          jpeg(tjBufSize(width, height, TJSAMP_420)) {
    }

    void draw_and_encode(Renderer &renderer) {
        format = renderer.draw(pixels.data());
        unsigned char *output = jpeg.data();
        unsigned long size = jpeg.size();
        int flags = TJFLAG_BOTTOMUP | TJFLAG_FASTDCT | TJFLAG_NOREALLOC;
        require(tjCompress2(encoder.get(), pixels.data(), width, 0, height, format, &output, &size,
                            TJSAMP_420, JPEG_QUALITY, flags) == 0,
                "TurboJPEG failed");
    }

    // Rows run top down.
    void save_rgba(const Path &path) const {
        std::ofstream file(path, std::ios::binary);
        for (int y = height - 1; y >= 0; y--) {
            for (int x = 0; x < width; x++) {
                const unsigned char *pixel = &pixels[(size_t(y) * width + x) * 4];
                file << pixel[tjRedOffset[format]] << pixel[tjGreenOffset[format]]
                     << pixel[tjBlueOffset[format]] << '\xff';
            }
        }
    }

  private:
    int width, height;
    TJPF format = TJPF_UNKNOWN;
    std::vector<unsigned char> pixels, jpeg;
    std::unique_ptr<void, decltype(&tjDestroy)> encoder{tjInitCompress(), tjDestroy};
};

inline void apply_change(const cJSON *change, Renderer &renderer) {
    if (const cJSON *camera = member(change, "camera")) {
        renderer.look(numbers<3>(camera, "position"), numbers<3>(camera, "target"),
                      numbers<3>(camera, "up", {0, 1, 0}));
    } else {
        renderer.move(size_t(number(change, "object")), numbers<3>(change, "translation"));
    }
}

inline void serve(const Path &folder, Renderer &renderer) {
    std::string text;
    read_file(folder / "scene.json", text);
    Json scene = parse(text);
    std::vector<Mesh> meshes = read_meshes(folder, size_t(number(scene.get(), "meshes")));
    int width = int(number(scene.get(), "width")), height = int(number(scene.get(), "height"));
    std::string device = renderer.open(width, height);
    Capture capture(width, height);

    using Clock = std::chrono::steady_clock;
    auto show = [&](const cJSON *change, Clock::time_point start) {
        apply_change(change, renderer);
        capture.draw_and_encode(renderer);
        return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
    };
    Clock::time_point start = Clock::now();
    renderer.build(scene.get(), meshes);
    double first_ms = show(scene.get(), start);
    std::cout << R"({"renderer":")" << device << R"(","ms":)" << first_ms << "}" << std::endl;

    for (std::string line; std::getline(std::cin, line);) {
        Json change = parse(line);
        double ms = show(change.get(), Clock::now());
        if (member(change.get(), "keep")) {
            capture.save_rgba(folder / "picture.rgba");
        }
        std::cout << R"({"ms":)" << ms << "}" << std::endl;
    }
}

template <typename Kind> int run(int argc, char **argv) {
    try {
        require(argc == 2, "this takes one folder; `make bench` runs it");
        Kind renderer;
        serve(argv[1], renderer);
        return 0;
    } catch (const std::exception &error) {
        std::cerr << argv[0] << ": " << error.what() << "\n";
        return 1;
    }
}

} // namespace peer
