/* The supervisor: sets a job up, runs its main loop, and takes it down. job.h has the model. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "job/feeder.h"
#include "job/job.h"
#include "job/os/process.h"
#include "job/os/signals.h"
#include "job/outputs.h"
#include "job/pool/lister.h"
#include "job/pool/pool.h"
#include "lib/io/file.h"
#include "lib/io/paths.h"
#include "lib/remote/bucket.h"
#include "lib/remote/remote.h"
#include "lib/remote/url.h"
#include "lib/util/clock.h"
#include "lib/util/limits.h"
#include "lib/util/text.h"
#include "table/list.h"
#include "text/buffer.h"
#include "text/numbers.h"

enum { POLL_MILLISECONDS = 50 };

/* The time between checkpoints starts short and doubles, so that a job that is always killed early
 * still advances. */
static const double first_checkpoint_seconds = 0.125, longest_checkpoint_seconds = 2;

static const double progress_seconds = 0.1, rate_memory_seconds = 10;

/* The places in `listers`. The prefetchers work for the feeding thread. */
enum { FEEDING_LISTER, COUNTING_LISTER, FIRST_PREFETCHER };

typedef struct {
    const fp_job *job;
    fp_journal journal;
    fp_buffer header; /* of the output */
    fp_list list;
    fp_feeder feeder;
    fp_feeder_status input; /* the feeder's latest status */
    fp_runner runner;
    fp_queue queue;
    fp_fork_server server;
    fp_pool pool;
    fp_worker_lister listers[FIRST_PREFETCHER + FP_MAX_PREFETCHES];

    fp_tally resumed; /* the work of earlier runs */
    struct {
        double updated_at;
        fp_tally finished;             /* the pool's tally at that time */
        double seconds, inputs, bytes; /* sums in which older work counts for less and less */
    } rate;
    double next_checkpoint, checkpoint_seconds;

    /* Both are batches' finish numbers. The mount was seen to work after the batches up to
     * `mount_good_until` had finished. The check that is under way will raise that number to
     * `mount_check_covers`, which is 0 if there is no check. */
    int64_t mount_good_until, mount_check_covers;
} supervisor;

/* Progress and notes */

static bool is_drained(const supervisor *s) {
    return s->input.ended && !s->queue.first && !fp_queue_unbatched_bytes(&s->queue);
}

static void update_rates(supervisor *s) {
    const fp_tally *finished = &s->pool.finished, *before = &s->rate.finished;
    double now = fp_now();
    double elapsed = s->rate.updated_at > 0 ? now - s->rate.updated_at : 0;
    double decay = exp(-elapsed / rate_memory_seconds);
    s->rate.seconds = s->rate.seconds * decay + (s->journal.has_started ? elapsed : 0);
    s->rate.inputs = s->rate.inputs * decay + (double)(finished->inputs - before->inputs);
    s->rate.bytes = s->rate.bytes * decay + (double)(finished->bytes - before->bytes);
    s->rate.updated_at = now;
    s->rate.finished = *finished;

    fp_state *state = &s->journal.state;
    state->rate = s->rate.seconds > 0 ? s->rate.inputs / s->rate.seconds : 0;
    state->byte_rate = s->rate.seconds > 0 ? s->rate.bytes / s->rate.seconds : 0;
}

static void report_progress(supervisor *s, bool requested) {
    const fp_state *state = &s->journal.state;
    update_rates(s);
    fp_job_progress progress = {.tally = s->resumed,
                                .total = state->total.own,
                                .rate = state->rate,
                                .byte_rate = state->byte_rate,
                                .finished = is_drained(s)};
    fp_tally_add(&progress.tally, &s->pool.finished);
    s->job->observer.show_progress(s->job->observer.context, &progress, requested);
}

/* Two wait hooks for calls that block. Both give up after a signal to stop, and the second also
 * answers SIGUSR1. */

static bool is_not_stopped(void *context) {
    return !fp_stop_signal();
}

static bool handle_signals(void *context) {
    int saved = errno;
    if (fp_progress_requested())
        report_progress(context, true);
    errno = saved;
    return !fp_stop_signal();
}

/* Tells the user something that is not about one input. */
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

