#include "job/outputs.h"

#include <stdlib.h>
#include <unistd.h>

#include "job/journal/sink.h"
#include "lib/io/file.h"
#include "lib/io/file_type.h"
#include "lib/io/paths.h"
#include "lib/remote/remote.h"
#include "lib/util/text.h"
#include "table/parquet/parts.h"
#include "text/buffer.h"

/* The local files that a job reads, but for the catalogs of --reuse and the files that rows name.
 */
typedef struct {
    fp_identity *at;
    size_t count, capacity;
    bool is_filled;
} input_files;

static fp_identity identity_of_table(const char *name) {
    return fp_identity_of(strcmp(name, "-") ? name : NULL, STDIN_FILENO);
}

static void add_file(input_files *files, const char *path) {
    *(fp_identity *)FP_APPEND(files) = fp_identity_of(path, -1);
}

/* Adds nothing unless the table is a folder of Parquet parts. */
static void add_parts(input_files *files, const char *table) {
    fp_parts parts = {0};
    fp_buffer path = {0};
    fp_error ignored; /* reading the table will report it */
    fp_find_parts(&parts, &(fp_inputs){0}, table, (fp_wait_hook){0}, &ignored);
    for (size_t i = 0; i < parts.names.count; i++) {
        fp_set_part_path(&path, fp_text_of(table), parts.names.at[i]);
        add_file(files, fp_buffer_string(&path));
    }
    fp_buffer_free(&path);
    fp_parts_free(&parts);
}

static void find_input_files(input_files *files, const fp_job *job) {
    const fp_inputs *inputs = job->layout->inputs;
    if (job->config)
        add_file(files, job->config);
    if (inputs->list) {
        *(fp_identity *)FP_APPEND(files) = identity_of_table(inputs->list);
        add_parts(files, inputs->list);
    }
    for (size_t i = 0; i < job->reused->count; i++)
        add_parts(files, job->reused->at[i]);
    for (size_t i = 0; inputs->remote && fp_remote_file(inputs->remote, i); i++)
        add_file(files, fp_remote_file(inputs->remote, i));
    fp_buffer path = {0};
    for (size_t i = 0; i < inputs->path_count; i++)
        add_file(files, fp_inputs_resolve(inputs, fp_text_of(inputs->paths[i]), &path));
    fp_buffer_free(&path);
    files->is_filled = true;
}

/* Finding the inputs can take long, so it is done at most once, and only if an output exists. */
static bool is_an_input(input_files *files, const fp_job *job, fp_identity output) {
    if (!output.inode)
        return false;
    if (!files->is_filled)
        find_input_files(files, job);
    for (size_t i = 0; i < files->count; i++)
        if (fp_same_file(output, files->at[i]))
            return true;
    return false;
}

static bool is_reused(const fp_job *job, fp_identity output) {
    for (size_t i = 0; i < job->reused->count; i++)
        if (fp_same_file(output, identity_of_table(job->reused->at[i])))
            return true;
    return false;
}

/* The folder that holds a file, without symbolic links; NULL if it does not exist. Free it. */
static char *real_folder_of(const char *path) {
    fp_buffer folder = {0};
    fp_put_text(&folder, fp_text_between(path, fp_path_name(fp_text_of(path)).data));
    fp_put_char(&folder, '.');
    char *real = realpath(fp_buffer_string(&folder), NULL);
    fp_buffer_free(&folder);
    return real;
}

/* Whether two names would be one file, even if neither exists yet. */
static bool collide(const char *a, const char *b) {
    if (!fp_text_equal(fp_path_name(fp_text_of(a)), fp_path_name(fp_text_of(b))))
        return fp_same_file(fp_identity_of(a, -1), fp_identity_of(b, -1));
    char *folders[] = {real_folder_of(a), real_folder_of(b)};
    bool same = folders[0] && folders[1] && !strcmp(folders[0], folders[1]);
    free(folders[0]);
    free(folders[1]);
    return same;
}

/* Without -o, the rejects file is overwritten at the start. That is too early to learn from a row
 * that the file is a sidecar or a scene list, so its name and contents must decide. */
