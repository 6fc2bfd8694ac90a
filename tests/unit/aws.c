/* AWS's settings, signatures and replies. All keys are made up. */
#include <ftw.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/remote/aws/credentials.h"
#include "lib/remote/aws/s3.h"
#include "suites.h"

#define CONFIG ".aws/config"
#define CREDENTIALS ".aws/credentials"
#define PAIR(id) "aws_access_key_id = " id "\naws_secret_access_key = hush\n"
#define PRINTED(more) \
    "{\"Version\": 1, \"AccessKeyId\": \"printed\", \"SecretAccessKey\": \"hush\"" more "}"
#define LISTING(inside) "<ListBucketResult>" inside "</ListBucketResult>"
#define OBJECT(key) "<Contents><Key>" key "</Key><Size>1</Size></Contents>"

static char home[32];
static fp_aws_settings settings;
static fp_error error;

/* Check gives each test a process of its own. */
static void enter_empty_home(void) {
    strcpy(home, "/tmp/framepick-XXXXXX");
    ck_assert(mkdtemp(home) && !chdir(home) && !mkdir(".aws", 0700));
    char path[8192];
    const char *given = getenv("PATH");
    snprintf(path, sizeof path, "%s", given ? given : "/usr/bin:/bin");
    clearenv();
    setenv("PATH", path, 1);
    setenv("HOME", home, 1);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    return remove(path);
}

static void remove_home(void) {
    ck_assert(!nftw(home, remove_entry, 4, FTW_DEPTH | FTW_PHYS));
}

static void put(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    ck_assert(file && fputs(text, file) >= 0 && !fclose(file));
}

static const fp_aws_settings *loaded(void) {
    ck_assert_msg(fp_aws_load_settings(&settings, (fp_heartbeat){0}, &error), "%s", error.message);
    return &settings;
}

static void assert_message(const char *part) {
    ck_assert_int_eq(error.cause, FP_UNREADABLE);
    ck_assert_msg(strstr(error.message, part), "\"%s\" is not in: %s", part, error.message);
    ck_assert_msg(!strstr(error.message, "hush"), "%s", error.message);
}

static void assert_refused(const char *part) {
    ck_assert_msg(!fp_aws_load_settings(&settings, (fp_heartbeat){0}, &error), "%s", part);
    assert_message(part);
}

static void use_script(const char *script) {
    put(CONFIG, "[default]\ncredential_process = sh script\n");
    put("script", script);
}

START_TEST(nothing_set_means_anonymous) {
    setenv("AWS_ACCESS_KEY_ID", "", 1);
    setenv("AWS_PROFILE", "", 1);
    setenv("AWS_CONFIG_FILE", "/dev/null", 1);
    ck_assert_str_eq(loaded()->region, "us-east-1");
    ck_assert(!*settings.keys.id && !*settings.endpoint && !*settings.ca_bundle);
}
END_TEST

START_TEST(keys_come_from_the_first_place_that_has_them) {
    put(CONFIG, "[default]\n" PAIR("config") "aws_session_token = of-config\n");
    ck_assert_str_eq(loaded()->keys.token, "of-config");
    put(CONFIG, "[default]\n" PAIR("config") "credential_process = cat keys\n");
    put("keys", PRINTED(""));
    ck_assert_str_eq(loaded()->keys.id, "printed");
    put(CREDENTIALS, "[default]\n" PAIR("credentials"));
    setenv("AWS_SECURITY_TOKEN", "old", 1);
    ck_assert_str_eq(loaded()->keys.id, "credentials");
    ck_assert_str_eq(settings.keys.token, "");
    setenv("AWS_ACCESS_KEY_ID", "variable", 1);
    setenv("AWS_SECRET_ACCESS_KEY", "hush", 1);
    setenv("AWS_PROFILE", "default", 1);
    ck_assert_str_eq(loaded()->keys.id, "variable");
    ck_assert_str_eq(settings.keys.token, "old");
    setenv("AWS_SESSION_TOKEN", "new", 1);
    setenv("AWS_CREDENTIAL_EXPIRATION", "2030-01-01T00:00:00+00:00", 1);
    ck_assert_str_eq(loaded()->keys.token, "new");
    ck_assert_int_eq(settings.keys.expires, 1893456000);
    setenv("AWS_NO_SIGN_REQUEST", "YES", 1);
    ck_assert_str_eq(loaded()->keys.id, "");
}
END_TEST

