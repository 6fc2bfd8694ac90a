#include "job/pool/serve.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "lib/remote/remote.h"
#include "text/files.h"

static bool beat(void *context) {
    atomic_uint *beats = context;
    unsigned before = atomic_load_explicit(beats, memory_order_relaxed);
    atomic_store_explicit(beats, before + 1, memory_order_relaxed);
    return true;
}

static bool receive_batch(int socket, fp_batch *batch) {
    fp_batch_header header;
    if (!fp_read_all(socket, &header, sizeof header))
        return false;
    batch->kind = header.kind;
    batch->count = header.count;
    batch->items.size = 0;
    char *items = fp_buffer_room(&batch->items, header.size);
    batch->items.size = header.size;
    return fp_read_all(socket, items, header.size);
}

static bool send_results(int socket, fp_results *results) {
    struct iovec pieces[1 + FP_PART_COUNT] = {{&results->summary, sizeof results->summary}};
    for (int part = 0; part < FP_PART_COUNT; part++) {
        results->summary.sizes[part] = results->parts[part].size;
        pieces[1 + part] = (struct iovec){results->parts[part].data, results->parts[part].size};
    }
    for (;;) {
        ssize_t sent = writev(socket, pieces, FP_COUNT(pieces));
        if (sent < 0 && errno != EINTR)
            return false;
        if (sent > 0 && fp_advance(pieces, FP_COUNT(pieces), (size_t)sent))
            return true;
    }
}

/* The first batch shows that the supervisor has become the parent. False where it is gone. */
static bool die_with_supervisor(int socket) {
    struct pollfd end = {.fd = socket};
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    return poll(&end, 1, 0) == 0;
}

_Noreturn void fp_serve_batches(int socket, fp_vitals *vitals, fp_runner *runner) {
    fp_batch batch = {0};
    runner->reader.opener.heartbeat = (fp_heartbeat){.call = beat, .context = &vitals->beats};
    if (runner->reader.opener.remote)
        fp_remote_serve_job(runner->reader.opener.remote, runner->reader.opener.heartbeat);
    bool has_batch = receive_batch(socket, &batch) && die_with_supervisor(socket);
    while (has_batch) {
        fp_batch_run(&batch, runner, &vitals->item);
        has_batch = send_results(socket, &batch.results) && receive_batch(socket, &batch);
    }
    _exit(0);
}
