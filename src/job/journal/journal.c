#include "job/journal/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "job/journal/sink.h"
#include "job/journal/state.h"
#include "job/os/process.h"
#include "lib/io/file.h"
#include "lib/util/clock.h"
#include "text/buffer.h"

void fp_journal_init(fp_journal *journal, const fp_destination *destination,
                     fp_wait_hook wait_hook) {
    *journal = (fp_journal){
        .destination = destination,
        .spool.descriptor = -1,
        .tars = {.folder = destination->tar_folder,
                 .shard = destination->shard,
                 .most_bytes = destination->tar_bytes},
        .state_writer.sinks = {&journal->records, &journal->rejects, &journal->tars.sink}};
    fp_sink_init(&journal->records, destination->output, true);
    fp_sink_init(&journal->rejects, destination->rejects, fp_journal_has_state(journal));
    journal->records.wait_hook = journal->rejects.wait_hook = wait_hook;
    if (fp_journal_has_state(journal)) {
        journal->state_writer.path = fp_name_beside(destination->output, ".state");
        journal->state_writer.temporary = fp_name_beside(destination->output, ".state.tmp");
    }
}

/* Whether the state file stays after the run has finished. */
static bool keeps_state(const fp_journal *journal) {
    return journal->destination->resume || journal->destination->shard.count;
}

static bool converts(const fp_journal *journal) {
    return journal->destination->format && journal->destination->format->convert;
}

static fp_sink *sink_for_lines(fp_journal *journal) {
    return journal->spool.name ? &journal->spool : &journal->records;
}

static int64_t size_of_part(const fp_sink *sink) {
    return sink->part && sink->descriptor >= 0 ? lseek(sink->descriptor, 0, SEEK_END) : 0;
}

static void drop_rejects(fp_journal *journal) {
    fp_sink_free(&journal->rejects);
    fp_sink_init(&journal->rejects, NULL, false);
}

/* What an earlier run has left */

static bool same_shard(fp_shard a, fp_shard b) {
    return a.number == b.number && a.count == b.count;
}

static bool check_same_job(const fp_journal *journal, fp_error *error) {
    const fp_state *state = &journal->state;
    const fp_destination *now = journal->destination;
    if (!same_shard(state->shard, now->shard))
        return fp_fatal(error, "the settings differ: --shard was %" PRId64 "/%" PRId64,
                        state->shard.number, FP_MAX(state->shard.count, 1));
    if (state->keeps_rejects != (journal->rejects.part != NULL))
        return fp_fatal(error, "the settings differ: --rejects was %s",
                        state->keeps_rejects ? "given" : "not given");
    return fp_settings_match(&state->settings, &now->settings, error);
}

/* Checks that the part starts with `extent`. If the run was complete, the output may have its final
 * name already: then that file must be `final`, and *published is set. */
static bool check_output(fp_sink *sink, fp_extent extent, fp_extent final, bool complete,
                         bool *published, fp_error *error) {
    *published = false;
    if (!sink->part)
        return true;
    bool may_be_published = complete && !size_of_part(sink);
    if (may_be_published) {
        int descriptor = open(sink->name, O_RDONLY | O_CLOEXEC);
        *published = fp_sink_verify(sink, descriptor, final, true);
        if (descriptor >= 0)
            close(descriptor);
    }
    if (*published || fp_sink_verify(sink, sink->descriptor, extent, false))
        return true;
    return fp_fatal(error, "%s is missing, cut short or changed",
                    may_be_published ? sink->name : sink->part);
}

static bool check_resumable(fp_journal *journal, fp_error *error) {
    const fp_checkpoint *point = &journal->state.checkpoint;
    bool rejects_published;
    if (!check_same_job(journal, error))
        return false;
    if (!check_output(&journal->records, point->records, fp_state_output(&journal->state),
                      point->complete, &journal->published, error))
        return false;
    if (!check_output(&journal->rejects, point->rejects, point->rejects, point->complete,
                      &rejects_published, error))
        return false;
    if (rejects_published) {
        unlink(journal->rejects.part);
        drop_rejects(journal);
    }
    return true;
}

