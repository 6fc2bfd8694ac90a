#ifndef FP_TESTS_SUITES_H
#define FP_TESTS_SUITES_H

#include "harness.h"
#include "lib/util/text.h"

TCase *fp_text_tests(void);
TCase *fp_sampler_tests(void);
TCase *fp_clip_tests(void);
TCase *fp_system_tests(void);
TCase *fp_times_tests(void);
TCase *fp_scaler_tests(void);
TCase *fp_source_tests(void);
TCase *fp_mp4_tests(void);
TCase *fp_container_tests(void);
TCase *fp_codec_tests(void);
TCase *fp_csv_tests(void);
TCase *fp_queue_tests(void);
TCase *fp_journal_tests(void);
TCase *fp_aws_tests(void);
TCase *fp_remote_tests(void);

#define ASSERT_TEXT(buffer, expected)                         \
    do {                                                      \
        ck_assert_str_eq(fp_buffer_string(buffer), expected); \
        (buffer)->size = 0;                                   \
    } while (0)

#endif
