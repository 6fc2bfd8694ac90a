/* Every container: how it is known, and what its own sizes say of a file that was cut. */
#include "lib/container/container.h"
#include "lib/io/source.h"
#include "suites.h"

#define FLV_HEAD "FLV\1\1\0\0\0\x09\0\0\0\0"
#define FLV_TAG(size) "\x09\0\0\2\0\0\0\0\0\0\0ab\0\0\0" size
#define EBML "\x1a\x45\xdf\xa3\x80"
#define SEGMENT "\x18\x53\x80\x67"
#define CLUSTER "\x1f\x43\xb6\x75"
#define BLOCK "\xa3\x82xy"
#define MP4_HEAD \
    "\0\0\0\x0c" \
    "ftypisom"

static const struct {
    const char *defect;
    fp_text bytes;
    const char *demuxer;
    fp_ending ending, structure;
} files[] = {
    {"too short to tell", FP_LITERAL("FLV\1"), NULL, FP_END_UNKNOWN, FP_END_UNKNOWN},
    {"text with a box's name", FP_LITERAL("all free of charge"), NULL, FP_END_UNKNOWN,
     FP_END_UNKNOWN},
    {"MP4 cut in its media", FP_LITERAL(MP4_HEAD "\0\0\0\x20mdatxy"), "mov", FP_END_CUT,
     FP_END_UNKNOWN},
    {"MP4 with a trailer", FP_LITERAL(MP4_HEAD "TAG of a song"), "mov", FP_END_UNKNOWN,
     FP_END_UNKNOWN},
    {"MP4 with zeros behind a fragment", FP_LITERAL(MP4_HEAD "\0\0\0\x08moof\0\0\0\0\0\0\0\0"),
     "mov", FP_END_DAMAGED, FP_END_UNKNOWN},
    {"whole AVI", FP_LITERAL("RIFF\6\0\0\0AVI xy"), "avi", FP_END_WHOLE, FP_END_UNKNOWN},
    {"AVI cut in its second part", FP_LITERAL("RIFF\4\0\0\0AVI RIFF\7\0\0\0AVIX"), "avi",
     FP_END_CUT, FP_END_UNKNOWN},
    {"streamed AVI", FP_LITERAL("RIFF\0\0\0\0AVI xy"), "avi", FP_END_UNKNOWN, FP_END_UNKNOWN},
    {"whole FLV", FP_LITERAL(FLV_HEAD FLV_TAG("\x0d") FLV_TAG("\x0d")), "flv", FP_END_WHOLE,
     FP_END_UNKNOWN},
    {"cut FLV", FP_LITERAL(FLV_HEAD FLV_TAG("\x0d") "\x09\0\0\2\0\0\1"), "flv", FP_END_CUT,
     FP_END_UNKNOWN},
    {"FLV with a wrong size", FP_LITERAL(FLV_HEAD FLV_TAG("\x0d") FLV_TAG("\x55") FLV_TAG("\x0d")),
     "flv", FP_END_WHOLE, FP_END_DAMAGED},
    {"whole Matroska", FP_LITERAL(EBML SEGMENT "\x89" CLUSTER "\x84" BLOCK), "matroska",
     FP_END_WHOLE, FP_END_WHOLE},
    {"cut Matroska", FP_LITERAL(EBML SEGMENT "\x89" CLUSTER "\x84\xa3\x82x"), "matroska",
     FP_END_CUT, FP_END_CUT},
    {"Matroska with a block past its cluster", FP_LITERAL(EBML SEGMENT "\x89" CLUSTER "\x83" BLOCK),
     "matroska", FP_END_WHOLE, FP_END_DAMAGED},
    {"Matroska with zeros for a block", FP_LITERAL(EBML SEGMENT "\x89" CLUSTER "\x84\0\0\0\0"),
     "matroska", FP_END_WHOLE, FP_END_DAMAGED},
    {"live Matroska", FP_LITERAL(EBML SEGMENT "\xff" CLUSTER "\xff" BLOCK CLUSTER "\xff" BLOCK),
     "matroska", FP_END_UNKNOWN, FP_END_WHOLE},
    {"cut live Matroska", FP_LITERAL(EBML SEGMENT "\xff" CLUSTER "\xff" BLOCK "\xa3"), "matroska",
     FP_END_UNKNOWN, FP_END_CUT},
};

START_TEST(each_file_shows_how_it_ends) {
    fp_source source = fp_source_of_memory(files[_i].bytes.data, files[_i].bytes.size);
    fp_reader reader = {0};
    fp_reader_start(&reader, &source);
    const fp_container *container = fp_container_of(fp_reader_head(&reader));
    fp_ending structure =
        container->check_structure ? container->check_structure(&reader) : FP_END_UNKNOWN;
    ck_assert_pstr_eq(container->demuxer, files[_i].demuxer);
    ck_assert_msg(fp_container_ending(container, &reader) == files[_i].ending, "%s",
                  files[_i].defect);
    ck_assert_msg(structure == files[_i].structure, "%s", files[_i].defect);
    fp_reader_free(&reader);
}
END_TEST

enum { TS_PACKET = 188, TS_SYNC = 0x47, TS_PACKETS = 24 };

static fp_ending ending_of_stream(const uint8_t *bytes, size_t size, bool *is_encrypted) {
    fp_source source = fp_source_of_memory(bytes, size);
    fp_reader reader = {0};
    fp_reader_start(&reader, &source);
    const fp_container *container = fp_container_of(fp_reader_head(&reader));
    ck_assert_pstr_eq(container->demuxer, "mpegts");
    fp_ending ending = fp_container_ending(container, &reader);
    *is_encrypted = container->is_encrypted(&reader);
    fp_reader_free(&reader);
    return ending;
}

START_TEST(a_transport_stream_is_judged_by_its_sync_bytes) {
    uint8_t bytes[TS_PACKETS * TS_PACKET] = {0};
    bool is_encrypted;
    for (size_t at = 0; at < sizeof bytes; at += TS_PACKET)
        bytes[at] = TS_SYNC;
    ck_assert_int_eq(ending_of_stream(bytes, sizeof bytes, &is_encrypted), FP_END_WHOLE);
    ck_assert_int_eq(ending_of_stream(bytes, sizeof bytes - 9, &is_encrypted), FP_END_CUT);
    ck_assert(!is_encrypted);

    for (size_t at = 0; at < sizeof bytes; at += TS_PACKET)
        bytes[at + 3] = 0x80; /* scrambled */
    size_t gap = 18 * TS_PACKET + 50;
    memmove(bytes + gap, bytes + gap + 9, sizeof bytes - gap - 9);
    ck_assert_int_eq(ending_of_stream(bytes, sizeof bytes - 9, &is_encrypted), FP_END_DAMAGED);
    ck_assert(is_encrypted);
}
END_TEST

TCase *fp_container_tests(void) {
    TCase *tests = tcase_create("containers");
    tcase_add_loop_test(tests, each_file_shows_how_it_ends, 0, FP_COUNT(files));
    tcase_add_test(tests, a_transport_stream_is_judged_by_its_sync_bytes);
    return tests;
}
