#include "job/journal/state.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "job/os/signals.h"
#include "lib/util/limits.h"
#include "table/record.h"
#include "text/buffer.h"
#include "text/files.h"
#include "text/json.h"
#include "text/numbers.h"

enum { LARGEST_STATE = 16 << 20, HASH_DIGITS = 16 };

/* So that a sum over all shards does not overflow. */
#define LARGEST_COUNT (INT64_MAX / 2 / FP_MAX_SHARDS)

#define PHASE_NAMES "running|failed|done"

typedef enum { COUNT, HASH, REAL, FLAG, TEXT, OBJECT } field_kind;

typedef struct {
    const char *name;
    field_kind kind;
    size_t offset;
} field;

/* The members that every state file has, in order. Their names are part of the format. */
#define FIELD(name, kind, member) \
    { name, kind, offsetof(fp_state, member) }
static const field fields[] = {
    FIELD("error", TEXT, error),
    FIELD("host", TEXT, host),
    FIELD("pid", COUNT, pid),
    FIELD("updated", REAL, updated),
    FIELD("shard", COUNT, shard.number),
    FIELD("shards", COUNT, shard.count),
    FIELD("settings", OBJECT, settings),
    FIELD("keeps_rejects", FLAG, keeps_rejects),
    FIELD("complete", FLAG, checkpoint.complete),
    FIELD("consumed", COUNT, checkpoint.position.count),
    FIELD("consumed_hash", HASH, checkpoint.position.hash),
    FIELD("list_rows", COUNT, total.list.count),
    FIELD("list_hash", HASH, total.list.hash),
    FIELD("header_bytes", COUNT, header_bytes),
    FIELD("output_bytes", COUNT, checkpoint.records.bytes),
    FIELD("output_hash", HASH, checkpoint.records.hash),
    FIELD("rejects_bytes", COUNT, checkpoint.rejects.bytes),
    FIELD("rejects_hash", HASH, checkpoint.rejects.hash),
    FIELD("witness", TEXT, last_good_file),
    FIELD("done", COUNT, checkpoint.tally.inputs),
    FIELD("records", COUNT, checkpoint.tally.records),
    FIELD("bytes", COUNT, checkpoint.tally.bytes),
    FIELD("rate", REAL, rate),
    FIELD("byte_rate", REAL, byte_rate),
};

/* These are written only where they apply. */
static const field optional_fields[] = {
    FIELD("outline_hash", HASH, common_hash),
    FIELD("converted_bytes", COUNT, converted.bytes),
    FIELD("converted_hash", HASH, converted.hash),
    FIELD("tars", COUNT, checkpoint.tars.number),
    FIELD("tar_bytes", COUNT, checkpoint.tars.part.bytes),
    FIELD("tar_hash", HASH, checkpoint.tars.part.hash),
};

static void put_field(fp_buffer *out, field_kind kind, const void *value) {
    if (kind == COUNT)
        fp_put_int(out, *(const int64_t *)value);
    else if (kind == HASH)
        fp_put_format(out, "\"%016" PRIx64 "\"", *(const uint64_t *)value);
    else if (kind == REAL)
        fp_put_format(out, "%.3f", *(const double *)value);
    else if (kind == FLAG)
        fp_put_string(out, *(const bool *)value ? "true" : "false");
    else if (kind == TEXT)
        fp_put_json_string(out, fp_buffer_text(value));
    else
        fp_put_json_compact(out, fp_buffer_text(value));
}

void fp_put_rejects_field(fp_buffer *out, const fp_tally *tally) {
    fp_put_json_key(out, "rejects");
    fp_put_char(out, '{');
    for (int cause = 0; cause < FP_CAUSE_COUNT; cause++)
        if (tally->rejects[cause])
            fp_put_int_field(out, fp_cause_name((fp_cause)cause), tally->rejects[cause]);
    fp_put_char(out, '}');
}

void fp_put_workers_field(fp_buffer *out, const fp_state *state) {
    fp_put_json_key(out, "workers");
    fp_put_char(out, '[');
    for (size_t i = 0; i < state->workers.count; i++)
        fp_put_format(out, "%s{\"batch_size\":%" PRId64 ",\"seconds_per_item\":%.9f}", i ? "," : "",
                      state->workers.at[i].batch_size, state->workers.at[i].item_seconds);
    fp_put_char(out, ']');
}

