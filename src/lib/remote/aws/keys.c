#include "lib/remote/aws/keys.h"

#include <stdlib.h>

#include "lib/remote/aws/expiry.h"
#include "lib/util/json_scan.h"

/* A server folds the spaces of a header before it checks the signature. */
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

bool fp_aws_take_keys(fp_aws_keys *keys, const fp_aws_key_values *values, fp_error *error) {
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

/* Decodes the member of the value's name to *memory, and moves that on. */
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
    fp_aws_key_values values = {
        .id.name = "AccessKeyId",
        .secret.name = "SecretAccessKey",
        .token.name = "SessionToken",
        .expiry.name = "Expiration",
    };
    fp_aws_value *members[] = {&values.id, &values.secret, &values.token, &values.expiry};
    for (size_t i = 0; i < FP_COUNT(members); i++)
        if (!find_string(object, members[i], &memory, error))
            return false;
    if (!fp_aws_has_keys(&values))
        return fp_fail(error, FP_UNREADABLE, "it has no AccessKeyId and SecretAccessKey");
    return fp_aws_take_keys(keys, &values, error);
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
