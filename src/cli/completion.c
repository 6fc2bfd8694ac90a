/* A build tool: prints the bash completion script, from the option tables. */
#include <stdio.h>

#include "cli/command.h"

static void print_name(void *context, const fp_option *option) {
    printf(" --%s", option->name);
    if (option->negatable)
        printf(" --no-%s", option->name);
}

static void print_choices(const fp_option *option) {
    char memory[FP_LONGEST_ARGUMENT];
    if (!option || option->type != FP_OPTION_CHOICE)
        return;
    fp_text words = fp_text_of(fp_option_argument(option, memory));
    for (fp_text word; fp_text_split(&words, '|', &word);)
        printf(" %.*s", FP_SHOW(word));
}

static void print_values(void *context, const fp_option *option) {
    const fp_command *command = context;
    if (!option->argument || !strcmp(option->argument, "FILE"))
        return;
    printf("        --%s", option->name);
    if (option->letter)
        printf(" | -%c", option->letter);
    if (!strcmp(option->argument, "DIR")) {
        printf(") compopt -o dirnames +o default 2>/dev/null; return ;;\n");
        return;
    }
    printf(") words=\"");
    bool own = fp_find_option(command->groups, option->name);
    print_choices(own ? option : NULL);
    for (const fp_sampler *const *sampler = fp_samplers; *sampler; sampler++)
        if (!strcmp(option->name, "sampler"))
            printf(" %s", (*sampler)->name);
        else if (!own)
            print_choices(fp_option_find((*sampler)->options, option->name));
    printf("\" ;;\n");
}

int main(void) {
    printf(
        "# bash completion for framepick, generated from its option tables\n"
        "_framepick() {\n"
        "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words\n"
        "    COMPREPLY=()\n"
        "    if [[ $current == = ]]; then current=\n"
        "    elif [[ $previous == = ]]; then previous=${COMP_WORDS[COMP_CWORD - 2]}; fi\n"
        "    case $COMP_CWORD:${COMP_WORDS[1]} in\n"
        "    1:*) words=\"--help --version");
    for (const fp_command *const *command = fp_commands; *command; command++)
        printf(" %s", (*command)->name);
    printf("\" ;;\n");
    for (const fp_command *const *command = fp_commands; *command; command++) {
        printf("    *:%s)\n        case $previous in\n", (*command)->name);
        fp_each_option((*command)->groups, (*command)->takes_sampler, print_values,
                       (void *)*command);
        printf("        *) [[ $current == -* ]] || return 0\n            words=\"");
        fp_each_option((*command)->groups, (*command)->takes_sampler, print_name, NULL);
        printf("\" ;;\n        esac ;;\n");
    }
    printf("    esac\n"
           "    compopt +o default 2>/dev/null\n"
           "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\" | sort -u)\n"
           "}\n"
           "complete -o default -F _framepick framepick\n");
    return fflush(stdout) || ferror(stdout);
}
