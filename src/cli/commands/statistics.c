#include "cli/commands/statistics.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/util/hash.h"
#include "lib/util/limits.h"
#include "lib/util/text.h"
#include "table/cell.h"
#include "table/columns.h"

/* The bin has its order or its label. */
static void count_bin(fp_histogram *histogram, fp_bin bin) {
    size_t key_size = offsetof(fp_bin, count);
    for (size_t slot = XXH3_64bits(&bin, key_size);; slot++) {
        uint16_t *place = &histogram->slots[slot % FP_COUNT(histogram->slots)];
        if (*place &&
            !memcmp(&histogram->at[*place - 1], &bin, key_size)) { /* NOLINT: no padding */
            histogram->at[*place - 1].count++;
            return;
        }
        if (*place)
            continue;
        if (histogram->count >= FP_MOST_BINS && bin.order[0] != INFINITY) {
            count_bin(histogram, (fp_bin){"other", {INFINITY}, 0});
            return;
        }
        bin.count = 1;
        *(fp_bin *)FP_APPEND(histogram) = bin;
        *place = (uint16_t)histogram->count;
        return;
    }
}

static void count_numbers(fp_statistics *stats, fp_histogram_kind kind, double a, double b,
                          double c) {
    count_bin(&stats->histograms[kind], (fp_bin){.order = {a, b, c}});
}

static void count_name(fp_statistics *stats, fp_histogram_kind kind, fp_text name) {
    fp_bin bin = {0};
    size_t size = FP_MIN(name.size, sizeof bin.label - 1);
    while (size && size < name.size && fp_continues_character(name.data[size]))
        size--;
    memcpy(bin.label, name.data, size);
    if (size)
        count_bin(&stats->histograms[kind], bin);
}

/* Into the range from one edge up to the next. */
static void count_range(fp_statistics *stats, fp_histogram_kind kind, const double *edges,
                        double value) {
    while (value >= edges[1] * (1 - 1e-9) && edges[1] != INFINITY)
        edges++;
    count_numbers(stats, kind, edges[0], edges[1], 0);
}

static void add_facts(fp_statistics *stats, const fp_facts *facts, bool new_video) {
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
        count_range(stats, FP_OF_DURATION, edges, seconds);
    if (has_rate)
        count_numbers(stats, FP_OF_RATE, round(facts->of[FP_FPS].real * 100) / 100, 0, 0);
    if (fp_facts_have(facts, FP_WIDTH) && fp_facts_have(facts, FP_HEIGHT))
        count_numbers(stats, FP_OF_RESOLUTION, (double)facts->of[FP_WIDTH].number,
                      (double)facts->of[FP_HEIGHT].number, 0);
    if (fp_facts_have(facts, FP_CODEC))
        count_name(stats, FP_OF_CODEC, facts->of[FP_CODEC].text);
    if (!fp_facts_have(facts, FP_WARNINGS))
        return;
    fp_text rest = facts->of[FP_WARNINGS].text;
    if (!rest.size)
        rest = fp_text_of("none");
    for (fp_text name; fp_text_split(&rest, ',', &name);)
        count_name(stats, FP_OF_WARNINGS, name);
}

static void add_indices(fp_statistics *stats, const fp_row *row) {
    static const double edges[] = {0,  0.25, 0.5, 1,  2,  4,  6,  8,
                                   10, 12,   15,  20, 24, 30, 60, INFINITY};
    fp_ints *picked = &stats->picked;
    fp_ints_sort(picked);
    bool repeats = false;
    for (size_t i = 1; i < picked->count; i++)
        repeats |= picked->at[i] == picked->at[i - 1];
    stats->repeating += repeats;
    stats->indices += (int64_t)picked->count;
    count_numbers(stats, FP_OF_LENGTH, (double)picked->count, 0, 0);
    if (picked->count < 2)
        return;
    double step = (double)(picked->at[picked->count - 1] - picked->at[0]) /
                  (double)(picked->count - 1),
           stride;
    const fp_cell *cell = fp_columns_find(&row->cells, fp_text_of("stride"));
    count_numbers(stats, FP_OF_STRIDE,
                  cell && fp_parse_real(cell->value, &stride) ? stride : round(step), 0, 0);
    if (fp_facts_have(&row->facts, FP_FPS) && step > 0)
        count_range(stats, FP_OF_SAMPLED_RATE, edges, row->facts.of[FP_FPS].real / step);
}

