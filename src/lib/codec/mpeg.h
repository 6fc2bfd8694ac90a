/* What MPEG-1, -2 and -4 share. */
#ifndef FP_CODEC_MPEG_H
#define FP_CODEC_MPEG_H

#include "lib/codec/bits.h"

/* Notes a picture of type I, P or B. A B picture is shown before the previous picture, unless
 * that is a B picture too. */
static inline void fp_mpeg_note_picture(fp_inspector *inspector, bool intra, bool b,
                                        fp_packet_info *info) {
    info->count++;
    info->key = info->closed = intra;
    info->disposable = b;
    info->direction = b && !inspector->previous_was_b ? -1 : 1;
    inspector->previous_was_b = b;
    /* A decoder that starts afresh drops the picture that it was holding back. */
    info->needs_decode |= inspector->restarts && inspector->width;
    inspector->restarts = false;
    if (inspector->sequence_width)
        fp_note_size(inspector, inspector->sequence_width, inspector->sequence_height);
}

/* Notes a header whose change restarts the decoder. `kind` is an index into the inspector's
 * `hashes`. */
static inline void fp_mpeg_note_sequence_header(fp_inspector *inspector, int kind,
                                                fp_bytes header) {
    inspector->restarts |= fp_note_header(inspector, &inspector->hashes[kind], header);
}

#endif
