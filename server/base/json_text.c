#include "base/json_text.h"

#include <string.h>

#include "base/limits.h"

typedef struct {
    const char *at, *end;
    const char *problem;
} Checker;

static bool is_space(char c) {
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

static void skip_space(Checker *checker) {
    while (checker->at < checker->end && is_space(*checker->at)) {
        checker->at++;
    }
}

static bool take(Checker *checker, char c) {
    bool found = checker->at < checker->end && *checker->at == c;
    checker->at += found;
    return found;
}

static bool take_token(Checker *checker, char c) {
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

static bool take_digits(Checker *checker) {
    const char *start = checker->at;
    while (checker->at < checker->end && g_ascii_isdigit(*checker->at)) {
        checker->at++;
    }
    return checker->at > start;
}

static bool reject(Checker *checker, const char *problem) {
    checker->problem = problem;
    return false;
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
    return checker->at - start < 64 || reject(checker, "a number has over 63 characters");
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
        return reject(checker, unit ? "a bad escape" : "text may not hold \\u0000");
    }
    bool whole = (unit & 0xF800) != 0xD800 ||
                 (unit < 0xDC00 && (take_code_unit(checker) & 0xFC00) == 0xDC00);
    return whole || reject(checker, "half of a surrogate pair");
}

static bool check_string(Checker *checker) {
    if (!take_token(checker, '"')) {
        return reject(checker, "expected a string");
    }
    while (checker->at < checker->end && *checker->at != '"') {
        if ((unsigned char)*checker->at < ' ') {
            return reject(checker, "a control character in a string");
        }
        if (*checker->at != '\\') {
            checker->at++;
        } else if (!check_escape(checker)) {
            return false;
        }
    }
    return take(checker, '"') || reject(checker, "an unfinished string");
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
        } else if (!g_utf8_validate_len(value.start, value.size, &checker.at)) {
            checker.problem = "not UTF-8";
        }
    }
    if (checker.problem == TOO_DEEP) {
        return fail(error, ERROR_LIMIT, "JSON may be nested %d deep at most", LIMIT_JSON_DEPTH);
    }
    if (checker.problem) {
        return fail(error, ERROR_BAD_JSON, "not JSON: %s at byte %td", checker.problem,
                    checker.at - text->start);
    }
    *text = value;
    return true;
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
    if (!json_is_string(text) || (text.start[1] != *content && text.start[1] != '\\')) {
        return false;
    }
    if (has_escapes(text)) {
        g_autofree char *unescaped = json_read_string(text);
        return strcmp(unescaped, content) == 0;
    }
    return strncmp(text.start + 1, content, text.size - 2) == 0 && !content[text.size - 2];
}

static const char *past_string(const char *at) {
    for (at++; *at != '"'; at++) {
        at += *at == '\\';
    }
    return at + 1;
}

// The value lies inside a container, so something always follows it.
static JsonText value_at(const char *start) {
    const char *at = start;
    int depth = 0;
    while (depth > 0 || !(*at == ',' || *at == ':' || *at == ']' || *at == '}' || is_space(*at))) {
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        at = *at == '"' ? past_string(at) : at + 1;
    }
    return (JsonText){start, (size_t)(at - start)};
}

static const char *past_separators(const char *at) {
    while (*at == ',' || *at == ':' || is_space(*at)) {
        at++;
    }
    return at;
}

JsonCursor json_cursor(JsonText container) {
    return (JsonCursor){.next = container.start + 1, .in_object = json_is_object(container)};
}

bool json_next(JsonCursor *cursor) {
    const char *at = past_separators(cursor->next);
    if (*at == ']' || *at == '}') {
        return false;
    }
    if (cursor->in_object) {
        cursor->key = value_at(at);
        at = past_separators(at + cursor->key.size);
    }
    cursor->value = value_at(at);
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

static cJSON *json_defer(JsonText text) {
    cJSON *item = cJSON_CreateStringReference(text.start);
    item->type = cJSON_Raw | cJSON_IsReference;
    item->valuedouble = (double)text.size;
    return item;
}

JsonText json_deferred(const cJSON *item) {
    return cJSON_IsRaw(item) ? (JsonText){item->valuestring, (size_t)item->valuedouble}
                             : (JsonText){0};
}

cJSON *json_parse_deferring(JsonText object, const char *name) {
    cJSON *tree = cJSON_CreateObject();
    for (JsonCursor member = json_cursor(object); json_next(&member);) {
        g_autoptr(cJSON) key = json_parse(member.key);
        bool defer = strcmp(key->valuestring, name) == 0 &&
                     (json_is_array(member.value) || json_is_object(member.value));
        cJSON_AddItemToObject(tree, key->valuestring,
                              defer ? json_defer(member.value) : json_parse(member.value));
    }
    return tree;
}
