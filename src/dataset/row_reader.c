#include "dataset/row_reader.h"

#include <math.h>

#include "table/parser.h"

bool fp_read_row(fp_row_reader *reader, const fp_item *item, fp_error *error) {
    reader->item = item;
    reader->reached_video = false;
    reader->video_bytes = 0;
    return fp_parse_item(&reader->parser, item, error);
}

/* The rate for a folder of images. A manifest's record has fps, so it needs no --frame-folders. */
static fp_ratio frame_rate_of(const fp_layout *layout, const fp_facts *facts) {
    enum { MILLION = 1000000 };
    fp_ratio given = layout->inputs->frame_rate;
    if (given.num || !fp_facts_have(facts, FP_FPS))
        return given;
    return (fp_ratio){.num = llrint(facts->of[FP_FPS].real * MILLION), .den = MILLION};
}

fp_source *fp_open_video_of(fp_row_reader *reader, const fp_row *row, const fp_item *item,
                            fp_error *error) {
    fp_opener *opener = &reader->opener;
    opener->frame_rate = frame_rate_of(reader->parser.layout, &row->facts);
    fp_source *source = fp_opener_open(opener, row->address, item->listed, error);
    if (!source)
        return NULL;
    if (!fp_check_not_output(reader->parser.layout, opener->file.identity, row->path, error))
        return NULL;
    reader->reached_video = true;
    reader->video_bytes = source->size;
    return source;
}

void fp_excuse_unwanted_row(fp_row_reader *reader, fp_error *error) {
    if (error->cause != FP_FILTERED && error->cause != FP_FATAL)
        fp_filter_failed_row(&reader->parser.filtering, error);
}

void fp_row_reader_free(fp_row_reader *reader) {
    fp_parser_free(&reader->parser);
    fp_opener_free(&reader->opener);
}
