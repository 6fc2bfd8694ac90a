#include "lib/remote/aws/credentials.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "lib/remote/aws/profile.h"
#include "lib/util/clock.h"
#include "lib/util/json_scan.h"
#include "lib/util/limits.h"

/* Parsing an expiry time. Each take_ function moves *rest past its part, or returns false. */

static bool take_one_of(fp_text *rest, const char *characters) {
    if (!rest->size || !rest->data[0] || !strchr(characters, rest->data[0]))
        return false;
    *rest = fp_text_after(*rest, 1);
    return true;
}

static bool take_number(fp_text *rest, int digits, int most, int *value) {
    for (*value = 0; digits; digits--) {
        if (!rest->size || !fp_is_digit(rest->data[0]))
            return false;
        *value = *value * 10 + (rest->data[0] - '0');
        *rest = fp_text_after(*rest, 1);
    }
    return *value <= most;
}

static bool take_date(fp_text *rest, int64_t *seconds) {
    int year, month, day;
    if (!take_number(rest, 4, 9999, &year) || !take_one_of(rest, "-"))
        return false;
    if (!take_number(rest, 2, 12, &month) || !take_one_of(rest, "-"))
        return false;
    if (!take_number(rest, 2, 31, &day))
        return false;
    struct tm date = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
    *seconds = timegm(&date);
    /* timegm moves a day that does not exist into another month. */
    return date.tm_mon == month - 1;
}

static bool take_time(fp_text *rest, int *seconds) {
    int hour, minute, second;
    if (!take_number(rest, 2, 23, &hour) || !take_one_of(rest, ":"))
        return false;
    if (!take_number(rest, 2, 59, &minute) || !take_one_of(rest, ":"))
        return false;
    if (!take_number(rest, 2, 60, &second))
        return false;
    *seconds = hour * 3600 + minute * 60 + second;
    if (take_one_of(rest, ".,"))
        while (take_one_of(rest, "0123456789"))
            continue;
    return true;
}

static bool take_zone(fp_text *rest, int *seconds_ahead) {
    *seconds_ahead = 0;
    if (!rest->size || take_one_of(rest, "Zz"))
        return true;
    int sign = rest->data[0] == '-' ? -1 : 1;
    int hours, minutes = 0;
    if (!take_one_of(rest, "+-") || !take_number(rest, 2, 23, &hours))
        return false;
    if (rest->size) {
        take_one_of(rest, ":");
        if (!take_number(rest, 2, 59, &minutes))
            return false;
    }
    *seconds_ahead = sign * (hours * 3600 + minutes * 60);
    return true;
}

bool fp_aws_parse_expiry(fp_text text, int64_t *seconds) {
    int64_t midnight;
    int time_of_day, ahead;
    if (!take_date(&text, &midnight) || !take_one_of(&text, "Tt "))
        return false;
    if (!take_time(&text, &time_of_day) || !take_zone(&text, &ahead))
        return false;
    *seconds = midnight + time_of_day - ahead;
    return !text.size;
}

/* Checking keys, and reading those that a credential_process prints. */

typedef struct {
    fp_aws_value id, secret, token, expiry;
} key_values;

/* Whether either half of a key pair is set. */
static bool has_keys(const key_values *values) {
    return values->id.text.size || values->secret.text.size;
}

/* Spaces are refused, because a server collapses them in a header before it checks the
 * signature. */
static bool copy_for_header(char *out, size_t capacity, fp_aws_value value, fp_error *error) {
    if (!fp_aws_copy(out, capacity, value, error))
        return false;
    if (strchr(out, ' '))
        return fp_aws_refuse(value, error, "it holds a space");
    return true;
}

static bool take_expiry(int64_t *expires, fp_aws_value value, fp_error *error) {
    *expires = 0;
    if (!value.text.size)
        return true;
    int64_t seconds;
    if (!fp_aws_parse_expiry(value.text, &seconds))
        return fp_aws_refuse(value, error, "it is not a time such as 2030-01-31T12:00:00Z");
    /* Programs in Go print the year 1 for a time that was never set. */
    *expires = FP_MAX(seconds, 0);
    return true;
}

