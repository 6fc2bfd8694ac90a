/* Hugging Face's Hub: which host it is, and the user's token for it. */
#ifndef FP_REMOTE_HUB_H
#define FP_REMOTE_HUB_H

#include "lib/remote/url.h"

/* Start with a zeroed one. */
typedef struct {
    fp_url url;
    char *header;              /* with the token, for free(); NULL where there is none */
    char token_path[PATH_MAX]; /* of the saved token, where that was read */
} fp_hub;

/* Takes HF_TOKEN. Without that, it takes the token that `hf auth login` saved, but only if one of
 * the places is on the Hub. */
bool fp_hub_load(fp_hub *hub, const fp_url *places, size_t place_count, fp_error *error);

#endif
