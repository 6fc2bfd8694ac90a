#include "dataset/columns.h"

#include "lib/util/hash.h"
#include "table/format.h"
#include "text/json.h"

/* Enough for the widest row and all of framepick's own fields. */
enum { MOST_FIELDS = FP_MAX_COLUMNS + 64 };

/* A pass over the first rows, which collects the names of their records' fields. */
typedef struct {
    const fp_sample_settings *settings;
    const fp_inputs *inputs;
    const fp_names *names;
    const fp_column_list *named; /* the names of --fields or --where that must be found, or NULL */
    const char *unseen_message;  /* what goes before a name that is not found */
    bool is_for_filter; /* --where takes any letter case, and columns that records leave out */
    bool is_one_table;  /* the list has a header or a schema */
    bool varies;        /* rows may differ in their columns */

    fp_column_list seen; /* the fields of all rows so far; without `named`, of the first row only */
    size_t likely;       /* where in `seen` the next name probably is */
    bool has_row;        /* some row has been seen */
    bool has_new;        /* the latest row has a field that was not in `seen` */
    uint64_t last_shape; /* a hash of the latest row's column names */
    fp_buffer name;
} search;

static void note_name(search *s, fp_text name) {
    if (fp_column_list_find(&s->seen, name, s->likely++) >= 0)
        return;
    s->has_new = true;
    if ((!s->has_row || s->named) && s->seen.count < MOST_FIELDS)
        fp_column_list_add(&s->seen, name);
}