/* Still, black and blurred each end at an edge: 0.5, 10 and 8. */
static void count_score(fp_statistics *stats, fp_score score, double value) {
    static const double edges[FP_SCORE_COUNT][16] = {
        [FP_SECONDS] = {0, 0.5, 1, 2, 3, 5, 10, 20, 30, 60, 120, 300, INFINITY},
        [FP_MOTION] = {0, 0.5, 1, 2, 5, 10, 15, 20, 30, 50, INFINITY},
        [FP_BRIGHTNESS] = {0, 10, 25, 50, 75, 100, 125, 150, 175, 200, 225, 245, INFINITY},
        [FP_SHARPNESS] = {0, 2, 4, 6, 8, 12, 16, 20, 30, 40, 60, INFINITY},
    };
    count_range(stats, (fp_histogram_kind)(FP_OF_SHOT_LENGTH + score), edges[score], value);
}

static void count_scores(fp_statistics *stats, const fp_scores *scores) {
    for (fp_score score = 0; score < FP_SCORE_COUNT; score++) {
        if (!fp_scores_have(scores, fp_field_of_score(score)))
            continue;
        for (size_t clip = 0; clip < scores->count; clip++)
            count_score(stats, score, scores->of[score].at[clip]);
    }
}

/* A clip has several records where there are draws or windows. */
static void add_clips(fp_statistics *stats, const fp_row *row, bool new_video) {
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
    if (fp_scores_have(&row->scores, FP_CLIP_SECONDS) || !fp_facts_have(facts, FP_FPS))
        return;
    for (const fp_range *clip = clips->at; clip && clip < clips->at + clips->count; clip++)
        count_score(stats, FP_SECONDS, (double)(clip->end - clip->start) / facts->of[FP_FPS].real);
}

bool fp_statistics_add(fp_statistics *stats, const fp_row *row, fp_error *error) {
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
        count_numbers(stats, FP_OF_BUCKETS,
                      indices ? (double)stats->picked.count : (double)facts->of[FP_FRAMES].number,
                      (double)facts->of[FP_WIDTH].number, (double)facts->of[FP_HEIGHT].number);
    return true;
}

static void write_label(fp_histogram_kind kind, fp_bin *bin) {
    const double *order = bin->order;
    bool is_range =
        kind == FP_OF_DURATION || kind == FP_OF_SAMPLED_RATE || kind >= FP_OF_SHOT_LENGTH;
    if (kind == FP_OF_BUCKETS)
        snprintf(bin->label, sizeof bin->label, "%.0f @ %.0fx%.0f", order[0], order[1], order[2]);
    else if (kind == FP_OF_RESOLUTION)
        snprintf(bin->label, sizeof bin->label, "%.0fx%.0f", order[0], order[1]);
    else if (is_range && order[1] != INFINITY)
        snprintf(bin->label, sizeof bin->label, "%g-%g", order[0], order[1]);
    else
        snprintf(bin->label, sizeof bin->label, "%.12g%s", order[0], is_range ? "+" : "");
}

static int compare_bins(const void *left, const void *right) {
    const fp_bin *a = left, *b = right;
    for (size_t i = 0; i < FP_COUNT(a->order); i++)
        if (a->order[i] != b->order[i])
            return a->order[i] < b->order[i] ? -1 : 1;
    return a->count != b->count ? (a->count > b->count ? -1 : 1) : strcmp(a->label, b->label);
}

void fp_statistics_sort(fp_statistics *stats) {
    for (int kind = 0; kind < FP_HISTOGRAM_COUNT; kind++) {
        fp_histogram *histogram = &stats->histograms[kind];
        for (size_t i = 0; i < histogram->count; i++)
            if (!histogram->at[i].label[0])
                write_label((fp_histogram_kind)kind, &histogram->at[i]);
        if (histogram->count)
            qsort(histogram->at, histogram->count, sizeof *histogram->at, compare_bins);
    }
}

void fp_statistics_free(fp_statistics *stats) {
    for (int kind = 0; kind < FP_HISTOGRAM_COUNT; kind++)
        free(stats->histograms[kind].at);
    fp_buffer_free(&stats->last_path);
    fp_buffer_free(&stats->scratch);
    fp_ints_free(&stats->picked);
    free(stats->ranges.at);
}
