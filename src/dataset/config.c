#include "dataset/config.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "dataset/options.h"
#include "lib/io/file.h"
#include "lib/sampler/sampler.h"
#include "lib/util/limits.h"
#include "text/buffer.h"
#include "text/files.h"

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

/* One sampler block of a config: its type, and its params as that sampler's options. */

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

/* Finds the sampler block of a config that --dataset means. */

#define BLOCK_KEY "video_frame_sampler_args"

/* Aliases can make a small file a huge tree, so the walk through it is bounded. */
enum { MOST_STEPS = 1 << 22, MOST_BLOCKS = 4096 };

typedef struct {
    yaml_document_t *document;
    const char *name, *dataset;
    fp_error *error;
    fp_text path[FP_MAX_NESTING];
    int steps, blocks, matches;
    fp_buffer all, matching; /* the blocks' names */
    fp_choices first;
    bool differ;
} search;

static bool same_choices(const fp_choices *a, const fp_choices *b) {
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++)
        same = !strcmp(a->at[i].name, b->at[i].name) && !strcmp(a->at[i].text, b->at[i].text);
    return same;
}

static bool holds_name(search *s, const yaml_node_t *names) {
    bool found = false;
    if (names && names->type == YAML_MAPPING_NODE)
        for (const yaml_node_pair_t *pair = names->data.mapping.pairs.start;
             pair < names->data.mapping.pairs.top; pair++, s->steps++)
            found |= fp_text_is(fp_yaml_text(yaml_document_get_node(s->document, pair->key)),
                                s->dataset);
    if (names && names->type == YAML_SEQUENCE_NODE)
        for (const yaml_node_item_t *item = names->data.sequence.items.start;
             item < names->data.sequence.items.top; item++, s->steps++)
            found |=
                fp_text_is(fp_yaml_text(yaml_document_get_node(s->document, *item)), s->dataset);
    return found;
}

/* A block goes by each key above it, by those keys with dots, and by its dataset_names. */
static bool take_block(search *s, int depth, yaml_node_t *block, const yaml_node_t *dataset_names) {
    if (++s->blocks > MOST_BLOCKS)
        return fp_fatal(s->error, "line %zu: past the limit of %d sampler blocks",
                        fp_yaml_line(block), MOST_BLOCKS);
    fp_buffer name = {0};
    bool matches = !s->dataset || holds_name(s, dataset_names);
    for (int i = 0; i < depth; i++) {
        fp_put_format(&name, "%s%.*s", i ? "." : "", FP_SHOW(s->path[i]));
        matches = matches || fp_text_is(s->path[i], s->dataset) || !strcmp(name.data, s->dataset);
    }
    fp_put_format(&s->all, "%s%.200s", s->all.size ? ", " : "", fp_buffer_string(&name));
    if (matches)
        fp_put_format(&s->matching, "%s%.200s", s->matching.size ? ", " : "", name.data);
    fp_buffer_free(&name);
    if (!matches)
        return true;
    fp_choices other = {0};
    bool ok = fp_config_read_block(s->document, block, s->name, s->matches++ ? &other : &s->first,
                                   s->error);
    s->differ |= s->matches > 1 && !same_choices(&s->first, &other);
    fp_choices_free(&other);
    return ok;
}

static yaml_node_t *value_in(search *s, const yaml_node_t *mapping, const char *key) {
    for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
         pair < mapping->data.mapping.pairs.top; pair++, s->steps++)
        if (fp_text_is(fp_yaml_text(yaml_document_get_node(s->document, pair->key)), key))
            return yaml_document_get_node(s->document, pair->value);
    return NULL;
}

/* `names` are the dataset_names of the mapping that `node` is merged into, if any. */
static bool walk(search *s, yaml_node_t *node, int depth, int level, const yaml_node_t *names) {
    if (++s->steps > MOST_STEPS || level >= FP_MAX_NESTING)
        return fp_fatal(s->error,
                        "line %zu: its aliases expand past the limit of %d values or %d levels",
                        fp_yaml_line(node), MOST_STEPS, FP_MAX_NESTING);
    if (node->type == YAML_SEQUENCE_NODE)
        for (const yaml_node_item_t *item = node->data.sequence.items.start;
             item < node->data.sequence.items.top; item++)
            if (!walk(s, yaml_document_get_node(s->document, *item), depth, level + 1, names))
                return false;
    if (node->type != YAML_MAPPING_NODE)
        return true;
    names = names ? names : value_in(s, node, "dataset_names");
    yaml_node_t *block = value_in(s, node, BLOCK_KEY);
    if (block)
        return fp_yaml_is_null(block) || take_block(s, depth, block, names);
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        s->path[depth] = fp_yaml_text(yaml_document_get_node(s->document, pair->key));
        bool merged = fp_text_is(s->path[depth], "<<");
        if (!walk(s, yaml_document_get_node(s->document, pair->value), depth + !merged, level + 1,
                  merged ? names : NULL))
            return false;
    }
    return true;
}

static bool find_block(search *s, yaml_node_t *root) {
    if (root && root->type == YAML_MAPPING_NODE &&
        (value_in(s, root, "type") || value_in(s, root, "params")))
        return s->dataset
                   ? fp_fatal(s->error,
                              "it holds one plain sampler, so --dataset has nothing to choose")
                   : take_block(s, 0, root, NULL);
    if (root && !walk(s, root, 0, 0, NULL))
        return false;
    if (!s->blocks)
        return fp_fatal(s->error, "it has neither type and params nor a " BLOCK_KEY " block");
    if (!s->matches)
        return fp_fatal(s->error, "no sampler block belongs to '%s'; there are: %s", s->dataset,
                        fp_buffer_string(&s->all));
    return !s->differ ||
           fp_fatal(s->error, "its sampler blocks differ: choose one with --dataset: %s",
                    fp_buffer_string(&s->matching));
}

bool fp_config_parse(fp_text text, const char *name, const char *dataset, fp_choices *choices,
                     fp_error *error) {
    yaml_document_t document;
    if (!fp_yaml_load(text, &document, error))
        return fp_fail_in(error, "%s", name);
    search s = {.document = &document, .name = name, .dataset = dataset, .error = error};
    bool ok = find_block(&s, yaml_document_get_root_node(&document));
    for (const fp_choice *choice = s.first.at; ok && choice && choice < s.first.at + s.first.count;
         choice++)
        fp_choices_add(choices, choice->name, fp_text_of(choice->text), choice->origin,
                       choice->layer);
    fp_choices_free(&s.first);
    fp_buffer_free(&s.all);
    fp_buffer_free(&s.matching);
    yaml_document_delete(&document);
    return ok || fp_fail_in(error, "%s", name);
}

bool fp_config_load(const char *path, const char *dataset, fp_choices *choices, fp_error *error) {
    fp_buffer text = {0};
    bool ok =
        fp_load_file(path, FP_MAX_CONFIG_BYTES, &text)
            ? fp_config_parse(fp_buffer_text(&text), path, dataset, choices, error)
            : fp_fatal(error, "%s: %s", path,
                       errno == EFBIG ? "the config is past the limit of 4 MiB" : strerror(errno));
    fp_buffer_free(&text);
    return ok;
}
