/* URLs, their secrets and addresses, and the order of a bucket's keys. Nothing here connects. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/remote/bucket.h"
#include "lib/remote/cache.h"
#include "lib/remote/client.h"
#include "lib/remote/http.h"
#include "lib/remote/url.h"
#include "suites.h"

static fp_error error;

static fp_url parsed(const char *text) {
    fp_url url;
    ck_assert_msg(fp_url_parse(&url, fp_text_of(text), &error), "%s: %s", text, error.message);
    return url;
}

static const struct {
    const char *text, *host;
    int port;
    const char *path, *query;
} urls[] = {
    {"HTTPS://Example.ORG", "example.org", 443, "/", ""},
    {"http://[::1]:81/a/./b/../c.mp4?x=1#t=3", "[::1]", 81, "/a/c.mp4", "x=1"},
    {"http://example.org/a b%20c%.mp4?a b", "example.org", 80, "/a%20b%20c%25.mp4", "a%20b"},
    {"http://example.org/a\r\nHost: b", "example.org", 80, "/a%0D%0AHost:%20b", ""},
    {"s3://Lab/a b%20?#.mp4", "Lab", 0, "/a b%20?#.mp4", ""},
    {"s3://lab//a", "lab", 0, "//a", ""},
};

START_TEST(a_url_has_its_parts) {
    fp_url url = parsed(urls[_i].text);
    ck_assert_str_eq(url.host, urls[_i].host);
    ck_assert_int_eq(url.port, urls[_i].port);
    ck_assert_str_eq(url.path, urls[_i].path);
    ck_assert_str_eq(url.query, urls[_i].query);
}
END_TEST

static const char *const refused[][2] = {
    {"ftp://example.org/a", "only s3://"},
    {"http://example.org@evil.example/a", "user or password"},
    {"http://example.org\\.evil.example/a", "no valid host"},
    {"http://example.org:0/a", "no valid host"},
    {"http://example.org:65536/a", "no valid host"},
    {"http:///a", "no valid host"},
    {"s3://lab:9000/a", "no valid bucket"},
    {"s3://lab/a/../../b", "leads out"},
    {"http://example.org/a/%2e%2E/b", "may pass for"},
    {"http://example.org/a/..%2fb", "may pass for"},
    {"http://example.org/a/..;/b", "may pass for"},
    {"http://example.org/a/x\\..\\b", "may pass for"},
};

START_TEST(a_url_that_a_server_may_read_otherwise_is_refused) {
    fp_url url;
    ck_assert(!fp_url_parse(&url, fp_text_of(refused[_i][0]), &error));
    ck_assert_int_eq(error.cause, FP_UNSUPPORTED);
    ck_assert_msg(strstr(error.message, refused[_i][1]), "%s", error.message);
}
END_TEST

static const struct {
    const char *url, *prefix;
    bool is_under;
} placings[] = {
    {"https://example.org/clips/a.mp4", "https://example.org/clips", true},
    {"https://EXAMPLE.org:443/%63lips/a.mp4", "https://example.org/clips/", true},
    {"https://example.org/a.mp4", "https://example.org/a.mp4", true},
    {"s3://lab/a/b.mp4", "s3://lab", true},
    {"https://example.org/clips2/a.mp4", "https://example.org/clips", false},
    {"https://example.org/Clips/a.mp4", "https://example.org/clips/", false},
    {"https://example.org/clips%2Fa.mp4", "https://example.org/clips/", false},
    {"https://example.org/clips/../a.mp4", "https://example.org/clips/", false},
    {"https://example.org.evil.example/a.mp4", "https://example.org", false},
    {"https://example.org:8443/a.mp4", "https://example.org", false},
    {"http://example.org:443/a.mp4", "https://example.org", false},
    {"s3://lab2/a.mp4", "s3://lab", false},
    {"s3://lab/%61/b.mp4", "s3://lab/a/", false},
};

START_TEST(a_prefix_holds_whole_segments_of_one_origin) {
    fp_url url = parsed(placings[_i].url), prefix = parsed(placings[_i].prefix);
    ck_assert_int_eq(fp_url_is_under(&url, &prefix), placings[_i].is_under);
}
END_TEST

START_TEST(a_redirect_keeps_tls_and_stays_on_http) {
    ck_assert(fp_may_redirect("http://a/", "http://b/"));
    ck_assert(fp_may_redirect("http://a/", "HTTPS://b/"));
    ck_assert(!fp_may_redirect("https://a/", "http://a/"));
    ck_assert(!fp_may_redirect("http://a/", "s3://lab/a"));
    ck_assert(!fp_may_redirect("http://a/", "file:///a"));
}
END_TEST

static const char *const secrets[][2] = {
    {"http://me:hush@a/b?v=1&X-Amz-Signature=hush&w=2: gone", "http://a/b?v=1&w=2: gone"},
    {"https://a/b?sig=hush&se=9 and https://c/d?Token=hush&v=1", "https://a/b and https://c/d?v=1"},
    {"{\"p\":\"https:\\/\\/a\\/b?v=1\\u0026key=hush\",\"key=\":1}",
     "{\"p\":\"https:\\/\\/a\\/b?v=1\",\"key=\":1}"},
    {"s3://lab/b?token=part-of-a-key", "s3://lab/b?token=part-of-a-key"},
    {"me@home: a?token=1", "me@home: a?token=1"},
};

START_TEST(only_the_secrets_of_urls_are_removed) {
    char text[128];
    snprintf(text, sizeof text, "%s", secrets[_i][0]);
    text[fp_remove_secrets(text, strlen(text))] = '\0';
    ck_assert_str_eq(text, secrets[_i][1]);
}
END_TEST

START_TEST(a_content_range_lies_inside_its_object) {
    fp_range range;
    int64_t size;
    ck_assert(fp_parse_content_range(fp_text_of("Bytes 2-9/10"), &range, &size));
    ck_assert(range.start == 2 && range.end == 10 && size == 10);
    ck_assert(fp_parse_content_range(fp_text_of("bytes */7"), &range, &size));
    ck_assert(range.start == range.end && size == 7);
    const char *const bad[] = {
        "bytes 2-10/10", "bytes 3-2/10", "bytes 0-9/*", "bytes -1-9/10",
        "bytes 0-9",     "items 0-9/10", "bytes 0/10",  "bytes 0-9223372036854775807/1"};
    for (size_t i = 0; i < FP_COUNT(bad); i++)
        ck_assert_msg(!fp_parse_content_range(fp_text_of(bad[i]), &range, &size), "%s", bad[i]);
}
END_TEST

