/* Configs, state files, scene lists, tars, ZIPs, clips and templates. */
#include <math.h>

#include "dataset/config.h"
#include "dataset/options.h"
#include "fuzz.h"
#include "job/journal/state.h"
#include "lib/io/paths.h"
#include "lib/io/source.h"
#include "lib/util/number.h"
#include "table/clips.h"
#include "table/columns.h"
#include "table/sidecars.h"
#include "text/numbers.h"

static void read_as_zip(fp_source *file) {
    const fp_archive_format *zip = fp_archive_format_of(fp_text_of("a.zip"));
    void *state = fp_allocate(1, zip->state_size);
    fp_members members = {.keeps_names = true};
    fp_error error;
    zip->read_members(file, &members, &error);
    for (size_t i = 0; i < members.count; i++) {
        fp_source member;
        char last;
        bool is_small = members.at[i].size < 1 << 20; /* the limit is past the fuzzer's own */
        if (is_small && zip->open_member(state, file, (fp_text){0}, members.at[i], &member, &error))
            require(!member.size || fp_source_read(&member, member.size - 1, &last, 1) == 1);
    }
    fp_members_free(&members);
    zip->free_state(state);
    free(state);
}

static void read_as_files(const uint8_t *data, size_t size, fp_clip_bounds *bounds) {
    fp_error error;
    fp_stream stream;

    fp_stream_open(&stream, file_of(data, size), (fp_wait_hook){0});
    fp_scenes_read(&stream, bounds, &error);
    fp_stream_close(&stream);

    fp_source file = fp_source_of_memory(data, size);
    fp_members tar = {.keeps_names = true};
    fp_archive_format_of(fp_text_of("a.tar"))->read_members(&file, &tar, &error);
    for (size_t i = 0; i < tar.count; i++)
        require(tar.at[i].size <= file.size - tar.at[i].offset || tar.at[i].size < 0);
    fp_members_free(&tar);
    read_as_zip(&file);
}

/* Where two numbers differ as doubles, their digits must give the same order. */
static void read_as_decimals(fp_text text) {
    fp_text first;
    double a, b;
    fp_text_split(&text, ' ', &first);
    if (!first.data || !text.data || !fp_parse_real(first, &a) || !fp_parse_real(text, &b))
        return;
    int order = fp_compare_decimals(fp_decimal_of(first), fp_decimal_of(text));
    bool are_normal = isnormal(a) && isnormal(b);
    require(a == b || !are_normal || (order < 0) == (a < b));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fp_text text = {(const char *)data, size};
    fp_error error;
    fp_choices choices = {0};
    fp_config_parse(text, "config", size % 2 ? "my_set" : NULL, &choices, &error);
    fp_choices_free(&choices);
    read_as_decimals(text);

    fp_state state = {0};
    if (fp_state_parse(&state, text, &error))
        require(state.shard.number < FP_MAX_SHARDS && state.checkpoint.tally.inputs >= 0);
    fp_state_free(&state);

    fp_clip_bounds bounds = {0};
    fp_ranges clips = {0};
    if (fp_clips_parse(text, (int)(size % 2), &bounds, &error) &&
        fp_clips_resolve(&bounds, 100, NULL, &clips, &error))
        for (size_t i = 0; i < clips.count; i++)
            require(clips.at[i].start >= 0 && clips.at[i].start < clips.at[i].end &&
                    clips.at[i].end <= 100);
    read_as_files(data, size, &bounds);
    free(bounds.at);
    free(clips.at);

    char *string = fp_duplicate(text);
    fp_template_check(string, &error);
    free(string);
    return 0;
}
