#include "formats/reader/assimp/fbx_records.h"

#include <math.h>
#include <string.h>
#include <zlib.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

enum { OLDEST_VERSION = 7100, FIRST_WIDE_VERSION = 7500, DEEPEST_NESTING = 64 };

static const char MAGIC[] = "Kaydara FBX Binary  \0\x1A";

typedef struct {
    const char *start, *next, *end;
    size_t word_size; // of a binary file's offsets and counts
} Input;

static bool take(Input *input, void *into, size_t size) {
    if ((size_t)(input->end - input->next) < size) {
        return false;
    }
    if (into) {
        memcpy(into, input->next, size);
    }
    input->next += size;
    return true;
}

static bool take_text(Input *input, size_t size, FbxText *text) {
    *text = (FbxText){input->next, size};
    return take(input, NULL, size);
}

static size_t size_of(char type) {
    return type == 'L' || type == 'D' ? 8 : type == 'I' || type == 'F' ? 4 : type == 'Y' ? 2 : 1;
}

static FbxValue decode_number(const char *bytes, char type) {
    union {
        int64_t whole;
        int32_t half;
        int16_t quarter;
        double wide;
        float narrow;
    } word = {0};
    memcpy(&word, bytes, size_of(type));
    int64_t integer = type == 'I' ? word.half : type == 'Y' ? word.quarter : word.whole;
    return (FbxValue){integer, type == 'D'   ? word.wide
                               : type == 'F' ? word.narrow
                                             : (double)integer};
}

static bool read_binary_value(Input *input, FbxValue *value) {
    char type = 0;
    uint32_t words[3];
    if (!take(input, &type, 1)) {
        return false;
    }
    if (type == 'S' || type == 'R') {
        return take(input, words, sizeof *words) && take_text(input, words[0], &value->text);
    }
    if (g_ascii_islower(type)) {
        if (!take(input, words, sizeof words)) {
            return false;
        }
        *value = (FbxValue){
            .array_type = g_ascii_toupper(type), .is_deflated = words[1], .array_count = words[0]};
        return take_text(input, words[2], &value->text);
    }
    FbxText bytes;
    if (!take_text(input, size_of(type), &bytes)) {
        return false;
    }
    *value = decode_number(bytes.start, type);
    return true;
}

// Reads up to `input->end`, or to the record of zeros that ends a list.
static bool read_binary_records(Input input, FbxRecord *parent, int depth) {
    while (input.next < input.end || depth == 0) {
        uint64_t end = 0, count = 0;
        uint8_t name_size = 0;
        if (!take(&input, &end, input.word_size) || !take(&input, &count, input.word_size) ||
            !take(&input, NULL, input.word_size) || !take(&input, &name_size, 1)) {
            return false;
        }
        if (end == 0) {
            break;
        }
        if (end > (uint64_t)(input.end - input.start) || input.start + end < input.next ||
            depth > DEEPEST_NESTING) {
            return false;
        }
        Input body = {input.start, input.next, input.start + end, input.word_size};
        list_push(&parent->children, (FbxRecord){0});
        FbxRecord *record = list_last(&parent->children);
        bool ok = take_text(&body, name_size, &record->name);
        for (uint64_t i = 0; ok && i < count; i++) {
            list_push(&record->values, (FbxValue){0});
            ok = read_binary_value(&body, list_last(&record->values));
        }
        if (!ok || !read_binary_records(body, record, depth + 1)) {
            return false;
        }
        input.next = body.end;
    }
    return true;
}

// Takes the text before the first of `stops`.
static FbxText take_until(Input *input, const char *stops) {
    const char *start = input->next;
    while (input->next < input->end && !strchr(stops, *input->next)) {
        input->next++;
    }
    return (FbxText){start, (size_t)(input->next - start)};
}

// Moves past space, commas and comments, and returns what comes next, or 0 at the end.
static char peek(Input *input) {
    for (; input->next < input->end; take(input, NULL, 1)) {
        if (*input->next == ';') {
            take_until(input, "\r\n");
        } else if (*input->next != ',' && !g_ascii_isspace(*input->next)) {
            return *input->next;
        }
    }
    return 0;
}

static FbxValue parse_number(FbxText word) {
    char text[64] = "";
    memcpy(text, word.start, MIN(word.size, sizeof text - 1));
    return (FbxValue){g_ascii_strtoll(text, NULL, 10), g_ascii_strtod(text, NULL)};
}

static const char WORD_ENDS[] = " \t\r\n,:;{}\"";

// A word with a colon starts a record, and anything else is a value of the latest.
static void read_text_token(Input *input, FbxRecord *parent) {
    FbxValue value = {0};
    if (*input->next == '"') {
        input->next++;
        value.text = take_until(input, "\"");
        take(input, NULL, 1);
    } else if (*input->next == '*') {
        take_until(input, ":");
        take(input, NULL, 1);
        value = (FbxValue){.text = take_until(input, "}"), .array_type = 'T'};
        take(input, NULL, 1);
    } else {
        FbxText word = take_until(input, WORD_ENDS);
        if (peek(input) == ':') {
            input->next++;
            list_push(&parent->children, (FbxRecord){word});
            return;
        }
        value = parse_number(word);
    }
    if (parent->children.count > 0) {
        list_push(&list_last(&parent->children)->values, value);
    }
}

