#include "job/pool/task.h"

#include <math.h>

#include "dataset/input/wire.h"

bool fp_followers_next(fp_followers *followers, fp_item *item) {
    fp_position ignored;
    if (!fp_wire_continues_group(followers->items, followers->offset))
        return false;
    followers->offset = fp_wire_get(followers->items, followers->offset, item, &ignored);
    return true;
}

/* A manifest's record says its rate, so a folder in one needs no --frame-folders. */
static fp_ratio frame_rate_of(const fp_parser *parser) {
    enum { MILLION = 1000000 };
    const fp_facts *facts = &parser->row.facts;
    fp_ratio given = parser->layout->inputs->frame_rate;
    if (given.num || !fp_facts_have(facts, FP_FPS))
        return given;
    return (fp_ratio){.num = llrint(facts->of[FP_FPS].real * MILLION), .den = MILLION};
}

fp_source *fp_work_open(fp_work *work, fp_error *error) {
    work->opener->frame_rate = frame_rate_of(work->parser);
    const fp_row *row = &work->parser->row;
    fp_source *source = fp_opener_open(work->opener, row->address, work->item->listed, error);
    if (!source)
        return NULL;
    if (!fp_check_not_output(work->parser->layout, work->opener->file.identity, row->path, error))
        return NULL;
    work->opened = true;
    work->tally->bytes += source->size;
    return source;
}
