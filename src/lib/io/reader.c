#include "lib/io/reader.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "lib/util/clock.h"

/* Enough for the whole index and the first picture's headers in most short clips. */
enum { HEAD_SIZE = 16 << 10 };

/* For a file in the page cache, a system call costs about as much as copying LONGEST_CHEAP_STEP
 * bytes. */
enum { SHORT_READ = 96, LONGEST_CHEAP_STEP = 6 << 10, LONG_READ = 192 << 10 };
enum { LONGEST_READ = 4 << 20 };
static const double slow_read_seconds = 200e-6;

/* On slow storage, a file of up to this size is read whole, which costs less than a third round
 * trip. */
enum { SMALL_SOURCE = 128 << 10 };

/* Reading the clock costs a tenth of a short read, so short reads that follow a quick one are not
 * all timed. The first few are not, since they are all that an ordinary MP4 needs. In a long run of
 * them, one in SAMPLE is. */
static bool is_worth_timing(const fp_reader *reader, size_t size) {
    enum { FIRST_FEW = 4, SAMPLE = 16 };
    if (reader->read_seconds[0] > slow_read_seconds || size >= LONGEST_CHEAP_STEP)
        return true;
    return reader->reads > FIRST_FEW && (reader->reads <= SAMPLE || reader->reads % SAMPLE == 0);
}

static inline size_t read_source(fp_reader *reader, int64_t position, void *data, size_t size) {
    reader->reads++;
    if (!is_worth_timing(reader, size))
        return fp_source_read(reader->source, position, data, size);
    double start = fp_now();
    size_t got = fp_source_read(reader->source, position, data, size);
    reader->read_seconds[1] = reader->read_seconds[0];
    reader->read_seconds[0] = fp_now() - start;
    return got;
}

/* Takes the shorter of two reads, because any one read looks slow if the process was preempted. */
static double typical_read_seconds(const fp_reader *reader) {
    return FP_MIN(reader->read_seconds[0], reader->read_seconds[1]);
}

bool fp_reader_is_slow(const fp_reader *reader) {
    return fp_source_is_remote(reader->source) || typical_read_seconds(reader) > slow_read_seconds;
}

/* How far to read ahead on slow storage. For a file it is one byte for each nanosecond that a read
 * takes, so it shrinks again if a large read proves quick. A remote object has buffers of its own,
 * which would mislead the clock, so there it grows with the position. */
static size_t slow_read_size(const fp_reader *reader, int64_t position) {
    if (fp_source_is_remote(reader->source))
        return (size_t)FP_MIN(2 * position, LONGEST_READ);
    return (size_t)FP_MIN(typical_read_seconds(reader) * 1e9, LONGEST_READ);
}

static inline bool reserve(fp_reader *reader, fp_byte_array *bytes, size_t size) {
    bytes->count = 0;
    if (FP_TRY_RESERVE(bytes, size))
        return true;
    reader->source->failure = ENOMEM;
    return false;
}

/* The kernel copies fastest when the buffer has the same offset in its page as the file position
 * has. On AMD processors, a slightly different offset doubles the cost. */
static void read_recent(fp_reader *reader, int64_t position, size_t size) {
    enum { PAGE = 4096 };
    reader->recent = (fp_bytes){0};
    reader->recent_start = position;
    if (!reserve(reader, &reader->memory, size + PAGE))
        return;
    uint8_t *data = reader->memory.at + ((uintptr_t)position - (uintptr_t)reader->memory.at) % PAGE;
    reader->recent = (fp_bytes){data, read_source(reader, position, data, size)};
}

void fp_reader_start(fp_reader *reader, fp_source *source) {
    reader->source = source;
    reader->recent.size = reader->reads = 0;
    reader->recent_start = reader->scan_position = reader->scan_steps = 0;
    reader->read_seconds[0] = INFINITY;
    fp_source_prefetch_ends(source);
    size_t size = reader->wants_short_head ? FP_SHORT_HEAD : HEAD_SIZE;
    if (reserve(reader, &reader->head, HEAD_SIZE))
        reader->head.count = read_source(reader, 0, reader->head.at, size);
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
    bool is_small_file =
        reader->source->size <= SMALL_SOURCE && !fp_source_is_remote(reader->source);
    if (is_small_file && fp_reader_is_slow(reader))
        read_recent(reader, 0, (size_t)reader->source->size);
    else
        read_recent(reader, position, FP_MIN(size + ahead, left));
    return recent_from(reader, position);
}

fp_bytes fp_reader_scan(fp_reader *reader, int64_t position, size_t size) {
    /* Count a step when a short read at the previous step would not have reached this position. */
    if (position > reader->scan_position + SHORT_READ) {
        reader->scan_position = position;
        reader->scan_steps++;
    }
    bool is_dense = reader->scan_position <= reader->scan_steps * LONGEST_CHEAP_STEP;
    size_t ahead = is_dense ? LONG_READ : SHORT_READ;
    return fp_reader_get(reader, position, size,
                         fp_reader_is_slow(reader) ? slow_read_size(reader, position) : ahead);
}

size_t fp_reader_copy(fp_reader *reader, int64_t position, void *data, size_t size) {
    fp_bytes held = fp_bytes_after(fp_reader_head(reader), (size_t)position);
    if (!held.size)
        held = recent_from(reader, position);
    if (!held.size && !fp_reader_is_slow(reader))
        return read_source(reader, position, data, size);
    if (!held.size) {
        int64_t head_end = (int64_t)reader->head.count;
        int64_t held_end = FP_MAX(head_end, reader->recent_start + (int64_t)reader->recent.size);
        bool is_sequential = position == held_end || position == head_end;
        size_t ahead = is_sequential ? slow_read_size(reader, position) : 0;
        held = fp_reader_get(reader, position, size, ahead);
    }
    size = FP_MIN(size, held.size);
    if (size)
        memcpy(data, held.data, size);
    return size;
}

void fp_reader_free(fp_reader *reader) {
    free(reader->head.at);
    free(reader->memory.at);
}