static const char *const addresses[][4] = {
    {"s3://lab/a b+.mp4", "eu-west-1", "", "https://lab.s3.eu-west-1.amazonaws.com/a%20b%2B.mp4"},
    {"s3://lab/", "cn-north-1", "", "https://lab.s3.cn-north-1.amazonaws.com.cn/"},
    {"s3://my.lab/a", "us-east-1", "", "https://s3.us-east-1.amazonaws.com/my.lab/a"},
    {"s3://lab/a%41", "auto", "http://store:9000/s3/", "http://store:9000/s3/lab/a%2541"},
    {"s3://lab", "auto", "https://store:443", "https://store/lab"},
};

START_TEST(a_key_has_its_address) {
    static fp_remote remote;
    static const fp_client anonymous;
    const char *const *row = addresses[_i];
    snprintf(remote.aws.region, sizeof remote.aws.region, "%s", row[1]);
    snprintf(remote.aws.endpoint, sizeof remote.aws.endpoint, "%s", row[2]);
    if (*row[2])
        remote.endpoint = parsed(row[2]);
    fp_url url = parsed(row[0]);
    fp_address address = {0};
    ck_assert(fp_address_of_url(&address, &remote, &anonymous, &url));
    ck_assert_str_eq(address.text, row[3]);
    ck_assert_ptr_null(address.credentials);
    fp_address_free(&address);
}
END_TEST

START_TEST(a_server_names_no_host_through_a_region) {
    static fp_remote remote;
    static fp_client client;
    ck_assert(!fp_learn_region(&client, &remote, "lab", "evil.example/"));
    ck_assert(fp_learn_region(&client, &remote, "lab", "eu-west-1"));
    ck_assert(!fp_learn_region(&client, &remote, "lab", "eu-west-1"));
}
END_TEST

enum { KEY_COUNT = 40, KEY_SIZE = 6 };

static int compare_listed(const void *a, const void *b) {
    return strcmp(a, b);
}

/* With bytes on both sides of the slash. */
static void draw_key(char key[KEY_SIZE], unsigned *seed) {
    static const char letters[] = "a-.0\xe9/";
    size_t size = 1 + (size_t)rand_r(seed) % (KEY_SIZE - 1);
    for (size_t i = 0; i < size; i++) {
        bool starts_name = !i || key[i - 1] == '/';
        key[i] = letters[(size_t)rand_r(seed) % (strlen(letters) - starts_name)];
    }
    key[size] = '\0';
}

