/* The MP4 reader: one defect at a time in a sound file, and the reason that it declines. */
#include "lib/container/mp4/mp4.h"
#include "lib/io/source.h"
#include "lib/video/count/index.h"
#include "suites.h"

/* Four bytes, at an offset from the start of a box's body: a number, or else `letters`. */
typedef struct {
    const char *box;
    int offset;
    uint32_t number;
    const char *letters;
} patch;

enum { SIZE = -8, TYPE = -4 };

typedef struct {
    const char *reason; /* NULL for none */
    patch patches[2];
} defect;

/* The last box of the type, since the ftyp box names a codec too. */
static void apply(const patch *change, contents file) {
    size_t at = file.size - 4;
    while (at && memcmp(file.data + at, change->box, 4) != 0)
        at--;
    ck_assert_msg(at, "no %s box", change->box);
    uint8_t *place = file.data + at + 4 + change->offset;
    uint32_t value = change->letters ? fp_tag(change->letters) : change->number;
    for (int i = 0; i < 4; i++)
        place[i] = (uint8_t)(value >> (24 - 8 * i));
}

static void apply_all(const defect *each, contents file) {
    for (size_t i = 0; i < FP_COUNT(each->patches) && each->patches[i].box; i++)
        apply(&each->patches[i], file);
}

/* count.mp4 has 100 samples of 512 ticks in one chunk, a keyframe in every 25, and one edit. */
static const defect file_defects[] = {
    {NULL, {{0}}},
    {"the file is truncated", {{"moov", SIZE, .number = 9999}}},
    {"no moov box", {{"moov", TYPE, .letters = "free"}}},
    {"a broken moov box", {{"udta", SIZE, .number = 9999}}},
    {"image items, which FFmpeg makes streams of", {{"free", TYPE, .letters = "meta"}}},
    {"a fragment that no moov box announces", {{"free", TYPE, .letters = "moof"}}},
    {"no defaults for the fragments", {{"udta", TYPE, .letters = "mvex"}}},
    {"an unusual movie header", {{"mvhd", 36, .number = 0}}},
    {"no video track", {{"vide", TYPE, .letters = "soun"}}},
    {"a track of an unknown kind", {{"vide", TYPE, .letters = "pict"}}},
    {"a broken track header", {{"tkhd", 0, .number = 0x02000000}}},
    {"a timescale out of range", {{"mdhd", 12, .number = 0}}},
    {"a broken sample description", {{"avc1", SIZE, .number = 40}}},
    {"several sample descriptions", {{"stsd", 4, .number = 2}}},
    {"a codec that is not counted by the index", {{"avc1", TYPE, .letters = "rle "}}},
    {"no codec configuration", {{"avcC", TYPE, .letters = "free"}}},
    {"a broken edit list", {{"elst", 4, .number = 2}}},
    {"an edit that is empty or out of range", {{"elst", 12, .number = UINT32_MAX}}},
    {"an edit at another speed", {{"elst", 16, .number = 0x20000}}},
    {"an edit that shows nothing", {{"elst", 12, .number = 900000}}},
    {"a broken table of sizes", {{"stsz", 8, .number = 101}}},
    {"an empty sample", {{"stsz", 52, .number = 0}}},
    {"a sample that is too large", {{"stsz", 52, .number = 1 << 30}}},
    {"samples outside the file", {{"stco", 8, .number = 9000}}},
    {"samples outside the file", {{"stsz", 4, .number = 5000}}},
    {"decoding times that do not fit the samples", {{"stts", 8, .number = 99}}},
    {"no samples with a duration", {{"stts", 12, .number = 0}}},
    {"presentation times that do not fit the samples", {{"ctts", 8, .number = 2}}},
    {"a keyframe table that does not fit the samples", {{"stss", 20, .number = 101}}},
    {"chunk tables that do not fit the samples", {{"stsc", 12, .number = 99}}},
    {"it does not start with a keyframe", {{"stss", 8, .number = 2}}},
    {"times that repeat", {{"ctts", 20, .number = 512}}},
    {"reordered pictures without presentation times",
     {{"ctts", TYPE, .letters = "free"}, {"elst", 12, .number = 0}}},
    {"a keyframe in the index that is none", {{"stss", 12, .number = 27}}},
    {"pictures of another size than the container states", {{"avc1", 24, .number = 0x00c00070}}},
    {"a first packet that only a decoder can judge", {{"mdat", 0, .number = 99999}}},
};

