#include "dataset/reuse/stored_video.h"

#include <math.h>
#include <stdlib.h>

#include "dataset/probed_with.h"
#include "lib/video/count/count.h"
#include "table/row.h"
#include "text/numbers.h"

/* Empty where the row lacks the field, or has a null there. */
static fp_text text_of(fp_parser *parser, fp_field_id field) {
    const fp_cell *cell = parser->row.by_field[field];
    fp_text text = cell ? fp_text_trim(fp_cell_text(cell, &parser->memory)) : fp_text_of("");
    return fp_is_missing_value(text) ? fp_text_of("") : text;
}

static bool fail_on_field(fp_field_id field, const char *fault, fp_error *error) {
    return fp_fail(error, FP_BAD_ROW, "%s %s", fp_fields[field].name.data, fault);
}

static bool check_present(fp_field_set needed, fp_field_set known, fp_error *error) {
    for (fp_field_id field = FP_PATH; field < FP_NO_FIELD; field++)
        if (fp_field_is_in(needed & ~known, field))
            return fail_on_field(field, "is missing or wrong", error);
    return true;
}

bool fp_row_has_version(fp_parser *parser) {
    return text_of(parser, FP_VERSION).size;
}

static bool read_version(fp_parser *parser, fp_version_label *label, fp_error *error) {
    fp_text version = text_of(parser, FP_VERSION);
    if (version.size >= sizeof label->text)
        return fail_on_field(FP_VERSION, "is too long", error);
    memcpy(label->text, version.data, version.size);
    label->text[version.size] = '\0';
    return true;
}

static bool read_warnings(fp_text names, unsigned *warnings) {
    *warnings = 0;
    if (fp_is_missing_value(names))
        return true;
    for (fp_text name; fp_text_split(&names, ',', &name);) {
        unsigned bit = 1;
        while (fp_warning_name(bit) && !fp_text_is(fp_text_trim(name), fp_warning_name(bit)))
            bit <<= 1;
        if (!fp_warning_name(bit))
            return false;
        *warnings |= bit;
    }
    return true;
}

/* FFmpeg's names have no capitals and no spaces. */
static bool is_codec_name(fp_text name) {
    for (size_t i = 0; i < name.size; i++)
        if (name.data[i] <= ' ' || name.data[i] != fp_lower_case(name.data[i]))
            return false;
    return !fp_is_missing_value(name);
}

/* A spreadsheet may have rounded fps or duration. probe writes duration as frames / fps, with six
 * decimals, so the three must agree that closely. */
static bool check_rate(const fp_video_info *info, fp_error *error) {
    const double half_of_last_decimal = 0.501e-6;
    if (fp_rate_looks_rounded(info->fps))
        return fail_on_field(FP_FPS, "seems to have been rounded", error);
    if (fabs((double)info->frames / info->fps - info->duration) > half_of_last_decimal)
        return fp_fail(error, FP_BAD_ROW, "frames, fps and duration disagree: was one rounded?");
    return true;
}

static bool read_facts(fp_stored_row *stored, const fp_facts *facts, fp_error *error) {
    if (!check_present(FP_ALL_FACTS, facts->known, error))
        return false;
    const fp_value *of = facts->of;
    int tier = fp_text_find_word(FP_TIER_NAMES, '|', fp_text_trim(of[FP_COUNTED_BY].text));
    if (tier < 0)
        return fail_on_field(FP_COUNTED_BY, "is not index, scan or decode", error);
    fp_buffer_set(&stored->codec, fp_text_trim(of[FP_CODEC].text));
    if (!is_codec_name(fp_buffer_text(&stored->codec)))
        return fail_on_field(FP_CODEC, "is not FFmpeg's name of one", error);
    fp_video_info *info = &stored->video.info;
    *info = (fp_video_info){.frames = of[FP_FRAMES].number,
                            .fps = of[FP_FPS].real,
                            .duration = of[FP_DURATION].real,
                            .width = (int)of[FP_WIDTH].number,
                            .height = (int)of[FP_HEIGHT].number,
                            .rotation = (int)of[FP_ROTATION].number,
                            .stream = (int)of[FP_STREAM].number,
                            .codec = fp_buffer_string(&stored->codec),
                            .counted_by = (fp_tier)tier};
    if (!read_warnings(of[FP_WARNINGS].text, &info->warnings))
        return fail_on_field(FP_WARNINGS, "holds an unknown one", error);
    return check_rate(info, error);
}

