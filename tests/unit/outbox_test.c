// The frames that an outbox makes, read back as RFC 6455 describes them.

#include "unit.h"

#include <string.h>

#include "net/outbox.h"

enum { CAPACITY = 70000 };

// Appends the frame's payload, and returns its first byte.
static int read_frame(const unsigned char **at, GString *payload) {
    int first = *(*at)++;
    size_t size = *(*at)++;
    int length_bytes = size == 126 ? 2 : size == 127 ? 8 : 0;
    for (int i = 0; i < length_bytes; i++) {
        size = (i ? size << 8 : 0) | *(*at)++;
    }
    assert_int_equal(length_bytes, size < 126 ? 0 : size <= 0xFFFF ? 2 : 8);
    g_string_append_len(payload, (const char *)*at, (gssize)size);
    *at += size;
    return first;
}

static void small_messages_share_a_buffer(void **unused G_GNUC_UNUSED) {
    Outbox outbox = {0};
    g_autoptr(GBytes) attachment = g_bytes_new_static("!", 1);
    outbox_push(&outbox, g_string_new("{}"), NULL);
    outbox_push(&outbox, g_string_new("[]"), attachment);
    const char expected[] = "\x81\x02{}\x82\x09\x04\0\0\0[]  !";
    unsigned char buffer[64];
    assert_int_equal(outbox_take(&outbox, buffer, sizeof buffer), sizeof expected - 1);
    assert_memory_equal(buffer, expected, sizeof expected - 1);
    assert_int_equal(outbox.bytes, 0);
}

static void messages_of_any_size_come_whole_and_in_order(void **unused G_GNUC_UNUSED) {
    const size_t SIZES[] = {1, 125, 126, 0xFFFF, 0x10000, CAPACITY - 10, CAPACITY, 300000, 2};
    Outbox outbox = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(SIZES); i++) {
        g_autofree char *text = g_strnfill(SIZES[i], (char)('a' + i));
        outbox_push(&outbox, g_string_new(text), NULL);
    }
    g_autofree unsigned char *buffer = g_malloc(CAPACITY);
    g_autoptr(GString) message = g_string_new(NULL);
    size_t count = 0;
    for (size_t size; (size = outbox_take(&outbox, buffer, CAPACITY)) > 0;) {
        for (const unsigned char *at = buffer; at != buffer + size;) {
            int opcode = message->len == 0, first = read_frame(&at, message);
            assert_int_equal(first & 0x7F, opcode);
            if (first & 0x80) {
                assert_int_equal(strspn(message->str, (char[2]){(char)('a' + count)}),
                                 SIZES[count]);
                assert_int_equal(message->len, SIZES[count++]);
                g_string_truncate(message, 0);
            }
        }
    }
    assert_int_equal(count, G_N_ELEMENTS(SIZES));
}

int main(void) {
    const struct CMUnitTest outbox[] = {
        cmocka_unit_test(small_messages_share_a_buffer),
        cmocka_unit_test(messages_of_any_size_come_whole_and_in_order),
    };
    return cmocka_run_group_tests(outbox, NULL, NULL);
}
