#include "job/supervisor.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>

#include "job/os/signals.h"
#include "lib/remote/secrets.h"
#include "lib/util/clock.h"
#include "text/print.h"

enum { POLL_MILLISECONDS = 50 };

/* Checkpoints start close together, so that a job that is always killed early still advances. */
static const double first_checkpoint_seconds = 0.125, checkpoint_seconds = 2;
static const double report_seconds = 0.1, pace_memory_seconds = 10;

static bool is_drained(const fp_supervisor *s) {
    return s->feed.ended && !s->queue.first && !fp_queue_unbatched_bytes(&s->queue);
}

static void report(fp_supervisor *s, bool requested) {
    fp_state *state = &s->journal.state;
    const fp_tally *finished = &s->pool.finished;
    double now = fp_now(), elapsed = s->pace.at > 0 ? now - s->pace.at : 0,
           kept = exp(-elapsed / pace_memory_seconds);
    s->pace.at = now;
    s->pace.seconds = s->pace.seconds * kept + (s->journal.has_started ? elapsed : 0);
    s->pace.inputs = s->pace.inputs * kept + (double)(finished->inputs - s->pace.tally.inputs);
    s->pace.bytes = s->pace.bytes * kept + (double)(finished->bytes - s->pace.tally.bytes);
    s->pace.tally = *finished;
    state->rate = s->pace.seconds > 0 ? s->pace.inputs / s->pace.seconds : 0;
    state->byte_rate = s->pace.seconds > 0 ? s->pace.bytes / s->pace.seconds : 0;

    fp_job_progress progress = {.tally = s->resumed,
                                .total = state->total.own,
                                .rate = state->rate,
                                .byte_rate = state->byte_rate,
                                .finished = is_drained(s)};
    fp_tally_add(&progress.tally, finished);
    s->job->observer.show_progress(s->job->observer.context, &progress, requested);
}

bool fp_supervisor_heed_signals(void *supervisor) {
    int saved = errno;
    if (fp_progress_requested())
        report(supervisor, true);
    errno = saved;
    return !fp_stop_signal();
}

void fp_supervisor_notify(const fp_supervisor *s, const char *format, ...) {
    fp_buffer line = {0};
    va_list arguments;
    va_start(arguments, format);
    fp_put_note(&line, format, arguments);
    va_end(arguments);
    line.size = fp_remove_secrets(line.data, line.size);
    s->job->observer.show_notes(s->job->observer.context, fp_buffer_text(&line));
    fp_buffer_free(&line);
}

/* A script may mean it, so it is no error. */
static void tell_what_is_replaced(const fp_supervisor *s) {
    const fp_journal *journal = &s->journal;
    if (journal->replaced_shard.count)
        fp_supervisor_notify(s,
                             "%s holds the finished shard %" PRId64 "/%" PRId64
                             ", and this run replaces it; {shard} in -o gives each its own file",
                             journal->records.name, journal->replaced_shard.number,
                             journal->replaced_shard.count);
    if (journal->replaces_rejects)
        fp_supervisor_notify(s,
                             "%s holds the rejects of another run, and this shard replaces them; "
                             "{shard} in --rejects gives each its own file",
                             journal->rejects.name);
}

static void note_workers(fp_supervisor *s) {
    fp_state *state = &s->journal.state;
    state->workers.count = 0;
    for (size_t i = 0; i < s->pool.size; i++)
        *(fp_worker_pace *)FP_APPEND(&state->workers) = s->pool.paces[i];
}

static bool keep_time(fp_supervisor *s, fp_error *error) {
    double now = fp_now();
    bool is_checkpoint_due = now >= s->next_checkpoint;
    /* A checkpoint's rate must include the rows that it counts as done. */
    if (is_checkpoint_due || now - s->pace.at >= report_seconds)
        report(s, false);
    if (!is_checkpoint_due)
        return true;
    s->checkpoint_seconds = fmin(s->checkpoint_seconds * 2, checkpoint_seconds);
    s->next_checkpoint = now + s->checkpoint_seconds;
    note_workers(s);
    return fp_journal_checkpoint(&s->journal, error);
}

static bool blames_storage(const fp_tally *tally) {
    for (int cause = 0; cause < FP_CAUSE_COUNT; cause++)
        if (tally->rejects[cause] && fp_cause_may_be_storage((fp_cause)cause))
            return true;
    return false;
}