static void start_afresh(fp_journal *journal) {
    const fp_destination *destination = journal->destination;
    fp_state *state = &journal->state;
    fp_state_free(state);
    *state = (fp_state){
        .shard = destination->shard, .keeps_rejects = journal->rejects.part, .total.own = -1};
    state->checkpoint.records = fp_sink_extent(&journal->records);
    state->checkpoint.rejects = fp_sink_extent(&journal->rejects);
    fp_put_text(&state->settings, fp_buffer_text(&destination->settings));
}

static bool holds_anything(const fp_sink *sink) {
    struct stat status;
    return size_of_part(sink) > 0 ||
           (sink->name && !stat(sink->name, &status) && S_ISREG(status.st_mode) && status.st_size);
}

/* `earlier` is the state that was found, or NULL. */
static void find_what_is_replaced(fp_journal *journal, const fp_state *earlier) {
    fp_shard shard = journal->destination->shard;
    bool is_rerun = earlier && same_shard(earlier->shard, shard);
    if (earlier && !is_rerun && earlier->phase == FP_PHASE_DONE && earlier->shard.count > 1 &&
        !access(journal->records.name, F_OK))
        journal->replaced_shard = earlier->shard;
    journal->replaces_rejects = shard.count > 1 && !is_rerun &&
                                !journal->destination->rejects_name_shard &&
                                holds_anything(&journal->rejects);
}

static bool resume_or_start_afresh(fp_journal *journal, fp_error *error) {
    fp_state *state = &journal->state;
    const fp_sink *records = &journal->records;
    bool resume = journal->destination->resume;
    bool found = fp_state_load(state, journal->state_writer.path, error);
    if (!found && error->cause != FP_NOT_FOUND)
        return false;
    if (found && !records->is_locked && state->phase == FP_PHASE_RUNNING &&
        fp_wall_clock() - state->updated < FP_STALLED_SECONDS)
        return fp_fatal(error,
                        "another run may be writing %s: the file system has no locks, and the "
                        "state is under %d seconds old",
                        records->name, FP_STALLED_SECONDS);

    bool finished = found && state->phase == FP_PHASE_DONE;
    bool has_work = state->checkpoint.position.count || size_of_part(records) > state->header_bytes;
    bool output_removed = finished && access(records->name, F_OK) && errno == ENOENT;
    bool is_stale = finished && journal->destination->refreshes;
    if (resume && found && has_work && !output_removed && !is_stale)
        return check_resumable(journal, error) || fp_fail_in(error, "cannot resume");
    if (!resume && has_work && !finished)
        return fp_fatal(error, "%s holds unfinished work, which --resume goes on with",
                        records->part);
    /* If a refresh fails, the state must no longer say that the output is done. */
    bool outdates_state = is_stale && same_shard(state->shard, journal->destination->shard);
    journal->may_write = outdates_state || (!finished && !has_work);
    find_what_is_replaced(journal, found ? state : NULL);
    start_afresh(journal);
    return true;
}

bool fp_journal_open(fp_journal *journal, fp_error *error) {
    if (!fp_journal_has_state(journal)) {
        start_afresh(journal);
        if (journal->destination->resume)
            return fp_fatal(error, "--resume needs -o with a regular file");
        find_what_is_replaced(journal, NULL);
        if (converts(journal) && !fp_spool_open(&journal->spool, &journal->records, error))
            return false;
        return fp_sink_open(&journal->records, error);
    }
    if (!fp_sink_open(&journal->records, error))
        return false;
    if (journal->rejects.part && !fp_sink_open(&journal->rejects, error))
        return false;
    if (resume_or_start_afresh(journal, error))
        return true;
    fp_error cause = *error;
    return fp_fatal(error, "%s; to start over, remove %s and %s", cause.message,
                    journal->records.part, journal->state_writer.path);
}

