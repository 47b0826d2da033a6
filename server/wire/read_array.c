// Array fields: a list of numbers, which becomes an asset, or a slice of an asset.
#include <string.h>
#include <xxhash.h>

#include "base/json_number.h"
#include "wire/read.h"

static const Field ASSET = {"asset", FIELD_TEXT};
static const Field ATTACHMENT = {"attachment", FIELD_BOOLEAN};
static const Field TYPE = {"type", FIELD_CHOICE, .choices = NUMBER_TYPE_NAMES, .required = true};
static const Field OFFSET = {"offset", FIELD_INTEGER, .range = {0, 0x1p53}};
static const Field COUNT = {"count", FIELD_INTEGER, .range = {0, 0x1p53}};
static const FieldTable SLICE = FIELD_TABLE(&ASSET, &ATTACHMENT, &TYPE, &OFFSET, &COUNT);

static bool append_entry(const Field *field, JsonText text, GString *bytes, Error *error) {
    double number = json_read_number(text);
    static const Field ENTRY = {"it"};
    if (field->kind == FIELD_INDICES) {
        if (!(number >= 0 && number <= UINT32_MAX && number == trunc(number))) {
            return wire_refuse(&ENTRY, "a whole number, 0 or more", text, error);
        }
        uint32_t index = (uint32_t)number;
        g_string_append_len(bytes, (const char *)&index, sizeof index);
        return true;
    }
    if (field->kind == FIELD_COLORS && !(number >= 0 && number <= 1)) {
        return wire_refuse(&ENTRY, "from 0 to 1", text, error);
    }
    if (!(fabs(number) <= LIMIT_MAGNITUDE) && !json_is_null(text)) {
        return wire_refuse(&ENTRY, "a number within 1e18 of zero, in a flat list", text, error);
    }
    g_string_append_len(bytes, (const char *)&number, sizeof number);
    return true;
}

static bool read_list(const WireSource *source, const Field *field, JsonText text, Slice *slice,
                      Error *error) {
    *slice =
        (Slice){.type = field->kind == FIELD_INDICES ? NUMBER_U32 : NUMBER_F64, .listed = true};
    g_autoptr(GString) bytes = g_string_new(NULL);
    for (JsonCursor entry = json_cursor(text); json_next(&entry); slice->count++) {
        if (!append_entry(field, entry.value, bytes, error)) {
            error_prefix(error, "entry %zu", slice->count);
            return false;
        }
    }
    AssetContent content = asset_inspect(bytes->str, bytes->len);
    slice->asset = asset_add(source->resources, &content, error);
    return slice->asset != NULL;
}

static Asset *find_bytes(const WireSource *source, const Members *members, Error *error) {
    bool attached = members_get(members, ATTACHMENT.name)->boolean;
    if (attached == members_has(members, ASSET.name)) {
        error_set(error, ERROR_INVALID, "give either asset or \"attachment\": true");
        return NULL;
    }
    if (!attached) {
        return wire_find_asset(source, members_get(members, ASSET.name)->text, error);
    }
    if (!source->attachment) {
        error_set(error, ERROR_INVALID, "this message has no attachment; send it as a binary one");
    }
    return resource_retain(source->attachment);
}

static bool read_slice(const WireSource *source, JsonText text, Slice *slice, Error *error) {
    g_auto(Members) members = {0};
    if (!wire_read_members(source, SLICE, "key", text, &members, error)) {
        return false;
    }
    *slice = (Slice){find_bytes(source, &members, error),
                     (NumberType)members_get(&members, TYPE.name)->choice,
                     (size_t)members_get(&members, OFFSET.name)->number,
                     (size_t)members_get(&members, COUNT.name)->number};
    if (!slice->asset) {
        return false;
    }
    size_t size = g_bytes_get_size(slice->asset->content.bytes), each = number_size(slice->type);
    if (slice->offset > size || slice->count > (size - slice->offset) / each) {
        return fail(error, ERROR_INVALID, "it ends at byte %zu, but there are only %zu",
                    slice->offset + slice->count * each, size);
    }
    if (members_has(&members, COUNT.name)) {
        return true;
    }
    slice->count = (size - slice->offset) / each;
    return (size - slice->offset) % each == 0 ||
           fail(error, ERROR_INVALID, "%zu bytes are not a whole number of %s; give count",
                size - slice->offset, NUMBER_TYPE_NAMES[slice->type]);
}

static bool check_slice(const Field *field, const Slice *slice, Error *error) {
    if (field->kind == FIELD_INDICES && !number_is_integer(slice->type)) {
        return fail(error, ERROR_INVALID, "type must be u32, u16 or u8");
    }
    if (field->kind == FIELD_COLORS && (slice->type == NUMBER_U32 || slice->type == NUMBER_U16)) {
        return fail(error, ERROR_INVALID, "type must be u8, f32 or f64");
    }
    return slice->count % (size_t)field->size == 0 ||
           fail(error, ERROR_INVALID, "there are %zu numbers, but they go in groups of %d",
                slice->count, field->size);
}

static Array *read_array(const WireSource *source, const Field *field, JsonText text,
                         Error *error) {
    if (!json_is_array(text) && !json_is_object(text)) {
        wire_refuse(field, "a flat list of numbers, or {\"asset\", \"type\"}", text, error);
        return NULL;
    }
    Slice slice = {0};
    bool ok = json_is_array(text) ? read_list(source, field, text, &slice, error)
                                  : read_slice(source, text, &slice, error);
    Array *array =
        ok && check_slice(field, &slice, error) ? array_get(source->resources, &slice) : NULL;
    resource_release(slice.asset);
    if (!array) {
        error_prefix(error, "%s", field->name);
    }
    return array;
}

Array *wire_read_array(const WireSource *source, const Field *field, JsonText text, Error *error) {
    RecentArray *recent =
        &source->recent->by_hash[XXH3_64bits(text.start, text.size) % RECENT_ARRAYS];
    if (!recent->array || recent->field != field || recent->text.size != text.size ||
        memcmp(recent->text.start, text.start, text.size) != 0) {
        g_autoptr(GMutexLocker) locked = g_mutex_locker_new(source->lock);
        resource_release(recent->array);
        source->recent->has_any = true;
        *recent = (RecentArray){field, text, read_array(source, field, text, error)};
    }
    return resource_retain(recent->array);
}

void recent_arrays_clear(RecentArrays *recent) {
    for (size_t i = 0; recent->has_any && i < RECENT_ARRAYS; i++) {
        resource_release(recent->by_hash[i].array);
    }
}
