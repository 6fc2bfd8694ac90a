/* A URL as it may be shown. */
#include <string.h>

#include "binding/binding.h"
#include "lib/io/remote/secrets.h"

void fp_hide_secrets(char *url) {
    url[fp_remove_secrets_of_url(url, strlen(url))] = '\0';
}
