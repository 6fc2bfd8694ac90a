#include "lib/container/libav/unsupported.h"

#include <stdio.h>

bool fp_check_codec(const char *name, fp_error *error) {
    const AVCodecDescriptor *codec = avcodec_descriptor_get_by_name(name);
    return (codec && avcodec_find_decoder(codec->id)) ||
           fp_fail(error, FP_UNSUPPORTED, FP_NO_DECODER, name);
}

/* The first CodecID element of a video track, which libav does not pass on. */
static fp_text matroska_codec(const fp_reader *reader) {
    enum { CODEC_ID = 0x86, ONE_BYTE_SIZE = 0x80 };
    const uint8_t *head = (const uint8_t *)reader->head.data;
    for (size_t at = 0; at + 4 <= reader->head.size; at++) {
        if (head[at] != CODEC_ID || head[at + 1] < ONE_BYTE_SIZE ||
            memcmp(head + at + 2, "V_", 2) != 0)
            continue;
        size_t size = head[at + 1] - ONE_BYTE_SIZE;
        return (fp_text){reader->head.data + at + 2, FP_MIN(size, reader->head.size - at - 2)};
    }
    return fp_text_of("unnamed");
}

static bool fail_on_unknown_codec(const fp_demux *demux, const fp_reader *reader, fp_error *error) {
    char name[128];
    unsigned tag = demux->stream->codecpar->codec_tag;
    if (tag || demux->container != FP_MATROSKA) {
        av_fourcc_make_string(name, tag);
    } else {
        fp_text id = matroska_codec(reader);
        snprintf(name, sizeof name, "%.*s", FP_SHOW(id));
    }
    return fp_fail(error, FP_UNSUPPORTED, FP_NO_DECODER, name);
}

static bool is_encrypted(const fp_demux *demux) {
    enum { SAMPLE_AES_STREAM_TYPE = 0xdb };
    const AVStream *stream = demux->stream;
    return fp_demux_side_data(demux, AV_PKT_DATA_ENCRYPTION_INIT_INFO, 1) ||
           av_dict_get(stream->metadata, "enc_key_id", NULL, 0) ||
           (demux->container == FP_TS && stream->codecpar->codec_tag == SAMPLE_AES_STREAM_TYPE);
}

bool fp_check_stream(const fp_demux *demux, const fp_reader *reader, fp_error *error) {
    enum AVCodecID codec = demux->stream->codecpar->codec_id;
    if (is_encrypted(demux))
        return fp_fail(error, FP_UNSUPPORTED, FP_ENCRYPTED);
    if (codec == AV_CODEC_ID_NONE)
        return fail_on_unknown_codec(demux, reader, error);
    return avcodec_find_decoder(codec) ||
           fp_fail(error, FP_UNSUPPORTED, FP_NO_DECODER, avcodec_get_name(codec));
}

bool fp_is_animated_webp(fp_text head) {
    enum { FLAGS_AT = 20, ANIMATION = 2 };
    return head.size > FLAGS_AT && fp_text_starts(head, "RIFF") &&
           fp_text_starts(fp_text_after(head, 8), "WEBPVP8X") && head.data[FLAGS_AT] & ANIMATION;
}
