#include "lib/container/matroska/ebml.h"

enum { LONGEST_ID = 4, LONGEST_NUMBER = 8 };

/* Of a number that starts with this byte; above 8 for none. */
static size_t length_of(uint8_t first) {
    return first ? (size_t)__builtin_clz(first) - 23 : LONGEST_NUMBER + 1;
}

static uint64_t all_ones(size_t length) {
    return (UINT64_C(1) << 7 * length) - 1;
}

uint64_t fp_ebml_unsigned(fp_bytes body) {
    if (body.size > LONGEST_NUMBER)
        return UINT64_MAX;
    uint64_t number = 0;
    for (size_t i = 0; i < body.size; i++)
        number = number << 8 | body.data[i];
    return number;
}

bool fp_ebml_take_number(fp_bytes *rest, uint64_t *number) {
    size_t length = rest->size ? length_of(rest->data[0]) : SIZE_MAX;
    if (length > LONGEST_NUMBER || length > rest->size)
        return false;
    *number = fp_ebml_unsigned((fp_bytes){rest->data, length}) & all_ones(length);
    *rest = fp_bytes_after(*rest, length);
    return true;
}

fp_ending fp_element_read(fp_bytes bytes, int64_t position, fp_element *element) {
    if (!bytes.size)
        return FP_END_CUT;
    size_t id_length = length_of(bytes.data[0]);
    if (id_length > LONGEST_ID)
        return FP_END_DAMAGED;
    fp_bytes rest = fp_bytes_after(bytes, id_length);
    if (rest.size && !rest.data[0])
        return FP_END_DAMAGED;
    uint64_t size;
    if (!fp_ebml_take_number(&rest, &size))
        return FP_END_CUT;
    size_t length = bytes.size - rest.size;
    element->id = (uint32_t)fp_ebml_unsigned((fp_bytes){bytes.data, id_length});
    element->body = position + (int64_t)length;
    element->size = size == all_ones(length - id_length) ? FP_UNKNOWN_SIZE : (int64_t)size;
    return FP_END_WHOLE;
}

bool fp_child_next(fp_bytes *rest, fp_child *child) {
    fp_element element;
    if (fp_element_read(*rest, 0, &element) != FP_END_WHOLE || element.size == FP_UNKNOWN_SIZE)
        return false;
    if (element.size > (int64_t)rest->size - element.body)
        return false;
    *child = (fp_child){element.id, {rest->data + element.body, (size_t)element.size}};
    *rest = fp_bytes_after(*rest, (size_t)(element.body + element.size));
    return true;
}
