/* The command line: the list of commands, the options that they share, and the parser. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/command.h"
#include "dataset/options.h"
#include "lib/util/error.h"
#include "lib/util/text.h"
#include "table/format.h"

const fp_command *const fp_commands[] = {
    &fp_sample_command, &fp_probe_command,  &fp_status_command,
    &fp_merge_command,  &fp_verify_command, &fp_extract_command,
    &fp_pack_command,   &fp_report_command, NULL,
};

/* These are marked keeps_output, since a resumed job compares the list's contents and not its name.
 */
const fp_option fp_list_options[] = {
    {.name = "from",
     .argument = "FILE",
     .type = FP_OPTION_STRING,
     FP_AT(from),
     .keeps_output = true,
     .common = true,
     .help = "read a list or table of videos; - is standard input"},
    {.name = "catalog",
     .argument = "FILE",
     .type = FP_OPTION_STRING,
     FP_AT(catalog),
     .keeps_output = true,
     .common = true,
     .help = "read probe's output instead of opening the videos"},
    {.name = "null",
     .letter = '0',
     FP_AT(dataset.inputs.null_separated),
     .keeps_output = true,
     .help = "read a list whose paths end with NUL, as from find -print0"},
    {0},
};

const fp_option fp_output_options[] = {
    {.name = "output",
     .letter = 'o',
     .argument = "FILE",
     .type = FP_OPTION_STRING,
     FP_AT(output),
     .keeps_output = true,
     .common = true,
     .help = "write to FILE, which appears once it is complete"},
    {0},
};

const fp_option fp_format_options[] = {
    {.name = "format",
     .argument = "FORMAT",
     .choice = fp_output_format_name,
     .type = FP_OPTION_CHOICE,
     FP_AT(format),
     .keeps_output = true,
     .help = "the output's format; by default the extension of -o decides"},
    {0},
};

const fp_option fp_reject_options[] = {
    {.name = "rejects",
     .argument = "FILE",
     .type = FP_OPTION_STRING,
     FP_AT(rejects),
     .keeps_output = true,
     .help = "list the inputs that gave no record, and why, in FILE as JSON Lines"},
    {0},
};

const fp_option fp_pool_options[] = {
    {.name = "jobs",
     .letter = 'j',
     .argument = "N",
     .type = FP_OPTION_INT,
     FP_AT(jobs),
     .max = FP_MAX_JOBS,
     .default_text = "0",
     .keeps_output = true,
     .common = true,
     .help = "worker processes; 0 chooses by the CPUs"},
    {.name = "in-process",
     FP_AT(in_process),
     .keeps_output = true,
     .help = "work without worker processes, for debugging"},
    {.name = "timeout",
     .argument = "SECONDS",
     .type = FP_OPTION_REAL,
     FP_AT(timeout_seconds),
     .min = 0.001,
     .max = 1e9,
     .default_text = "60",
     .keeps_output = true,
     .help = "give up on a file that makes no progress for this long"},
    {.name = "progress",
     .argument = FP_PROGRESS_MODES,
     .type = FP_OPTION_CHOICE,
     FP_AT(progress),
     .default_text = "auto",
     .keeps_output = true,
     .help = "when to show progress; auto is only on a terminal"},
    {0},
};

const fp_option fp_resume_options[] = {
    {.name = "resume",
     FP_AT(resume),
     .keeps_output = true,
     .common = true,
     .help = "with -o: continue an interrupted run"},
    {0},
};

const fp_option fp_quiet_options[] = {
    {.name = "quiet",
     .letter = 'q',
     FP_AT(quiet),
     .keeps_output = true,
     .help = "print no summary and no progress bar"},
    {0},
};

const fp_option fp_json_options[] = {
    {.name = "json", FP_AT(json), .common = true, .help = "print one JSON object instead of text"},
    {0},
};

const fp_option fp_help_options[] = {
    {.name = "help",
     .letter = 'h',
     FP_AT(help),
     .keeps_output = true,
     .help = "print this help; -h shows only the common options"},
    {0},
};

/* getopt_long returns OPERAND for an argument that is no option, and from FIRST_LONG up for a long
 * option. */
enum { OPERAND = 1, FIRST_LONG = 256, MOST_SPELLINGS = 256 };

/* A command's options as getopt_long takes them. --x and --no-x are two spellings of one option. */
typedef struct {
    struct option longs[MOST_SPELLINGS + 1];
    struct {
        const fp_option *option;
        char name[40];
        bool negated;
    } spellings[MOST_SPELLINGS];
    int count;
    char letters[2 * MOST_SPELLINGS];
} grammar;

static void add_spelling(grammar *g, const fp_option *option, bool negated) {
    if (g->count == MOST_SPELLINGS)
        return;
    char *name = g->spellings[g->count].name;
    snprintf(name, sizeof g->spellings->name, "%s%s", negated ? "no-" : "", option->name);
    g->spellings[g->count].option = option;
    g->spellings[g->count].negated = negated;
    g->longs[g->count] =
        (struct option){.name = name,
                        .has_arg = option->argument ? required_argument : no_argument,
                        .val = FIRST_LONG + g->count};
    g->count++;
}

static void add_option(void *context, const fp_option *option) {
    grammar *g = context;
    add_spelling(g, option, false);
    if (option->negatable)
        add_spelling(g, option, true);
    size_t size = strlen(g->letters);
    if (option->letter)
        snprintf(g->letters + size, sizeof g->letters - size, "%c%s", option->letter,
                 option->argument ? ":" : "");
}

