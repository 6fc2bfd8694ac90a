#include "lib/video/pictures.h"

#include "lib/io/in_memory.h"

enum { LONGEST_READ_AHEAD = 256 << 10, LONGEST_REMOTE_READ_AHEAD = 4 << 20 };

/* libav opens a short copy of the header faster than the file itself. */
static bool open_header_copy(fp_pictures *p, const fp_container *container, bool thorough,
                             fp_error *error) {
    if (!container->copy_header(p->reader, &p->header))
        return fp_out_of_memory(error);
    p->header_source = fp_source_of_memory(p->header.at, p->header.count);
    fp_reader_start(&p->header_reader, &p->header_source);
    bool ok = fp_demux_open(&p->demux, &p->header_reader, container, thorough, error);
    return p->header_source.failure ? fp_out_of_memory(error) : ok;
}

static bool open_demuxer(fp_pictures *p, const fp_container *container, bool thorough,
                         fp_error *error) {
    if (p->index && container->copy_header) {
        if (open_header_copy(p, container, thorough, error))
            return true;
        if (error->cause == FP_UNREADABLE)
            return false;
        /* Only the file can be called corrupt. In a box that is too short, for example, libav reads
         * on into bytes that the copy lacks. */
        fp_demux_close(&p->demux);
    }
    return fp_demux_open(&p->demux, p->reader, container, thorough, error);
}

static bool open_all(fp_pictures *p, const fp_container *container, bool thorough,
                     fp_purpose purpose, fp_error *error) {
    if (!open_demuxer(p, container, thorough, error))
        return false;
    p->demux.source = p->reader->source; /* from here on, failures and beats are the video's */
    fp_demux_start_inspector(&p->demux, &p->inspector);
    if (p->index && p->inspector.reordering == FP_MAY_REORDER)
        p->demux.stream->codecpar->video_delay = fp_index_reorder_depth(p->index);
    return fp_decoder_open(&p->decoder, &p->demux, purpose, error);
}

fp_pictures *fp_pictures_open(fp_reader *reader, const fp_container *container,
                              const fp_index *index, bool thorough, fp_purpose purpose,
                              fp_error *error) {
    fp_pictures *p = calloc(1, sizeof *p);
    if (!p) {
        fp_error_set(error, FP_UNREADABLE, FP_OUT_OF_MEMORY);
        return NULL;
    }
    p->index = index;
    p->reader = reader;
    if (!open_all(p, container, thorough, purpose, error))
        fp_pictures_close(&p);
    return p;
}

static size_t read_ahead(const fp_pictures *p, const fp_index_entry *entry) {
    size_t wanted = (size_t)FP_MAX(p->read_until - entry->offset - entry->size, 0);
    if (fp_source_is_remote(p->reader->source))
        return FP_MIN(wanted, LONGEST_REMOTE_READ_AHEAD);
    return fp_reader_is_slow(p->reader) ? LONGEST_READ_AHEAD : FP_MIN(wanted, LONGEST_READ_AHEAD);
}

static bool read_entry(fp_pictures *p) {
    if (p->next_entry >= p->index->end)
        return false;
    const fp_index_entry *entry = &p->index->entries.at[p->next_entry++];
    fp_bytes bytes = fp_reader_get(p->reader, entry->offset, entry->size, read_ahead(p, entry));
    if (bytes.size < entry->size)
        return false;

    AVPacket *packet = p->demux.packet;
    av_packet_unref(packet);
    if (av_new_packet(packet, entry->size) < 0) {
        p->reader->source->failure = ENOMEM;
        return false;
    }
    memcpy(packet->data, bytes.data, entry->size);
    packet->pts = fp_entry_time(entry) + p->index->delay;
    packet->flags = entry->hidden ? AV_PKT_FLAG_DISCARD : 0;
    return true;
}

bool fp_pictures_next(fp_pictures *p) {
    if (!(p->index ? read_entry(p) : fp_demux_next(&p->demux)))
        return false;
    fp_packet packet = fp_demux_packet(&p->demux);
    fp_inspect(&p->inspector, &packet, &p->info);
    if (p->index && p->info.key)
        p->demux.packet->flags |= AV_PKT_FLAG_KEY;
    return true;
}

void fp_pictures_go_to(fp_pictures *p, size_t entry, size_t last) {
    const fp_index_entry *end = &p->index->entries.at[FP_MIN(last, p->index->end - 1)];
    p->next_entry = entry;
    p->read_until = end->offset + end->size;
}

void fp_pictures_close(fp_pictures **pictures) {
    fp_pictures *p = *pictures;
    if (!p)
        return;
    fp_decoder_close(&p->decoder);
    fp_demux_close(&p->demux);
    fp_reader_free(&p->header_reader);
    free(p->header.at);
    free(p);
    *pictures = NULL;
}
