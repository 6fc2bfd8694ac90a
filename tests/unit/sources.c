/* The bytes seam: every kind of source gives the same bytes, and fails in the same way. */
#include <errno.h>

#include "lib/io/opener.h"
#include "lib/io/reader.h"
#include "lib/io/source.h"
#include "lib/sampler/rng.h"
#include "suites.h"

static const char alphabet[] = "abcdefghijklmnopqrstuvwxyz";

typedef struct {
    int calls;
    int64_t last_answer; /* what it says from the middle of the alphabet on; 1 to go on */
} trickle;

/* A byte at a time, and every other call is interrupted. */
static int64_t read_trickle(void *context, int64_t position, void *data, size_t size) {
    trickle *state = context;
    if (state->calls++ % 2)
        return -EINTR;
    *(char *)data = alphabet[position];
    return position < 13 ? 1 : state->last_answer;
}

START_TEST(a_slice_ends_where_it_or_its_whole_does) {
    char got[32] = "";
    fp_source whole = fp_source_of_memory(alphabet, 26);
    fp_source inner = fp_source_slice(&whole, 3, 4), last = fp_source_slice(&whole, 24, 10);
    ck_assert_uint_eq(fp_source_read(&inner, 1, got, sizeof got), 3);
    ck_assert_uint_eq(fp_source_read(&last, 0, got + 3, 10), 2);
    ck_assert_str_eq(got, "efgyz");
    ck_assert_uint_eq(fp_source_read(&inner, 4, got, 1) + fp_source_read(&inner, -1, got, 1), 0);
}
END_TEST

static const struct {
    int64_t last_answer;
    size_t got;
    int failure;
} answers[] = {
    {1, 26, 0}, {-EACCES, 13, EACCES}, {0, 13, EIO}, {99, 13, EIO}, {INT64_MIN, 13, EIO}};

START_TEST(callbacks_are_asked_until_they_are_done_or_fail) {
    char got[26];
    trickle state = {.last_answer = answers[_i].last_answer};
    fp_read_callbacks callbacks = {.size = 26, .read_at = read_trickle, .context = &state};
    fp_source source = fp_source_of_callbacks(&callbacks);
    ck_assert_uint_eq(fp_source_read(&source, 0, got, sizeof got), answers[_i].got);
    ck_assert_mem_eq(got, alphabet, answers[_i].got);
    ck_assert_int_eq(source.failure, answers[_i].failure);
}
END_TEST

START_TEST(a_reader_gives_the_sources_bytes_whatever_it_holds) {
    contents file = load(SAMPLE("inputs/shard.tar"));
    fp_source source = fp_source_of_memory(file.data, file.size);
    fp_reader reader = {0};
    fp_rng rng;
    fp_rng_seed(&rng, 1, 0, fp_text_of("reader"));
    fp_reader_start(&reader, &source);
    for (int round = 0; round < 3000; round++) {
        int64_t position = fp_rng_below(&rng, source.size);
        size_t size = 1 + (size_t)fp_rng_below(&rng, 3000);
        fp_bytes got = fp_reader_get(&reader, position, size, round % 2 ? 5000 : 0);
        ck_assert(got.size >= FP_MIN(size, file.size - (size_t)position));
        ck_assert(!memcmp(got.data, file.data + position, got.size));
    }
    fp_reader_free(&reader);
    free(file.data);
}
END_TEST

START_TEST(a_path_leads_into_a_tar) {
    char got[32] = "";
    fp_error error;
    fp_opener opener = {.root = SAMPLE("inputs")};
    fp_source *member =
        fp_opener_open(&opener, fp_text_of("shard.tar/000000001.txt"), (fp_listed){0}, &error);
    ck_assert(member && member->version != opener.file.version);
    fp_source_read(member, 0, got, sizeof got);
    ck_assert_str_eq(got, "Counting to 35.\n");
    ck_assert(!fp_opener_open(&opener, fp_text_of("shard.tar/none.txt"), (fp_listed){0}, &error));
    ck_assert_int_eq(error.cause, FP_NOT_FOUND);
    fp_opener_free(&opener);
}
END_TEST

START_TEST(a_directory_finds_the_last_member_of_a_name) {
    fp_directory *directory = fp_directory_map();
    fp_members members = {0};
    for (int64_t i = 0; i < 30; i++)
        fp_members_add(&members, (fp_text){alphabet + i % 26, 1}, (fp_member){.offset = i});
    ck_assert(fp_directory_add(directory, 7, &members));
    ck_assert(fp_directory_add(directory, 7 + (UINT64_C(1) << 32), &(fp_members){0}));
    for (int64_t i = 4; i < 30; i++) {
        fp_member member = {.hash = members.at[i].hash};
        ck_assert_int_eq(fp_directory_find(directory, 7, &member), FP_MEMBER_FOUND);
        ck_assert_int_eq(member.offset, i);
    }
    ck_assert_int_eq(fp_directory_find(directory, 7, &(fp_member){0}), FP_MEMBER_ABSENT);
    ck_assert_int_eq(fp_directory_find(directory, 8, members.at), FP_ARCHIVE_UNKNOWN);
    ck_assert(!fp_directory_add(directory, 8, &(fp_members){.count = 11 << 20}));
    fp_members_free(&members);
    fp_directory_unmap(directory);
}
END_TEST

TCase *fp_source_tests(void) {
    TCase *tests = tcase_create("sources");
    tcase_add_test(tests, a_slice_ends_where_it_or_its_whole_does);
    tcase_add_loop_test(tests, callbacks_are_asked_until_they_are_done_or_fail, 0,
                        FP_COUNT(answers));
    tcase_add_test(tests, a_reader_gives_the_sources_bytes_whatever_it_holds);
    tcase_add_test(tests, a_path_leads_into_a_tar);
    tcase_add_test(tests, a_directory_finds_the_last_member_of_a_name);
    return tests;
}
