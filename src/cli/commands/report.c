/* The `report` command: totals and histograms of a manifest or catalog, in memory that does not
 * grow with the number of rows. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/launch.h"
#include "cli/terminal.h"
#include "dataset/options.h"
#include "dataset/prepare.h"
#include "job/pool/batch.h"
#include "lib/util/error.h"
#include "lib/util/hash.h"
#include "lib/util/limits.h"
#include "lib/util/text.h"
#include "table/columns.h"
#include "table/list.h"
#include "table/parser.h"
#include "table/record.h"
#include "table/reject.h"
#include "table/row.h"
#include "text/buffer.h"
#include "text/files.h"
#include "text/json.h"
#include "text/numbers.h"

/* Counting ------------------------------------------------------------------------------------- */

/* While rows are counted, a bin is known by either its label or its numbers, and the other is zero.
 * A bin of numbers gets its label at the end. */
typedef struct {
    char label[40];
    double order[3]; /* the sort key: a value, a range's edges, or a length, width and height */
    int64_t count;
} histogram_bin;

/* Values beyond the first MOST_BINS distinct ones share a bin called "other". */
enum { MOST_BINS = 4096 };

typedef struct {
    histogram_bin *at;
    size_t count, capacity;
    uint16_t slots[MOST_BINS * 2]; /* a hash table of each bin's index plus 1 */
} histogram;

typedef enum {
    OF_DURATION,
    OF_RATE,
    OF_RESOLUTION,
    OF_CODEC,
    OF_WARNINGS,
    OF_LENGTH,
    OF_STRIDE,
    OF_SAMPLED_RATE,
    OF_BUCKETS,
    /* Each score has a histogram. These count clips, and the others count records. */
    OF_FIRST_SCORE,
    HISTOGRAM_COUNT = OF_FIRST_SCORE + FP_SCORE_COUNT,
} histogram_kind;

/* Start with a zeroed one. Consecutive records with the same path count once in `videos`, `frames`
 * and `seconds`. If they also have the same clips, they count once in `clips`. */
typedef struct {
    int64_t records, videos, clips, frames, indices, repeating;
    double seconds;
    histogram histograms[HISTOGRAM_COUNT];
    fp_buffer last_path, scratch;
    fp_ints picked;
    fp_ranges ranges;
    uint64_t last_clips_hash;
} statistics;

/* Adds 1 to the bin with the same label and numbers, which is created if necessary. */
static void count_bin(histogram *h, histogram_bin bin) {
    size_t key_size = offsetof(histogram_bin, count);
    for (size_t slot = XXH3_64bits(&bin, key_size);; slot++) {
        uint16_t *entry = &h->slots[slot % FP_COUNT(h->slots)];
        if (*entry && !memcmp(&h->at[*entry - 1], &bin, key_size)) { /* NOLINT: no padding */
            h->at[*entry - 1].count++;
            return;
        }
        if (*entry)
            continue;
        if (h->count >= MOST_BINS && bin.order[0] != INFINITY) {
            count_bin(h, (histogram_bin){.label = "other", .order = {INFINITY}});
            return;
        }
        bin.count = 1;
        *(histogram_bin *)FP_APPEND(h) = bin;
        *entry = (uint16_t)h->count;
        return;
    }
}

static void count_numbers(statistics *stats, histogram_kind kind, double a, double b, double c) {
    count_bin(&stats->histograms[kind], (histogram_bin){.order = {a, b, c}});
}

static void count_name(statistics *stats, histogram_kind kind, fp_text name) {
    histogram_bin bin = {0};
    size_t size = FP_MIN(name.size, sizeof bin.label - 1);
    while (size && size < name.size && fp_continues_character(name.data[size]))
        size--;
    memcpy(bin.label, name.data, size);
    if (size)
        count_bin(&stats->histograms[kind], bin);
}

/* Counts a value in the range from one edge up to, but not including, the next. */
static void count_range(statistics *stats, histogram_kind kind, const double *edges, double value) {
    while (value >= edges[1] * (1 - 1e-9) && edges[1] != INFINITY)
        edges++;
    count_numbers(stats, kind, edges[0], edges[1], 0);
}

