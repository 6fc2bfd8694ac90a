#include "table/format.h"

#include <stdlib.h>

#include "lib/util/text.h"
#include "registered.h"

#define DECLARE(name) extern const fp_format fp_##name##_format;
#define LIST(name) &fp_##name##_format,
FP_EACH_FORMAT(DECLARE) /* NOLINT(readability-redundant-declaration): some are in the header */
const fp_format *const fp_formats[] = {FP_EACH_FORMAT(LIST) NULL};

const char *fp_input_format_name(size_t place) {
    if (!place)
        return "auto";
    const fp_format *format = fp_formats[place - 1];
    if (!format)
        return NULL;
    return format->next ? format->name : "";
}

const char *fp_output_format_name(size_t place) {
    const fp_format *format = fp_formats[place];
    if (!format)
        return NULL;
    return format->put_record ? format->name : "";
}

const fp_format *fp_format_of_output(const char *name) {
    fp_text extension = fp_path_extension(fp_text_of(name));
    for (const fp_format *const *format = fp_formats; *format; format++)
        if ((*format)->extension && fp_text_alike(extension, fp_text_of((*format)->extension)))
            return *format;
    return NULL;
}

const fp_format *fp_named_format(const fp_inputs *inputs) {
    if (inputs->format)
        return fp_formats[inputs->format - 1];
    return inputs->null_separated ? &fp_plain_list_format : NULL;
}

void fp_column_list_add(fp_column_list *columns, fp_text name) {
    fp_column *column = FP_APPEND(columns);
    column->name = (fp_text){fp_duplicate(name), name.size};
}

int fp_column_list_find(const fp_column_list *columns, fp_text name, size_t likely) {
    for (size_t tried = 0, place = likely; tried < columns->count; tried++, place++) {
        place = place < columns->count ? place : 0;
        if (fp_text_equal(name, columns->at[place].name))
            return (int)place;
    }
    return -1;
}

void fp_column_list_free(fp_column_list *columns) {
    for (size_t i = 0; i < columns->count; i++)
        free((char *)columns->at[i].name.data);
    free(columns->at);
    *columns = (fp_column_list){0};
}

const fp_record *fp_writer_arrange(fp_writer *writer, const fp_record *record) {
    fp_column_list *columns = &writer->columns;
    for (size_t i = 0; i < columns->count; i++)
        columns->at[i].value = NULL;
    fp_record_clear(&writer->picked);
    writer->unplaced = (fp_text){0};
    size_t likely = 0;
    for (size_t i = 0; i < record->count; i++) {
        const fp_named_value *field = &record->at[i];
        int place = fp_column_list_find(columns, field->name, likely);
        if (place >= 0) {
            columns->at[place].value = &field->value;
            likely = (size_t)place + 1;
        } else if (writer->has_extra) {
            fp_record_append(&writer->picked, field->name, field->is_ours, field->value);
        } else {
            writer->unplaced = field->name;
        }
    }
    return &writer->picked;
}

const fp_record *fp_writer_select(fp_writer *writer, const fp_record *record) {
    fp_writer_arrange(writer, record);
    fp_record_clear(&writer->picked);
    for (size_t i = 0; i < writer->columns.count; i++) {
        const fp_column *column = &writer->columns.at[i];
        if (column->value)
            fp_record_append(&writer->picked, column->name, false, *column->value);
    }
    return &writer->picked;
}

void fp_writer_free(fp_writer *writer) {
    fp_column_list_free(&writer->columns);
    fp_record_free(&writer->picked);
    fp_buffer_free(&writer->scratch);
}
