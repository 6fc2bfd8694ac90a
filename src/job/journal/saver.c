#include "job/journal/saver.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "job/os/signals.h"
#include "job/os/thread.h"
#include "text/files.h"

/* Each returns an errno, or 0. */

static int write_temporary(const fp_saver *saver) {
    int descriptor = open(saver->temporary, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return errno;
    int failure = fp_write_all(descriptor, saver->text.data, saver->text.size) ? 0 : errno;
    if (!failure && fdatasync(descriptor) && errno != EINVAL)
        failure = errno;
    if (close(descriptor) && !failure)
        failure = errno;
    return failure;
}

static int replace_file(const fp_saver *saver) {
    int failure = write_temporary(saver);
    if (!failure && rename(saver->temporary, saver->path))
        failure = errno;
    if (failure) {
        unlink(saver->temporary);
        return failure;
    }
    return fp_sync_folder_of(saver->path) ? 0 : errno;
}

/* The outputs first, so that no state counts bytes that a power cut could lose. */
static bool make_durable(const fp_saver *saver, fp_error *error) {
    for (size_t i = 0; i < FP_COUNT(saver->sinks); i++)
        if (!fp_sink_sync(saver->sinks[i], error))
            return false;
    int failure = replace_file(saver);
    if (failure)
        return fp_fatal(error, "cannot write %s: %s", saver->path, strerror(failure));
    return true;
}

static void *save(void *context) {
    fp_saver *saver = context;
    saver->failed = !make_durable(saver, &saver->error);
    saver->busy = false;
    return NULL;
}

bool fp_saver_wait(fp_saver *saver, fp_error *error) {
    if (saver->has_thread)
        pthread_join(saver->thread, NULL);
    saver->has_thread = false;
    if (saver->failed)
        *error = saver->error;
    return !saver->failed;
}

static void prepare(fp_saver *saver, const fp_state *state) {
    saver->text.size = 0;
    fp_put_state(&saver->text, state);
    saver->busy = true;
}

bool fp_saver_start(fp_saver *saver, const fp_state *state, fp_error *error) {
    if (saver->busy)
        return true;
    if (!fp_saver_wait(saver, error))
        return false;
    prepare(saver, state);
    saver->has_thread = !fp_thread_start(&saver->thread, save, saver);
    if (!saver->has_thread)
        save(saver);
    return true;
}

bool fp_saver_save(fp_saver *saver, const fp_state *state, fp_error *error) {
    fp_saver_wait(saver, error);
    prepare(saver, state);
    save(saver);
    return fp_saver_wait(saver, error);
}

void fp_saver_free(fp_saver *saver) {
    fp_error ignored;
    fp_saver_wait(saver, &ignored);
    free(saver->path);
    free(saver->temporary);
    fp_buffer_free(&saver->text);
}
