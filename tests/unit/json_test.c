// The checker, cursor and writer that stand around cJSON.

#include "unit.h"

#include <stdlib.h>
#include <string.h>

#include "base/json_writer.h"
#include "base/limits.h"

// From a buffer of exactly that size, so that AddressSanitizer sees any read past its end.
static bool passes(const char *text, size_t size, Error *error) {
    g_autofree char *copy = g_malloc(MAX(size, 1));
    memcpy(copy, text, size);
    return json_check(&(JsonText){copy, size}, error);
}

static JsonText checked(const char *text) {
    JsonText json = {text, strlen(text)};
    assert_true(json_check(&json, &(Error){0}));
    return json;
}

static void assert_text(JsonText text, const char *expected) {
    g_autofree char *actual = g_strndup(text.start, text.size);
    assert_string_equal(actual, expected);
}

static void accepts_what_rfc_8259_allows(void **unused G_GNUC_UNUSED) {
    const char *GOOD[] = {"0",    "-0",    "1.5e-3",     "1E+2",        "true",
                          "[]",   "{}",    " null\r\n",  "[[],{}]",     "{\"\":[1 ,\t2]}",
                          "\"\"", "\"é\"", "\"\\/\\b\"", "\"\\u00e9\"", "\"\\uD83D\\uDE00\""};
    for (size_t i = 0; i < G_N_ELEMENTS(GOOD); i++) {
        assert_true(passes(GOOD[i], strlen(GOOD[i]), &(Error){0}));
    }
}

static void refuses_what_it_does_not(void **unused G_GNUC_UNUSED) {
    const char *BAD[] = {
        "",        "01",        "1.",          ".5",          "+1",          "1e",
        "-",       "NaN",       "tru",         "[1,]",        "[1 2]",       "[}",
        "{\"a\"}", "{a:1}",     "{\"a\":1,}",  "1 1",         "'a'",         "\"\n\"",
        "\"\\x\"", "\"\\u12\"", "\"\\u0000\"", "\"\\uD83D\"", "\"\\uDE00\"", "\"\xC3\"",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(BAD); i++) {
        Error error = {0};
        assert_false(passes(BAD[i], strlen(BAD[i]), &error));
        assert_true(strlen(error.message) > 0);
    }
}

static void refuses_every_truncation(void **unused G_GNUC_UNUSED) {
    const char text[] = "{\"a\":[-1.5e+3,true,null,\"\\uD83D\\uDE00 é\\\"\"],\"b\":{\"c\":false}}";
    for (size_t size = 0; size < sizeof text; size++) {
        assert_int_equal(passes(text, size, &(Error){0}), size == sizeof text - 1);
    }
}

static void nests_to_the_limit_and_no_further(void **unused G_GNUC_UNUSED) {
    for (size_t depth = LIMIT_JSON_DEPTH; depth <= LIMIT_JSON_DEPTH + 1; depth++) {
        g_autofree char *text = g_strnfill(2 * depth, ']');
        memset(text, '[', depth);
        assert_int_equal(passes(text, 2 * depth, &(Error){0}), depth == LIMIT_JSON_DEPTH);
    }
}

static void the_cursor_is_not_misled_by_strings(void **unused G_GNUC_UNUSED) {
    JsonText object =
        checked("{ \"a\" : \"]},\\\\\" , \"\\u0062\":[\"\\\"[\", {\"c\":1}] ,\"C\":2 }");
    assert_text(json_member(object, "a"), "\"]},\\\\\"");
    assert_text(json_member(object, "b"), "[\"\\\"[\", {\"c\":1}]");
    assert_text(json_member(object, "C"), "2");
    assert_null(json_member(object, "c").start);
}

static void numbers_read_back_bit_for_bit(void **unused G_GNUC_UNUSED) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) out = g_string_new(NULL);
    for (int i = 0; i < 20000; i++) {
        double value = ldexp(g_rand_double_range(random, -1, 1), g_rand_int_range(random, -70, 70));
        value = i % 3 ? value : round(value);
        json_put_number(g_string_truncate(out, 0), NULL, value);
        assert_near(strtod(checked(out->str).start, NULL), value, 0);
    }
}

static void the_writer_gives_plain_json(void **unused G_GNUC_UNUSED) {
    g_autoptr(GString) out = g_string_new(NULL);
    json_open_object(out, NULL);
    json_put_numbers(out, "n", (double[]){0.1, 3, NAN, INFINITY}, 4);
    json_put_string(out, "q\"", "a\\\x01é\xFF");
    json_open_array(out, "empty");
    json_close_array(out);
    json_close_object(out);
    assert_string_equal(out->str, "{\"n\":[0.1,3,null,null],"
                                  "\"q\\\"\":\"a\\\\\\u0001é\xEF\xBF\xBD\",\"empty\":[]}");
}

int main(void) {
    const struct CMUnitTest json[] = {
        cmocka_unit_test(accepts_what_rfc_8259_allows),
        cmocka_unit_test(refuses_what_it_does_not),
        cmocka_unit_test(refuses_every_truncation),
        cmocka_unit_test(nests_to_the_limit_and_no_further),
        cmocka_unit_test(the_cursor_is_not_misled_by_strings),
        cmocka_unit_test(numbers_read_back_bit_for_bit),
        cmocka_unit_test(the_writer_gives_plain_json),
    };
    return cmocka_run_group_tests(json, NULL, NULL);
}
