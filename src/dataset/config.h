/* A YAML file as libyaml's graph of nodes, in which an alias is only a second way to a node. */
#ifndef FP_DATASET_CONFIG_H
#define FP_DATASET_CONFIG_H

#include <yaml.h>

#include "lib/sampler/choices.h"
#include "lib/util/error.h"
#include "lib/util/text.h"

/* On success the document needs yaml_document_delete. Messages start with the line. */
bool fp_yaml_load(fp_text text, yaml_document_t *document, fp_error *error);

/* Empty for anything but a scalar. */
fp_text fp_yaml_text(const yaml_node_t *node);

static inline size_t fp_yaml_line(const yaml_node_t *node) {
    return node->start_mark.line + 1;
}

/* No node, or an empty or null scalar. */
bool fp_yaml_is_null(const yaml_node_t *node);

typedef struct {
    yaml_node_t *key, *value;
} fp_yaml_pair;

typedef struct {
    fp_yaml_pair *at; /* for free() */
    size_t count, capacity;
} fp_yaml_pairs;

/* Adds a mapping's pairs, with those that << merges in. A null is an empty mapping. */
bool fp_yaml_read_mapping(yaml_document_t *document, yaml_node_t *node, fp_yaml_pairs *pairs,
                          fp_error *error);

/* NULL where there is no such key. */
yaml_node_t *fp_yaml_value(const fp_yaml_pairs *pairs, const char *key);

/* --config: sampler settings from Lance's training YAML, or from a plain `type` and `params`. */

/* Adds the choices of the file's sampler block, "sampler" included. `dataset` may be NULL.
 * `name` is the file's, for the origins of the choices. */
bool fp_config_parse(fp_text text, const char *name, const char *dataset, fp_choices *choices,
                     fp_error *error);
bool fp_config_load(const char *path, const char *dataset, fp_choices *choices, fp_error *error);

/* The part of that which reads one block. */
struct yaml_document_s;
struct yaml_node_s;
bool fp_config_read_block(struct yaml_document_s *document, struct yaml_node_s *block,
                          const char *name, fp_choices *choices, fp_error *error);

#endif
