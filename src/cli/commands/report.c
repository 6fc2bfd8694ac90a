/* The `report` command. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/commands/statistics.h"
#include "cli/launch.h"
#include "cli/terminal.h"
#include "dataset/prepare.h"
#include "job/pool/runner.h"
#include "table/list.h"
#include "table/parse.h"
#include "table/record.h"
#include "table/reject.h"
#include "text/files.h"
#include "text/json.h"
#include "text/print.h"

enum { MOST_LINES = 16, BAR_WIDTH = 32 };

static const struct {
    const char *key, *title;
} kinds[FP_HISTOGRAM_COUNT] = {
    {"duration", "duration (seconds)"},
    {"fps", "rate (frames a second)"},
    {"resolution", "resolution"},
    {"codec", "codec"},
    {"warnings", "warnings"},
    {"length", "clip length (indices)"},
    {"stride", "stride"},
    {"sampled_fps", "sampled rate (frames a second)"},
    {"buckets", "buckets (length @ resolution)"},
    {"clip_seconds", "shot length (seconds)"},
    {"clip_motion", "motion"},
    {"clip_brightness", "brightness"},
    {"clip_sharpness", "sharpness"},
};

static void put_json_histogram(fp_buffer *out, const fp_statistics *stats, int kind) {
    const fp_histogram *histogram = &stats->histograms[kind];
    fp_put_json_key(out, kinds[kind].key);
    fp_put_char(out, '[');
    for (size_t i = 0; i < histogram->count; i++) {
        const fp_bin *bin = &histogram->at[i];
        fp_put_string(out, i ? ",{\"value\":" : "{\"value\":");
        fp_put_json_string(out, fp_text_of(bin->label));
        if (kind == FP_OF_BUCKETS && isfinite(bin->order[0]))
            fp_put_format(out, ",\"length\":%.0f,\"width\":%.0f,\"height\":%.0f", bin->order[0],
                          bin->order[1], bin->order[2]);
        fp_put_int_field(out, "count", bin->count);
        fp_put_char(out, '}');
    }
    fp_put_char(out, ']');
}

static void put_json(fp_buffer *out, const fp_statistics *stats, int64_t bad_rows) {
    fp_put_char(out, '{');
    fp_put_int_field(out, "records", stats->records);
    fp_put_int_field(out, "videos", stats->videos);
    fp_put_int_field(out, "frames", stats->frames);
    fp_put_json_key(out, "seconds");
    fp_put_seconds(out, stats->seconds);
    fp_put_int_field(out, "indices", stats->indices);
    fp_put_int_field(out, "repeating_records", stats->repeating);
    fp_put_int_field(out, "bad_rows", bad_rows);
    if (stats->clips)
        fp_put_int_field(out, "clips", stats->clips);
    fp_put_string(out, ",\"histograms\":{");
    for (int kind = 0; kind < FP_OF_BUCKETS; kind++)
        put_json_histogram(out, stats, kind);
    for (int kind = FP_OF_SHOT_LENGTH; kind < FP_HISTOGRAM_COUNT; kind++)
        if (stats->histograms[kind].count)
            put_json_histogram(out, stats, kind);
    fp_put_char(out, '}');
    put_json_histogram(out, stats, FP_OF_BUCKETS);
    fp_put_string(out, "}\n");
}

static void put_bar(fp_buffer *out, const char *label, int64_t count, int64_t longest,
                    int64_t total) {
    size_t start = out->size;
    fp_put_string(out, "  ");
    fp_put_printable(out, fp_text_of(label));
    fp_put_format(out, "%*s %9" PRId64 " %5.1f%% ",
                  (int)FP_MAX(24 - (ptrdiff_t)(out->size - start), 0), "", count,
                  100 * (double)count / (double)total);
    for (int64_t i = 0; i < FP_MAX(FP_MIN(count, longest) * BAR_WIDTH / longest, 1); i++)
        fp_put_char(out, '#');
    fp_put_char(out, '\n');
}

/* The fullest bins, in their own order, and one line for the rest. */
static void put_bars(fp_buffer *out, const fp_histogram *histogram, int64_t total) {
    fp_ints counts = {0};
    for (size_t i = 0; i < histogram->count; i++)
        fp_ints_add(&counts, -histogram->at[i].count);
    fp_ints_sort(&counts);
    size_t lines = FP_MIN(counts.count, MOST_LINES);
    int64_t longest = -counts.at[0], least = -counts.at[lines - 1], rest = 0;
    size_t ties = lines - fp_ints_rank(&counts, -least);
    for (const fp_bin *bin = histogram->at; bin < histogram->at + histogram->count; bin++) {
        bool shown = bin->count > least || (bin->count == least && ties);
        ties -= shown && bin->count == least;
        rest += shown ? 0 : bin->count;
        if (shown)
            put_bar(out, bin->label, bin->count, longest, total);
    }
    if (rest)
        put_bar(out, "(the rest)", rest, longest, total);
    fp_ints_free(&counts);
}

