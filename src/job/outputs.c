#include "job/outputs.h"

#include <stdlib.h>
#include <unistd.h>

#include "job/journal/replaceable.h"
#include "job/system/files.h"
#include "lib/io/file_type.h"
#include "lib/util/path.h"

static bool is_an_input(const fp_job *job, fp_identity output) {
    const fp_inputs *inputs = job->layout->inputs;
    bool found = job->config && fp_same_file(output, fp_identity_of(job->config, -1));
    found |= inputs->list &&
             fp_same_file(output, fp_identity_of(strcmp(inputs->list, "-") ? inputs->list : NULL,
                                                 STDIN_FILENO));
    fp_buffer path = {0};
    for (size_t i = 0; output.inode && i < inputs->path_count; i++)
        found |= fp_same_file(
            output,
            fp_identity_of(fp_inputs_resolve(inputs, fp_text_of(inputs->paths[i]), &path), -1));
    fp_buffer_free(&path);
    return found;
}

/* Whether two names would be one file, even where neither exists yet. */
static bool collide(const char *a, const char *b) {
    fp_text names[] = {fp_path_name(fp_text_of(a)), fp_path_name(fp_text_of(b))};
    if (!fp_text_equal(names[0], names[1]))
        return fp_same_file(fp_identity_of(a, -1), fp_identity_of(b, -1));
    char *folders[2];
    for (int i = 0; i < 2; i++) {
        fp_buffer folder = {0};
        fp_put_format(&folder, "%.*s.", (int)(names[i].data - (i ? b : a)), i ? b : a);
        folders[i] = realpath(folder.data, NULL);
        fp_buffer_free(&folder);
    }
    bool same = folders[0] && folders[1] && !strcmp(folders[0], folders[1]);
    free(folders[0]);
    free(folders[1]);
    return same;
}

bool fp_check_outputs(const fp_job *job, const fp_journal *journal, fp_error *error) {
    const char *rejects = journal->rejects.name;
    const char *const names[] = {journal->records.name, journal->records.part, journal->saver.path,
                                 rejects, journal->rejects.part};
    for (size_t i = 0; i < FP_COUNT(names); i++) {
        if ((names[i] || !i) && is_an_input(job, fp_identity_of(names[i], STDOUT_FILENO)))
            return fp_fatal(error, "%s is both an input and an output",
                            names[i] ? names[i] : "standard output");
        if (i < 3 && names[i] && rejects && journal->rejects.part &&
            (collide(names[i], rejects) || collide(names[i], journal->rejects.part)))
            return fp_fatal(error, "--rejects and -o would both write %s", names[i]);
    }
    return fp_check_replaceable(&journal->records, error) &&
           fp_check_replaceable(&journal->rejects, error);
}
