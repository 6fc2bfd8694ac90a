#include "media/codec/codec.h"

#include <string.h>

/* For codecs in which a packet is always one shown picture. */
static void inspect_plain(fp_inspector *inspector, const fp_packet *packet, fp_picture *picture) {
    picture->count = 1;
    picture->key = picture->closed = packet->marked_key;
}

static void inspect_intra(fp_inspector *inspector, const fp_packet *packet, fp_picture *picture) {
    picture->count = 1;
    picture->key = picture->closed = true;
}

static void inspect_jpeg(fp_inspector *inspector, const fp_packet *packet, fp_picture *picture) {
    inspect_intra(inspector, packet, picture);
    picture->odd = packet->bytes.size < 2 || memcmp(packet->bytes.data, "\xff\xd8", 2) != 0;
}

static void inspect_prores(fp_inspector *inspector, const fp_packet *packet, fp_picture *picture) {
    inspect_intra(inspector, packet, picture);
    picture->odd = packet->bytes.size < 28 || memcmp(packet->bytes.data + 4, "icpf", 4) != 0;
}

static const fp_codec mjpeg = {"mjpeg", NULL, inspect_jpeg, false};
static const fp_codec prores = {"prores", NULL, inspect_prores, true};
static const fp_codec theora = {"theora", NULL, inspect_plain, false};
static const fp_codec gif = {"gif", NULL, inspect_plain, false};
static const fp_codec flv1 = {"flv1", NULL, inspect_plain, false};

const fp_codec *const fp_codecs[] = {
    &fp_h264, &fp_hevc, &fp_av1, &fp_vp9, &fp_vp8, &fp_mpeg4, &fp_mpeg2, &fp_mpeg1,
    &fp_h263, &mjpeg,   &prores, &theora, &gif,    &flv1,     NULL,
};

void fp_inspector_start(fp_inspector *inspector, const char *codec_name, fp_bytes extradata) {
    const fp_codec *const *codec = fp_codecs;
    while (*codec && strcmp((*codec)->name, codec_name) != 0)
        codec++;
    *inspector = (fp_inspector){.codec = *codec};
    if (*codec && (*codec)->configure && extradata.size)
        (*codec)->configure(inspector, extradata);
}

fp_picture fp_inspect(fp_inspector *inspector, const fp_packet *packet) {
    fp_picture picture = {0};
    if (inspector->codec)
        inspector->codec->inspect(inspector, packet, &picture);
    picture.odd |= picture.count != 1;
    return picture;
}