START_TEST(variables_choose_the_profile_and_its_files) {
    put("one", "[a]\n" PAIR("a") "[profile b]\n" PAIR("wrong"));
    put("two", "[profile  \"b\"]\n" PAIR("b") "[b]\n" PAIR("wrong"));
    setenv("AWS_SHARED_CREDENTIALS_FILE", "one", 1);
    setenv("AWS_CONFIG_FILE", "~/two", 1);
    setenv("AWS_DEFAULT_PROFILE", "a", 1);
    ck_assert_str_eq(loaded()->keys.id, "a");
    setenv("AWS_PROFILE", "b", 1);
    ck_assert_str_eq(loaded()->keys.id, "b");
    setenv("AWS_PROFILE", "c", 1);
    assert_refused("AWS_PROFILE: there is no [c] in one, and no [profile c] in /tmp/");
}
END_TEST

START_TEST(files_are_read_as_editors_leave_them) {
    put(CONFIG, "\xef\xbb\xbf# note\r\n[ default ] ; note\r\n  AWS_Access_Key_ID=id \r\n\r\n"
                "  s3 =\r\n    region = nested\r\n; note\r\n  aws_secret_access_key : a=b#c\r\n"
                "  ca_bundle = /my ca.pem");
    ck_assert_str_eq(loaded()->keys.id, "id");
    ck_assert_str_eq(settings.keys.secret, "a=b#c");
    ck_assert_str_eq(settings.region, "us-east-1");
    ck_assert_str_eq(settings.ca_bundle, "/my ca.pem");
}
END_TEST

START_TEST(the_most_specific_endpoint_and_region_win) {
    put(CONFIG, "[default]\nendpoint_url = profile\nregion = r1\nca_bundle = c1\n");
    ck_assert_str_eq(loaded()->endpoint, "profile");
    ck_assert_str_eq(settings.region, "r1");
    put(CONFIG, "[default]\nendpoint_url = profile\ns3 =\n endpoint_url = nested\n");
    ck_assert_str_eq(loaded()->endpoint, "nested");
    put(CONFIG, "[default]\nendpoint_url = profile\nregion = r1\nca_bundle = c1\nservices = lab\n"
                "[services lab]\ns3 =\n endpoint_url = service\nsts =\n endpoint_url = wrong\n");
    ck_assert_str_eq(loaded()->endpoint, "service");
    setenv("AWS_ENDPOINT_URL", "all", 1);
    setenv("AWS_DEFAULT_REGION", "r2", 1);
    ck_assert_str_eq(loaded()->endpoint, "all");
    ck_assert_str_eq(settings.region, "r2");
    setenv("AWS_ENDPOINT_URL_S3", "s3", 1);
    setenv("AWS_REGION", "r3", 1);
    setenv("AWS_CA_BUNDLE", "c2", 1);
    ck_assert_str_eq(loaded()->endpoint, "s3");
    ck_assert_str_eq(settings.region, "r3");
    ck_assert_str_eq(settings.ca_bundle, "c2");
    setenv("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS", "true", 1);
    ck_assert_str_eq(loaded()->endpoint, "");
}
END_TEST

START_TEST(a_bad_profile_is_named_with_its_line) {
    static const char *const cases[][2] = {
        {"region = a", "config, line 1: a section such as"},
        {"[default", "config, line 1: a section's closing"},
        {"[default]\n\nhush", "config, line 3: it is not a"},
        {"[default]\naws_secret_access_key = hush",
         "line 2: aws_secret_access_key: it is set without aws_access_key_id"},
        {"[default]\naws_access_key_id = a", "without aws_secret_access_key"},
        {"[default]\n" PAIR("a") " hush", "line 3: aws_secret_access_key: it holds a line break"},
        {"[default]\n" PAIR("a # mine"), "line 2: aws_access_key_id: it holds a space"},
        {"[default]\nregion = a/b", "line 2: region: it may hold only"},
        {"[default]\nservices = lab", "line 2: services: there is no such"},
        {"[default]\nsso_session = lab", "aws configure export-credentials --profile default"},
        {"[default]\nrole_arn = r\nsource_profile = default\n" PAIR("a"), "line 2: role_arn"},
        {"[default]\ncredential_process = a 'hush", "line 2: credential_process: a quote is"},
    };
    for (size_t i = 0; i < FP_COUNT(cases); i++) {
        put(CONFIG, cases[i][0]);
        assert_refused(cases[i][1]);
    }
    put(CONFIG, "[default]\ncredential_process = ./absent hush");
#ifdef __aarch64__
    /* Under qemu-user, posix_spawn reports a missing program as status 127, which POSIX allows. */
    assert_refused("line 2: credential_process: ");
    ck_assert(strstr(error.message, "cannot start it: No such") ||
              strstr(error.message, "status 127"));
#else
    assert_refused("process: cannot start it: No such");
#endif
}
END_TEST

