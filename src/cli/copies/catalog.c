#include "cli/copies/catalog.h"

#include <stdlib.h>

#include "table/boxes.h"
#include "table/sidecars.h"

#define SOURCE_PREFIX "source_"

/* The fields that name a copy's source. Then come those of --add, which describe the source's file
 * and would be wrong for a copy. */
static const char *const source_names[] = {
    SOURCE_PREFIX "path",       SOURCE_PREFIX "start",        SOURCE_PREFIX "end",
    SOURCE_PREFIX "indices",    SOURCE_PREFIX "slow_reason",  SOURCE_PREFIX "bytes",
    SOURCE_PREFIX "start_time", SOURCE_PREFIX "pixel_aspect", SOURCE_PREFIX "aspect",
    SOURCE_PREFIX "has_audio",  SOURCE_PREFIX "version",      SOURCE_PREFIX "probed_with"};
enum { SOURCE_PATH, SOURCE_START, SOURCE_END, SOURCE_INDICES, FIRST_ADDED };

/* From a row to its copies --------------------------------------------------------------------- */

static bool read_indices(fp_copy_catalog *catalog, fp_parser *parser, fp_error *error) {
    const fp_cell *cell = parser->row.by_field[FP_INDICES];
    catalog->indices.count = parser->scratch.size = 0;
    if (!cell || fp_is_missing_value(cell->value))
        return true;
    if (!fp_cell_ints(cell, &parser->scratch, &catalog->indices, error))
        return false;
    return catalog->indices.count || fp_fail(error, FP_BAD_ROW, "its list of indices is empty");
}

/* Leaves out the columns that a copy's own fields replace, or that number the source's frames. */
static void drop_source_fields(fp_row *row) {
    fp_field_set replaced = 0;
    if (fp_facts_have(&row->facts, FP_FRAMES))
        replaced |= row->facts.known;
    if (fp_row_is_ours(row))
        replaced |= FP_ALL_FACTS | FP_SAMPLED_FIELDS | fp_field_bit(FP_CLIP_NUMBER);
    for (fp_cell *cell = row->cells.at; cell < row->cells.at + row->cells.count; cell++) {
        if (fp_field_is_in(FP_ALL_FACTS, cell->field))
            cell->used = false;
        cell->used |= fp_field_is_in(replaced, cell->field);
    }
}

static bool filter_fields(fp_copy_catalog *catalog, fp_parser *parser, fp_error *error) {
    if (!parser->layout->filter.count)
        return true;
    fp_record_clear(&catalog->record);
    fp_record_of_row(&catalog->record, &parser->row, &catalog->indices);
    return fp_filter_record(&parser->filtering, ~fp_field_bit(FP_PATH), &catalog->record, error);
}

bool fp_read_source_row(fp_copy_catalog *catalog, fp_parser *parser, fp_error *error) {
    const fp_inputs *inputs = parser->layout->inputs;
    if (!read_indices(catalog, parser, error) || !filter_fields(catalog, parser, error))
        return false;
    if (catalog->indices.count && (inputs->clips.count || inputs->scenes))
        return fp_fail(error, FP_BAD_ROW, "it has indices, which --clips and --scenes cannot cut");
    if (inputs->scenes && !fp_scenes_attach(parser, error))
        return false;
    drop_source_fields(&parser->row);
    if (!fp_read_clip_lists(&parser->lists, inputs, &parser->row, error))
        return false;
    if (!fp_check_clip_lists(&parser->lists, inputs, &parser->row, error))
        return false;
    return fp_filter_row(&parser->filtering, error);
}

static void free_names(fp_copies *copies) {
    for (size_t i = 0; i < copies->count; i++)
        free(copies->at[i].name);
    copies->count = 0;
}

static fp_range range_of(const fp_ints *indices) {
    fp_range range = {.start = INT64_MAX};
    for (size_t i = 0; i < indices->count; i++) {
        range.start = FP_MIN(range.start, indices->at[i]);
        range.end = FP_MAX(range.end, indices->at[i] + 1);
    }
    return range;
}

static bool add_copy(fp_copy_catalog *catalog, const fp_row *row, fp_copy copy, fp_error *error) {
    bool has_own_box = !copy.indices && fp_scores_have(&row->scores, FP_CLIP_BOX);
    if (catalog->crops_bars && has_own_box)
        copy.box = row->scores.boxes.at[copy.clip];
    else if (catalog->crops_bars && !fp_box_of_row(row, &copy.box, error))
        return false;
    *(fp_copy *)FP_APPEND(&catalog->copies) = copy;
    return true;
}

static bool add_clips(fp_copy_catalog *catalog, fp_parser *parser, fp_error *error) {
    const fp_ranges *clips = &catalog->clips;
    for (size_t clip = 0; clip < clips->count; clip++) {
        fp_copy copy = {.range = clips->at[clip], .clip = clip};
        if (fp_filter_clip(&parser->filtering, &parser->row.scores, clip, clip, error)) {
            if (!add_copy(catalog, &parser->row, copy, error))
                return false;
        } else if (error->cause != FP_FILTERED) {
            return false;
        }
    }
    return catalog->copies.count || fp_fail_on_last_clip(clips->count, error);
}

bool fp_find_copies(fp_copy_catalog *catalog, fp_parser *parser, const fp_count *source,
                    fp_error *error) {
    const fp_row *row = &parser->row;
    free_names(&catalog->copies);
    if (catalog->indices.count) {
        fp_copy copy = {.range = range_of(&catalog->indices), .indices = &catalog->indices};
        return add_copy(catalog, row, copy, error);
    }
    if (!fp_clips_resolve(row->clips, source->info.frames, &source->timeline, &catalog->clips,
                          error))
        return false;
    if (!catalog->clips.count)
        *(fp_range *)FP_APPEND(&catalog->clips) = (fp_range){0, source->info.frames};
    return add_clips(catalog, parser, error);
}