static bool read_text_records(Input *input, FbxRecord *parent, int depth) {
    for (char next = 0; (next = peek(input));) {
        if (next != '{' && next != '}') {
            read_text_token(input, parent);
            continue;
        }
        input->next++;
        if (next == '}') {
            return depth > 0;
        }
        if (parent->children.count == 0 || depth > DEEPEST_NESTING ||
            !read_text_records(input, list_last(&parent->children), depth + 1)) {
            return false;
        }
    }
    return depth == 0;
}

static bool check_version(int64_t version, Error *error) {
    return version >= OLDEST_VERSION ||
           fail(error, ERROR_UNSUPPORTED, "this is FBX %d.%d; export it as FBX 7.1 (2011) or later",
                (int)(version / 1000), (int)(version / 100 % 10));
}

static bool read_binary(Input input, FbxRecord *root, Error *error) {
    uint32_t version = 0;
    if (!take(&input, NULL, sizeof MAGIC) || !take(&input, &version, sizeof version)) {
        return fail(error, ERROR_INVALID, "the file is cut short within the FBX header");
    }
    if (memcmp(input.start, MAGIC, sizeof MAGIC - 1) != 0) {
        return fail(error, ERROR_INVALID,
                    "this binary FBX file was saved as text, which replaced its zero bytes");
    }
    input.word_size = version >= FIRST_WIDE_VERSION ? sizeof(uint64_t) : sizeof(uint32_t);
    return check_version(version, error) &&
           (read_binary_records(input, root, 0) ||
            fail(error, ERROR_INVALID,
                 "the file is cut short or damaged: an FBX record overruns what holds it"));
}

bool fbx_records_read(GBytes *file, FbxRecord *root, Error *error) {
    size_t size = g_bytes_get_size(file);
    const char *data = size ? g_bytes_get_data(file, NULL) : "";
    Input input = {data, data, data + size};
    if (size >= strlen(MAGIC) && memcmp(data, MAGIC, strlen(MAGIC)) == 0) {
        return read_binary(input, root, error);
    }
    bool is_whole = read_text_records(&input, root, 0);
    const FbxRecord *version = fbx_child(fbx_child(root, "FBXHeaderExtension"), "FBXVersion");
    if (!version) {
        return fail(error, ERROR_INVALID, "this is not FBX: it has neither kind of header");
    }
    return check_version(fbx_value(version, 0).integer, error) &&
           ((is_whole && fbx_child(root, "Connections")) ||
            fail(error, ERROR_INVALID, "the file is cut short, or its FBX braces do not match"));
}

void fbx_record_clear(FbxRecord *record) {
    LIST_EACH (child, &record->children) {
        fbx_record_clear(child);
    }
    list_free(&record->children);
    list_free(&record->values);
}

bool fbx_text_is(FbxText text, const char *expected) {
    return text.size == strlen(expected) &&
           (text.size == 0 || memcmp(text.start, expected, text.size) == 0);
}

const FbxRecord *fbx_child(const FbxRecord *record, const char *name) {
    for (size_t i = 0; record && i < record->children.count; i++) {
        if (fbx_text_is(record->children.items[i].name, name)) {
            return &record->children.items[i];
        }
    }
    return NULL;
}

FbxValue fbx_value(const FbxRecord *record, size_t index) {
    return record && index < record->values.count ? record->values.items[index] : (FbxValue){0};
}

double fbx_property(const FbxRecord *object, const char *name, size_t index, double fallback) {
    enum { FIRST_NUMBER = 4 }; // after its name, two types and its flags
    const FbxRecord *properties = fbx_child(object, "Properties70");
    for (size_t i = 0; properties && i < properties->children.count; i++) {
        const FbxRecord *property = &properties->children.items[i];
        if (fbx_text_is(fbx_value(property, 0).text, name) &&
            FIRST_NUMBER + index < property->values.count) {
            double number = property->values.items[FIRST_NUMBER + index].number;
            return isfinite(number) ? number : fallback;
        }
    }
    return fallback;
}

static FbxNumbers parse_array(FbxText text) {
    FbxNumbers numbers = {0};
    Input input = {text.start, text.start, text.start + text.size};
    while (peek(&input)) {
        list_push(&numbers, parse_number(take_until(&input, " \t\r\n,")).number);
    }
    return numbers;
}

FbxNumbers fbx_array(const FbxRecord *record, const char *name) {
    const size_t best_ratio = 1032; // of deflate
    FbxValue array = fbx_value(fbx_child(record, name), 0);
    if (array.array_type == 'T') {
        return parse_array(array.text);
    }
    FbxNumbers numbers = {0};
    size_t width = size_of(array.array_type);
    uLongf size = array.array_count * width;
    if (size == 0 || size > array.text.size * (array.is_deflated ? best_ratio : 1)) {
        return numbers;
    }
    g_autofree char *inflated = array.is_deflated ? g_malloc(size) : NULL;
    if (inflated && uncompress((Bytef *)inflated, &size, (const Bytef *)array.text.start,
                               array.text.size) != Z_OK) {
        return numbers;
    }
    for (size_t i = 0; i < size / width; i++) {
        list_push(&numbers, decode_number((inflated ? inflated : array.text.start) + i * width,
                                          array.array_type)
                                .number);
    }
    return numbers;
}