START_TEST(variables_must_fit_a_header) {
    setenv("AWS_ACCESS_KEY_ID", "id", 1);
    assert_refused("AWS_ACCESS_KEY_ID: it is set without AWS_SECRET_ACCESS_KEY");
    char secret[257] = {0};
    memset(secret, 's', 256);
    setenv("AWS_SECRET_ACCESS_KEY", secret, 1);
    assert_refused("limit of 255 bytes");
    setenv("AWS_SECRET_ACCESS_KEY", secret + 1, 1);
    ck_assert_str_eq(loaded()->keys.secret, secret + 1);
    setenv("AWS_SESSION_TOKEN", "hush\r\n", 1);
    assert_refused("AWS_SESSION_TOKEN: it holds a line break");
}
END_TEST

/* The words are those of Python's shlex.split. */
START_TEST(commands_are_split_without_a_shell) {
    static const char *const expected[] = {"a b", "", "c\"\\d\\", "e\\ f g", "$HOME;", "#*"};
    char **words = fp_aws_split_command(
        fp_text_of(" 'a b' \"\"\t\"c\\\"\\d\\\\\"\n'e\\ 'f\\ g $HOME; #* "), &error);
    for (size_t i = 0; i < FP_COUNT(expected); i++)
        ck_assert_str_eq(words[i], expected[i]);
    ck_assert(!words[FP_COUNT(expected)]);
    free((void *)words);
    ck_assert(!fp_aws_split_command(fp_text_of("a\\"), &error));
    ck_assert(!fp_aws_split_command(fp_text_of(" "), &error));
}
END_TEST

START_TEST(expiries_are_iso_8601) {
    static const char *const same[] = {
        "2030-01-01T00:00:00Z",      "2030-01-01t00:00:00.999999999z", "2030-01-01 00:00:00",
        "2030-01-01T05:30:00+05:30", "2029-12-31T16:00:00.5-0800",     "2030-01-01T01:00:00+01",
    };
    static const char *const bad[] = {
        "",           "1893456000",           "2030-02-29T00:00:00Z", "2030-00-01T00:00:00Z",
        "2030-01-01", "2030-01-01T24:00:00Z", "2030-01-01T00:00:00+", "2030-01-01T00:00:00Zx",
    };
    int64_t seconds;
    setenv("TZ", "JST-9", 1);
    for (size_t i = 0; i < FP_COUNT(same); i++) {
        ck_assert_msg(fp_aws_parse_expiry(fp_text_of(same[i]), &seconds), "%s", same[i]);
        ck_assert_int_eq(seconds, 1893456000);
    }
    for (size_t i = 0; i < FP_COUNT(bad); i++)
        ck_assert_msg(!fp_aws_parse_expiry(fp_text_of(bad[i]), &seconds), "%s", bad[i]);
}
END_TEST

START_TEST(a_process_gives_keys_even_where_sigchld_is_ignored) {
    put(CONFIG, "[default]\nsso_session = lab\ncredential_process = cat\n# note\n  - 'my keys'\n");
    put("my keys", PRINTED(", \"SessionToken\": \"a\\/\\u002b\", \"More\": [{}],"
                           "\"Expiration\": \"2030-01-01T00:00:00Z\""));
    ck_assert_str_eq(loaded()->keys.token, "a/+");
    ck_assert_int_eq(settings.keys.expires, 1893456000);
    signal(SIGCHLD, SIG_IGN);
    close(STDIN_FILENO);
    put("my keys", PRINTED(", \"SessionToken\": null, \"Expiration\": null"));
    ck_assert_str_eq(loaded()->keys.id, "printed");
    ck_assert(!*settings.keys.token && !settings.keys.expires);
    use_script("exit 1");
    assert_refused("it printed nothing");
}
END_TEST

START_TEST(a_failing_process_shows_nothing_that_it_printed) {
    static const char *const cases[][2] = {
        {"echo hush; echo hush >&2; exit 3", "line 2: credential_process: it exited with status 3"},
        {"echo hush", "its output: not valid JSON at byte 1"},
        {"echo '[1]'", "\"Version\": 1"},
        {"echo '{\"Version\": 2}'", "\"Version\": 1"},
        {"echo '{\"Version\": 1}'", "it has no AccessKeyId"},
        {"echo '" PRINTED(", \"SessionToken\": 5") "'", "SessionToken: it is not a string"},
        {"printf %s '" PRINTED(", \"SessionToken\": \"hush\\u0000\"") "'", "control character"},
        {"echo '" PRINTED(", \"Expiration\": \"hush\"") "'", "Expiration: it is not a time"},
        {"exec yes hush", "more than the limit of 1048576 bytes"},
    };
    for (size_t i = 0; i < FP_COUNT(cases); i++) {
        use_script(cases[i][0]);
        assert_refused(cases[i][1]);
    }
}
END_TEST

