#include "job/journal/shards.h"

#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "job/os/host.h"
#include "lib/util/clock.h"
#include "text/files.h"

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

/* On its own machine, a dead job is known at once by its lock. Other machines may not see locks. */
static bool has_gone_silent(const fp_shard_status *shard) {
    fp_buffer host = {0};
    fp_put_host_name(&host);
    char *part = fp_name_beside(shard->name, ".part");
    bool dead = fp_text_equal(fp_buffer_text(&host), fp_buffer_text(&shard->state.host)) &&
                !fp_part_may_be_locked(part);
    free(part);
    fp_buffer_free(&host);
    return dead || fp_wall_clock() - shard->state.updated > FP_STALLED_SECONDS;
}

static void load_once(fp_shard_status *shard) {
    fp_error error;
    char *path = fp_name_beside(shard->name, ".state");
    fp_state_free(&shard->state);
    shard->has_state = fp_state_load(&shard->state, path, &error);
    free(path);
    if (shard->has_state) {
        fp_phase phase = shard->state.phase;
        shard->condition = phase == FP_PHASE_DONE     ? FP_DONE
                           : phase == FP_PHASE_FAILED ? FP_FAILED
                           : has_gone_silent(shard)   ? FP_STALLED
                                                      : FP_RUNNING;
        return;
    }
    fp_state_free(&shard->state);
    shard->state.total.own = -1;
    /* An output gets its name only when it is whole, and a plain run then removes its state. */
    shard->condition = error.cause != FP_NOT_FOUND             ? FP_FAILED
                       : fp_identity_of(shard->name, -1).inode ? FP_DONE
                                                               : FP_MISSING;
    if (shard->condition == FP_FAILED)
        fp_put_string(&shard->state.error, error.message);
}

static void add(fp_shards *shards, fp_text name) {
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
    load_once(shard);
    if (shard->condition == FP_STALLED)
        load_once(shard); /* it may have finished between the two looks */
}

static void add_pattern(fp_shards *shards, const char *name) {
    fp_buffer escaped = {0}, pattern = {0};
    for (const char *at = name; *at; at++)
        fp_put_format(&escaped, strchr("*?[\\", *at) ? "\\%c" : "%c", *at);
    fp_put_shard_name(&pattern, fp_buffer_string(&escaped), "[0-9][0-9][0-9][0-9][0-9]");
    fp_put_string(&pattern, ".state");
    glob_t found;
    if (glob(fp_buffer_string(&pattern), 0, NULL, &found))
        add(shards, fp_text_of(name));
    else
        for (size_t i = 0; i < found.gl_pathc; i++)
            add(shards, fp_text_of(found.gl_pathv[i]));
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
    if (!shards->expected) { /* plain runs: each stands for itself */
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
            add(shards, fp_text_of(names[i]));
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
