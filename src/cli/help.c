/* -h and --help, which are made from the option tables, and the versions for --version. */
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libswscale/swscale.h>

#include "cli/command.h"

enum { HELP_COLUMN = 28, WIDTH = 80 };

/* Continues a line from `column`, and wraps at spaces. No word starts before `indent`. */
static void put_wrapped(fp_buffer *out, size_t column, size_t indent, fp_text text) {
    for (fp_text word; fp_text_split(&text, ' ', &word);) {
        if (column > indent && column + 1 + word.size > WIDTH) {
            fp_put_char(out, '\n');
            column = 0;
        }
        size_t gap = column < indent ? indent - column : 1;
        fp_put_format(out, "%*s%.*s", (int)gap, "", (int)word.size, word.data);
        column += gap + word.size;
    }
    fp_put_char(out, '\n');
}

static void put_option(fp_buffer *out, const fp_option *option) {
    char argument[FP_LONGEST_ARGUMENT];
    size_t start = out->size;
    fp_put_format(out, option->letter ? "  -%c, " : "      ", option->letter);
    fp_put_format(out, "--%s", option->name);
    if (option->negatable)
        fp_put_format(out, ", --no-%s", option->name);
    if (option->argument)
        fp_put_format(out, " %s", fp_option_argument(option, argument));
    if (out->size - start > HELP_COLUMN - 2) {
        fp_put_char(out, '\n');
        start = out->size;
    }

    fp_buffer text = {0};
    fp_put_string(&text, option->help);
    if (option->default_text || option->required)
        fp_put_format(&text, " (%s)", option->required ? "required" : option->default_text);
    put_wrapped(out, out->size - start, HELP_COLUMN, fp_buffer_text(&text));
    fp_buffer_free(&text);
}

static void put_all_options(fp_buffer *out, const fp_option *table) {
    for (const fp_option *option = table; option && option->name; option++)
        put_option(out, option);
}

static void put_common_options(fp_buffer *out, const fp_option *table) {
    for (const fp_option *option = table; option && option->name; option++)
        if (option->common)
            put_option(out, option);
}

static void put_usage(fp_buffer *out, const fp_command *command) {
    fp_put_format(out, "Usage: framepick %s %s\n%s.\n\nExamples:\n%s", command->name,
                  command->operands, command->summary, command->examples);
}

static void put_sampler_names(fp_buffer *out) {
    static const char title[] = "Samplers:";
    fp_buffer names = {0};
    for (const fp_sampler *const *sampler = fp_samplers; *sampler; sampler++)
        fp_put_format(&names, "%s%s", names.size ? ", " : "", (*sampler)->name);
    fp_put_string(out, title);
    put_wrapped(out, strlen(title), strlen(title) + 1, fp_buffer_text(&names));
    fp_buffer_free(&names);
}

void fp_put_short_help(fp_buffer *out, const fp_command *command) {
    put_usage(out, command);
    fp_put_string(out, "\nCommon options, with their defaults in brackets:\n");
    for (const fp_sampler *const *each = fp_samplers; command->takes_sampler && *each; each++)
        if (!strcmp((*each)->name, FP_DEFAULT_SAMPLER))
            put_common_options(out, (*each)->options);
    for (const fp_option_group *group = command->groups; group->options; group++)
        put_common_options(out, group->options);
    fp_put_char(out, '\n');
    if (command->takes_sampler)
        put_sampler_names(out);
    fp_put_format(out, "'framepick %s --help' shows all options. The manual is framepick(1).\n",
                  command->name);
}

void fp_put_full_help(fp_buffer *out, const fp_command *command) {
    put_usage(out, command);
    for (const fp_option_group *group = command->groups; group->options; group++) {
        if (group->title)
            fp_put_format(out, "\n%s:\n", group->title);
        put_all_options(out, group->options);
    }
    for (const fp_sampler *const *each = fp_samplers; command->takes_sampler && *each; each++) {
        fp_put_format(out, "\n-s %s: %s\n", (*each)->name, (*each)->summary);
        put_all_options(out, (*each)->options);
    }
    fp_put_string(out, "\nDefaults are in brackets. The manual is framepick(1).\n");
}

void fp_put_overview(fp_buffer *out) {
    fp_put_string(out,
                  "Usage: framepick COMMAND [OPTION]... [PATH]...\n"
                  "Decide which frames of each video a model will see: count the frames exactly,\n"
                  "split videos into scenes, pick frames, and extract or pack their pictures.\n\n"
                  "Examples:\n"
                  "  framepick sample -n 8 videos/ > manifest.jsonl\n"
                  "  framepick probe --detect-scenes --scores videos/ -o catalog.jsonl\n"
                  "  framepick extract -d frames --as sheet manifest.jsonl\n\n"
                  "Commands:\n");
    for (const fp_command *const *command = fp_commands; *command; command++)
        fp_put_format(out, "  %-9s%s\n", (*command)->name, (*command)->summary);
    fp_put_string(
        out, "\n'framepick COMMAND -h' shows a command's common options, and --help all of them.\n"
             "'framepick --version' shows the FFmpeg in use. The manual is framepick(1).\n");
}

void fp_put_ffmpeg_version(fp_buffer *out) {
    const struct {
        const char *name;
        unsigned version;
    } libraries[] = {{"libavformat", avformat_version()},
                     {"libavcodec", avcodec_version()},
                     {"libavutil", avutil_version()},
                     {"libswscale", swscale_version()}};
    for (size_t i = 0; i < FP_COUNT(libraries); i++) {
        unsigned version = libraries[i].version;
        fp_put_format(out, "%s%s %u.%u.%u", i ? ", " : "", libraries[i].name,
                      AV_VERSION_MAJOR(version), AV_VERSION_MINOR(version),
                      AV_VERSION_MICRO(version));
    }
}
