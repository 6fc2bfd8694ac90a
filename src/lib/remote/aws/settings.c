#include "lib/remote/aws/settings.h"

#include <stdlib.h>

#include "lib/remote/aws/command.h"
#include "lib/remote/aws/process.h"
#include "lib/remote/aws/profile.h"
#include "lib/util/limits.h"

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
    int place = style.text.size ? fp_text_find_word(FP_S3_ADDRESSING_NAMES, '|', style.text) : 0;
    if (place < 0)
        return fp_aws_refuse(style, error, "it must be auto, virtual or path");
    settings->addressing = (fp_s3_addressing)place;
    return true;
}

static fp_aws_key_values keys_in_environment(void) {
    return (fp_aws_key_values){
        .id = fp_aws_variable("AWS_ACCESS_KEY_ID"),
        .secret = fp_aws_variable("AWS_SECRET_ACCESS_KEY"),
        .token = fp_aws_either(fp_aws_variable("AWS_SESSION_TOKEN"),
                               fp_aws_variable("AWS_SECURITY_TOKEN")),
        .expiry = fp_aws_variable("AWS_CREDENTIAL_EXPIRATION"),
    };
}

static fp_aws_key_values keys_in_file(const fp_aws_profile *profile, const fp_aws_file *file) {
    return (fp_aws_key_values){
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
        return fp_aws_blame(command, error);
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
        return fp_aws_blame(command, error);
    return true;
}

/* To go on without keys would end in a 403 that explains nothing. */
static bool refuse_logins(const fp_aws_profile *profile, fp_error *error) {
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

static bool take_keys(fp_aws_keys *keys, const fp_aws_profile *profile, fp_heartbeat heartbeat,
                      fp_error *error) {
    if (is_true(fp_aws_variable("AWS_NO_SIGN_REQUEST")))
        return true;
    fp_aws_key_values values = keys_in_environment();
    if (fp_aws_has_keys(&values))
        return fp_aws_take_keys(keys, &values, error);

    /* Such a profile's own keys are for taking on the role, and would sign as someone else. */
    bool assumes_role = fp_aws_profile_value(profile, "role_arn").text.size &&
                        fp_aws_profile_value(profile, "source_profile").text.size;
    values = keys_in_file(profile, &profile->credentials);
    if (!assumes_role && fp_aws_has_keys(&values))
        return fp_aws_take_keys(keys, &values, error);
    fp_aws_value command = fp_aws_profile_value(profile, "credential_process");
    if (command.text.size)
        return take_keys_of_process(keys, command, heartbeat, error);
    values = keys_in_file(profile, &profile->config);
    if (!assumes_role && fp_aws_has_keys(&values))
        return fp_aws_take_keys(keys, &values, error);
    return refuse_logins(profile, error);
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
    return take_keys(&settings->keys, profile, heartbeat, error);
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
