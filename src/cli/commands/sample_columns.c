/* The columns of a table. They follow from the first good row of the whole list, whether or not
 * its video opens, so that every shard and every resumed run has the same header. */
#include "cli/commands/sample_task.h"
#include "lib/util/hash.h"

typedef struct {
    fp_sampling *sampling;
    fp_table seen; /* the fields of the rows so far; without --fields, of the first row */
    uint64_t last_shape;
    bool varies, has_row;
} columns_seen;

/* Leaves a record with the row's fields, and no real values, in the sampling's `record`. */
static void sketch_record(fp_sampling *s, const fp_row *row) {
    static int64_t zeros[64];
    fp_facts facts = {
        .known = FP_ALL_FACTS, .codec = {"", 0}, .counted_by = {"", 0}, .warnings = {"", 0}};
    for (int fact = 0;
         s->inputs->rows == FP_ROWS_HOLD_FACTS && row->path.size && fact < FP_FACT_COUNT; fact++)
        if (!row->by_role[fact] || !row->by_role[fact]->used)
            facts.known &= ~(1U << fact);
    bool has_clips = row->by_role[FP_ROLE_CLIPS] || s->inputs->clips.count || s->inputs->scenes;
    fp_drawn drawn = {.facts = &facts,
                      .clips = has_clips ? &(fp_range){0} : NULL,
                      .pick = &(fp_pick){.values.at = zeros}};
    s->record.size = 0;
    fp_put_sample(&s->record, s->plan, row, &drawn);
}

/* Returns whether the sketched record has a field that was not seen before. */
static bool note_fields(columns_seen *v, bool add) {
    bool found = false;
    fp_json json = fp_json_of(fp_buffer_text(&v->sampling->record));
    fp_json_enter(&json, '{');
    size_t place = 0;
    for (fp_text key, value; fp_json_member(&json, &key, &value); place++) {
        if (fp_table_find(&v->seen, key, place) >= 0)
            continue;
        found = true;
        if (add && v->seen.columns.count < FP_MAX_COLUMNS + 64)
            fp_table_add_column(&v->seen, key);
    }
    return found;
}

static const char *first_unseen(const columns_seen *v) {
    const fp_table *table = &v->sampling->table;
    for (size_t i = 0; i < table->columns.count; i++)
        if (fp_table_find(&v->seen, fp_text_of(table->columns.at[i].key), 0) < 0)
            return table->columns.at[i].key;
    return NULL;
}

static bool visit(void *context, const fp_row *row) {
    columns_seen *v = context;
    fp_sampling *s = v->sampling;
    uint64_t shape = 1;
    for (size_t i = 0; i < row->cells.count; i++)
        shape = XXH3_64bits_withSeed(row->cells.at[i].name.data, row->cells.at[i].name.size,
                                     shape + row->cells.at[i].used);
    if (shape == v->last_shape)
        return true;
    v->last_shape = shape;
    sketch_record(s, row);
    bool first = !v->has_row, has_new = note_fields(v, first || s->plan->fields);
    v->has_row = true;
    return v->varies && (s->plan->fields ? first_unseen(v) != NULL : first || !has_new);
}

static bool add_named_columns(fp_sampling *s, const char *names, fp_error *error) {
    fp_text rest = fp_text_of(names);
    for (fp_text name; fp_text_split(&rest, ',', &name);) {
        s->record.size = 0;
        fp_put_json_string(&s->record, fp_text_trim(name));
        if (fp_table_find(&s->table, fp_buffer_text(&s->record), 0) >= 0)
            return fp_fatal(error, "--fields names %s twice", fp_buffer_string(&s->record));
        fp_table_add_column(&s->table, fp_buffer_text(&s->record));
    }
    return true;
}

static bool fail_on_field(const columns_seen *v, const char *key, fp_error *error) {
    fp_buffer names = {0};
    for (size_t i = 0; i < v->seen.columns.count; i++)
        fp_put_format(&names, "%s%.*s", i ? ", " : "",
                      FP_SHOW(fp_json_inside(fp_text_of(v->seen.columns.at[i].key))));
    fp_error_set(error, FP_FATAL, "--fields: no record has %s; there are: %s", key,
                 fp_buffer_string(&names));
    fp_buffer_free(&names);
    return false;
}

bool fp_sampling_choose_columns(void *sampling, fp_preview *preview, fp_buffer *header,
                                fp_error *error) {
    fp_sampling *s = sampling;
    const char *fields = s->plan->fields;
    if (!fields && s->table.format == FP_JSONL)
        return true;
    if (!fields && s->table.format == FP_TEXT)
        return add_named_columns(s, s->plan->sampler ? "path,indices" : "path,frames", error);
    if (fields && !add_named_columns(s, fields, error))
        return false;

    columns_seen v = {.sampling = s, .varies = fp_preview_varies(preview)};
    bool certain = fp_preview_rows(preview, visit, &v) || !v.varies;
    if (!v.has_row) {
        sketch_record(s, &(fp_row){.path = {"", 0}});
        note_fields(&v, true);
    }
    const char *unseen = certain && (v.has_row || !s->inputs->list) ? first_unseen(&v) : NULL;
    bool ok = !unseen || fail_on_field(&v, unseen, error);
    for (size_t i = 0; !fields && i < v.seen.columns.count; i++)
        fp_table_add_column(&s->table, fp_text_of(v.seen.columns.at[i].key));
    s->table.has_extra = !fields && !certain;
    fp_table_put_header(&s->table, header);
    fp_table_free(&v.seen);
    return ok;
}
