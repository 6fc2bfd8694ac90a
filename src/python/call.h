/* What each of the binding's functions does before and after the command's code. */
#ifndef FP_PYTHON_CALL_H
#define FP_PYTHON_CALL_H

#include <locale.h>
#include <string.h>

#include "lib/api/call.h"
#include "lib/remote/secrets.h"

/* The application's locale may write numbers with a comma. Returns it, for fp_leave_command. */
static inline locale_t fp_enter_command(void) {
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

/* What ends a command's run is, to an application, the fault of its call. Returns `ok`. */
static inline bool fp_leave_command(locale_t before, bool ok, fp_error *error) {
    freelocale(uselocale(before));
    if (!ok && error->cause == FP_FATAL)
        error->cause = FP_BAD_ARGUMENT;
    if (!ok)
        error->message[fp_remove_secrets(error->message, strlen(error->message))] = '\0';
    return fp_end_call(ok, error);
}

#endif
