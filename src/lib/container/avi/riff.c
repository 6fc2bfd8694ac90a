#include "lib/container/avi/riff.h"

bool fp_avi_chunk_at(fp_avi *avi, int64_t position, int64_t end, fp_chunk *chunk) {
    enum { LIST_TYPE = 4 };
    fp_bytes bytes = fp_reader_walk(avi->reader, position, FP_CHUNK_HEADER + LIST_TYPE);
    if (bytes.size < FP_CHUNK_HEADER)
        return fp_decline(avi->index, "a chunk that does not fit its place");
    int64_t body = position + FP_CHUNK_HEADER, size = fp_le32(bytes.data + 4);
    *chunk = (fp_chunk){
        .id = fp_be32(bytes.data), .body = body, .size = size, .end = body + size + size % 2};
    bool is_list = chunk->id == fp_tag("LIST") || chunk->id == fp_tag("RIFF");
    bool lacks_type = size < LIST_TYPE || bytes.size < FP_CHUNK_HEADER + LIST_TYPE;
    if (size > end - body || (is_list && lacks_type))
        return fp_decline(avi->index, "a chunk that does not fit its place");
    if (is_list) {
        chunk->list_type = fp_be32(bytes.data + FP_CHUNK_HEADER);
        chunk->body += LIST_TYPE;
        chunk->size -= LIST_TYPE;
    }
    return true;
}

fp_bytes fp_avi_body(fp_avi *avi, fp_chunk chunk) {
    enum { LARGEST_BODY = 1 << 29 };
    size_t size = (size_t)chunk.size;
    if (size > LARGEST_BODY)
        return (fp_bytes){0};
    fp_bytes body = fp_reader_get(avi->reader, chunk.body, size, 0);
    body.size = body.size < size ? 0 : size;
    return body;
}