static void add_facts(statistics *stats, const fp_facts *facts, bool new_video) {
    static const double edges[] = {0, 1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1800, 3600, INFINITY};
    bool has_rate = fp_facts_have(facts, FP_FPS), has_frames = fp_facts_have(facts, FP_FRAMES);
    int64_t frames = has_frames ? facts->of[FP_FRAMES].number : 0;
    double seconds = -1;
    if (fp_facts_have(facts, FP_DURATION))
        seconds = facts->of[FP_DURATION].real;
    else if (has_rate && has_frames)
        seconds = (double)frames / facts->of[FP_FPS].real;
    if (new_video) {
        stats->videos++;
        stats->frames += frames;
        stats->seconds += fmax(seconds, 0);
    }
    if (seconds >= 0)
        count_range(stats, OF_DURATION, edges, seconds);
    if (has_rate)
        count_numbers(stats, OF_RATE, round(facts->of[FP_FPS].real * 100) / 100, 0, 0);
    if (fp_facts_have(facts, FP_WIDTH) && fp_facts_have(facts, FP_HEIGHT))
        count_numbers(stats, OF_RESOLUTION, (double)facts->of[FP_WIDTH].number,
                      (double)facts->of[FP_HEIGHT].number, 0);
    if (fp_facts_have(facts, FP_CODEC))
        count_name(stats, OF_CODEC, facts->of[FP_CODEC].text);
    if (!fp_facts_have(facts, FP_WARNINGS))
        return;
    fp_text rest = facts->of[FP_WARNINGS].text;
    if (!rest.size)
        rest = fp_text_of("none");
    for (fp_text name; fp_text_split(&rest, ',', &name);)
        count_name(stats, OF_WARNINGS, name);
}

static void add_indices(statistics *stats, const fp_row *row) {
    static const double edges[] = {0,  0.25, 0.5, 1,  2,  4,  6,  8,
                                   10, 12,   15,  20, 24, 30, 60, INFINITY};
    fp_ints *picked = &stats->picked;
    fp_ints_sort(picked);
    bool repeats = false;
    for (size_t i = 1; i < picked->count; i++)
        repeats |= picked->at[i] == picked->at[i - 1];
    stats->repeating += repeats;
    stats->indices += (int64_t)picked->count;
    count_numbers(stats, OF_LENGTH, (double)picked->count, 0, 0);
    if (picked->count < 2)
        return;
    int64_t span = picked->at[picked->count - 1] - picked->at[0];
    double step = (double)span / (double)(picked->count - 1), stride;
    const fp_cell *cell = fp_columns_find(&row->cells, fp_text_of("stride"));
    if (!cell || !fp_parse_real(cell->value, &stride))
        stride = round(step);
    count_numbers(stats, OF_STRIDE, stride, 0, 0);
    if (fp_facts_have(&row->facts, FP_FPS) && step > 0)
        count_range(stats, OF_SAMPLED_RATE, edges, row->facts.of[FP_FPS].real / step);
}

static void count_score(statistics *stats, fp_score score, double value) {
    count_range(stats, (histogram_kind)(OF_FIRST_SCORE + score), fp_score_kinds[score]->bin_edges,
                value);
}

static void count_scores(statistics *stats, const fp_scores *scores) {
    for (fp_score score = 0; score < FP_SCORE_COUNT; score++) {
        if (!fp_scores_have(scores, fp_field_of_score(score)))
            continue;
        for (size_t clip = 0; clip < scores->count; clip++)
            count_score(stats, score, scores->of[score].at[clip]);
    }
}

/* With draws or windows, a clip has several consecutive records. It is counted only once. */
static void add_clips(statistics *stats, const fp_row *row, bool new_video) {
    const fp_facts *facts = &row->facts;
    fp_ranges *clips = &stats->ranges;
    int64_t frames = fp_facts_have(facts, FP_FRAMES) ? facts->of[FP_FRAMES].number : FP_MAX_FRAMES;
    fp_error ignored;
    if (!fp_clips_resolve(row->clips, frames, NULL, clips, &ignored))
        clips->count = 0;
    uint64_t hash = XXH3_64bits(clips->at, clips->count * sizeof *clips->at);
    if (!new_video && hash == stats->last_clips_hash)
        return;
    stats->last_clips_hash = hash;

    stats->clips += (int64_t)(row->scores.known ? row->scores.count : clips->count);
    count_scores(stats, &row->scores);
    /* Without clip_seconds, the clips' lengths follow from the frame rate. */
    if (fp_scores_have(&row->scores, fp_field_of_score(FP_SCORE_SECONDS)) ||
        !fp_facts_have(facts, FP_FPS))
        return;
    for (const fp_range *clip = clips->at; clip && clip < clips->at + clips->count; clip++)
        count_score(stats, FP_SCORE_SECONDS,
                    (double)(clip->end - clip->start) / facts->of[FP_FPS].real);
}

