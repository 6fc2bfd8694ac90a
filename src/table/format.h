/* The table seam: a way to write rows and records down. */
#ifndef FP_TABLE_FORMAT_H
#define FP_TABLE_FORMAT_H

#include "lib/io/source.h"
#include "table/inputs.h"
#include "table/item.h"
#include "table/parquet/parts.h"
#include "table/parquet/protocol.h"
#include "table/record.h"
#include "table/stream.h"

typedef struct fp_format fp_format;
typedef struct fp_parser fp_parser;
typedef struct fp_writer fp_writer;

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

#endif
