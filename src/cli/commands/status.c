/* The `status` command: reads the state files of a job's shards, and shows each shard and their
 * sum. */
#include <inttypes.h>
#include <stdlib.h>

#include "cli/command.h"
#include "cli/terminal.h"
#include "job/job.h"
#include "job/journal/shards.h"
#include "table/record.h"
#include "text/json.h"
#include "text/numbers.h"

/* The figures of one shard, or of all together. Only a running shard has a rate. */
typedef struct {
    fp_condition condition;
    fp_job_progress progress;
    double seconds_left; /* -1 if it is not known */
    fp_buffer host;
} figures;

static figures figures_of(const fp_shard_status *shard) {
    const fp_state *state = &shard->state;
    figures one = {.condition = shard->condition,
                   .progress = {.tally = state->checkpoint.tally, .total = state->total.own},
                   .seconds_left = shard->condition == FP_DONE ? 0 : -1,
                   .host = state->host};
    if (shard->condition == FP_RUNNING) {
        one.progress.rate = state->rate;
        one.progress.byte_rate = state->byte_rate;
        one.seconds_left =
            fp_seconds_left(one.progress.tally.inputs, one.progress.total, state->rate);
    }
    return one;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Appends the hosts that the shards run on: "a", "a, b", or "a +14" for more. */
static void sum_up_hosts(fp_shards *shards, fp_buffer *out) {
    const char **names = fp_allocate(shards->count, sizeof *names);
    size_t count = 0, distinct = 0;
    for (size_t i = 0; i < shards->count; i++)
        if (shards->at[i].has_state)
            names[count++] = fp_buffer_string(&shards->at[i].state.host);
    qsort(names, count, sizeof *names, compare_names);
    for (size_t i = 0; i < count; i++)
        if (!distinct || strcmp(names[distinct - 1], names[i]) != 0)
            names[distinct++] = names[i];
    if (distinct > 2)
        fp_put_format(out, "%s +%zu", names[0], distinct - 1);
    else if (distinct)
        fp_put_format(out, "%s%s%s", names[0], distinct > 1 ? ", " : "",
                      distinct > 1 ? names[1] : "");
    free(names);
}

/* The whole job has its worst shard's condition, and its slowest shard's time left. */
static figures roll_up(fp_shards *shards) {
    figures all = {.condition = shards->missing.count ? FP_RUNNING : FP_DONE, .seconds_left = -1};
    bool total_known = true, eta_known = true;
    for (size_t i = 0; i < shards->count; i++) {
        figures one = figures_of(&shards->at[i]);
        /* Where other shards have reported, a missing one may be waiting to start. */
        bool is_waiting = one.condition == FP_MISSING && shards->reported;
        all.condition = FP_MAX(all.condition, is_waiting ? FP_RUNNING : one.condition);
        one.progress.tally.bytes = 0;
        fp_tally_add(&all.progress.tally, &one.progress.tally);
        all.progress.total += FP_MAX(one.progress.total, 0);
        all.progress.rate += one.progress.rate;
        all.progress.byte_rate += one.progress.byte_rate;
        total_known &= one.progress.total >= 0 || one.condition == FP_MISSING;
        eta_known &= one.seconds_left >= 0 || one.condition != FP_RUNNING;
        if (one.condition == FP_RUNNING)
            all.seconds_left = FP_MAX(all.seconds_left, one.seconds_left);
    }
    if (!total_known || !shards->reported)
        all.progress.total = -1;
    if (all.condition == FP_DONE)
        all.seconds_left = 0;
    else if (!eta_known)
        all.seconds_left = -1;
    sum_up_hosts(shards, &all.host);
    return all;
}

static void put_json_figures(fp_buffer *out, const figures *f, const char *host_key) {
    const fp_job_progress *progress = &f->progress;
    fp_put_json_key(out, "state");
    fp_put_json_string(out, fp_text_of(fp_condition_name(f->condition)));
    fp_put_json_key(out, host_key);
    fp_put_json_string(out, fp_buffer_text(&f->host));
    fp_put_int_field(out, "done", progress->tally.inputs);
    fp_put_json_key(out, "total");
    fp_put_format(out, progress->total < 0 ? "null" : "%" PRId64, progress->total);
    fp_put_int_field(out, "records", progress->tally.records);
    fp_put_format(out, ",\"rate\":%.3f,\"byte_rate\":%.0f", progress->rate, progress->byte_rate);
    fp_put_json_key(out, "eta_seconds");
    fp_put_format(out, f->seconds_left < 0 ? "null" : "%.1f", f->seconds_left);
    fp_put_rejects_field(out, &progress->tally);
}

static void put_json(fp_buffer *out, const fp_shards *shards, const figures *all) {
    fp_put_char(out, '{');
    put_json_figures(out, all, "hosts");
    fp_put_int_field(out, "shards_expected", shards->expected);
    fp_put_int_field(out, "shards_reported", shards->reported);
    fp_put_list_field(out, "missing", shards->missing.at, shards->missing.count);
    fp_put_json_key(out, "shards");
    for (size_t i = 0; i < shards->count; i++) {
        const fp_shard_status *shard = &shards->at[i];
        figures one = figures_of(shard);
        fp_put_string(out, i ? ",{\"output\":" : "[{\"output\":");
        fp_put_json_string(out, fp_text_of(shard->name));
        fp_put_json_key(out, "shard");
        fp_put_format(out, shard->has_state ? "%" PRId64 : "null", shard->state.shard.number);
        put_json_figures(out, &one, "host");
        fp_put_json_key(out, "error");
        fp_put_json_string(out, fp_buffer_text(&shard->state.error));
        fp_put_workers_field(out, &shard->state);
        fp_put_char(out, '}');
    }
    fp_put_string(out, "]}\n");
}

/* Appends a row's cells, with tabs between them. */
static void put_row(fp_buffer *out, fp_text name, const figures *f, fp_text reason) {
    const fp_job_progress *progress = &f->progress;
    fp_put_printable(out, name);
    fp_put_char(out, '\t');
    fp_put_printable(out, f->host.size ? fp_buffer_text(&f->host) : fp_text_of("-"));
    fp_put_format(out, "\t%s\t", fp_condition_name(f->condition));
    fp_put_format(out, f->host.size ? "%" PRId64 : "-", progress->tally.inputs);
    fp_put_format(out, progress->total < 0 ? "\t" : "/%" PRId64 "\t", progress->total);
    if (progress->rate > 0)
        fp_put_scaled(out, progress->rate, "");
    fp_put_string(out, progress->rate > 0 ? "/s\t" : "-\t");
    if (f->seconds_left >= 0 && f->condition != FP_DONE)
        fp_put_duration(out, f->seconds_left);
    else
        fp_put_char(out, '-');
    fp_put_char(out, '\t');
    size_t before = out->size;
    fp_put_causes(out, &progress->tally);
    fp_put_string(out, out->size == before ? "-" : "");
    fp_put_string(out, reason.size ? "\t" : "");
    fp_put_printable(out, reason);
    fp_put_char(out, '\n');
}

/* Pads a table of tab-separated cells. The first pass measures, and the second writes. */
static void put_aligned(fp_buffer *out, fp_text table) {
    size_t widths[8] = {0};
    for (int pass = 0; pass < 2; pass++) {
        fp_text rows = {table.data, table.size - 1};
        for (fp_text row, cell; fp_text_split(&rows, '\n', &row);) {
            for (size_t *width = widths; fp_text_split(&row, '\t', &cell); width++) {
                *width = FP_MAX(*width, cell.size);
                if (pass)
                    fp_put_format(out, "%-*.*s", row.data ? (int)*width + 2 : 0, (int)cell.size,
                                  cell.data);
            }
            fp_put_string(out, pass ? "\n" : "");
        }
    }
}

static void put_text(fp_buffer *out, const fp_shards *shards, const figures *all) {
    fp_buffer table = {0}, name = {0};
    fp_put_string(&table, "SHARD\tHOST\tSTATE\tDONE\tRATE\tETA\tREJECTS\tERROR\n");
    for (size_t i = 0; i < shards->count; i++) {
        const fp_shard_status *shard = &shards->at[i];
        figures one = figures_of(shard);
        name.size = 0;
        if (shard->state.shard.count)
            fp_put_int(&name, shard->state.shard.number);
        put_row(&table, name.size ? fp_buffer_text(&name) : fp_text_of(shard->name), &one,
                fp_buffer_text(&shard->state.error));
    }
    put_row(&table, fp_text_of("all"), all, fp_text_of(""));
    put_aligned(out, fp_buffer_text(&table));
    fp_put_format(out, "%" PRId64 " of %" PRId64 " shards reported%s", shards->reported,
                  shards->expected, shards->missing.count ? "; missing: " : "");
    fp_put_number_runs(out, &shards->missing);
    fp_put_char(out, '\n');
    fp_buffer_free(&table);
    fp_buffer_free(&name);
}

static int exit_status_of(fp_condition condition) {
    if (condition == FP_DONE)
        return FP_EXIT_OK;
    return condition <= FP_RUNNING ? FP_EXIT_RUNNING : FP_EXIT_STUCK;
}

static int run(fp_arguments *arguments, fp_error *error) {
    if (!arguments->operands.count) {
        fp_error_set(error, FP_FATAL, "status needs the outputs to look at, as given to -o");
        return FP_EXIT_TROUBLE;
    }
    fp_shards shards = {0};
    fp_buffer out = {0};
    fp_shards_load(&shards, arguments->operands.at, arguments->operands.count, true);
    figures all = roll_up(&shards);
    if (arguments->json)
        put_json(&out, &shards, &all);
    else
        put_text(&out, &shards, &all);
    int status = fp_print(&out, error) ? exit_status_of(all.condition) : FP_EXIT_TROUBLE;
    fp_buffer_free(&all.host);
    fp_buffer_free(&out);
    fp_shards_free(&shards);
    return status;
}

const fp_command fp_status_command = {
    .name = "status",
    .operands = "[--json] OUT...",
    .summary = "Show how far running or finished jobs are, over all shards",
    .examples = "  framepick status 'part-{shard}.jsonl'\n"
                "  framepick status --json part-*.state\n",
    .groups = (const fp_option_group[]){{"Options", fp_json_options}, {NULL, fp_help_options}, {0}},
    .run = run,
};
