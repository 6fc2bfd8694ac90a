/* Which machine this is. */
#ifndef FP_JOB_OS_HOST_H
#define FP_JOB_OS_HOST_H

#include "text/buffer.h"

void fp_put_host_name(fp_buffer *out);

#endif
