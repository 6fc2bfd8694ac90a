/* Runs a job. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "dataset/input/preview.h"
#include "job/feeder.h"
#include "job/job.h"
#include "job/os/process.h"
#include "job/os/signals.h"
#include "job/outputs.h"
#include "job/pool/lister.h"
#include "job/pool/pool.h"
#include "job/pool/queue.h"
#include "job/pool/worker.h"
#include "lib/io/registry.h"
#include "lib/remote/bucket.h"
#include "lib/remote/remote.h"
#include "lib/remote/secrets.h"
#include "lib/util/clock.h"
#include "lib/util/limits.h"
#include "lib/util/text.h"
#include "table/format.h"
#include "text/buffer.h"
#include "text/files.h"
#include "text/print.h"

typedef struct {
    const fp_job *job;
    fp_journal journal;
    fp_list list;
    fp_feeder feeder;
    fp_feed feed;
    fp_runner runner;
    fp_queue queue;
    fp_fork_server server;
    fp_pool pool;
    /* One for each of the feeder's two threads, and then those that list ahead for the first. */
    fp_archive_lister listers[2 + FP_LISTED_AHEAD];
    fp_buffer header;

    fp_tally resumed;
    struct {
        double at, seconds, inputs, bytes; /* the last three fade with time */
        fp_tally tally;
    } pace;
    double next_checkpoint, checkpoint_seconds;
    /* Batches that finished up to `cleared` may blame their files; a check may raise it. */
    int64_t cleared, being_checked;
} supervisor;

enum { POLL_MILLISECONDS = 50 };

/* Checkpoints start close together, so that a job that is always killed early still advances. */
static const double first_checkpoint_seconds = 0.125, checkpoint_seconds = 2;
static const double report_seconds = 0.1, pace_memory_seconds = 10;

static bool is_drained(const supervisor *s) {
    return s->feed.ended && !s->queue.first && !fp_queue_unbatched_bytes(&s->queue);
}

