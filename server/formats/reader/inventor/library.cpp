#include "formats/reader/inventor/library.hpp"

#include <Inventor/SoDB.h>
#include <Inventor/SoInput.h>
#include <Inventor/SoInteraction.h>
#include <Inventor/SoPath.h>
#include <Inventor/VRMLnodes/SoVRMLImageTexture.h>
#include <Inventor/VRMLnodes/SoVRMLInline.h>
#include <Inventor/errors/SoDebugError.h>
#include <Inventor/errors/SoReadError.h>
#include <Inventor/misc/SoProto.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "formats/reader/inventor/unpack.hpp"

namespace inventor {
namespace {

// Coin's parser recurses with no limit of its own. This is several thousand levels, and a quarter
// of the usual stack.
constexpr ptrdiff_t MOST_STACK_BYTES = 2 << 20;

// VRML forbids a name to start with a digit or hold a dot, but exporters write part numbers and
// "Cube.001".
std::string accepted_name(const std::string &name) {
    if (!g_ascii_isdigit(name[0]) && name.find('.') == std::string::npos) {
        return name;
    }
    g_autoptr(GString) encoded = g_string_new(std::string(ENCODED_NAME).c_str());
    g_string_append_uri_escaped(encoded, name.c_str(), nullptr, false);
    g_string_replace(encoded, ".", "%2E", 0);
    return encoded->str;
}

// Parses one text. Coin's handlers are global, so each Parser installs its own and then puts back
// those of the file that included it.
class Parser : public SoInput {
  public:
    Parser(Library &owner, const SourceFile *from, std::string text)
        : library(owner), file(from), content(std::move(text)),
          outer(static_cast<Parser *>(SoReadError::getHandlerData())),
          stack_base(outer ? outer->stack_base : stack_position()) {
        SoInput::setBuffer(content.data(), content.size());
        SoReadError::setHandlerCallback(on_complaint, this);
    }

    ~Parser() override {
        SoReadError::setHandlerCallback(on_complaint, outer);
    }

    std::vector<SoNode *> parse() {
        std::vector<SoNode *> roots;
        SoBase *object = nullptr;
        bool ok = true;
        while ((ok = SoDB::read(this, object)) && object) {
            object->ref();
            auto *path = as<SoPath>(object);
            if (SoNode *node = path ? path->getHead() : as<SoNode>(object)) {
                roots.push_back(node);
            }
        }
        check(ok);
        popFile(); // connects the ROUTEs that came before their nodes
        for (auto &[named, name] : accented) {
            named->setName(name.insert(0, ENCODED_NAME).c_str());
        }
        for (const std::string &complaint : complaints) {
            model_warn(library.model, "%s: %s", file->name, complaint.c_str());
        }
        return roots;
    }

    using SoInput::read;

    // Every node starts with a name.
    SbBool read(SbName &name, SbBool is_identifier) override {
        is_too_deep = is_too_deep || stack_base - stack_position() > MOST_STACK_BYTES;
        bool ok = !is_too_deep && (read_odd_name(name) || SoInput::read(name, is_identifier));
        last_word = ok ? name.getString() : "";
        return ok;
    }

    // Each end of a ROUTE is read as one string, NODE.FIELD.
    SbBool read(SbString &text) override {
        bool is_route = last_word == "ROUTE" || last_word == "TO";
        last_word.clear();
        if (!SoInput::read(text)) {
            return false;
        }
        const char *start = text.getString(), *dot = is_route ? strrchr(start, '.') : nullptr;
        if (dot) {
            text = (accepted_name({start, dot}) + dot).c_str();
        }
        return true;
    }

    // In a binary file this may be the length of a list, and Coin never finishes making room for a
    // huge one. Nothing else in a model comes near.
    SbBool read(int &number) override {
        constexpr size_t PLAUSIBLE = 1 << 24;
        return SoInput::read(number) &&
               !(isBinary() && number > 0 && size_t(number) > std::max(content.size(), PLAUSIBLE));
    }

    void addReference(const SbName &name, SoBase *object, SbBool is_global) override {
        SoInput::addReference(name, object, is_global);
        if (!g_str_is_ascii(name.getString())) {
            object->ref();
            accented[object] = take_text(g_uri_escape_string(name.getString(), nullptr, false));
        }
    }

    // A File node stays empty, and the walk fills it in. It is parsed now for the names it defines.
    SbBool pushFile(const char *name) override {
        library_include(library, file, {utf8(name)});
        return false;
    }

    static SoProto *on_extern(SoInput *input, const SbString *urls, int count, void * /*data*/) {
        auto *parser = static_cast<Parser *>(input);
        for (int i = 0; i < count; i++) {
            if (SoProto *proto = parser->find_proto(utf8(urls[i]))) {
                return proto;
            }
        }
        model_warn(
            parser->library.model,
            "the EXTERNPROTO '%s' is not among the supplied files, and its nodes are left out",
            count > 0 ? utf8(urls[0]).c_str() : "");
        std::string_view so_far(parser->content.data(), parser->getNumBytesRead());
        auto roots = Parser(parser->library, parser->file, stand_in_for_extern(so_far)).parse();
        return roots.empty() ? nullptr : as<SoProto>(roots[0]);
    }

