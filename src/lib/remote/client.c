#include "lib/remote/client.h"

#include <stdlib.h>
#include <unistd.h>

static void close_client(fp_client *client) {
    fp_connections_close(&client->connections);
    free(client);
}

/* One from before a fork is left as it is: to close its connections would end the parent's TLS. */
static fp_client *take_idle(fp_remote *remote) {
    for (size_t i = 0; i < FP_COUNT(remote->idle); i++) {
        fp_client *client = remote->idle[i] ? atomic_exchange(&remote->idle[i], NULL) : NULL;
        if (client && client->process == getpid())
            return client;
    }
    return NULL;
}

fp_client *fp_client_borrow(fp_remote *remote) {
    fp_client *client = take_idle(remote);
    if (client)
        return client;
    client = calloc(1, sizeof *client);
    if (!client)
        return NULL;
    client->process = getpid();
    client->keys = remote->aws.keys;
    client->keys_loaded = remote->aws_loaded;
    if (fp_connections_open(&client->connections, remote->ca_bundle))
        return client;
    close_client(client);
    return NULL;
}

void fp_client_return(fp_remote *remote, fp_client *client) {
    for (size_t i = 0; i < FP_COUNT(remote->idle); i++) {
        fp_client *none = NULL;
        if (atomic_compare_exchange_strong(&remote->idle[i], &none, client))
            return;
    }
    close_client(client);
}

void fp_close_idle_clients(fp_remote *remote) {
    for (fp_client *client; (client = take_idle(remote));)
        close_client(client);
}
