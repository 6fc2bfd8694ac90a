/* An object in S3 or behind HTTP, as bytes to read. They are all of one version. */
#ifndef FP_REMOTE_OBJECT_H
#define FP_REMOTE_OBJECT_H

#include "lib/io/source.h"

/* Whether a read has found that the object was replaced. False for any other source. */
bool fp_object_has_changed(const fp_source *source);

#endif
