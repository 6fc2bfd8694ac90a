#include "job/pool/task.h"

#include "dataset/input/wire.h"

bool fp_followers_next(fp_followers *followers, fp_item *item) {
    fp_position ignored;
    if (!fp_wire_continues_group(followers->items, followers->offset))
        return false;
    followers->offset = fp_wire_get(followers->items, followers->offset, item, &ignored);
    return true;
}
