#include "cli/commands/match.h"

#include <inttypes.h>
#include <math.h>

#include "table/cell.h"

/* Leaves room for a spreadsheet's rounding, and still tells 29.97 from 30. */
static const double rate_tolerance = 5e-4;

bool fp_match_read_indices(fp_match *match, const fp_row *row, fp_error *error) {
    const fp_cell *cell = row->by_role[FP_ROLE_INDICES];
    match->indices.count = match->scratch.size = 0;
    if (cell && !fp_cell_ints(cell, &match->scratch, &match->indices, error))
        return false;
    bool is_catalog_row = !cell && fp_facts_have(&row->facts, FP_FRAMES) && !match->for_pictures;
    return match->indices.count || is_catalog_row ||
           fp_fail(error, FP_BAD_ROW, "not a record: it has no indices");
}

static bool probe(fp_match *match, fp_source *file, fp_tier least, fp_error *error) {
    match->probe = &match->by_tier[least].probe;
    if (match->by_tier[least].version == file->version)
        return true;
    match->by_tier[least].version = 0;
    if (!fp_probe_file(&match->by_tier[least].probe, file, least, 0, error))
        return false;
    match->by_tier[least].version = file->version;
    return true;
}

static bool check_count(const fp_facts *found, const fp_facts *recorded, fp_error *error) {
    return !fp_facts_have(recorded, FP_FRAMES) || found->frames == recorded->frames ||
           fp_fail(error, FP_MISMATCH,
                   "the video has %" PRId64 " frames, and the record says %" PRId64, found->frames,
                   recorded->frames);
}

static bool check_side(const char *name, int64_t found, int64_t recorded, fp_error *error) {
    return found == recorded ||
           fp_fail(error, FP_MISMATCH,
                   "the video's %s is %" PRId64 ", and the record says %" PRId64, name, found,
                   recorded);
}

static bool check_format(const fp_facts *found, const fp_facts *recorded, fp_error *error) {
    if (fp_facts_have(recorded, FP_WIDTH) &&
        !check_side("width", found->width, recorded->width, error))
        return false;
    if (fp_facts_have(recorded, FP_HEIGHT) &&
        !check_side("height", found->height, recorded->height, error))
        return false;
    if (fp_facts_have(recorded, FP_FPS) && fabs(found->fps / recorded->fps - 1) > rate_tolerance)
        return fp_fail(error, FP_MISMATCH, "the video's fps is %.6g, and the record says %.6g",
                       found->fps, recorded->fps);
    if (fp_facts_have(recorded, FP_CODEC) &&
        !fp_text_alike(found->codec, fp_text_trim(recorded->codec)))
        return fp_fail(error, FP_MISMATCH, "the video's codec is %.*s, and the record says %.*s",
                       FP_SHOW(found->codec), FP_SHOW(recorded->codec));
    return true;
}

static bool check_facts(const fp_match *match, const fp_facts *recorded, fp_error *error) {
    /* Without counted_by the other facts may be the user's own, such as a size to train at. */
    bool checks_format = !match->for_pictures && fp_facts_have(recorded, FP_COUNTED_BY);
    return check_count(&match->probe->facts, recorded, error) &&
           (!checks_format || check_format(&match->probe->facts, recorded, error));
}

/* A cheaper count took packets that give no frame for frames: those that decode are fine. */
static bool was_overcounted(const fp_count *count, const fp_facts *recorded, int recorded_tier) {
    return recorded_tier < (int)count->tier &&
           (count->warnings & FP_DECODE_ERRORS || recorded->frames == count->packets);
}

/* A record may have been counted more thoroughly than is asked for now, so facts that differ are
 * taken again, as thoroughly. */
static bool match_facts(fp_match *match, const fp_facts *recorded, fp_source *file,
                        fp_error *error) {
    int recorded_tier = fp_facts_have(recorded, FP_COUNTED_BY)
                            ? fp_text_find_word(FP_TIER_NAMES, '|', recorded->counted_by)
                            : FP_BY_DECODE;
    while (!check_facts(match, recorded, error)) {
        const fp_count *count = &match->probe->count;
        if (match->for_pictures && was_overcounted(count, recorded, recorded_tier))
            return true;
        if (recorded_tier <= (int)count->tier || !probe(match, file, count->tier + 1, error))
            return false;
    }
    return true;
}

static fp_tier tier_for(const fp_match *match, const fp_facts *recorded) {
    bool damaged = fp_facts_have(recorded, FP_WARNINGS) &&
                   memmem(recorded->warnings.data, recorded->warnings.size, "decode_errors",
                          strlen("decode_errors"));
    if (match->for_pictures && damaged)
        return FP_BY_DECODE;
    bool scan = match->strict || match->for_pictures;
    return (fp_tier)FP_MAX(match->least_tier, scan ? FP_BY_SCAN : FP_BY_INDEX);
}

bool fp_match_video(fp_match *match, const fp_row *row, fp_source *file, fp_error *error) {
    if (!probe(match, file, tier_for(match, &row->facts), error) ||
        !match_facts(match, &row->facts, file, error))
        return false;
    int64_t frames = match->probe->facts.frames;
    for (size_t i = 0; i < match->indices.count; i++)
        if (match->indices.at[i] < 0 || match->indices.at[i] >= frames)
            return fp_fail(error, FP_BAD_INDEX,
                           "index %" PRId64 " is out of range: the video has %" PRId64 " frames",
                           match->indices.at[i], frames);
    return !match->strict || fp_probe_is_whole(match->probe, error);
}

void fp_match_free(fp_match *match) {
    fp_ints_free(&match->indices);
    for (size_t tier = 0; tier < FP_COUNT(match->by_tier); tier++)
        fp_probe_free(&match->by_tier[tier].probe);
    fp_buffer_free(&match->scratch);
}

static bool verify(void *match, fp_work *work, fp_error *error) {
    fp_source file;
    const fp_row *row = &work->parser->row;
    bool ok = fp_match_read_indices(match, row, error) && fp_work_open(work, &file, error) &&
              fp_match_video(match, row, &file, error);
    work->tally->records += ok;
    return ok;
}

fp_task fp_verify_task(fp_match *match, bool lists_rejects) {
    return (fp_task){
        .state = match, .opens_videos = true, .rejects_are_records = lists_rejects, .run = verify};
}
