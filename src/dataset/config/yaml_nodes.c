#include "dataset/config/yaml_nodes.h"

#include "lib/util/limits.h"
#include "text/buffer.h"

enum { MOST_ANCHORS = 10000, MOST_MERGES = 256, MOST_KEYS = 256 };

static bool fail_to_parse(const yaml_parser_t *parser, fp_text text, fp_error *error) {
    size_t line = parser->problem_mark.line + 1;
    if (parser->error == YAML_READER_ERROR)
        line =
            fp_text_count((fp_text){text.data, FP_MIN(parser->problem_offset, text.size)}, '\n') +
            1;
    return fp_fatal(error, "line %zu: not valid YAML: %s%s", line,
                    parser->problem ? parser->problem : "out of memory",
                    parser->error == YAML_READER_ERROR ? "; save it as UTF-8" : "");
}

/* libyaml takes time that grows with the square of the nesting, and of the number of anchors. */
static bool check_shape(yaml_parser_t *parser, fp_text text, fp_error *error) {
    int depth = 0, anchors = 0, documents = 0;
    for (yaml_event_type_t type = YAML_NO_EVENT; type != YAML_STREAM_END_EVENT;) {
        yaml_event_t event;
        if (!yaml_parser_parse(parser, &event))
            return fail_to_parse(parser, text, error);
        type = event.type;
        size_t line = event.start_mark.line + 1;
        bool opens = type == YAML_MAPPING_START_EVENT || type == YAML_SEQUENCE_START_EVENT;
        documents += opens && !depth;
        depth += opens - (type == YAML_MAPPING_END_EVENT || type == YAML_SEQUENCE_END_EVENT);
        anchors += type == YAML_ALIAS_EVENT ||
                   (type == YAML_SCALAR_EVENT && event.data.scalar.anchor) ||
                   (type == YAML_MAPPING_START_EVENT && event.data.mapping_start.anchor) ||
                   (type == YAML_SEQUENCE_START_EVENT && event.data.sequence_start.anchor);
        yaml_event_delete(&event);
        if (depth > FP_MAX_NESTING || anchors > MOST_ANCHORS)
            return fp_fatal(error,
                            "line %zu: past the limit of %d levels or %d anchors and aliases", line,
                            FP_MAX_NESTING, MOST_ANCHORS);
        if (documents > 1)
            return fp_fatal(error, "line %zu: a second document starts, and a config has one",
                            line);
    }
    return true;
}

bool fp_yaml_load(fp_text text, yaml_document_t *document, fp_error *error) {
    bool ok = true;
    for (int pass = 0; ok && pass < 2; pass++) {
        yaml_parser_t parser;
        if (!yaml_parser_initialize(&parser))
            return fp_fatal(error, "out of memory");
        yaml_parser_set_input_string(&parser, (const unsigned char *)text.data, text.size);
        ok = pass ? yaml_parser_load(&parser, document) || fail_to_parse(&parser, text, error)
                  : check_shape(&parser, text, error);
        yaml_parser_delete(&parser);
    }
    return ok;
}

fp_text fp_yaml_text(const yaml_node_t *node) {
    bool scalar = node && node->type == YAML_SCALAR_NODE;
    return scalar ? (fp_text){(const char *)node->data.scalar.value, node->data.scalar.length}
                  : (fp_text){"", 0};
}

bool fp_yaml_is_null(const yaml_node_t *node) {
    return !node || (node->type == YAML_SCALAR_NODE &&
                     fp_text_find_word("|~|null", '|', fp_yaml_text(node)) >= 0);
}

static const fp_yaml_pair *find_pair(const fp_yaml_pairs *pairs, fp_text key) {
    for (size_t i = 0; i < pairs->count; i++)
        if (fp_text_equal(fp_yaml_text(pairs->at[i].key), key))
            return &pairs->at[i];
    return NULL;
}

yaml_node_t *fp_yaml_value(const fp_yaml_pairs *pairs, const char *key) {
    const fp_yaml_pair *pair = find_pair(pairs, fp_text_of(key));
    return pair ? pair->value : NULL;
}

/* A mapping's own keys come first, and hide those that are merged in. */
static bool add_pairs(yaml_document_t *document, yaml_node_t *node, fp_yaml_pairs *pairs,
                      int *merges, fp_error *error) {
    bool merged = (*merges)++;
    if (*merges > MOST_MERGES)
        return fp_fatal(error, "line %zu: past the limit of %d merges", fp_yaml_line(node),
                        MOST_MERGES);
    if (merged && node->type == YAML_SEQUENCE_NODE) {
        for (yaml_node_item_t *item = node->data.sequence.items.start;
             item < node->data.sequence.items.top; item++)
            if (!add_pairs(document, yaml_document_get_node(document, *item), pairs, merges, error))
                return false;
        return true;
    }
    if (node->type != YAML_MAPPING_NODE)
        return fp_fatal(error, "line %zu: keys and values are expected here", fp_yaml_line(node));
    yaml_node_t *more = NULL;
    for (yaml_node_pair_t *at = node->data.mapping.pairs.start; at < node->data.mapping.pairs.top;
         at++) {
        fp_yaml_pair pair = {yaml_document_get_node(document, at->key),
                             yaml_document_get_node(document, at->value)};
        fp_text key = fp_yaml_text(pair.key);
        bool is_merge = fp_text_is(key, "<<"),
             known = is_merge ? more != NULL : find_pair(pairs, key) != NULL;
        if (known && (!merged || is_merge))
            return fp_fatal(error, "line %zu: %.*s is given twice", fp_yaml_line(pair.key),
                            FP_SHOW(key));
        if (pairs->count == MOST_KEYS)
            return fp_fatal(error, "line %zu: past the limit of %d keys", fp_yaml_line(pair.key),
                            MOST_KEYS);
        if (is_merge)
            more = pair.value;
        else if (!known)
            *(fp_yaml_pair *)FP_APPEND(pairs) = pair;
    }
    return !more || add_pairs(document, more, pairs, merges, error);
}

bool fp_yaml_read_mapping(yaml_document_t *document, yaml_node_t *node, fp_yaml_pairs *pairs,
                          fp_error *error) {
    int merges = 0;
    return fp_yaml_is_null(node) || add_pairs(document, node, pairs, &merges, error);
}
