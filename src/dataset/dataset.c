#include "dataset/dataset.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "dataset/columns.h"
#include "dataset/input/enumerator.h"
#include "dataset/options.h"
#include "dataset/prepare.h"
#include "lib/io/paths.h"
#include "lib/util/error.h"
#include "table/list.h"
#include "table/parser.h"

static const fp_option_group sampling_groups[] = {
    {.options = fp_sampler_options},  {.options = fp_video_options},
    {.options = fp_where_options},    {.options = fp_root_options},
    {.options = fp_column_options},   {.options = fp_frame_options},
    {.options = fp_clip_options},     {.options = fp_scene_options},
    {.options = fp_count_options},    {.options = fp_add_options},
    {.options = fp_raw_name_options}, {.options = fp_timestamp_options},
    {.options = fp_shard_options},    {0},
};

static const fp_option_group manifest_groups[] = {
    {.options = fp_root_options},
    {.options = fp_column_options},
    {.options = fp_frame_options},
    {.options = fp_count_options},
    {.options = fp_raw_name_options},
    {.options = fp_shard_options},
    {0},
};

/* Python has no use for these: they name the inputs and the output, or say how a job runs. */
static const char *const command_only_options[] = {
    "from",       "catalog", "null",     "epoch",  "fields", "format",
    "raw-cells",  "output",  "rejects",  "resume", "reuse",  "jobs",
    "in-process", "timeout", "progress", "quiet",  "help",
};

/* How the command would be given the source: as MANIFEST, --catalog, --from or PATH. */
typedef enum { AS_MANIFEST, AS_CATALOG, AS_LIST, AS_PATH } source_role;

typedef struct {
    const char *name;
    const fp_option *found;
    fp_nearest nearest;
} option_search;

static void consider_option(void *context, const fp_option *option) {
    option_search *search = context;
    if (fp_is_called(option->name, search->name))
        search->found = option;
    fp_nearest_consider(&search->nearest, fp_text_of(option->name));
}

/* A manifest's records can still be filtered, and their random crops have a seed. */
static bool suits_manifest(const char *name) {
    return fp_find_option(manifest_groups, name) || !strcmp(name, "where") || !strcmp(name, "seed");
}

static bool add_setting(fp_choices *choices, bool samples, fp_setting setting, fp_error *error) {
    for (size_t i = 0; i < FP_COUNT(command_only_options); i++)
        if (fp_is_called(command_only_options[i], setting.name))
            return fp_fatal(error, "'%s' is an option of the command only", setting.name);
    option_search search = {.name = setting.name, .nearest.typed = fp_text_of(setting.name)};
    fp_each_option(sampling_groups, true, consider_option, &search);
    if (!search.found) {
        fp_error_set(error, FP_FATAL, "there is no option '%.100s'", setting.name);
        fp_nearest_suggest(&search.nearest, "", error);
        return false;
    }
    if (!samples && !suits_manifest(search.found->name))
        return fp_fatal(error, "'%s' needs a sampler: without one, the source is a manifest",
                        setting.name);
    fp_choices_add(choices, search.found->name, fp_text_of(setting.value), setting.name,
                   FP_FROM_FLAG);
    return true;
}

static void name_inputs(fp_dataset *dataset, fp_text rows, source_role role) {
    fp_inputs *inputs = &dataset->options.inputs;
    inputs->list_text = rows;
    inputs->null_separated = rows.data && rows.size && !rows.data[rows.size - 1];
    if (role == AS_PATH) {
        inputs->paths = &dataset->source;
        inputs->path_count = 1;
    } else {
        inputs->list = dataset->source;
    }
    if (role == AS_MANIFEST)
        inputs->rows = FP_ROWS_ARE_RECORDS;
    else if (role == AS_CATALOG)
        inputs->rows = FP_ROWS_HOLD_FACTS;
}

static bool take_options(fp_dataset *dataset, const fp_dataset_request *request, source_role role,
                         fp_error *error) {
    fp_dataset_options *options = &dataset->options;
    const fp_option_group *groups = sampling_groups;
    for (size_t i = 0; i < request->setting_count; i++)
        if (!add_setting(&options->choices, request->samples, request->settings[i], error))
            return false;
    if (!fp_apply_options(options, groups, error) || !fp_connect_remote(options, 0, error))
        return false;
    name_inputs(dataset, request->rows, role);
    if (request->samples && !fp_choose_sampler(options, groups, error))
        return false;
    if (request->samples && !fp_check_sampling(options, error))
        return false;
    return fp_prepare_layout(options, &dataset->layout, error);
}