static bool take_keys(fp_aws_keys *keys, const key_values *values, fp_error *error) {
    if (!values->secret.text.size)
        return fp_aws_refuse(values->id, error, "it is set without %s", values->secret.name);
    if (!values->id.text.size)
        return fp_aws_refuse(values->secret, error, "it is set without %s", values->id.name);
    if (!copy_for_header(keys->id, sizeof keys->id, values->id, error))
        return false;
    if (!fp_aws_copy(keys->secret, sizeof keys->secret, values->secret, error))
        return false;
    if (!copy_for_header(keys->token, sizeof keys->token, values->token, error))
        return false;
    return take_expiry(&keys->expires, values->expiry, error);
}

static bool check_object(fp_text text, fp_error *error) {
    fp_json json = fp_json_of(text);
    fp_text value;
    fp_json_value(&json, &value);
    if (!fp_json_finish(&json, error)) {
        error->cause = FP_UNREADABLE;
        return false;
    }
    if (!fp_json_find(text, "Version", &value) || !fp_text_is(value, "1"))
        return fp_fail(error, FP_UNREADABLE, "it is not an object with \"Version\": 1");
    return true;
}

/* Finds the object's member named `value->name`, decodes its string into *memory, and advances
 * *memory. */
static bool find_string(fp_text object, fp_aws_value *value, char **memory, fp_error *error) {
    fp_text found;
    if (!fp_json_find(object, value->name, &found) || fp_text_is(found, "null"))
        return true;
    if (!fp_json_is_string(found))
        return fp_aws_refuse(*value, error, "it is not a string");
    char *start = *memory;
    *memory = fp_json_unescape(start, found);
    value->text = fp_text_between(start, *memory);
    return true;
}

static bool take_members(fp_aws_keys *keys, fp_text object, char *memory, fp_error *error) {
    key_values values = {
        .id.name = "AccessKeyId",
        .secret.name = "SecretAccessKey",
        .token.name = "SessionToken",
        .expiry.name = "Expiration",
    };
    fp_aws_value *members[] = {&values.id, &values.secret, &values.token, &values.expiry};
    for (size_t i = 0; i < FP_COUNT(members); i++)
        if (!find_string(object, members[i], &memory, error))
            return false;
    if (!has_keys(&values))
        return fp_fail(error, FP_UNREADABLE, "it has no AccessKeyId and SecretAccessKey");
    return take_keys(keys, &values, error);
}

bool fp_aws_parse_keys(fp_aws_keys *keys, fp_text json, fp_error *error) {
    if (!check_object(json, error))
        return false;
    char *memory = calloc(json.size, 1);
    if (!memory)
        return fp_out_of_memory(error);
    bool ok = take_members(keys, json, memory, error);
    free(memory);
    return ok;
}

/* Running a credential_process. */

/* Copies the word at *from to *to, adds a NUL, and advances both. */
static bool copy_word(const char **from, const char *end, char **to, fp_error *error) {
    const char *at = *from;
    char *out = *to;
    char quote = 0;
    while (at < end && (quote || !fp_is_space(*at))) {
        char c = *at++;
        if (c == '\\' && quote != '\'') {
            if (at == end)
                return fp_fail(error, FP_UNREADABLE, "it ends with a backslash");
            if (quote && *at != '"' && *at != '\\')
                *out++ = c;
            *out++ = *at++;
        } else if (quote && c == quote) {
            quote = 0;
        } else if (!quote && (c == '"' || c == '\'')) {
            quote = c;
        } else {
            *out++ = c;
        }
    }
    if (quote)
        return fp_fail(error, FP_UNREADABLE, "a quote is not closed");
    *out++ = '\0';
    *from = at;
    *to = out;
    return true;
}

static bool copy_words(fp_text line, char **words, char *texts, fp_error *error) {
    if (memchr(line.data, '\0', line.size))
        return fp_fail(error, FP_UNREADABLE, "it holds a NUL");
    const char *end = line.data + line.size;
    const char *at = fp_skip_space(line.data, end);
    if (at == end)
        return fp_fail(error, FP_UNREADABLE, "it names no program");
    for (; at < end; at = fp_skip_space(at, end)) {
        *words++ = texts;
        if (!copy_word(&at, end, &texts, error))
            return false;
    }
    return true;
}

char **fp_aws_split_command(fp_text line, fp_error *error) {
    /* Each word but the last takes at least a character and a space. */
    size_t most_words = line.size / 2 + 2;
    void *block = calloc(most_words * sizeof(char *) + line.size + 1, 1);
    if (!block) {
        (void)fp_out_of_memory(error);
        return NULL;
    }
    char **words = (char **)block;
    if (copy_words(line, words, (char *)(words + most_words), error))
        return words;
    free(block);
    return NULL;
}

