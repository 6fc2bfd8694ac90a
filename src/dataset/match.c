#include "dataset/match.h"

#include <inttypes.h>
#include <math.h>

#include "lib/video/count/count.h"
#include "table/columns.h"
#include "table/row.h"

/* Leaves room for a spreadsheet's rounding, and still tells 29.97 from 30. */
static const double rate_tolerance = 5e-4;

bool fp_match_read_indices(fp_match *match, const fp_row *row, fp_ints *indices, fp_error *error) {
    const fp_cell *cell = row->by_field[FP_INDICES];
    indices->count = match->scratch.size = 0;
    if (cell && !fp_cell_ints(cell, &match->scratch, indices, error))
        return false;
    bool is_catalog_row = !cell && fp_facts_have(&row->facts, FP_FRAMES) && !match->for_pictures;
    if (!indices->count && !is_catalog_row)
        return fp_fail(error, FP_BAD_ROW, "not a record: it has no indices");
    return true;
}

static bool count_video(fp_match *match, fp_tier least, fp_error *error) {
    match->count = fp_video_count(match->video, least, FP_NEEDS_COUNT, error);
    return match->count;
}

/* For a row without `frames`. Its indices name the frames that decode, so a scan must confirm the
 * video's index. */
static bool scan_video(fp_match *match, fp_error *error) {
    uint64_t version = match->video->version;
    uint64_t *slot = &match->confirmed_versions[version / 2 % FP_COUNT(match->confirmed_versions)];
    if (!count_video(match, FP_BY_INDEX, error))
        return false;
    if (version && *slot == version)
        return true;
    const fp_count *scan = fp_video_scan(match->video, error);
    if (!scan)
        return false;
    bool index_holds = scan->tier == FP_BY_INDEX && !scan->headers_change;
    if (index_holds && scan->info.frames == match->count->info.frames)
        *slot = version;
    match->count = scan;
    return true;
}

static bool check_count(const fp_video_info *found, const fp_facts *recorded, fp_error *error) {
    if (!fp_facts_have(recorded, FP_FRAMES) || found->frames == recorded->of[FP_FRAMES].number)
        return true;
    return fp_fail(error, FP_MISMATCH,
                   "the video has %" PRId64 " frames, and the record says %" PRId64
                   ": it has changed, or another version of FFmpeg counted it",
                   found->frames, recorded->of[FP_FRAMES].number);
}

static bool check_number(fp_field_id fact, int found, const fp_facts *recorded, fp_error *error) {
    if (!fp_facts_have(recorded, fact) || found == recorded->of[fact].number)
        return true;
    return fp_fail(error, FP_MISMATCH, "the video's %.*s is %d, and the record says %" PRId64,
                   FP_SHOW(fp_fields[fact].name), found, recorded->of[fact].number);
}

static bool check_rate(const fp_count *count, const fp_facts *recorded, fp_error *error) {
    if (!fp_facts_have(recorded, FP_FPS))
        return true;
    double fps = recorded->of[FP_FPS].real;
    if (fabs(count->info.fps / fps - 1) <= rate_tolerance)
        return true;
    if (fabs(count->stated_fps / fps - 1) <= rate_tolerance)
        return true;
    return fp_fail(error, FP_MISMATCH, "the video's fps is %.6g, and the record says %.6g",
                   count->info.fps, fps);
}

static bool check_format(const fp_count *count, const fp_facts *recorded, fp_error *error) {
    const fp_video_info *found = &count->info;
    if (!check_number(FP_WIDTH, found->width, recorded, error))
        return false;
    if (!check_number(FP_HEIGHT, found->height, recorded, error))
        return false;
    if (!check_number(FP_ROTATION, found->rotation, recorded, error))
        return false;
    if (!check_number(FP_STREAM, found->stream, recorded, error))
        return false;
    if (!check_rate(count, recorded, error))
        return false;
    if (fp_facts_have(recorded, FP_CODEC) &&
        !fp_text_alike(fp_text_of(found->codec), fp_text_trim(recorded->of[FP_CODEC].text)))
        return fp_fail(error, FP_MISMATCH, "the video's codec is %s, and the record says %.*s",
                       found->codec, FP_SHOW(recorded->of[FP_CODEC].text));
    return true;
}

/* A row without counted_by is not from framepick, so its width, fps and so on may mean something
 * else, such as a size to train at. */
static bool checks_format(const fp_match *match, const fp_facts *recorded) {
    return !match->takes_any_format && fp_facts_have(recorded, FP_COUNTED_BY);
}

