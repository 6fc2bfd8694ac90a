/* The options of the commands that write pictures: the folder, and the pictures' shape. */
#ifndef FP_CLI_PICTURES_SHAPES_H
#define FP_CLI_PICTURES_SHAPES_H

#include "cli/command.h"

extern const fp_option fp_folder_options[], fp_shape_options[];

/* Completes the arguments' shape, and checks it. */
bool fp_take_shape(fp_arguments *arguments, fp_error *error);

/* Appends the shape as text, for the hash in a file's name. So the text must never change. */
void fp_put_shape(fp_buffer *out, const fp_shape *shape);

#endif
