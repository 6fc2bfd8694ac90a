/* What every exported function does with its arguments. */
#ifndef FP_API_CALL_H
#define FP_API_CALL_H

#include "lib/util/error.h"
#include "lib/util/limits.h"

static inline void fp_clear_error(fp_error *error) {
    error->cause = FP_OK;
    error->message[0] = '\0';
}

/* The error to fill, cleared: the caller's, or `spare` where that is NULL. */
static inline fp_error *fp_begin_call(fp_error *error, fp_error *spare) {
    error = error ? error : spare;
    fp_clear_error(error);
    return error;
}

/* Steps that are tried and given up on the way may have left a cause behind. */
static inline bool fp_end_call(bool ok, fp_error *error) {
    if (ok)
        fp_clear_error(error);
    return ok;
}

/* For a struct that has gained members, its reader takes the earlier sizes first. */
static inline bool fp_check_struct_size(size_t given, size_t ours, const char *type,
                                        fp_error *error) {
    if (given == ours)
        return true;
    return fp_bad_argument(error, "%s.struct_size is %zu, and libframepick %s knows only %zu", type,
                           given, fp_version(), ours);
}

static inline bool fp_check_given_clips(const fp_range *clips, size_t count, fp_error *error) {
    if (count > FP_MAX_CLIPS || (count && !clips))
        return fp_bad_argument(error, "the clips are NULL, or past the limit of %d", FP_MAX_CLIPS);
    return true;
}

#endif