typedef struct {
    fp_dataset *dataset;
    fp_heartbeat heartbeat;
    fp_enumerator enumerator;
    bool awaits_frames; /* it is read as a catalog, and no row has shown `frames` yet */
} reading;

/* Stops the reading if the first well-formed row of a supposed catalog has no `frames`. `own` is
 * false for the items of other shards. */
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
        fp_ints_add(&r->dataset->starts, (int64_t)r->dataset->items.size);
        fp_items_append(&r->dataset->items, item, r->enumerator.position);
    }
    return fp_beat(r->heartbeat);
}

static bool keep_waiting(void *context) {
    const reading *r = context;
    return fp_beat(r->heartbeat);
}

static bool keep_items(reading *r, const fp_row_preview *preview, fp_error *error) {
    fp_dataset *dataset = r->dataset;
    const fp_dataset_options *options = &dataset->options;
    r->awaits_frames = options->inputs.rows == FP_ROWS_HOLD_FACTS;
    r->enumerator = (fp_enumerator){.parser.layout = &dataset->layout,
                                    .shard = options->shard,
                                    .shard_rule = (fp_shard_rule)options->shard_rule,
                                    .position.hash = dataset->hash,
                                    .take = keep_item,
                                    .wait_hook = preview->wait_hook};
    if (!fp_enumerator_run(&r->enumerator, preview->list, preview->held, error))
        return false;
    dataset->hash = r->enumerator.position.hash;
    const fp_error *of_list = preview->list ? preview->list->note : NULL;
    dataset->note = of_list && of_list->message[0] ? *of_list : r->enumerator.walk.note;
    if (!r->enumerator.walk.found || r->awaits_frames)
        return fp_fatal(error, "no inputs found in %s", dataset->source);
    return true;
}

static bool read_items(reading *r, const fp_dataset_request *request, fp_row_preview *preview,
                       fp_error *error) {
    const fp_sample_settings *settings = &r->dataset->options.sampling;
    fp_layout *layout = &r->dataset->layout;
    fp_list *list = preview->list;
    if (list &&
        !fp_list_open(list, layout->inputs, preview->wait_hook, preview->lister.worker, error))
        return false;
    if (list && !fp_layout_take(layout, list, error))
        return false;
    if (!fp_check_filter_fields(settings, preview, error))
        return false;
    if (!fp_check_record_fields(settings, preview, request->fields, request->field_count, error))
        return false;
    return keep_items(r, preview, error);
}

static bool read_source(reading *r, const fp_dataset_request *request, fp_error *error) {
    fp_layout *layout = &r->dataset->layout;
    fp_buffer held = {0};
    fp_list list;
    fp_row_preview preview = {.layout = layout,
                              .list = layout->inputs->list ? &list : NULL,
                              .held = &held,
                              .wait_hook = {.call = keep_waiting, .context = r}};
    bool ok = read_items(r, request, &preview, error);
    if (preview.list)
        fp_list_close(&list);
    fp_buffer_free(&held);
    return fp_beat(r->heartbeat) ? ok : fp_fail_on_cancel(error);
}

static uint64_t hash_of_config(const fp_choices *choices) {
    uint64_t hash = 0;
    for (size_t i = 0; i < choices->count; i++) {
        const fp_choice *choice = &choices->at[i];
        if (choice->layer != FP_FROM_CONFIG)
            continue;
        hash = XXH3_64bits_withSeed(choice->name, strlen(choice->name), hash);
        hash = XXH3_64bits_withSeed(choice->text, strlen(choice->text), hash);
    }
    return hash;
}

/* First frees whatever an attempt in another role has left. */
static bool load_as(reading *r, const fp_dataset_request *request, source_role role,
                    fp_error *error) {
    fp_dataset *dataset = r->dataset;
    fp_dataset_free(dataset);
    if (!fp_beat(r->heartbeat))
        return fp_fail_on_cancel(error);
    dataset->source = fp_duplicate(fp_text_of(request->source ? request->source : ""));
    if (!take_options(dataset, request, role, error))
        return false;
    dataset->hash = hash_of_config(&dataset->options.choices);
    if (!request->source)
        return true;
    dataset->shared_members = fp_shared_members_map();
    return read_source(r, request, error);
}

