/* The interface of a table format, and the writer that turns records into text.
 *
 * To add a format, write a file in formats/ that ends in a `const fp_format fp_NAME_format`, and
 * list the file in registry.mk. formats/text.c is a short example.
 *
 * Reading has two steps, so that the one thread that feeds all workers has little to do. In that
 * thread, `next` cuts the next item out of an fp_list. In a worker, `split` turns the item into the
 * cells of an fp_parser's row. */
#ifndef FP_TABLE_FORMAT_H
#define FP_TABLE_FORMAT_H

#include "lib/io/source.h"
#include "table/inputs.h"
#include "table/parquet/parts.h"
#include "table/record.h"
#include "table/row.h"
#include "table/stream.h"
#include "table/value.h"

typedef struct fp_format fp_format;
typedef struct fp_parser fp_parser;
typedef struct fp_writer fp_writer;

/* Runs a request for Parquet rows (parquet/feed.h) in a worker, since reading a damaged file may
 * crash or hang. The answer is valid until the next call. On failure, the cause is FP_CANCELLED if
 * the wait hook returned false, and FP_FATAL if the run must end. */
typedef struct {
    bool (*call)(void *context, fp_text request, fp_wait_hook wait_hook, fp_text *answer,
                 fp_error *error);
    void *context;
} fp_request_worker;

/* A list that is being read: the file of --from or --catalog, or a manifest. See list.h. */
typedef struct {
    const fp_inputs *inputs;
    const fp_format *format;
    fp_stream stream;
    fp_request_worker worker;
    fp_parts parts;    /* a folder's files, until the Parquet format takes them over */
    fp_buffer problem; /* holds the text of an FP_ITEM_PROBLEM */

    /* The format sets the rest. */
    void *state;
    fp_text columns; /* the header's names, each ended by a NUL */
    size_t column_count;
    bool labels_are_lists; /* a line near the top has several labels */
    int64_t row_count;     /* 0 unless it is known without reading the rows */
    const fp_error *note;  /* if it has a message: a note for the user on how the list was read */
    const fp_error *fault; /* if it has a cause: why the rows ended early */
} fp_list;

/* A callback that takes the bytes of an output file. */
typedef struct {
    bool (*write)(void *context, fp_text bytes, fp_error *error);
    void *context;
} fp_outlet;

/* A format may support reading, writing or both. */
struct fp_format {
    const char *name; /* in --from-format and --format */

    /* Both are optional, and consume no input. `detect` says whether the list certainly starts in
     * this format. `detect_line` says whether one trimmed line, perhaps below a title, is a row of
     * it. */
    bool (*detect)(fp_list *list);
    bool (*detect_line)(const fp_list *list, fp_text line);
    /* Optional. `start` reads what comes before the rows. `close` frees list->state, and is called
     * only if that is set. */
    bool (*start)(fp_list *list, fp_error *error);
    void (*close)(void *state);
    /* Cuts out the next item, which is valid until the next call. Returns false at the end. */
    bool (*next)(fp_list *list, fp_item *item);
    /* Sets the cells, or the path, of the parser's row from an item. */
    bool (*split)(fp_parser *parser, const fp_item *item, fp_error *error);
    bool has_columns;
    bool rows_vary; /* rows may have different columns */
    bool is_binary; /* messages count rows instead of lines, and cells are JSON */

    const char *extension; /* optional: -o chooses this format for a name with this extension */
    bool is_brief;         /* without --fields, it shows only the main fields */
    /* Optional. If a format has a header, its columns must be known before the first record. */
    void (*put_header)(fp_writer *writer, fp_buffer *out);
    void (*put_record)(fp_writer *writer, const fp_record *record, fp_buffer *out);
    /* Optional, for a file that cannot be appended to. `put_header` and `put_record` then write
     * temporary lines, and this converts them at the end. Records may then have columns that the
     * header lacks. */
    bool (*convert)(fp_source *lines, const fp_outlet *outlet, fp_error *error);
};

/* All formats in the order of registry.mk, then NULL. */
extern const fp_format *const fp_formats[];

/* The formats that other code refers to by name. */
extern const fp_format fp_jsonl_format, fp_csv_format, fp_plain_list_format, fp_parquet_format;

/* The values of --from-format and --format, for an fp_option's `choice`. A format that does not
 * support the direction gives "". The positions for reading are the values of fp_inputs.format. */
const char *fp_input_format_name(size_t place);
const char *fp_output_format_name(size_t place);

/* The format that the extension of an output's name selects, or NULL. */
const fp_format *fp_format_of_output(const char *name);

/* The input format that the options select, or NULL if it must be detected. */
const fp_format *fp_named_format(const fp_inputs *inputs);

typedef struct {
    fp_text name;
    const fp_value *value; /* its value in the record being written, or NULL */
} fp_column;

/* A zeroed list is empty. It owns its names. */
typedef struct {
    fp_column *at;
    size_t count, capacity;
} fp_column_list;

void fp_column_list_add(fp_column_list *columns, fp_text name);

/* Returns the column's index, or -1. The search starts at `likely`. */
int fp_column_list_find(const fp_column_list *columns, fp_text name, size_t likely);

void fp_column_list_free(fp_column_list *columns);

/* Set `format` and `raw_cells`, and zero the rest. */
struct fp_writer {
    const fp_format *format;
    bool raw_cells; /* write no guards against formulas */

    fp_column_list columns; /* if empty, each record is written with the fields that it has */
    bool has_extra;         /* a last column, `extra`, takes the fields that have no column */
    fp_text unplaced;       /* otherwise: a field of the last record that had no column, or empty */
    fp_record picked;
    fp_buffer scratch;
};

static inline void fp_writer_put(fp_writer *writer, const fp_record *record, fp_buffer *out) {
    writer->format->put_record(writer, record, out);
}

/* For formats: sets each column's value from the record. Returns the fields for `extra`. */
const fp_record *fp_writer_arrange(fp_writer *writer, const fp_record *record);

/* For formats: returns the record's fields that have a column, in the columns' order. */
const fp_record *fp_writer_select(fp_writer *writer, const fp_record *record);

void fp_writer_free(fp_writer *writer);

#endif
