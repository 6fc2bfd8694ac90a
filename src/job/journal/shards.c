#include "job/journal/shards.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "job/os/process.h"
#include "lib/io/file.h"
#include "lib/util/clock.h"
#include "table/format.h"
#include "text/buffer.h"
#include "text/json.h"

const char *fp_condition_name(fp_condition condition) {
    static const char *const names[] = {"done", "missing", "running", "stalled", "failed"};
    return names[condition];
}

void fp_put_shard_name(fp_buffer *out, const char *pattern, const char *replacement) {
    for (const char *mark; (mark = strstr(pattern, "{shard}"));
         pattern = mark + strlen("{shard}")) {
        fp_put_text(out, fp_text_between(pattern, mark));
        fp_put_string(out, replacement);
    }
    fp_put_string(out, pattern);
}

void fp_put_number_runs(fp_buffer *out, const fp_ints *numbers) {
    for (size_t first = 0, last; first < numbers->count; first = last + 1) {
        for (last = first;
             last + 1 < numbers->count && numbers->at[last + 1] == numbers->at[last] + 1;)
            last++;
        fp_put_format(out, "%s%" PRId64, first ? ", " : "", numbers->at[first]);
        if (last > first)
            fp_put_format(out, "-%" PRId64, numbers->at[last]);
    }
}

/* On the job's own machine, a free lock shows at once that it is dead. Other machines may not see
 * locks, and must go by the age of the state. */
static bool has_stalled(const fp_shard_status *shard) {
    fp_buffer host = {0};
    fp_put_host_name(&host);
    char *part = fp_name_beside(shard->name, ".part");
    bool dead = fp_text_equal(fp_buffer_text(&host), fp_buffer_text(&shard->state.host)) &&
                !fp_part_may_be_locked(part);
    free(part);
    fp_buffer_free(&host);
    return dead || fp_wall_clock() - shard->state.updated > FP_STALLED_SECONDS;
}

static fp_condition condition_of_state(const fp_shard_status *shard) {
    if (shard->state.phase == FP_PHASE_DONE)
        return FP_DONE;
    if (shard->state.phase == FP_PHASE_FAILED)
        return FP_FAILED;
    return has_stalled(shard) ? FP_STALLED : FP_RUNNING;
}

static void load_state(fp_shard_status *shard) {
    fp_error error;
    char *path = fp_name_beside(shard->name, ".state");
    fp_state_free(&shard->state);
    shard->has_state = fp_state_load(&shard->state, path, &error);
    free(path);
    if (shard->has_state) {
        shard->condition = condition_of_state(shard);
        return;
    }
    fp_state_free(&shard->state);
    shard->state.total.own = -1;
    if (error.cause != FP_NOT_FOUND) {
        shard->condition = FP_FAILED;
        fp_put_string(&shard->state.error, error.message);
        return;
    }
    /* An output without a state is done: it gets its name only once it is complete, and a run
     * without --shard or --resume then removes its state. */
    shard->condition = fp_identity_of(shard->name, -1).inode ? FP_DONE : FP_MISSING;
}

static void add_shard(fp_shards *shards, fp_text name) {
    static const char *const suffixes[] = {".state.tmp", ".part.tmp", ".state", ".part"};
    for (size_t i = 0; i < FP_COUNT(suffixes); i++) {
        size_t size = strlen(suffixes[i]);
        if (name.size > size && fp_text_is(fp_text_after(name, name.size - size), suffixes[i])) {
            name.size -= size;
            break;
        }
    }
    fp_shard_status *shard = FP_APPEND(shards);
    shard->name = fp_duplicate(name);
    load_state(shard);
    if (shard->condition == FP_STALLED)
        load_state(shard); /* it may have finished after its state was read */
}

static void add_pattern(fp_shards *shards, const char *name) {
    fp_buffer escaped = {0}, pattern = {0};
    for (const char *at = name; *at; at++)
        fp_put_format(&escaped, strchr("*?[\\", *at) ? "\\%c" : "%c", *at);
    fp_put_shard_name(&pattern, fp_buffer_string(&escaped), "[0-9][0-9][0-9][0-9][0-9]");
    fp_put_string(&pattern, ".state");
    glob_t found;
    if (glob(fp_buffer_string(&pattern), 0, NULL, &found))
        add_shard(shards, fp_text_of(name));
    else
        for (size_t i = 0; i < found.gl_pathc; i++)
            add_shard(shards, fp_text_of(found.gl_pathv[i]));
    globfree(&found);
    fp_buffer_free(&escaped);
    fp_buffer_free(&pattern);
}

static int compare_shards(const void *left, const void *right) {
    const fp_shard_status *a = left, *b = right;
    if (a->has_state != b->has_state)
        return a->has_state ? -1 : 1;
    if (a->state.shard.number != b->state.shard.number)
        return a->state.shard.number < b->state.shard.number ? -1 : 1;
    return strcmp(a->name, b->name);
}

static void free_shard(fp_shard_status *shard) {
    free(shard->name);
    fp_state_free(&shard->state);
}