/* A lost mount looks just like many missing videos. So no such reject is written until the last
 * good file has been read again, after the failure. */
static bool may_commit(fp_supervisor *s, const fp_batch *batch) {
    const fp_buffer *last_good_file = &batch->results.parts[FP_PART_LAST_GOOD_FILE];
    last_good_file = last_good_file->size ? last_good_file : &s->journal.state.last_good_file;
    if (batch->finished <= s->cleared || !last_good_file->size ||
        !blames_storage(&batch->results.summary.tally))
        return true;
    if (!s->being_checked) {
        s->being_checked = s->queue.finishes;
        fp_pool_check(&s->pool, fp_buffer_text(last_good_file));
    }
    return false;
}

static bool take_check(fp_supervisor *s, fp_error *error) {
    fp_batch *check = &s->pool.check;
    if (!s->being_checked || check->stage != FP_FINISHED)
        return true;
    s->cleared = s->being_checked;
    s->being_checked = 0;
    fp_buffer *fault = &check->results.parts[FP_PART_FATAL];
    return !fault->size ||
           fp_fatal(error, "the mount seems lost: %s was readable, and no longer is (%s)",
                    fp_buffer_string(&check->items), fp_buffer_string(fault));
}

static bool commit_finished(fp_supervisor *s, fp_error *error) {
    const fp_observer *observer = &s->job->observer;
    if (!take_check(s, error))
        return false;
    for (fp_batch *batch;
         (batch = s->queue.first) && batch->stage == FP_FINISHED && may_commit(s, batch);) {
        fp_buffer *parts = batch->results.parts;
        if (!fp_journal_commit(&s->journal, &batch->results, error))
            return false;
        if (parts[FP_PART_NOTES].size)
            observer->show_notes(observer->context, fp_buffer_text(&parts[FP_PART_NOTES]));
        if (parts[FP_PART_FATAL].size)
            return fp_fatal(error, "%s", fp_buffer_string(&parts[FP_PART_FATAL]));
        fp_queue_drop_first(&s->queue);
    }
    return true;
}

static bool take_input(fp_supervisor *s, fp_error *error) {
    fp_feeder_take(&s->feeder, fp_queue_inbox(&s->queue), &s->feed);
    if (s->feed.total.own >= 0)
        s->journal.state.total = s->feed.total;
    if (s->journal.has_started || !s->feed.verified || (s->feed.failed && !s->feed.end.count))
        return true;
    s->checkpoint_seconds = first_checkpoint_seconds;
    s->next_checkpoint = fp_now() + first_checkpoint_seconds;
    if (!fp_journal_start(&s->journal, fp_buffer_text(&s->header), error))
        return false;
    tell_what_is_replaced(s);
    return true;
}

bool fp_supervise(fp_supervisor *s, fp_error *error) {
    s->pace.at = fp_now();
    s->next_checkpoint = INFINITY;
    if (s->job->observer.wants_total || fp_journal_has_state(&s->journal))
        fp_feeder_count(&s->feeder);
    while (!fp_stop_signal()) {
        if (fp_progress_requested()) {
            report(s, true);
            fp_feeder_count(&s->feeder); /* for the next one */
        }
        if (!take_input(s, error) || !keep_time(s, error))
            return false;
        if (is_drained(s)) {
            if (s->feed.failed)
                return fp_fatal(error, "%s", s->feed.error->message);
            note_workers(s);
            report(s, false);
            s->journal.state.outline = s->feed.outline;
            return fp_journal_finish(&s->journal, s->feed.end, error);
        }
        /* Idle workers get new work before the finished work is written. Either may make room for
         * more, so the loop sleeps only after a round in which nothing moved. */
        bool moved = false;
        if (!fp_pool_hand_out(&s->pool, s->feed.ended, &moved, error))
            return false;
        const fp_batch *first = s->queue.first;
        int64_t being_checked = s->being_checked;
        if (!commit_finished(s, error))
            return false;
        moved |= first != s->queue.first || being_checked != s->being_checked;
        if (!fp_pool_wait(&s->pool, moved ? 0 : POLL_MILLISECONDS, error))
            return false;
    }
    return false;
}
