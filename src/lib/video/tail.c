#include "lib/video/tail.h"

#include "lib/video/decoder.h"

enum { MOST_KEPT_BYTES = 128 << 20 };

static void drop_before(fp_tail *tail, size_t end) {
    if (!end)
        return;
    for (size_t i = 0; i < end; i++) {
        tail->bytes -= (size_t)tail->at[i].packet->size;
        av_packet_free(&tail->at[i].packet);
    }
    tail->count -= end;
    memmove(tail->at, tail->at + end, tail->count * sizeof *tail->at);
}

void fp_tail_note(fp_tail *tail, const fp_demux *demux, const fp_packet_checks *checks) {
    if (!tail->is_wanted)
        return;
    if (checks->packets == 1)
        tail->first = av_packet_clone(demux->packet);
    /* Behind an open keyframe, the cut packet may still refer to the GOP before. */
    if (checks->info.key) {
        drop_before(tail, checks->info.closed && checks->inspector->nal_length_size
                              ? tail->count
                              : tail->last_key);
        tail->last_key = tail->count;
    }
    bool has_room = tail->bytes < MOST_KEPT_BYTES && FP_TRY_RESERVE(tail, 1);
    AVPacket *packet = has_room ? av_packet_clone(demux->packet) : NULL;
    tail->is_wanted = packet && checks->pts != FP_NO_TIME;
    if (!packet)
        return;
    tail->bytes += (size_t)packet->size;
    tail->at[tail->count++] =
        (fp_kept_packet){.packet = packet, .is_shown = checks->shown, .is_key = checks->info.key};
}

typedef struct {
    fp_decoder decoder;
    int64_t cut_time;
    size_t sound_frames;
    bool is_sound; /* every packet but the cut one */
    fp_tail_findings *found;
} tail_decode;

static void decode(tail_decode *d, const AVPacket *packet) {
    fp_decoder_send(&d->decoder, packet);
    while (fp_decoder_receive(&d->decoder)) {
        bool is_damaged = fp_decoder_is_damaged(&d->decoder);
        if (d->decoder.frame->pts != d->cut_time) {
            d->sound_frames++;
            d->is_sound &= !is_damaged;
            continue;
        }
        d->is_sound &= !d->found->is_shown;
        d->found->is_shown = true;
        d->found->is_key = fp_decoder_is_key(&d->decoder);
        d->found->is_damaged = is_damaged;
    }
}

/* Returns how many frames they should give. */
static size_t decode_kept(tail_decode *d, const fp_tail *tail) {
    size_t shown = 0;
    for (const fp_kept_packet *kept = tail->at; kept < tail->at + tail->count; kept++) {
        bool leads_keyframe = kept->packet->pts < tail->at[0].packet->pts;
        if (leads_keyframe)
            continue;
        shown += kept->is_shown;
        decode(d, kept->packet);
        d->is_sound &= !d->decoder.errors;
    }
    return shown;
}

bool fp_tail_decode(const fp_tail *tail, const fp_demux *demux, const fp_packet_checks *checks,
                    fp_tail_findings *found) {
    if (!tail->is_wanted || !tail->first || !tail->count || !tail->at[0].is_key)
        return false;
    if (checks->headers_change || checks->pts <= tail->at[0].packet->pts)
        return false;
    *found = (fp_tail_findings){0};
    tail_decode d = {.cut_time = checks->pts, .is_sound = true, .found = found};
    fp_error ignored;
    bool ok = fp_decoder_open(&d.decoder, demux, FP_TO_COUNT, &ignored);
    if (ok) {
        fp_decoder_send_headers(&d.decoder, tail->first, false);
        size_t shown = decode_kept(&d, tail);
        decode(&d, demux->packet);
        found->is_refused = d.decoder.errors;
        decode(&d, NULL);
        ok = d.is_sound && d.sound_frames == shown && !d.decoder.errors;
    }
    fp_decoder_close(&d.decoder);
    return ok;
}

void fp_tail_free(fp_tail *tail) {
    drop_before(tail, tail->count);
    free(tail->at);
    av_packet_free(&tail->first);
}
