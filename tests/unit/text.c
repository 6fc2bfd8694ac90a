/* Numbers and JSON as text. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/terminal.h"
#include "lib/sampler/rng.h"
#include "suites.h"
#include "text/json.h"
#include "text/numbers.h"

static fp_buffer out;

START_TEST(numbers_are_written_as_printf_writes_them) {
    fp_rng rng;
    fp_rng_seed(&rng, 1, 0, fp_text_of("numbers"));
    for (int i = 0; i < 5000; i++) {
        char expected[64];
        int64_t value = (fp_rng_below(&rng, INT32_MAX) - (1 << 20)) *
                        (1 + fp_rng_below(&rng, INT32_MAX)) / (INT64_C(1) << i % 62);
        snprintf(expected, sizeof expected, "%" PRId64, value);
        fp_put_int(&out, value);
        ASSERT_TEXT(&out, expected);

        double seconds = (double)fp_rng_below(&rng, 1000000) * 1001 / (i % 2 ? 30000 : 16000), read;
        snprintf(expected, sizeof expected, "%.6f", seconds);
        fp_put_seconds(&out, seconds);
        ck_assert(strtod(fp_buffer_string(&out), NULL) == strtod(expected, NULL));
        out.size = 0;
        fp_put_real(&out, seconds);
        ck_assert(fp_parse_real(fp_buffer_text(&out), &read) && read == seconds);
        out.size = 0;
    }
}
END_TEST

START_TEST(lists_hold_numbers_of_every_length) {
    const int64_t values[] = {0,    9,     10,     99,      100, 999,      1000,
                              1007, 10050, 999999, 1000000, -1,  INT64_MIN};
    fp_put_ints(&out, values, FP_COUNT(values));
    ASSERT_TEXT(&out, "0,9,10,99,100,999,1000,1007,10050,999999,1000000,-1,-9223372036854775808");
}
END_TEST

START_TEST(rates_keep_one_json_type) {
    fp_put_real(&out, 25);
    ASSERT_TEXT(&out, "25.0");
    fp_put_real(&out, 30000.0 / 1001);
    ASSERT_TEXT(&out, "29.97002997002997");
    fp_put_seconds(&out, 4);
    ASSERT_TEXT(&out, "4.0");
}
END_TEST

static bool is_json(const char *text) {
    fp_json json = fp_json_of(fp_text_of(text));
    fp_text value;
    fp_error error;
    fp_json_value(&json, &value);
    return fp_json_finish(&json, &error);
}

START_TEST(json_is_checked_in_full) {
    static const char *const good[] = {"{}", " [1, -0.5e+3, \"\\u00e9\", {\"a\": null}] ",
                                       "[NaN,-Infinity]"};
    static const char *const bad[] = {"",      "{\"a\" 1}", "[1 2]",           "[1,]",   "01",
                                      "1.",    "tru",       "\"\\x\"",         "\"\n\"", "\"\xff\"",
                                      "{a:1}", "[1]]",      "\"\xed\xa0\x80\""};
    for (size_t i = 0; i < FP_COUNT(good); i++)
        ck_assert_msg(is_json(good[i]), "%s", good[i]);
    for (size_t i = 0; i < FP_COUNT(bad); i++)
        ck_assert_msg(!is_json(bad[i]), "%s", bad[i]);
}
END_TEST

START_TEST(stray_bytes_are_written_as_python_decodes_them) {
    fp_put_json_string(&out, fp_text_of("a\"\n\xff\xc3\xa9"));
    ASSERT_TEXT(&out, "\"a\\\"\\n\\udcff\xc3\xa9\"");
    fp_json_decode(&out, fp_text_of("\"\\udcff\\ud83d\\ude00\\t\""));
    ASSERT_TEXT(&out, "\xff\xf0\x9f\x98\x80\t");
}
END_TEST

START_TEST(messages_cannot_drive_a_terminal) {
    fp_put_printable(&out, fp_text_of("a\033[2J\n\xc2\x9b\xc3\xa9"));
    ASSERT_TEXT(&out, "a\\x1b[2J\\n\\xc2\\x9b\xc3\xa9");
}
END_TEST

START_TEST(durations_read_like_an_eta) {
    fp_put_duration(&out, 65.2);
    ASSERT_TEXT(&out, "1m 5s");
    fp_put_duration(&out, 7800);
    ASSERT_TEXT(&out, "2h 10m");
}
END_TEST

TCase *fp_text_tests(void) {
    TCase *tests = tcase_create("text");
    tcase_add_test(tests, numbers_are_written_as_printf_writes_them);
    tcase_add_test(tests, lists_hold_numbers_of_every_length);
    tcase_add_test(tests, rates_keep_one_json_type);
    tcase_add_test(tests, json_is_checked_in_full);
    tcase_add_test(tests, stray_bytes_are_written_as_python_decodes_them);
    tcase_add_test(tests, messages_cannot_drive_a_terminal);
    tcase_add_test(tests, durations_read_like_an_eta);
    return tests;
}
