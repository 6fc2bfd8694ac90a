#include "lib/remote/bucket.h"

#include <errno.h>
#include <stdlib.h>

#include "lib/remote/aws/s3.h"
#include "lib/remote/http.h"
#include "lib/remote/remote.h"
#include "lib/remote/request.h"

/* A slash goes before every byte but the end. */
static int rank_in_walk(unsigned char byte) {
    return byte == '/' ? 1 : byte ? byte + 1 : 0;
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
    char prefix[LONGEST_KEY + 2]; /* empty, or with a slash at its end */
    fp_s3_page page;
    fp_error page_fault;

    struct {
        fp_listed_object *at;
        size_t count, capacity;
    } waiting; /* it owns their names */
    size_t count_to_sort_at;
    char latest[LONGEST_KEY + 1];
    char token[LONGEST_TOKEN + 1];
    known_folder known[KNOWN_FOLDERS]; /* that were asked for */
    size_t times_asked;
} listing;

static const char *take_page(void *context, fp_exchange *reply, fp_exchange *none) {
    listing *l = context;
    fp_bytes xml = {reply->body.at, reply->body.count};
    return fp_s3_read_page(&l->page, xml, &l->page_fault) ? NULL : l->page_fault.message;
}

/* Of the keys that start with the prefix and then `folder`. Returns an errno, or 0. */
static int ask_for_page(listing *l, const char *folder, const char *token, int most_keys,
                        fp_error *error) {
    char *end = l->url.query, *location = NULL;
    if (*token)
        end = stpcpy(fp_url_encode(stpcpy(end, "continuation-token="), fp_text_of(token), ""), "&");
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

/* A page may have no keys and still be followed by one that has. */
static int ask_for_folder(listing *l, const char *folder, bool *exists, fp_error *error) {
    int failure = ask_for_page(l, folder, "", 1, error);
    *exists = l->page.count || l->page.is_truncated;
    return failure;
}

static bool start(listing *l, const char *url, fp_error *error) {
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

static void finish(listing *l) {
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
    char *name = FP_TRY_RESERVE(&l->waiting, 1) ? strdup(key.data + strlen(l->prefix)) : NULL;
    if (!name)
        return fp_out_of_memory(error);
    l->waiting.at[l->waiting.count++] = (fp_listed_object){
        .name = name, .size = entry->size, .label_hash = label.text[0] ? fp_label_hash(&label) : 0};
    stpcpy(l->latest, name);
    return true;
}

/* Leaves the token of the next page, or none. */
static bool read_page(listing *l, fp_error *error) {
    if (ask_for_page(l, "", l->token, PAGE_KEYS, error))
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

/* The name of a folder that the key waits for, and that may exist; or an empty one. */
static fp_text awaited_folder(const listing *l, const char *key) {
    fp_text name = {key, 0};
    while (l->token[0] && (name.size = fp_next_awaited_folder(key, l->latest, name.size))) {
        const known_folder *known = find_known(l, name);
        if (!known || known->exists)
            break;
    }
    return name;
}

/* Keys such as clip-0001.mp4 all wait for a folder called clip, which one request rules out. */
static bool learn_of_folder(listing *l, fp_text name, fp_error *error) {
    char folder[LONGEST_KEY + 2];
    known_folder *known = &l->known[l->times_asked++ % KNOWN_FOLDERS];
    *(char *)mempcpy(known->name, name.data, name.size) = '\0';
    stpcpy(stpcpy(folder, known->name), "/");
    return !ask_for_folder(l, folder, &known->exists, error);
}

static int compare_objects(const void *a, const void *b) {
    return fp_compare_in_walk(((const fp_listed_object *)a)->name,
                              ((const fp_listed_object *)b)->name);
}

/* Counts the sorted keys whose turn has come. */
static bool count_due(listing *l, size_t *due, fp_error *error) {
    for (*due = 0; *due < l->waiting.count;) {
        fp_text folder = awaited_folder(l, l->waiting.at[*due].name);
        bool holds_up_many = l->waiting.count - *due >= PAGE_KEYS;
        if (!folder.size)
            ++*due;
        else if (!holds_up_many || find_known(l, folder))
            break;
        else if (!learn_of_folder(l, folder, error))
            return false;
    }
    return true;
}

static bool visit_due(listing *l, fp_object_visitor *visit, void *context, fp_error *error) {
    size_t due;
    if (!l->waiting.count || (l->token[0] && l->waiting.count < l->count_to_sort_at))
        return true;
    qsort(l->waiting.at, l->waiting.count, sizeof *l->waiting.at, compare_objects);
    if (!count_due(l, &due, error))
        return false;
    bool goes_on = true;
    for (size_t i = 0; i < due; i++) {
        goes_on = goes_on && visit(context, &l->waiting.at[i]);
        free((char *)l->waiting.at[i].name);
    }
    l->waiting.count -= due;
    memmove(l->waiting.at, l->waiting.at + due, l->waiting.count * sizeof *l->waiting.at);
    l->count_to_sort_at =
        2 * l->waiting.count; /* so that a long wait does not sort them anew for each page */
    return goes_on;
}

bool fp_walk_bucket(fp_access access, const char *url, fp_object_visitor *visit, void *context,
                    fp_error *error) {
    listing *l = calloc(1, sizeof *l);
    if (!l)
        return fp_out_of_memory(error);
    l->access = access;
    bool ok = start(l, url, error);
    do
        ok = ok && read_page(l, error) && visit_due(l, visit, context, error);
    while (ok && l->token[0]);
    finish(l);
    return ok;
}

int fp_bucket_has_folder(fp_access access, const char *url, bool *found, fp_error *error) {
    listing *l = calloc(1, sizeof *l);
    if (!l) {
        fp_error_set(error, FP_UNREADABLE, FP_OUT_OF_MEMORY);
        return ENOMEM;
    }
    l->access = access;
    int failure = start(l, url, error) ? ask_for_folder(l, "", found, error) : EPERM;
    finish(l);
    return failure;
}