static bool check_rejects_are_no_sidecar(const fp_inputs *inputs, const fp_sink *rejects,
                                         fp_error *error) {
    if (!rejects->name || rejects->part)
        return true;
    fp_text extension = fp_path_extension(fp_text_of(rejects->name));
    bool may_be_read = inputs->scenes;
    for (size_t i = 0; i < inputs->sidecars.count; i++)
        may_be_read |= fp_text_alike(extension, fp_path_extension(inputs->sidecars.at[i])) ||
                       fp_text_alike(extension, inputs->sidecars.at[i]);
    if (!may_be_read || !fp_holds_other_than_rejects(rejects->name))
        return true;
    return fp_fatal(error,
                    "%s may be both an input and an output: it holds no rejects, and could be "
                    "a sidecar or a scene list",
                    rejects->name);
}

/* The list may be a folder of Parquet parts. Its next reader would take a Parquet output inside it
 * for one more part. */
static bool check_outside_table(const fp_inputs *inputs, const char *name, fp_error *error) {
    if (!inputs->list || !name || fp_archive_format_of(fp_text_of(name)) != &fp_parquet_archive)
        return true;
    char *folder = real_folder_of(name), *table = realpath(inputs->list, NULL);
    bool is_inside = folder && table && fp_text_starts(fp_text_of(folder), table) &&
                     (!folder[strlen(table)] || folder[strlen(table)] == '/');
    free(folder);
    free(table);
    if (is_inside)
        return fp_fatal(error, "%s would become a part of the table %s", name, inputs->list);
    return true;
}

/* `name` is one of the files that the run will write, or NULL. */
static bool check_written_file(input_files *inputs, const fp_job *job, const fp_journal *journal,
                               const char *name, fp_error *error) {
    const fp_sink *rejects = &journal->rejects;
    if (!name)
        return true;
    fp_identity output = fp_identity_of(name, -1);
    bool is_kept = journal->backup_name && name == journal->records.name;
    if (is_an_input(inputs, job, output) || (!is_kept && is_reused(job, output)))
        return fp_fatal(error, "%s is both an input and an output", name);
    bool is_of_rejects = name == rejects->name || name == rejects->part;
    if (!is_of_rejects && rejects->part &&
        (collide(name, rejects->name) || collide(name, rejects->part)))
        return fp_fatal(error, "--rejects and -o would both write %s", name);
    return true;
}

static bool check_names(input_files *inputs, const fp_job *job, fp_journal *journal,
                        fp_error *error) {
    const fp_sink *records = &journal->records, *rejects = &journal->rejects;
    fp_identity output = fp_identity_of(records->name, STDOUT_FILENO);
    if (!records->name && (is_an_input(inputs, job, output) || is_reused(job, output)))
        return fp_fatal(error, "standard output is both an input and an output");
    if (records->part && is_reused(job, output))
        journal->backup_name = fp_name_beside(records->name, FP_OLD_SUFFIX);

    char *converted_part =
        records->part ? fp_name_beside(records->name, FP_CONVERTED_PART_SUFFIX) : NULL;
    const char *const names[] = {records->name,
                                 records->part,
                                 converted_part,
                                 journal->backup_name,
                                 journal->state_writer.path,
                                 journal->state_writer.temporary,
                                 rejects->name,
                                 rejects->part};
    bool ok = true;
    for (size_t i = 0; ok && i < FP_COUNT(names); i++)
        ok = check_written_file(inputs, job, journal, names[i], error);
    free(converted_part);
    return ok;
}

bool fp_check_outputs(const fp_job *job, fp_journal *journal, fp_error *error) {
    const fp_sink *records = &journal->records, *rejects = &journal->rejects;
    input_files inputs = {0};
    bool ok = check_names(&inputs, job, journal, error);
    free(inputs.at);
    if (!ok || !fp_check_replaceable(records, error) || !fp_check_replaceable(rejects, error))
        return false;
    if (!check_outside_table(job->layout->inputs, records->name, error))
        return false;
    return check_rejects_are_no_sidecar(job->layout->inputs, rejects, error);
}
