#include "cli/reuse_notes.h"

#include <inttypes.h>
#include <stdlib.h>

#include "cli/terminal.h"
#include "job/journal/sink.h"
#include "lib/io/archive.h"
#include "lib/util/hash.h"
#include "lib/util/text.h"
#include "table/list.h"
#include "table/parser.h"

void fp_say_unused_rows(const fp_catalog_summary *summary) {
    const char *name = summary->name;
    if (summary->bad_rows)
        fp_say("--reuse: %s: %" PRId64 " %s passed over; the first, at %s %" PRId64 ": %s", name,
               summary->bad_rows, summary->bad_rows == 1 ? "row is" : "rows are",
               summary->is_binary ? "row" : "line", summary->first_bad_line,
               summary->first_fault.message);
    if (summary->usable_rows)
        return;
    if (summary->other_rows)
        fp_say(
            "--reuse: %s: no row has this run's settings, '%s', so none is reused; the first has "
            "'%s'",
            name, summary->run_settings, summary->other_settings);
    else if (!summary->bad_rows)
        fp_say("--reuse: %s: no row has a version, so none is reused; this run adds them", name);
}

/* As much of a catalog as is needed to compare it with another. */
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

/* A file that cannot be read as a table gives no rows and no columns. */
static contents read_contents(const char *name, const fp_inputs *run) {
    contents found = {.columns.keeps_names = true};
    fp_inputs inputs = fp_catalog_inputs(name, run);
    inputs.rows = FP_ROWS_ARE_RECORDS;
    fp_layout layout = {.inputs = &inputs};
    fp_parser parser = {.layout = &layout};
    fp_list list;
    fp_error ignored;
    fp_names_start(&layout.names);
    bool ok = fp_list_open(&list, &inputs, (fp_wait_hook){0}, (fp_request_worker){0}, &ignored) &&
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

static void free_contents(contents *found) {
    fp_members_free(&found->columns);
    fp_ints_free(&found->paths);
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

/* Appends the names of the columns that only `before` has, and returns their number. */
static int put_lost_columns(fp_buffer *out, const fp_members *before, const fp_members *after) {
    int lost = 0;
    const char *name = (const char *)before->names.at;
    for (size_t i = 0; i < before->count; i++, name += strlen(name) + 1)
        if (!fp_members_find(after, before->at[i].hash))
            fp_put_format(out, "%s%s", lost++ ? ", " : "", name);
    return lost;
}

void fp_say_what_is_lost(const char *output, const fp_inputs *inputs) {
    char *backup = fp_name_beside(output, FP_OLD_SUFFIX);
    contents before = read_contents(backup, inputs), after = read_contents(output, inputs);
    fp_buffer columns = {0}, line = {0};
    int64_t lost_rows = count_lost_rows(&before.paths, &after.paths);
    int lost_columns = put_lost_columns(&columns, &before.columns, &after.columns);
    if (lost_rows)
        fp_put_count(&line, lost_rows, "row");
    if (lost_columns)
        fp_put_format(&line, "%sthe column%s %s", lost_rows ? " and " : "",
                      lost_columns > 1 ? "s" : "", fp_buffer_string(&columns));
    if (line.size)
        fp_say("%s lacks %s of the old catalog, which is kept as %s", output,
               fp_buffer_string(&line), backup);

    free_contents(&before);
    free_contents(&after);
    fp_buffer_free(&columns);
    fp_buffer_free(&line);
    free(backup);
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
