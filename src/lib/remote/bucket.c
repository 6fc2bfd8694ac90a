#include "lib/remote/bucket.h"

#include <errno.h>
#include <stdlib.h>

#include "lib/remote/aws/s3.h"
#include "lib/remote/http.h"
#include "lib/remote/remote.h"
#include "lib/remote/request.h"

/* The end of a name sorts first, then the slash, then all other bytes. */
static int rank_in_walk(unsigned char byte) {
    if (!byte)
        return 0;
    return byte == '/' ? 1 : byte + 1;
}

int fp_compare_in_walk(const char *a, const char *b) {
    for (; *a && *a == *b; a++)
        b++;
    return rank_in_walk((unsigned char)*a) - rank_in_walk((unsigned char)*b);
}

size_t fp_next_awaited_folder(const char *key, const char *latest, size_t after) {
    for (size_t size = 1; key[size - 1] && key[size - 1] == latest[size - 1]; size++) {
        unsigned char ours = (unsigned char)key[size], theirs = (unsigned char)latest[size];
        bool ends_name = key[size - 1] != '/';
        if (size > after && ends_name && ours && ours < '/' && theirs <= '/')
            return size;
    }
    return 0;
}

enum { PAGE_KEYS = 1000, LONGEST_KEY = 1024, LONGEST_TOKEN = 3072, KNOWN_FOLDERS = 16 };

typedef struct {
    char name[LONGEST_KEY + 1];
    bool exists;
} known_folder;

typedef struct {
    fp_access access;
    fp_url url;
    char prefix[LONGEST_KEY + 2]; /* empty, or ending in a slash */
    fp_s3_page page;
    fp_error page_fault;

    struct {
        fp_listed_object *at;
        size_t count, capacity;
    } waiting; /* objects that are listed but not yet visited; it owns their names */
    size_t count_to_sort_at;
    char latest[LONGEST_KEY + 1];      /* the name that was listed last */
    char token[LONGEST_TOKEN + 1];     /* for the next page; empty after the last */
    known_folder known[KNOWN_FOLDERS]; /* the latest folders that were checked */
    size_t folders_checked;
} listing;

static const char *take_page(void *context, fp_transfer *reply, fp_transfer *none) {
    listing *l = context;
    fp_bytes xml = {reply->body.at, reply->body.count};
    return fp_s3_read_page(&l->page, xml, &l->page_fault) ? NULL : l->page_fault.message;
}

/* Requests a page of the keys that start with the prefix followed by `folder`. Returns an errno, or
 * 0. */
static int request_page(listing *l, const char *folder, const char *token, int most_keys,
                        fp_error *error) {
    char *end = l->url.query, *location = NULL;
    if (*token) {
        end = stpcpy(end, "continuation-token=");
        end = fp_url_encode(end, fp_text_of(token), "");
        *end++ = '&';
    }
    end += sprintf(end, "encoding-type=url&list-type=2&max-keys=%d&prefix=", most_keys);
    end = fp_url_encode(end, fp_text_of(l->prefix), "");
    *fp_url_encode(end, fp_text_of(folder), "") = '\0';
    fp_get get = {.remote = l->access.remote,
                  .heartbeat = l->access.heartbeat,
                  .url = &l->url,
                  .location = &location,
                  .take = take_page,
                  .context = l};
    int failure = fp_request_bytes(&get, error);
    free(location);
    return failure;
}

/* An empty page may still be followed by one that has keys. */
static int request_folder(listing *l, const char *folder, bool *exists, fp_error *error) {
    int failure = request_page(l, folder, "", 1, error);
    *exists = l->page.count || l->page.is_truncated;
    return failure;
}

static bool start_listing(listing *l, const char *url, fp_error *error) {
    if (!fp_remote_allows(l->access.remote, url, &l->url, error))
        return false;
    if (l->url.scheme != FP_S3)
        return fp_fail(error, FP_UNSUPPORTED,
                       "a web server cannot be asked what it holds: name its videos, or give a "
                       "list to --from");
    const char *key = l->url.path + 1;
    size_t size = strlen(key);
    if (size > LONGEST_KEY)
        return fp_fail(error, FP_UNSUPPORTED, "it is past S3's limit of %d bytes", LONGEST_KEY);
    stpcpy(stpcpy(l->prefix, key), size && key[size - 1] != '/' ? "/" : "");
    l->url.path[1] = '\0';
    return true;
}

static void free_listing(listing *l) {
    for (size_t i = 0; i < l->waiting.count; i++)
        free((char *)l->waiting.at[i].name);
    free(l->waiting.at);
    fp_s3_page_free(&l->page);
    free(l);
}

static bool add_entry(listing *l, const fp_s3_entry *entry, fp_error *error) {
    fp_text key = fp_text_of(fp_s3_page_text(&l->page, entry->key));
    if (!fp_text_starts(key, l->prefix) || key.size > LONGEST_KEY)
        return fp_fail(error, FP_UNREADABLE, "the listing holds a key that it was not asked for");
    fp_version_label label;
    fp_label_of_etag(&label, fp_text_of(fp_s3_page_text(&l->page, entry->etag)));
    if (!FP_TRY_RESERVE(&l->waiting, 1))
        return fp_out_of_memory(error);
    char *name = strdup(key.data + strlen(l->prefix));
    if (!name)
        return fp_out_of_memory(error);
    l->waiting.at[l->waiting.count++] = (fp_listed_object){
        .name = name, .size = entry->size, .label_hash = label.text[0] ? fp_label_hash(&label) : 0};
    stpcpy(l->latest, name);
    return true;
}

