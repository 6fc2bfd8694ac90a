/* One sampler block of a config: its type, and its params as that sampler's options. */
#include <stdio.h>
#include <stdlib.h>

#include "dataset/config/config.h"
#include "dataset/config/yaml_nodes.h"
#include "dataset/choices.h"
#include "lib/sampler/sampler.h"

typedef struct {
    yaml_document_t *document;
    const char *name;
    fp_choices *choices;
    fp_buffer text; /* a value, as a flag would give it */
    fp_error *error;
} reader;

static void add_choice(reader *r, const char *option, const yaml_node_t *key) {
    char origin[512];
    snprintf(origin, sizeof origin, "%s: line %zu: %.*s", r->name, fp_yaml_line(key),
             FP_SHOW(fp_yaml_text(key)));
    fp_choices_add(r->choices, option, fp_buffer_text(&r->text), origin, FP_FROM_CONFIG);
    r->text.size = 0;
}

static bool put_scalar(reader *r, const yaml_node_t *node) {
    fp_text text = fp_yaml_text(node);
    /* A comma or colon in one value would pass for a separator between several. */
    if (fp_yaml_is_null(node) || !text.size || text.size > 64 ||
        strcspn(text.data, ",:") != text.size)
        return fp_fatal(
            r->error, "line %zu: a single number or word is expected%s", fp_yaml_line(node),
            fp_text_count(text, ',') ? "; write a list as [1, 2], and decimals with a point" : "");
    fp_put_text(&r->text, text);
    return true;
}

static bool put_value(reader *r, const yaml_node_t *node) {
    if (node->type != YAML_SEQUENCE_NODE)
        return put_scalar(r, node);
    const yaml_node_item_t *start = node->data.sequence.items.start,
                           *top = node->data.sequence.items.top;
    if (top - start > FP_MAX_LIST_VALUES)
        return fp_fatal(r->error, "line %zu: the list is past the limit of %d values",
                        fp_yaml_line(node), FP_MAX_LIST_VALUES);
    for (const yaml_node_item_t *item = start; item < top; item++) {
        fp_put_string(&r->text, item > start ? "," : "");
        if (!put_scalar(r, yaml_document_get_node(r->document, *item)))
            return false;
    }
    return true;
}

static bool check_keys(reader *r, const fp_yaml_pairs *pairs, const char *known) {
    for (size_t i = 0; i < pairs->count; i++) {
        fp_text key = fp_yaml_text(pairs->at[i].key), rest = fp_text_of(known), word;
        bool found = false;
        while (!found && fp_text_split(&rest, ',', &word))
            found = key.size && fp_text_equal(fp_text_trim(word), key);
        if (!found)
            return fp_fatal(r->error, "line %zu: unknown key '%.*s'; the keys here are: %s",
                            fp_yaml_line(pairs->at[i].key), FP_SHOW(key), *known ? known : "none");
    }
    return true;
}

static bool put_strategy(reader *r, yaml_node_t *node) {
    static const char *const keys[] = {"stride", "stride_prob", "frame_lengths",
                                       "frame_lengths_prob"};
    fp_yaml_pairs pairs = {0};
    bool ok = fp_yaml_read_mapping(r->document, node, &pairs, r->error) &&
              check_keys(r, &pairs, "stride, stride_prob, frame_lengths, frame_lengths_prob");
    for (size_t i = 0; ok && i < FP_COUNT(keys); i++) {
        const yaml_node_t *value = fp_yaml_value(&pairs, keys[i]);
        fp_put_string(&r->text, i && value ? ":" : "");
        ok = value
                 ? put_value(r, value)
                 : i + 1 == FP_COUNT(keys) || fp_fatal(r->error, "line %zu: the strategy has no %s",
                                                       fp_yaml_line(node), keys[i]);
    }
    free(pairs.at);
    return ok;
}

static bool read_strategies(reader *r, const fp_option *option, const yaml_node_t *list) {
    if (list->type != YAML_SEQUENCE_NODE ||
        list->data.sequence.items.top - list->data.sequence.items.start > FP_MAX_STRATEGIES)
        return fp_fatal(r->error, "line %zu: strategies is a list of at most %d",
                        fp_yaml_line(list), FP_MAX_STRATEGIES);
    for (const yaml_node_item_t *item = list->data.sequence.items.start;
         item < list->data.sequence.items.top; item++) {
        yaml_node_t *strategy = yaml_document_get_node(r->document, *item);
        if (!put_strategy(r, strategy))
            return false;
        add_choice(r, option->name, strategy);
    }
    return true;
}

/* The reference's name for the option. */
static void put_key(fp_buffer *out, const fp_option *option) {
    for (const char *at = option->repeats ? "strategies" : option->name; *at; at++)
        fp_put_char(out, (char)(*at == '-' ? '_' : *at));
}

static bool read_params(reader *r, const fp_sampler *sampler, yaml_node_t *node) {
    fp_yaml_pairs pairs = {0};
    fp_buffer known = {0};
    bool ok = fp_yaml_read_mapping(r->document, node, &pairs, r->error);
    for (const fp_option *option = sampler->options; ok && option && option->name; option++) {
        fp_put_string(&known, known.size ? ", " : "");
        size_t start = known.size;
        put_key(&known, option);
        for (size_t i = 0; ok && i < pairs.count; i++) {
            const fp_yaml_pair *pair = &pairs.at[i];
            if (!fp_text_equal(fp_yaml_text(pair->key),
                               fp_text_after(fp_buffer_text(&known), start)))
                continue;
            ok = option->repeats ? read_strategies(r, option, pair->value)
                                 : put_value(r, pair->value);
            if (ok && !option->repeats)
                add_choice(r, option->name, pair->key);
        }
    }
    ok = ok && check_keys(r, &pairs, fp_buffer_string(&known));
    fp_buffer_free(&known);
    free(pairs.at);
    return ok;
}

bool fp_config_read_block(yaml_document_t *document, yaml_node_t *block, const char *name,
                          fp_choices *choices, fp_error *error) {
    reader r = {.document = document, .name = name, .choices = choices, .error = error};
    fp_yaml_pairs pairs = {0};
    bool ok = fp_yaml_read_mapping(document, block, &pairs, error) &&
              check_keys(&r, &pairs, "type, params, res_dump");
    const yaml_node_t *type = fp_yaml_value(&pairs, "type");
    /* fixed is the default of Lance's loader. */
    const fp_sampler *sampler =
        ok ? fp_sampler_find(type ? fp_yaml_text(type).data : "fixed", error) : NULL;
    if (sampler)
        fp_choices_add(choices, "sampler", fp_text_of(sampler->name), name, FP_FROM_CONFIG);
    else if (ok && type)
        fp_error_prefix(error, "line %zu", fp_yaml_line(type));
    ok = sampler && read_params(&r, sampler, fp_yaml_value(&pairs, "params"));
    fp_buffer_free(&r.text);
    free(pairs.at);
    return ok;
}