/* Whether the row has a column such as input_bytes: a user's, renamed to make way for the field. */
static bool has_prefixed_column(const fp_row *row, fp_field_id field) {
    for (const fp_cell *cell = row->cells.at; cell < row->cells.at + row->cells.count; cell++) {
        if (!fp_text_starts(cell->name, FP_INPUT_PREFIX))
            continue;
        fp_text name = fp_text_after(cell->name, strlen(FP_INPUT_PREFIX));
        if (fp_text_alike(name, fp_fields[field].name))
            return true;
    }
    return false;
}

static void note_optional(fp_stored_video *video, const fp_row *row, fp_field_id field) {
    video->optional |= fp_field_bit(field);
    if (has_prefixed_column(row, field))
        video->prefixed |= fp_field_bit(field);
}

static bool read_number(const fp_row *row, fp_field_id field, double *number) {
    const fp_cell *cell = row->by_field[field];
    return cell && fp_cell_number(cell, fp_fields[field].type == FP_TYPE_INT, number);
}

/* A value that makes no sense may be a user's column of the same name. The field then counts as
 * unknown, and the row stays usable. */
static void read_optional_fields(fp_stored_row *stored, fp_parser *parser) {
    const double most_seconds = 1e9; /* beyond this, a time is not packed exactly */
    const fp_row *row = &parser->row;
    fp_stored_video *video = &stored->video;
    video->optional = video->prefixed = 0;
    video->start_time = 0;

    fp_buffer_set(&stored->slow_reason, text_of(parser, FP_SLOW_REASON));
    video->info.slow_reason = fp_buffer_string(&stored->slow_reason);
    bool is_slow = video->info.counted_by != FP_BY_INDEX;
    if (row->by_field[FP_SLOW_REASON] && is_slow == (stored->slow_reason.size > 0))
        note_optional(video, row, FP_SLOW_REASON);

    double number;
    if (read_number(row, FP_BYTES, &number) && number > 0) {
        video->info.bytes = (int64_t)number;
        note_optional(video, row, FP_BYTES);
    }
    if (read_number(row, FP_START_TIME, &number) && fabs(number) < most_seconds) {
        video->start_time = number;
        note_optional(video, row, FP_START_TIME);
    }
    if (read_number(row, FP_PIXEL_ASPECT, &number) && number > 0) {
        video->pixel_aspect = number;
        note_optional(video, row, FP_PIXEL_ASPECT);
    }
    if (read_number(row, FP_ASPECT, &number) && number > 0) {
        video->aspect = number;
        note_optional(video, row, FP_ASPECT);
    }
    int truth = fp_text_find_word("false|true", '|', text_of(parser, FP_HAS_AUDIO));
    video->has_audio = truth > 0;
    if (truth >= 0)
        note_optional(video, row, FP_HAS_AUDIO);
}

/* A row without a probed_with column is either from a run with default settings, or has lost that
 * column since. If its index counted the video, the facts are the same either way. A scan or a
 * decode, though, may have been forced, and a default run would then write another counted_by.
 *
 * Clips that were timecodes may have forced it, and so may --count or --strict. Only slow_reason
 * shows the latter: every other field is the same as for a video that cannot be counted faster. */
static bool check_default_count(const fp_stored_row *stored, const fp_row *row, fp_error *error) {
    if (row->by_field[FP_PROBED_WITH] || stored->video.info.counted_by == FP_BY_INDEX)
        return true;
    bool may_be_forced = row->clips->count || strstr(stored->video.info.slow_reason, FP_ASKED_FOR);
    if (!may_be_forced)
        return true;
    return fail_on_field(FP_PROBED_WITH, "is missing, and counted_by may depend on it", error);
}

