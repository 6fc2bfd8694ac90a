#include "suites.h"

int main(void) {
    Suite *suite = suite_create("framepick");
    TCase *cases[] = {fp_base_tests(), fp_sampler_tests(), fp_walk_tests(),
                      fp_run_tests(),  fp_times_tests(),   NULL};
    for (TCase **each = cases; *each; each++) {
        tcase_set_timeout(*each, 120);
        suite_add_tcase(suite, *each);
    }
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed != 0;
}