/* Writing */

static void update_state(fp_journal *journal, fp_phase phase, const char *reason) {
    fp_state *state = &journal->state;
    state->phase = phase;
    state->pid = getpid();
    state->updated = fp_wall_clock();
    state->host.size = 0;
    fp_put_host_name(&state->host);
    fp_buffer_set(&state->error, fp_text_of(reason));
}

static bool save_state(fp_journal *journal, fp_phase phase, const char *reason, fp_error *error) {
    update_state(journal, phase, reason);
    return fp_state_writer_save(&journal->state_writer, &journal->state, error);
}

static bool start_saving_state(fp_journal *journal, fp_error *error) {
    update_state(journal, FP_PHASE_RUNNING, "");
    return fp_state_writer_start(&journal->state_writer, &journal->state, error);
}

static bool writes_rejects(const fp_journal *journal) {
    return journal->rejects.descriptor >= 0;
}

/* An earlier run may have been killed between a checkpoint and the renaming of its tars. */
static bool start_tars(fp_journal *journal, fp_error *error) {
    if (!fp_tars_start(&journal->tars, journal->state.checkpoint.tars, error))
        return false;
    return fp_tars_publish(&journal->tars, error);
}

bool fp_journal_start(fp_journal *journal, fp_text header, fp_error *error) {
    fp_state *state = &journal->state;
    fp_checkpoint *point = &state->checkpoint;
    if (journal->tars.folder && !start_tars(journal, error))
        return false;
    if (point->complete) {
        journal->has_started = true;
        return true;
    }
    if (journal->destination->rejects && !writes_rejects(journal) &&
        !fp_sink_open(&journal->rejects, error))
        return false;
    journal->has_started = journal->may_write = true;
    /* The state is saved before the parts change, so that it never describes another run's. */
    if (fp_journal_has_state(journal) && !save_state(journal, FP_PHASE_RUNNING, "", error))
        return false;
    if (!fp_sink_cut(&journal->records, point->records.bytes, error) ||
        !fp_sink_cut(&journal->rejects, point->rejects.bytes, error))
        return false;
    if (point->records.bytes)
        return true;
    if (!fp_sink_write(sink_for_lines(journal), header, error))
        return false;
    point->records = fp_sink_extent(&journal->records);
    state->header_bytes = point->records.bytes;
    return true;
}

/* Replaces *records with those that name the members. */
static bool add_to_tars(fp_journal *journal, fp_text *records, fp_error *error) {
    /* The writer syncs the current tar, which may be closed now. */
    if (!fp_state_writer_wait(&journal->state_writer, error))
        return false;
    return fp_tars_add(&journal->tars, records, journal->state.checkpoint.tally.records, error);
}

static bool publish_tars(fp_journal *journal, fp_error *error) {
    if (!fp_tars_await_names(&journal->tars))
        return true;
    if (fp_journal_has_state(journal) && !save_state(journal, FP_PHASE_RUNNING, "", error))
        return false;
    return fp_tars_publish(&journal->tars, error);
}

bool fp_journal_commit(fp_journal *journal, const fp_results *results, fp_error *error) {
    const fp_buffer *parts = results->parts;
    fp_text records = fp_buffer_text(&parts[FP_PART_RECORDS]);
    if (journal->tars.folder && !add_to_tars(journal, &records, error))
        return false;
    if (!fp_sink_write(sink_for_lines(journal), records, error))
        return false;
    if (writes_rejects(journal) &&
        !fp_sink_write(&journal->rejects, fp_buffer_text(&parts[FP_PART_REJECTS]), error))
        return false;
    fp_checkpoint *point = &journal->state.checkpoint;
    if (results->summary.tally.inputs)
        point->position = results->summary.position;
    point->records = fp_sink_extent(&journal->records);
    point->rejects = fp_sink_extent(&journal->rejects);
    point->tars = fp_tars_position(&journal->tars);
    fp_tally_add(&point->tally, &results->summary.tally);
    if (parts[FP_PART_LAST_GOOD_FILE].size)
        fp_buffer_set(&journal->state.last_good_file,
                      fp_buffer_text(&parts[FP_PART_LAST_GOOD_FILE]));
    return publish_tars(journal, error);
}

