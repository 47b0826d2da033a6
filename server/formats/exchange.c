#include "formats/exchange.h"

#include <errno.h>
#include <unistd.h>

#include "base/json_writer.h"

GBytes *exchange_slice(const cJSON *range, GBytes *attachment) {
    // A member that is absent or no number reads as not-a-number, and fails each comparison.
    double offset = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(range, "offset"));
    double size = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(range, "size"));
    bool inside = offset >= 0 && size >= 0 && offset + size <= (double)g_bytes_get_size(attachment);
    return inside ? g_bytes_new_from_bytes(attachment, (size_t)offset, (size_t)size) : NULL;
}

void exchange_put_range(GString *json, size_t *offset, GBytes *bytes) {
    json_put_number(json, "offset", (double)*offset);
    json_put_number(json, "size", (double)g_bytes_get_size(bytes));
    *offset += g_bytes_get_size(bytes);
}

bool exchange_write(int fd, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(fd, (const char *)data + done, size - done);
        if (written < 0 && errno != EINTR) {
            return false;
        }
        done += MAX(written, 0);
    }
    return true;
}
