#include "formats/reader/xyz_row.h"

#include <string.h>

enum { EXACT_DIGITS = 15, LONGEST_NUMBER = 64 };

static bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static bool ends_line(const char *at) {
    return *at == '\0' || *at == '#' || (at[0] == '/' && at[1] == '/');
}

static bool ends_field(XyzDialect dialect, const char *at) {
    return *at == dialect.separator || ends_line(at) ||
           (dialect.separator == ' ' && is_blank(*at)) ||
           (dialect.separator == '\0' && (is_blank(*at) || *at == ','));
}

static const char *past_padding(XyzDialect dialect, const char *at) {
    while (*at == ' ' || (*at == '\t' && dialect.separator != '\t')) {
        at++;
    }
    return at;
}

// Nearly every number is short and plain, and strtod would take most of the time. The digits and
// the power of ten are both exact here, so their quotient is rounded just as strtod's answer is.
static const char *read_plain(XyzDialect dialect, const char *at, double *value) {
    static const double POWERS[EXACT_DIGITS + 1] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    bool is_negative = *at == '-', has_mark = false;
    uint64_t digits = 0;
    size_t count = 0, decimals = 0;
    for (at += is_negative;; at++) {
        if (*at >= '0' && *at <= '9') {
            digits = digits * 10 + (uint64_t)(*at - '0');
            count++;
            decimals += has_mark;
        } else if (*at == dialect.decimal_mark && *at != dialect.separator && !has_mark) {
            has_mark = true;
        } else {
            break;
        }
    }
    if (count == 0 || count > EXACT_DIGITS || (has_mark && !decimals) || !ends_field(dialect, at)) {
        return NULL;
    }
    *value = (is_negative ? -1 : 1) * (double)digits / POWERS[decimals];
    return at;
}

// Whether the character at `at` stands between thousands, as spreadsheets show them.
static bool groups_digits(XyzDialect dialect, const char *field, const char *at) {
    bool is_mark = *at == '\'' || (*at == ' ' && dialect.separator != ',') ||
                   *at == (dialect.decimal_mark == ',' ? '.' : ',');
    return is_mark && at > field && g_ascii_isdigit(at[-1]) && strspn(at + 1, "0123456789") == 3 &&
           !memchr(field, dialect.decimal_mark, (size_t)(at - field));
}

static bool read_unusual(XyzDialect dialect, const char *start, const char *end, XyzRow *row) {
    static const char MINUS[] = "\u2212";
    char text[LONGEST_NUMBER + 1], *parsed = NULL;
    size_t length = 0;
    bool is_grouped = false;
    if (end - start > LONGEST_NUMBER || end[-1] == ',') {
        return false;
    }
    for (const char *at = start; at < end; at++) {
        if (groups_digits(dialect, start, at)) {
            is_grouped = true;
        } else if (*at == '.' && dialect.decimal_mark != '.') {
            return false;
        } else if (strncmp(at, MINUS, sizeof MINUS - 1) == 0) {
            text[length++] = '-';
            at += sizeof MINUS - 2;
        } else {
            // Fortran writes D for the exponent of a double.
            text[length++] = *at == dialect.decimal_mark ? '.' : *at == 'D' ? 'E' : *at;
        }
    }
    text[length] = '\0';
    row->values[row->count] = g_ascii_strtod(text, &parsed);
    row->grouped_count += is_grouped;
    return *parsed == '\0';
}

// Returns where it ends.
static const char *read_field(XyzDialect dialect, const char *start, XyzRow *row) {
    uint32_t bit = UINT32_C(1) << row->count;
    const char *next = read_plain(dialect, start, &row->values[row->count]);
    if (next) {
        row->numbers |= bit;
        return next;
    }
    const char *quote = *start == '"' ? strchr(start + 1, '"') : NULL;
    for (next = quote ? quote : start; !ends_field(dialect, next); next++) {
    }
    const char *end = next;
    while (start < end && (is_blank(*start) || *start == '"')) {
        start++;
    }
    while (start < end && (is_blank(end[-1]) || end[-1] == '"')) {
        end--;
    }
    if (start < end) {
        *(read_unusual(dialect, start, end, row) ? &row->numbers : &row->words) |= bit;
    }
    return next;
}

void xyz_row_read(XyzDialect dialect, const char *line, XyzRow *row) {
    char separator = dialect.separator ? dialect.separator : ',';
    row->count = row->grouped_count = row->numbers = row->words = 0;
    for (const char *at = line; row->count < XYZ_MOST_COLUMNS && !ends_line(at); row->count++) {
        at = past_padding(dialect, read_field(dialect, at, row));
        at = past_padding(dialect, at + (*at == separator));
    }
}

int xyz_row_find_triple(const XyzRow *row) {
    return g_bit_nth_lsf(row->numbers & row->numbers >> 1 & row->numbers >> 2, -1);
}

typedef struct {
    size_t rows, words, grouped; // the last two within those rows
} Score;

static Score score_of(XyzDialect dialect, const GPtrArray *lines) {
    Score score = {0};
    for (size_t i = 0; i < lines->len; i++) {
        XyzRow row;
        xyz_row_read(dialect, lines->pdata[i], &row);
        if (xyz_row_find_triple(&row) >= 0) {
            score.rows++;
            score.words += (size_t)__builtin_popcount(row.words);
            score.grouped += row.grouped_count;
        }
    }
    return score;
}

// Three whole numbers, such as a colour's, pass under either decimal mark, so the other columns
// decide. 1,234 is a fraction, unless another number shows that the comma groups digits.
static bool beats(Score score, Score best, bool is_same_separator) {
    if (score.rows != best.rows) {
        return score.rows > best.rows;
    }
    if (score.words != best.words) {
        return score.words < best.words && (is_same_separator || score.words == 0);
    }
    return is_same_separator && score.grouped < best.grouped;
}

bool xyz_dialect_choose(const GPtrArray *lines, XyzDialect *dialect) {
    static const XyzDialect DIALECTS[] = {{';', '.'},  {';', ','}, {'|', '.'}, {'\t', '.'},
                                          {'\t', ','}, {' ', '.'}, {' ', ','}, {',', '.'},
                                          {',', ','},  {'\0', '.'}};
    Score best = {0};
    *dialect = DIALECTS[0];
    for (size_t i = 0; i < G_N_ELEMENTS(DIALECTS); i++) {
        Score score = score_of(DIALECTS[i], lines);
        if (score.rows > 0 && beats(score, best, DIALECTS[i].separator == dialect->separator)) {
            best = score;
            *dialect = DIALECTS[i];
        }
    }
    return best.rows > 0;
}