static void note_cell(search *s, const fp_cell *cell) {
    s->name.size = 0;
    fp_put_output_name(&s->name, cell);
    note_name(s, fp_buffer_text(&s->name));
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

/* For a manifest's row that is taken as it is, as a Python dataset without a sampler does. */
static void note_record(search *s, const fp_row *row) {
    note_name(s, fp_fields[FP_PATH].name);
    for (const fp_cell *cell = row->cells.at; cell < row->cells.at + row->cells.count; cell++) {
        bool has_own_name = cell->reserved && cell->field != FP_SAMPLERS_OWN;
        note_name(s, has_own_name ? fp_fields[cell->field].name : cell->name);
    }
}

/* Notes the fields that the row's records would have, in their order. */
static void note_row(search *s, const fp_row *row) {
    if (s->inputs->rows == FP_ROWS_ARE_RECORDS) {
        note_record(s, row);
        return;
    }
    const fp_added_fields *added = &s->settings->added;
    const fp_analysis_settings *analysis = &s->settings->analysis;
    bool has_clips = row->by_field[FP_CLIPS] || s->inputs->clips.count || s->inputs->scenes ||
                     s->inputs->start_column || fp_analysis_splits(analysis);
    fp_field_set scores = analysis->gives_scores ? FP_SCORED_FIELDS : row->scores.known;
    scores |= added->set & fp_field_bit(FP_CLIP_BOX);
    s->likely = 0;
    s->has_new = false;
    note_own_fields(s, fp_field_bit(FP_PATH) | facts_of(s, row) |
                           fp_sampled_fields(s->settings, has_clips) | scores);
    for (size_t i = 0; i < row->cells.count; i++) {
        if (row->cells.at[i].used && (!s->is_for_filter || row->cells.at[i].reserved))
            continue;
        note_cell(s, &row->cells.at[i]);
    }
    for (size_t i = 0; i < s->inputs->sidecars.count; i++) {
        fp_cell sidecar = {.name = s->inputs->sidecars.at[i]};
        fp_names_classify(s->names, &sidecar);
        sidecar.prefixes = sidecar.reserved;
        note_cell(s, &sidecar);
    }
    for (size_t i = 0; i < added->count; i++)
        note_name(s, fp_fields[added->at[i]].name);
}

static bool has_seen(const search *s, fp_text name) {
    for (size_t i = 0; s->is_for_filter && i < s->seen.count; i++)
        if (fp_text_alike(name, s->seen.at[i].name))
            return true;
    return fp_column_list_find(&s->seen, name, 0) >= 0;
}

static const fp_column *first_unseen(const search *s) {
    for (size_t i = 0; i < s->named->count; i++)
        if (!has_seen(s, s->named->at[i].name))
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
    s->varies |= row->has_own_path && !s->is_one_table; /* the list may name more Parquet files */
    if (!s->varies)
        return false;
    return s->named ? first_unseen(s) != NULL : is_first || !s->has_new;
}

/* The message is `before`, the name in quotes, and `after`. */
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

static search start_search(const fp_sample_settings *settings, const fp_row_preview *preview) {
    return (search){.settings = settings,
                    .unseen_message = "--fields: no record has ",
                    .inputs = preview->layout->inputs,
                    .names = &preview->layout->names,
                    .is_one_table = preview->list && preview->list->format->has_columns,
                    .varies = fp_preview_varies(preview)};
}

/* Returns true if the result is certain: no row that was left unseen can have other fields. */
static bool run_search(search *s, fp_row_preview *preview, fp_row_visitor *visitor) {
    bool saw_all = fp_preview_rows(preview, s->is_for_filter, visitor, s);
    if (!s->has_row)
        note_row(s, &(fp_row){0});
    fp_buffer_free(&s->name);
    return saw_all || !s->varies;
}

static void explain_unseen(const search *s, fp_text name, fp_error *error) {
    fp_cell named = {.name = name};
    fp_names_classify(s->names, &named);
    fail_on_name(s->unseen_message, name, "", error);
    if (fp_field_is_in(FP_SCORED_FIELDS, named.field))
        fp_error_append(error, " for the clips of this run: %s", FP_SCORES_ADVICE);
    for (fp_field_id field = FP_CLIP_BOX; field < FP_PROBED_WITH; field++)
        if (fp_field_may_be_added(field) && fp_text_alike(name, fp_fields[field].name))
            fp_error_append(error, ": --add %s gives it, which for a catalog goes to probe",
                            fp_fields[field].name.data);
    fp_error_append(error, "; there are: ");
    for (size_t i = 0; i < s->seen.count; i++)
        fp_error_append(error, "%s%.*s", i ? ", " : "", FP_SHOW(s->seen.at[i].name));
}

/* Fails if a name is in no row. If no row could be read at all, it passes: the run will say why. */
static bool check_named_columns(search *s, fp_row_preview *preview, fp_error *error) {
    bool is_certain = run_search(s, preview, visit) || s->is_for_filter;
    /* A Parquet row lacks the facts that are null in it, which later rows may have. */
    const fp_cells *header = &preview->layout->header;
    for (size_t i = 0; s->is_for_filter && i < header->count; i++)
        if (fp_field_is_in(FP_ALL_FACTS, header->at[i].field))
            note_name(s, header->at[i].name);
    bool has_rows = s->inputs->list || fp_paths_may_hold_rows(s->inputs);
    const fp_column *unseen = is_certain && (s->has_row || !has_rows) ? first_unseen(s) : NULL;
    if (unseen)
        explain_unseen(s, unseen->name, error);
    fp_column_list_free(&s->seen);
    return !unseen;
}

/* Fails unless each name is that of a row's column or a record's field. It frees the names. */
static bool check_input_names(const fp_sample_settings *settings, fp_row_preview *preview,
                              fp_column_list *named, const char *unseen_message, fp_error *error) {
    search s = start_search(settings, preview);
    s.named = named;
    s.unseen_message = unseen_message;
    s.is_for_filter = true;
    bool ok = !named->count || check_named_columns(&s, preview, error);
    fp_column_list_free(named);
    return ok;
}

static bool has_name(const fp_sample_settings *settings, fp_row_preview *preview, fp_text name) {
    fp_column_list named = {0};
    fp_error ignored;
    fp_column_list_add(&named, name);
    return check_input_names(settings, preview, &named, "", &ignored);
}

/* a~b=1 looks for "b=1" in the column a, unless there is only a column called a~b. */
static void settle_tilde(const fp_sample_settings *settings, fp_row_preview *preview,
                         fp_comparison *comparison) {
    fp_comparison other;
    if (!fp_read_tilde_as_name(comparison, &other) || has_name(settings, preview, comparison->name))
        return;
    if (has_name(settings, preview, other.name))
        *comparison = other;
}

/* Any other text would be in no video's warnings, and so !~ would drop nothing. */
static bool check_warning_name(const fp_comparison *comparison, fp_error *error) {
    if (comparison->field != FP_WARNINGS || !comparison->searches)
        return true;
    fp_text value = comparison->value;
    for (unsigned bit = 1; fp_warning_name(bit); bit <<= 1)
        if (memmem(fp_warning_name(bit), strlen(fp_warning_name(bit)), value.data, value.size))
            return true;
    return fp_fatal(error, "--where %s: no warning's name has '%.*s'; repeat --where for several",
                    comparison->text, FP_SHOW(value));
}

bool fp_check_filter_fields(const fp_sample_settings *settings, fp_row_preview *preview,
                            fp_error *error) {
    fp_filter *filter = &preview->layout->filter;
    fp_column_list named = {0};
    for (size_t i = 0; i < filter->count; i++) {
        if (!check_warning_name(&filter->at[i], error)) {
            fp_column_list_free(&named);
            return false;
        }
        settle_tilde(settings, preview, &filter->at[i]);
        fp_column_list_add(&named, filter->at[i].name);
    }
    if (!check_input_names(settings, preview, &named, "--where: no row or record has ", error))
        return false;

    const fp_column_names *per_clip = &preview->layout->inputs->per_clip;
    named = (fp_column_list){0};
    for (size_t i = 0; i < per_clip->count; i++)
        fp_column_list_add(&named, per_clip->at[i]);
    return check_input_names(settings, preview, &named, "--per-clip: no row has ", error);
}

bool fp_check_record_fields(const fp_sample_settings *settings, fp_row_preview *preview,
                            const char *const *names, size_t count, fp_error *error) {
    fp_column_list named = {0};
    for (size_t i = 0; i < count; i++)
        fp_column_list_add(&named, fp_text_of(names[i]));
    search s = start_search(settings, preview);
    s.named = &named;
    bool ok = !count || check_named_columns(&s, preview, error);
    fp_column_list_free(&named);
    return ok;
}

static bool visit_first(void *context, const fp_row *row) {
    visit(context, row);
    return false;
}

static void add_main_columns(const fp_sample_settings *settings, fp_column_list *columns) {
    fp_column_list_add(columns, fp_fields[FP_PATH].name);
    fp_column_list_add(columns, fp_fields[settings->plan.sampler ? FP_INDICES : FP_FRAMES].name);
    for (size_t i = 0; i < settings->added.count; i++)
        fp_column_list_add(columns, fp_fields[settings->added.at[i]].name);
}

bool fp_choose_columns(const fp_sample_settings *settings, fp_row_preview *preview,
                       fp_writer *writer, fp_error *error) {
    search s = start_search(settings, preview);
    if (settings->fields) {
        s.named = &writer->columns;
        if (!add_named_columns(&writer->columns, settings->fields, error))
            return false;
        return check_named_columns(&s, preview, error);
    }
    if (writer->format->is_brief)
        add_main_columns(settings, &writer->columns);
    if (!writer->format->put_header)
        return true;
    /* A format that is converted from JSON Lines at the end can take later columns too. */
    bool takes_any_columns = writer->format->convert;
    bool is_certain = run_search(&s, preview, takes_any_columns ? visit_first : visit);
    writer->columns = s.seen;
    writer->has_extra = !is_certain && !takes_any_columns;
    return true;
}
