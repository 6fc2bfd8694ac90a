/* When keys expire, in ISO 8601. */
#ifndef FP_REMOTE_AWS_EXPIRY_H
#define FP_REMOTE_AWS_EXPIRY_H

#include "lib/util/text.h"

/* Such as 2030-01-31T12:00:00.5+01:00, into whole seconds since 1970. No zone means UTC. */
bool fp_aws_parse_expiry(fp_text text, int64_t *seconds);

#endif
