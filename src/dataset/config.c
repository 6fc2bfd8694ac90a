/* In three parts: helpers for libyaml's nodes, the reading of one sampler block, and the search for
 * the block that --dataset means. */
#include "dataset/config.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <yaml.h>

#include "dataset/options.h"
#include "lib/io/file.h"
#include "lib/sampler/sampler.h"
#include "lib/util/limits.h"
#include "text/buffer.h"

#define BLOCK_KEY "video_frame_sampler_args"

enum { MOST_ANCHORS = 10000, MOST_MERGES = 256, MOST_KEYS = 256, LONGEST_SCALAR = 64 };

/* Aliases can make a small file a huge tree, so the walk through it is bounded. */
enum { MOST_STEPS = 1 << 22, MOST_BLOCKS = 4096 };

static bool fail_to_parse(const yaml_parser_t *parser, fp_text text, fp_error *error) {
    const char *problem = parser->problem ? parser->problem : "out of memory";
    if (parser->error != YAML_READER_ERROR)
        return fp_fatal(error, "line %zu: not valid YAML: %s", parser->problem_mark.line + 1,
                        problem);
    fp_text before = {text.data, FP_MIN(parser->problem_offset, text.size)};
    return fp_fatal(error, "line %zu: not valid YAML: %s; save it as UTF-8",
                    fp_text_count(before, '\n') + 1, problem);
}

static bool is_anchor_or_alias(const yaml_event_t *event) {
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return event->data.scalar.anchor;
    case YAML_MAPPING_START_EVENT:
        return event->data.mapping_start.anchor;
    case YAML_SEQUENCE_START_EVENT:
        return event->data.sequence_start.anchor;
    default:
        return event->type == YAML_ALIAS_EVENT;
    }
}

/* A first pass, before the document is loaded: libyaml takes time that grows with the square of the
 * nesting, and of the number of anchors. */
