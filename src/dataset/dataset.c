/* Reads all of a command's inputs into memory, so that any of them can be had by its number. */
#include "dataset/dataset.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "cli/commands/sample.h"
#include "cli/launch.h"
#include "dataset/input/enumerator.h"
#include "dataset/sample.h"
#include "job/pool/archive_lister.h"
#include "lib/io/registry.h"
#include "python/call.h"
#include "python/settings.h"
#include "table/list.h"
#include "table/parse.h"

/* Where the command line would have the source. */
typedef enum { AS_MANIFEST, AS_CATALOG, AS_LIST, AS_PATH } source_role;

typedef struct {
    const char *source; /* or NULL */
    const fp_setting *settings;
    size_t count;
} request;

typedef struct {
    fp_table *table;
    fp_enumerator enumerator;
    bool awaits_frames; /* no row has shown yet that this is a catalog */
} reading;

static bool keep_item(void *context, const fp_item *item, bool own) {
    reading *r = context;
    fp_parser *parser = &r->enumerator.parser;
    fp_error ignored;
    if (r->awaits_frames && fp_parse_item(parser, item, &ignored)) {
        if (!fp_facts_have(&parser->row.facts, FP_FRAMES))
            return false;
        r->awaits_frames = false;
    }
    if (own) {
        fp_ints_add(&r->table->starts, (int64_t)r->table->items.size);
        fp_wire_put(&r->table->items, item, r->enumerator.position);
    }
    return true;
}

static bool keep_waiting(void *context) {
    return true;
}

static bool keep_items(fp_table *table, const fp_preview *preview, fp_error *error) {
    const fp_arguments *arguments = &table->arguments;
    reading r = {.table = table, .awaits_frames = arguments->catalog};
    r.enumerator = (fp_enumerator){.parser.layout = &table->layout,
                                   .shard = arguments->shard,
                                   .shard_rule = (fp_shard_rule)arguments->shard_rule,
                                   .take = keep_item,
                                   .waiter = {keep_waiting, &r},
                                   .lister = preview->lister};
    if (!fp_enumerator_run(&r.enumerator, preview->list, preview->held, error))
        return false;
    table->hash = r.enumerator.position.hash;
    return (r.enumerator.walk.found && !r.awaits_frames) ||
           fp_fatal(error, "no inputs found in %s", table->source);
}

/* As the command does before its first row: a condition may name a field that nothing has. */
static bool check_columns(const fp_table *table, fp_preview *preview, fp_error *error) {
    if (!table->arguments.sampling.plan.sampler)
        return true;
    fp_sampling sampling = fp_sampling_to_json(&table->arguments.sampling, table->layout.inputs);
    fp_buffer header = {0};
    bool ok = fp_sampling_task(&sampling).begin(&sampling, preview, &header, error);
    fp_buffer_free(&header);
    fp_sampling_free(&sampling);
    return ok;
}

static bool read_rows(fp_table *table, fp_error *error) {
    fp_layout *layout = &table->layout;
    fp_archive_lister lister = {.remote = layout->inputs->remote};
    fp_buffer held = {0};
    fp_list list;
    fp_preview preview = {.layout = layout,
                          .list = layout->inputs->list ? &list : NULL,
                          .held = &held,
                          .lister = fp_archive_lister_calls(&lister),
                          .waiter = {keep_waiting, NULL}};
    bool ok = !preview.list ||
              (fp_list_open(&list, layout->inputs, preview.waiter, preview.lister.parquet, error) &&
               fp_layout_take(layout, &list, error));
    ok = ok && check_columns(table, &preview, error) && keep_items(table, &preview, error);
    if (preview.list)
        fp_list_close(&list);
    fp_buffer_free(&held);
    fp_archive_lister_stop(&lister);
    return ok;
}

static bool settle(fp_table *table, request asked, source_role role, fp_error *error) {
    fp_arguments *arguments = &table->arguments;
    const fp_command *command = role == AS_MANIFEST ? &fp_verify_command : &fp_sample_command;
    if (!fp_take_settings(arguments, command, asked.settings, asked.count, error))
        return false;
    if (role == AS_CATALOG)
        arguments->catalog = table->source;
    else if (role == AS_LIST)
        arguments->from = table->source;
    else
        *(char **)FP_APPEND(&arguments->operands) = table->source;
    bool ok = role == AS_MANIFEST ? fp_take_manifest(arguments, error)
                                  : fp_settle_sampling(arguments, error);
    return ok && fp_prepare_layout(arguments, &table->layout, error);
}

