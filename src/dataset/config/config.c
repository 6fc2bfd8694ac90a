/* Finds the sampler block of a config that --dataset means. */
#include "dataset/config/config.h"

#include <errno.h>
#include <stdlib.h>

#include "dataset/config/yaml_nodes.h"
#include "dataset/choices.h"
#include "lib/io/file.h"
#include "text/files.h"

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