static bool check_limits(yaml_parser_t *parser, fp_text text, fp_error *error) {
    int depth = 0, anchors = 0, documents = 0;
    for (yaml_event_type_t type = YAML_NO_EVENT; type != YAML_STREAM_END_EVENT;) {
        yaml_event_t event;
        if (!yaml_parser_parse(parser, &event))
            return fail_to_parse(parser, text, error);
        type = event.type;
        size_t line = event.start_mark.line + 1;
        bool opens = type == YAML_MAPPING_START_EVENT || type == YAML_SEQUENCE_START_EVENT;
        bool closes = type == YAML_MAPPING_END_EVENT || type == YAML_SEQUENCE_END_EVENT;
        documents += opens && !depth;
        depth += opens - closes;
        anchors += is_anchor_or_alias(&event);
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

static bool start_parser(yaml_parser_t *parser, fp_text text, fp_error *error) {
    if (!yaml_parser_initialize(parser))
        return fp_fatal(error, "out of memory");
    yaml_parser_set_input_string(parser, (const unsigned char *)text.data, text.size);
    return true;
}

/* On success the document needs yaml_document_delete. It is a graph, in which an alias is a second
 * reference to a node. */
static bool load_document(fp_text text, yaml_document_t *document, fp_error *error) {
    yaml_parser_t parser;
    if (!start_parser(&parser, text, error))
        return false;
    bool is_within_limits = check_limits(&parser, text, error);
    yaml_parser_delete(&parser);
    if (!is_within_limits || !start_parser(&parser, text, error))
        return false;
    bool ok = yaml_parser_load(&parser, document) || fail_to_parse(&parser, text, error);
    yaml_parser_delete(&parser);
    return ok;
}

static size_t line_of(const yaml_node_t *node) {
    return node->start_mark.line + 1;
}

/* Empty for anything but a scalar. A NUL follows the text. */
static fp_text text_of(const yaml_node_t *node) {
    if (!node || node->type != YAML_SCALAR_NODE)
        return fp_text_of("");
    return (fp_text){(const char *)node->data.scalar.value, node->data.scalar.length};
}

static bool is_null(const yaml_node_t *node) {
    if (!node)
        return true;
    return node->type == YAML_SCALAR_NODE && fp_text_find_word("|~|null", '|', text_of(node)) >= 0;
}

/* 0 for anything but a sequence. */
static size_t count_items(const yaml_node_t *node) {
    if (node->type != YAML_SEQUENCE_NODE)
        return 0;
    return (size_t)(node->data.sequence.items.top - node->data.sequence.items.start);
}

static yaml_node_t *item_at(yaml_document_t *document, const yaml_node_t *sequence, size_t i) {
    return yaml_document_get_node(document, sequence->data.sequence.items.start[i]);
}

typedef struct {
    yaml_node_t *key, *value;
} pair;

typedef struct {
    pair *at; /* for free() */
    size_t count, capacity;
} pair_list;

/* 0 for anything but a mapping. A merge, <<, counts as one pair. */
static size_t count_pairs(const yaml_node_t *node) {
    if (node->type != YAML_MAPPING_NODE)
        return 0;
    return (size_t)(node->data.mapping.pairs.top - node->data.mapping.pairs.start);
}

static pair pair_at(yaml_document_t *document, const yaml_node_t *mapping, size_t i) {
    const yaml_node_pair_t *ids = &mapping->data.mapping.pairs.start[i];
    return (pair){.key = yaml_document_get_node(document, ids->key),
                  .value = yaml_document_get_node(document, ids->value)};
}

/* Its key and value are NULL if the list has no such key. */
static pair find_pair(const pair_list *pairs, fp_text key) {
    for (size_t i = 0; i < pairs->count; i++)
        if (fp_text_equal(text_of(pairs->at[i].key), key))
            return pairs->at[i];
    return (pair){0};
}

/* A mapping's own keys come first, and hide those that << merges in. `merges` counts the calls. */
static bool add_pairs(yaml_document_t *document, const yaml_node_t *node, pair_list *pairs,
                      int *merges, fp_error *error) {
    bool is_merged = *merges > 0;
    if (++*merges > MOST_MERGES)
        return fp_fatal(error, "line %zu: past the limit of %d merges", line_of(node), MOST_MERGES);
    if (is_merged && node->type == YAML_SEQUENCE_NODE) {
        for (size_t i = 0; i < count_items(node); i++)
            if (!add_pairs(document, item_at(document, node, i), pairs, merges, error))
                return false;
        return true;
    }
    if (node->type != YAML_MAPPING_NODE)
        return fp_fatal(error, "line %zu: keys and values are expected here", line_of(node));

    const yaml_node_t *to_merge = NULL;
    for (size_t i = 0; i < count_pairs(node); i++) {
        pair each = pair_at(document, node, i);
        fp_text key = text_of(each.key);
        bool is_merge = fp_text_is(key, "<<");
        bool is_known = is_merge ? to_merge : find_pair(pairs, key).key;
        if (is_known && (!is_merged || is_merge))
            return fp_fatal(error, "line %zu: %.*s is given twice", line_of(each.key),
                            FP_SHOW(key));
        if (pairs->count == MOST_KEYS)
            return fp_fatal(error, "line %zu: past the limit of %d keys", line_of(each.key),
                            MOST_KEYS);
        if (is_merge)
            to_merge = each.value;
        else if (!is_known)
            *(pair *)FP_APPEND(pairs) = each;
    }
    return !to_merge || add_pairs(document, to_merge, pairs, merges, error);
}

/* The reading of one sampler block into choices. */
typedef struct {
    yaml_document_t *document;
    const char *file_name;
    fp_choices *choices;
    fp_buffer text; /* the current value, as a flag would give it */
    fp_error *error;
} reader;

/* Adds a mapping's pairs, with those that << merges in. A null is an empty mapping. */
static bool read_mapping(reader *r, const yaml_node_t *node, pair_list *pairs) {
    int merges = 0;
    return is_null(node) || add_pairs(r->document, node, pairs, &merges, r->error);
}

/* Gives the option the value in `r->text`, and empties that. */
static void add_choice(reader *r, const char *option, const yaml_node_t *key) {
    char origin[512];
    snprintf(origin, sizeof origin, "%s: line %zu: %.*s", r->file_name, line_of(key),
             FP_SHOW(text_of(key)));
    fp_choices_add(r->choices, option, fp_buffer_text(&r->text), origin, FP_FROM_CONFIG);
    r->text.size = 0;
}

static bool put_scalar(reader *r, const yaml_node_t *node) {
    fp_text text = text_of(node);
    /* A comma or colon in one value would pass for a separator between several. */
    bool has_separator = strcspn(text.data, ",:") != text.size;
    if (is_null(node) || !text.size || text.size > LONGEST_SCALAR || has_separator)
        return fp_fatal(
            r->error, "line %zu: a single number or word is expected%s", line_of(node),
            fp_text_count(text, ',') ? "; write a list as [1, 2], and decimals with a point" : "");
    fp_put_text(&r->text, text);
    return true;
}

/* A list becomes 1,2,3. */
static bool put_value(reader *r, const yaml_node_t *node) {
    if (node->type != YAML_SEQUENCE_NODE)
        return put_scalar(r, node);
    if (count_items(node) > FP_MAX_LIST_VALUES)
        return fp_fatal(r->error, "line %zu: the list is past the limit of %d values",
                        line_of(node), FP_MAX_LIST_VALUES);
    for (size_t i = 0; i < count_items(node); i++) {
        fp_put_string(&r->text, i ? "," : "");
        if (!put_scalar(r, item_at(r->document, node, i)))
            return false;
    }
    return true;
}

static bool lists_key(const char *known, fp_text key) {
    fp_text rest = fp_text_of(known);
    for (fp_text name; key.size && fp_text_split(&rest, ',', &name);)
        if (fp_text_equal(fp_text_trim(name), key))
            return true;
    return false;
}

/* `known` has the allowed keys, with commas between them. */
static bool check_keys(reader *r, const pair_list *pairs, const char *known) {
    for (size_t i = 0; i < pairs->count; i++) {
        const yaml_node_t *key = pairs->at[i].key;
        if (!lists_key(known, text_of(key)))
            return fp_fatal(r->error, "line %zu: unknown key '%.*s'; the keys here are: %s",
                            line_of(key), FP_SHOW(text_of(key)), *known ? known : "none");
    }
    return true;
}

/* A strategy becomes STRIDE:PROB:LENGTHS[:PROBS], as for --strategy. */
static bool put_strategy(reader *r, const yaml_node_t *node, const pair_list *pairs) {
    static const char *const keys[] = {"stride", "stride_prob", "frame_lengths",
                                       "frame_lengths_prob"};
    if (!check_keys(r, pairs, "stride, stride_prob, frame_lengths, frame_lengths_prob"))
        return false;
    for (size_t i = 0; i < FP_COUNT(keys); i++) {
        const yaml_node_t *value = find_pair(pairs, fp_text_of(keys[i])).value;
        bool is_optional = i + 1 == FP_COUNT(keys);
        if (!value && is_optional)
            break;
        if (!value)
            return fp_fatal(r->error, "line %zu: the strategy has no %s", line_of(node), keys[i]);
        fp_put_string(&r->text, i ? ":" : "");
        if (!put_value(r, value))
            return false;
    }
    return true;
}

static bool read_strategies(reader *r, const fp_option *option, const yaml_node_t *list) {
    if (list->type != YAML_SEQUENCE_NODE || count_items(list) > FP_MAX_STRATEGIES)
        return fp_fatal(r->error, "line %zu: strategies is a list of at most %d", line_of(list),
                        FP_MAX_STRATEGIES);
    for (size_t i = 0; i < count_items(list); i++) {
        const yaml_node_t *strategy = item_at(r->document, list, i);
        pair_list pairs = {0};
        bool ok = read_mapping(r, strategy, &pairs) && put_strategy(r, strategy, &pairs);
        free(pairs.at);
        if (!ok)
            return false;
        add_choice(r, option->name, strategy);
    }
    return true;
}

/* An option's key is Lance's: its name with _ for -. The one option that repeats, --strategy, is a
 * list under "strategies". */
static void put_key(fp_buffer *out, const fp_option *option) {
    for (const char *at = option->repeats ? "strategies" : option->name; *at; at++)
        fp_put_char(out, (char)(*at == '-' ? '_' : *at));
}

static bool read_param(reader *r, const fp_option *option, pair param) {
    if (!param.key)
        return true;
    if (option->repeats)
        return read_strategies(r, option, param.value);
    if (!put_value(r, param.value))
        return false;
    add_choice(r, option->name, param.key);
    return true;
}

static bool read_params(reader *r, const fp_sampler *sampler, const yaml_node_t *node) {
    pair_list params = {0};
    fp_buffer known = {0};
    bool ok = read_mapping(r, node, &params);
    for (const fp_option *option = sampler->options; ok && option && option->name; option++) {
        fp_put_string(&known, known.size ? ", " : "");
        size_t start = known.size;
        put_key(&known, option);
        fp_text key = fp_text_after(fp_buffer_text(&known), start);
        ok = read_param(r, option, find_pair(&params, key));
    }
    ok = ok && check_keys(r, &params, fp_buffer_string(&known));
    fp_buffer_free(&known);
    free(params.at);
    return ok;
}

static bool read_sampler(reader *r, const pair_list *block) {
    if (!check_keys(r, block, "type, params, res_dump"))
        return false;
    const yaml_node_t *type = find_pair(block, fp_text_of("type")).value;
    /* fixed is the default of Lance's loader. */
    const fp_sampler *sampler = fp_sampler_find(type ? text_of(type).data : "fixed", r->error);
    if (!sampler && type)
        fp_error_prefix(r->error, "line %zu", line_of(type));
    if (!sampler)
        return false;
    fp_choices_add(r->choices, "sampler", fp_text_of(sampler->name), r->file_name, FP_FROM_CONFIG);
    return read_params(r, sampler, find_pair(block, fp_text_of("params")).value);
}

/* The search for the sampler blocks that match --dataset. Without --dataset, all of them match. */
typedef struct {
    yaml_document_t *document;
    const char *file_name, *dataset;
    fp_error *error;
    fp_text path[FP_MAX_NESTING]; /* the keys above the current node */
    int steps, blocks, matches;
    fp_buffer all_names, matching_names; /* of the blocks, for messages */
    fp_choices first;                    /* of the first block that matches */
    bool matches_differ;
} search;

static bool read_block(const search *s, const yaml_node_t *block, fp_choices *choices) {
    reader r = {
        .document = s->document, .file_name = s->file_name, .choices = choices, .error = s->error};
    pair_list pairs = {0};
    bool ok = read_mapping(&r, block, &pairs) && read_sampler(&r, &pairs);
    fp_buffer_free(&r.text);
    free(pairs.at);
    return ok;
}

static bool same_choices(const fp_choices *a, const fp_choices *b) {
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++)
        same = !strcmp(a->at[i].name, b->at[i].name) && !strcmp(a->at[i].text, b->at[i].text);
    return same;
}

/* `names` is a block's dataset_names: a list, a mapping with the names as keys, or NULL. */
static bool names_dataset(search *s, const yaml_node_t *names) {
    if (!names)
        return false;
    bool found = false;
    for (size_t i = 0; i < count_pairs(names); i++, s->steps++)
        found |= fp_text_is(text_of(pair_at(s->document, names, i).key), s->dataset);
    for (size_t i = 0; i < count_items(names); i++, s->steps++)
        found |= fp_text_is(text_of(item_at(s->document, names, i)), s->dataset);
    return found;
}

/* --dataset may name a block by any key above it, by a path of those keys such as data.train, or by
 * one of its dataset_names. */
static bool visit_block(search *s, int depth, const yaml_node_t *block,
                        const yaml_node_t *dataset_names) {
    if (++s->blocks > MOST_BLOCKS)
        return fp_fatal(s->error, "line %zu: past the limit of %d sampler blocks", line_of(block),
                        MOST_BLOCKS);
    fp_buffer name = {0};
    bool matches = !s->dataset || names_dataset(s, dataset_names);
    for (int i = 0; i < depth; i++) {
        fp_put_format(&name, "%s%.*s", i ? "." : "", FP_SHOW(s->path[i]));
        matches = matches || fp_text_is(s->path[i], s->dataset) || !strcmp(name.data, s->dataset);
    }
    fp_put_format(&s->all_names, "%s%.200s", s->all_names.size ? ", " : "",
                  fp_buffer_string(&name));
    if (matches)
        fp_put_format(&s->matching_names, "%s%.200s", s->matching_names.size ? ", " : "",
                      name.data);
    fp_buffer_free(&name);
    if (!matches)
        return true;

    s->matches++;
    if (s->matches == 1)
        return read_block(s, block, &s->first);
    fp_choices other = {0};
    bool ok = read_block(s, block, &other);
    s->matches_differ |= !same_choices(&s->first, &other);
    fp_choices_free(&other);
    return ok;
}

/* Searches only a mapping's own keys, not those that it merges in. */
static const yaml_node_t *own_value(search *s, const yaml_node_t *node, const char *key) {
    for (size_t i = 0; i < count_pairs(node); i++, s->steps++) {
        pair each = pair_at(s->document, node, i);
        if (fp_text_is(text_of(each.key), key))
            return each.value;
    }
    return NULL;
}

/* `depth` counts the keys above the node, and `level` also the lists and merges. `names` are the
 * dataset_names of the mapping that `node` is merged into, if any. */
static bool walk(search *s, const yaml_node_t *node, int depth, int level,
                 const yaml_node_t *names) {
    if (++s->steps > MOST_STEPS || level >= FP_MAX_NESTING)
        return fp_fatal(s->error,
                        "line %zu: its aliases expand past the limit of %d values or %d levels",
                        line_of(node), MOST_STEPS, FP_MAX_NESTING);
    for (size_t i = 0; i < count_items(node); i++)
        if (!walk(s, item_at(s->document, node, i), depth, level + 1, names))
            return false;
    if (!names)
        names = own_value(s, node, "dataset_names");
    const yaml_node_t *block = own_value(s, node, BLOCK_KEY);
    if (block)
        return is_null(block) || visit_block(s, depth, block, names);
    for (size_t i = 0; i < count_pairs(node); i++) {
        pair each = pair_at(s->document, node, i);
        s->path[depth] = text_of(each.key);
        bool is_merge = fp_text_is(s->path[depth], "<<");
        if (!walk(s, each.value, depth + !is_merge, level + 1, is_merge ? names : NULL))
            return false;
    }
    return true;
}

/* Leaves the block's choices in `s->first`. `root` is NULL for an empty file. */
static bool find_block(search *s, const yaml_node_t *root) {
    bool is_one_block = root && (own_value(s, root, "type") || own_value(s, root, "params"));
    if (is_one_block && s->dataset)
        return fp_fatal(s->error, "it holds one plain sampler, so --dataset has nothing to choose");
    if (is_one_block)
        return visit_block(s, 0, root, NULL);
    if (root && !walk(s, root, 0, 0, NULL))
        return false;
    if (!s->blocks)
        return fp_fatal(s->error, "it has neither type and params nor a " BLOCK_KEY " block");
    if (!s->matches)
        return fp_fatal(s->error, "no sampler block belongs to '%s'; there are: %s", s->dataset,
                        fp_buffer_string(&s->all_names));
    if (s->matches_differ)
        return fp_fatal(s->error, "its sampler blocks differ: choose one with --dataset: %s",
                        fp_buffer_string(&s->matching_names));
    return true;
}

bool fp_config_parse(fp_text text, const char *name, const char *dataset, fp_choices *choices,
                     fp_error *error) {
    yaml_document_t document;
    if (!load_document(text, &document, error))
        return fp_fail_in(error, "%s", name);
    search s = {.document = &document, .file_name = name, .dataset = dataset, .error = error};
    bool ok = find_block(&s, yaml_document_get_root_node(&document));
    for (size_t i = 0; ok && i < s.first.count; i++) {
        const fp_choice *choice = &s.first.at[i];
        fp_choices_add(choices, choice->name, fp_text_of(choice->text), choice->origin,
                       choice->layer);
    }
    fp_choices_free(&s.first);
    fp_buffer_free(&s.all_names);
    fp_buffer_free(&s.matching_names);
    yaml_document_delete(&document);
    return ok || fp_fail_in(error, "%s", name);
}

bool fp_config_load(const char *path, const char *dataset, fp_choices *choices, fp_error *error) {
    fp_buffer text = {0};
    bool ok = fp_load_file(path, FP_MAX_CONFIG_BYTES, &text);
    if (ok)
        ok = fp_config_parse(fp_buffer_text(&text), path, dataset, choices, error);
    else if (errno == EFBIG)
        fp_error_set(error, FP_FATAL, "%s: the config is past the limit of 4 MiB", path);
    else
        fp_error_set(error, FP_FATAL, "%s: %s", path, strerror(errno));
    fp_buffer_free(&text);
    return ok;
}