static void fail_on_name(const grammar *g, fp_text name, const fp_command *command,
                         fp_error *error) {
    fp_nearest nearest = {.typed = name};
    for (int i = 0; i < g->count; i++)
        fp_nearest_consider(&nearest, fp_text_of(g->spellings[i].name));
    fp_error_set(error, FP_FATAL, "%s has no option --%.*s", command->name, FP_SHOW(name));
    fp_nearest_suggest(&nearest, "--", error);
    fp_error_append(error, "; see 'framepick %s --help'", command->name);
}

/* Returns the place of the spelling that `word` or `letter` names, or -1. getopt_long accepts an
 * abbreviation, but this does not: a new option could make it ambiguous, and break a script. */
static int find_spelling(const grammar *g, const char *word, int letter, const fp_command *command,
                         fp_error *error) {
    bool is_long = word[1] == '-';
    fp_text name = {word + 2, is_long ? strcspn(word + 2, "=") : 0};
    const char *longer = NULL;
    for (int i = 0; i < g->count; i++) {
        if (is_long ? fp_text_is(name, g->spellings[i].name)
                    : g->spellings[i].option->letter == letter)
            return i;
        if (!longer && name.size && !strncmp(g->spellings[i].name, name.data, name.size))
            longer = g->spellings[i].name;
    }
    if (longer)
        fp_error_set(error, FP_FATAL,
                     "unknown option --%.*s; options cannot be abbreviated: did you mean --%s?",
                     FP_SHOW(name), longer);
    else if (is_long)
        fail_on_name(g, name, command, error);
    else
        fp_error_set(error, FP_FATAL,
                     "%s has no option -%c; put -- before a path that starts with a dash",
                     command->name, letter);
    return -1;
}

static bool take_option(fp_arguments *arguments, const grammar *g, const char *word, int code,
                        fp_error *error) {
    /* `code` is '?' for an unknown option or a value too many, and ':' for a missing value. */
    bool faulty = code == '?' || code == ':';
    int found = find_spelling(g, word, faulty ? optopt : code, arguments->command, error);
    if (found < 0)
        return false;
    const fp_option *option = g->spellings[found].option;
    char origin[sizeof g->spellings->name + 8];
    if (word[1] == '-')
        snprintf(origin, sizeof origin, "--%s", g->spellings[found].name);
    else
        snprintf(origin, sizeof origin, "-%c (--%s)", option->letter, option->name);
    char words[FP_LONGEST_ARGUMENT];
    if (faulty && option->argument)
        return fp_fatal(error, "%s needs a value: %s", origin, fp_option_argument(option, words));
    if (faulty)
        return fp_fatal(error, "%s takes no value", origin);
    const fp_choice *earlier = fp_choices_find(&arguments->dataset.choices, option->name);
    bool adds_inputs = !strcmp(option->name, "from") || !strcmp(option->name, "catalog") ||
                       !strcmp(option->name, "clips");
    if (earlier && adds_inputs)
        return fp_fatal(error, "%s is given twice, and only one can be used", origin);
    if (option == fp_help_options && word[1] == '-')
        arguments->is_help_full = true;
    const char *flag_value = g->spellings[found].negated ? "false" : "true";
    const char *text = option->argument ? optarg : flag_value;
    fp_choices_add(&arguments->dataset.choices, option->name, fp_text_of(text), origin,
                   FP_FROM_FLAG);
    return true;
}

static bool read_words(fp_arguments *arguments, const grammar *g, int argc, char **argv,
                       fp_error *error) {
    optind = 1;
    opterr = 0;
    for (;;) {
        const char *word = argv[optind];
        int code = getopt_long(argc, argv, g->letters, g->longs, NULL);
        if (code == -1)
            break;
        if (code == OPERAND)
            *(char **)FP_APPEND(&arguments->operands) = optarg;
        else if (!take_option(arguments, g, word, code, error))
            return false;
    }
    while (optind < argc)
        *(char **)FP_APPEND(&arguments->operands) = argv[optind++];
    for (size_t i = 0; i < arguments->operands.count; i++)
        if (!*arguments->operands.at[i])
            return fp_fatal(error, "a path on the command line is empty");
    return true;
}

/* A URL would otherwise be taken for a path in a local folder called "s3:". */
static bool check_local_output(const char *option, const char *path, fp_error *error) {
    if (!path || !fp_path_is_url(fp_text_of(path)))
        return true;
    return fp_fatal(error,
                    "%s is a URL, and outputs are local: write to a disk, and upload from there",
                    option);
}

static bool check_outputs(const fp_arguments *arguments, fp_error *error) {
    if (!check_local_output("-o", arguments->output, error))
        return false;
    if (!check_local_output("--rejects", arguments->rejects, error))
        return false;
    return check_local_output("-d", arguments->folder, error);
}

bool fp_parse_arguments(fp_arguments *arguments, const fp_command *command, int argc, char **argv,
                        fp_error *error) {
    grammar g = {.letters = "-:"}; /* operands come in order, whatever POSIXLY_CORRECT says */
    arguments->command = command;
    fp_each_option(command->groups, command->takes_sampler, add_option, &g);
    if (!read_words(arguments, &g, argc, argv, error))
        return false;
    arguments->help = fp_is_given(&arguments->dataset, "help");
    if (arguments->help)
        return true;
    if (!fp_apply_options(&arguments->dataset, command->groups, error))
        return false;
    if (!check_outputs(arguments, error))
        return false;
    return fp_connect_remote(&arguments->dataset, arguments->timeout_seconds, error);
}

void fp_arguments_free(fp_arguments *arguments) {
    fp_dataset_options_free(&arguments->dataset);
    free(arguments->operands.at);
}
