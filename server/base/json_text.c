#include "base/json_text.h"

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "base/limits.h"

typedef struct {
    const char *at, *end;
    const char *problem;
    const char *flaw, *flaw_at; // the first thing that is JSON, but that cannot be held
} Checker;

// Long texts are searched 16 bytes at a time. A comparison gives all ones in each byte that
// matches.
typedef signed char Block __attribute__((vector_size(16)));

G_GNUC_NO_INLINE static Block last_block(const char *at, const char *end) {
    Block block = {0};
    memcpy(&block, at, (size_t)(end - at));
    return block;
}

// Zeros stand for what lies past the end.
static inline Block block_at(const char *at, const char *end) {
    if (G_UNLIKELY(end - at < (ptrdiff_t)sizeof(Block))) {
        return last_block(at, end);
    }
    Block block;
    memcpy(&block, at, sizeof block);
    return block;
}

// A bit for each byte that matched, the first lowest.
static inline unsigned bits_of(Block matches) {
#ifdef __SSE2__
    return (unsigned)_mm_movemask_epi8((__m128i)matches);
#else
    unsigned bits = 0;
    for (size_t i = 0; i < sizeof matches; i++) {
        bits |= (matches[i] & 1U) << i;
    }
    return bits;
#endif
}

static bool is_space(char c) {
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

static inline void skip_space(Checker *checker) {
    while (checker->at < checker->end && is_space(*checker->at)) {
        checker->at++;
    }
}

static bool take(Checker *checker, char c) {
    bool found = checker->at < checker->end && *checker->at == c;
    checker->at += found;
    return found;
}

static inline bool take_token(Checker *checker, char c) {
    skip_space(checker);
    return take(checker, c);
}

static bool take_word(Checker *checker, const char *word) {
    size_t length = strlen(word);
    bool found =
        (size_t)(checker->end - checker->at) >= length && memcmp(checker->at, word, length) == 0;
    checker->at += found ? length : 0;
    return found;
}

static inline bool take_digits(Checker *checker) {
    const char *start = checker->at, *at = start;
    while (at < checker->end && g_ascii_isdigit(*at)) {
        at++;
    }
    checker->at = at;
    return at > start;
}

static bool reject(Checker *checker, const char *problem) {
    checker->problem = problem;
    return false;
}

static bool note_flaw(Checker *checker, const char *flaw) {
    if (!checker->flaw) {
        checker->flaw = flaw;
        checker->flaw_at = checker->at;
    }
    return true;
}

static bool check_number(Checker *checker) {
    const char *start = checker->at;
    take(checker, '-');
    if (!take(checker, '0') && !take_digits(checker)) {
        return reject(checker, "expected a value");
    }
    if (take(checker, '.') && !take_digits(checker)) {
        return reject(checker, "expected a digit");
    }
    if (take(checker, 'e') || take(checker, 'E')) {
        (void)(take(checker, '+') || take(checker, '-'));
        if (!take_digits(checker)) {
            return reject(checker, "expected a digit");
        }
    }
    // Some releases of cJSON read no further.
    return checker->at - start < 64 || note_flaw(checker, "a number has over 63 characters");
}

// The UTF-16 unit of a \u escape, or -1.
static int take_code_unit(Checker *checker) {
    if (!take_word(checker, "\\u") || checker->end - checker->at < 4) {
        return -1;
    }
    int unit = 0;
    for (int i = 0; i < 4; i++) {
        int digit = g_ascii_xdigit_value(*checker->at++);
        if (digit < 0) {
            return -1;
        }
        unit = unit * 16 + digit;
    }
    return unit;
}

static bool check_escape(Checker *checker) {
    if (checker->end - checker->at >= 2 && checker->at[1] && strchr("\"\\/bfnrt", checker->at[1])) {
        checker->at += 2;
        return true;
    }
    int unit = take_code_unit(checker);
    if (unit <= 0) {
        return unit ? reject(checker, "a bad escape")
                    : note_flaw(checker, "text may not hold \\u0000");
    }
    if ((unit & 0xF800) != 0xD800) {
        return true;
    }
    Checker ahead = *checker;
    if (unit >= 0xDC00 || (take_code_unit(&ahead) & 0xFC00) != 0xDC00) {
        return note_flaw(checker, "text holds half of a surrogate pair");
    }
    checker->at = ahead.at;
    return true;
}

static bool check_beyond_ascii(Checker *checker) {
    const char *end = checker->at;
    while (end < checker->end && (signed char)*end < 0) {
        end++;
    }
    return g_utf8_validate_len(checker->at, (size_t)(end - checker->at), &checker->at) ||
           reject(checker, "not UTF-8");
}

static const char *past_plain(const char *at, const char *end) {
    for (;; at += sizeof(Block)) {
        Block block = block_at(at, end);
        unsigned others = bits_of((block < ' ') | (block == '"') | (block == '\\'));
        if (others) {
            return at + __builtin_ctz(others);
        }
    }
}

static bool check_string(Checker *checker) {
    if (!take_token(checker, '"')) {
        return reject(checker, "expected a string");
    }
    for (bool ok = true; ok;) {
        const char *at = checker->at = past_plain(checker->at, checker->end);
        if (take(checker, '"')) {
            return true;
        }
        ok = at == checker->end     ? reject(checker, "an unfinished string")
             : *at == '\\'          ? check_escape(checker)
             : (signed char)*at < 0 ? check_beyond_ascii(checker)
                                    : reject(checker, "a control character in a string");
    }
    return false;
}

static const char TOO_DEEP[] = "nested too deeply";

static bool check_value(Checker *checker, int depth);

static bool check_container(Checker *checker, char closer, int depth) {
    if (depth > LIMIT_JSON_DEPTH) {
        return reject(checker, TOO_DEEP);
    }
    if (take_token(checker, closer)) {
        return true;
    }
    do {
        if (closer == '}' && !(check_string(checker) &&
                               (take_token(checker, ':') || reject(checker, "expected ':'")))) {
            return false;
        }
        if (!check_value(checker, depth)) {
            return false;
        }
    } while (take_token(checker, ','));
    return take(checker, closer) || reject(checker, "expected ',' or a closing bracket");
}

static bool check_value(Checker *checker, int depth) {
    skip_space(checker);
    switch (checker->at < checker->end ? *checker->at : '\0') {
    case '{':
        return take(checker, '{') && check_container(checker, '}', depth + 1);
    case '[':
        return take(checker, '[') && check_container(checker, ']', depth + 1);
    case '"':
        return check_string(checker);
    case 't':
    case 'f':
    case 'n':
        return take_word(checker, "true") || take_word(checker, "false") ||
               take_word(checker, "null") || reject(checker, "expected a value");
    default:
        return check_number(checker);
    }
}

bool json_check(JsonText *text, Error *error) {
    if (text->size == 0) {
        return fail(error, ERROR_BAD_JSON, "not JSON: the text is empty");
    }
    Checker checker = {.at = text->start, .end = text->start + text->size};
    skip_space(&checker);
    JsonText value = {.start = checker.at};
    if (check_value(&checker, 0)) {
        value.size = (size_t)(checker.at - value.start);
        skip_space(&checker);
        if (checker.at < checker.end) {
            checker.problem = "more text after the value";
        }
    }
    if (checker.problem == TOO_DEEP) {
        return fail(error, ERROR_LIMIT, "JSON may be nested %d deep at most", LIMIT_JSON_DEPTH);
    }
    if (checker.problem) {
        return fail(error, ERROR_BAD_JSON, "not JSON: %s at byte %td", checker.problem,
                    checker.at - text->start);
    }
    const char *start = text->start;
    *text = value;
    return !checker.flaw ||
           fail(error, ERROR_INVALID, "%s, at byte %td", checker.flaw, checker.flaw_at - start);
}

cJSON *json_parse(JsonText text) {
    return cJSON_ParseWithLength(text.start, text.size);
}

static bool has_escapes(JsonText string) {
    return memchr(string.start, '\\', string.size) != NULL;
}

char *json_read_string(JsonText text) {
    if (!json_is_string(text)) {
        return NULL;
    }
    g_autoptr(cJSON) parsed = has_escapes(text) ? json_parse(text) : NULL;
    return parsed ? g_strdup(parsed->valuestring) : g_strndup(text.start + 1, text.size - 2);
}

bool json_string_is(JsonText text, const char *content) {
    if (!json_is_string(text)) {
        return false;
    }
    // The content has no quote, so this stops at the string's end at the latest.
    size_t same = 0;
    while (text.start[1 + same] == content[same]) {
        same++;
    }
    if (text.start[1 + same] != '\\') {
        return same == text.size - 2 && !content[same];
    }
    g_autofree char *unescaped = json_read_string(text);
    return strcmp(unescaped, content) == 0;
}

// A large message is stepped over once for each level that is read, so these two must be quick.
static const char *past_string(const char *at) {
    for (;;) {
        at = rawmemchr(at + 1, '"');
        const char *escapes = at;
        while (escapes[-1] == '\\') {
            escapes--;
        }
        if ((at - escapes) % 2 == 0) {
            return at + 1;
        }
    }
}

static const char *past_container(const char *at, const char *end) {
    unsigned in_string = 0; // all ones, or none
    for (int depth = 0;;) {
        // Square brackets differ from curly ones in one bit.
        Block block = block_at(at, end), curled = block | 0x20;
        unsigned brackets = bits_of((curled == '{') | (curled == '}'));
        unsigned quoted = bits_of(block == '"'), escapes = bits_of(block == '\\');
        // Each bit comes to say whether the quotes up to it are odd in number.
        quoted ^= quoted << 1;
        quoted ^= quoted << 2;
        quoted ^= quoted << 4;
        quoted ^= quoted << 8;
        quoted ^= in_string;
        // That is true only up to the first escape, so the search starts afresh after it.
        for (brackets &= ~quoted & (escapes ^ (escapes - 1)); brackets; brackets &= brackets - 1) {
            const char *bracket = at + __builtin_ctz(brackets);
            depth += (*bracket | 0x20) == '{' ? 1 : -1;
            if (depth == 0) {
                return bracket + 1;
            }
        }
        if (escapes) {
            at += __builtin_ctz(escapes) + 2;
            in_string = ~0U;
        } else {
            at += sizeof block;
            in_string = -(quoted >> (sizeof block - 1) & 1);
        }
    }
}

// The value lies inside a container, so something always follows it.
static const char *past_scalar(const char *at) {
    static const bool ENDS[256] = {
        [','] = 1, [']'] = 1, ['}'] = 1, [' '] = 1, ['\n'] = 1, ['\r'] = 1, ['\t'] = 1};
    while (!ENDS[(unsigned char)*at]) {
        at++;
    }
    return at;
}

static inline JsonText value_at(const char *start, const char *limit) {
    const char *end = *start == '"'                    ? past_string(start)
                      : *start == '[' || *start == '{' ? past_container(start, limit)
                                                       : past_scalar(start);
    return (JsonText){start, (size_t)(end - start)};
}

static inline const char *past_separators(const char *at) {
    while (*at == ',' || *at == ':' || is_space(*at)) {
        at++;
    }
    return at;
}

JsonCursor json_cursor(JsonText container) {
    return (JsonCursor){.next = container.start + 1,
                        .end = container.start + container.size,
                        .in_object = json_is_object(container)};
}

bool json_next(JsonCursor *cursor) {
    const char *at = past_separators(cursor->next);
    if (*at == ']' || *at == '}') {
        return false;
    }
    if (cursor->in_object) {
        cursor->key = value_at(at, cursor->end);
        at = past_separators(at + cursor->key.size);
    }
    cursor->value = value_at(at, cursor->end);
    cursor->next = at + cursor->value.size;
    return true;
}

JsonText json_member(JsonText object, const char *name) {
    for (JsonCursor member = json_cursor(object); json_next(&member);) {
        if (json_string_is(member.key, name)) {
            return member.value;
        }
    }
    return (JsonText){0};
}