bool fp_journal_checkpoint(fp_journal *journal, fp_error *error) {
    if (!fp_journal_has_state(journal) || !journal->has_started)
        return true;
    return journal->state.checkpoint.complete || start_saving_state(journal, error);
}

/* Finishing */

/* Lets a signal stop a long conversion, and keeps `status` from calling the run stalled. */
static bool conversion_heartbeat(void *context) {
    enum { SECONDS_BETWEEN_SAVES = 2 };
    fp_journal *journal = context;
    const fp_wait_hook *wait_hook = &journal->records.wait_hook;
    fp_error ignored; /* the save after the conversion will report it */
    if (fp_journal_has_state(journal) &&
        fp_wall_clock() - journal->state.updated > SECONDS_BETWEEN_SAVES)
        start_saving_state(journal, &ignored);
    return !wait_hook->call || wait_hook->call(wait_hook->context);
}

static bool convert(fp_journal *journal, fp_sink *output, fp_error *error) {
    return fp_convert_lines(journal->destination->format, sink_for_lines(journal),
                            (fp_heartbeat){.call = conversion_heartbeat, .context = journal},
                            output, error);
}

static bool remove_file(const char *path, fp_error *error) {
    return !unlink(path) || fp_fatal(error, "cannot remove %s: %s", path, strerror(errno));
}

/* The state records the converted file before that gets its name, and the part is removed last. So
 * wherever a kill interrupts this, a resumed run finds one of the two files complete. */
static bool convert_part(fp_journal *journal, fp_sink *output, fp_error *error) {
    if (!fp_sink_open(output, error) || !fp_sink_cut(output, 0, error))
        return false;
    if (!convert(journal, output, error) || !fp_sink_sync(output, error))
        return false;
    journal->state.converted = fp_sink_extent(output);
    if (!save_state(journal, FP_PHASE_RUNNING, "", error))
        return false;
    if (!fp_sink_publish(output, journal->backup_name, error))
        return false;
    return remove_file(journal->records.part, error);
}

static bool publish_records(fp_journal *journal, fp_error *error) {
    fp_sink *records = &journal->records;
    if (!converts(journal))
        return fp_sink_publish(records, journal->backup_name, error);
    if (!records->part)
        return convert(journal, records, error) && fp_sink_publish(records, NULL, error);
    fp_sink output;
    fp_sink_init_converted(&output, records);
    bool ok = convert_part(journal, &output, error);
    if (!ok)
        unlink(output.part);
    fp_sink_free(&output);
    return ok;
}

/* A lost mount or a wrong --root makes every input fail. That must not replace a good catalog with
 * an empty one. */
static bool would_lose_output(const fp_journal *journal) {
    const fp_checkpoint *point = &journal->state.checkpoint;
    if (!fp_journal_has_state(journal) || point->complete || point->tally.records)
        return false;
    if (journal->destination->lists_failures)
        return false;
    if (!journal->backup_name && !fp_tally_failures(&point->tally))
        return false;
    return fp_holds_records(journal->records.name, journal->state.header_bytes);
}

/* Always fails. The rejects are published, since they explain why. Nothing is left to resume. */
static bool keep_earlier_output(fp_journal *journal, fp_error *error) {
    if (!fp_state_writer_wait(&journal->state_writer, error))
        return false;
    if (writes_rejects(journal) && !fp_sink_publish(&journal->rejects, NULL, error))
        return false;
    drop_rejects(journal);
    journal->state.checkpoint.position = (fp_position){0};
    return fp_fatal(error, FP_NO_RECORD, journal->records.name);
}