static void find_missing(fp_shards *shards) {
    for (size_t i = 0; i < shards->count; i++)
        shards->expected = FP_MAX(shards->expected, shards->at[i].state.shard.count);
    if (!shards->expected) { /* no run was sharded, so each output counts as one */
        shards->expected = (int64_t)shards->count;
        for (size_t i = 0; i < shards->count; i++)
            shards->reported += shards->at[i].condition != FP_MISSING;
        return;
    }
    bool *seen = fp_allocate((size_t)shards->expected, sizeof *seen);
    for (size_t i = 0; i < shards->count; i++)
        if (shards->at[i].state.shard.count == shards->expected)
            seen[shards->at[i].state.shard.number] = true;
    for (int64_t number = 0; number < shards->expected; number++)
        if (!seen[number])
            fp_ints_add(&shards->missing, number);
    shards->reported = shards->expected - (int64_t)shards->missing.count;
    free(seen);
}

void fp_shards_load(fp_shards *shards, char *const *names, size_t count, bool once) {
    for (size_t i = 0; i < count; i++)
        if (strstr(names[i], "{shard}"))
            add_pattern(shards, names[i]);
        else
            add_shard(shards, fp_text_of(names[i]));
    if (shards->count)
        qsort(shards->at, shards->count, sizeof *shards->at, compare_shards);
    size_t kept = 0;
    for (size_t i = 0; i < shards->count; i++)
        if (once && kept && !strcmp(shards->at[kept - 1].name, shards->at[i].name))
            free_shard(&shards->at[i]);
        else
            shards->at[kept++] = shards->at[i];
    shards->count = kept;
    find_missing(shards);
}

void fp_shards_free(fp_shards *shards) {
    for (size_t i = 0; i < shards->count; i++)
        free_shard(&shards->at[i]);
    free(shards->at);
    fp_ints_free(&shards->missing);
}

/* Merging */

static bool check_finished(const fp_shard_status *shard, fp_error *error) {
    fp_text reason = fp_buffer_text(&shard->state.error);
    bool is_done = shard->condition == FP_DONE;
    if (!shard->has_state && reason.size)
        return fp_fatal(error, "%.*s", (int)reason.size, reason.data);
    if (!shard->has_state)
        return fp_fatal(error, "%s is missing%s", shard->name,
                        is_done ? " its state file, so it is no shard that can be checked" : "");
    if (!is_done)
        return fp_fatal(error, "%s is unfinished (%s)", shard->name,
                        fp_condition_name(shard->condition));
    return true;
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
    if (a->common_hash || b->common_hash)
        return a->common_hash == b->common_hash ||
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

static bool check_shards(const fp_shards *shards, const char *output, fp_error *error) {
    for (size_t i = 0; i < shards->count; i++) {
        if (!check_finished(&shards->at[i], error))
            return false;
        if (i && !check_neighbours(&shards->at[i - 1], &shards->at[i], error))
            return false;
    }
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

static bool copy_records(const fp_shard_status *shard, int64_t from, fp_sink *sink,
                         fp_error *error) {
    char block[1 << 16];
    fp_source file = fp_source_of_descriptor(open(shard->name, O_RDONLY | O_CLOEXEC),
                                             shard->state.checkpoint.records.bytes);
    bool ok = true;
    for (size_t got; ok && (got = fp_source_read(&file, from, block, sizeof block));
         from += (int64_t)got)
        ok = fp_sink_write(sink, (fp_text){block, got}, error);
    if (file.descriptor >= 0)
        close(file.descriptor);
    if (ok && from != file.size)
        return fp_fatal(error, "cannot read %s: %s", shard->name,
                        strerror(file.failure ? file.failure : EIO));
    return ok;
}

/* A part that an earlier merge left is overwritten. One that has a state file beside it belongs to
 * an unfinished `sample` or `probe`, and is refused. */
static bool open_merged_output(fp_sink *sink, fp_error *error) {
    if (!fp_check_replaceable(sink, error) || !fp_sink_open(sink, error))
        return false;
    char *state = sink->part ? fp_name_beside(sink->name, ".state") : NULL;
    bool has_work = state && !access(state, F_OK) && lseek(sink->descriptor, 0, SEEK_END) > 0;
    free(state);
    if (has_work)
        return fp_fatal(error, "%s holds the unfinished work of another run", sink->part);
    return fp_sink_cut(sink, 0, error);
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

/* The output's extension matters only for converting to or from Parquet. Shards in a text format
 * otherwise keep their format. */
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
                      : copy_records(shard, i ? shard->state.header_bytes : 0, sink, error);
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
    if (!check_shards(shards, output, error))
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
    char *backup_name = *keeps_old ? fp_name_beside(output, FP_OLD_SUFFIX) : NULL;

    bool is_open = open_merged_output(&sink, error);
    bool ok = is_open && write_all(shards, format, &sink, error);
    ok = ok && fp_sink_sync(&sink, error) && fp_sink_publish(&sink, backup_name, error);
    free(backup_name);
    if (is_open && !ok && sink.part)
        unlink(sink.part);
    fp_sink_free(&sink);
    return ok;
}