START_TEST(each_defect_of_a_file_declines_with_its_reason) {
    contents file = load(SAMPLE("count.mp4"));
    apply_all(&file_defects[_i], file);
    fp_source source = fp_source_of_memory(file.data, file.size);
    fp_reader reader = {0};
    fp_index index = {0};
    fp_count count = {0};
    fp_reader_start(&reader, &source);
    const fp_container *container = fp_container_of(fp_reader_head(&reader));
    bool counted = fp_count_by_index(&reader, container, FP_NEEDS_COUNT, false, &index, &count);
    ck_assert_pstr_eq(index.declined, file_defects[_i].reason);
    ck_assert(counted == !index.declined);
    ck_assert(!counted || count.timeline.times.count == 100);
    fp_count_free(&count);
    fp_reader_free(&reader);
    free(index.entries.at);
    free(file.data);
}
END_TEST

/* The body of a moof box: two samples of 10 ticks from time 1000, of 30 and 40 bytes from 100. */
static const char moof[] = "\0\0\0\x54traf"
                           "\0\0\0\x18tfhd\0\2\0\x0a\0\0\0\1\0\0\0\1\0\0\0\x0a"
                           "\0\0\0\x10tfdt\0\0\0\0\0\0\3\xe8"
                           "\0\0\0\x1ctrun\0\0\2\1\0\0\0\2\0\0\0\x64\0\0\0\x1e\0\0\0\x28"
                           "\0\0\0\x08skip";

static const defect fragment_defects[] = {
    {NULL, {{0}}},
    {"a broken fragment", {{"trun", 4, .number = 3}}},
    {"a broken fragment", {{"skip", SIZE, .number = 9}}},
    {"too many samples", {{"trun", 4, .number = UINT32_MAX}}},
    {"several sample descriptions", {{"tfhd", 8, .number = 2}}},
    {"a sample's time out of range", {{"tfhd", 12, .number = 0}}},
    {"fragments that overlap", {{"tfdt", 4, .number = 500}}},
    {"a fragment timed by the segment index", {{"tfdt", TYPE, .letters = "free"}}},
    {"an empty sample", {{"trun", 12, .number = 0}}},
    {"samples outside the file", {{"trun", 8, .number = 950}}},
    {"encrypted samples", {{"skip", TYPE, .letters = "senc"}}},
    {"a later run of samples without an offset", {{"skip", TYPE, .letters = "trun"}}},
};

START_TEST(each_defect_of_a_fragment_declines_with_its_reason) {
    uint8_t bytes[sizeof moof - 1];
    memcpy(bytes, moof, sizeof bytes);
    apply_all(&fragment_defects[_i], (contents){bytes, sizeof bytes});
    fp_index index = {0};
    fp_track track = {
        .index = &index, .source = &(fp_source){.size = 1000}, .id = 1, .has_segment_index = true};
    ck_assert(fp_track_reserve(&track, 1));
    index.entries.at[index.entries.count++] = (fp_index_entry){.decode_time = 990};

    bool was_read = fp_mp4_read_fragment(&track, (fp_bytes){bytes, sizeof bytes}, 0);
    ck_assert_pstr_eq(index.declined, fragment_defects[_i].reason);
    ck_assert(was_read == !index.declined);
    if (was_read) {
        const fp_index_entry *last = &index.entries.at[2];
        ck_assert(index.entries.count == 3 && last->decode_time == 1010);
        ck_assert(last->offset == 130 && last->size == 40);
    }
    free(index.entries.at);
}
END_TEST

TCase *fp_mp4_tests(void) {
    TCase *tests = tcase_create("mp4");
    tcase_add_loop_test(tests, each_defect_of_a_file_declines_with_its_reason, 0,
                        FP_COUNT(file_defects));
    tcase_add_loop_test(tests, each_defect_of_a_fragment_declines_with_its_reason, 0,
                        FP_COUNT(fragment_defects));
    return tests;
}
