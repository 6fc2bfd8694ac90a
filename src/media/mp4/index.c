#include "media/mp4/index.h"

#include "media/mp4/present.h"

/* The first slice usually follows a message of under 3 KiB from the encoder. */
enum { USUAL_PEEK = 3 << 10, LONGEST_PEEK = 16 << 10, SAMPLES_THAT_SHOW_ORDER = 3 };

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
    return track->codec && !box.cut && (!track->fragmented || box.end == file_size);
}

static fp_picture peek(fp_reader *reader, fp_track *track, const fp_sample *sample) {
    fp_picture picture = {0};
    const size_t sizes[] = {FP_MIN(sample->size, USUAL_PEEK), FP_MIN(sample->size, LONGEST_PEEK)};
    for (size_t i = 0; i < FP_COUNT(sizes) && !picture.count; i++) {
        fp_bytes bytes = fp_reader_get(reader, sample->offset, sizes[i], 0);
        if (bytes.size < sizes[i])
            return (fp_picture){.odd = true};
        /* The same bytes whatever is cached, so that the answer never depends on it. */
        bytes.size = sizes[i];
        picture = fp_inspect(&track->inspector, &(fp_packet){bytes, sample->size, sample->key});
    }
    return picture;
}

/* A muxer that knows no presentation times writes no ctts, even for reordered pictures. */
static bool times_follow_pictures(fp_reader *reader, fp_track *track, size_t first) {
    fp_reordering reordering = track->inspector.reordering;
    if (track->has_shifts || reordering == FP_NEVER_REORDERS ||
        track->samples.count < SAMPLES_THAT_SHOW_ORDER)
        return true;
    for (size_t i = first + 1; i < first + SAMPLES_THAT_SHOW_ORDER && i < track->samples.count;
         i++) {
        fp_picture picture = peek(reader, track, &track->samples.at[i]);
        if (picture.odd || picture.direction < 0)
            return false;
    }
    return reordering == FP_MAY_REORDER;
}

/* With intra refresh, the sync table lists pictures that only start a gradual recovery, and joined
 * cuts lose frames. Such a picture is no larger than the others, so a read is rarely needed. */
static bool keys_are_real(fp_reader *reader, fp_track *track, size_t first, bool must_know) {
    const fp_sample *smallest = NULL;
    for (const fp_sample *sample = track->samples.at + first + 1;
         sample < track->samples.at + track->samples.count; sample++)
        if (sample->key && (!smallest || sample->size < smallest->size))
            smallest = sample;
    if (!smallest || track->keys_unsure)
        return true;
    bool stands_out = smallest->size > 3 * track->total_bytes / (int64_t)track->samples.count;
    return (stands_out && !must_know) || peek(reader, track, smallest).key;
}

/* A download that was given its full size and never finished ends in zeros. */
static bool ends_blank(fp_reader *reader, const fp_track *track) {
    const fp_sample *last = &track->samples.at[track->samples.count - 1];
    size_t size = FP_MIN(last->size, 8U);
    fp_bytes bytes = fp_reader_get(reader, last->offset, size, 0);
    return bytes.size < size || !memcmp(bytes.data, (const uint8_t[8]){0}, size);
}

static bool survey_track(fp_reader *reader, unsigned needs, fp_track *track, fp_survey *survey) {
    size_t first;
    if (!read_boxes(reader, track) || !fp_mp4_present(track, survey, &first))
        return false;
    const fp_inspector *inspector = &track->inspector;
    if ((survey->warnings & FP_HIDDEN_FRAMES && !inspector->codec->obeys_edits) ||
        (needs & FP_NEEDS_KEYFRAMES && track->keys_unsure))
        return false;
    fp_picture picture = peek(reader, track, &track->samples.at[first]);
    if (picture.odd || !picture.closed || inspector->needs_scan ||
        !times_follow_pictures(reader, track, first) || ends_blank(reader, track))
        return false;
    if (!keys_are_real(reader, track, first, needs & FP_NEEDS_KEYFRAMES))
        return false;
    bool sizes_differ = inspector->width &&
                        (inspector->width != track->width || inspector->height != track->height);
    if (sizes_differ || !track->width || !track->height)
        return false;

    survey->codec = track->codec;
    survey->stream = track->stream;
    survey->width = track->width;
    survey->height = track->height;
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