/* Reads the clips and scores, and compares their checksum with the one in probed_with. */
static bool read_clips(fp_stored_row *stored, const fp_row *row, fp_text probed_with,
                       fp_error *error) {
    fp_stored_video *video = &stored->video;
    if (!fp_clips_resolve(row->clips, video->info.frames, NULL, &video->clips, error))
        return false;
    fp_field_set scored = fp_probed_with_scores(probed_with);
    if (scored) {
        if (!check_present(scored, row->scores.known, error))
            return false;
        fp_scores_start_copy(&video->scores, &row->scores);
        video->scores.known = scored;
        for (size_t clip = 0; clip < row->scores.count; clip++)
            fp_scores_copy_clip(&video->scores, &row->scores, clip);
    }
    fp_buffer_set(&stored->expected_probed_with, stored->settings);
    fp_probed_with_add_check(&stored->expected_probed_with, &video->clips,
                             video->scores.known ? &video->scores : NULL);
    if (!fp_text_equal(fp_buffer_text(&stored->expected_probed_with), probed_with))
        return fp_fail(error, FP_BAD_ROW, "its clips or scores are not those that probe found");
    return true;
}

bool fp_stored_row_read(fp_stored_row *stored, fp_parser *parser, fp_error *error) {
    const fp_row *row = &parser->row;
    if (!read_version(parser, &stored->video.version, error))
        return false;
    if (!read_facts(stored, &row->facts, error))
        return false;
    read_optional_fields(stored, parser);
    if (!check_default_count(stored, row, error))
        return false;

    fp_text probed_with = text_of(parser, FP_PROBED_WITH);
    stored->settings = fp_probed_with_settings(probed_with);
    stored->video.has_clips = stored->settings.size < probed_with.size;
    stored->video.clips.count = 0;
    stored->video.scores.known = 0;
    return !stored->video.has_clips || read_clips(stored, row, probed_with, error);
}

void fp_stored_row_free(fp_stored_row *stored) {
    fp_stored_video_free(&stored->video);
    fp_buffer_free(&stored->codec);
    fp_buffer_free(&stored->slow_reason);
    fp_buffer_free(&stored->expected_probed_with);
}

/* Numbers are packed as varints: seven bits a byte, with the top bit set where more follow. */
enum { BITS_A_BYTE = 7, MORE_FOLLOWS = 1 << BITS_A_BYTE };

static void put_number(fp_buffer *out, int64_t number) {
    uint64_t bits = (uint64_t)number;
    for (; bits >= MORE_FOLLOWS; bits >>= BITS_A_BYTE)
        fp_put_char(out, (char)(bits | MORE_FOLLOWS));
    fp_put_char(out, (char)bits);
}

static int64_t take_number(const char **at) {
    uint64_t bits = 0;
    for (int shift = 0;; shift += BITS_A_BYTE) {
        uint8_t byte = (uint8_t)(*at)[0];
        (*at)++;
        bits |= (uint64_t)(byte % MORE_FOLLOWS) << shift;
        if (byte < MORE_FOLLOWS)
            return (int64_t)bits;
    }
}

/* Records have six decimals, so nothing is lost. */
static void put_millionths(fp_buffer *out, double value) {
    put_number(out, llrint(value * 1e6));
}

static double take_millionths(const char **at) {
    return (double)take_number(at) / 1e6;
}

static double take_real(const char **at) {
    double real;
    memcpy(&real, *at, sizeof real);
    *at += sizeof real;
    return real;
}

static void put_string(fp_buffer *out, const char *string) {
    fp_put(out, string, strlen(string) + 1);
}

static const char *take_string(const char **at) {
    const char *string = *at;
    *at += strlen(string) + 1;
    return string;
}

static void put_info(fp_buffer *out, const fp_video_info *info) {
    fp_put(out, &info->fps, sizeof info->fps);
    put_number(out, info->frames);
    put_number(out, info->width);
    put_number(out, info->height);
    put_number(out, info->rotation);
    put_number(out, info->stream);
    put_number(out, info->counted_by);
    put_number(out, info->warnings);
    put_number(out, info->bytes);
    put_string(out, info->codec);
    put_string(out, info->slow_reason);
}

static void take_info(const char **at, fp_video_info *info) {
    info->fps = take_real(at);
    info->frames = take_number(at);
    info->width = (int)take_number(at);
    info->height = (int)take_number(at);
    info->rotation = (int)take_number(at);
    info->stream = (int)take_number(at);
    info->counted_by = (fp_tier)take_number(at);
    info->warnings = (unsigned)take_number(at);
    info->bytes = take_number(at);
    info->codec = take_string(at);
    info->slow_reason = take_string(at);
    info->duration = (double)info->frames / info->fps;
}

