/* Every kind of source gives the same bytes and fails in the same way; and the cache of archives'
 * members. */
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
    fp_source *member = fp_opener_open(&opener, fp_text_of("shard.tar/000000001.txt"),
                                       (fp_listing_hint){0}, &error);
    ck_assert(member && member->version != opener.file.version);
    fp_source_read(member, 0, got, sizeof got);
    ck_assert_str_eq(got, "Counting to 35.\n");
    ck_assert(
        !fp_opener_open(&opener, fp_text_of("shard.tar/none.txt"), (fp_listing_hint){0}, &error));
    ck_assert_int_eq(error.cause, FP_NOT_FOUND);
    fp_opener_free(&opener);
}
END_TEST

static int listings;
static fp_cause listing_fault;

/* Lists 30 members, of which the last four repeat the first four's names. An empty archive has
 * none. */
static bool list_letters(fp_source *archive, fp_members *members, fp_error *error) {
    listings++;
    for (int64_t i = 0; archive->size && i < 30; i++)
        fp_members_add(members, (fp_text){alphabet + i % 26, 1}, (fp_member){.offset = i});
    error->cause = listing_fault;
    return listing_fault == FP_OK;
}

/* Returns the member's offset, or the negated cause. */
static int64_t find_letter(fp_shared_members *shared, fp_member_cache **cache, fp_source source,
                           const char *letter) {
    static const fp_archive_format format = {.extension = "abc", .read_members = list_letters};
    fp_archive archive = {.format = &format, .path = "letters.abc", .source = &source};
    fp_member member = {.hash = fp_member_hash((fp_text){letter, 1})};
    fp_error error;
    return fp_find_member(shared, cache, archive, &member, &error) ? member.offset
                                                                   : -(int64_t)error.cause;
}

START_TEST(either_cache_finds_the_last_member_of_a_name_from_one_listing) {
    fp_shared_members *shared = _i ? fp_shared_members_map() : NULL;
    fp_member_cache *cache = NULL;
    fp_source source = {.size = 1, .version = 7};
    for (int64_t i = 4; i < 30; i++)
        ck_assert_int_eq(find_letter(shared, &cache, source, alphabet + i % 26), i);
    ck_assert_int_eq(find_letter(shared, &cache, source, "?"), -FP_NOT_FOUND);
    ck_assert_int_eq(listings, 1);
    ck_assert(!shared == (cache != NULL));
    source.version++;
    ck_assert_int_eq(find_letter(shared, &cache, source, alphabet), 26);
    ck_assert_int_eq(listings, 2);
    fp_member_cache_free(cache);
    fp_shared_members_unmap(shared);
}
END_TEST

START_TEST(the_private_cache_takes_over_when_the_shared_one_is_full) {
    fp_shared_members *shared = fp_shared_members_map();
    fp_member_cache *cache = NULL;
    for (uint64_t version = 1; !cache; version++)
        find_letter(shared, &cache, (fp_source){.version = version}, alphabet);
    listings = 0;
    for (int i = 0; i < 2; i++)
        ck_assert_int_eq(find_letter(shared, &cache, (fp_source){.size = 1}, alphabet), 26);
    ck_assert_int_eq(listings, 1);
    fp_member_cache_free(cache);
    fp_shared_members_unmap(shared);
}
END_TEST

START_TEST(damage_is_remembered_but_a_failed_or_cancelled_listing_is_not) {
    const fp_cause faults[] = {FP_CORRUPT, FP_UNREADABLE, FP_CANCELLED};
    fp_member_cache *cache = NULL;
    fp_source source = {.size = 1};
    listing_fault = faults[_i];
    ck_assert_int_eq(find_letter(NULL, &cache, source, "?"), -(int64_t)faults[_i]);
    listing_fault = FP_OK;
    ck_assert_int_eq(find_letter(NULL, &cache, source, alphabet), 26);
    ck_assert_int_eq(listings, faults[_i] == FP_CORRUPT ? 1 : 2);
    fp_member_cache_free(cache);
}
END_TEST

TCase *fp_source_tests(void) {
    TCase *tests = tcase_create("sources");
    tcase_add_test(tests, a_slice_ends_where_it_or_its_whole_does);
    tcase_add_loop_test(tests, callbacks_are_asked_until_they_are_done_or_fail, 0,
                        FP_COUNT(answers));
    tcase_add_test(tests, a_reader_gives_the_sources_bytes_whatever_it_holds);
    tcase_add_test(tests, a_path_leads_into_a_tar);
    tcase_add_loop_test(tests, either_cache_finds_the_last_member_of_a_name_from_one_listing, 0, 2);
    tcase_add_test(tests, the_private_cache_takes_over_when_the_shared_one_is_full);
    tcase_add_loop_test(tests, damage_is_remembered_but_a_failed_or_cancelled_listing_is_not, 0, 3);
    return tests;
}
