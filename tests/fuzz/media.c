/* The readers of indexes, the containers' structure, each codec's headers, and the repair of times.
 */
#include "fuzz.h"
#include "lib/container/container.h"
#include "lib/io/source.h"
#include "lib/video/count/index.h"
#include "lib/video/count/timestamps.h"
#include "text/buffer.h"

static void count_by_index(fp_reader *reader, const fp_container *container) {
    fp_count count = {0};
    fp_index index = {0};
    fp_needs needs = reader->source->size % 2 ? FP_NEEDS_KEYFRAMES : FP_NEEDS_COUNT;
    if (!fp_count_by_index(reader, container, needs, reader->source->size % 3 == 0, &index,
                           &count)) {
        require(index.declined && *index.declined);
    } else {
        const fp_ints *times = &count.timeline.times, *keyframes = &count.timeline.keyframes;
        require(times->count && count.rate.num > 0 && count.rate.den > 0 && count.width > 0);
        for (size_t i = 1; i < times->count; i++)
            require(times->at[i] > times->at[i - 1]);
        for (size_t i = 0; i < keyframes->count; i++)
            require(keyframes->at[i] < (int64_t)times->count);
    }
    fp_count_free(&count);
    free(index.entries.at);
}

/* The last bytes, as extradata and three packets. */
static void inspect_packets(const uint8_t *data, size_t size) {
    size_t piece = FP_MIN(size / 4, 256);
    for (const fp_codec *const *codec = fp_codecs; piece && *codec; codec++) {
        fp_inspector inspector;
        fp_inspector_start(&inspector, (*codec)->name, (fp_bytes){data + size - 4 * piece, piece});
        for (size_t i = 3; i; i--)
            fp_inspect(&inspector,
                       &(fp_packet){.bytes = {data + size - i * piece, piece},
                                    .full_size = piece,
                                    .marked_key = i == 3},
                       &(fp_packet_info){0});
    }
}

/* The last bytes, as timestamps of every magnitude, some of them missing. */
static void repair_times(const uint8_t *data, size_t size) {
    fp_timeline timeline = {.tick = {1, 1000}};
    fp_ints *times = &timeline.times;
    for (size_t at = size - FP_MIN(size, 600); at + 1 < size; at += 2)
        fp_ints_add(times,
                    data[at] ? (int8_t)data[at] * (INT64_C(1) << data[at + 1] % 56) : INT64_MIN);
    if (times->count) {
        int64_t period = FP_MAX(FP_MIN(fp_usual_step(times), INT32_MAX), 1);
        fp_repair_order(times, period);
        fp_repair_repeats(&timeline, period);
    }
    for (size_t i = 1; i < times->count; i++)
        require(times->at[i] >= times->at[i - 1]);
    fp_ints_free(times);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fp_source file = fp_source_of_memory(data, size);
    fp_reader reader = {0};
    fp_reader_start(&reader, &file);
    const fp_container *container = fp_container_of(fp_reader_head(&reader));
    fp_container_ending(container, &reader);
    if (container->is_encrypted)
        container->is_encrypted(&reader);
    if (container->check_structure)
        container->check_structure(&reader);
    if (container->find_codec_name)
        container->find_codec_name(fp_reader_head(&reader));
    count_by_index(&reader, container);
    inspect_packets(data, size);
    repair_times(data, size);
    fp_reader_free(&reader);
    return 0;
}