static fp_table *read_as(request asked, source_role role, fp_error *error) {
    fp_table *table = fp_allocate(1, sizeof *table);
    table->source = fp_duplicate(fp_text_of(asked.source ? asked.source : ""));
    if (!settle(table, asked, role, error) || (asked.source && !read_rows(table, error))) {
        fp_table_free(table);
        return NULL;
    }
    table->directory = asked.source ? fp_directory_map() : NULL;
    return table;
}

static bool holds_videos(const char *path, bool is_folder) {
    const fp_archive_format *archive = fp_archive_format_of(fp_text_of(path));
    return is_folder || fp_has_extension(fp_text_of(path), NULL) ||
           (archive && archive != &fp_parquet_archive);
}

static bool allows_urls(request asked) {
    for (size_t i = 0; i < asked.count; i++)
        if (!strcmp(asked.settings[i].name, "remote"))
            return true;
    return false;
}

/* A URL is a folder if it ends with a slash. */
static bool look_at_source(request asked, bool *is_folder, fp_error *error) {
    fp_text source = fp_text_of(asked.source);
    bool is_url = fp_path_is_url(source);
    *is_folder = is_url && source.data[source.size - 1] == '/';
    if (is_url && allows_urls(asked))
        return true;
    struct stat status;
    if (stat(asked.source, &status))
        return is_url ? fp_fail(error, FP_UNSUPPORTED, FP_URL_ADVICE)
                      : fp_fail(error, fp_cause_of_errno(errno), "%s: %s", asked.source,
                                strerror(errno));
    *is_folder = S_ISDIR(status.st_mode);
    if (fp_text_is(source, "-") || !(S_ISREG(status.st_mode) || *is_folder))
        return fp_fatal(error, "%s: a pipe cannot be read again by each worker: save it",
                        asked.source);
    return true;
}

/* What cannot serve as a catalog, or not for these settings, still names videos. */
static fp_table *read_as_table(request asked, fp_error *error) {
    fp_table *catalog = read_as(asked, AS_CATALOG, error);
    return catalog ? catalog : read_as(asked, AS_LIST, error);
}

/* For a folder that gave no videos. Unless it is a table, the error stays the one about those. */
static fp_table *read_as_folder_of_parts(request asked, fp_error *error) {
    fp_error of_table;
    fp_table *table = read_as_table(asked, &of_table);
    if (!table && fp_archive_format_of(fp_text_of(asked.source)))
        *error = of_table;
    return table;
}

static fp_table *read_source(request asked, bool samples, fp_error *error) {
    bool is_folder;
    if (!look_at_source(asked, &is_folder, error))
        return NULL;
    if (!samples)
        return read_as(asked, AS_MANIFEST, error);
    if (holds_videos(asked.source, is_folder)) {
        fp_table *videos = read_as(asked, AS_PATH, error);
        return videos || !is_folder ? videos : read_as_folder_of_parts(asked, error);
    }
    return read_as_table(asked, error);
}

fp_table *fp_table_new(const char *source, bool samples, const fp_setting *settings, size_t count,
                       fp_error *error) {
    locale_t before = fp_enter_command();
    request asked = {.source = source, .settings = settings, .count = count};
    fp_table *table = source ? read_source(asked, samples, error) : read_as(asked, AS_PATH, error);
    fp_leave_command(before, table, error);
    return table;
}

size_t fp_table_row_count(const fp_table *table) {
    return table->starts.count;
}

uint64_t fp_table_hash(const fp_table *table) {
    return table->hash;
}

void fp_table_free(fp_table *table) {
    fp_directory_unmap(table->directory);
    fp_ints_free(&table->starts);
    fp_buffer_free(&table->items);
    fp_layout_free(&table->layout);
    fp_arguments_free(&table->arguments);
    free(table->source);
    free(table);
}
