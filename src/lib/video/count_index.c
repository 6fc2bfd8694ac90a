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

static bool count_track(fp_reader *reader, unsigned needs, fp_track *track, fp_count *count) {
    size_t first;
    if (!read_boxes(reader, track) || !fp_mp4_apply_edits(track, count, &first))
        return false;
    const fp_inspector *inspector = &track->inspector;
    if ((count->warnings & FP_HIDDEN_FRAMES && !inspector->codec->obeys_edits) ||
        (needs & FP_NEEDS_KEYFRAMES && track->keys_unsure))
        return false;
    if (!fp_spot_check_packets(reader, track, first, needs & FP_NEEDS_KEYFRAMES))
        return false;

    count->codec = track->codec;
    count->stream = track->stream;
    count->width = track->width;
    count->height = track->height;
    if (track->hdr || inspector->hdr)
        count->warnings |= FP_HDR;
    fp_count_orient(count, track->matrix);
    fp_count_settle(count);
    return true;
}

bool fp_count_by_index(fp_reader *reader, unsigned needs, fp_index_entries *scratch,
                       fp_count *count) {
    fp_track track = {.samples = {.at = scratch->at, .capacity = scratch->capacity}};
    bool counted = count_track(reader, needs, &track, count);
    *scratch = track.samples;
    return counted;
}
