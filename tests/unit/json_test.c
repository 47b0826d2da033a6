// The checker, cursor and writer that stand around cJSON.

#include "unit.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "base/json_number.h"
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

static void put_random_value(GString *out, GRand *random, int depth) {
    static const char AWKWARD[] = "\"\\[]{},: a;=|";
    int kind = g_rand_int_range(random, 0, depth > 0 ? 4 : 2);
    if (kind == 0) {
        json_put_number(out, NULL, g_rand_int(random));
    } else if (kind == 1) {
        char text[40] = {0};
        for (int i = g_rand_int_range(random, 0, sizeof text); i-- > 0;) {
            text[i] = AWKWARD[g_rand_int_range(random, 0, sizeof AWKWARD - 1)];
        }
        json_put_string(out, NULL, text);
    } else {
        json_open_array(out, NULL);
        for (int i = g_rand_int_range(random, 0, 4); i > 0; i--) {
            put_random_value(out, random, depth - 1);
        }
        json_close_array(out);
    }
}

static void the_cursor_finds_the_end_of_any_value(void **unused G_GNUC_UNUSED) {
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int i = 0; i < 20000; i++) {
        g_autoptr(GString) value = g_string_new(NULL);
        put_random_value(value, random, 4);
        g_autofree char *text = g_strdup_printf("[{\"a\":%s},%s]", value->str, value->str);
        JsonCursor entry = json_cursor(checked(text));
        assert_true(json_next(&entry));
        assert_text(json_member(entry.value, "a"), value->str);
        assert_true(json_next(&entry));
        assert_text(entry.value, value->str);
        assert_false(json_next(&entry));
    }
}

enum { RANDOM_NUMBERS = 200000 };

static void assert_reads_as_strtod(const char *number) {
    g_autofree char *array = g_strconcat("[", number, "]", NULL);
    JsonCursor entry = json_cursor(checked(array));
    assert_true(json_next(&entry));
    double read = json_read_number(entry.value), expected = strtod(number, NULL);
    if (read != expected || signbit(read) != signbit(expected)) {
        fail_because("%s was read as %.17g", number, read);
    }
}

static int significant_digits(const char *number) {
    int count = 0, zeros = 0;
    for (const char *c = number + strspn(number, "-0."); *c && *c != 'e'; c++) {
        count += *c != '.';
        zeros = *c == '0' ? zeros + 1 : *c == '.' ? zeros : 0;
    }
    return count - zeros;
}

static void assert_written_exactly(double value) {
    g_autoptr(GString) out = g_string_new(NULL);
    json_put_number(out, NULL, value);
    double read = strtod(out->str, NULL);
    if (read != value || signbit(read) != signbit(value)) {
        fail_because("%.17g was written as %s", value, out->str);
    }
    assert_reads_as_strtod(out->str);
    int digits = significant_digits(out->str);
    g_autofree char *shorter = g_strdup_printf("%.*g", MAX(digits - 1, 1), value);
    if (digits > 1 && isnormal(value) && strtod(shorter, NULL) == value) {
        fail_because("%s was written as %s", shorter, out->str);
    }
}

static void numbers_read_back_bit_for_bit_and_are_short(void **unused G_GNUC_UNUSED) {
    assert_written_exactly(0.0);
    assert_written_exactly(-0.0);
    for (int exponent = DBL_MIN_EXP - DBL_MANT_DIG; exponent < DBL_MAX_EXP; exponent++) {
        double powers[] = {ldexp(1, exponent), pow(10, exponent % 30)};
        for (size_t i = 0; i < G_N_ELEMENTS(powers); i++) {
            assert_written_exactly(powers[i]);
            assert_written_exactly(nextafter(powers[i], 0));
            assert_written_exactly(nextafter(powers[i], INFINITY));
        }
    }
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < RANDOM_NUMBERS / 4; i++) {
        double value = ldexp(g_rand_double_range(random, -1, 1), g_rand_int_range(random, -40, 70));
        double scale = pow(10, g_rand_int_range(random, 0, 12));
        assert_written_exactly(value);
        assert_written_exactly((float)value);
        assert_written_exactly(round(value));
        assert_written_exactly(round(value * scale) / scale);
    }
}

static void numbers_are_read_as_strtod_reads_them(void **unused G_GNUC_UNUSED) {
    const char *EDGES[] = {"-0",
                           "-0.000",
                           "1E2",
                           "1e999",
                           "9007199254740993",
                           "9999999999999999999",
                           "18446744073709551616",
                           "0.000000000000000000000000001",
                           "0.0000000000000000000000000001"};
    for (size_t i = 0; i < G_N_ELEMENTS(EDGES); i++) {
        assert_reads_as_strtod(EDGES[i]);
    }
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int i = 0; i < RANDOM_NUMBERS; i++) {
        // Halfway between two doubles, where rounding is hardest, cut off at any length.
        double value = ldexp(g_rand_double_range(random, -1, 1), g_rand_int_range(random, -40, 66));
        long double between = ((long double)value + nextafter(value, 0)) / 2;
        g_autofree char *text = g_strdup_printf("%.*Lf", g_rand_int_range(random, 0, 30), between);
        assert_reads_as_strtod(text);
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
        cmocka_unit_test(the_cursor_finds_the_end_of_any_value),
        cmocka_unit_test(numbers_read_back_bit_for_bit_and_are_short),
        cmocka_unit_test(numbers_are_read_as_strtod_reads_them),
        cmocka_unit_test(the_writer_gives_plain_json),
    };
    return cmocka_run_group_tests(json, NULL, NULL);
}
