#include "lib/video/count_index.h"

#include "lib/container/mp4/edits.h"
#include "lib/video/spot_checks.h"

static bool read_boxes(fp_reader *reader, fp_track *track) {
    int64_t file_size = reader->file->size;
    fp_top_box box = {0};
    while (fp_top_box_next(reader, &box)) {
        bool moov = box.type == fp_tag("moov"), moof = box.type == fp_tag("moof");
        track->has_segment_index |= box.type == fp_tag("sidx");
        if (box.type == fp_tag("meta") && !box.past_moov)
            return false; /* image items become streams */
        if (!moov && !moof)
            continue;
        size_t size = (size_t)(box.end - box.body);
        if (size > FP_MP4_MAX_INDEX_BYTES || (moov ? box.past_moov : !track->fragmented))
            return false;
        fp_bytes body = fp_reader_get(reader, box.body, size, 4 << 10);
        if (body.size < size)
            return false;
        body.size = size;
        if (!(moov ? fp_mp4_read_moov(track, body, file_size)
                   : fp_mp4_read_fragment(track, body, box.start, file_size)))
            return false;
    }
    /* FFmpeg may find more fragments behind bytes that are no box. */
    bool ends_with_box = box.type && box.end == file_size;
    return track->codec && !box.cut && (!track->fragmented || ends_with_box);
}

static bool survey_track(fp_reader *reader, unsigned needs, fp_track *track, fp_survey *survey) {
    size_t first;
    if (!read_boxes(reader, track) || !fp_mp4_present(track, survey, &first))
        return false;
    const fp_inspector *inspector = &track->inspector;
    if ((survey->warnings & FP_HIDDEN_FRAMES && !inspector->codec->obeys_edits) ||
        (needs & FP_NEEDS_KEYFRAMES && track->keys_unsure))
        return false;
    if (!fp_mp4_media_agrees(reader, track, first, needs & FP_NEEDS_KEYFRAMES))
        return false;

    survey->codec = track->codec;
    survey->stream = track->stream;
    survey->width = track->width;
    survey->height = track->height;
    if (track->hdr || inspector->hdr)
        survey->warnings |= FP_HDR;
    fp_survey_orient(survey, track->matrix);
    fp_survey_settle(survey);
    return true;
}

bool fp_mp4_survey(fp_reader *reader, unsigned needs, fp_samples *scratch, fp_survey *survey) {
    fp_track track = {.samples = {.at = scratch->at, .capacity = scratch->capacity}};
    bool counted = survey_track(reader, needs, &track, survey);
    *scratch = track.samples;
    return counted;
}