/* Adds the next page's objects to those that wait, and updates the token. */
static bool read_page(listing *l, fp_error *error) {
    if (request_page(l, "", l->token, PAGE_KEYS, error))
        return false;
    for (size_t i = 0; i < l->page.count; i++)
        if (!add_entry(l, &l->page.at[i], error))
            return false;
    const char *token = l->page.is_truncated ? fp_s3_page_text(&l->page, l->page.next_token) : "";
    if (strlen(token) > LONGEST_TOKEN || (*token && !strcmp(token, l->token)))
        return fp_fail(error, FP_UNREADABLE, "the listing does not say how it goes on");
    stpcpy(l->token, token);
    return true;
}

static const known_folder *find_known(const listing *l, fp_text name) {
    for (size_t i = 0; i < KNOWN_FOLDERS; i++)
        if (fp_text_is(name, l->known[i].name))
            return &l->known[i];
    return NULL;
}

/* The name of a folder that the key must wait for and that may exist; empty if there is none. */
static fp_text awaited_folder(const listing *l, const char *key) {
    fp_text name = {key, 0};
    if (!l->token[0])
        return name; /* the listing is complete */
    for (;;) {
        name.size = fp_next_awaited_folder(key, l->latest, name.size);
        const known_folder *known = name.size ? find_known(l, name) : NULL;
        if (!known || known->exists)
            return name;
    }
}

/* Asks whether a folder exists. Keys such as clip-0001.mp4 all wait for a folder called clip, and
 * one request can rule it out. */
static bool check_folder(listing *l, fp_text name, fp_error *error) {
    char folder[LONGEST_KEY + 2];
    known_folder *known = &l->known[l->folders_checked++ % KNOWN_FOLDERS];
    *(char *)mempcpy(known->name, name.data, name.size) = '\0';
    stpcpy(stpcpy(folder, known->name), "/");
    return !request_folder(l, folder, &known->exists, error);
}

static int compare_objects(const void *a, const void *b) {
    return fp_compare_in_walk(((const fp_listed_object *)a)->name,
                              ((const fp_listed_object *)b)->name);
}

/* Counts the leading keys, once sorted, that need not wait any longer. */
static bool count_ready(listing *l, size_t *ready, fp_error *error) {
    for (*ready = 0; *ready < l->waiting.count;) {
        fp_text folder = awaited_folder(l, l->waiting.at[*ready].name);
        bool holds_up_many = l->waiting.count - *ready >= PAGE_KEYS;
        if (!folder.size)
            ++*ready;
        else if (!holds_up_many || find_known(l, folder))
            break;
        else if (!check_folder(l, folder, error))
            return false;
    }
    return true;
}

static bool visit_ready(listing *l, fp_object_visitor *visit, void *context, fp_error *error) {
    size_t ready;
    if (!l->waiting.count || (l->token[0] && l->waiting.count < l->count_to_sort_at))
        return true;
    qsort(l->waiting.at, l->waiting.count, sizeof *l->waiting.at, compare_objects);
    if (!count_ready(l, &ready, error))
        return false;
    bool goes_on = true;
    for (size_t i = 0; i < ready; i++) {
        goes_on = goes_on && visit(context, &l->waiting.at[i]);
        free((char *)l->waiting.at[i].name);
    }
    l->waiting.count -= ready;
    memmove(l->waiting.at, l->waiting.at + ready, l->waiting.count * sizeof *l->waiting.at);
    /* So that keys which wait for long are not sorted again for each page. */
    l->count_to_sort_at = 2 * l->waiting.count;
    return goes_on;
}

static bool visit_pages(listing *l, fp_object_visitor *visit, void *context, fp_error *error) {
    do {
        if (!read_page(l, error) || !visit_ready(l, visit, context, error))
            return false;
    } while (l->token[0]);
    return true;
}

bool fp_walk_bucket(fp_access access, const char *url, fp_object_visitor *visit, void *context,
                    fp_error *error) {
    listing *l = calloc(1, sizeof *l);
    if (!l)
        return fp_out_of_memory(error);
    l->access = access;
    bool ok = start_listing(l, url, error) && visit_pages(l, visit, context, error);
    free_listing(l);
    return ok;
}

int fp_bucket_has_folder(fp_access access, const char *url, bool *found, fp_error *error) {
    listing *l = calloc(1, sizeof *l);
    if (!l) {
        fp_error_set(error, FP_UNREADABLE, FP_OUT_OF_MEMORY);
        return ENOMEM;
    }
    l->access = access;
    int failure = start_listing(l, url, error) ? request_folder(l, "", found, error) : EPERM;
    free_listing(l);
    return failure;
}