static void report(supervisor *s, bool requested) {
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

static bool heed_signals(void *context) {
    int saved = errno;
    if (fp_progress_requested())
        report(context, true);
    errno = saved;
    return !fp_stop_signal();
}

__attribute__((format(printf, 2, 3))) static void notify(const supervisor *s, const char *format,
                                                         ...) {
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
static void tell_what_is_replaced(const supervisor *s) {
    const fp_journal *journal = &s->journal;
    if (journal->replaced_shard.count)
        notify(s,
               "%s holds the finished shard %" PRId64 "/%" PRId64
               ", and this run replaces it; {shard} in -o gives each its own file",
               journal->records.name, journal->replaced_shard.number,
               journal->replaced_shard.count);
    if (journal->replaces_rejects)
        notify(s,
               "%s holds the rejects of another run, and this shard replaces them; "
               "{shard} in --rejects gives each its own file",
               journal->rejects.name);
}

static void note_workers(supervisor *s) {
    fp_state *state = &s->journal.state;
    state->workers.count = 0;
    for (size_t i = 0; i < s->pool.size; i++)
        *(fp_worker_pace *)FP_APPEND(&state->workers) = s->pool.paces[i];
}

static bool keep_time(supervisor *s, fp_error *error) {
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
static bool may_commit(supervisor *s, const fp_batch *batch) {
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

static bool take_check(supervisor *s, fp_error *error) {
    fp_batch *check = &s->pool.check;
    if (!s->being_checked || check->stage != FP_BATCH_FINISHED)
        return true;
    s->cleared = s->being_checked;
    s->being_checked = 0;
    fp_buffer *fault = &check->results.parts[FP_PART_FATAL];
    return !fault->size ||
           fp_fatal(error, "the mount seems lost: %s was readable, and no longer is (%s)",
                    fp_buffer_string(&check->items), fp_buffer_string(fault));
}

static bool commit_finished(supervisor *s, fp_error *error) {
    const fp_observer *observer = &s->job->observer;
    if (!take_check(s, error))
        return false;
    for (fp_batch *batch;
         (batch = s->queue.first) && batch->stage == FP_BATCH_FINISHED && may_commit(s, batch);) {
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

static bool take_input(supervisor *s, fp_error *error) {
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

static bool supervise(supervisor *s, fp_error *error) {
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

/* Keys that may read objects need not have the right to list them. */
static bool check_remote_root(const fp_inputs *inputs, fp_error *error) {
    fp_url url;
    fp_error fault;
    bool found = true, ok = fp_remote_allows(inputs->remote, inputs->root, &url, &fault);
    if (ok && url.query[0])
        ok = fp_fatal(&fault, "a root has no query");
    if (ok && url.scheme == FP_S3) {
        int failure = fp_bucket_has_folder(fp_inputs_access(inputs), inputs->root, &found, &fault);
        ok = failure == EACCES ||
             (!failure && (found || fp_fatal(&fault, "no object lies under it")));
    }
    return ok || fp_fatal(error, "--root %s: %s", inputs->root, fault.message);
}

/* A mount that is missing from the start would otherwise reject every video. */
static bool check_root(const fp_inputs *inputs, fp_error *error) {
    const char *root = inputs->root;
    if (fp_inputs_take_as_url(inputs, root))
        return check_remote_root(inputs, error);
    fp_path_status status;
    int failure = fp_look_up((fp_access){0}, root, &status);
    if (!failure && !status.is_folder)
        failure = ENOTDIR;
    return !failure ||
           fp_fatal(error, "--root %s: %s", root,
                    fp_path_is_url(fp_text_of(root)) ? FP_URL_ADVICE : strerror(failure));
}

static bool read_columns(supervisor *s, fp_waiter waiter, fp_lister lister, fp_error *error) {
    const fp_job *job = s->job;
    fp_layout *layout = job->layout;
    fp_feeder *feeder = &s->feeder;
    if (job->task->opens_videos && layout->inputs->root && !check_root(layout->inputs, error))
        return false;
    feeder->list = layout->inputs->list ? &s->list : NULL;
    if (feeder->list && (!fp_list_open(&s->list, layout->inputs, waiter, lister.parquet, error) ||
                         !fp_layout_take(layout, &s->list, error)))
        return false;
    fp_preview preview = {.layout = layout,
                          .list = feeder->list,
                          .held = &feeder->held,
                          .lister = lister,
                          .waiter = waiter};
    return !job->task->begin || job->task->begin(job->task->state, &preview, &s->header, error);
}

/* The pool's workers must inherit the columns, so Parquet's are read by a worker that comes first,
 * and is forked only if there is such a file. */
static bool read_columns_safely(supervisor *s, fp_waiter waiter, fp_error *error) {
    fp_fork_server server = {0};
    fp_archive_lister lister = {.timeout_seconds = s->job->timeout_seconds,
                                .worker.server = s->job->in_process ? NULL : &server,
                                .remote = s->job->layout->inputs->remote,
                                .runner = &s->runner};
    bool ok = read_columns(s, waiter, fp_archive_lister_calls(&lister), error);
    fp_archive_lister_stop(&lister);
    fp_fork_server_stop(&server);
    return ok;
}

static bool open_inputs(supervisor *s, fp_waiter waiter, fp_error *error) {
    const fp_job *job = s->job;
    fp_layout *layout = job->layout;
    fp_feeder *feeder = &s->feeder;
    if (!read_columns_safely(s, waiter, error))
        return false;
    const fp_state *state = &s->journal.state;
    fp_text columns = fp_buffer_text(&layout->header_text), header = fp_buffer_text(&s->header);
    feeder->layout = layout;
    feeder->shard = job->destination.shard;
    feeder->shard_rule = job->shard_rule;
    feeder->groups_videos = job->task->opens_videos;
    feeder->first_hash =
        XXH3_64bits_withSeed(columns.data, columns.size,
                             XXH3_64bits(header.data, header.size) + layout->labels_are_lists);
    feeder->needs_existing_path = fp_journal_has_state(&s->journal);
    feeder->resume_after = state->checkpoint.position;
    feeder->expected_list = state->total.list;
    feeder->expects_end = state->checkpoint.complete;
    return true;
}

/* There, a progress line during a blocked write would land in the middle of a record. */
static bool shares_standard_error(void) {
    struct stat output, error;
    return !fstat(STDOUT_FILENO, &output) && !fstat(STDERR_FILENO, &error) &&
           output.st_dev == error.st_dev && output.st_ino == error.st_ino;
}

static bool is_not_stopped(void *context) {
    return !fp_stop_signal();
}

/* The fork server comes before any thread, and after the layout that its workers inherit. */
static bool start_workers(supervisor *s, fp_error *error) {
    fp_pool *pool = &s->pool;
    fp_pool_start(pool);
    if (s->job->task->opens_videos || s->job->layout->inputs->sidecars.count)
        s->runner.reader.opener.directory = fp_directory_map();
    for (size_t i = 0; i < FP_COUNT(s->listers); i++)
        s->listers[i] =
            (fp_archive_lister){.timeout_seconds = pool->timeout_seconds,
                                .remote = s->job->layout->inputs->remote,
                                .worker = {.server = pool->server, .number = pool->size + i}};
    if (pool->server && s->job->layout->inputs->remote)
        s->listers[0].ahead = &s->listers[2];
    s->feeder.feeding_lister = fp_archive_lister_calls(&s->listers[0]);
    s->feeder.counting_lister = fp_archive_lister_calls(&s->listers[1]);
    size_t workers = pool->size + FP_COUNT(s->listers);
    return !pool->server ||
           fp_fork_server_start(pool->server, workers * FP_VITALS_A_WORKER, &s->runner, error);
}

/* A worker waits for one reply at a time, so at 30 ms it takes dozens to keep one CPU busy. */
static size_t usual_jobs(const fp_job *job) {
    enum { LEAST_WAITING = 64, WAITING_A_CPU = 8, MOST_WAITING = 256, EXTRA_DECODERS = 6 };
    const fp_inputs *inputs = job->layout->inputs;
    size_t cpus = (size_t)fp_usable_cpus();
    if (!inputs->remote || !(job->task->opens_videos || inputs->sidecars.count || inputs->scenes))
        return cpus;
    if (job->task->decodes)
        return 2 * cpus + EXTRA_DECODERS;
    return FP_MAX(cpus, FP_MIN(FP_MAX(WAITING_A_CPU * cpus, LEAST_WAITING), MOST_WAITING));
}

static bool run(supervisor *s, fp_error *error) {
    const fp_job *job = s->job;
    fp_waiter waiter = {heed_signals, s};
    fp_remote *remote = job->layout->inputs->remote;
    size_t jobs = job->in_process ? 1 : job->jobs ? job->jobs : usual_jobs(job);
    if (remote)
        fp_remote_serve_job(remote, (fp_heartbeat){.call = is_not_stopped});
    fp_journal_init(&s->journal, &job->destination,
                    shares_standard_error() ? (fp_waiter){is_not_stopped, NULL} : waiter);
    s->runner = (fp_runner){.task = job->task,
                            .reader.parser.layout = job->layout,
                            .reader.opener.root = job->layout->inputs->root,
                            .reader.opener.remote = remote,
                            .keeps_rejects = job->destination.rejects};
    s->pool = (fp_pool){
        .runner = &s->runner,
        .queue = &s->queue,
        .size = FP_MIN(jobs, FP_MAX_JOBS),
        .server = job->in_process ? NULL : &s->server,
        .timeout_seconds = job->timeout_seconds,
        .wake_descriptor = fp_signals_catch(),
    };
    if (s->pool.wake_descriptor < 0)
        return fp_fatal(error, "cannot make an eventfd: %s", strerror(errno));
    if (!fp_check_outputs(job, &s->journal, error))
        return false;
    job->layout->outputs[0] = fp_identity_of(s->journal.records.name, STDOUT_FILENO);
    job->layout->outputs[1] = fp_identity_of(s->journal.rejects.name, -1);
    job->layout->outputs[2] = fp_identity_of(s->journal.old_name, -1);
    if (!fp_journal_open(&s->journal, error))
        return false;
    s->resumed = s->journal.state.checkpoint.tally;
    if (!open_inputs(s, waiter, error) || !start_workers(s, error))
        return false;
    return fp_feeder_start(&s->feeder, error) && supervise(s, error);
}

static void tell_how_inputs_were_read(const supervisor *s) {
    const fp_error *of_list = s->list.note, *of_walk = &s->feeder.enumerator.walk.note;
    if (of_walk->message[0])
        notify(s, "%s", of_walk->message);
    if (of_list && of_list->message[0])
        notify(s, "%s: %s", fp_list_name(s->job->layout->inputs), of_list->message);
}

bool fp_job_run(const fp_job *job, fp_outcome *outcome, fp_error *error) {
    supervisor *s = fp_allocate(1, sizeof *s);
    s->job = job;
    bool ok = run(s, error);
    fp_journal *journal = &s->journal;
    *outcome = (fp_outcome){.resumed_inputs = s->resumed.inputs,
                            .keeps_old_output = journal->old_name && !journal->published};
    if (!ok) {
        outcome->signal = fp_stop_signal();
        if (outcome->signal)
            fp_error_set(error, FP_FATAL, "stopped by %s", fp_signal_name(outcome->signal));
        else if (journal->records.broken_pipe || journal->rejects.broken_pipe)
            outcome->signal = SIGPIPE;
        error->message[fp_remove_secrets(error->message, strlen(error->message))] = '\0';
        outcome->resumable = fp_journal_abandon(journal, error->message);
    }
    /* Read last: abandoning a run on a full disk sets the tally back. */
    outcome->tally = journal->state.checkpoint.tally;
    if (job->layout->inputs->remote)
        fp_remote_give_up(job->layout->inputs->remote);
    fp_pool_stop(&s->pool);
    fp_journal_close(journal);
    if (!fp_feeder_stop(&s->feeder))
        return ok; /* NOLINT(clang-analyzer-unix.Malloc): the stuck thread keeps its memory */
    for (size_t i = 0; i < FP_COUNT(s->listers); i++)
        fp_archive_lister_stop(&s->listers[i]);
    fp_fork_server_stop(&s->server);
    if (s->feeder.is_feeding)
        tell_how_inputs_were_read(s);
    if (s->feeder.list)
        fp_list_close(&s->list);
    fp_directory_unmap(s->runner.reader.opener.directory);
    fp_runner_free(&s->runner);
    fp_queue_free(&s->queue);
    fp_buffer_free(&s->header);
    fp_layout_free(job->layout);
    free(s);
    return ok;
}