static bool add_row(statistics *stats, const fp_row *row, fp_error *error) {
    const fp_cell *indices = row->by_field[FP_INDICES];
    const fp_facts *facts = &row->facts;
    stats->scratch.size = 0;
    if (indices && !fp_cell_ints(indices, &stats->scratch, &stats->picked, error))
        return false;
    if (!indices && !fp_facts_have(facts, FP_FRAMES))
        return fp_fail(error, FP_BAD_ROW, "not a record: it has neither frames nor indices");
    stats->records++;
    bool new_video = !fp_text_equal(row->path, fp_buffer_text(&stats->last_path));
    add_facts(stats, facts, new_video);
    add_clips(stats, row, new_video);
    fp_buffer_set(&stats->last_path, row->path);
    if (indices)
        add_indices(stats, row);
    if (fp_facts_have(facts, FP_WIDTH) && fp_facts_have(facts, FP_HEIGHT))
        count_numbers(stats, OF_BUCKETS,
                      indices ? (double)stats->picked.count : (double)facts->of[FP_FRAMES].number,
                      (double)facts->of[FP_WIDTH].number, (double)facts->of[FP_HEIGHT].number);
    return true;
}

static void write_label(histogram_kind kind, histogram_bin *bin) {
    const double *order = bin->order;
    bool is_range = kind == OF_DURATION || kind == OF_SAMPLED_RATE || kind >= OF_FIRST_SCORE;
    if (kind == OF_BUCKETS)
        snprintf(bin->label, sizeof bin->label, "%.0f @ %.0fx%.0f", order[0], order[1], order[2]);
    else if (kind == OF_RESOLUTION)
        snprintf(bin->label, sizeof bin->label, "%.0fx%.0f", order[0], order[1]);
    else if (is_range && order[1] != INFINITY)
        snprintf(bin->label, sizeof bin->label, "%g-%g", order[0], order[1]);
    else
        snprintf(bin->label, sizeof bin->label, "%.12g%s", order[0], is_range ? "+" : "");
}

static int compare_bins(const void *left, const void *right) {
    const histogram_bin *a = left, *b = right;
    for (size_t i = 0; i < FP_COUNT(a->order); i++)
        if (a->order[i] != b->order[i])
            return a->order[i] < b->order[i] ? -1 : 1;
    return a->count != b->count ? (a->count > b->count ? -1 : 1) : strcmp(a->label, b->label);
}

/* Labels and sorts the bins. No row may be added afterwards. */
static void sort_histograms(statistics *stats) {
    for (int kind = 0; kind < HISTOGRAM_COUNT; kind++) {
        histogram *h = &stats->histograms[kind];
        for (size_t i = 0; i < h->count; i++)
            if (!h->at[i].label[0])
                write_label((histogram_kind)kind, &h->at[i]);
        if (h->count)
            qsort(h->at, h->count, sizeof *h->at, compare_bins);
    }
}

static void free_statistics(statistics *stats) {
    for (int kind = 0; kind < HISTOGRAM_COUNT; kind++)
        free(stats->histograms[kind].at);
    fp_buffer_free(&stats->last_path);
    fp_buffer_free(&stats->scratch);
    fp_ints_free(&stats->picked);
    free(stats->ranges.at);
}

/* Printing ------------------------------------------------------------------------------------- */

enum { MOST_LINES = 16, BAR_WIDTH = 32 };

static const struct {
    const char *key, *title;
} names[OF_FIRST_SCORE] = {
    [OF_DURATION] = {"duration", "duration (seconds)"},
    [OF_RATE] = {"fps", "rate (frames a second)"},
    [OF_RESOLUTION] = {"resolution", "resolution"},
    [OF_CODEC] = {"codec", "codec"},
    [OF_WARNINGS] = {"warnings", "warnings"},
    [OF_LENGTH] = {"length", "clip length (indices)"},
    [OF_STRIDE] = {"stride", "stride"},
    [OF_SAMPLED_RATE] = {"sampled_fps", "sampled rate (frames a second)"},
    [OF_BUCKETS] = {"buckets", "buckets (length @ resolution)"},
};

static const char *key_of(int kind) {
    if (kind < OF_FIRST_SCORE)
        return names[kind].key;
    return fp_fields[fp_field_of_score((fp_score)(kind - OF_FIRST_SCORE))].name.data;
}

static const char *title_of(int kind) {
    return kind < OF_FIRST_SCORE ? names[kind].title : fp_score_kinds[kind - OF_FIRST_SCORE]->title;
}

static void put_json_histogram(fp_buffer *out, const statistics *stats, int kind) {
    const histogram *h = &stats->histograms[kind];
    fp_put_json_key(out, key_of(kind));
    fp_put_char(out, '[');
    for (size_t i = 0; i < h->count; i++) {
        const histogram_bin *bin = &h->at[i];
        fp_put_string(out, i ? ",{\"value\":" : "{\"value\":");
        fp_put_json_string(out, fp_text_of(bin->label));
        if (kind == OF_BUCKETS && isfinite(bin->order[0]))
            fp_put_format(out, ",\"length\":%.0f,\"width\":%.0f,\"height\":%.0f", bin->order[0],
                          bin->order[1], bin->order[2]);
        fp_put_int_field(out, "count", bin->count);
        fp_put_char(out, '}');
    }
    fp_put_char(out, ']');
}

