#include "formats/reader/inventor/unpack.hpp"

#include <Inventor/SoDB.h>

#include <algorithm>
#include <array>
#include <map>

extern "C" {
#include "formats/reader/gzip.h"
}

namespace inventor {
namespace {

std::string_view view_of(GBytes *bytes) {
    return {static_cast<const char *>(g_bytes_get_data(bytes, nullptr)), g_bytes_get_size(bytes)};
}

// Empty unless the pattern matches; else the whole match, then its groups.
std::vector<std::string> search(const char *pattern, const std::string &text) {
    auto flags = static_cast<GRegexCompileFlags>(G_REGEX_CASELESS | G_REGEX_RAW);
    g_autoptr(GRegex) regex = g_regex_new(pattern, flags, GRegexMatchFlags{}, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    g_regex_match(regex, text.c_str(), GRegexMatchFlags{}, &match);
    std::vector<std::string> groups(std::max(g_match_info_get_match_count(match), 0));
    for (size_t i = 0; i < groups.size(); i++) {
        groups[i] = take_text(g_match_info_fetch(match, static_cast<int>(i)));
    }
    return groups;
}

// Later versions of Inventor only add node types, which the parser names if it meets them.
std::string known_header(const std::string &line) {
    if (auto vrml = search(R"(^#\s*VRML\s*V?([12])\.)", line); !vrml.empty()) {
        return vrml[1] == "1" ? "#VRML V1.0 ascii" : "#VRML V2.0 utf8";
    }
    auto inventor = search(R"(^#\s*Inventor\s*V(\d+\.\d+)\S*\s+(?:(binary)|ascii|utf8))", line);
    if (!inventor.empty()) {
        std::string encoding = inventor.size() > 2 ? " binary" : " ascii";
        std::string header = "#Inventor V" + inventor[1] + encoding;
        return SoDB::isValidHeader(header.c_str()) ? header : "#Inventor V2.1" + encoding;
    }
    if (!search("^#X3D|<X3D|^<\\?xml", line).empty()) {
        throw Refusal{ERROR_UNSUPPORTED, "this is X3D or other XML, not Inventor or VRML"};
    }
    throw Refusal{ERROR_INVALID, "it does not start with #Inventor or #VRML and a version"};
}

// Text copied from a web page is indented with no-break spaces.
void mend_spaces(std::string &text) {
    size_t kept = 0;
    for (size_t i = 0; i < text.size(); i++) {
        bool is_space = text[i] == '\xC2' && text[i + 1] == '\xA0';
        i += is_space;
        text[kept++] = is_space ? ' ' : text[i];
    }
    text.resize(kept);
}

const char *neutral_value(const std::string &type) {
    static const std::map<std::string, const char *> VALUES = {
        {"SFBool", "FALSE"},  {"SFColor", "0 0 0"}, {"SFImage", "0 0 0"},      {"SFNode", "NULL"},
        {"SFString", "\"\""}, {"SFVec2f", "0 0"},   {"SFRotation", "0 0 1 0"}, {"SFVec3f", "0 0 0"},
    };
    auto found = VALUES.find(type);
    return found != VALUES.end() ? found->second : type[0] == 'M' ? "[]" : "0";
}

} // namespace

std::string unpack(GBytes *file) {
    enum { LONGEST_HEADER = 200 };
    Error error;
    // Coin's own gzip support loads zlib as a plug-in.
    g_autoptr(GBytes) plain = gzip_unpack(file, &error);
    if (!plain) {
        throw Refusal{error.kind, error.message};
    }
    g_autoptr(GBytes) decoded = text_decode(plain);
    std::string content(view_of(decoded));
    size_t start = std::min(content.find_first_not_of(" \t\r\n"), content.size());
    size_t end = std::min(content.find_first_of("\r\n", start), content.size());
    std::string header =
        known_header(content.substr(start, std::min<size_t>(end - start, LONGEST_HEADER)));
    // The blank lines move behind the header, so that line numbers stay true.
    content.replace(0, end, header + content.substr(0, start));
    if (header.find("binary") == std::string::npos) {
        mend_spaces(content);
    }
    return content;
}

std::string stand_in_for_extern(std::string_view text) {
    std::string rest(text.substr(std::min(text.rfind("EXTERNPROTO"), text.size())));
    std::string proto = "#VRML V2.0 utf8\nPROTO Missing [\n";
    const char *pattern = R"(#[^\r\n]*|\b(eventIn|eventOut|field|exposedField)[\s,]+([SM]F\w+))"
                          R"([\s,]+([^\s,\]#]+))";
    for (auto found = search(pattern, rest); !found.empty(); found = search(pattern, rest)) {
        if (found.size() > 1) {
            bool has_value = found[1].rfind("event", 0) != 0;
            proto += found[0] + " " + (has_value ? neutral_value(found[2]) : "") + "\n";
        }
        rest.erase(0, rest.find(found[0]) + found[0].size());
    }
    return proto + "] { Group {} }\n";
}

} // namespace inventor