static bool finish_tars(fp_journal *journal, fp_error *error) {
    if (!fp_state_writer_wait(&journal->state_writer, error))
        return false;
    if (!fp_tars_finish(&journal->tars, error))
        return false;
    journal->state.checkpoint.tars = fp_tars_position(&journal->tars);
    return true;
}

bool fp_journal_finish(fp_journal *journal, fp_position end, fp_error *error) {
    if (would_lose_output(journal))
        return keep_earlier_output(journal, error);
    if (journal->tars.folder && !finish_tars(journal, error))
        return false;
    fp_state *state = &journal->state;
    fp_state_writer *writer = &journal->state_writer;
    bool staged = fp_journal_has_state(journal), was_done = state->phase == FP_PHASE_DONE;
    state->total.own = state->checkpoint.tally.inputs;
    if (staged && !state->checkpoint.complete) {
        if (!fp_state_writer_wait(writer, error))
            return false;
        state->checkpoint.position = end;
        state->checkpoint.complete = true;
        if (!save_state(journal, FP_PHASE_RUNNING, "", error))
            return false;
    }
    if (!fp_tars_publish(&journal->tars, error))
        return false;
    if (writes_rejects(journal) && !fp_sink_publish(&journal->rejects, NULL, error))
        return false;
    if (!journal->published && !publish_records(journal, error))
        return false;
    if (!staged || was_done)
        return true;
    if (keeps_state(journal))
        return save_state(journal, FP_PHASE_DONE, "", error);
    return remove_file(writer->path, error);
}

/* Gives up the work since the last saved checkpoint, or all work if there is none. On a full disk,
 * that may make room for the state. After a failed sync, the work cannot be trusted anyway. */
static void revert_to_saved_state(fp_journal *journal, const char *reason) {
    fp_state saved = {0};
    fp_error ignored;
    if (fp_state_load(&saved, journal->state_writer.path, &ignored)) {
        fp_state_free(&journal->state);
        journal->state = saved;
        if (fp_sink_cut(&journal->records, saved.checkpoint.records.bytes, &ignored) &&
            fp_sink_cut(&journal->rejects, saved.checkpoint.rejects.bytes, &ignored))
            save_state(journal, FP_PHASE_FAILED, reason, &ignored);
    } else {
        fp_state_free(&saved);
        journal->state.checkpoint = (fp_checkpoint){0};
    }
}

bool fp_journal_abandon(fp_journal *journal, const char *reason) {
    fp_state_writer *writer = &journal->state_writer;
    fp_error ignored;
    if (!fp_journal_has_state(journal))
        fp_tars_discard(&journal->tars);
    if (!fp_journal_has_state(journal) || !journal->may_write)
        return false;
    bool has_work = journal->state.checkpoint.position.count;
    bool synced = fp_state_writer_wait(writer, &ignored);
    if (!has_work && journal->has_started) {
        fp_sink_cut(&journal->records, 0, &ignored);
        fp_sink_cut(&journal->rejects, 0, &ignored);
        fp_tars_discard(&journal->tars);
        start_afresh(journal);
    }
    if (!has_work && !keeps_state(journal))
        unlink(writer->path);
    else if (!synced || !save_state(journal, FP_PHASE_FAILED, reason, &ignored))
        revert_to_saved_state(journal, reason);
    return journal->state.checkpoint.position.count;
}

/* Removes an empty part, unless the file of that name now belongs to another run. */
static void close_sink(fp_sink *sink) {
    if (sink->part && sink->descriptor >= 0 && !size_of_part(sink) &&
        fp_same_file(fp_identity_of(NULL, sink->descriptor), fp_identity_of(sink->part, -1)))
        unlink(sink->part);
    fp_sink_free(sink);
}

void fp_journal_close(fp_journal *journal) {
    fp_state_writer_free(&journal->state_writer);
    close_sink(&journal->rejects);
    close_sink(&journal->records);
    fp_sink_free(&journal->spool);
    fp_tars_free(&journal->tars);
    fp_state_free(&journal->state);
    free(journal->backup_name);
}
