#include "table/row_scores.h"

#include "lib/util/limits.h"
#include "table/boxes.h"
#include "table/clips.h"
#include "table/columns.h"
#include "table/row.h"

/* The cell that may hold a score, or NULL. A run that analyses its videos has reserved these names,
 * and ignores the row's old scores. */
static fp_cell *find_candidate(const fp_row *row, fp_field_id field) {
    fp_cell *cell = (fp_cell *)row->by_field[field];
    return cell && !cell->reserved ? cell : NULL;
}

static bool has_candidates(const fp_row *row) {
    for (fp_field_id field = FP_FIRST_SCORE; field <= FP_LAST_SCORE; field++)
        if (find_candidate(row, field))
            return true;
    return find_candidate(row, FP_CLIP_BOX);
}

/* The cell that the row's clips come from by default, or NULL. */
static const fp_cell *find_default_clips(const fp_row *row) {
    for (size_t i = 0; i < row->cells.count; i++)
        if (row->cells.at[i].field == FP_CLIPS)
            return &row->cells.at[i];
    return NULL;
}

/* True if this run's clips are not those that the row's scores belong to. framepick's own rows
 * score the clips in the default column. A user's table without it may score any other. */
static bool samples_other_clips(const fp_inputs *inputs, const fp_row *row) {
    if (inputs->clips.count || inputs->scenes)
        return true;
    if (!inputs->clips_column && !inputs->start_column)
        return false;
    const fp_cell *by_default = find_default_clips(row);
    return by_default ? by_default != row->by_field[FP_CLIPS] : fp_row_is_ours(row);
}

static size_t count_default_clips(fp_parser *parser) {
    const fp_cell *cell = find_default_clips(&parser->row);
    if (!cell)
        return 0;
    fp_error ignored;
    fp_text text = fp_cell_text(cell, &parser->memory);
    if (!fp_clips_parse(text, FP_CLIPS_IN_SECONDS, &parser->replaced_clips, &ignored))
        return 0;
    return parser->replaced_clips.count / 2;
}

static bool read_numbers(const fp_cell *cell, size_t count, fp_reals *numbers) {
    fp_text rest = fp_cell_list(cell);
    numbers->count = 0;
    for (fp_text piece; numbers->count <= count && fp_text_split(&rest, ',', &piece);)
        if (!fp_parse_real(fp_text_trim(piece), FP_APPEND(numbers)))
            return false;
    return numbers->count == count;
}

static bool read_box(const fp_cell *cell, int64_t box[FP_BOX_NUMBERS]) {
    fp_text rest = fp_cell_list(cell), piece;
    for (size_t i = 0; i < FP_BOX_NUMBERS; i++)
        if (!fp_text_split(&rest, ',', &piece) || !fp_parse_int(fp_text_trim(piece), &box[i]))
            return false;
    return !rest.data;
}

static void take(fp_row *row, fp_cell *cell) {
    cell->used = true;
    row->scores.known |= fp_field_bit(cell->field);
}

/* The name is reserved only with --add clip_box, so a run may make other clips beside it. */
static void read_clip_boxes(fp_parser *parser, bool is_stale) {
    fp_row *row = &parser->row;
    fp_cell *cell = find_candidate(row, FP_CLIP_BOX);
    fp_text inside = cell ? fp_cell_list(cell) : (fp_text){0};
    if (!inside.data || !fp_text_starts(fp_text_trim(inside), "["))
        return;
    if (!fp_parse_boxes(fp_cell_text(cell, &parser->memory), &row->scores.boxes))
        return;
    if (row->scores.boxes.count != row->scores.count)
        return;
    if (is_stale || parser->layout->analyses_videos)
        cell->reserved = true;
    else
        take(row, cell);
}

void fp_row_read_scores(fp_parser *parser) {
    fp_row *row = &parser->row;
    if (!has_candidates(row))
        return;
    bool is_stale = samples_other_clips(parser->layout->inputs, row);
    size_t clip_count = is_stale ? count_default_clips(parser) : row->clips->count / 2;
    fp_scores *scores = &row->scores;
    scores->count = FP_MAX(clip_count, 1);

    bool is_scored = false;
    for (fp_score score = 0; score < FP_SCORE_COUNT; score++) {
        fp_cell *cell = find_candidate(row, fp_field_of_score(score));
        if (!cell || !read_numbers(cell, scores->count, &scores->of[score]))
            continue;
        is_scored = true;
        if (is_stale)
            cell->reserved = true;
        else
            take(row, cell);
    }
    read_clip_boxes(parser, is_stale);
    fp_cell *box = find_candidate(row, FP_CONTENT_BOX);
    if (is_scored && box && read_box(box, scores->content_box))
        take(row, box);
}
