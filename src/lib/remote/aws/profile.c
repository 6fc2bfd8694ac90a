#include "lib/remote/aws/profile.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/util/limits.h"

/* Leaves the ~ where the user has no home. */
static void expand_home(char *out, size_t capacity, const char *path) {
    struct passwd user, *found = NULL;
    char memory[4096];
    const char *home = getenv("HOME");
    if (!home && !getpwuid_r(getuid(), &user, memory, sizeof memory, &found) && found)
        home = found->pw_dir;
    snprintf(out, capacity, "%s%s", home ? home : "~", path + 1);
}

static bool read_all(int descriptor, fp_byte_array *text, fp_error *error) {
    enum { READ_BYTES = 4096 };
    while (text->count <= FP_MAX_CONFIG_BYTES) {
        if (!FP_TRY_RESERVE(text, READ_BYTES))
            return fp_out_of_memory(error);
        ssize_t size = read(descriptor, text->at + text->count, READ_BYTES);
        if (!size)
            return true;
        if (size > 0)
            text->count += (size_t)size;
        else if (errno != EINTR)
            return fp_fail(error, FP_UNREADABLE, "%s", strerror(errno));
    }
    return fp_fail(error, FP_UNREADABLE, "it is larger than the limit of %d MiB",
                   FP_MAX_CONFIG_BYTES >> 20);
}

/* As for botocore, /dev/null is no file, and nor is one in a home that is closed to this user, as
 * it often is in a container. */
static bool is_absent(const char *path) {
    struct stat status;
    if (stat(path, &status))
        return errno == ENOENT || errno == ENOTDIR || errno == EACCES;
    return !S_ISREG(status.st_mode);
}

static bool read_file(fp_aws_file *file, fp_error *error) {
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fp_fail(error, FP_UNREADABLE, "%s", strerror(errno));
    bool ok = read_all(descriptor, &file->text, error);
    close(descriptor);
    return ok;
}

static bool load_file(fp_aws_file *file, const char *variable, const char *usual_path,
                      fp_error *error) {
    char path[sizeof file->path];
    if (!fp_aws_copy(path, sizeof path, fp_aws_variable(variable), error))
        return false;
    if (!path[0])
        expand_home(file->path, sizeof file->path, usual_path);
    else if (fp_text_starts(fp_text_of(path), "~/"))
        expand_home(file->path, sizeof file->path, path);
    else
        memcpy(file->path, path, strlen(path) + 1);
    if (is_absent(file->path))
        return true;
    if (!read_file(file, error))
        return fp_fail_in(error, "%s", file->path);
    if (fp_aws_parse_ini((char *)file->text.at, file->text.count, &file->entries, error))
        return true;
    fp_error problem = *error;
    return fp_fail(error, FP_UNREADABLE, "%s, %s", file->path, problem.message);
}

/* [KIND NAME], or [NAME] where the kind is NULL. */
typedef struct {
    const char *kind;
    fp_text name;
} section;

static fp_text without_quotes(fp_text text) {
    if (text.size < 2 || text.data[0] != text.data[text.size - 1])
        return text;
    bool is_quoted = text.data[0] == '"' || text.data[0] == '\'';
    return is_quoted ? (fp_text){text.data + 1, text.size - 2} : text;
}

static bool is_section(fp_text header, section wanted) {
    if (!wanted.kind)
        return fp_text_equal(header, wanted.name);
    if (fp_text_is(header, "default"))
        return !strcmp(wanted.kind, "profile") && fp_text_equal(header, wanted.name);
    if (!fp_text_starts(header, wanted.kind))
        return false;
    fp_text rest = fp_text_after(header, strlen(wanted.kind));
    if (!rest.size || !fp_is_space(rest.data[0]))
        return false;
    return fp_text_equal(without_quotes(fp_text_trim(rest)), wanted.name);
}

/* The last such entry counts. An empty name finds the section's header. */
static fp_aws_value find(const fp_aws_file *file, section wanted, const char *parent,
                         const char *name) {
    fp_aws_value value = {.name = name};
    for (size_t i = 0; i < file->entries.count; i++) {
        const fp_aws_entry *entry = &file->entries.at[i];
        if (!fp_text_alike(entry->name, fp_text_of(name)) ||
            !fp_text_alike(entry->parent, fp_text_of(parent)) ||
            !is_section(entry->section, wanted))
            continue;
        value.text = entry->value;
        value.file = file->path;
        value.line = entry->line;
    }
    return value;
}

static bool has_section(const fp_aws_file *file, section wanted) {
    return find(file, wanted, "", "").file;
}

static section section_in(const fp_aws_profile *profile, const fp_aws_file *file) {
    return (section){.kind = file->is_config ? "profile" : NULL, .name = profile->name};
}

static bool check_exists(const fp_aws_profile *profile, fp_aws_value name, fp_error *error) {
    const fp_aws_file *credentials = &profile->credentials, *config = &profile->config;
    if (has_section(credentials, section_in(profile, credentials)) ||
        has_section(config, section_in(profile, config)))
        return true;
    return fp_aws_refuse(name, error, "there is no [%.*s] in %s, and no [profile %.*s] in %s",
                         FP_SHOW(name.text), credentials->path, FP_SHOW(name.text), config->path);
}

bool fp_aws_profile_load(fp_aws_profile *profile, fp_error *error) {
    profile->config.is_config = true;
    if (!load_file(&profile->credentials, "AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials",
                   error))
        return false;
    if (!load_file(&profile->config, "AWS_CONFIG_FILE", "~/.aws/config", error))
        return false;
    fp_aws_value name =
        fp_aws_either(fp_aws_variable("AWS_PROFILE"), fp_aws_variable("AWS_DEFAULT_PROFILE"));
    if (!name.text.size) {
        profile->name = fp_text_of("default");
        return true;
    }
    profile->name = name.text;
    return check_exists(profile, name, error);
}

static void free_file(fp_aws_file *file) {
    free(file->text.at);
    free(file->entries.at);
}

void fp_aws_profile_free(fp_aws_profile *profile) {
    free_file(&profile->credentials);
    free_file(&profile->config);
}

fp_aws_value fp_aws_profile_value_in(const fp_aws_profile *profile, const fp_aws_file *file,
                                     const char *name) {
    return find(file, section_in(profile, file), "", name);
}

fp_aws_value fp_aws_profile_value(const fp_aws_profile *profile, const char *name) {
    return fp_aws_either(fp_aws_profile_value_in(profile, &profile->credentials, name),
                         fp_aws_profile_value_in(profile, &profile->config, name));
}

bool fp_aws_profile_s3_value(const fp_aws_profile *profile, const char *name, fp_aws_value *value,
                             fp_error *error) {
    const fp_aws_file *config = &profile->config;
    *value = find(config, section_in(profile, config), "s3", name);
    fp_aws_value named = fp_aws_profile_value(profile, "services");
    if (!named.text.size)
        return true;
    section services = {.kind = "services", .name = named.text};
    if (!has_section(config, services))
        return fp_aws_refuse(named, error, "there is no such [services NAME] in %s", config->path);
    *value = fp_aws_either(find(config, services, "s3", name), *value);
    return true;
}
