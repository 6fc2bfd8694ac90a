#include "lib/video/walk.h"

#include "lib/video/entry.h"

/* They are those that FFmpeg's demuxer would give. */
static void start_checks(fp_packet_walk *walk) {
    fp_index *index = walk->index;
    bool guesses_times = walk->container->has_decode_times_only;
    fp_stream_traits traits = {.guesses_times = guesses_times, .has_all_times = !guesses_times};
    bool states_delay = index->has_shifts && !index->hides_reordering;
    if (states_delay && index->inspector.reordering != FP_REORDERS)
        traits.delay = fp_index_reorder_depth(index);
    fp_packet_checks_start(&walk->checks, &index->inspector, traits);
}

bool fp_packet_walk_take(void *context, const fp_index_entry *entry) {
    fp_packet_walk *walk = context;
    fp_index *index = walk->index;
    const fp_packet_checks *checks = &walk->checks;
    if (!checks->packets)
        start_checks(walk);
    fp_entry_packet opened;
    if (!fp_entry_packet_start(&opened, walk->reader, entry, true))
        return fp_decline(index, "a packet that cannot be read");
    fp_packet_marks marks = {.pts = fp_entry_time(entry) + index->delay,
                             .dts = entry->decode_time,
                             .discarded = entry->hidden};
    fp_demand demand = fp_packet_checks_read(&walk->checks, &opened.packet, &marks);
    if (demand.effort != FP_QUICK_SCAN)
        return fp_decline(index, demand.reason);
    if (!checks->shown)
        return true;

    bool is_added = fp_ints_try_add(&walk->count->timeline.times, checks->pts);
    if (is_added && checks->info.key)
        is_added = fp_count_add_key(walk->count, checks->pts, entry - index->entries.at);
    return is_added || fp_decline_for_memory(index, walk->reader->source);
}

bool fp_packet_walk_finish(fp_packet_walk *walk, fp_needs needs) {
    fp_index *index = walk->index;
    fp_count *count = walk->count;
    const fp_packet_checks *checks = &walk->checks;
    if (fp_packet_checks_end(checks))
        return fp_decline(index, fp_packet_checks_end(checks));
    if (!count->timeline.times.count)
        return fp_decline(index, "no packet seems to give a frame");
    if (index->inspector.width != index->width || index->inspector.height != index->height)
        return fp_decline(index, "pictures of another size than the container states");
    fp_count_order(count);
    if (needs && count->warnings & FP_UNRELIABLE_TIMESTAMPS)
        return fp_decline(index, "times are asked for, and its own are unreliable");

    count->saw_every_packet = true;
    count->headers_change = checks->headers_change;
    count->packets = checks->unedited_packets;
    count->stores_times = !walk->container->has_decode_times_only;
    count->timeline.tick = index->tick;
    if (!count->stores_times)
        count->packet_rate = fp_count_rate_of(count, checks->dts_steps, 0, checks->dts_span);
    if (index->inspector.size_changes)
        count->warnings |= FP_SIZE_CHANGES;
    return true;
}