/* Replacing another shard's files is no error, since a script may intend it. */
static void notify_of_replaced_files(const supervisor *s) {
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

static void notify_of_how_inputs_were_read(const supervisor *s) {
    const fp_error *of_list = s->list.note, *of_walk = &s->feeder.enumerator.walk.note;
    if (of_walk->message[0])
        notify(s, "%s", of_walk->message);
    if (of_list && of_list->message[0])
        notify(s, "%s: %s", fp_list_name(s->job->layout->inputs), of_list->message);
}

/* The main loop */

/* Takes the feeder's items, and starts the outputs once it has verified the inputs. */
static bool take_input(supervisor *s, fp_error *error) {
    fp_feeder_take(&s->feeder, fp_queue_inbox(&s->queue), &s->input);
    if (s->input.total.own >= 0)
        s->journal.state.total = s->input.total;
    bool failed_at_once = s->input.error && !s->input.end.count;
    if (s->journal.has_started || !s->input.verified || failed_at_once)
        return true;
    s->checkpoint_seconds = first_checkpoint_seconds;
    s->next_checkpoint = fp_now() + first_checkpoint_seconds;
    if (!fp_journal_start(&s->journal, fp_buffer_text(&s->header), error))
        return false;
    notify_of_replaced_files(s);
    return true;
}

static void copy_speeds_to_state(supervisor *s) {
    fp_state *state = &s->journal.state;
    state->workers.count = 0;
    for (size_t i = 0; i < s->pool.size; i++)
        *(fp_worker_speed *)FP_APPEND(&state->workers) = s->pool.speeds[i];
}

/* Reports progress and saves a checkpoint, if they are due. */
static bool run_timers(supervisor *s, fp_error *error) {
    double now = fp_now();
    bool is_checkpoint_due = now >= s->next_checkpoint;
    /* A checkpoint's rate must include the rows that it counts as done. */
    if (is_checkpoint_due || now - s->rate.updated_at >= progress_seconds)
        report_progress(s, false);
    if (!is_checkpoint_due)
        return true;
    s->checkpoint_seconds = fmin(s->checkpoint_seconds * 2, longest_checkpoint_seconds);
    s->next_checkpoint = now + s->checkpoint_seconds;
    copy_speeds_to_state(s);
    return fp_journal_checkpoint(&s->journal, error);
}

static bool has_storage_rejects(const fp_tally *tally) {
    for (int cause = 0; cause < FP_CAUSE_COUNT; cause++)
        if (tally->rejects[cause] && fp_cause_may_be_storage((fp_cause)cause))
            return true;
    return false;
}

/* A lost mount looks just like many missing videos. So a batch with such rejects is held back until
 * the last good file has been read again, after the batch finished. This starts that check. */
static bool must_await_mount_check(supervisor *s, const fp_batch *batch) {
    const fp_buffer *good_file = &batch->results.parts[FP_PART_LAST_GOOD_FILE];
    if (!good_file->size)
        good_file = &s->journal.state.last_good_file;
    if (batch->finish_number <= s->mount_good_until || !good_file->size)
        return false;
    if (!has_storage_rejects(&batch->results.summary.tally))
        return false;
    if (!s->mount_check_covers) {
        s->mount_check_covers = s->queue.finished_count;
        fp_pool_check_mount(&s->pool, fp_buffer_text(good_file));
    }
    return true;
}

static bool take_mount_check(supervisor *s, fp_error *error) {
    fp_batch *check = &s->pool.mount_check;
    if (!s->mount_check_covers || check->stage != FP_BATCH_FINISHED)
        return true;
    s->mount_good_until = s->mount_check_covers;
    s->mount_check_covers = 0;
    fp_buffer *fault = &check->results.parts[FP_PART_FATAL];
    if (!fault->size)
        return true;
    return fp_fatal(error, "the mount seems lost: %s was readable, and no longer is (%s)",
                    fp_buffer_string(&check->items), fp_buffer_string(fault));
}

/* Writes the finished batches at the front of the queue. Sets *advanced if it wrote one, or if a
 * mount check began or ended. */
static bool write_finished_batches(supervisor *s, bool *advanced, fp_error *error) {
    const fp_observer *observer = &s->job->observer;
    int64_t check_before = s->mount_check_covers;
    if (!take_mount_check(s, error))
        return false;
    while (s->queue.first && s->queue.first->stage == FP_BATCH_FINISHED) {
        fp_batch *batch = s->queue.first;
        fp_buffer *parts = batch->results.parts;
        if (must_await_mount_check(s, batch))
            break;
        if (!fp_journal_commit(&s->journal, &batch->results, error))
            return false;
        if (parts[FP_PART_NOTES].size)
            observer->show_notes(observer->context, fp_buffer_text(&parts[FP_PART_NOTES]));
        if (parts[FP_PART_FATAL].size)
            return fp_fatal(error, "%s", fp_buffer_string(&parts[FP_PART_FATAL]));
        fp_queue_drop_first(&s->queue);
        *advanced = true;
    }
    *advanced |= s->mount_check_covers != check_before;
    return true;
}

static bool finish_job(supervisor *s, fp_error *error) {
    if (s->input.error)
        return fp_fatal(error, "%s", s->input.error->message);
    copy_speeds_to_state(s);
    report_progress(s, false);
    s->journal.state.common_hash = s->input.common_hash;
    return fp_journal_finish(&s->journal, s->input.end, error);
}

/* After a signal to stop, it returns false without setting the error. */
static bool run_loop(supervisor *s, fp_error *error) {
    s->rate.updated_at = fp_now();
    s->next_checkpoint = INFINITY;
    if (s->job->observer.wants_total || fp_journal_has_state(&s->journal))
        fp_feeder_count(&s->feeder);
    while (!fp_stop_signal()) {
        if (fp_progress_requested()) {
            report_progress(s, true);
            fp_feeder_count(&s->feeder); /* so that the next report has a total */
        }
        if (!take_input(s, error) || !run_timers(s, error))
            return false;
        if (is_drained(s))
            return finish_job(s, error);
        /* Idle workers get new work before finished work is written. Either step may make room for
         * more, so the loop sleeps only after a round in which neither did anything. */
        bool advanced = false;
        if (!fp_pool_dispatch(&s->pool, s->input.ended, &advanced, error))
            return false;
        if (!write_finished_batches(s, &advanced, error))
            return false;
        if (!fp_pool_wait(&s->pool, advanced ? 0 : POLL_MILLISECONDS, error))
            return false;
    }
    return false;
}

/* Setting up */

/* A worker that reads remote files waits for one reply at a time. At 30 ms a reply, it takes dozens
 * of workers to keep one CPU busy. */
static size_t default_worker_count(const fp_job *job) {
    enum { LEAST_WAITING = 64, WAITING_PER_CPU = 8, MOST_WAITING = 256, EXTRA_DECODERS = 6 };
    const fp_inputs *inputs = job->layout->inputs;
    size_t cpus = (size_t)fp_usable_cpus();
    bool opens_files = job->task->opens_videos || inputs->sidecars.count || inputs->scenes;
    if (!inputs->remote || !opens_files)
        return cpus;
    if (job->task->decodes)
        return 2 * cpus + EXTRA_DECODERS;
    return FP_MAX(cpus, FP_MIN(FP_MAX(WAITING_PER_CPU * cpus, LEAST_WAITING), MOST_WAITING));
}

static size_t worker_count(const fp_job *job) {
    if (job->in_process)
        return 1;
    size_t count = job->jobs ? job->jobs : default_worker_count(job);
    return FP_MIN(count, FP_MAX_JOBS);
}

static bool output_is_standard_error(void) {
    struct stat output, error;
    if (fstat(STDOUT_FILENO, &output) || fstat(STDERR_FILENO, &error))
        return false;
    return output.st_dev == error.st_dev && output.st_ino == error.st_ino;
}

/* Touches no file. Whatever fails afterwards, fp_job_run can take all of this down. */
static void init_supervisor(supervisor *s, const fp_job *job) {
    const fp_inputs *inputs = job->layout->inputs;
    s->job = job;
    if (inputs->remote)
        fp_remote_serve_job(inputs->remote, (fp_heartbeat){.call = is_not_stopped});
    /* If both streams are one, a progress line during a blocked write would split a record. */
    fp_wait_hook wait_hook = {.call = output_is_standard_error() ? is_not_stopped : handle_signals,
                              .context = s};
    fp_journal_init(&s->journal, &job->destination, wait_hook);
    s->runner = (fp_runner){.task = job->task,
                            .reader.parser.layout = job->layout,
                            .reader.opener.root = inputs->root,
                            .reader.opener.remote = inputs->remote,
                            .keeps_rejects = job->destination.rejects};
    s->pool = (fp_pool){.runner = &s->runner,
                        .queue = &s->queue,
                        .size = worker_count(job),
                        .server = job->in_process ? NULL : &s->server,
                        .timeout_seconds = job->timeout_seconds};
}

static bool open_journal(supervisor *s, fp_error *error) {
    fp_journal *journal = &s->journal;
    fp_identity *outputs = s->job->layout->outputs;
    if (!fp_check_outputs(s->job, journal, error))
        return false;
    outputs[0] = fp_identity_of(journal->records.name, STDOUT_FILENO);
    outputs[1] = fp_identity_of(journal->rejects.name, -1);
    outputs[2] = fp_identity_of(journal->backup_name, -1);
    if (!fp_journal_open(journal, error))
        return false;
    s->resumed = journal->state.checkpoint.tally;
    return true;
}

static bool check_remote_root(const fp_inputs *inputs, fp_error *error) {
    fp_url url;
    if (!fp_remote_allows(inputs->remote, inputs->root, &url, error))
        return false;
    if (url.query[0])
        return fp_fatal(error, "a root has no query");
    if (url.scheme != FP_S3)
        return true;
    bool found = true;
    int failure = fp_bucket_has_folder(fp_inputs_access(inputs), inputs->root, &found, error);
    if (failure)
        return failure == EACCES; /* credentials may allow reading objects, but not listing them */
    return found || fp_fatal(error, "no object lies under it");
}

static bool check_local_root(const char *root, fp_error *error) {
    fp_path_status status;
    int failure = fp_stat_path((fp_access){0}, root, &status);
    if (!failure && !status.is_folder)
        failure = ENOTDIR;
    if (!failure)
        return true;
    return fp_fatal(error, "%s",
                    fp_path_is_url(fp_text_of(root)) ? FP_URL_ADVICE : strerror(failure));
}

/* Without this check, a mount that is missing from the start would reject every video. */
static bool check_root(const fp_inputs *inputs, fp_error *error) {
    fp_error fault;
    bool ok = fp_inputs_take_as_url(inputs, inputs->root) ? check_remote_root(inputs, &fault)
                                                          : check_local_root(inputs->root, &fault);
    return ok || fp_fatal(error, "--root %s: %s", inputs->root, fault.message);
}

static bool read_columns(supervisor *s, fp_lister lister, fp_error *error) {
    const fp_task *task = s->job->task;
    fp_layout *layout = s->job->layout;
    fp_wait_hook wait_hook = {.call = handle_signals, .context = s};
    if (layout->inputs->list) {
        s->feeder.list = &s->list;
        if (!fp_list_open(&s->list, layout->inputs, wait_hook, lister.worker, error))
            return false;
        if (!fp_layout_take(layout, &s->list, error))
            return false;
    }
    fp_row_preview preview = {.layout = layout,
                              .list = s->feeder.list,
                              .held = &s->feeder.held,
                              .lister = lister,
                              .wait_hook = wait_hook};
    return !task->begin || task->begin(task->state, &preview, &s->header, error);
}

/* Opens the list, and lets the task prepare. The pool's workers must inherit the columns, so they
 * cannot read them. A Parquet file's are read by a worker with a fork server of its own, which
 * starts only if there is such a file. */
static bool open_inputs(supervisor *s, fp_error *error) {
    const fp_job *job = s->job;
    const fp_inputs *inputs = job->layout->inputs;
    if (job->task->opens_videos && inputs->root && !check_root(inputs, error))
        return false;
    fp_fork_server server = {0};
    fp_worker_lister lister = {.timeout_seconds = job->timeout_seconds,
                               .worker.server = job->in_process ? NULL : &server,
                               .runner = &s->runner};
    bool ok = read_columns(s, fp_worker_lister_calls(&lister), error);
    fp_worker_lister_stop(&lister);
    fp_fork_server_stop(&server);
    return ok;
}

/* The fork server must start before any thread, but after the layout is complete. */
static bool start_workers(supervisor *s, fp_error *error) {
    const fp_inputs *inputs = s->job->layout->inputs;
    fp_pool *pool = &s->pool;
    fp_pool_start(pool);
    if (s->job->task->opens_videos || inputs->sidecars.count)
        s->runner.reader.opener.shared_members = fp_shared_members_map();
    if (!pool->server)
        return true;
    for (size_t i = 0; i < FP_COUNT(s->listers); i++)
        s->listers[i] =
            (fp_worker_lister){.timeout_seconds = pool->timeout_seconds,
                               .worker = {.server = pool->server, .number = pool->size + i}};
    if (inputs->remote)
        s->listers[FEEDING_LISTER].prefetchers = &s->listers[FIRST_PREFETCHER];
    return fp_fork_server_start(pool->server, pool->size + FP_COUNT(s->listers), &s->runner, error);
}

/* The positions' hashes start from this one, so that a job whose input or output columns have
 * changed is not resumed. State files hold the results, so the formula never changes. */
static uint64_t hash_columns(const supervisor *s) {
    const fp_layout *layout = s->job->layout;
    fp_text columns = fp_buffer_text(&layout->header_text), header = fp_buffer_text(&s->header);
    uint64_t seed = XXH3_64bits(header.data, header.size) + layout->labels_are_lists;
    return XXH3_64bits_withSeed(columns.data, columns.size, seed);
}

static bool start_feeder(supervisor *s, fp_error *error) {
    const fp_job *job = s->job;
    const fp_state *state = &s->journal.state;
    fp_feeder *feeder = &s->feeder;
    feeder->layout = job->layout;
    feeder->feeding_lister = fp_worker_lister_calls(&s->listers[FEEDING_LISTER]);
    feeder->counting_lister = fp_worker_lister_calls(&s->listers[COUNTING_LISTER]);
    feeder->shard = job->destination.shard;
    feeder->shard_rule = job->shard_rule;
    feeder->groups_videos = job->task->opens_videos;
    feeder->first_hash = hash_columns(s);
    feeder->resume_after = state->checkpoint.position;
    feeder->expected_list = state->total.list;
    feeder->expects_end = state->checkpoint.complete;
    feeder->needs_existing_path = fp_journal_has_state(&s->journal);
    return fp_feeder_start(feeder, error);
}

static bool start_job(supervisor *s, fp_error *error) {
    return fp_signals_catch(error) && open_journal(s, error) && open_inputs(s, error) &&
           start_workers(s, error) && start_feeder(s, error);
}

/* Taking down */

/* For a run that did not finish: completes the error, and saves the work that can be resumed. */
static void abandon_job(supervisor *s, fp_outcome *outcome, fp_error *error) {
    fp_journal *journal = &s->journal;
    outcome->signal = fp_stop_signal();
    if (outcome->signal)
        fp_error_set(error, FP_FATAL, "stopped by %s", fp_signal_name(outcome->signal));
    else if (journal->records.broken_pipe || journal->rejects.broken_pipe)
        outcome->signal = SIGPIPE;
    error->message[fp_remove_secrets(error->message, strlen(error->message))] = '\0';
    outcome->resumable = fp_journal_abandon(journal, error->message);
}

static void stop_and_free(supervisor *s) {
    fp_layout *layout = s->job->layout;
    if (layout->inputs->remote)
        fp_remote_give_up(layout->inputs->remote);
    fp_journal_close(&s->journal);
    if (!fp_feeder_stop(&s->feeder))
        return; /* the stuck thread may still use all the rest */
    for (size_t i = 0; i < FP_COUNT(s->listers); i++)
        fp_worker_lister_stop(&s->listers[i]);
    fp_fork_server_stop(&s->server);
    if (s->feeder.is_feeding)
        notify_of_how_inputs_were_read(s);
    if (s->feeder.list)
        fp_list_close(&s->list);
    fp_shared_members_unmap(s->runner.reader.opener.shared_members);
    fp_runner_free(&s->runner);
    fp_queue_free(&s->queue);
    fp_buffer_free(&s->header);
    fp_layout_free(layout);
    free(s);
}

bool fp_job_run(const fp_job *job, fp_outcome *outcome, fp_error *error) {
    supervisor *s = fp_allocate(1, sizeof *s);
    const fp_journal *journal = &s->journal;
    init_supervisor(s, job);
    bool ok = start_job(s, error) && run_loop(s, error);
    *outcome = (fp_outcome){.resumed_inputs = s->resumed.inputs,
                            .keeps_old_output = journal->backup_name && !journal->published};
    /* The workers stop first, or they could write new files while the journal cleans up. */
    fp_pool_stop(&s->pool);
    if (!ok)
        abandon_job(s, outcome, error);
    /* Read only now, since abandoning a run on a full disk sets the tally back. */
    outcome->tally = journal->state.checkpoint.tally;
    stop_and_free(s);
    return ok; /* NOLINT(clang-analyzer-unix.Malloc): a stuck thread keeps its memory */
}
