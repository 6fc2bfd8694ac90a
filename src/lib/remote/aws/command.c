#include "lib/remote/aws/command.h"

#include <stdlib.h>

/* Copies the word at *from to *to, with a NUL, and moves both on. */
static bool copy_word(const char **from, const char *end, char **to, fp_error *error) {
    const char *at = *from;
    char *out = *to;
    char quote = 0;
    while (at < end && (quote || !fp_is_space(*at))) {
        char c = *at++;
        if (c == '\\' && quote != '\'') {
            if (at == end)
                return fp_fail(error, FP_UNREADABLE, "it ends with a backslash");
            if (quote && *at != '"' && *at != '\\')
                *out++ = c;
            *out++ = *at++;
        } else if (quote && c == quote) {
            quote = 0;
        } else if (!quote && (c == '"' || c == '\'')) {
            quote = c;
        } else {
            *out++ = c;
        }
    }
    if (quote)
        return fp_fail(error, FP_UNREADABLE, "a quote is not closed");
    *out++ = '\0';
    *from = at;
    *to = out;
    return true;
}

static bool copy_words(fp_text line, char **words, char *texts, fp_error *error) {
    if (memchr(line.data, '\0', line.size))
        return fp_fail(error, FP_UNREADABLE, "it holds a NUL");
    const char *end = line.data + line.size;
    const char *at = fp_skip_space(line.data, end);
    if (at == end)
        return fp_fail(error, FP_UNREADABLE, "it names no program");
    for (; at < end; at = fp_skip_space(at, end)) {
        *words++ = texts;
        if (!copy_word(&at, end, &texts, error))
            return false;
    }
    return true;
}

char **fp_aws_split_command(fp_text line, fp_error *error) {
    /* Each word but the last takes a character and a space. */
    size_t places = line.size / 2 + 2;
    void *block = calloc(places * sizeof(char *) + line.size + 1, 1);
    if (!block) {
        (void)fp_out_of_memory(error);
        return NULL;
    }
    char **words = (char **)block;
    if (copy_words(line, words, (char *)(words + places), error))
        return words;
    free(block);
    return NULL;
}
