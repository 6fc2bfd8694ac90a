#include "lib/parquet/thrift.h"

#include "lib/parquet/spec.h"

enum { MOST_DEPTH = 32, LARGEST_ID = 32767, DOUBLE_SIZE = 8, UUID_SIZE = 16 };

static void fail(fp_thrift *thrift, bool ran_out) {
    if (!thrift->has_failed)
        thrift->ran_out = ran_out;
    thrift->has_failed = true;
    thrift->rest.size = 0;
}

static fp_bytes take_bytes(fp_thrift *thrift, uint64_t size) {
    if (size > thrift->rest.size) {
        fail(thrift, true);
        size = 0;
    }
    fp_bytes taken = {thrift->rest.data, size};
    thrift->rest = fp_bytes_after(thrift->rest, size);
    return taken;
}

static int take_byte(fp_thrift *thrift) {
    fp_bytes byte = take_bytes(thrift, 1);
    return byte.size ? byte.data[0] : 0;
}

static uint64_t take_varint(fp_thrift *thrift) {
    uint64_t value;
    if (fp_take_varint(&thrift->rest, &value))
        return value;
    fail(thrift, thrift->rest.size < FP_LONGEST_VARINT);
    return 0;
}

static bool expect(fp_thrift *thrift, int type, int expected) {
    if (type != expected)
        fail(thrift, false);
    return !thrift->has_failed;
}

bool fp_thrift_next(fp_thrift *thrift, fp_thrift_field *field) {
    int head = take_byte(thrift);
    if (head == FP_THRIFT_STOP)
        return false;
    int step = head / 16;
    int64_t id = step ? field->id + step : fp_from_zigzag(take_varint(thrift));
    if (id < 0 || id > LARGEST_ID)
        fail(thrift, false);
    *field = (fp_thrift_field){.id = (int)id, .type = head % 16};
    return !thrift->has_failed;
}

fp_text fp_thrift_text(fp_thrift *thrift, int type) {
    expect(thrift, type, FP_THRIFT_BINARY);
    return fp_bytes_text(take_bytes(thrift, take_varint(thrift)));
}

/* Every element takes at least a byte. */
static size_t check_count(fp_thrift *thrift, uint64_t count) {
    if (count > thrift->rest.size)
        fail(thrift, true);
    return thrift->has_failed ? 0 : count;
}

static size_t enter_list(fp_thrift *thrift, int *element_type) {
    int head = take_byte(thrift);
    *element_type = head % 16;
    uint64_t count = (uint64_t)head / 16;
    return check_count(thrift, count == FP_THRIFT_LONG_LIST ? take_varint(thrift) : count);
}

size_t fp_thrift_enter_structs(fp_thrift *thrift, int type) {
    int element_type;
    expect(thrift, type, FP_THRIFT_LIST);
    size_t count = enter_list(thrift, &element_type);
    return count && expect(thrift, element_type, FP_THRIFT_STRUCT) ? count : 0;
}

bool fp_thrift_enter_struct(fp_thrift *thrift, int type) {
    return expect(thrift, type, FP_THRIFT_STRUCT);
}

static void skip(fp_thrift *thrift, int type, int depth);

/* A boolean field's value is part of its header, but a boolean in a list or map takes a byte. */
static void skip_element(fp_thrift *thrift, int type, int depth) {
    bool is_boolean = type == FP_THRIFT_TRUE || type == FP_THRIFT_FALSE;
    skip(thrift, is_boolean ? FP_THRIFT_BYTE : type, depth);
}

static void skip_list(fp_thrift *thrift, int depth) {
    int type;
    for (size_t left = enter_list(thrift, &type); left && !thrift->has_failed; left--)
        skip_element(thrift, type, depth);
}

static void skip_map(fp_thrift *thrift, int depth) {
    size_t left = check_count(thrift, take_varint(thrift));
    int types = left ? take_byte(thrift) : 0;
    for (; left && !thrift->has_failed; left--) {
        skip_element(thrift, types / 16, depth);
        skip_element(thrift, types % 16, depth);
    }
}

static void skip(fp_thrift *thrift, int type, int depth) {
    if (depth > MOST_DEPTH) {
        fail(thrift, false);
        return;
    }
    switch (type) {
    case FP_THRIFT_TRUE:
    case FP_THRIFT_FALSE:
        break;
    case FP_THRIFT_BYTE:
        take_byte(thrift);
        break;
    case FP_THRIFT_I16:
    case FP_THRIFT_I32:
    case FP_THRIFT_I64:
        take_varint(thrift);
        break;
    case FP_THRIFT_DOUBLE:
        take_bytes(thrift, DOUBLE_SIZE);
        break;
    case FP_THRIFT_UUID:
        take_bytes(thrift, UUID_SIZE);
        break;
    case FP_THRIFT_BINARY:
        fp_thrift_text(thrift, type);
        break;
    case FP_THRIFT_LIST:
    case FP_THRIFT_SET:
        skip_list(thrift, depth + 1);
        break;
    case FP_THRIFT_MAP:
        skip_map(thrift, depth + 1);
        break;
    case FP_THRIFT_STRUCT:
        for (fp_thrift_field field = {0}; fp_thrift_next(thrift, &field);)
            skip(thrift, field.type, depth + 1);
        break;
    default:
        fail(thrift, false);
    }
}

void fp_thrift_skip(fp_thrift *thrift, int type) {
    skip(thrift, type, 0);
}

void fp_thrift_keep_number(fp_thrift *thrift, fp_thrift_field field, fp_thrift_numbers *numbers) {
    bool is_number = field.type >= FP_THRIFT_TRUE && field.type <= FP_THRIFT_I64;
    if (!is_number || field.id >= FP_THRIFT_IDS) {
        fp_thrift_skip(thrift, field.type);
        return;
    }
    numbers->has[field.id] = true;
    if (field.type <= FP_THRIFT_FALSE)
        numbers->of[field.id] = field.type == FP_THRIFT_TRUE;
    else if (field.type == FP_THRIFT_BYTE)
        numbers->of[field.id] = take_byte(thrift);
    else
        numbers->of[field.id] = fp_from_zigzag(take_varint(thrift));
}

fp_thrift_numbers fp_thrift_read_numbers(fp_thrift *thrift, int type) {
    fp_thrift_numbers numbers = {0};
    fp_thrift_enter_struct(thrift, type);
    for (fp_thrift_field field = {0}; fp_thrift_next(thrift, &field);)
        fp_thrift_keep_number(thrift, field, &numbers);
    return numbers;
}