/* A list for each condition of --where, up to the last that has dropped anything. */
static void put_drops(fp_buffer *out, const fp_tally *tally) {
    size_t count = FP_COUNT(tally->drops);
    while (count && !memcmp(&tally->drops[count - 1], &(fp_drops){0}, sizeof(fp_drops)))
        count--;
    if (!count)
        return;
    fp_put_json_key(out, "dropped");
    for (size_t i = 0; i < count; i++) {
        const fp_drops *drops = &tally->drops[i];
        const int64_t counts[] = {drops->rows, drops->clips, drops->records,
                                  drops->misleading_rows};
        fp_put_string(out, i ? ",[" : "[[");
        fp_put_ints(out, counts, FP_COUNT(counts));
        fp_put_char(out, ']');
    }
    fp_put_char(out, ']');
}

static void put_state(fp_buffer *out, const fp_state *state) {
    static const char *const phases[] = {"running", "failed", "done"};
    fp_put_format(out, "{\"version\":%d,\"state\":\"%s\"", FP_STATE_VERSION, phases[state->phase]);
    for (size_t i = 0; i < FP_COUNT(fields); i++) {
        fp_put_json_key(out, fields[i].name);
        put_field(out, fields[i].kind, (const char *)state + fields[i].offset);
    }
    if (state->common_hash) {
        fp_put_json_key(out, "outline_hash");
        put_field(out, HASH, &state->common_hash);
    }
    if (state->converted.bytes) {
        fp_put_int_field(out, "converted_bytes", state->converted.bytes);
        fp_put_json_key(out, "converted_hash");
        put_field(out, HASH, &state->converted.hash);
    }
    const fp_tar_position *tars = &state->checkpoint.tars;
    if (tars->number || tars->part.bytes) {
        fp_put_int_field(out, "tars", tars->number);
        fp_put_int_field(out, "tar_bytes", tars->part.bytes);
        fp_put_json_key(out, "tar_hash");
        put_field(out, HASH, &tars->part.hash);
    }
    fp_put_int_field(out, "total", state->total.own);
    fp_put_rejects_field(out, &state->checkpoint.tally);
    put_drops(out, &state->checkpoint.tally);
    fp_put_workers_field(out, state);
    fp_put_json_key(out, "framepick");
    fp_put_json_string(out, fp_text_of(PACKAGE_VERSION));
    fp_put_string(out, "}\n");
}

static bool parse_count(fp_text text, int64_t *count) {
    return fp_parse_int(text, count) && *count >= 0;
}

static bool parse_field(fp_text text, field_kind kind, void *value) {
    char *end;
    switch (kind) {
    case COUNT:
        return parse_count(text, value);
    case HASH:
        if (text.size != HASH_DIGITS + 2 || !fp_json_is_string(text))
            return false;
        *(uint64_t *)value = strtoull(text.data + 1, &end, 16);
        return end == text.data + 1 + HASH_DIGITS;
    case REAL:
        return fp_parse_real(text, value) && *(double *)value >= 0 && *(double *)value < 1e18;
    case FLAG:
        *(bool *)value = fp_text_is(text, "true");
        return *(bool *)value || fp_text_is(text, "false");
    case TEXT:
        if (fp_json_is_string(text))
            fp_json_decode(value, text);
        return fp_json_is_string(text);
    default:
        fp_put_text(value, text);
        return text.data[0] == '{';
    }
}

static bool parse_rejects(fp_text object, fp_tally *tally) {
    fp_text value;
    for (int cause = FP_FIRST_REJECT; cause < FP_CAUSE_COUNT; cause++)
        if (fp_json_find(object, fp_cause_name((fp_cause)cause), &value) &&
            !parse_count(value, &tally->rejects[cause]))
            return false;
    return object.data[0] == '{';
}

static bool parse_drops_of_condition(fp_text list, fp_drops *drops) {
    int64_t *const counts[] = {&drops->rows, &drops->clips, &drops->records,
                               &drops->misleading_rows};
    fp_json json = fp_json_of(list);
    fp_json_enter(&json, '[');
    for (size_t i = 0; i < FP_COUNT(counts); i++) {
        fp_text count;
        if (!fp_json_element(&json, &count) || !parse_count(count, counts[i]))
            return false;
        if (*counts[i] >= LARGEST_COUNT)
            return false;
    }
    return true;
}

static bool parse_drops(fp_text list, fp_tally *tally) {
    fp_json json = fp_json_of(list);
    fp_json_enter(&json, '[');
    fp_text element;
    for (size_t i = 0; i < FP_COUNT(tally->drops) && fp_json_element(&json, &element); i++)
        if (!parse_drops_of_condition(element, &tally->drops[i]))
            return false;
    return !json.problem;
}