static void put_clips(fp_buffer *out, const fp_ranges *clips) {
    put_number(out, (int64_t)clips->count);
    for (size_t i = 0; i < clips->count; i++) {
        put_number(out, clips->at[i].start);
        put_number(out, clips->at[i].end);
    }
}

static void take_clips(const char **at, fp_ranges *clips) {
    clips->count = 0;
    for (int64_t left = take_number(at); left; left--) {
        fp_range *clip = FP_APPEND(clips);
        clip->start = take_number(at);
        clip->end = take_number(at);
    }
}

static void put_box(fp_buffer *out, fp_rect box) {
    put_number(out, box.left);
    put_number(out, box.top);
    put_number(out, box.width);
    put_number(out, box.height);
}

static void take_box(const char **at, fp_rect *box) {
    box->left = (int)take_number(at);
    box->top = (int)take_number(at);
    box->width = (int)take_number(at);
    box->height = (int)take_number(at);
}

static void put_scores(fp_buffer *out, const fp_scores *scores) {
    put_number(out, (int64_t)scores->known);
    if (!scores->known)
        return;
    put_number(out, (int64_t)scores->count);
    for (fp_score score = 0; score < FP_SCORE_COUNT; score++)
        for (size_t i = 0; i < scores->count; i++)
            put_millionths(out, scores->of[score].at[i]);
    for (size_t i = 0; i < FP_BOX_NUMBERS; i++)
        put_number(out, scores->content_box[i]);
    for (size_t i = 0; fp_scores_have(scores, FP_CLIP_BOX) && i < scores->count; i++)
        put_box(out, scores->boxes.at[i]);
}

static void take_scores(const char **at, fp_scores *scores) {
    scores->known = (fp_field_set)take_number(at);
    if (!scores->known)
        return;
    scores->count = (size_t)take_number(at);
    for (fp_reals *list = scores->of; list < scores->of + FP_SCORE_COUNT; list++)
        for (list->count = 0; list->count < scores->count;)
            *(double *)FP_APPEND(list) = take_millionths(at);
    for (size_t i = 0; i < FP_BOX_NUMBERS; i++)
        scores->content_box[i] = take_number(at);
    scores->boxes.count = 0;
    while (fp_scores_have(scores, FP_CLIP_BOX) && scores->boxes.count < scores->count)
        take_box(at, FP_APPEND(&scores->boxes));
}

void fp_stored_video_pack(const fp_stored_video *video, fp_buffer *out) {
    out->size = 0;
    put_string(out, video->version.text);
    put_info(out, &video->info);
    put_millionths(out, video->start_time);
    put_number(out, (int64_t)video->optional);
    if (fp_field_is_in(video->optional, FP_PIXEL_ASPECT))
        fp_put(out, &video->pixel_aspect, sizeof video->pixel_aspect);
    if (fp_field_is_in(video->optional, FP_ASPECT))
        fp_put(out, &video->aspect, sizeof video->aspect);
    put_number(out, video->has_audio);
    put_number(out, (int64_t)video->prefixed);
    put_number(out, video->has_clips);
    put_clips(out, &video->clips);
    put_scores(out, &video->scores);
}

void fp_stored_video_unpack(fp_stored_video *video, fp_text packed) {
    const char *at = packed.data;
    const char *version = take_string(&at);
    memcpy(video->version.text, version, strlen(version) + 1);
    take_info(&at, &video->info);
    video->start_time = take_millionths(&at);
    video->optional = (fp_field_set)take_number(&at);
    if (fp_field_is_in(video->optional, FP_PIXEL_ASPECT))
        video->pixel_aspect = take_real(&at);
    if (fp_field_is_in(video->optional, FP_ASPECT))
        video->aspect = take_real(&at);
    video->has_audio = take_number(&at);
    video->prefixed = (fp_field_set)take_number(&at);
    video->has_clips = take_number(&at);
    take_clips(&at, &video->clips);
    take_scores(&at, &video->scores);
}

void fp_stored_video_free(fp_stored_video *video) {
    free(video->clips.at);
    fp_scores_free(&video->scores);
}
