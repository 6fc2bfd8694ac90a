#include "text/real.h"

#include <stdio.h>
#include <stdlib.h>

#include "lib/util/number.h"

/* A dataset has few distinct rates, and the C library takes longer over one than the rest of a
 * catalog row takes, so both directions remember their latest answers. */
typedef struct {
    double value;
    uint8_t size;
    char text[31];
} spelling;

enum { REMEMBERED_BITS = 6 };

static spelling *slot_for(spelling *slots, uint64_t key) {
    return &slots[key * 0x9e3779b97f4a7c15 >> (64 - REMEMBERED_BITS)];
}

void fp_put_real(fp_buffer *out, double value) {
    static _Thread_local spelling remembered[1 << REMEMBERED_BITS];
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    spelling *slot = slot_for(remembered, bits);
    if (!slot->size || slot->value != value) {
        int size = 0;
        for (int digits = 15; digits <= 17; digits++) {
            size = snprintf(slot->text, sizeof slot->text, "%.*g", digits, value);
            if (strtod(slot->text, NULL) == value)
                break;
        }
        if (!strpbrk(slot->text, ".e")) {
            slot->text[size++] = '.';
            slot->text[size++] = '0';
        }
        slot->value = value;
        slot->size = (uint8_t)size;
    }
    fp_put(out, slot->text, slot->size);
}

bool fp_parse_repeated_real(fp_text text, double *value) {
    enum { SHORTEST_SLOW = 16 };
    static _Thread_local spelling remembered[1 << REMEMBERED_BITS];
    if (text.size < SHORTEST_SLOW || text.size > sizeof remembered->text)
        return fp_parse_real(text, value);
    uint64_t key;
    memcpy(&key, text.data, sizeof key);
    spelling *slot = slot_for(remembered, key);
    if (!fp_text_equal(text, (fp_text){slot->text, slot->size})) {
        if (!fp_parse_real(text, value))
            return false;
        memcpy(slot->text, text.data, text.size);
        slot->size = (uint8_t)text.size;
        slot->value = *value;
    }
    *value = slot->value;
    return true;
}
