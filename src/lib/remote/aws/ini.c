#include "lib/remote/aws/ini.h"

typedef struct {
    fp_aws_entries *entries;
    fp_text section;
    int line;
    /* The section's last setting that is not nested. Lines that are indented more belong to it. */
    bool has_outer;
    size_t outer, outer_indent;
} parser;

static bool refuse(const parser *p, const char *problem, fp_error *error) {
    return fp_fail(error, FP_UNREADABLE, "line %d: %s", p->line, problem);
}

static bool add(parser *p, fp_aws_entry entry, fp_error *error) {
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
        return refuse(p, "a section's closing bracket is missing", error);
    p->section = fp_text_trim(fp_text_between(line.data + 1, closing));
    p->has_outer = false;
    return add(p, (fp_aws_entry){0}, error);
}

static bool add_setting(parser *p, fp_text parent, fp_text line, fp_error *error) {
    if (!p->section.data)
        return refuse(p, "a section such as [default] must come first", error);
    size_t sign = 0;
    while (sign < line.size && line.data[sign] != '=' && line.data[sign] != ':')
        sign++;
    if (!sign || sign == line.size)
        return refuse(p, "it is not a [section], a NAME = VALUE or a comment", error);
    fp_aws_entry entry = {
        .parent = parent,
        .name = fp_text_trim((fp_text){line.data, sign}),
        .value = fp_text_trim(fp_text_after(line, sign + 1)),
    };
    return add(p, entry, error);
}

static bool add_inner_line(parser *p, fp_text line, fp_error *error) {
    fp_aws_entry *outer = &p->entries->at[p->outer];
    if (!outer->value.size)
        return add_setting(p, outer->name, line, error);
    outer->value = fp_text_between(outer->value.data, line.data + line.size);
    return true;
}

static bool add_line(parser *p, fp_text line, size_t indent, fp_error *error) {
    if (p->has_outer && indent > p->outer_indent)
        return add_inner_line(p, line, error);
    if (line.data[0] == '[')
        return add_section(p, line, error);
    p->has_outer = true;
    p->outer = p->entries->count;
    p->outer_indent = indent;
    return add_setting(p, (fp_text){0}, line, error);
}

bool fp_aws_parse_ini(char *text, size_t size, fp_aws_entries *entries, fp_error *error) {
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
