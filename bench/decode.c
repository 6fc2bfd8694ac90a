/* The floor of an analysis: decodes each video that standard input names, on one thread, and looks
 * at nothing. It prints how many frames each has. */
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <stdio.h>

static long decode_stream(AVFormatContext *format, int stream, AVCodecContext *decoder) {
    AVPacket *packet = av_packet_alloc();
    AVFrame *frame = av_frame_alloc();
    long frames = 0;
    for (int code = 0; code >= 0; av_packet_unref(packet)) {
        code = av_read_frame(format, packet);
        if (code >= 0 && packet->stream_index != stream)
            continue;
        avcodec_send_packet(decoder, code >= 0 ? packet : NULL);
        while (avcodec_receive_frame(decoder, frame) >= 0)
            frames++;
    }
    av_packet_free(&packet);
    av_frame_free(&frame);
    return frames;
}

/* The streams are not analysed first, which would decode some frames twice. */
static long decode_file(AVFormatContext *format) {
    const AVCodec *codec = NULL;
    int stream = av_find_best_stream(format, AVMEDIA_TYPE_VIDEO, -1, -1, &codec, 0);
    if (stream < 0)
        return 0;
    AVCodecContext *decoder = avcodec_alloc_context3(codec);
    avcodec_parameters_to_context(decoder, format->streams[stream]->codecpar);
    decoder->thread_count = 1;
    long frames = 0;
    if (avcodec_open2(decoder, codec, NULL) >= 0)
        frames = decode_stream(format, stream, decoder);
    avcodec_free_context(&decoder);
    return frames;
}

int main(void) {
    char path[4096];
    av_log_set_level(AV_LOG_QUIET);
    while (fgets(path, sizeof path, stdin)) {
        AVFormatContext *format = NULL;
        path[strcspn(path, "\n")] = '\0';
        printf("%ld\n",
               avformat_open_input(&format, path, NULL, NULL) < 0 ? 0 : decode_file(format));
        avformat_close_input(&format);
    }
    return 0;
}
