#include "lib/util/text.h"

bool fp_text_alike(fp_text a, fp_text b) {
    if (a.size != b.size)
        return false;
    for (size_t i = 0; i < a.size; i++)
        if (a.data[i] != b.data[i] && fp_lower_case(a.data[i]) != fp_lower_case(b.data[i]))
            return false;
    return true;
}

fp_text fp_text_trim(fp_text text) {
    static const char no_break_space[] = "\xc2\xa0";
    while (text.size) {
        if (fp_is_space(text.data[0]))
            text = fp_text_after(text, 1);
        else if (fp_is_space(text.data[text.size - 1]))
            text.size--;
        else if (fp_text_starts(text, no_break_space))
            text = fp_text_after(text, 2);
        else if (text.size > 2 && fp_text_is(fp_text_after(text, text.size - 2), no_break_space))
            text.size -= 2;
        else
            break;
    }
    return text;
}

bool fp_text_split(fp_text *rest, char separator, fp_text *piece) {
    if (!rest->data)
        return false;
    const char *found = memchr(rest->data, separator, rest->size);
    *piece = found ? fp_text_between(rest->data, found) : *rest;
    *rest = found ? fp_text_after(*rest, piece->size + 1) : (fp_text){0};
    return true;
}

int fp_text_find_word(const char *list, char separator, fp_text word) {
    fp_text rest = fp_text_of(list), piece;
    for (int place = 0; fp_text_split(&rest, separator, &piece); place++)
        if (fp_text_alike(piece, word))
            return place;
    return -1;
}

size_t fp_text_count(fp_text text, char c) {
    size_t count = 0;
    const char *end = text.data + text.size;
    for (const char *at = text.data; (at = memchr(at, c, (size_t)(end - at))); at++)
        count++;
    return count;
}

size_t fp_utf8_length(const char *at, const char *end) {
    const uint8_t *bytes = (const uint8_t *)at;
    if (bytes[0] < 0x80)
        return 1;
    size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4 || (size_t)(end - at) < length)
        return 0;
    for (size_t i = 1; i < length; i++)
        if (!fp_continues_character(at[i]))
            return 0;
    bool overlong = (bytes[0] == 0xe0 && bytes[1] < 0xa0) || (bytes[0] == 0xf0 && bytes[1] < 0x90);
    bool surrogate = bytes[0] == 0xed && bytes[1] >= 0xa0;
    bool too_high = bytes[0] == 0xf4 && bytes[1] >= 0x90;
    return overlong || surrogate || too_high ? 0 : length;
}

bool fp_is_utf8(fp_text text) {
    const uint64_t high_bits = 0x8080808080808080;
    const char *at = text.data, *end = at + text.size;
    for (uint64_t word; end - at >= 8; at += 8) {
        memcpy(&word, at, 8);
        if (word & high_bits)
            break;
    }
    for (size_t length; at < end; at += length)
        if (!(length = fp_utf8_length(at, end)))
            return false;
    return true;
}

size_t fp_control_length(const char *at, const char *end) {
    uint8_t byte = (uint8_t)*at;
    if (byte < 0x20 || byte == 0x7f)
        return 1;
    bool is_c1 = byte == 0xc2 && fp_utf8_length(at, end) && (uint8_t)at[1] < 0xa0;
    return is_c1 ? 2 : 0;
}

fp_text fp_path_name(fp_text path) {
    const char *slash = memrchr(path.data, '/', path.size);
    return slash ? fp_text_between(slash + 1, path.data + path.size) : path;
}

fp_text fp_path_extension(fp_text path) {
    fp_text name = fp_path_name(path);
    const char *dot = memrchr(name.data, '.', name.size), *end = name.data + name.size;
    return fp_text_between(dot ? dot + 1 : end, end);
}

bool fp_path_is_url(fp_text path) {
    size_t scheme = 0;
    while (scheme < path.size &&
           (fp_is_letter(path.data[scheme]) || fp_is_digit(path.data[scheme])))
        scheme++;
    return scheme && fp_text_starts(fp_text_after(path, scheme), "://");
}

fp_text fp_without_download_query(fp_text path) {
    const fp_text query = FP_LITERAL("?download=true");
    if (path.size < query.size ||
        !fp_text_equal(fp_text_after(path, path.size - query.size), query))
        return path;
    bool is_on_web = fp_text_starts(path, "https://") || fp_text_starts(path, "http://");
    return is_on_web ? (fp_text){path.data, path.size - query.size} : path;
}
