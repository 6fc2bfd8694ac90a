#include "table/record.h"

/* For literal names, whose length the compiler knows. */
#define PUT_KEY(out, name) fp_put(out, ",\"" name "\":", sizeof(name) + 3)

void fp_put_record_start(fp_buffer *out, fp_text path, const fp_facts *facts) {
#define PUT_FACT(fact, name, put, member) \
    if (fp_facts_have(facts, fact)) {     \
        PUT_KEY(out, name);               \
        put(out, facts->member);          \
    }
    fp_put_string(out, "{\"path\":");
    fp_put_json_string(out, path);
    PUT_FACT(FP_FRAMES, "frames", fp_put_int, frames)
    PUT_FACT(FP_FPS, "fps", fp_put_real, fps)
    PUT_FACT(FP_WIDTH, "width", fp_put_int, width)
    PUT_FACT(FP_HEIGHT, "height", fp_put_int, height)
    PUT_FACT(FP_ROTATION, "rotation", fp_put_int, rotation)
    PUT_FACT(FP_DURATION, "duration", fp_put_seconds, duration)
    PUT_FACT(FP_CODEC, "codec", fp_put_json_string, codec)
    PUT_FACT(FP_STREAM, "stream", fp_put_int, stream)
    PUT_FACT(FP_COUNTED_BY, "counted_by", fp_put_json_string, counted_by)
    PUT_FACT(FP_WARNINGS, "warnings", fp_put_json_string, warnings)
#undef PUT_FACT
}

void fp_put_int_field(fp_buffer *out, const char *name, int64_t value) {
    fp_put_json_key(out, name);
    fp_put_int(out, value);
}

void fp_put_list_field(fp_buffer *out, const char *name, const int64_t *values, size_t count) {
    fp_put_json_key(out, name);
    fp_put_char(out, '[');
    fp_put_ints(out, values, count);
    fp_put_char(out, ']');
}

void fp_put_clips_field(fp_buffer *out, const fp_range *clips, size_t count) {
    PUT_KEY(out, "clips");
    fp_put_char(out, '[');
    for (size_t i = 0; i < count; i++) {
        fp_put_string(out, i ? ",[" : "[");
        fp_put_ints(out, (const int64_t[]){clips[i].start, clips[i].end}, 2);
        fp_put_char(out, ']');
    }
    fp_put_char(out, ']');
}

void fp_put_timestamps_field(fp_buffer *out, const fp_timeline *timeline, const fp_ints *indices) {
    PUT_KEY(out, "timestamps");
    fp_put_char(out, '[');
    for (size_t i = 0; i < indices->count; i++) {
        if (i)
            fp_put_char(out, ',');
        fp_put_seconds(out, fp_timeline_seconds(timeline, indices->at[i]));
    }
    fp_put_char(out, ']');
}

void fp_put_cell(fp_buffer *out, const fp_cell *cell) {
    if (out->data[out->size - 1] != '{')
        fp_put_char(out, ',');
    if (cell->prefixes) {
        fp_put_char(out, '"');
        for (int i = 0; i < cell->prefixes; i++)
            fp_put_string(out, "input_");
        fp_put_text(out, cell->name); /* a reserved name needs no escapes */
        fp_put_char(out, '"');
    } else {
        fp_put_json_string(out, cell->name);
    }
    fp_put_char(out, ':');
    if (!cell->is_json)
        fp_put_json_string(out, cell->value);
    else if (cell->loose)
        fp_put_json_compact(out, cell->value);
    else
        fp_put_text(out, cell->value);
}

void fp_put_record_end(fp_buffer *out, const fp_cells *cells) {
    for (size_t i = 0; i < cells->count; i++)
        if (!cells->at[i].used)
            fp_put_cell(out, &cells->at[i]);
    fp_put_string(out, "}\n");
}
