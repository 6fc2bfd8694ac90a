/* The storage for URLs: an object in S3 or on a web server, read through range requests. All the
 * bytes of one source come from one version of the object.
 *
 * Opening fetches both ends at once. The replies are kept in a few blocks of memory, and sequential
 * reads fetch more and more ahead. An archive's bytes also go into the cache that processes
 * share. */
#include <errno.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "lib/remote/client.h"
#include "lib/remote/http.h"
#include "lib/remote/remote.h"
#include "lib/remote/request.h"
#include "lib/util/hash.h"
#include "lib/util/text.h"

/* This much of each end holds the index, and the packets that are spot-checked, of most short
 * MP4s. */
enum { HEAD_SIZE = 20 << 10, TAIL_SIZE = 32 << 10, BOTH_ENDS = HEAD_SIZE + TAIL_SIZE };
enum { LEAST_REQUEST = 24 << 10, LONGEST_READ_AHEAD = 4 << 20, LONGEST_REQUEST = 8 << 20 };
/* A read that starts within this distance of the last request's end counts as sequential. */
enum { LONGEST_SKIP = 128 << 10 };
enum { PINNED_BLOCKS = 2, RECENT_BLOCKS = 4 };

typedef struct {
    int64_t start;
    fp_byte_array bytes;
} block;

typedef struct {
    fp_remote *remote;
    fp_url url;
    char *location;
    bool is_known; /* a reply has filled `info` */
    fp_object_info info;
    bool was_replaced;
    fp_error fault;

    fp_cache *cache; /* NULL unless the object is an archive whose bytes the processes share */
    fp_cache_area area;
    FILE *whole; /* the whole object, if its server ignores ranges */
    block blocks[PINNED_BLOCKS + RECENT_BLOCKS]; /* the first two replies, then the latest four */
    size_t blocks_added;
    int64_t asked_start;          /* the start of the range being requested */
    int64_t last_end, ahead_size; /* of the latest request that a read caused */
} object;

extern const fp_storage fp_object_storage;

static const block *block_at(const object *o, int64_t position) {
    for (const block *each = o->blocks; each < o->blocks + FP_COUNT(o->blocks); each++)
        if (position >= each->start && position - each->start < (int64_t)each->bytes.count)
            return each;
    return NULL;
}

static void share_block(const object *o, const block *kept) {
    if (o->cache && kept->bytes.count)
        fp_cache_write(o->cache, o->area, kept->start,
                       (fp_bytes){kept->bytes.at, kept->bytes.count});
}

static void share_whole(const object *o) {
    uint8_t bytes[64 << 10];
    if (!o->cache || !o->whole)
        return;
    for (int64_t position = 0; position < o->info.size; position += (int64_t)sizeof bytes) {
        ssize_t got = pread(fileno(o->whole), bytes, sizeof bytes, position);
        fp_cache_write(o->cache, o->area, position, (fp_bytes){bytes, (size_t)FP_MAX(got, 0)});
    }
}

/* Takes over the reply's body, and gives the reply the evicted block's memory in exchange. */
static void keep_body(object *o, fp_transfer *reply, int64_t start) {
    size_t number = o->blocks_added++;
    if (number >= PINNED_BLOCKS)
        number = PINNED_BLOCKS + (number - PINNED_BLOCKS) % RECENT_BLOCKS;
    block *kept = &o->blocks[number];
    fp_byte_array spare = kept->bytes;
    *kept = (block){.start = start, .bytes = reply->body};
    reply->body = spare;
    share_block(o, kept);
}

static bool are_same(const fp_object_info *a, const fp_object_info *b) {
    return a->size == b->size && !strcmp(a->label.text, b->label.text);
}

static const char *take_replies(void *context, fp_transfer *first, fp_transfer *second) {
    object *o = context;
    fp_object_info info;
    int64_t start;
    bool fits = fp_read_reply(first, &info, &start);
    if (!fits || (first->status == 206 && start != o->asked_start))
        return "the server sends other bytes than it is asked for";
    if (first->status == 416 && info.size > o->asked_start)
        return "the server refuses a range that the object has";
    if (o->is_known && !are_same(&info, &o->info)) {
        o->was_replaced = true;
        return NULL;
    }
    o->is_known = true;
    o->info = info;
    o->whole = first->whole;
    first->whole = NULL;
    share_whole(o);
    if (first->status == 206)
        keep_body(o, first, start);
    if (second && fp_read_reply(second, &info, &start) && are_same(&info, &o->info))
        keep_body(o, second, start);
    return NULL;
}

