/* Movie fragments: each moof box lists some more samples, in runs (trun) for each track (traf). */
#include "lib/container/mp4/mp4.h"

enum {
    TFHD_BASE = 0x1,
    TFHD_ENTRY = 0x2,
    TFHD_DURATION = 0x8,
    TFHD_SIZE = 0x10,
    TFHD_FLAGS = 0x20,
    TFHD_BASE_IS_MOOF = 0x20000
};
enum {
    TRUN_OFFSET = 0x1,
    TRUN_FIRST_FLAGS = 0x4,
    TRUN_DURATION = 0x100,
    TRUN_SIZE = 0x200,
    TRUN_FLAGS = 0x400,
    TRUN_SHIFT = 0x800
};
enum { SAMPLE_NOT_SYNC = 0x10000, SAMPLE_DEPENDS = 0x1000000 };

static const char broken[] = "a broken fragment";

/* A box whose flags say which of its 32-bit fields are there. */
typedef struct {
    fp_bytes rest;
    uint32_t flags;
    bool failed;
} fields;

static uint32_t take(fields *from) {
    from->failed |= from->rest.size < 4;
    uint32_t value = from->failed ? 0 : fp_be32(from->rest.data);
    from->rest = fp_bytes_after(from->rest, 4);
    return value;
}

static uint32_t take_if(fields *from, uint32_t flag, uint32_t otherwise) {
    return from->flags & flag ? take(from) : otherwise;
}

static uint64_t take_wide(fields *from) {
    uint64_t high = take(from);
    return high << 32 | take(from);
}

static fields fields_of(fp_bytes body) {
    fields opened = {.rest = body};
    opened.flags = take(&opened);
    return opened;
}

static bool read_run(fp_track *track, fp_bytes body, fp_sample_defaults defaults, int64_t base,
                     bool first_run) {
    fields trun = fields_of(body);
    uint32_t count = take(&trun);
    /* Without an offset, the standard continues after the previous run, but FFmpeg restarts at
     * the base. */
    if (!first_run && !(trun.flags & TRUN_OFFSET))
        return fp_track_decline(track, "a later run of samples without an offset");
    if (count > FP_MAX_INDEX_ENTRIES)
        return fp_track_decline(track, "too many samples");
    int64_t offset = base + (int32_t)take_if(&trun, TRUN_OFFSET, 0);
    uint32_t first_flags = take_if(&trun, TRUN_FIRST_FLAGS, defaults.flags);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t duration = take_if(&trun, TRUN_DURATION, defaults.duration);
        uint32_t size = take_if(&trun, TRUN_SIZE, defaults.size);
        uint32_t flags = take_if(&trun, TRUN_FLAGS, i ? defaults.flags : first_flags);
        int32_t shift = (int32_t)take_if(&trun, TRUN_SHIFT, 0);
        if (trun.failed)
            return fp_track_decline(track, broken);
        if (!duration || duration > INT32_MAX || !fp_shift_is_usable(shift))
            return fp_track_decline(track, "a sample's time out of range");
        if (!fp_track_reserve(track, 1))
            return false;
        fp_index_entries *samples = &track->index->entries;
        fp_index_entry *sample = &samples->at[samples->count++];
        *sample = (fp_index_entry){.decode_time = track->next_time,
                                   .offset = offset,
                                   .shift = shift,
                                   .size = size & FP_MAX_ENTRY_SIZE,
                                   .key = !(flags & (SAMPLE_NOT_SYNC | SAMPLE_DEPENDS))};
        if (!fp_track_check_size(track, size) || !fp_track_claim(track, offset, size))
            return false;
        offset += size;
        track->next_time += duration;
        track->total_duration += duration;
    }
    track->index->has_shifts |= (trun.flags & TRUN_SHIFT) != 0;
    return !trun.failed || fp_track_decline(track, broken);
}

static bool read_start_time(fp_track *track, fp_bytes body) {
    fields tfdt = fields_of(body);
    bool is_wide = fp_bit_field(tfdt.flags, 24, 8); /* its version */
    uint64_t time = is_wide ? take_wide(&tfdt) : take(&tfdt);
    const fp_index_entries *samples = &track->index->entries;
    if (tfdt.failed || time > FP_MAX_INDEX_TIME)
        return fp_track_decline(track, broken);
    /* FFmpeg discards the samples of such fragments. */
    if (samples->count && (int64_t)time <= samples->at[samples->count - 1].decode_time)
        return fp_track_decline(track, "fragments that overlap");
    track->next_time = (int64_t)time;
    return true;
}

static bool read_traf(fp_track *track, fp_bytes traf, int64_t moof_position, bool first_traf) {
    fields tfhd = fields_of(fp_box_find(traf, "tfhd"));
    if (take(&tfhd) != track->id)
        return !tfhd.failed || fp_track_decline(track, broken);
    uint64_t base = tfhd.flags & TFHD_BASE ? take_wide(&tfhd) : (uint64_t)moof_position;
    uint32_t entry = take_if(&tfhd, TFHD_ENTRY, 1);
    fp_sample_defaults defaults = track->defaults;
    defaults.duration = take_if(&tfhd, TFHD_DURATION, defaults.duration);
    defaults.size = take_if(&tfhd, TFHD_SIZE, defaults.size);
    defaults.flags = take_if(&tfhd, TFHD_FLAGS, defaults.flags);
    bool follows_other_track = !first_traf && !(tfhd.flags & (TFHD_BASE | TFHD_BASE_IS_MOOF));
    if (tfhd.failed || base > (uint64_t)track->source->size)
        return fp_track_decline(track, broken);
    if (entry != 1)
        return fp_track_decline(track, "several sample descriptions");
    if (follows_other_track)
        return fp_track_decline(track, "a fragment placed behind another track's");

    bool timed = false, first_run = true;
    for (fp_box box; fp_box_next(&traf, &box);) {
        if (box.type == fp_tag("tfdt")) {
            timed = true;
            if (!first_run)
                return fp_track_decline(track, broken);
            if (!read_start_time(track, box.body))
                return false;
        } else if (box.type == fp_tag("trun")) {
            /* Without a tfdt, FFmpeg would take the time from the segment index. */
            if (!timed && track->has_segment_index)
                return fp_track_decline(track, "a fragment timed by the segment index");
            if (!read_run(track, box.body, defaults, (int64_t)base, first_run))
                return false;
            first_run = false;
        } else if (box.type == fp_tag("senc") || box.type == fp_tag("saiz")) {
            return fp_track_decline(track, "encrypted samples");
        }
    }
    return traf.size < 8 || fp_track_decline(track, broken);
}

bool fp_mp4_read_fragment(fp_track *track, fp_bytes moof, int64_t position) {
    bool first_traf = true;
    for (fp_box box; fp_box_next(&moof, &box);) {
        if (box.type != fp_tag("traf"))
            continue;
        if (!read_traf(track, box.body, position, first_traf))
            return false;
        first_traf = false;
    }
    if (!track->first_fragment_end) {
        track->first_fragment_end = track->index->entries.count;
        track->first_fragment_duration = track->total_duration;
    }
    return moof.size < 8 || fp_track_decline(track, broken);
}