    static void on_complaint(const SoError *error, void *data) {
        auto *parser = static_cast<Parser *>(data);
        std::string text = utf8(error->getDebugString());
        // Textures and sounds are looked for later, among the supplied files.
        if (!parser || text.find("texture file") != std::string::npos) {
            return;
        }
        size_t start = text.find(": ") + 2, end = text.find("\n\tOccurred", start);
        size_t line = text.find("at line", end);
        std::string place =
            line == std::string::npos ? "" : "line " + std::to_string(atol(&text[line + 7])) + ": ";
        parser->complaints.push_back(place + text.substr(start, end - start));
    }

  private:
    static const char *stack_position() {
        return static_cast<const char *>(__builtin_frame_address(0));
    }

    std::string read_word() {
        std::string word;
        char next = 0;
        for (bool ok = SoInput::read(next); ok; ok = get(next)) {
            if (static_cast<unsigned char>(next) <= ' ' || strchr(",{}[]#\"", next)) {
                putBack(next);
                break;
            }
            word += next;
        }
        return word;
    }

    // Takes nothing unless the name of a node comes next, and Coin would refuse it.
    bool read_odd_name(SbName &name) {
        if ((last_word != "DEF" && last_word != "USE") || !(isFileVRML1() || isFileVRML2())) {
            return false;
        }
        std::string word = read_word(), accepted = accepted_name(word);
        if (accepted == word) {
            putBack(word.c_str());
            return false;
        }
        name = accepted.c_str();
        return true;
    }

    void check(bool ok) {
        if (is_too_deep) {
            throw Refusal{ERROR_LIMIT, "its nodes are nested too deeply"};
        }
        char next = 0;
        if (!ok) {
            throw Refusal{ERROR_INVALID, complaints.empty() ? "it is damaged" : complaints[0]};
        }
        // DOS ends a text with Ctrl-Z, and some programs pad it with zeros.
        if (!isBinary() && SoInput::read(next) && next != '\x1A' && next != '\0') {
            SoReadError::post(this, "'%c' stands where a node should", next);
            throw Refusal{ERROR_INVALID, complaints.back()};
        }
    }

    SoProto *find_proto(const std::string &url) {
        size_t mark = url.find('#');
        std::string wanted = mark == std::string::npos ? "" : url.substr(mark + 1);
        const Document *document =
            library_find(library, file, {url}) ? library_include(library, file, {url}) : nullptr;
        for (size_t i = 0; document && i < document->roots.size(); i++) {
            auto *proto = as<SoProto>(document->roots[i]);
            if (proto && (wanted.empty() || wanted == proto->getProtoName().getString())) {
                return proto;
            }
        }
        return nullptr;
    }

    Library &library;
    const SourceFile *file;
    std::string content;
    Parser *outer;
    const char *stack_base;
    bool is_too_deep = false;
    std::string last_word;
    std::vector<std::string> complaints;
    std::map<SoBase *, std::string> accented; // their names, percent-encoded
};

void ignore_error(const SoError * /*error*/, void * /*data*/) {
}

} // namespace

void library_start() {
    // Coin tries to load NAME.so for a node of unknown type, which the sandbox forbids. Told not to
    // try, with COIN_NO_SOTYPE_DYNLOAD, version 4.0.3 aborts at such a node and at any PROTO's.

    // In Inventor, USE sees the names of a file that a File node has read.
    setenv("COIN_SOINPUT_SEARCH_GLOBAL_DICT", "1", 1);
    SoDB::init();
    SoDebugError::setHandlerCallback(ignore_error, nullptr);
    SoReadError::setHandlerCallback(Parser::on_complaint, nullptr);
    SoInteraction::init(); // node kits and manipulators
    SoProto::setFetchExternProtoCallback(Parser::on_extern, nullptr);
    SoVRMLInline::setReadAsSoFile(false);
    SoVRMLImageTexture::setDelayFetchURL(false); // or it starts a thread
}

const Document &library_read(Library &library, const SourceFile *file) {
    // It is entered first, so a file that includes itself finds it, still empty.
    auto [entry, is_new] = library.documents.try_emplace(file, Document{file});
    Document &document = entry->second;
    if (is_new) {
        Parser parser(library, file, unpack(file->bytes));
        document.is_vrml97 = parser.isFileVRML2();
        document.is_vrml = document.is_vrml97 || parser.isFileVRML1();
        document.roots = parser.parse();
    }
    return document;
}

const SourceFile *library_find(Library &library, const SourceFile *from,
                               const std::vector<std::string> &urls) {
    for (const std::string &url : urls) {
        std::string path = url.substr(0, url.find_first_of("#?"));
        g_autofree char *unescaped = g_uri_unescape_string(path.c_str(), nullptr);
        for (const char *name : {url.c_str(), unescaped ? unescaped : path.c_str()}) {
            const SourceFile *file =
                *name ? source_find(library.source, from, name, library.model) : nullptr;
            if (file) {
                return file;
            }
        }
    }
    return nullptr;
}

const Document *library_include(Library &library, const SourceFile *from,
                                const std::vector<std::string> &urls) {
    const SourceFile *file = library_find(library, from, urls);
    try {
        if (file) {
            return &library_read(library, file);
        }
        if (!urls.empty()) {
            model_warn(library.model, "the included file '%s' is not among the supplied files",
                       urls[0].c_str());
        }
    } catch (const Refusal &refusal) {
        model_warn(library.model, "the included file '%s' is left out: %s", file->name,
                   refusal.message.c_str());
    }
    return nullptr;
}

} // namespace inventor