/* What the first process to open an archive leaves in the cache for the others. */
typedef struct {
    fp_object_info info;
    fp_cache_area area;
} cache_header;

static fp_cache_area header_area(const object *o) {
    return fp_cache_header_area(fp_url_hash(&o->url), sizeof(cache_header));
}

static fp_byte_range byte_range_of(fp_range range) {
    return (fp_byte_range){.start = range.start, .size = range.end - range.start};
}

/* Like fp_cache_claim, but waits for another process's claim to end. Returns an empty range after
 * the timeout, or if a heartbeat asks to stop. */
static fp_range wait_for_claim(const object *o, fp_heartbeat heartbeat, fp_cache_area area,
                               fp_range wanted) {
    const struct timespec pause = {.tv_nsec = 4000000};
    fp_stopwatch waited = fp_stopwatch_start();
    fp_range claimed;
    while (!fp_cache_claim(o->remote->cache, area, wanted, &claimed)) {
        if (fp_stopwatch_read(&waited) > o->remote->timeout_seconds)
            break;
        if (!fp_remote_may_wait(o->remote, heartbeat))
            break;
        nanosleep(&pause, NULL);
    }
    return claimed;
}

/* Requests one or two ranges; a `second` of size 0 is left out. Returns an errno, or 0. */
static int fetch(object *o, fp_heartbeat heartbeat, fp_byte_range first, fp_byte_range second) {
    fp_get get = {.remote = o->remote,
                  .heartbeat = heartbeat,
                  .url = &o->url,
                  .location = &o->location,
                  .ranges = {first, second},
                  .range_count = second.size ? 2 : 1,
                  .etag = o->info.etag[0] ? o->info.etag : NULL,
                  .take = take_replies,
                  .context = o};
    o->asked_start = first.start;
    int failure = 0;
    if (!o->was_replaced)
        failure = fp_request_bytes(&get, &o->fault);
    if (o->is_known && (failure == ESTALE || failure == ENOENT))
        o->was_replaced = true;
    if (!o->was_replaced)
        return failure;
    if (o->cache)
        fp_cache_forget(o->cache, header_area(o));
    fp_error_set(&o->fault, FP_UNREADABLE, "it was changed while it was read");
    return ESTALE;
}

/* The read-ahead triples with each sequential request, and stops short of bytes already held. */
static int64_t next_request_size(object *o, int64_t position, size_t size) {
    bool is_sequential = position >= o->last_end && position - o->last_end <= LONGEST_SKIP;
    o->ahead_size = is_sequential && o->ahead_size ? FP_MIN(o->ahead_size * 3, LONGEST_READ_AHEAD)
                                                   : LEAST_REQUEST;
    int64_t end = position + FP_MAX((int64_t)FP_MIN(size, LONGEST_REQUEST), o->ahead_size);
    end = FP_MIN(end, o->info.size);
    const block *last = block_at(o, end - 1);
    o->last_end = last ? last->start : end;
    return o->last_end - position;
}

/* These two get bytes that are in none of the object's blocks. Each returns the number of bytes
 * that it has put into `data`, or 0 if they are now in a block, or a negated errno. */
static int64_t fetch_alone(object *o, fp_heartbeat heartbeat, int64_t position, size_t size) {
    fp_byte_range range = {.start = position, .size = next_request_size(o, position, size)};
    return -fetch(o, heartbeat, range, (fp_byte_range){0});
}

