#include "task/match.h"

#include <inttypes.h>

#include "source/cell.h"

/* Up to this size a scan costs little beside decoding, and it sees damage that would shift the
 * numbers of later frames. */
enum { LARGEST_FILE_TO_SCAN = 64 << 20 };

bool fp_match_read_indices(fp_match *match, const fp_row *row, fp_error *error) {
    const fp_cell *cell = row->by_role[FP_ROLE_INDICES];
    match->indices.count = match->scratch.size = 0;
    if (cell && !fp_cell_ints(cell, &match->scratch, &match->indices, error))
        return false;
    bool is_catalog_row = !cell && fp_facts_have(&row->facts, FP_FRAMES) && !match->for_pictures;
    return match->indices.count || is_catalog_row ||
           fp_fail(error, FP_BAD_ROW, "not a record: it has no indices");
}

static bool probe(fp_match *match, fp_text path, fp_file *file, fp_tier least, fp_error *error) {
    if (fp_text_equal(path, fp_buffer_text(&match->probed_path)) &&
        match->probe.survey.tier >= least)
        return true;
    match->probed_path.size = 0;
    if (!fp_probe_file(&match->probe, file, least, 0, error))
        return false;
    fp_buffer_set(&match->probed_path, path);
    return true;
}

/* A record may have been counted more thoroughly than is asked for now, so a count that differs is
 * taken again, as thoroughly. */
static bool check_count(fp_match *match, const fp_row *row, fp_file *file, fp_error *error) {
    const fp_facts *recorded = &row->facts;
    const fp_survey *survey = &match->probe.survey;
    int recorded_tier = fp_facts_have(recorded, FP_COUNTED_BY)
                            ? fp_text_find_word(FP_TIER_NAMES, '|', recorded->counted_by)
                            : FP_BY_DECODE;
    while (fp_facts_have(recorded, FP_FRAMES) && match->probe.facts.frames != recorded->frames) {
        /* The index promised more frames than a damaged file gives: those that decode are fine. */
        if (match->for_pictures && recorded_tier < (int)survey->tier &&
            survey->warnings & FP_DECODE_ERRORS)
            return true;
        if (recorded_tier <= (int)survey->tier)
            return fp_fail(error, FP_MISMATCH,
                           "the video has %" PRId64 " frames, and the record says %" PRId64,
                           match->probe.facts.frames, recorded->frames);
        if (!probe(match, row->path, file, survey->tier + 1, error))
            return false;
    }
    return true;
}

static fp_tier tier_for(const fp_match *match, const fp_facts *recorded, const fp_file *file) {
    bool damaged = fp_facts_have(recorded, FP_WARNINGS) &&
                   memmem(recorded->warnings.data, recorded->warnings.size, "decode_errors",
                          strlen("decode_errors"));
    if (match->for_pictures && damaged)
        return FP_BY_DECODE;
    bool scan = match->strict || (match->for_pictures && file->size <= LARGEST_FILE_TO_SCAN);
    return (fp_tier)FP_MAX(match->least_tier, scan ? FP_BY_SCAN : FP_BY_INDEX);
}

bool fp_match_video(fp_match *match, fp_work *work, fp_file *file, fp_error *error) {
    const fp_row *row = &work->parser->row;
    if (!fp_work_open(work, file, error) ||
        !probe(match, row->path, file, tier_for(match, &row->facts, file), error) ||
        !check_count(match, row, file, error))
        return false;
    int64_t frames = match->probe.facts.frames;
    for (size_t i = 0; i < match->indices.count; i++)
        if (match->indices.at[i] < 0 || match->indices.at[i] >= frames)
            return fp_fail(error, FP_BAD_INDEX,
                           "index %" PRId64 " is out of range: the video has %" PRId64 " frames",
                           match->indices.at[i], frames);
    return !match->strict || fp_probe_is_whole(&match->probe, error);
}

void fp_match_free(fp_match *match) {
    fp_ints_free(&match->indices);
    fp_probe_free(&match->probe);
    fp_buffer_free(&match->probed_path);
    fp_buffer_free(&match->scratch);
}

static bool verify(void *match, fp_work *work, fp_error *error) {
    fp_file file;
    bool ok = fp_match_read_indices(match, &work->parser->row, error) &&
              fp_match_video(match, work, &file, error);
    work->tally->records += ok;
    return ok;
}

fp_task fp_verify_task(fp_match *match, bool lists_rejects) {
    return (fp_task){
        .state = match, .opens_videos = true, .rejects_are_records = lists_rejects, .run = verify};
}
