#include "cli/commands/sample_columns.h"

#include "lib/util/hash.h"
#include "table/writer.h"
#include "text/json.h"

/* Enough for the widest row and all of framepick's own fields. */
enum { MOST_FIELDS = FP_MAX_COLUMNS + 64 };

typedef struct {
    const fp_sample_settings *settings;
    const fp_inputs *inputs;
    const fp_column_list *named; /* by --fields */
    fp_column_list seen;         /* the fields of the rows so far; without --fields, of the first */
    size_t likely;               /* the place of the next one */
    fp_buffer name;
    uint64_t last_shape;
    bool varies, has_row, has_new;
} search;

static void note_name(search *s, fp_text name) {
    if (fp_column_list_find(&s->seen, name, s->likely++) >= 0)
        return;
    s->has_new = true;
    if ((!s->has_row || s->settings->fields) && s->seen.count < MOST_FIELDS)
        fp_column_list_add(&s->seen, name);
}

static void note_own_fields(search *s, fp_field_set fields) {
    for (fp_field_id field = FP_PATH; field < FP_NO_FIELD; field++) {
        if (!fp_field_is_in(fields, field))
            continue;
        if (field != FP_SAMPLERS_OWN) {
            note_name(s, fp_fields[field].name);
            continue;
        }
        const fp_sampler_field *own = s->settings->plan.sampler->fields;
        for (; own && own->name; own++)
            note_name(s, fp_text_of(own->name));
    }
}

/* A catalog's row has the facts that it has columns for, even where they are empty. */
static fp_field_set facts_of(const search *s, const fp_row *row) {
    if (s->inputs->rows != FP_ROWS_HOLD_FACTS || !row->path.size)
        return FP_ALL_FACTS;
    fp_field_set facts = 0;
    for (fp_field_id fact = FP_FIRST_FACT; fact <= FP_LAST_FACT; fact++)
        if (row->by_field[fact] && row->by_field[fact]->used)
            facts |= fp_field_bit(fact);
    return facts;
}

/* Notes the fields that the row's records would have, in their order. */
static void note_row(search *s, const fp_row *row) {
    const fp_added_fields *added = &s->settings->added;
    bool has_clips = row->by_field[FP_CLIPS] || s->inputs->clips.count || s->inputs->scenes;
    s->likely = 0;
    s->has_new = false;
    note_own_fields(s, fp_field_bit(FP_PATH) | facts_of(s, row) |
                           fp_sampled_fields(s->settings, has_clips));
    for (size_t i = 0; i < row->cells.count; i++) {
        if (row->cells.at[i].used)
            continue;
        s->name.size = 0;
        fp_put_output_name(&s->name, &row->cells.at[i]);
        note_name(s, fp_buffer_text(&s->name));
    }
    for (size_t i = 0; i < added->count; i++)
        note_name(s, fp_fields[added->at[i]].name);
}

static const fp_column *first_unseen(const search *s) {
    for (size_t i = 0; i < s->named->count; i++)
        if (fp_column_list_find(&s->seen, s->named->at[i].name, 0) < 0)
            return &s->named->at[i];
    return NULL;
}

static uint64_t shape_of(const fp_cells *cells) {
    uint64_t shape = 1;
    for (size_t i = 0; i < cells->count; i++)
        shape = XXH3_64bits_withSeed(cells->at[i].name.data, cells->at[i].name.size,
                                     shape + cells->at[i].used);
    return shape;
}

/* Returns whether later rows could still change the answer. */
static bool visit(void *context, const fp_row *row) {
    search *s = context;
    uint64_t shape = shape_of(&row->cells);
    if (shape == s->last_shape)
        return true;
    s->last_shape = shape;
    bool is_first = !s->has_row;
    note_row(s, row);
    s->has_row = true;
    if (!s->varies)
        return false;
    return s->settings->fields ? first_unseen(s) != NULL : is_first || !s->has_new;
}

/* Says "BEFORE"name"AFTER", and returns false. */
static bool fail_on_name(const char *before, fp_text name, const char *after, fp_error *error) {
    fp_buffer quoted = {0};
    fp_put_json_string(&quoted, name);
    fp_error_set(error, FP_FATAL, "%s%s%s", before, fp_buffer_string(&quoted), after);
    fp_buffer_free(&quoted);
    return false;
}

static bool add_named_columns(fp_column_list *columns, const char *names, fp_error *error) {
    fp_text rest = fp_text_of(names);
    for (fp_text name; fp_text_split(&rest, ',', &name);) {
        name = fp_text_trim(name);
        if (fp_column_list_find(columns, name, 0) >= 0)
            return fail_on_name("--fields names ", name, " twice", error);
        fp_column_list_add(columns, name);
    }
    return true;
}

static bool check_named_columns(const search *s, fp_error *error) {
    const fp_column *unseen = first_unseen(s);
    if (!unseen)
        return true;
    fail_on_name("--fields: no record has ", unseen->name, "; there are: ", error);
    for (size_t i = 0; i < s->seen.count; i++)
        fp_error_append(error, "%s%.*s", i ? ", " : "", FP_SHOW(s->seen.at[i].name));
    return false;
}

static void add_main_columns(const fp_sample_settings *settings, fp_column_list *columns) {
    fp_column_list_add(columns, fp_fields[FP_PATH].name);
    fp_column_list_add(columns, fp_fields[settings->plan.sampler ? FP_INDICES : FP_FRAMES].name);
    for (size_t i = 0; i < settings->added.count; i++)
        fp_column_list_add(columns, fp_fields[settings->added.at[i]].name);
}

bool fp_choose_columns(const fp_sample_settings *settings, fp_preview *preview, fp_writer *writer,
                       fp_error *error) {
    if (!settings->fields && writer->format->is_brief)
        add_main_columns(settings, &writer->columns);
    if (!settings->fields && !writer->format->put_header)
        return true;
    if (settings->fields && !add_named_columns(&writer->columns, settings->fields, error))
        return false;

    search s = {.settings = settings,
                .inputs = preview->layout->inputs,
                .named = &writer->columns,
                .varies = fp_preview_varies(preview)};
    bool is_certain = fp_preview_rows(preview, visit, &s) || !s.varies;
    if (!s.has_row)
        note_row(&s, &(fp_row){0});
    fp_buffer_free(&s.name);
    if (!settings->fields) {
        writer->columns = s.seen;
        writer->has_extra = !is_certain;
        return true;
    }
    bool can_check = is_certain && (s.has_row || !s.inputs->list);
    bool ok = !can_check || check_named_columns(&s, error);
    fp_column_list_free(&s.seen);
    return ok;
}