/* Whether the record comes from a cheaper count, which also counted packets that give no frame. Its
 * indices are then taken to name the frames that decode. For a damaged file that is assumed only
 * with --count, or with decode_errors in the record, as the damage may be newer than the record. */
static bool was_overcounted(const fp_count *count, const fp_facts *recorded, int recorded_tier,
                            fp_tier least) {
    if (recorded_tier >= FP_MAX((int)count->tier, FP_BY_SCAN))
        return false;
    if (count->warnings & FP_DECODE_ERRORS)
        return least > FP_BY_INDEX;
    return recorded->of[FP_FRAMES].number == count->packets;
}

/* Finds the cheapest count that agrees with the record, up to the tier that made the record. */
static bool match_facts(fp_match *match, const fp_facts *recorded, fp_tier least, fp_error *error) {
    int recorded_tier =
        fp_facts_have(recorded, FP_COUNTED_BY)
            ? fp_text_find_word(FP_TIER_NAMES, '|', recorded->of[FP_COUNTED_BY].text)
            : FP_BY_DECODE;
    for (;;) {
        const fp_count *count = match->count;
        bool agrees = check_count(&count->info, recorded, error);
        if (!agrees && match->for_pictures)
            agrees = was_overcounted(count, recorded, recorded_tier, least);
        if (agrees && checks_format(match, recorded))
            agrees = check_format(count, recorded, error);
        if (agrees)
            return true;
        if (recorded_tier <= (int)count->tier || !count_video(match, count->tier + 1, error))
            return false;
    }
}

/* Compares the size in the row's version, SIZE@TIME, with the video's. The time is ignored, since a
 * copy of the video has another. A cell of any other form is taken for a column of the user's. */
static bool check_size(fp_match *match, const fp_row *row, fp_error *error) {
    const fp_cell *version = fp_columns_find(&row->cells, fp_fields[FP_VERSION].name);
    const fp_cell *bytes = fp_columns_find(&row->cells, fp_fields[FP_BYTES].name);
    if (!version)
        return true;
    match->scratch.size = 0;
    fp_text time = fp_cell_text(version, &match->scratch), digits;
    double size, seconds;
    fp_text_split(&time, '@', &digits);
    if (!time.data || !fp_parse_loose_real(digits, &size) || !fp_parse_loose_real(time, &seconds))
        return true;

    const fp_source *source = match->video->source;
    bool is_member = !source->storage->label; /* its version has its archive's size */
    if (is_member && !(bytes && fp_cell_number(bytes, true, &size)))
        return true;
    if ((double)source->size == size)
        return true;
    return fp_fail(error, FP_MISMATCH, "the video has %" PRId64 " bytes, and the record says %.0f",
                   source->size, size);
}

static bool records_decode_errors(const fp_facts *recorded) {
    if (!fp_facts_have(recorded, FP_WARNINGS))
        return false;
    fp_text warnings = recorded->of[FP_WARNINGS].text;
    const char *name = fp_warning_name(FP_DECODE_ERRORS);
    return memmem(warnings.data, warnings.size, name, strlen(name));
}

static bool find_count(fp_match *match, const fp_facts *recorded, fp_error *error) {
    fp_tier least = fp_least_tier((fp_tier)match->least_tier, match->strict);
    if (match->for_pictures && records_decode_errors(recorded))
        least = FP_BY_DECODE;
    /* A remote video is not scanned, as that would download all of it. */
    bool may_scan = match->for_pictures && !fp_source_is_remote(match->video->source);
    bool scans = may_scan && least == FP_BY_INDEX && !fp_facts_have(recorded, FP_FRAMES);
    bool is_counted = scans ? scan_video(match, error) : count_video(match, least, error);
    if (!is_counted)
        return false;
    return match_facts(match, recorded, least, error);
}

bool fp_match_video(fp_match *match, const fp_row *row, const fp_ints *indices, fp_source *source,
                    fp_error *error) {
    fp_video_start(match->video, source);
    if (!find_count(match, &row->facts, error))
        return false;
    if (checks_format(match, &row->facts) && !check_size(match, row, error))
        return false;
    for (size_t i = 0; i < indices->count; i++)
        if (!fp_check_index(match->count, indices->at[i], error))
            return false;
    return !match->strict || fp_check_undamaged(match->count, error);
}

void fp_match_free(fp_match *match) {
    fp_buffer_free(&match->scratch);
}
