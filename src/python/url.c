/* A URL as it may be shown. */
#include <string.h>

#include "lib/remote/secrets.h"
#include "python/binding.h"

void fp_hide_secrets(char *url) {
    url[fp_remove_secrets_of_url(url, strlen(url))] = '\0';
}