static bool parse_workers(fp_text list, fp_state *state) {
    fp_json json = fp_json_of(list);
    fp_json_enter(&json, '[');
    for (fp_text worker, size, seconds; fp_json_element(&json, &worker);) {
        fp_worker_speed *speed = FP_APPEND(&state->workers);
        if (!fp_json_find(worker, "batch_size", &size) || !parse_count(size, &speed->batch_size) ||
            !fp_json_find(worker, "seconds_per_item", &seconds) ||
            !parse_field(seconds, REAL, &speed->item_seconds))
            return false;
    }
    return !json.problem;
}

static bool adds_up(const fp_state *state) {
    const fp_checkpoint *point = &state->checkpoint;
    int64_t unrejected = point->tally.inputs;
    for (int cause = 0; cause < FP_CAUSE_COUNT && unrejected >= 0; cause++)
        unrejected -= point->tally.rejects[cause];
    if (unrejected < 0 || point->tally.inputs > point->position.count)
        return false;
    if (state->shard.count > FP_MAX_SHARDS || state->shard.number >= FP_MAX(state->shard.count, 1))
        return false;
    if (state->header_bytes > point->records.bytes)
        return false;
    int64_t largest = FP_MAX(FP_MAX(point->position.count, point->tally.records), state->total.own);
    if (largest >= LARGEST_COUNT)
        return false;
    return point->complete || state->phase != FP_PHASE_DONE;
}

/* Names the release that wrote the file, if the file says so. Those of 1.0.0 do not. */
static bool fail_on_version(fp_text text, int64_t version, fp_error *error) {
    fp_text writer;
    fp_error_set(error, FP_FATAL,
                 "the state file has version %" PRId64 ", and this framepick reads version %d",
                 version, FP_STATE_VERSION);
    if (fp_json_find(text, "framepick", &writer) && fp_json_is_string(writer))
        fp_error_append(error, "; framepick %.*s wrote it", FP_SHOW(fp_json_inside(writer)));
    return false;
}

static bool parse_phase(fp_text text, fp_state *state) {
    fp_text value;
    if (!fp_json_find(text, "state", &value) || !fp_json_is_string(value))
        return false;
    int phase = fp_text_find_word(PHASE_NAMES, '|', fp_json_inside(value));
    state->phase = (fp_phase)FP_MAX(phase, 0);
    return phase >= 0;
}

static bool parse_counts(fp_text text, fp_state *state) {
    fp_text value;
    for (size_t i = 0; i < FP_COUNT(optional_fields); i++) {
        const field *optional = &optional_fields[i];
        if (fp_json_find(text, optional->name, &value) &&
            !parse_field(value, optional->kind, (char *)state + optional->offset))
            return false;
    }
    if (!fp_json_find(text, "total", &value) || !fp_parse_int(value, &state->total.own))
        return false;
    if (!fp_json_find(text, "rejects", &value) || !parse_rejects(value, &state->checkpoint.tally))
        return false;
    if (fp_json_find(text, "dropped", &value) && !parse_drops(value, &state->checkpoint.tally))
        return false;
    return fp_json_find(text, "workers", &value) && parse_workers(value, state);
}

bool fp_state_parse(fp_state *state, fp_text text, fp_error *error) {
    fp_json json = fp_json_of(text);
    fp_text value;
    int64_t version;
    fp_json_value(&json, &value);
    if (!fp_json_finish(&json, error) || !fp_json_find(text, "version", &value) ||
        !fp_parse_int(value, &version))
        return fp_fatal(error, "the state file is damaged: it is not a JSON object with a version");
    if (version != FP_STATE_VERSION)
        return fail_on_version(text, version, error);
    for (size_t i = 0; i < FP_COUNT(fields); i++)
        if (!fp_json_find(text, fields[i].name, &value) ||
            !parse_field(value, fields[i].kind, (char *)state + fields[i].offset))
            return fp_fatal(error, "the state file is damaged: %s is missing or wrong",
                            fields[i].name);
    if (parse_phase(text, state) && parse_counts(text, state) && adds_up(state))
        return true;
    return fp_fatal(error, "the state file is damaged: its counts are missing or do not add up");
}

