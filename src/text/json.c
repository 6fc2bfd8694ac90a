#include "text/json.h"

#include "text/numbers.h"

fp_text fp_json_string_text(fp_text string, fp_buffer *memory) {
    if (!memchr(string.data, '\\', string.size))
        return fp_json_inside(string);
    size_t start = memory->size;
    fp_json_decode(memory, string);
    return fp_text_after(fp_buffer_text(memory), start);
}

static void put_escape(fp_buffer *out, uint8_t byte) {
    static const char meanings[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    const char *known = byte ? strchr(meanings, byte) : NULL;
    if (known) {
        fp_put_char(out, '\\');
        fp_put_char(out, letters[known - meanings]);
    } else {
        fp_put_format(out, byte < 0x80 ? "\\u00%02x" : "\\udc%02x", byte);
    }
}

static void put_escaped_string(fp_buffer *out, fp_text text) {
    const char *at = text.data, *end = at + text.size, *copied = at;
    fp_put_char(out, '"');
    while ((at = fp_json_skip_plain(at, end)) < end) {
        size_t length = fp_utf8_length(at, end);
        if (length > 1) {
            at += length;
            continue;
        }
        fp_put_text(out, fp_text_between(copied, at));
        put_escape(out, (uint8_t)*at);
        copied = ++at;
    }
    fp_put_text(out, fp_text_between(copied, end));
    fp_put_char(out, '"');
}

void fp_put_json_string(fp_buffer *out, fp_text text) {
    const char *end = text.data + text.size;
    if (fp_json_skip_plain(text.data, end) != end) {
        put_escaped_string(out, text);
        return;
    }
    char *at = fp_buffer_room(out, text.size + 2);
    out->size += text.size + 2;
    *at = '"';
    *fp_write_text(at + 1, text) = '"';
}

void fp_put_json_compact(fp_buffer *out, fp_text value) {
    for (const char *at = value.data, *end = at + value.size; at < end;) {
        const char *start = at++;
        if (*start == '"') {
            while (*(at = fp_json_skip_plain(at, end)) != '"')
                at += *at == '\\' ? 2 : 1;
            fp_put_text(out, fp_text_between(start, ++at));
        } else if (*start == 'N' || *start == 'I' || (*start == '-' && *at == 'I')) {
            while (at < end && fp_is_letter(*at))
                at++;
            fp_put_string(out, "null");
        } else if (!fp_is_space(*start)) {
            fp_put_char(out, *start);
        }
    }
}

void fp_put_int_field(fp_buffer *out, const char *name, int64_t value) {
    fp_put_json_key(out, name);
    fp_put_int(out, value);
}

void fp_put_list_field(fp_buffer *out, const char *name, const int64_t *values, size_t count) {
    fp_put_json_key(out, name);
    fp_put_char(out, '[');
    fp_put_ints(out, values, count);
    fp_put_char(out, ']');
}

bool fp_put_json_text(fp_buffer *out, fp_text text, fp_error *error) {
    fp_json json = fp_json_of(text);
    fp_text value;
    fp_json_value(&json, &value);
    if (!fp_json_finish(&json, error))
        return false;
    fp_put_json_compact(out, value);
    return true;
}