static int64_t fetch_shared(object *o, fp_heartbeat heartbeat, int64_t position, void *data,
                            size_t size) {
    int64_t got = (int64_t)fp_cache_read(o->cache, o->area, position, data, size);
    if (got)
        return got;
    fp_range wanted = {.start = position, .end = position + next_request_size(o, position, size)};
    fp_range claimed = wait_for_claim(o, heartbeat, o->area, wanted);
    got = (int64_t)fp_cache_read(o->cache, o->area, position, data, size);
    if (!got) {
        fp_range range = claimed.end ? claimed : wanted;
        o->last_end = range.end;
        got = -fetch(o, heartbeat, byte_range_of(range), (fp_byte_range){0});
    }
    fp_cache_release(o->cache, o->area, claimed);
    return got;
}

static int64_t read_at(const fp_source *source, int64_t position, void *data, size_t size) {
    object *o = source->handle;
    if (!o->whole && !block_at(o, position)) {
        int64_t got = o->cache ? fetch_shared(o, source->heartbeat, position, data, size)
                               : fetch_alone(o, source->heartbeat, position, size);
        if (got)
            return got;
    }
    if (o->whole) {
        ssize_t got = pread(fileno(o->whole), data, size, position);
        return got < 0 ? -errno : got;
    }
    const block *found = block_at(o, position);
    if (!found)
        return -EIO;
    size_t skipped = (size_t)(position - found->start);
    size = FP_MIN(size, found->bytes.count - skipped);
    memcpy(data, found->bytes.at + skipped, size);
    return (int64_t)size;
}

static bool holds(const object *o, fp_byte_range range) {
    return block_at(o, range.start) && block_at(o, range.start + range.size - 1);
}

/* Fetches whichever of the two ends no process has fetched or is fetching. Returns an errno, or
 * 0. */
static int fetch_shared_ends(object *o, fp_heartbeat heartbeat, fp_byte_range head,
                             fp_byte_range tail) {
    fp_range first, second = {0};
    fp_cache_claim(o->cache, o->area, (fp_range){head.start, head.start + head.size}, &first);
    fp_range rest = {.start = FP_MAX(tail.start, first.end), .end = tail.start + tail.size};
    if (tail.size && rest.start < rest.end)
        fp_cache_claim(o->cache, o->area, rest, first.end ? &second : &first);
    int failure = first.end ? fetch(o, heartbeat, byte_range_of(first), byte_range_of(second)) : 0;
    fp_cache_release(o->cache, o->area, first);
    fp_cache_release(o->cache, o->area, second);
    return failure;
}

static int prefetch_ends(const fp_source *source, int64_t start, int64_t size) {
    object *o = source->handle;
    size = FP_MIN(size, source->size - start);
    fp_byte_range head = {.start = start, .size = size <= BOTH_ENDS ? size : HEAD_SIZE};
    fp_byte_range tail = {.start = start + size - TAIL_SIZE,
                          .size = head.size < size ? TAIL_SIZE : 0};
    if (o->whole || size <= 0)
        return 0;
    if (o->cache)
        return fetch_shared_ends(o, source->heartbeat, head, tail);
    if (holds(o, head))
        return 0;
    if (!tail.size || holds(o, tail))
        tail = (fp_byte_range){0};
    return fetch(o, source->heartbeat, head, tail);
}

static void close_object(fp_source *source) {
    object *o = source->handle;
    for (size_t i = 0; i < FP_COUNT(o->blocks); i++)
        free(o->blocks[i].bytes.at);
    if (o->whole)
        fclose(o->whole);
    free(o->location);
    free(o);
}

/* The URL is part of the version because two objects may share an ETag: nginx makes it from the
 * size and the time. */
static uint64_t version_of(const object *o) {
    const fp_url *url = &o->url;
    const int64_t numbers[] = {(int64_t)XXH3_64bits(url->host, strlen(url->host)),
                               (int64_t)XXH3_64bits(url->path, strlen(url->path)),
                               (int64_t)XXH3_64bits(url->query, strlen(url->query)),
                               url->port,
                               o->info.size,
                               (int64_t)fp_label_hash(&o->info.label)};
    return fp_version_from(numbers, FP_COUNT(numbers));
}

static bool read_cache_header(const object *o, cache_header *found) {
    return fp_cache_read(o->remote->cache, header_area(o), 0, found, sizeof *found);
}

/* Uses the cache area that the header names, if the header is for this version of the object.
 * Otherwise it starts a new area. */
