/* Finds the command and runs it, or prints the help or the version. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/terminal.h"
#include "job/pool/worker.h"
#include "lib/util/error.h"
#include "text/buffer.h"
#include "text/files.h"

/* If standard error, say, is closed, the first file that is opened would get its descriptor, and
 * with that our messages. */
static void reserve_standard_descriptors(void) {
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0 && errno == EBADF && open("/dev/null", O_RDONLY) < 0)
            _exit(FP_EXIT_TROUBLE);
}

static void exit_out_of_memory(void) {
    fputs("framepick: out of memory\n", stderr);
    _exit(FP_EXIT_OUT_OF_MEMORY);
}

static const fp_command *find_command(const char *name, fp_error *error) {
    fp_nearest nearest = {.typed = fp_text_of(name)};
    for (const fp_command *const *each = fp_commands; *each; each++) {
        if (!strcmp((*each)->name, name))
            return *each;
        fp_nearest_consider(&nearest, fp_text_of((*each)->name));
    }
    fp_nearest_consider(&nearest, fp_text_of("--help"));
    fp_nearest_consider(&nearest, fp_text_of("--version"));
    fp_error_set(error, FP_FATAL, "'%.100s' is not a command", name);
    fp_nearest_suggest(&nearest, "", error);
    for (const fp_command *const *each = fp_commands; *each; each++)
        fp_error_append(error, "%s%s", each == fp_commands ? "; there are: " : ", ", (*each)->name);
    return NULL;
}

static bool is_help(const char *word) {
    return !strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help");
}

static int print(const fp_buffer *text, fp_error *error) {
    return fp_print(text, error) ? FP_EXIT_OK : FP_EXIT_TROUBLE;
}

static int print_version(fp_buffer *out, fp_error *error) {
    fp_put_string(out, "framepick " PACKAGE_VERSION "\nFFmpeg: ");
    fp_put_ffmpeg_version(out);
    fp_put_char(out, '\n');
    return print(out, error);
}

static int print_help(const fp_command *command, bool is_full, fp_buffer *out, fp_error *error) {
    if (is_full)
        fp_put_full_help(out, command);
    else
        fp_put_short_help(out, command);
    return print(out, error);
}

static int run(int argc, char **argv, fp_arguments *arguments, fp_buffer *out, fp_error *error) {
    if (argc < 2) {
        fp_put_overview(out);
        fp_write_all(STDERR_FILENO, out->data, out->size);
        return FP_EXIT_TROUBLE;
    }
    if (!strcmp(argv[1], "--version") || (argc == 3 && !strcmp(argv[2], "--version")))
        return print_version(out, error);
    bool starts_with_help = is_help(argv[1]);
    if (starts_with_help && argc == 2) {
        fp_put_overview(out);
        return print(out, error);
    }

    const fp_command *command = find_command(argv[starts_with_help ? 2 : 1], error);
    if (!command)
        return FP_EXIT_TROUBLE;
    if (starts_with_help)
        return print_help(command, strcmp(argv[1], "-h") != 0, out, error);
    if (!fp_parse_arguments(arguments, command, argc - 1, argv + 1, error))
        return FP_EXIT_TROUBLE;
    if (arguments->help)
        return print_help(command, arguments->is_help_full, out, error);
    return command->run(arguments, error);
}

int main(int argc, char **argv) {
    fp_arguments arguments = {0};
    fp_buffer out = {0};
    fp_error error = {0};
    reserve_standard_descriptors();
    fp_set_memory_handler(exit_out_of_memory);
    fp_capture_ffmpeg_log();
    int status = run(argc, argv, &arguments, &out, &error);
    if (status == FP_EXIT_TROUBLE && error.message[0])
        fp_say("%s", error.message);
    fp_arguments_free(&arguments);
    fp_buffer_free(&out);
    return status;
}