bool fp_state_load(fp_state *state, const char *path, fp_error *error) {
    fp_buffer text = {0};
    bool ok = fp_load_file(path, LARGEST_STATE, &text);
    if (ok)
        ok = fp_state_parse(state, fp_buffer_text(&text), error);
    else
        fp_error_set(error, errno == ENOENT ? FP_NOT_FOUND : FP_FATAL, "%s", strerror(errno));
    fp_buffer_free(&text);
    return ok || fp_fail_in(error, "%s", path);
}

void fp_state_free(fp_state *state) {
    fp_buffer_free(&state->host);
    fp_buffer_free(&state->error);
    fp_buffer_free(&state->settings);
    fp_buffer_free(&state->last_good_file);
    free(state->workers.at);
    *state = (fp_state){0};
}

/* Finds a member of `a` that is missing from `b`, or has another value there. */
static bool find_difference(fp_text a, fp_text b, fp_text *name, fp_text *in_a, fp_text *in_b) {
    fp_json json = fp_json_of(a);
    fp_json_enter(&json, '{');
    while (fp_json_member(&json, name, in_a)) {
        *name = fp_json_inside(*name);
        char *key = fp_duplicate(*name);
        if (!fp_json_find(b, key, in_b))
            *in_b = fp_text_of("not given");
        free(key);
        if (!fp_text_equal(*in_a, *in_b))
            return true;
    }
    return false;
}

bool fp_settings_match(const fp_buffer *before, const fp_buffer *now, fp_error *error) {
    fp_text name, was, is;
    if (!find_difference(fp_buffer_text(before), fp_buffer_text(now), &name, &was, &is) &&
        !find_difference(fp_buffer_text(now), fp_buffer_text(before), &name, &is, &was))
        return true;
    return fp_fatal(error, "the settings differ: %.*s was %.*s, and is %.*s", FP_SHOW(name),
                    FP_SHOW(was), FP_SHOW(is));
}

/* Saving */

/* Returns an errno, or 0. */
static int write_temporary(const fp_state_writer *writer) {
    int descriptor = open(writer->temporary, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return errno;
    int failure = fp_write_all(descriptor, writer->text.data, writer->text.size) ? 0 : errno;
    if (!failure && fdatasync(descriptor) && errno != EINVAL)
        failure = errno;
    if (close(descriptor) && !failure)
        failure = errno;
    return failure;
}

/* Returns an errno, or 0. */
static int replace_file(const fp_state_writer *writer) {
    int failure = write_temporary(writer);
    if (!failure && rename(writer->temporary, writer->path))
        failure = errno;
    if (failure) {
        unlink(writer->temporary);
        return failure;
    }
    return fp_sync_folder_of(writer->path) ? 0 : errno;
}

/* The outputs are synced first, so that no state counts bytes that a power cut could lose. */
static bool sync_and_replace(const fp_state_writer *writer, fp_error *error) {
    for (size_t i = 0; i < FP_COUNT(writer->sinks); i++)
        if (!fp_sink_sync(writer->sinks[i], error))
            return false;
    int failure = replace_file(writer);
    if (failure)
        return fp_fatal(error, "cannot write %s: %s", writer->path, strerror(failure));
    return true;
}

static void *save(void *context) {
    fp_state_writer *writer = context;
    writer->failed = !sync_and_replace(writer, &writer->error);
    writer->busy = false;
    return NULL;
}

bool fp_state_writer_wait(fp_state_writer *writer, fp_error *error) {
    if (writer->has_thread)
        pthread_join(writer->thread, NULL);
    writer->has_thread = false;
    if (writer->failed)
        *error = writer->error;
    return !writer->failed;
}

static void prepare_save(fp_state_writer *writer, const fp_state *state) {
    writer->text.size = 0;
    put_state(&writer->text, state);
    writer->busy = true;
}

bool fp_state_writer_start(fp_state_writer *writer, const fp_state *state, fp_error *error) {
    if (writer->busy)
        return true;
    if (!fp_state_writer_wait(writer, error))
        return false;
    prepare_save(writer, state);
    writer->has_thread = !fp_thread_start(&writer->thread, save, writer);
    if (!writer->has_thread)
        save(writer);
    return true;
}

bool fp_state_writer_save(fp_state_writer *writer, const fp_state *state, fp_error *error) {
    fp_state_writer_wait(writer, error);
    prepare_save(writer, state);
    save(writer);
    return fp_state_writer_wait(writer, error);
}

void fp_state_writer_free(fp_state_writer *writer) {
    fp_error ignored;
    fp_state_writer_wait(writer, &ignored);
    free(writer->path);
    free(writer->temporary);
    fp_buffer_free(&writer->text);
}