START_TEST(no_later_key_goes_before_one_that_awaits_no_folder) {
    unsigned seed = (unsigned)_i;
    char keys[KEY_COUNT][KEY_SIZE];
    for (size_t i = 0; i < KEY_COUNT; i++)
        draw_key(keys[i], &seed);
    qsort(keys, KEY_COUNT, KEY_SIZE, compare_listed);
    size_t due_count = 0;
    for (size_t latest = 0; latest < KEY_COUNT; latest++)
        for (size_t held = 0; held <= latest; held++) {
            if (fp_next_awaited_folder(keys[held], keys[latest], 0))
                continue;
            due_count++;
            for (size_t later = latest + 1; later < KEY_COUNT; later++)
                if (fp_compare_in_walk(keys[later], keys[held]) < 0)
                    ck_abort_msg("%s goes before %s", keys[later], keys[held]);
        }
    ck_assert_uint_gt(due_count, KEY_COUNT);
}
END_TEST

enum { BLOCK = 4096, OBJECT_SIZE = 3 * BLOCK + 10 };

START_TEST(the_cache_keeps_whole_blocks_and_never_gives_other_bytes) {
    static uint8_t bytes[OBJECT_SIZE];
    uint8_t got[20];
    for (size_t i = 0; i < OBJECT_SIZE; i++)
        bytes[i] = (uint8_t)(i % 251);
    fp_cache *cache = fp_cache_create();
    fp_cache_area area = fp_cache_new_area(cache, 1, OBJECT_SIZE), other_version = area;
    other_version.key = 2;
    fp_cache_write(cache, area, 5, (fp_bytes){bytes + 5, OBJECT_SIZE - 5});

    ck_assert_uint_eq(fp_cache_read(cache, area, 5, got, sizeof got), 0);
    ck_assert_uint_eq(fp_cache_read(cache, other_version, BLOCK, got, sizeof got), 0);
    ck_assert_uint_eq(fp_cache_read(cache, area, OBJECT_SIZE - 7, got, sizeof got), 7);
    ck_assert_mem_eq(got, bytes + OBJECT_SIZE - 7, 7);
    ck_assert_uint_eq(fp_cache_read(cache, area, BLOCK, got, sizeof got), sizeof got);
    off_t place = (area.first_block + 1) * BLOCK + 100;
    ck_assert_int_eq(pwrite(fp_cache_descriptor(cache), "torn", 4, place), 4);
    ck_assert_uint_eq(fp_cache_read(cache, area, BLOCK, got, sizeof got), 0);
    fp_cache_destroy(cache);
}
END_TEST

START_TEST(a_claim_ends_with_its_process) {
    fp_cache *cache = fp_cache_create();
    fp_cache_area area = fp_cache_new_area(cache, 1, OBJECT_SIZE);
    fp_range all = {.end = OBJECT_SIZE}, end = {.start = 2 * (int64_t)BLOCK, .end = OBJECT_SIZE},
             claimed;
    pid_t child = fork();
    if (!child) {
        fp_cache_claim(cache, area, end, &claimed);
        raise(SIGSTOP);
        _exit(0);
    }
    waitpid(child, NULL, WUNTRACED);
    ck_assert(!fp_cache_claim(cache, area, end, &claimed));
    ck_assert(fp_cache_claim(cache, area, all, &claimed));
    ck_assert_int_eq(claimed.end, end.start);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    ck_assert(fp_cache_claim(cache, area, all, &claimed));
    ck_assert_int_eq(claimed.end, OBJECT_SIZE);
    fp_cache_destroy(cache);
}
END_TEST

TCase *fp_remote_tests(void) {
    TCase *tests = tcase_create("remote");
    tcase_add_loop_test(tests, a_url_has_its_parts, 0, FP_COUNT(urls));
    tcase_add_loop_test(tests, a_url_that_a_server_may_read_otherwise_is_refused, 0,
                        FP_COUNT(refused));
    tcase_add_loop_test(tests, a_prefix_holds_whole_segments_of_one_origin, 0, FP_COUNT(placings));
    tcase_add_test(tests, a_redirect_keeps_tls_and_stays_on_http);
    tcase_add_loop_test(tests, only_the_secrets_of_urls_are_removed, 0, FP_COUNT(secrets));
    tcase_add_test(tests, a_content_range_lies_inside_its_object);
    tcase_add_loop_test(tests, a_key_has_its_address, 0, FP_COUNT(addresses));
    tcase_add_test(tests, a_server_names_no_host_through_a_region);
    tcase_add_loop_test(tests, no_later_key_goes_before_one_that_awaits_no_folder, 0, 30);
    tcase_add_test(tests, the_cache_keeps_whole_blocks_and_never_gives_other_bytes);
    tcase_add_test(tests, a_claim_ends_with_its_process);
    return tests;
}
