/* What the reply to a range says of the whole object, and which of its bytes it holds. */
#ifndef FP_REMOTE_REPLY_H
#define FP_REMOTE_REPLY_H

#include "lib/io/source.h"
#include "lib/remote/connections.h"
#include "lib/util/limits.h"
#include "lib/util/text.h"

typedef struct {
    int64_t size;
    fp_version_label label;
    char etag[FP_MAX_ETAG_BYTES]; /* for If-Match; empty unless it is a strong one */
} fp_object_facts;

/* Gives the facts, and where the body starts. False where the headers do not fit the body. */
bool fp_read_reply(const fp_exchange *reply, fp_object_facts *facts, int64_t *start);

/* The same for a listing's ETag as for a header's. */
void fp_label_of_etag(fp_version_label *label, fp_text etag);

/* How long the reply asks for the next request to wait: by Retry-After or, after a 429, by a
 * RateLimit header such as Hugging Face's, `"resolvers";r=0;t=120`. 0 where it does not say. */
double fp_asked_pause_seconds(const fp_exchange *reply);

#endif
