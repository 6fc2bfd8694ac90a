#include "cli/reuse_notes.h"

#include <inttypes.h>
#include <stdlib.h>

#include "cli/terminal.h"
#include "dataset/reuse/reuse.h"
#include "job/journal/sink.h"
#include "lib/io/archive.h"
#include "lib/util/hash.h"
#include "lib/util/path.h"
#include "table/list.h"
#include "table/parse.h"

typedef struct {
    fp_members columns; /* a set of their names */
    fp_ints paths;      /* a hash for each row, sorted */
} contents;

static void take_row(contents *found, const fp_row *row) {
    fp_text key = fp_path_key(row->path);
    fp_ints_add(&found->paths, (int64_t)XXH3_64bits(key.data, key.size));
    for (size_t i = 0; i < row->cells.count; i++) {
        fp_text name = row->cells.at[i].name;
        bool is_new = !fp_members_find(&found->columns, fp_member_hash(name));
        if (is_new && !fp_members_add(&found->columns, name, (fp_member){0}))
            fp_memory_exhausted();
    }
}

/* What cannot be read as a table has no rows and no columns. */
static contents read_contents(const char *name, const fp_inputs *run) {
    contents found = {.columns.keeps_names = true};
    fp_inputs inputs = fp_old_catalog_inputs(name, run);
    inputs.rows = FP_ROWS_ARE_RECORDS;
    fp_layout layout = {.inputs = &inputs};
    fp_parser parser = {.layout = &layout};
    fp_list list;
    fp_error ignored;
    fp_names_start(&layout.names);
    bool ok = fp_list_open(&list, &inputs, (fp_waiter){0}, (fp_parquet_helper){0}, &ignored) &&
              fp_layout_take(&layout, &list, &ignored);
    for (fp_item item; ok && fp_list_next(&list, &item);) {
        fp_parse_item(&parser, &item, &ignored);
        take_row(&found, &parser.row);
    }
    fp_list_close(&list);
    fp_parser_free(&parser);
    fp_layout_free(&layout);
    fp_ints_sort(&found.paths);
    return found;
}

static int64_t count_lost_rows(const fp_ints *before, const fp_ints *after) {
    int64_t lost = 0;
    for (size_t i = 0, kept = 0; i < before->count; i++) {
        while (kept < after->count && after->at[kept] < before->at[i])
            kept++;
        if (kept < after->count && after->at[kept] == before->at[i])
            kept++;
        else
            lost++;
    }
    return lost;
}

/* Returns how many they are. */
static int put_lost_columns(fp_buffer *out, const fp_members *before, const fp_members *after) {
    int lost = 0;
    const char *name = (const char *)before->names.at;
    for (size_t i = 0; i < before->count; i++, name += strlen(name) + 1)
        if (!fp_members_find(after, before->at[i].hash))
            fp_put_format(out, "%s%s", lost++ ? ", " : "", name);
    return lost;
}

void fp_say_what_is_lost(const char *output, const fp_inputs *inputs) {
    char *old = fp_name_beside(output, FP_OLD_SUFFIX);
    contents both[] = {read_contents(old, inputs), read_contents(output, inputs)};
    fp_buffer columns = {0}, line = {0};
    int64_t lost_rows = count_lost_rows(&both[0].paths, &both[1].paths);
    int lost_columns = put_lost_columns(&columns, &both[0].columns, &both[1].columns);
    if (lost_rows)
        fp_put_count(&line, lost_rows, "row");
    if (lost_columns)
        fp_put_format(&line, "%sthe column%s %s", lost_rows ? " and " : "",
                      lost_columns > 1 ? "s" : "", fp_buffer_string(&columns));
    if (line.size)
        fp_say("%s lacks %s of the old catalog, which is kept as %s", output,
               fp_buffer_string(&line), old);

    for (size_t i = 0; i < FP_COUNT(both); i++) {
        fp_members_free(&both[i].columns);
        fp_ints_free(&both[i].paths);
    }
    fp_buffer_free(&columns);
    fp_buffer_free(&line);
    free(old);
}

void fp_say_reuse_notes(const fp_strings *catalogs, const fp_inputs *inputs, const char *output,
                        const fp_outcome *outcome) {
    if (outcome->tally.unmatched && !outcome->tally.matched)
        fp_say("--reuse: no path matches a row of %s%s, so every video was read: are the paths "
               "written in the same way, with the same --root and clips?",
               catalogs->at[0], catalogs->count > 1 ? " or the other catalogs" : "");
    if (outcome->resumed_inputs)
        fp_say("--reuse: the %" PRId64 " inputs that were done before were not checked again, so "
               "their rows may be stale: run the same command once more to refresh them",
               outcome->resumed_inputs);
    if (outcome->keeps_old_output)
        fp_say_what_is_lost(output, inputs);
}
