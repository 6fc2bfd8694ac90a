#ifndef FP_TESTS_SUITES_H
#define FP_TESTS_SUITES_H

#include <check.h>

#include "lib/util/text.h"

TCase *fp_base_tests(void);
TCase *fp_sampler_tests(void);
TCase *fp_walk_tests(void);
TCase *fp_run_tests(void);
TCase *fp_times_tests(void);

#define ASSERT_TEXT(buffer, expected)                         \
    do {                                                      \
        ck_assert_str_eq(fp_buffer_string(buffer), expected); \
        (buffer)->size = 0;                                   \
    } while (0)

#endif
