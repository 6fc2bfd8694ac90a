/* What a job takes from its machine and its shard. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "dataset/input/enumerator.h"
#include "job/os/process.h"
#include "suites.h"

/* The values are those of `printf %s a.mp4 | xxhsum -H3`. */
START_TEST(a_path_keeps_its_shard_for_ever) {
    ck_assert_int_eq(fp_shard_of(fp_text_of("a.mp4"), 100000),
                     UINT64_C(0x8295804c46ef28eb) % 100000);
    ck_assert_int_eq(fp_shard_of(fp_text_of("./a.mp4"), 7), UINT64_C(0x8295804c46ef28eb) % 7);
    ck_assert_int_eq(fp_shard_of(fp_text_of(""), 7), 0);
}
END_TEST

START_TEST(the_tightest_cgroup_quota_counts) {
    static const char *const folders[] = {"job", "job/step", "cpu"};
    static const char *const files[][2] = {
        {"v2", "0::/job/step\n"},
        {"job/cpu.max", "250000 100000\n"},
        {"job/step/cpu.max", "max 100000\n"},
        {"v1", "5:memory:/x\n4:cpu,cpuacct:/docker/1\n"},
        {"cpu/cpu.cfs_quota_us", "150000\n"},
        {"cpu/cpu.cfs_period_us", "100000\n"},
    };
    char top[] = "cgroup-XXXXXX";
    ck_assert(mkdtemp(top) && !chdir(top));
    for (size_t i = 0; i < FP_COUNT(folders); i++)
        ck_assert(!mkdir(folders[i], 0777));
    for (size_t i = 0; i < FP_COUNT(files); i++) {
        FILE *file = fopen(files[i][0], "w");
        ck_assert(file && fputs(files[i][1], file) >= 0 && !fclose(file));
    }
    ck_assert_int_eq(fp_cgroup_cpus("v2", "."), 3);
    ck_assert_int_eq(fp_cgroup_cpus("v1", "."), 2);
    ck_assert_int_eq(fp_cgroup_cpus("none", "."), INT_MAX);
    for (size_t i = 0; i < FP_COUNT(files); i++)
        unlink(files[i][0]);
    for (size_t i = FP_COUNT(folders); i--;)
        rmdir(folders[i]);
    ck_assert(!chdir("..") && !rmdir(top));
}
END_TEST

TCase *fp_system_tests(void) {
    TCase *tests = tcase_create("system");
    tcase_add_test(tests, a_path_keeps_its_shard_for_ever);
    tcase_add_test(tests, the_tightest_cgroup_quota_counts);
    return tests;
}