START_TEST(a_process_gets_default_signals) {
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGTERM);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    signal(SIGTERM, SIG_IGN);
    use_script("kill -TERM $$");
    assert_refused("it was ended by signal 15");
}
END_TEST

START_TEST(a_process_may_leave_an_agent_behind) {
    ck_assert(!mkfifo("release", 0600));
    use_script("cat release & echo '" PRINTED("") "'");
    ck_assert_str_eq(loaded()->keys.id, "printed");
    put("release", "");
}
END_TEST

static bool count_down(void *left) {
    return --*(int *)left > 0;
}

START_TEST(a_process_that_hangs_is_killed) {
    use_script("exec sleep 100 >&-");
    int left = 5;
    ck_assert(!fp_aws_load_settings(&settings, (fp_heartbeat){count_down, &left}, &error));
    ck_assert_int_eq(error.cause, FP_CANCELLED);
    fp_aws_process process = {.words = (char *[]){"sleep", "100", NULL}, .timeout_seconds = 1};
    fp_byte_array output = {0};
    ck_assert(!fp_aws_run(&process, &output, &error));
    assert_message("did not finish within 1 s");
    ck_assert_int_eq(waitpid(-1, NULL, WNOHANG), -1);
    free(output.at);
}
END_TEST

/* "GET Bucket (List Objects)", from S3's guide to signatures in the Authorization header. */
START_TEST(the_signature_is_that_of_the_published_example) {
    static const fp_aws_keys keys = {.id = "AKIAIOSFODNN7EXAMPLE",
                                     .secret = "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"};
    fp_aws_request request = {.host = FP_LITERAL("examplebucket.s3.amazonaws.com"),
                              .path = FP_LITERAL("/"),
                              .query = FP_LITERAL("max-keys=2&prefix=J"),
                              .region = "us-east-1",
                              .time = 1369353600};
    fp_aws_headers headers;
    ck_assert(fp_aws_sign(&keys, &request, &headers));
    ck_assert_str_eq(headers.date, "x-amz-date: 20130524T000000Z");
    ck_assert_str_eq(headers.token, "");
    ck_assert_str_eq(headers.authorization,
                     "Authorization: AWS4-HMAC-SHA256 "
                     "Credential=AKIAIOSFODNN7EXAMPLE/20130524/us-east-1/s3/aws4_request, "
                     "SignedHeaders=host;x-amz-content-sha256;x-amz-date, "
                     "Signature=34b48302e7b5fa45bde8084f4b7868a86f0a534bc59db6670ed5711ef69dc6f7");
}
END_TEST

START_TEST(a_session_with_the_longest_secret_signs_as_in_botocore) {
    fp_aws_keys keys = {.id = "id", .token = "to/ken+="};
    memset(keys.secret, 's', 255);
    fp_aws_request request = {.host = FP_LITERAL("localhost:9000"),
                              .path = FP_LITERAL("/b/a%20b%2B.mp4"),
                              .region = "eu-west-1",
                              .time = 1369353600};
    fp_aws_headers headers;
    ck_assert(fp_aws_sign(&keys, &request, &headers));
    ck_assert_str_eq(headers.token, "x-amz-security-token: to/ken+=");
    ck_assert_str_eq(strrchr(headers.authorization, '=') + 1,
                     "22d8801c7193fa3b0f73b43c272c4e53ef79bef5783a50fd70d17de606ee616b");
}
END_TEST

static fp_bytes bytes_of(const char *text) {
    return (fp_bytes){(const uint8_t *)text, strlen(text)};
}

