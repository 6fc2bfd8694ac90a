#include "lib/remote/aws/value.h"

#include <stdlib.h>

fp_aws_value fp_aws_variable(const char *name) {
    const char *text = getenv(name);
    return (fp_aws_value){.name = name, .text = fp_text_of(text ? text : "")};
}

bool fp_aws_blame(fp_aws_value value, fp_error *error) {
    if (value.file)
        return fp_fail_in(error, "%s, line %d: %s", value.file, value.line, value.name);
    return fp_fail_in(error, "%s", value.name);
}

bool fp_aws_copy(char *out, size_t capacity, fp_aws_value value, fp_error *error) {
    if (value.text.size >= capacity)
        return fp_aws_refuse(value, error, "it is longer than the limit of %zu bytes",
                             capacity - 1);
    if (fp_aws_has_controls(value.text))
        return fp_aws_refuse(value, error, "it holds a line break or another control character");
    if (value.text.size)
        memcpy(out, value.text.data, value.text.size);
    out[value.text.size] = '\0';
    return true;
}

bool fp_aws_has_controls(fp_text text) {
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
