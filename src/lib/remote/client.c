#include "lib/remote/client.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "lib/remote/aws/s3.h"

/* The pool of clients. */

static void close_client(fp_client *client) {
    fp_connections_close(&client->connections);
    free(client);
}

/* A client inherited through a fork is abandoned, because closing its connections would end the
 * parent's TLS sessions. */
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

/* Addresses. */

void fp_address_free(fp_address *address) {
    free(address->text);
    curl_slist_free_all(address->credentials);
    *address = (fp_address){0};
}

static const char *region_of(const fp_client *client, const fp_remote *remote, const char *bucket) {
    for (size_t i = 0; i < FP_COUNT(client->regions); i++)
        if (!strcmp(client->regions[i].bucket, bucket))
            return client->regions[i].region;
    return remote->aws.region;
}

/* A region becomes part of a host name, so a server must not be able to put just anything there. */
static bool is_region(const char *text) {
    size_t size = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789-_");
    return size && !text[size] && size < sizeof((fp_bucket_region *)0)->region;
}

bool fp_learn_region(fp_client *client, const fp_remote *remote, const char *bucket,
                     const char *region) {
    if (!is_region(region) || !strcmp(region, region_of(client, remote, bucket)))
        return false;
    size_t slot = 0;
    while (slot < FP_COUNT(client->regions) && strcmp(client->regions[slot].bucket, bucket) != 0)
        slot++;
    if (slot == FP_COUNT(client->regions))
        slot = client->regions_learnt++ % FP_COUNT(client->regions);
    fp_bucket_region *known = &client->regions[slot];
    snprintf(known->bucket, sizeof known->bucket, "%s", bucket);
    snprintf(known->region, sizeof known->region, "%s", region);
    return true;
}

static bool write_text(fp_address *address, fp_scheme scheme, const char *authority,
                       const char *path, const char *query) {
    if (asprintf(&address->text, "%s://%s%s%s%s", scheme == FP_HTTP ? "http" : "https", authority,
                 path, *query ? "?" : "", query) >= 0)
        return true;
    address->text = NULL;
    return false;
}

static bool add_signature(fp_address *address, const fp_aws_keys *keys,
                          const fp_aws_request *request) {
    fp_aws_headers headers;
    if (!fp_aws_sign(keys, request, &headers))
        return false;
    const char *const lines[] = {headers.date, headers.content_hash, headers.token,
                                 headers.authorization};
    for (size_t i = 0; i < FP_COUNT(lines); i++)
        if (*lines[i] && !fp_add_header(&address->credentials, lines[i]))
            return false;
    return true;
}

/* Whether to address the bucket as BUCKET.HOST rather than as HOST/BUCKET. A name with a dot would
 * not match the host's certificate. */
static bool is_bucket_in_host(const fp_remote *remote, const char *bucket) {
    if (bucket[strspn(bucket, "abcdefghijklmnopqrstuvwxyz0123456789-")])
        return false;
    if (!remote->aws.endpoint[0])
        return remote->aws.addressing != FP_S3_BY_PATH;
    const char *host = remote->endpoint.host;
    bool is_ip_address = host[0] == '[' || !host[strspn(host, "0123456789.")];
    return remote->aws.addressing == FP_S3_VIRTUAL && !is_ip_address;
}

static bool address_in_s3(fp_address *address, const fp_remote *remote, const fp_client *client,
                          const fp_url *url) {
    const char *region = region_of(client, remote, url->host);
    bool has_endpoint = remote->aws.endpoint[0], is_in_host = is_bucket_in_host(remote, url->host);
    char authority[sizeof url->host + FP_LONGEST_AUTHORITY], *server = authority;
    char path[3 * FP_LONGEST_URL_PART], *end = path;
    if (is_in_host)
        server = stpcpy(stpcpy(authority, url->host), ".");
    if (has_endpoint) {
        fp_url_write_authority(server, &remote->endpoint);
        end = stpcpy(path, remote->endpoint.path);
        end -= end[-1] == '/';
    } else {
        snprintf(server, FP_LONGEST_AUTHORITY, "s3.%s.amazonaws.com%s", region,
                 strncmp(region, "cn-", 3) ? "" : ".cn");
    }
    if (!is_in_host)
        end = stpcpy(stpcpy(end, "/"), url->host);
    if (is_in_host || url->path[1])
        end = fp_url_encode(end, fp_text_of(url->path), "/");
    *end = '\0';
    if (!write_text(address, has_endpoint ? remote->endpoint.scheme : FP_HTTPS, authority, path,
                    url->query))
        return false;
    fp_aws_request request = {.host = fp_text_of(authority),
                              .path = fp_text_of(path),
                              .query = fp_text_of(url->query),
                              .region = region,
                              .time = time(NULL)};
    return !client->keys.id[0] || add_signature(address, &client->keys, &request);
}

static bool add_hub_token(fp_address *address, const fp_remote *remote, const fp_url *url) {
    bool is_for_hub = remote->hub.header && fp_same_origin(url, &remote->hub.url);
    return !is_for_hub || fp_add_header(&address->credentials, remote->hub.header);
}

bool fp_address_of_url(fp_address *address, const fp_remote *remote, const fp_client *client,
                       const fp_url *url) {
    fp_address_free(address);
    if (url->scheme == FP_S3)
        return address_in_s3(address, remote, client, url);
    char authority[FP_LONGEST_AUTHORITY];
    fp_url_write_authority(authority, url);
    if (!write_text(address, url->scheme, authority, url->path, url->query))
        return false;
    return add_hub_token(address, remote, url);
}

bool fp_address_of_location(fp_address *address, const fp_remote *remote, const char *location) {
    fp_url origin;
    fp_address_free(address);
    address->text = strdup(location);
    if (!address->text)
        return false;
    if (!fp_url_parse_origin(&origin, fp_text_of(location)))
        return true;
    return add_hub_token(address, remote, &origin);
}
