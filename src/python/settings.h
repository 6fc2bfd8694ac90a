/* An application's settings, as a command's options. */
#ifndef FP_PYTHON_SETTINGS_H
#define FP_PYTHON_SETTINGS_H

#include "cli/command.h"

/* Fills zeroed arguments, as fp_parse_arguments does. A flag is "true" or "false". */
bool fp_take_settings(fp_arguments *arguments, const fp_command *command,
                      const fp_setting *settings, size_t count, fp_error *error);

#endif