static bool holds_videos(const char *path, bool is_folder) {
    const fp_archive_format *archive = fp_archive_format_of(fp_text_of(path));
    return is_folder || fp_has_extension(fp_text_of(path), NULL) ||
           (archive && archive != &fp_parquet_archive);
}

static bool allows_urls(const fp_dataset_request *request) {
    for (size_t i = 0; i < request->setting_count; i++)
        if (!strcmp(request->settings[i].name, "remote"))
            return true;
    return false;
}

/* Fails unless the source can be read more than once. A URL is a folder if it ends with a slash. */
static bool check_source(const fp_dataset_request *request, bool *is_folder, fp_error *error) {
    fp_text source = fp_text_of(request->source);
    bool is_url = fp_path_is_url(source);
    *is_folder = is_url && source.data[source.size - 1] == '/';
    if (is_url && allows_urls(request))
        return true;
    struct stat status;
    if (stat(request->source, &status)) {
        if (is_url)
            return fp_fail(error, FP_UNSUPPORTED, FP_URL_ADVICE);
        return fp_fail(error, fp_cause_of_errno(errno), "%s: %s", request->source, strerror(errno));
    }
    *is_folder = S_ISDIR(status.st_mode);
    if (fp_text_is(source, "-") || !(S_ISREG(status.st_mode) || *is_folder))
        return fp_fatal(error, "%s: a pipe cannot be read again by each worker: save it",
                        request->source);
    return true;
}

/* A table is a catalog if it has `frames` and the options need no videos, or else a list. */
static bool load_table(reading *r, const fp_dataset_request *request, fp_error *error) {
    if (load_as(r, request, AS_CATALOG, error))
        return true;
    return load_as(r, request, AS_LIST, error);
}

/* A folder without videos may be a table in Parquet parts. If that fails too, the error stays the
 * one about the videos, unless the folder has a name such as train.parquet. */
static bool load_folder_of_parts(reading *r, const fp_dataset_request *request, fp_error *error) {
    fp_error of_table;
    if (load_table(r, request, &of_table))
        return true;
    if (fp_archive_format_of(fp_text_of(request->source)))
        *error = of_table;
    return false;
}

bool fp_dataset_load(fp_dataset *dataset, const fp_dataset_request *request, fp_heartbeat heartbeat,
                     fp_error *error) {
    reading r = {.dataset = dataset, .heartbeat = heartbeat};
    bool is_in_memory = request->rows.data, is_folder = false;
    if (!request->source)
        return load_as(&r, request, AS_PATH, error);
    if (!is_in_memory && !check_source(request, &is_folder, error))
        return false;
    if (!request->samples)
        return load_as(&r, request, AS_MANIFEST, error);
    if (is_in_memory || !holds_videos(request->source, is_folder))
        return load_table(&r, request, error);
    if (load_as(&r, request, AS_PATH, error))
        return true;
    return is_folder && load_folder_of_parts(&r, request, error);
}

fp_row_reader fp_dataset_reader(const fp_dataset *dataset) {
    const fp_inputs *inputs = &dataset->options.inputs;
    return (fp_row_reader){
        .parser.layout = &dataset->layout,
        .opener = {.root = inputs->root,
                   .remote = inputs->remote,
                   .shared_members = dataset->shared_members},
    };
}

fp_item fp_dataset_item(const fp_dataset *dataset, size_t row) {
    fp_item item;
    fp_position ignored;
    fp_items_read(&dataset->items, (size_t)dataset->starts.at[row], &item, &ignored);
    return item;
}

void fp_dataset_free(fp_dataset *dataset) {
    fp_shared_members_unmap(dataset->shared_members);
    fp_ints_free(&dataset->starts);
    fp_buffer_free(&dataset->items);
    fp_layout_free(&dataset->layout);
    fp_dataset_options_free(&dataset->options);
    free(dataset->source);
    *dataset = (fp_dataset){0};
}
