#include "lib/remote/aws/profile.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/util/error.h"
#include "lib/util/limits.h"
#include "lib/util/text.h"

fp_aws_value fp_aws_variable(const char *name) {
    const char *text = getenv(name);
    return (fp_aws_value){.name = name, .text = fp_text_of(text ? text : "")};
}

bool fp_aws_fail_at(fp_aws_value value, fp_error *error) {
    if (value.file)
        return fp_fail_in(error, "%s, line %d: %s", value.file, value.line, value.name);
    return fp_fail_in(error, "%s", value.name);
}

bool fp_aws_copy(char *out, size_t capacity, fp_aws_value value, fp_error *error) {
    if (value.text.size >= capacity)
        return fp_aws_refuse(value, error, "it is longer than the limit of %zu bytes",
                             capacity - 1);
    if (fp_has_control_characters(value.text))
        return fp_aws_refuse(value, error, "it holds a line break or another control character");
    if (value.text.size)
        memcpy(out, value.text.data, value.text.size);
    out[value.text.size] = '\0';
    return true;
}

bool fp_has_control_characters(fp_text text) {
    for (size_t i = 0; i < text.size; i++)
        if (fp_control_length(text.data + i, text.data + text.size))
            return true;
    return false;
}

bool fp_aws_is_word(fp_text text, const char *marks) {
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        bool is_mark = c && strchr(marks, c);
        if (!fp_is_letter(c) && !fp_is_digit(c) && !is_mark)
            return false;
    }
    return true;
}

/* The files' syntax is that of Python's configparser, with one level of nesting. A comment must
 * have a line of its own. */

typedef struct {
    fp_aws_entries *entries;
    fp_text section;
    int line;
    /* The index and indent of the section's latest setting that is not nested. Lines that are
     * indented further belong to that setting. */
    bool has_outer;
    size_t outer, outer_indent;
} parser;

static bool fail_at_line(const parser *p, const char *problem, fp_error *error) {
    return fp_fail(error, FP_UNREADABLE, "line %d: %s", p->line, problem);
}

static bool add_entry(parser *p, fp_aws_entry entry, fp_error *error) {
    if (!FP_TRY_RESERVE(p->entries, 1))
        return fp_out_of_memory(error);
    entry.section = p->section;
    entry.line = p->line;
    p->entries->at[p->entries->count++] = entry;
    return true;
}

static bool add_section(parser *p, fp_text line, fp_error *error) {
    const char *closing = memchr(line.data, ']', line.size);
    if (!closing)
        return fail_at_line(p, "a section's closing bracket is missing", error);
    p->section = fp_text_trim(fp_text_between(line.data + 1, closing));
    p->has_outer = false;
    return add_entry(p, (fp_aws_entry){0}, error);
}

static bool add_setting(parser *p, fp_text parent, fp_text line, fp_error *error) {
    if (!p->section.data)
        return fail_at_line(p, "a section such as [default] must come first", error);
    size_t sign = 0;
    while (sign < line.size && line.data[sign] != '=' && line.data[sign] != ':')
        sign++;
    if (!sign || sign == line.size)
        return fail_at_line(p, "it is not a [section], a NAME = VALUE or a comment", error);
    fp_aws_entry entry = {
        .parent = parent,
        .name = fp_text_trim((fp_text){line.data, sign}),
        .value = fp_text_trim(fp_text_after(line, sign + 1)),
    };
    return add_entry(p, entry, error);
}

static bool add_indented_line(parser *p, fp_text line, fp_error *error) {
    fp_aws_entry *outer = &p->entries->at[p->outer];
    if (!outer->value.size)
        return add_setting(p, outer->name, line, error);
    outer->value = fp_text_between(outer->value.data, line.data + line.size);
    return true;
}

static bool add_line(parser *p, fp_text line, size_t indent, fp_error *error) {
    if (p->has_outer && indent > p->outer_indent)
        return add_indented_line(p, line, error);
    if (line.data[0] == '[')
        return add_section(p, line, error);
    p->has_outer = true;
    p->outer = p->entries->count;
    p->outer_indent = indent;
    return add_setting(p, (fp_text){0}, line, error);
}

/* The entries point into the text, whose comments are overwritten with spaces. An error's message
 * starts with the line number. */
static bool parse_ini(char *text, size_t size, fp_aws_entries *entries, fp_error *error) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    fp_text rest = {text, size};
    if (fp_text_starts(rest, byte_order_mark))
        rest = fp_text_after(rest, strlen(byte_order_mark));
    parser p = {.entries = entries};
    for (fp_text whole; fp_text_split(&rest, '\n', &whole);) {
        p.line++;
        fp_text line = fp_text_trim(whole);
        if (!line.size)
            continue;
        /* A comment may lie between the lines of one value. */
        if (line.data[0] == '#' || line.data[0] == ';')
            memset(text + (line.data - text), ' ', line.size);
        else if (!add_line(&p, line, (size_t)(line.data - whole.data), error))
            return false;
    }
    return true;
}

/* Loading a profile, and finding its settings. */

/* Replaces the path's leading ~ with the home folder, if the user has one. */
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

/* As in botocore, /dev/null counts as absent. So does a file in a home folder that this user cannot
 * enter, which is common in containers. */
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

static bool load_file(fp_aws_file *file, const char *variable, const char *default_path,
                      fp_error *error) {
    char path[sizeof file->path];
    if (!fp_aws_copy(path, sizeof path, fp_aws_variable(variable), error))
        return false;
    if (!path[0])
        expand_home(file->path, sizeof file->path, default_path);
    else if (fp_text_starts(fp_text_of(path), "~/"))
        expand_home(file->path, sizeof file->path, path);
    else
        memcpy(file->path, path, strlen(path) + 1);
    if (is_absent(file->path))
        return true;
    if (!read_file(file, error))
        return fp_fail_in(error, "%s", file->path);
    if (parse_ini((char *)file->text.at, file->text.count, &file->entries, error))
        return true;
    fp_error problem = *error;
    return fp_fail(error, FP_UNREADABLE, "%s, %s", file->path, problem.message);
}

/* The section [KIND NAME], or [NAME] if `kind` is NULL. */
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

/* If there are several matches, the last one counts. An empty name finds the section's header. */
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