static void put_json(fp_buffer *out, const statistics *stats, int64_t bad_rows) {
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
    for (int kind = 0; kind < OF_BUCKETS; kind++)
        put_json_histogram(out, stats, kind);
    for (int kind = OF_FIRST_SCORE; kind < HISTOGRAM_COUNT; kind++)
        if (stats->histograms[kind].count)
            put_json_histogram(out, stats, kind);
    fp_put_char(out, '}');
    put_json_histogram(out, stats, OF_BUCKETS);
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

/* Prints a bar for each of the MOST_LINES fullest bins, in their order, and one for the rest. */
static void put_bars(fp_buffer *out, const histogram *h, int64_t total) {
    fp_ints counts = {0}; /* negated, so that the fullest sorts first */
    for (size_t i = 0; i < h->count; i++)
        fp_ints_add(&counts, -h->at[i].count);
    fp_ints_sort(&counts);
    size_t lines = FP_MIN(counts.count, MOST_LINES);
    int64_t longest = -counts.at[0], least = -counts.at[lines - 1], rest = 0;
    size_t ties = lines - fp_ints_rank(&counts, -least);
    for (const histogram_bin *bin = h->at; bin < h->at + h->count; bin++) {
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

static void put_text(fp_buffer *out, const statistics *stats, int64_t bad_rows) {
    fp_put_format(out,
                  "records            %" PRId64 "\nvideos             %" PRId64
                  "\nframes             %" PRId64 "\nduration           ",
                  stats->records, stats->videos, stats->frames);
    fp_put_duration(out, stats->seconds);
    fp_put_char(out, '\n');
    if (stats->histograms[OF_LENGTH].count)
        fp_put_format(out, "indices            %" PRId64 "\nrepeat a frame     %" PRId64 "\n",
                      stats->indices, stats->repeating);
    if (stats->clips)
        fp_put_format(out, "clips              %" PRId64 "\n", stats->clips);
    if (bad_rows)
        fp_put_format(out, "bad rows           %" PRId64 "\n", bad_rows);
    for (int kind = 0; kind < HISTOGRAM_COUNT; kind++) {
        if (!stats->histograms[kind].count)
            continue;
        fp_put_format(out, "\n%s\n", title_of(kind));
        int64_t total = kind >= OF_FIRST_SCORE ? stats->clips : stats->records;
        put_bars(out, &stats->histograms[kind], total);
    }
}

/* The command ---------------------------------------------------------------------------------- */

static bool read_rows(fp_layout *layout, statistics *stats, int64_t *bad_rows, fp_error *error) {
    fp_list list;
    fp_parser parser = {.layout = layout};
    fp_buffer note = {0};
    bool ok =
        fp_list_open(&list, layout->inputs, (fp_wait_hook){0}, (fp_request_worker){0}, error) &&
        fp_layout_take(layout, &list, error);
    for (fp_item item; ok && fp_list_next(&list, &item);) {
        if (fp_parse_item(&parser, &item, error) && add_row(stats, &parser.row, error))
            continue;
        note.size = 0;
        fp_put_reject_note(&note, layout, item.line, parser.row.path, error);
        fp_write_all(STDERR_FILENO, note.data, note.size);
        ++*bad_rows;
    }
    ok = ok && fp_list_finish(&list, error);
    if (ok && !stats->records && !*bad_rows)
        ok = fp_fatal(error, "no inputs found: %s is empty", fp_list_name(layout->inputs));
    fp_buffer_free(&note);
    fp_parser_free(&parser);
    fp_list_close(&list);
    return ok;
}

static int run(fp_arguments *arguments, fp_error *error) {
    fp_layout layout = {0};
    statistics *stats = fp_allocate(1, sizeof *stats);
    fp_buffer out = {0};
    int64_t bad_rows = 0;
    arguments->dataset.inputs.raw_names = true; /* no path is written */
    bool ok = fp_take_manifest(arguments, error) &&
              fp_prepare_layout(&arguments->dataset, &layout, error) &&
              read_rows(&layout, stats, &bad_rows, error);
    if (ok) {
        sort_histograms(stats);
        (arguments->json ? put_json : put_text)(&out, stats, bad_rows);
        ok = fp_print(&out, error);
    }
    fp_buffer_free(&out);
    free_statistics(stats);
    free(stats);
    fp_layout_free(&layout);
    if (!ok)
        return FP_EXIT_TROUBLE;
    return bad_rows ? FP_EXIT_SOME_FAILED : FP_EXIT_OK;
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
