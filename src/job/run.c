#include "job/run.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "dataset/input/preview.h"
#include "job/os/cpus.h"
#include "job/os/signals.h"
#include "job/outputs.h"
#include "job/supervisor.h"
#include "lib/io/registry.h"
#include "lib/remote/bucket.h"
#include "lib/remote/remote.h"
#include "lib/remote/secrets.h"
#include "lib/util/limits.h"
#include "lib/util/path.h"
#include "text/files.h"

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

static bool read_columns(fp_supervisor *s, fp_waiter waiter, fp_lister lister, fp_error *error) {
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
static bool read_columns_safely(fp_supervisor *s, fp_waiter waiter, fp_error *error) {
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

static bool open_inputs(fp_supervisor *s, fp_waiter waiter, fp_error *error) {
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
static bool start_workers(fp_supervisor *s, fp_error *error) {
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

static bool run(fp_supervisor *s, fp_error *error) {
    const fp_job *job = s->job;
    fp_waiter waiter = {fp_supervisor_heed_signals, s};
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
    return fp_feeder_start(&s->feeder, error) && fp_supervise(s, error);
}

static void tell_how_inputs_were_read(const fp_supervisor *s) {
    const fp_error *of_list = s->list.note, *of_walk = &s->feeder.enumerator.walk.note;
    if (of_walk->message[0])
        fp_supervisor_notify(s, "%s", of_walk->message);
    if (of_list && of_list->message[0])
        fp_supervisor_notify(s, "%s: %s", fp_list_name(s->job->layout->inputs), of_list->message);
}

bool fp_job_run(const fp_job *job, fp_outcome *outcome, fp_error *error) {
    fp_supervisor *s = fp_allocate(1, sizeof *s);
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
