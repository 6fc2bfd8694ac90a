#include "job/journal/merge.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "job/journal/conversion.h"
#include "job/journal/replaceable.h"
#include "job/journal/settings.h"
#include "table/registry.h"
#include "text/files.h"
#include "text/json.h"

static bool check_finished(const fp_shard_status *shard, fp_error *error) {
    fp_text reason = fp_buffer_text(&shard->state.error);
    if (!shard->has_state && reason.size)
        return fp_fatal(error, "%.*s", (int)reason.size, reason.data);
    if (!shard->has_state)
        return fp_fatal(error, "%s is missing%s", shard->name,
                        shard->condition == FP_DONE
                            ? " its state file, so it is no shard that can be checked"
                            : "");
    return shard->condition == FP_DONE || fp_fatal(error, "%s is unfinished (%s)", shard->name,
                                                   fp_condition_name(shard->condition));
}

static bool check_neighbours(const fp_shard_status *before, const fp_shard_status *shard,
                             fp_error *error) {
    const fp_state *a = &before->state, *b = &shard->state;
    if (a->shard.count != b->shard.count)
        return fp_fatal(error, "%s is one of %" PRId64 " shards, and %s one of %" PRId64,
                        before->name, FP_MAX(a->shard.count, 1), shard->name,
                        FP_MAX(b->shard.count, 1));
    if (a->shard.number == b->shard.number)
        return fp_fatal(error, "shard %" PRId64 " is repeated: %s and %s", a->shard.number,
                        before->name, shard->name);
    if (!fp_settings_match(&a->settings, &b->settings, error))
        return fp_fail_in(error, "from %s to %s", before->name, shard->name);
    if (a->outline || b->outline)
        return a->outline == b->outline ||
               fp_fatal(error, "%s was made from another list of inputs than %s", shard->name,
                        before->name);
    const fp_position *end_a = &a->checkpoint.position, *end_b = &b->checkpoint.position;
    return (end_a->count == end_b->count && end_a->hash == end_b->hash) ||
           fp_fatal(error,
                    "%s was made from another list of inputs than %s (%" PRId64
                    " inputs against %" PRId64 ")",
                    shard->name, before->name, end_b->count, end_a->count);
}

