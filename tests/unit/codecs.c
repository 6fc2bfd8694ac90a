/* Picture headers, written bit by bit from each codec's standard. */
#include "lib/codec/codec.h"
#include "suites.h"
#include "text/buffer.h"

/* Words are bits, or hex digits behind an x. A dot fills the byte with zeros, as the end does. */
static size_t assemble(fp_text text, uint8_t *bytes) {
    size_t bits = 0;
    for (fp_text word; fp_text_split(&text, ' ', &word);) {
        bool is_hex = fp_text_starts(word, "x");
        if (fp_text_is(word, ".")) {
            bits = (bits + 7) / 8 * 8;
            continue;
        }
        for (size_t i = is_hex; i < word.size; i++) {
            long digit = strtol((char[]){word.data[i], '\0'}, NULL, 16);
            for (int place = is_hex ? 3 : 0; place >= 0; place--, bits++)
                bytes[bits / 8] |= (uint8_t)((digit >> place & 1) << (7 - bits % 8));
        }
    }
    return (bits + 7) / 8;
}

/* 64x48, main profile, four bits of frame number and of order count. */
#define H264_SPS(frames_only) "x00000167 x4d001e 1 1 1 1 010 0 00100 011 " frames_only " 1 0 0 1 . "
#define H264_SETS H264_SPS("1") "x00000168 1 1 1 . "
#define H264_IDR "x00000165 1 0001000 1 0000 1 0000 1 . "
#define H264_P "x00000141 1 00110 1 0001 0100 1 . "
#define H264_B "x00000101 1 00111 1 0010 0010 1 . "

/* 64x48, main profile, eight bits of order count. */
#define HEVC_SETS                                                                                  \
    "x0000014201 x01 x01ffffffffffffffffffff5a 1 010 0000001000001 00000110001 0 1 1 00101 1 010 " \
    "1 1 1 . "                                                                                     \
    "x0000014401 1 1 0 0 000 1 . "
#define HEVC_SLICE(type) "x000001 0 " type " 000000 001 1 "

#define VP9_KEY "10 00 0 0 1 0 x498342 001 0 x003f x002f . "
#define VP9_HIDDEN "10 00 0 1 0 0 0 00 x00 x000 1 . "
#define VP9_SHOWN "10 00 0 1 1 0 00 x00 x000 1 . "

#define MPEG_SEQUENCE "x000001b3 x040 x030 x13 xffffe018 "
#define MPEG_PICTURE(type) "x00000100 0000000000 " type " xffff . "
#define MPEG2_EXTENSION(structure) "x000001b5 x8 xffff 00 " structure " x80 "

/* 64x48 at 25 ticks a second, with B pictures. */
#define MPEG4_LAYER \
    "x00000120 0 x11 0 0001 1 01 0 0 00 1 x0019 1 0 1 0000001000000 1 0000000110000 1 0 . "
#define MPEG4_PACKED "x000001b2 x44697658 x70 "
#define MPEG4_VOP(type, tick) "x000001b6 " type " 0 1 " tick " 1 1 xffffffffffff . "
#define MPEG4_NOT_CODED(tick) "x000001b6 01 0 1 " tick " 1 0 . "
#define MPEG4_ANCHORS MPEG4_VOP("00", "00000") "|" MPEG4_VOP("01", "00010")

/* A still picture of 64x48. */
#define AV1_SEQUENCE "x0a x06 000 1 1 00000 0101 0101 111111 101111 000 000 0 0 0 . x80 "