START_TEST(a_page_gives_its_keys_and_token) {
    static const char encoded[] =
        "<?xml version='1.0' encoding='UTF-8'?>\n"
        "<ListBucketResult xmlns='http://s3.amazonaws.com/doc/2006-03-01/'>"
        "<IsTruncated>true</IsTruncated><NextContinuationToken>a+%2B=</NextContinuationToken>"
        "<Contents><Key>nul%00</Key><Size>1</Size></Contents>"
        "<Contents><ETag>&quot;e&#34;</ETag><Key>a+b%2B%e6%97%A5%2</Key>"
        "<Owner><Key>wrong</Key></Owner><Size>5000000000</Size></Contents>"
        "<EncodingType>url</EncodingType></ListBucketResult>";
    fp_s3_page page = {0};
    ck_assert(fp_s3_read_page(&page, bytes_of(encoded), &error));
    ck_assert(page.count == 1 && page.is_truncated && page.at[0].size == 5000000000);
    ck_assert_str_eq(fp_s3_page_text(&page, page.at[0].key), "a b+\xe6\x97\xa5%2");
    ck_assert_str_eq(fp_s3_page_text(&page, page.at[0].etag), "\"e\"");
    ck_assert_str_eq(fp_s3_page_text(&page, page.next_token), "a+%2B=");
    for (size_t size = 0; size < strlen(encoded); size++)
        ck_assert(!fp_s3_read_page(&page, (fp_bytes){(const uint8_t *)encoded, size}, &error));

    ck_assert(fp_s3_read_page(&page, bytes_of(LISTING(OBJECT(" a+%20&amp; "))), &error));
    ck_assert(page.count == 1 && !page.is_truncated);
    ck_assert_str_eq(fp_s3_page_text(&page, page.at[0].key), " a+%20& ");
    ck_assert_str_eq(fp_s3_page_text(&page, page.at[0].etag), "");
    ck_assert(fp_s3_read_page(&page, bytes_of("<s:ListBucketResult xmlns:s='s'/>"), &error));
    ck_assert_int_eq(page.count, 0);
    fp_s3_page_free(&page);
}
END_TEST

START_TEST(only_a_whole_listing_is_a_page) {
    static const char *const cases[][2] = {
        {"<html/>", "not a ListBucketResult"},
        {"<!DOCTYPE a [<!ENTITY b 'c'>]>" LISTING(OBJECT("&b;")), "DOCTYPE"},
        {LISTING("<IsTruncated>true</IsTruncated>"), "no NextContinuationToken"},
        {LISTING("<IsTruncated/>"), "neither true nor false"},
        {LISTING(OBJECT("a") "<Contents><Key>b</Key></Contents>"), "lacks its Key or its Size"},
        {LISTING("<Contents><Key>b</Key><Size>-1</Size></Contents>"), "not a number of bytes"},
    };
    fp_s3_page page = {0};
    for (size_t i = 0; i < FP_COUNT(cases); i++) {
        ck_assert(!fp_s3_read_page(&page, bytes_of(cases[i][0]), &error));
        assert_message(cases[i][1]);
    }
    fp_s3_page_free(&page);
}
END_TEST

START_TEST(a_fault_keeps_only_plain_words) {
    fp_s3_error fault =
        fp_s3_read_error(bytes_of("<Error><Code>Moved</Code><Region>eu-west-1</Region><Mess"));
    ck_assert_str_eq(fault.code, "Moved");
    ck_assert_str_eq(fault.region, "eu-west-1");
    fault = fp_s3_read_error(bytes_of("<Error><Region>a/b</Region><Code>NoSu"));
    ck_assert(!*fault.code && !*fault.region);
    ck_assert(!*fp_s3_read_error((fp_bytes){0}).code);
}
END_TEST

TCase *fp_aws_tests(void) {
    TCase *tests = tcase_create("aws");
    tcase_add_checked_fixture(tests, enter_empty_home, remove_home);
    tcase_add_test(tests, nothing_set_means_anonymous);
    tcase_add_test(tests, keys_come_from_the_first_place_that_has_them);
    tcase_add_test(tests, variables_choose_the_profile_and_its_files);
    tcase_add_test(tests, files_are_read_as_editors_leave_them);
    tcase_add_test(tests, the_most_specific_endpoint_and_region_win);
    tcase_add_test(tests, a_bad_profile_is_named_with_its_line);
    tcase_add_test(tests, variables_must_fit_a_header);
    tcase_add_test(tests, commands_are_split_without_a_shell);
    tcase_add_test(tests, expiries_are_iso_8601);
    tcase_add_test(tests, a_process_gives_keys_even_where_sigchld_is_ignored);
    tcase_add_test(tests, a_failing_process_shows_nothing_that_it_printed);
    tcase_add_test(tests, a_process_gets_default_signals);
    tcase_add_test(tests, a_process_may_leave_an_agent_behind);
    tcase_add_test(tests, a_process_that_hangs_is_killed);
    tcase_add_test(tests, the_signature_is_that_of_the_published_example);
    tcase_add_test(tests, a_session_with_the_longest_secret_signs_as_in_botocore);
    tcase_add_test(tests, a_page_gives_its_keys_and_token);
    tcase_add_test(tests, only_a_whole_listing_is_a_page);
    tcase_add_test(tests, a_fault_keeps_only_plain_words);
    return tests;
}
