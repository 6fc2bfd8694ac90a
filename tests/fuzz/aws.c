/* AWS's profiles, commands, printed keys, expiries and replies. Nothing is run. */
#include "fuzz.h"
#include "lib/remote/aws/credentials.h"
#include "lib/remote/aws/profile.h"
#include "lib/remote/aws/s3.h"

static void read_as_profile(const uint8_t *data, size_t size) {
    setenv("AWS_SHARED_CREDENTIALS_FILE", "/dev/null", 1);
    setenv("AWS_CONFIG_FILE", file_of(data, size), 1);
    setenv("AWS_PROFILE", "lab", 1);
    fp_aws_profile profile = {0};
    fp_aws_value value;
    fp_error error;
    char url[64];
    if (fp_aws_profile_load(&profile, &error) &&
        fp_aws_profile_s3_value(&profile, "endpoint_url", &value, &error) &&
        fp_aws_copy(url, sizeof url, value, &error))
        require(strlen(url) == value.text.size);
    fp_aws_profile_free(&profile);
}

static void read_as_command(fp_text text) {
    fp_error error;
    char **words = fp_aws_split_command(text, &error);
    if (!words)
        return;
    size_t size = 0;
    for (char **word = words; *word; word++)
        size += strlen(*word) + 1;
    require(size && size <= text.size + 1);
    free((void *)words);
}

static void read_as_keys(fp_text text) {
    fp_aws_keys keys;
    fp_error error;
    if (fp_aws_parse_keys(&keys, text, &error))
        require(*keys.id && *keys.secret && !strpbrk(keys.id, "\r\n") &&
                !strpbrk(keys.token, "\r\n"));
    int64_t seconds;
    fp_aws_parse_expiry(text, &seconds);
}

static void read_as_replies(fp_bytes xml) {
    fp_s3_page page = {0};
    fp_error error;
    if (fp_s3_read_page(&page, xml, &error)) {
        require(!page.is_truncated || *fp_s3_page_text(&page, page.next_token));
        for (size_t i = 0; i < page.count; i++)
            require(page.at[i].size >= 0 && *fp_s3_page_text(&page, page.at[i].key) &&
                    !strpbrk(fp_s3_page_text(&page, page.at[i].etag), "\r\n"));
    }
    fp_s3_page_free(&page);
    fp_s3_error fault = fp_s3_read_error(xml);
    require(!strpbrk(fault.code, " \r\n") && !strpbrk(fault.region, "/@:"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fp_bytes bytes = {data, size};
    read_as_profile(data, size);
    read_as_command(fp_bytes_text(bytes));
    read_as_keys(fp_bytes_text(bytes));
    read_as_replies(bytes);
    return 0;
}
