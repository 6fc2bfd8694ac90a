/* The table seam: a way to write rows and records down. */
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

/* Has a request answered, wherever that is safe. The answer lasts until the next call. Where there
 * is none, the cause is FP_CANCELLED if the waiter gave up, and FP_FATAL if the run must end. */
typedef struct {
    bool (*call)(void *context, fp_text request, fp_waiter waiter, fp_text *answer,
                 fp_error *error);
    void *context;
} fp_parquet_helper;

/* The file behind --from or --catalog, or a manifest, while it is read. */
typedef struct {
    const fp_inputs *inputs;
    const fp_format *format;
    fp_stream stream;
    fp_parquet_helper helper;
    fp_parts parts;    /* of a folder, until the Parquet format takes them over */
    fp_buffer problem; /* for the text of an item that is one */

    /* The rest is for its format to set. */
    void *state;
    fp_text columns; /* a header's names, each ended by a NUL */
    size_t column_count;
    bool labels_are_lists; /* some line near the top has several */
    int64_t row_count;     /* where it is known without reading the rows; else 0 */
    const fp_error *note;  /* with a message where the user should hear how it was read */
    const fp_error *fault; /* with a cause where its rows ended early */
} fp_list;

/* Where a file's bytes go. */
typedef struct {
    bool (*write)(void *context, fp_text bytes, fp_error *error);
    void *context;
} fp_outlet;

/* NAME.c defines `const fp_format fp_NAME_format`, and has a line in registry.mk. A format may be
 * for reading, for writing, or for both. */
struct fp_format {
    const char *name; /* in --from-format and --format */

    /* Both optional, and neither consumes anything: whether the list surely starts in this format,
     * and whether one trimmed line, perhaps below a title, is a row of it. */
    bool (*detect)(fp_list *list);
    bool (*detect_line)(const fp_list *list, fp_text line);
    /* Optional: reads what comes before the rows. `close` frees a `state` that is not NULL. */
    bool (*start)(fp_list *list, fp_error *error);
    void (*close)(void *state);
    /* On the feeder's thread: cuts out the next item, valid until the next call; false at the end.
     */
    bool (*next)(fp_list *list, fp_item *item);
    /* In a worker: gives the parser's row that item's cells, or its path. */
    bool (*split)(fp_parser *parser, const fp_item *item, fp_error *error);
    bool has_columns;
    bool rows_vary; /* in their columns */
    bool is_binary; /* so it has rows and no lines, and its cells are JSON */

    const char *extension; /* optional: of an -o that chooses it */
    bool is_brief;         /* without --fields it shows only the main fields */
    /* Optional. A format that has it needs its columns before the first record. */
    void (*put_header)(fp_writer *writer, fp_buffer *out);
    void (*put_record)(fp_writer *writer, const fp_record *record, fp_buffer *out);
    /* Optional, where a file cannot be appended to. Those two then write lines, from which this
     * makes the file at the end; and records may have columns that the header lacks. */
    bool (*convert)(fp_source *lines, const fp_outlet *outlet, fp_error *error);
};

/* The table formats of registry.mk. */

/* Every one, then NULL. */
extern const fp_format *const fp_formats[];

/* What is written, and what is read, where nothing says otherwise. */
extern const fp_format fp_jsonl_format, fp_csv_format, fp_plain_list_format;

extern const fp_format fp_parquet_format;

/* Each is an fp_option's `choice`. The places of those for reading are those of fp_inputs. */
const char *fp_input_format_name(size_t place);
const char *fp_output_format_name(size_t place);

/* The one that the extension of an output's name chooses, or NULL. */
const fp_format *fp_format_of_output(const char *name);

/* That the user named; NULL where it is to be detected. */
const fp_format *fp_named_format(const fp_inputs *inputs);

/* Records on their way into a format, and the columns that are chosen for them. */

typedef struct {
    fp_text name;
    const fp_value *value; /* in the record being written; NULL where it has none */
} fp_column;

/* A zeroed one is empty. It owns its names. */
typedef struct {
    fp_column *at;
    size_t count, capacity;
} fp_column_list;

void fp_column_list_add(fp_column_list *columns, fp_text name);

/* The column's place, or -1. `likely` is tried first. */
int fp_column_list_find(const fp_column_list *columns, fp_text name, size_t likely);

void fp_column_list_free(fp_column_list *columns);

/* Start with the first two set and the rest zeroed. */
struct fp_writer {
    const fp_format *format;
    bool raw_cells;

    fp_column_list columns; /* none: each record has its own */
    bool has_extra;         /* a last column takes the fields that have none */
    fp_text unplaced;       /* without that: such a field of the latest record, or empty */
    fp_record picked;
    fp_buffer scratch;
};

static inline void fp_writer_put(fp_writer *writer, const fp_record *record, fp_buffer *out) {
    writer->format->put_record(writer, record, out);
}

/* For the formats: sets each column's value, and returns the fields for the extra column. */
const fp_record *fp_writer_arrange(fp_writer *writer, const fp_record *record);

/* For the formats: the fields that have a column, in the columns' order. */
const fp_record *fp_writer_select(fp_writer *writer, const fp_record *record);

void fp_writer_free(fp_writer *writer);

#endif