enum { PAUSE_MILLISECONDS = 10, READ_BYTES = 4096 };

typedef struct {
    pid_t id;
    int pipe; /* from its standard output */
    bool is_pipe_closed, has_ended;
    int status;
} child;

/* These three return an errno, or 0. */
static int set_files(posix_spawn_file_actions_t *files, int output) {
    /* This comes first, because the pipe may itself be descriptor 0 or 2 if the application has
     * closed those. */
    int failure = posix_spawn_file_actions_adddup2(files, output, STDOUT_FILENO);
    if (!failure)
        failure = posix_spawn_file_actions_addopen(files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!failure)
        failure = posix_spawn_file_actions_addopen(files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
#if __GLIBC__ == 2 && __GLIBC_MINOR__ >= 34
    /* If the program leaves an agent running, that must not hold the application's pipes and
     * locks. */
    if (!failure)
        failure = posix_spawn_file_actions_addclosefrom_np(files, STDERR_FILENO + 1);
#endif
    return failure;
}

/* Resets the signals, since the program would inherit those that we ignore or block. It stays in
 * our process group, so that it can ask for a password on the terminal and gets the user's
 * Ctrl-C. */
static int spawn_with(pid_t *id, char *const *words, const posix_spawn_file_actions_t *files) {
    posix_spawnattr_t attributes;
    int failure = posix_spawnattr_init(&attributes);
    if (failure)
        return failure;
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    failure = posix_spawnp(id, words[0], files, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

static int spawn(pid_t *id, char *const *words, int output) {
    posix_spawn_file_actions_t files;
    int failure = posix_spawn_file_actions_init(&files);
    if (failure)
        return failure;
    failure = set_files(&files, output);
    if (!failure)
        failure = spawn_with(id, words, &files);
    posix_spawn_file_actions_destroy(&files);
    return failure;
}

static bool start_child(child *c, char *const *words, fp_error *error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return fp_fail(error, FP_UNREADABLE, "cannot start it: %s", strerror(errno));
    int failure = spawn(&c->id, words, ends[1]);
    close(ends[1]);
    if (failure) {
        close(ends[0]);
        return fp_fail(error, FP_UNREADABLE, "cannot start it: %s", strerror(failure));
    }
    c->pipe = ends[0];
    return true;
}

/* If SIGCHLD is ignored, or the application reaps all children, the exit status is lost. It then
 * stays 0, and the output alone decides. */
static void reap(child *c, int flags) {
    if (c->has_ended)
        return;
    pid_t found;
    do
        found = waitpid(c->id, &c->status, flags);
    while (found < 0 && errno == EINTR);
    c->has_ended = found != 0;
}

static void stop_child(child *c) {
    /* Once the child has been reaped, its id may belong to another process. */
    reap(c, WNOHANG);
    if (!c->has_ended && !kill(c->id, SIGKILL))
        reap(c, 0);
    close(c->pipe);
}

static bool read_some(child *c, size_t limit, fp_byte_array *output, fp_error *error) {
    if (!FP_TRY_RESERVE(output, READ_BYTES))
        return fp_out_of_memory(error);
    ssize_t size = read(c->pipe, output->at + output->count, READ_BYTES);
    if (size < 0 && errno == EINTR)
        return true;
    if (size < 0)
        return fp_fail(error, FP_UNREADABLE, "cannot read its output: %s", strerror(errno));
    c->is_pipe_closed = size == 0;
    output->count += (size_t)size;
    if (output->count > limit)
        return fp_fail(error, FP_UNREADABLE, "it printed more than the limit of %zu bytes", limit);
    return true;
}

/* Reads until the child has ended and the pipe is empty. It cannot wait for end of file, because a
 * grandchild may keep the pipe open forever. */
static bool read_output(child *c, const fp_aws_process *process, fp_byte_array *output,
                        fp_error *error) {
    double deadline = fp_now() + process->timeout_seconds;
    while (fp_now() < deadline) {
        if (!fp_beat(process->heartbeat))
            return fp_fail(error, FP_CANCELLED, "cancelled");
        reap(c, WNOHANG);
        struct pollfd waiting = {.fd = c->is_pipe_closed ? -1 : c->pipe, .events = POLLIN};
        int ready = poll(&waiting, 1, c->has_ended ? 0 : PAUSE_MILLISECONDS);
        if (!ready && c->has_ended)
            return true;
        if (ready > 0 && !read_some(c, process->max_output_bytes, output, error))
            return false;
    }
    return fp_fail(error, FP_UNREADABLE, "it did not finish within %d s, and was killed",
                   process->timeout_seconds);
}

bool fp_aws_run(const fp_aws_process *process, fp_byte_array *output, fp_error *error) {
    child c = {0};
    if (!start_child(&c, process->words, error))
        return false;
    bool ok = read_output(&c, process, output, error);
    stop_child(&c);
    if (!ok)
        return false;
    if (WIFSIGNALED(c.status))
        return fp_fail(error, FP_UNREADABLE, "it was ended by signal %d", WTERMSIG(c.status));
    if (WEXITSTATUS(c.status))
        return fp_fail(error, FP_UNREADABLE, "it exited with status %d: run it by hand to see why",
                       WEXITSTATUS(c.status));
    return true;
}

/* Choosing among the environment, the profile and the credential_process. */

static bool is_true(fp_aws_value value) {
    return fp_text_find_word("true|yes|1", '|', value.text) >= 0;
}

static fp_aws_value variable_or_setting(const char *variable, const fp_aws_profile *profile,
                                        const char *name) {
    return fp_aws_either(fp_aws_variable(variable), fp_aws_profile_value(profile, name));
}

static bool take_region(fp_aws_settings *settings, const fp_aws_profile *profile, fp_error *error) {
    fp_aws_value region =
        fp_aws_either(fp_aws_variable("AWS_REGION"),
                      variable_or_setting("AWS_DEFAULT_REGION", profile, "region"));
    if (!region.text.size)
        region.text = fp_text_of("us-east-1");
    if (!fp_aws_is_word(region.text, "-_"))
        return fp_aws_refuse(region, error, "it may hold only letters, digits, - and _");
    return fp_aws_copy(settings->region, sizeof settings->region, region, error);
}

static bool take_endpoint(fp_aws_settings *settings, const fp_aws_profile *profile,
                          fp_error *error) {
    if (is_true(variable_or_setting("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS", profile,
                                    "ignore_configured_endpoint_urls")))
        return true;
    fp_aws_value url =
        fp_aws_either(fp_aws_variable("AWS_ENDPOINT_URL_S3"), fp_aws_variable("AWS_ENDPOINT_URL"));
    if (!url.text.size && !fp_aws_profile_s3_value(profile, "endpoint_url", &url, error))
        return false;
    url = fp_aws_either(url, fp_aws_profile_value(profile, "endpoint_url"));
    return fp_aws_copy(settings->endpoint, sizeof settings->endpoint, url, error);
}

static bool take_addressing(fp_aws_settings *settings, const fp_aws_profile *profile,
                            fp_error *error) {
    fp_aws_value style;
    if (!fp_aws_profile_s3_value(profile, "addressing_style", &style, error))
        return false;
    int index = style.text.size ? fp_text_find_word("auto|virtual|path", '|', style.text) : 0;
    if (index < 0)
        return fp_aws_refuse(style, error, "it must be auto, virtual or path");
    settings->addressing = (fp_s3_addressing)index;
    return true;
}

static key_values keys_in_environment(void) {
    return (key_values){
        .id = fp_aws_variable("AWS_ACCESS_KEY_ID"),
        .secret = fp_aws_variable("AWS_SECRET_ACCESS_KEY"),
        .token = fp_aws_either(fp_aws_variable("AWS_SESSION_TOKEN"),
                               fp_aws_variable("AWS_SECURITY_TOKEN")),
        .expiry = fp_aws_variable("AWS_CREDENTIAL_EXPIRATION"),
    };
}

static key_values keys_in_file(const fp_aws_profile *profile, const fp_aws_file *file) {
    return (key_values){
        .id = fp_aws_profile_value_in(profile, file, "aws_access_key_id"),
        .secret = fp_aws_profile_value_in(profile, file, "aws_secret_access_key"),
        .token = fp_aws_either(fp_aws_profile_value_in(profile, file, "aws_session_token"),
                               fp_aws_profile_value_in(profile, file, "aws_security_token")),
    };
}

static bool take_printed_keys(fp_aws_keys *keys, const fp_byte_array *output, fp_error *error) {
    if (!output->count)
        return fp_fail(error, FP_UNREADABLE, "it printed nothing: run it by hand to see why");
    if (!fp_aws_parse_keys(keys, (fp_text){(const char *)output->at, output->count}, error))
        return fp_fail_in(error, "its output");
    return true;
}

static bool take_keys_of_process(fp_aws_keys *keys, fp_aws_value command, fp_heartbeat heartbeat,
                                 fp_error *error) {
    char **words = fp_aws_split_command(command.text, error);
    if (!words)
        return fp_aws_fail_at(command, error);
    fp_aws_process process = {
        .words = words,
        .timeout_seconds = FP_MAX_CREDENTIAL_PROCESS_SECONDS,
        .max_output_bytes = FP_MAX_CREDENTIAL_PROCESS_BYTES,
        .heartbeat = heartbeat,
    };
    fp_byte_array output = {0};
    bool ok = fp_aws_run(&process, &output, error);
    if (ok)
        ok = take_printed_keys(keys, &output, error);
    free(output.at);
    free((void *)words);
    if (!ok)
        return fp_aws_fail_at(command, error);
    return true;
}

/* Fails for a profile that needs a role or single sign-on. Going on without keys would end in a 403
 * that explains nothing. */
static bool check_no_login(const fp_aws_profile *profile, fp_error *error) {
    static const char *const names[] = {
        "role_arn",       "web_identity_token_file", "sso_session",   "sso_start_url",
        "sso_account_id", "sso_role_name",           "login_session",
    };
    for (size_t i = 0; i < FP_COUNT(names); i++) {
        fp_aws_value value = fp_aws_profile_value(profile, names[i]);
        if (value.text.size)
            return fp_aws_refuse(value, error,
                                 "roles and single sign-on are not supported: export the keys with "
                                 "`aws configure export-credentials --profile %.*s --format env`, "
                                 "or make that, without --format, another profile's "
                                 "credential_process",
                                 FP_SHOW(profile->name));
    }
    return true;
}

static bool find_keys(fp_aws_keys *keys, const fp_aws_profile *profile, fp_heartbeat heartbeat,
                      fp_error *error) {
    if (is_true(fp_aws_variable("AWS_NO_SIGN_REQUEST")))
        return true;
    key_values values = keys_in_environment();
    if (has_keys(&values))
        return take_keys(keys, &values, error);

    /* The keys of such a profile are only for assuming the role, and would sign as someone else. */
    bool assumes_role = fp_aws_profile_value(profile, "role_arn").text.size &&
                        fp_aws_profile_value(profile, "source_profile").text.size;
    values = keys_in_file(profile, &profile->credentials);
    if (!assumes_role && has_keys(&values))
        return take_keys(keys, &values, error);
    fp_aws_value command = fp_aws_profile_value(profile, "credential_process");
    if (command.text.size)
        return take_keys_of_process(keys, command, heartbeat, error);
    values = keys_in_file(profile, &profile->config);
    if (!assumes_role && has_keys(&values))
        return take_keys(keys, &values, error);
    return check_no_login(profile, error);
}

static bool take_settings(fp_aws_settings *settings, const fp_aws_profile *profile,
                          fp_heartbeat heartbeat, fp_error *error) {
    if (!take_region(settings, profile, error))
        return false;
    if (!take_endpoint(settings, profile, error))
        return false;
    if (!take_addressing(settings, profile, error))
        return false;
    stpcpy(settings->config_path, profile->config.path);
    stpcpy(settings->credentials_path, profile->credentials.path);
    fp_aws_value bundle = variable_or_setting("AWS_CA_BUNDLE", profile, "ca_bundle");
    if (!fp_aws_copy(settings->ca_bundle, sizeof settings->ca_bundle, bundle, error))
        return false;
    return find_keys(&settings->keys, profile, heartbeat, error);
}

bool fp_aws_load_settings(fp_aws_settings *settings, fp_heartbeat heartbeat, fp_error *error) {
    memset(settings, 0, sizeof *settings);
    fp_aws_profile profile = {0};
    bool ok = fp_aws_profile_load(&profile, error);
    if (ok)
        ok = take_settings(settings, &profile, heartbeat, error);
    fp_aws_profile_free(&profile);
    return ok;
}
