#include "cli/copies/times.h"

#include <libavutil/mathematics.h>
#include <math.h>

#include "text/buffer.h"

/* FFmpeg's MP4 muxer has the same least. The most keeps a pause of minutes within 32 bits. */
enum { FEWEST_TICKS = 10000, MOST_TICKS = 1000000 };

static int64_t least_common_multiple(int64_t a, int64_t b) {
    return a / fp_greatest_common_divisor(a, b) * b;
}

/* A clock that can state the source's times exactly and, if possible, its rate too. */
static int choose_ticks_a_second(const fp_count *source) {
    fp_ratio tick = source->timeline.tick;
    int64_t ticks = tick.den / fp_greatest_common_divisor(tick.num, tick.den);
    if (ticks > MOST_TICKS)
        return MOST_TICKS;
    bool has_plain_rate = source->rate.num > 0 && source->rate.num <= MOST_TICKS;
    if (has_plain_rate && least_common_multiple(ticks, source->rate.num) <= MOST_TICKS)
        ticks = least_common_multiple(ticks, source->rate.num);
    while (ticks < FEWEST_TICKS)
        ticks *= 2;
    return (int)ticks;
}

/* `frame` may be the one after the last. */
static int64_t ticks_until(const fp_copy_times *times, const fp_count *source, int64_t first,
                           int64_t frame) {
    const fp_timeline *timeline = &source->timeline;
    int64_t time = frame < source->info.frames ? timeline->times.at[frame] : timeline->end;
    return av_rescale(time - timeline->times.at[first], timeline->tick.num * times->ticks_a_second,
                      timeline->tick.den);
}

static int64_t ticks_of_frames(const fp_copy_times *times, const fp_count *source, int64_t frames) {
    return llrint((double)frames * times->ticks_a_second / source->info.fps);
}

/* An MP4's rate is its frames over its duration. So at a steady rate the copy ends where that rate
 * says, and not at a time that the source's container has rounded. Picked frames end a mean step
 * after the last. */
static int64_t end_of(const fp_copy_times *times, const fp_copy *copy, const fp_count *source) {
    int64_t length = fp_copy_length(copy);
    if (length > 1 && length < copy->range.end - copy->range.start)
        return av_rescale(times->starts.at[length - 1], length, length - 1);
    if (source->warnings & FP_VARIABLE_RATE)
        return ticks_until(times, source, copy->range.start, copy->range.end);
    return ticks_of_frames(times, source, length);
}

static void add_time(fp_copy_times *times, int64_t time) {
    int64_t last = times->starts.at[times->starts.count - 1], step = FP_MAX(time - last, 1);
    times->shortest_step = FP_MIN(times->shortest_step, step);
    times->longest_step = FP_MAX(times->longest_step, step);
    fp_ints_add(&times->starts, last + step);
}

void fp_find_copy_times(fp_copy_times *times, const fp_copy *copy, const fp_count *source) {
    times->ticks_a_second = choose_ticks_a_second(source);
    times->shortest_step = INT64_MAX;
    times->longest_step = 0;
    times->starts.count = 0;
    fp_ints_add(&times->starts, 0);
    int64_t length = fp_copy_length(copy);
    if (fp_copy_least_step(copy) <= 0) {
        for (int64_t number = 1; number <= length; number++)
            add_time(times, ticks_of_frames(times, source, number));
        return;
    }
    for (int64_t number = 1; number < length; number++)
        add_time(times, ticks_until(times, source, copy->range.start, fp_copy_frame(copy, number)));
    add_time(times, end_of(times, copy, source));
}