static bool check_contents(const fp_shard_status *shard, const char *output, fp_error *error) {
    char *state = fp_name_beside(shard->name, ".state");
    fp_identity target = fp_identity_of(output, -1);
    bool is_output = fp_same_file(target, fp_identity_of(shard->name, -1)) ||
                     fp_same_file(target, fp_identity_of(state, -1));
    free(state);
    if (is_output)
        return fp_fatal(error, "%s is both an input and an output", output);
    int descriptor = open(shard->name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return fp_fatal(error, "%s is missing: %s", shard->name, strerror(errno));
    fp_sink reader;
    fp_sink_init(&reader, shard->name, true);
    bool intact =
        reader.part && fp_sink_verify(&reader, descriptor, fp_state_output(&shard->state), true);
    fp_sink_free(&reader);
    close(descriptor);
    return intact ||
           fp_fatal(error, "%s has been cut short or changed since it was finished", shard->name);
}

static bool check(const fp_shards *shards, const char *output, fp_error *error) {
    for (size_t i = 0; i < shards->count; i++)
        if (!check_finished(&shards->at[i], error) ||
            (i && !check_neighbours(&shards->at[i - 1], &shards->at[i], error)))
            return false;
    if (shards->missing.count) {
        fp_buffer numbers = {0};
        fp_put_number_runs(&numbers, &shards->missing);
        fp_error_set(error, FP_FATAL, "of %" PRId64 " shards, these are missing: %s",
                     shards->expected, fp_buffer_string(&numbers));
        fp_buffer_free(&numbers);
        return false;
    }
    for (size_t i = 0; i < shards->count; i++)
        if (!check_contents(&shards->at[i], output, error))
            return false;
    return true;
}

static bool copy(const fp_shard_status *shard, int64_t from, fp_sink *sink, fp_error *error) {
    char block[1 << 16];
    fp_source file = fp_source_of_descriptor(open(shard->name, O_RDONLY | O_CLOEXEC),
                                             shard->state.checkpoint.records.bytes);
    bool ok = true;
    for (size_t got; ok && (got = fp_source_read(&file, from, block, sizeof block));
         from += (int64_t)got)
        ok = fp_sink_write(sink, (fp_text){block, got}, error);
    if (file.descriptor >= 0)
        close(file.descriptor);
    return ok && (from == file.size || fp_fatal(error, "cannot read %s: %s", shard->name,
                                                strerror(file.failure ? file.failure : EIO)));
}

/* The part of an unfinished `sample` or `probe` has a state beside it; an old merge's has none. */
static bool claim(fp_sink *sink, fp_error *error) {
    if (!fp_check_replaceable(sink, error) || !fp_sink_open(sink, error))
        return false;
    char *state = sink->part ? fp_name_beside(sink->name, ".state") : NULL;
    bool has_work = state && !access(state, F_OK) && lseek(sink->descriptor, 0, SEEK_END) > 0;
    free(state);
    return has_work ? fp_fatal(error, "%s holds the unfinished work of another run", sink->part)
                    : fp_sink_cut(sink, 0, error);
}

static const fp_format *format_of(const fp_state *state) {
    fp_text name;
    if (fp_json_find(fp_buffer_text(&state->settings), "--format", &name) &&
        fp_json_is_string(name))
        for (const fp_format *const *format = fp_formats; *format; format++)
            if (fp_text_is(fp_json_inside(name), (*format)->name))
                return *format;
    return &fp_jsonl_format;
}

/* Between formats of text, the output's extension has no say. */
static const fp_format *choose_format(const fp_format *of_shards, const fp_format *named,
                                      const char *output, fp_error *error) {
    const fp_format *chosen = named ? named : fp_format_of_output(output);
    if (!chosen || (!named && !chosen->convert && !of_shards->convert))
        return of_shards;
    bool are_lines = (of_shards == &fp_jsonl_format || of_shards->convert) &&
                     (chosen == &fp_jsonl_format || chosen->convert);
    if (are_lines || chosen == of_shards)
        return chosen;
    fp_error_set(error, FP_FATAL,
                 "%s shards cannot become %s: only JSON Lines and Parquet turn into each other",
                 of_shards->name, chosen->name);
    return NULL;
}

static bool copy_all(const fp_shards *shards, bool with_names, fp_sink *sink, fp_error *error) {
    for (size_t i = 0; i < shards->count; i++) {
        const fp_shard_status *shard = &shards->at[i];
        bool ok = shard->state.converted.bytes
                      ? fp_write_parquet_as_lines(shard->name, with_names, sink, error)
                      : copy(shard, i ? shard->state.header_bytes : 0, sink, error);
        if (!ok)
            return false;
    }
    return true;
}

static bool write_all(const fp_shards *shards, const fp_format *format, fp_sink *sink,
                      fp_error *error) {
    if (!format->convert)
        return copy_all(shards, false, sink, error);
    fp_sink spool;
    bool ok = fp_spool_open(&spool, sink, error) && copy_all(shards, true, &spool, error);
    ok = ok && fp_convert_lines(format, &spool, (fp_heartbeat){0}, sink, error);
    fp_sink_free(&spool);
    return ok;
}

static bool setting_holds(const fp_state *state, const char *name, const char *word) {
    fp_text value;
    if (!fp_json_find(fp_buffer_text(&state->settings), name, &value))
        return false;
    return memmem(value.data, value.size, word, strlen(word));
}

bool fp_merge(const fp_shards *shards, const char *output, const fp_format *format, fp_tally *tally,
              bool *keeps_old, fp_error *error) {
    if (!check(shards, output, error))
        return false;
    format = choose_format(format_of(&shards->at->state), format, output, error);
    if (!format)
        return false;
    for (size_t i = 0; i < shards->count; i++)
        fp_tally_add(tally, &shards->at[i].state.checkpoint.tally);

    fp_sink sink;
    fp_sink_init(&sink, output, true);
    const fp_state *state = &shards->at->state;
    bool replaces = sink.part && fp_holds_records(sink.name, state->header_bytes);
    bool lists_failures = setting_holds(state, "command", "verify");
    if (replaces && !lists_failures && !tally->records && fp_tally_failures(tally)) {
        fp_sink_free(&sink);
        return fp_fatal(error, FP_NO_RECORD, output);
    }
    *keeps_old = replaces && setting_holds(state, "--add", "version");
    char *old_name = *keeps_old ? fp_name_beside(output, FP_OLD_SUFFIX) : NULL;

    bool claimed = claim(&sink, error);
    bool ok = claimed && write_all(shards, format, &sink, error);
    ok = ok && fp_sink_sync(&sink, error) && fp_sink_replace(&sink, old_name, error);
    free(old_name);
    if (claimed && !ok && sink.part)
        unlink(sink.part);
    fp_sink_free(&sink);
    return ok;
}
