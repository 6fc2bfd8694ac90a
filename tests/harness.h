/* What the two Check programs share. */
#ifndef FP_TESTS_HARNESS_H
#define FP_TESTS_HARNESS_H

#include <check.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define SAMPLE(name) SAMPLES_FOLDER "/" name

typedef struct {
    uint8_t *data; /* for free() */
    size_t size;
} contents;

/* With no byte to spare, so that a sanitizer sees a read past the end. */
static inline contents load(const char *path) {
    FILE *file = fopen(path, "rb");
    ck_assert_msg(file && !fseek(file, 0, SEEK_END) && ftell(file) > 0, "%s", path);
    contents loaded = {.size = (size_t)ftell(file)};
    loaded.data = malloc(loaded.size);
    rewind(file);
    ck_assert(loaded.data && fread(loaded.data, 1, loaded.size, file) == loaded.size);
    fclose(file);
    return loaded;
}

/* They end with NULL. Returns the exit status. */
static inline int run_cases(TCase **cases) {
    Suite *suite = suite_create("framepick");
    for (; *cases; cases++) {
        tcase_set_timeout(*cases, 120);
        suite_add_tcase(suite, *cases);
    }
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed != 0;
}

#endif
