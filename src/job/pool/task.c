#include "job/pool/task.h"

#include "job/input/wire.h"

bool fp_followers_next(fp_followers *followers, fp_item *item) {
    fp_position ignored;
    if (!fp_wire_continues_group(followers->items, followers->offset))
        return false;
    followers->offset = fp_wire_get(followers->items, followers->offset, item, &ignored);
    return true;
}

fp_source *fp_work_open(fp_work *work, fp_error *error) {
    const fp_item *item = work->item;
    fp_text path = work->parser->row.path;
    fp_member place = {.offset = item->member_offset, .size = item->member_size};
    fp_source *source = fp_opener_open(work->opener, path, place.offset ? &place : NULL, error);
    if (!source)
        return NULL;
    fp_identity identity = work->opener->file.identity;
    if (fp_same_file(identity, work->outputs[0]) || fp_same_file(identity, work->outputs[1])) {
        fp_error_set(error, FP_FATAL, "%.*s is both an input and an output", FP_SHOW(path));
        return NULL;
    }
    work->opened = true;
    work->tally->bytes += source->size;
    return source;
}