static void start_sharing(object *o) {
    cache_header shared;
    o->cache = o->remote->cache;
    if (!read_cache_header(o, &shared) || !are_same(&shared.info, &o->info)) {
        shared = (cache_header){.info = o->info,
                                .area = fp_cache_new_area(o->cache, version_of(o), o->info.size)};
    }
    o->area = shared.area;
    share_block(o, o->blocks);
    share_whole(o);
    fp_cache_write(o->cache, header_area(o), 0, (fp_bytes){(uint8_t *)&shared, sizeof shared});
}

/* In a job, one process requests an archive's size and version, and the others trust its header,
 * since every later request checks the version anyway. An application may run for days, so it asks
 * the server each time. Returns an errno, or 0. */
static int open_archive(object *o, fp_access access) {
    fp_remote *remote = o->remote;
    fp_cache_area area = header_area(o);
    fp_range claimed = wait_for_claim(o, access.heartbeat, area, (fp_range){.end = area.size});
    cache_header shared;
    bool has_header = read_cache_header(o, &shared);
    int failure = 0;
    if (has_header && remote->serves_job) {
        o->is_known = true;
        o->info = shared.info;
        o->area = shared.area;
        o->cache = remote->cache;
    } else {
        fp_byte_range head = {.size = has_header || access.likely_size == 1 ? 1 : HEAD_SIZE};
        failure = fetch(o, access.heartbeat, head, (fp_byte_range){0});
        if (!failure && (remote->serves_job || o->info.label.text[0]))
            start_sharing(o);
    }
    fp_cache_release(remote->cache, area, claimed);
    return failure;
}

/* Returns an errno, or 0. */
static int make_first_request(object *o, fp_access access, const char *path) {
    if (!fp_remote_allows(access.remote, path, &o->url, &o->fault))
        return EPERM;
    if (o->url.scheme == FP_S3 && o->url.path[strlen(o->url.path) - 1] == '/') {
        fp_error_set(&o->fault, FP_NOT_VIDEO, "a folder, not a file");
        return EISDIR;
    }
    if (access.is_archive && o->remote->cache)
        return open_archive(o, access);
    bool is_small = access.likely_size && access.likely_size <= BOTH_ENDS;
    fp_byte_range head = {.size = is_small ? access.likely_size : HEAD_SIZE};
    fp_byte_range tail = {.start = -1, .size = is_small ? 0 : TAIL_SIZE};
    return fetch(o, access.heartbeat, head, tail);
}

static bool open_object(fp_access access, const char *path, fp_source *source, fp_error *error) {
    object *o = calloc(1, sizeof *o);
    *source = (fp_source){.failure = ENOMEM};
    if (!o)
        return fp_out_of_memory(error);
    o->remote = access.remote;
    *source =
        (fp_source){.storage = &fp_object_storage, .handle = o, .heartbeat = access.heartbeat};
    source->failure = make_first_request(o, access, path);
    if (source->failure) {
        *error = o->fault;
        fp_source_close(source);
        return false;
    }
    source->size = o->info.size;
    source->version = o->info.label.text[0] ? version_of(o) : 0;
    source->remote_fault = &o->fault;
    return true;
}

static void label_object(const fp_source *source, fp_version_label *label) {
    *label = ((const object *)source->handle)->info.label;
}

/* Requests one byte, because a presigned URL does not allow HEAD. */
static int look_up(fp_access access, const char *path, fp_path_status *status) {
    fp_source source;
    fp_error ignored;
    access.likely_size = 1;
    if (!open_object(access, path, &source, &ignored))
        return source.failure;
    *status = (fp_path_status){.size = source.size, .version = source.version};
    fp_source_close(&source);
    return 0;
}

static bool claims(fp_access access, const char *path) {
    return access.remote && fp_path_is_url(fp_text_of(path));
}

static bool was_replaced(const fp_source *source) {
    return ((const object *)source->handle)->was_replaced;
}

const fp_storage fp_object_storage = {
    .read_at = read_at,
    .prefetch_ends = prefetch_ends,
    .was_replaced = was_replaced,
    .close = close_object,
    .label = label_object,
    .claims = claims,
    .open = open_object,
    .look_up = look_up,
};
