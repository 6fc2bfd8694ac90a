#include "lib/container/libav/unsupported.h"

#include <stdio.h>

bool fp_check_codec(const char *name, fp_error *error) {
    const AVCodecDescriptor *codec = avcodec_descriptor_get_by_name(name);
    return (codec && avcodec_find_decoder(codec->id)) ||
           fp_fail(error, FP_UNSUPPORTED, FP_NO_DECODER, name);
}

static bool fail_on_unknown_codec(const fp_demux *demux, fp_error *error) {
    char name[128];
    unsigned tag = demux->stream->codecpar->codec_tag;
    if (tag || !demux->container->find_codec_name) {
        av_fourcc_make_string(name, tag);
    } else {
        fp_text id = demux->container->find_codec_name(fp_reader_head(demux->reader));
        snprintf(name, sizeof name, "%.*s", FP_SHOW(id));
    }
    return fp_fail(error, FP_UNSUPPORTED, FP_NO_DECODER, name);
}

static bool is_encrypted(const fp_demux *demux) {
    unsigned encrypted_tag = demux->container->encrypted_tag;
    const AVStream *stream = demux->stream;
    return fp_demux_side_data(demux, AV_PKT_DATA_ENCRYPTION_INIT_INFO, 1) ||
           av_dict_get(stream->metadata, "enc_key_id", NULL, 0) ||
           (encrypted_tag && stream->codecpar->codec_tag == encrypted_tag);
}

bool fp_check_stream(const fp_demux *demux, fp_error *error) {
    enum AVCodecID codec = demux->stream->codecpar->codec_id;
    if (is_encrypted(demux))
        return fp_fail(error, FP_UNSUPPORTED, FP_ENCRYPTED);
    if (codec == AV_CODEC_ID_NONE)
        return fail_on_unknown_codec(demux, error);
    return avcodec_find_decoder(codec) ||
           fp_fail(error, FP_UNSUPPORTED, FP_NO_DECODER, avcodec_get_name(codec));
}

bool fp_is_animated_webp(fp_text head) {
    enum { FLAGS_AT = 20, ANIMATION = 2 };
    return head.size > FLAGS_AT && fp_text_starts(head, "RIFF") &&
           fp_text_starts(fp_text_after(head, 8), "WEBPVP8X") && head.data[FLAGS_AT] & ANIMATION;
}
