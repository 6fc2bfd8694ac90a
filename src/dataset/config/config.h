/* --config: sampler settings from Lance's training YAML, or from a plain `type` and `params`. */
#ifndef FP_DATASET_CONFIG_CONFIG_H
#define FP_DATASET_CONFIG_CONFIG_H

#include "lib/sampler/choices.h"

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
