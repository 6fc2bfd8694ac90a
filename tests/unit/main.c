#include "suites.h"

int main(void) {
    Suite *suite = suite_create("framepick");
    TCase *cases[] = {fp_base_tests(), fp_sampler_tests(), fp_source_tests(), fp_run_tests()};
    for (size_t i = 0; i < FP_COUNT(cases); i++) {
        tcase_set_timeout(cases[i], 120);
        suite_add_tcase(suite, cases[i]);
    }
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed != 0;
}
