#include "cli/commands/match.h"

#include <inttypes.h>
#include <math.h>

#include "lib/video/names.h"
#include "table/cell.h"

/* Leaves room for a spreadsheet's rounding, and still tells 29.97 from 30. */
static const double rate_tolerance = 5e-4;

bool fp_match_read_indices(fp_match *match, const fp_row *row, fp_ints *indices, fp_error *error) {
    const fp_cell *cell = row->by_field[FP_INDICES];
    indices->count = match->scratch.size = 0;
    if (cell && !fp_cell_ints(cell, &match->scratch, indices, error))
        return false;
    bool is_catalog_row = !cell && fp_facts_have(&row->facts, FP_FRAMES) && !match->for_pictures;
    return indices->count || is_catalog_row ||
           fp_fail(error, FP_BAD_ROW, "not a record: it has no indices");
}

/* A scan would download all of an object, so its index is trusted until a fetch says otherwise. */
static bool scans_first(const fp_match *match) {
    const fp_source *source = match->video.source;
    bool is_doubted = match->has_doubt && source->version == match->doubted_version;
    return match->for_pictures && (!fp_source_is_remote(source) || is_doubted);
}

static bool count_video(fp_match *match, fp_tier least, fp_error *error) {
    if (least == FP_BY_INDEX && scans_first(match))
        match->count = fp_video_scan(&match->video, error);
    else
        match->count = fp_video_count(&match->video, least, FP_NEEDS_COUNT, error);
    return match->count;
}

static bool check_count(const fp_video_info *found, const fp_facts *recorded, fp_error *error) {
    if (!fp_facts_have(recorded, FP_FRAMES) || found->frames == recorded->of[FP_FRAMES].number)
        return true;
    return fp_fail(error, FP_MISMATCH,
                   "the video has %" PRId64 " frames, and the record says %" PRId64, found->frames,
                   recorded->of[FP_FRAMES].number);
}

static bool check_side(fp_field_id side, int found, const fp_facts *recorded, fp_error *error) {
    if (!fp_facts_have(recorded, side) || found == recorded->of[side].number)
        return true;
    return fp_fail(error, FP_MISMATCH, "the video's %.*s is %d, and the record says %" PRId64,
                   FP_SHOW(fp_fields[side].name), found, recorded->of[side].number);
}

static bool check_format(const fp_video_info *found, const fp_facts *recorded, fp_error *error) {
    if (!check_side(FP_WIDTH, found->width, recorded, error))
        return false;
    if (!check_side(FP_HEIGHT, found->height, recorded, error))
        return false;
    if (fp_facts_have(recorded, FP_FPS) &&
        fabs(found->fps / recorded->of[FP_FPS].real - 1) > rate_tolerance)
        return fp_fail(error, FP_MISMATCH, "the video's fps is %.6g, and the record says %.6g",
                       found->fps, recorded->of[FP_FPS].real);
    if (fp_facts_have(recorded, FP_CODEC) &&
        !fp_text_alike(fp_text_of(found->codec), fp_text_trim(recorded->of[FP_CODEC].text)))
        return fp_fail(error, FP_MISMATCH, "the video's codec is %s, and the record says %.*s",
                       found->codec, FP_SHOW(recorded->of[FP_CODEC].text));
    return true;
}

static bool check_facts(const fp_match *match, const fp_facts *recorded, fp_error *error) {
    /* Without counted_by the other facts may be the user's own, such as a size to train at. */
    bool checks_format = !match->for_pictures && fp_facts_have(recorded, FP_COUNTED_BY);
    return check_count(&match->count->info, recorded, error) &&
           (!checks_format || check_format(&match->count->info, recorded, error));
}

/* A cheaper count took packets that give no frame for frames: those that decode are fine. */
static bool was_overcounted(const fp_count *count, const fp_facts *recorded, int recorded_tier) {
    return recorded_tier < FP_MAX((int)count->tier, FP_BY_SCAN) &&
           (count->warnings & FP_DECODE_ERRORS || recorded->of[FP_FRAMES].number == count->packets);
}

/* A record may have been counted more thoroughly than is asked for now, so facts that differ are
 * taken again, as thoroughly. */
static bool match_facts(fp_match *match, const fp_facts *recorded, fp_error *error) {
    int recorded_tier =
        fp_facts_have(recorded, FP_COUNTED_BY)
            ? fp_text_find_word(FP_TIER_NAMES, '|', recorded->of[FP_COUNTED_BY].text)
            : FP_BY_DECODE;
    while (!check_facts(match, recorded, error)) {
        const fp_count *count = match->count;
        if (match->for_pictures && was_overcounted(count, recorded, recorded_tier))
            return true;
        if (recorded_tier <= (int)count->tier || !count_video(match, count->tier + 1, error))
            return false;
    }
    return true;
}

bool fp_records_decode_errors(const fp_facts *recorded) {
    if (!fp_facts_have(recorded, FP_WARNINGS))
        return false;
    fp_text warnings = recorded->of[FP_WARNINGS].text;
    const char *name = fp_warning_name(FP_DECODE_ERRORS);
    return memmem(warnings.data, warnings.size, name, strlen(name));
}

static fp_tier tier_for(const fp_match *match, const fp_facts *recorded) {
    if (match->for_pictures && fp_records_decode_errors(recorded))
        return FP_BY_DECODE;
    return fp_least_tier((fp_tier)match->least_tier, match->strict);
}

bool fp_match_video(fp_match *match, const fp_row *row, const fp_ints *indices, fp_source *source,
                    fp_error *error) {
    fp_video_start(&match->video, source);
    if (!count_video(match, tier_for(match, &row->facts), error))
        return false;
    if (!match_facts(match, &row->facts, error))
        return false;
    for (size_t i = 0; i < indices->count; i++)
        if (!fp_check_index(match->count, indices->at[i], error))
            return false;
    return !match->strict || fp_check_undamaged(match->count, error);
}

bool fp_match_doubt_index(fp_match *match) {
    if (match->count->saw_every_packet || scans_first(match))
        return false;
    match->has_doubt = true;
    match->doubted_version = match->video.source->version;
    return true;
}

void fp_match_free(fp_match *match) {
    fp_video_free(&match->video);
    fp_buffer_free(&match->scratch);
}
