/* The application may have any locale, and the C library's numbers and libarchive's names follow
 * it. */
#ifndef FP_UTIL_C_LOCALE_H
#define FP_UTIL_C_LOCALE_H

#include <locale.h>

/* Gives this thread the C locale, and returns the one that it had. */
static inline locale_t fp_enter_c_locale(void) {
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static inline void fp_leave_c_locale(locale_t callers) {
    locale_t ours = uselocale(callers);
    if (ours != callers)
        freelocale(ours);
}

#endif
