#include "base/json_number.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

typedef unsigned __int128 Wide;

enum { MOST_DIGITS = 19, FRACTION_BITS = 52, EXPONENT_BIAS = 1023 };

// All that fit 63 bits. A power of ten is one of these times a power of two, which is free.
static const uint64_t POWERS_OF_FIVE[] = {
    1,
    5,
    25,
    125,
    625,
    3125,
    15625,
    78125,
    390625,
    1953125,
    9765625,
    48828125,
    244140625,
    1220703125,
    6103515625,
    30517578125,
    152587890625,
    762939453125,
    3814697265625,
    19073486328125,
    95367431640625,
    476837158203125,
    2384185791015625,
    11920928955078125,
    59604644775390625,
    298023223876953125,
    1490116119384765625,
    7450580596923828125,
};
enum { MOST_PLACES = G_N_ELEMENTS(POWERS_OF_FIVE) - 1 };

static double power_of_two(int exponent) {
    uint64_t bits = (uint64_t)(exponent + EXPONENT_BIAS) << FRACTION_BITS;
    double power = 0;
    memcpy(&power, &bits, sizeof power);
    return power;
}

static double divide_by_power_of_ten(uint64_t digits, int places) {
    if (digits == 0 || places == 0) {
        return (double)digits;
    }
    uint64_t divisor = POWERS_OF_FIVE[places];
    // This gives the quotient 62 or 63 bits. Its last then stands for any remainder, so that the
    // conversion rounds as the exact quotient would.
    int shift = 62 + __builtin_clzll(digits) - __builtin_clzll(divisor);
    Wide dividend = (Wide)digits << shift;
    uint64_t quotient = (uint64_t)(dividend / divisor);
    quotient |= (Wide)quotient * divisor != dividend;
    return (double)(int64_t)quotient * power_of_two(-shift - places);
}

static const char *take_digits(const char *at, uint64_t *digits) {
    uint64_t number = *digits;
    for (; *at >= '0' && *at <= '9'; at++) {
        number = number * 10 + (uint64_t)(*at - '0');
    }
    *digits = number;
    return at;
}

double json_read_number(JsonText text) {
    if (!json_is_number(text)) {
        return NAN;
    }
    bool negative = *text.start == '-';
    const char *first = text.start + negative;
    uint64_t digits = 0;
    const char *point = take_digits(first, &digits);
    const char *end = *point == '.' ? take_digits(point + 1, &digits) : point;
    ptrdiff_t places = MAX(end - point - 1, 0);
    while (first < end && (*first == '0' || *first == '.')) {
        first++;
    }
    ptrdiff_t count = first < point ? point - first + places : end - first;
    if (end != text.start + text.size || count > MOST_DIGITS || places > MOST_PLACES) {
        return g_ascii_strtod(text.start, NULL);
    }
    double magnitude = divide_by_power_of_ten(digits, (int)places);
    return negative ? -magnitude : magnitude;
}

// The number `digits` / 10^places.
typedef struct {
    uint64_t digits;
    int places;
} Decimal;

// The magnitude must be 1e-7 or more, and not whole.
static Decimal shortest_decimal(double magnitude) {
    uint64_t bits = 0, leading_one = UINT64_C(1) << FRACTION_BITS;
    memcpy(&bits, &magnitude, sizeof bits);
    int exponent = (int)(bits >> FRACTION_BITS) - EXPONENT_BIAS;
    uint64_t quarters = 4 * (bits % leading_one + leading_one);

    // Enough for 17 digits or 18, since 78 / 256 is about the logarithm of 2.
    int places = 26 - (exponent * 78 + 10 * 256) / 256;
    int shift = FRACTION_BITS + 2 - exponent - places;
    Wide scale = POWERS_OF_FIVE[places];
    // Whatever is nearer to it than to its neighbours reads back as it. A tie has more digits than
    // the value itself, so is never chosen. Below a power of two, doubles lie twice as close.
    uint64_t below = (uint64_t)((quarters - (bits % leading_one ? 2 : 1)) * scale >> shift);
    uint64_t highest = (uint64_t)((quarters + 2) * scale >> shift);
    uint64_t twice = (uint64_t)(quarters * scale >> (shift - 1));
    for (; below / 10 < highest / 10; places--) {
        below /= 10;
        highest /= 10;
        twice /= 10;
    }
    return (Decimal){CLAMP((twice + 1) / 2, below + 1, highest), places};
}

static size_t format_decimal(bool negative, Decimal decimal, char *out) {
    // It is filled from the middle leftward, so that the copy can have a fixed size.
    char text[2 * JSON_NUMBER_ROOM] = {0}, *end = text + JSON_NUMBER_ROOM, *at = end;
    uint64_t rest = decimal.digits;
    for (int i = 0; i < decimal.places; i++, rest /= 10) {
        *--at = (char)('0' + rest % 10);
    }
    if (decimal.places > 0) {
        *--at = '.';
    }
    do {
        *--at = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    if (negative) {
        *--at = '-';
    }
    memcpy(out, at, JSON_NUMBER_ROOM);
    return (size_t)(end - at);
}

size_t json_format_number(double value, char out[JSON_NUMBER_ROOM]) {
    double magnitude = fabs(value);
    if (magnitude < 0x1p53 && magnitude == (double)(int64_t)magnitude) {
        return format_decimal(signbit(value), (Decimal){(uint64_t)magnitude, 0}, out);
    }
    if (magnitude < 0x1p53 && magnitude >= 1e-7) {
        return format_decimal(value < 0, shortest_decimal(magnitude), out);
    }
    static const char *const SHORTEST_FIRST[] = {"%.15g", "%.16g", "%.17g"};
    for (size_t i = 0; i < G_N_ELEMENTS(SHORTEST_FIRST); i++) {
        g_ascii_formatd(out, JSON_NUMBER_ROOM, SHORTEST_FIRST[i], value);
        if (g_ascii_strtod(out, NULL) == value) {
            break;
        }
    }
    return strlen(out);
}