static void put_text(fp_buffer *out, const fp_statistics *stats, int64_t bad_rows) {
    fp_put_format(out,
                  "records            %" PRId64 "\nvideos             %" PRId64
                  "\nframes             %" PRId64 "\nduration           ",
                  stats->records, stats->videos, stats->frames);
    fp_put_duration(out, stats->seconds);
    fp_put_char(out, '\n');
    if (stats->histograms[FP_OF_LENGTH].count)
        fp_put_format(out, "indices            %" PRId64 "\nrepeat a frame     %" PRId64 "\n",
                      stats->indices, stats->repeating);
    if (stats->clips)
        fp_put_format(out, "clips              %" PRId64 "\n", stats->clips);
    if (bad_rows)
        fp_put_format(out, "bad rows           %" PRId64 "\n", bad_rows);
    for (int kind = 0; kind < FP_HISTOGRAM_COUNT; kind++) {
        if (!stats->histograms[kind].count)
            continue;
        fp_put_format(out, "\n%s\n", kinds[kind].title);
        int64_t total = kind >= FP_OF_SHOT_LENGTH ? stats->clips : stats->records;
        put_bars(out, &stats->histograms[kind], total);
    }
}

static bool read_rows(fp_layout *layout, fp_statistics *stats, int64_t *bad_rows, fp_error *error) {
    fp_list list;
    fp_parser parser = {.layout = layout};
    fp_buffer note = {0};
    bool ok = fp_list_open(&list, layout->inputs, (fp_waiter){0}, (fp_parquet_helper){0}, error) &&
              fp_layout_take(layout, &list, error);
    for (fp_item item; ok && fp_list_next(&list, &item);) {
        if (fp_parse_item(&parser, &item, error) && fp_statistics_add(stats, &parser.row, error))
            continue;
        note.size = 0;
        fp_put_reject_note(&note, layout, item.line, parser.row.path, error);
        fp_write_all(STDERR_FILENO, note.data, note.size);
        ++*bad_rows;
    }
    ok = ok && fp_list_finish(&list, error) &&
         (stats->records || *bad_rows ||
          fp_fatal(error, "no inputs found: %s is empty", fp_list_name(layout->inputs)));
    fp_buffer_free(&note);
    fp_parser_free(&parser);
    fp_list_close(&list);
    return ok;
}

static int run(fp_arguments *arguments, fp_error *error) {
    fp_layout layout = {0};
    fp_statistics *stats = fp_allocate(1, sizeof *stats);
    fp_buffer out = {0};
    int64_t bad_rows = 0;
    arguments->dataset.inputs.raw_names = true; /* no path is written */
    bool ok = fp_take_manifest(arguments, error) &&
              fp_prepare_layout(&arguments->dataset, &layout, error) &&
              read_rows(&layout, stats, &bad_rows, error);
    if (ok) {
        fp_statistics_sort(stats);
        (arguments->json ? put_json : put_text)(&out, stats, bad_rows);
        ok = fp_print(&out, error);
    }
    fp_buffer_free(&out);
    fp_statistics_free(stats);
    free(stats);
    fp_layout_free(&layout);
    return !ok ? FP_EXIT_TROUBLE : bad_rows ? FP_EXIT_SOME_FAILED : FP_EXIT_OK;
}

const fp_command fp_report_command = {
    .name = "report",
    .operands = "[OPTION]... MANIFEST",
    .summary = "Show what a manifest or catalog holds: histograms and buckets",
    .examples = "  framepick report manifest.jsonl\n"
                "  framepick probe videos/ | framepick report --json -\n",
    .groups = (const fp_option_group[]){{"Input", fp_root_options},
                                        {NULL, fp_column_options},
                                        {NULL, fp_frame_options},
                                        {"Output", fp_json_options},
                                        {NULL, fp_quiet_options},
                                        {NULL, fp_help_options},
                                        {0}},
    .run = run,
};