/* From a copy to its record -------------------------------------------------------------------- */

/* Gives the source's fields of --add their new names, and moves other columns out of the way. */
static void rename_columns(fp_row *row) {
    for (fp_cell *cell = row->cells.at; cell < row->cells.at + row->cells.count; cell++) {
        for (size_t i = 0; i < FP_COUNT(source_names); i++) {
            fp_text name = fp_text_of(source_names[i]);
            fp_text field = fp_text_after(name, strlen(SOURCE_PREFIX));
            if (fp_text_alike(cell->name, name))
                cell->reserved = true;
            else if (i >= FIRST_ADDED && fp_row_is_ours(row) && fp_text_alike(cell->name, field))
                cell->name = name;
        }
    }
    /* A box that cannot be moved into the copy's pixels must not pass for one that was. */
    const fp_field_id boxes[] = {FP_CONTENT_BOX, FP_CLIP_BOX};
    for (size_t i = 0; i < FP_COUNT(boxes); i++)
        if (row->by_field[boxes[i]] && fp_cell_list(row->by_field[boxes[i]]).data)
            ((fp_cell *)row->by_field[boxes[i]])->reserved = true;
    fp_columns_prefix(&row->cells);
}

/* The boxes of a record, in the copy's pixels. */
typedef struct {
    int64_t content[FP_BOX_NUMBERS];
    fp_rect clip;
} shaped_boxes;

/* A record that joins several clips gives one copy, which has the scores of them all. */
static size_t count_clips_of(const fp_copy *copy, const fp_row *row) {
    return copy->indices ? FP_MAX(row->clips->count / 2, 1) : 1;
}

static void add_scores(fp_record *record, const fp_copy *copy, const fp_row *row,
                       shaped_boxes *boxes) {
    const fp_scores *scores = &row->scores;
    for (fp_field_id field = FP_FIRST_SCORE; field <= FP_LAST_SCORE; field++)
        if (fp_scores_have(scores, field))
            fp_record_add(record, field,
                          fp_scores_value(scores, field, copy->clip, count_clips_of(copy, row)));

    fp_rect box;
    if (fp_scores_have(scores, FP_CONTENT_BOX) &&
        fp_box_of_cell(row->by_field[FP_CONTENT_BOX], &box)) {
        box = fp_shaped_box(&copy->geometry, box);
        const int64_t sides[] = {box.left, box.top, box.width, box.height};
        memcpy(boxes->content, sides, sizeof sides);
        fp_record_add(record, FP_CONTENT_BOX,
                      fp_list_value(FP_TYPE_INT_LIST, boxes->content, FP_BOX_NUMBERS));
    }
    if (!fp_scores_have(scores, FP_CLIP_BOX))
        return;
    box = scores->boxes.at[copy->clip];
    if (copy->indices)
        fp_box_of_cell(row->by_field[FP_CLIP_BOX], &box);
    boxes->clip = fp_shaped_box(&copy->geometry, box);
    fp_record_add(record, FP_CLIP_BOX, fp_list_value(FP_TYPE_BOX_LIST, &boxes->clip, 1));
}

static void add_source_field(fp_record *record, size_t name, fp_value value) {
    fp_record_append(record, fp_text_of(source_names[name]), true, value);
}

static void add_source(fp_record *record, const fp_copy *copy, const fp_row *row) {
    add_source_field(record, SOURCE_PATH, fp_text_value(row->path));
    add_source_field(record, SOURCE_START, fp_int_value(copy->range.start));
    add_source_field(record, SOURCE_END, fp_int_value(copy->range.end));
    if (copy->indices)
        add_source_field(record, SOURCE_INDICES,
                         fp_list_value(FP_TYPE_INT_LIST, copy->indices->at, copy->indices->count));
}

static fp_entry_choice choose_entries(fp_ints *origins, const fp_copy *copy, const fp_row *row) {
    size_t count = count_clips_of(copy, row);
    for (origins->count = 0; origins->count < count;)
        fp_ints_add(origins, (int64_t)(copy->clip + origins->count));
    return (fp_entry_choice){.origins = origins->at, .count = count, .is_single = count == 1};
}

bool fp_put_copy_record(fp_copy_catalog *catalog, fp_parser *parser, const fp_copy *copy,
                        fp_text path, const fp_video_info *facts, fp_buffer *out, fp_error *error) {
    fp_record *record = &catalog->record;
    fp_row *row = &parser->row;
    if (copy == catalog->copies.at)
        rename_columns(row);
    fp_facts of_copy;
    shaped_boxes boxes;
    fp_facts_of_video(facts, &of_copy);
    fp_record_clear(record);
    fp_record_add_facts(record, path, &of_copy);
    add_scores(record, copy, row, &boxes);
    add_source(record, copy, row);
    fp_entry_choice entries = choose_entries(&catalog->origins, copy, row);
    if (!fp_record_add_entries(record, &row->cells, &parser->lists, entries, error))
        return false;
    fp_put_json_record(out, record);
    fp_put_char(out, '\n');
    return true;
}

void fp_copy_catalog_free(fp_copy_catalog *catalog) {
    free_names(&catalog->copies);
    free(catalog->copies.at);
    free(catalog->clips.at);
    fp_ints_free(&catalog->indices);
    fp_ints_free(&catalog->origins);
    fp_record_free(&catalog->record);
}
