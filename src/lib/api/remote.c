/* The places whose URLs an application allows. */
#include "lib/remote/remote.h"

#include "lib/api/call.h"

static bool check_options(const fp_remote_options *options, fp_error *error) {
    if (!options)
        return fp_bad_argument(error, "the options are NULL");
    if (!fp_check_struct_size(options->struct_size, sizeof *options, "fp_remote_options", error))
        return false;
    for (size_t i = 0; i < options->prefix_count; i++)
        if (!options->prefixes || !options->prefixes[i])
            return fp_bad_argument(error, "a prefix is NULL");
    return options->timeout_seconds >= 0 || fp_bad_argument(error, "timeout_seconds is negative");
}

fp_remote *fp_remote_new(const fp_remote_options *options, fp_error *error) {
    fp_error spare;
    error = fp_begin_call(error, &spare);
    if (!check_options(options, error))
        return NULL;
    double seconds =
        options->timeout_seconds ? options->timeout_seconds : FP_USUAL_PATIENCE_SECONDS;
    fp_remote *remote = fp_remote_create(options->prefixes, options->prefix_count, seconds, error);
    fp_end_call(remote, error);
    return remote;
}

void fp_remote_free(fp_remote *remote) {
    fp_remote_destroy(remote);
}
