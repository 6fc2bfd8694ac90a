#include "lib/io/reader.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>

/* Holds the whole index and the first picture's headers of most short clips. */
enum { HEAD_SIZE = 16 << 10 };

/* In the page cache, a call costs about as much as copying LONGEST_CHEAP_STEP bytes. */
enum { SHORT_READ = 96, LONGEST_CHEAP_STEP = 6 << 10, LONG_READ = 192 << 10 };
enum { SLOW_NANOSECONDS = 200000, LONGEST_READ = 4 << 20 };

/* On slow storage, a source of up to this size is read whole: that costs less than a third read. */
enum { SMALL_SOURCE = 128 << 10 };

static int64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* The clock costs a tenth of a short read, so a long run of quick ones is only sampled. */
static size_t read_timed(fp_reader *reader, int64_t position, void *data, size_t size) {
    enum { SAMPLE = 16 };
    bool is_quick = reader->read_nanoseconds[0] <= SLOW_NANOSECONDS;
    if (++reader->reads > SAMPLE && reader->reads % SAMPLE && is_quick && size < LONGEST_CHEAP_STEP)
        return fp_source_read(reader->source, position, data, size);
    int64_t start = nanoseconds();
    size_t got = fp_source_read(reader->source, position, data, size);
    reader->read_nanoseconds[1] = reader->read_nanoseconds[0];
    reader->read_nanoseconds[0] = nanoseconds() - start;
    return got;
}

/* The lesser of two, since a process that is put aside makes any one read look slow. */
static int64_t read_time(const fp_reader *reader) {
    return FP_MIN(reader->read_nanoseconds[0], reader->read_nanoseconds[1]);
}

bool fp_reader_is_slow(const fp_reader *reader) {
    return fp_source_is_remote(reader->source) || read_time(reader) > SLOW_NANOSECONDS;
}

/* A byte for each nanosecond, so that it shrinks again where a large read proves to be quick. An
 * object keeps what it has fetched, which would mislead the clock: there it grows along the pass.
 */
static size_t slow_read_size(const fp_reader *reader, int64_t position) {
    if (fp_source_is_remote(reader->source))
        return (size_t)FP_MIN(2 * position, LONGEST_READ);
    return (size_t)FP_MIN(read_time(reader), LONGEST_READ);
}

static bool reserve(fp_reader *reader, fp_byte_array *bytes, size_t size) {
    bytes->count = 0;
    if (FP_TRY_RESERVE(bytes, size))
        return true;
    reader->source->failure = ENOMEM;
    return false;
}

/* The kernel copies fastest to the same place in a page: on AMD, a near miss costs double. */
static void read_recent(fp_reader *reader, int64_t position, size_t size) {
    enum { PAGE = 4096 };
    reader->recent = (fp_bytes){0};
    reader->recent_start = position;
    if (!reserve(reader, &reader->memory, size + PAGE))
        return;
    uint8_t *data = reader->memory.at + ((uintptr_t)position - (uintptr_t)reader->memory.at) % PAGE;
    reader->recent = (fp_bytes){data, read_timed(reader, position, data, size)};
}

void fp_reader_start(fp_reader *reader, fp_source *source) {
    reader->source = source;
    reader->recent.size = reader->reads = 0;
    reader->recent_start = reader->walk_position = reader->walk_steps = 0;
    reader->read_nanoseconds[0] = INT64_MAX;
    fp_source_expect_video(source);
    if (reserve(reader, &reader->head, HEAD_SIZE))
        reader->head.count = read_timed(reader, 0, reader->head.at, HEAD_SIZE);
}

static fp_bytes recent_from(const fp_reader *reader, int64_t position) {
    if (position < reader->recent_start)
        return (fp_bytes){0};
    return fp_bytes_after(reader->recent, (size_t)(position - reader->recent_start));
}

fp_bytes fp_reader_get(fp_reader *reader, int64_t position, size_t size, size_t ahead) {
    if (position < 0 || position >= reader->source->size)
        return (fp_bytes){0};
    size_t left = (size_t)(reader->source->size - position);
    size = FP_MIN(size, left);
    if (position + (int64_t)size <= (int64_t)reader->head.count)
        return fp_bytes_after(fp_reader_head(reader), (size_t)position);

    fp_bytes held = recent_from(reader, position);
    if (held.size >= size)
        return held;
    bool is_slow_file = fp_reader_is_slow(reader) && !fp_source_is_remote(reader->source);
    if (is_slow_file && reader->source->size <= SMALL_SOURCE)
        read_recent(reader, 0, (size_t)reader->source->size);
    else
        read_recent(reader, position, FP_MIN(size + ahead, left));
    return recent_from(reader, position);
}

fp_bytes fp_reader_walk(fp_reader *reader, int64_t position, size_t size) {
    /* A step is a place that a short read from the one before would not have reached. */
    if (position > reader->walk_position + SHORT_READ) {
        reader->walk_position = position;
        reader->walk_steps++;
    }
    bool is_dense = reader->walk_position <= reader->walk_steps * LONGEST_CHEAP_STEP;
    size_t ahead = is_dense ? LONG_READ : SHORT_READ;
    return fp_reader_get(reader, position, size,
                         fp_reader_is_slow(reader) ? slow_read_size(reader, position) : ahead);
}

size_t fp_reader_copy(fp_reader *reader, int64_t position, void *data, size_t size) {
    fp_bytes held = fp_bytes_after(fp_reader_head(reader), (size_t)position);
    if (!held.size)
        held = recent_from(reader, position);
    int64_t held_end =
        FP_MAX((int64_t)reader->head.count, reader->recent_start + (int64_t)reader->recent.size);
    bool reads_on = position == held_end || position == (int64_t)reader->head.count;
    if (!held.size && !fp_reader_is_slow(reader))
        return read_timed(reader, position, data, size);
    if (!held.size)
        held =
            fp_reader_get(reader, position, size, reads_on ? slow_read_size(reader, position) : 0);
    size = FP_MIN(size, held.size);
    if (size)
        memcpy(data, held.data, size);
    return size;
}

void fp_reader_free(fp_reader *reader) {
    free(reader->head.at);
    free(reader->memory.at);
}
