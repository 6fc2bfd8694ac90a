/* --help, from the option tables. */

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libswscale/swscale.h>

#include "cli/command.h"

enum { HELP_COLUMN = 28, WIDTH = 80 };

static void put_wrapped(fp_buffer *out, size_t column, fp_text text) {
    for (fp_text word; fp_text_split(&text, ' ', &word);) {
        if (column > HELP_COLUMN && column + 1 + word.size > WIDTH) {
            fp_put_char(out, '\n');
            column = 0;
        }
        size_t gap = column < HELP_COLUMN ? HELP_COLUMN - column : 1;
        fp_put_format(out, "%*s%.*s", (int)gap, "", (int)word.size, word.data);
        column += gap + word.size;
    }
    fp_put_char(out, '\n');
}

static void put_options(fp_buffer *out, const fp_option *table) {
    fp_buffer text = {0};
    char words[FP_LONGEST_ARGUMENT];
    for (const fp_option *option = table; option && option->name; option++) {
        size_t start = out->size;
        fp_put_format(out, option->letter ? "  -%c, " : "      ", option->letter);
        fp_put_format(out, "--%s", option->name);
        if (option->negatable)
            fp_put_format(out, ", --no-%s", option->name);
        if (option->argument)
            fp_put_format(out, " %s", fp_option_argument(option, words));
        if (out->size - start > HELP_COLUMN - 2) {
            fp_put_char(out, '\n');
            start = out->size;
        }
        fp_buffer_set(&text, fp_text_of(option->help));
        if (option->fallback || option->required)
            fp_put_format(&text, " (%s)", option->required ? "required" : option->fallback);
        put_wrapped(out, out->size - start, fp_buffer_text(&text));
    }
    fp_buffer_free(&text);
}

void fp_put_help(fp_buffer *out, const fp_command *command) {
    fp_put_format(out, "Usage: framepick %s %s\n%s.\n\nExamples:\n%s", command->name,
                  command->operands, command->summary, command->examples);
    for (const fp_option_group *group = command->groups; group->options; group++) {
        if (group->title)
            fp_put_format(out, "\n%s:\n", group->title);
        put_options(out, group->options);
    }
    for (const fp_sampler *const *sampler = fp_samplers; command->takes_sampler && *sampler;
         sampler++) {
        fp_put_format(out, "\n-s %s: %s\n", (*sampler)->name, (*sampler)->summary);
        put_options(out, (*sampler)->options);
    }
    fp_put_string(out, "\nDefaults are in brackets. The manual is framepick(1).\n");
}

void fp_put_overview(fp_buffer *out) {
    fp_put_string(out, "Usage: framepick COMMAND [OPTION]... [PATH]...\n"
                       "Decide which frames of each video a model will see.\n\n"
                       "Examples:\n"
                       "  framepick sample -n 8 videos/ > manifest.jsonl\n"
                       "  framepick extract -d frames --as sheet manifest.jsonl\n\n"
                       "Commands:\n");
    for (const fp_command *const *command = fp_commands; *command; command++)
        fp_put_format(out, "  %-9s%s\n", (*command)->name, (*command)->summary);
    fp_put_string(
        out, "\n'framepick COMMAND --help' shows a command's options, and 'framepick --version'\n"
             "the FFmpeg in use. The manual is framepick(1).\n");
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