static const struct {
    const char *codec;
    const char *packets; /* with bars between them */
    const char *last;    /* what the last of them comes to */
} streams[] = {
    {"h264", H264_SETS H264_IDR, "64x48 key closed"},
    {"h264", H264_SETS H264_IDR "|" H264_P, "64x48"},
    {"h264", H264_SETS H264_IDR "|" H264_P "|" H264_B, "64x48 disposable"},
    {"h264", H264_SETS H264_IDR "|" H264_SETS, "64x48 hidden disposable empty"},
    {"h264", H264_SETS H264_IDR "|" H264_P H264_B, "64x48 needs_decode"},
    {"h264", H264_SETS H264_IDR "|x00000141 1 00110 1 0101 0100 1 .", "64x48 needs_decode"},
    {"h264", H264_IDR, "0x0 disposable needs_decode"},
    {"h264", H264_SPS("0 0") "x00000168 1 1 1 . x00000165 1 0001000 1 0000 1 0 1 0000 1",
     "0x0 needs_decode"},
    {"hevc", HEVC_SETS HEVC_SLICE("010011") "0 1 011 1", "64x48 key closed"},
    {"hevc", HEVC_SETS HEVC_SLICE("010101") "0 1 011 x10 1", "64x48 key"},
    {"hevc", HEVC_SETS HEVC_SLICE("010000") "0 1 011 x10 1", "0x0 key needs_decode"},
    {"av1", AV1_SEQUENCE "x32 x01 x00", "64x48 key closed"},
    {"av1", AV1_SEQUENCE "x32 x09 x00", "0x0 needs_decode broken"},
    {"av1", "x32 x01 x80", "0x0 needs_decode"},
    {"vp8", "x100000 x9d012a x4000 x3000", "64x48 key closed"},
    {"vp8", "x010000", "0x0 hidden"},
    {"vp8", "x11ff00", "0x0 needs_decode"},
    {"vp9", VP9_KEY, "64x48 key closed"},
    {"vp9", VP9_KEY "|" VP9_HIDDEN, "64x48 hidden"},
    {"vp9", VP9_KEY "|" VP9_HIDDEN VP9_SHOWN "xc1 x04 x04 xc1", "64x48"},
    {"vp9", VP9_KEY "|" VP9_SHOWN VP9_SHOWN "xc1 x04 x04 xc1", "64x48 needs_decode"},
    {"vp9", VP9_KEY "|" VP9_SHOWN "xc0 x09 xc0", "64x48 needs_decode"},
    {"mpeg1video", MPEG_SEQUENCE MPEG_PICTURE("001"), "64x48 key closed"},
    {"mpeg1video", MPEG_PICTURE("010"), "0x0 needs_decode"},
    {"mpeg2video", MPEG_SEQUENCE MPEG_PICTURE("001") MPEG2_EXTENSION("11"), "64x48 key closed"},
    {"mpeg2video", MPEG_SEQUENCE MPEG_PICTURE("010") MPEG2_EXTENSION("01"), "64x48 needs_decode"},
    {"mpeg4", MPEG4_LAYER MPEG4_VOP("00", "00000"), "64x48 key closed"},
    {"mpeg4", MPEG4_VOP("01", "00001"), "0x0 needs_decode"},
    {"mpeg4", MPEG4_LAYER MPEG4_ANCHORS "|" MPEG4_VOP("10", "00001"), "64x48 disposable"},
    {"mpeg4", MPEG4_LAYER MPEG4_ANCHORS "|" MPEG4_VOP("10", "00011"),
     "64x48 disposable needs_decode"},
    {"mpeg4", MPEG4_LAYER MPEG4_ANCHORS "|" MPEG4_NOT_CODED("00011"), "64x48 hidden empty"},
    {"mpeg4", MPEG4_LAYER MPEG4_ANCHORS MPEG4_VOP("10", "00001"), "64x48 needs_decode"},
    {"mpeg4",
     MPEG4_LAYER MPEG4_PACKED MPEG4_ANCHORS MPEG4_VOP("10", "00001") "|" MPEG4_NOT_CODED("00010"),
     "64x48 disposable"},
    {"h263", "x0000 100000 x00 10000 010 0 xff", "176x144 key closed"},
    {"flv1", "x0000 1 00000 x00 000 x40 x30 01", "64x48"},
    {"mjpeg", "xffd8 xffe00002 xffc0000b08 x0030 x0040", "64x48 key closed"},
    {"mjpeg", "xffd8 xffd9", "0x0 needs_decode"},
    {"theora", "x80", "0x0 needs_decode"},
    {"ffv1", "x00", "0x0 needs_decode"},
};

static void describe(const fp_inspector *inspector, fp_packet_info info, fp_buffer *out) {
    const struct {
        bool holds;
        const char *name;
    } flags[] = {{info.key, "key"},       {info.closed, "closed"},
                 {info.hidden, "hidden"}, {info.disposable, "disposable"},
                 {info.empty, "empty"},   {info.needs_decode, "needs_decode"},
                 {info.broken, "broken"}};
    fp_put_format(out, "%dx%d", inspector->width, inspector->height);
    for (size_t i = 0; i < FP_COUNT(flags); i++)
        if (flags[i].holds)
            fp_put_format(out, " %s", flags[i].name);
}

START_TEST(each_packet_says_what_comes_of_it) {
    fp_inspector inspector;
    fp_packet_info info = {0};
    fp_inspector_start(&inspector, streams[_i].codec, (fp_bytes){0});
    fp_text rest = fp_text_of(streams[_i].packets);
    for (fp_text text; fp_text_split(&rest, '|', &text);) {
        uint8_t bytes[128] = {0};
        size_t size = assemble(text, bytes);
        fp_inspect(&inspector, &(fp_packet){.bytes = {bytes, size}, .full_size = size}, &info);
    }
    fp_buffer found = {0};
    describe(&inspector, info, &found);
    ASSERT_TEXT(&found, streams[_i].last);
    fp_buffer_free(&found);
}
END_TEST

TCase *fp_codec_tests(void) {
    TCase *tests = tcase_create("codecs");
    tcase_add_loop_test(tests, each_packet_says_what_comes_of_it, 0, FP_COUNT(streams));
    return tests;
}
