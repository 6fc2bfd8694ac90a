/* The CSV splitter, alone and against the writer. */
#include "table/formats/csv.h"
#include "lib/sampler/rng.h"
#include "suites.h"
#include "table/format.h"

/* Feeds it lines until the row ends. */
static fp_split_status split_row(fp_csv_splitter splitter, fp_text text, fp_csv_row *row) {
    fp_split_status status = FP_SPLIT_NEEDS_MORE;
    while (status == FP_SPLIT_NEEDS_MORE && text.size) {
        const char *newline = memchr(text.data, '\n', text.size);
        fp_text line = newline ? fp_text_between(text.data, newline + 1) : text;
        status = fp_csv_split(&splitter, line, row);
        text = fp_text_after(text, line.size);
    }
    return status;
}

static const struct {
    const char *text;
    bool is_padded;
    fp_split_status status;
    const char *cells; /* of a whole row, each ended by a bar */
} rows[] = {
    {"a,b\n", false, FP_SPLIT_WHOLE, "a|b|"},
    {",a,", false, FP_SPLIT_WHOLE, "|a||"},
    {"\r\n\na,b\r\r\n", false, FP_SPLIT_WHOLE, "a|b|"},
    {"\"a,\"\"b\"\"\",\"\"\n", false, FP_SPLIT_WHOLE, "a,\"b\"||"},
    {"\"a\r\n\nb\",c\n", false, FP_SPLIT_WHOLE, "a\r\n\nb|c|"},
    {"5\" nail, \"b\" \n", false, FP_SPLIT_WHOLE, "5\" nail| \"b\" |"},
    {" a , \" b \" ,c \n", true, FP_SPLIT_WHOLE, "a| b |c|"},
    {"a,\"b\n", false, FP_SPLIT_NEEDS_MORE, NULL},
    {"\"a\"b,c\n", false, FP_SPLIT_BAD_QUOTE, NULL},
    {"\"a\" ,c\n", false, FP_SPLIT_BAD_QUOTE, NULL},
    {"a\rb,c\n", false, FP_SPLIT_STRAY_RETURN, NULL},
};

START_TEST(each_row_gives_its_cells_or_its_fault) {
    fp_csv_row row = {0};
    fp_csv_splitter splitter = {.delimiter = ',', .is_padded = rows[_i].is_padded};
    ck_assert_int_eq(split_row(splitter, fp_text_of(rows[_i].text), &row), rows[_i].status);
    for (size_t i = 0; i < row.text.size; i++)
        if (!row.text.data[i])
            row.text.data[i] = '|';
    if (rows[_i].cells)
        ASSERT_TEXT(&row.text, rows[_i].cells);
    fp_buffer_free(&row.text);
}
END_TEST

START_TEST(what_is_written_is_read_back) {
    static const char *const names[] = {"a", "b", "c"};
    static const char letters[] = "ab ,;\t\"\"\r\n";
    fp_writer writer = {.format = &fp_csv_format, .raw_cells = true};
    fp_record record = {0};
    fp_buffer written = {0};
    fp_csv_row given = {0}, read = {0};
    fp_rng rng;
    fp_rng_seed(&rng, 1, 0, fp_text_of("csv"));
    for (size_t i = 0; i < FP_COUNT(names); i++)
        fp_column_list_add(&writer.columns, fp_text_of(names[i]));
    for (int round = 0; round < 3000; round++) {
        given.text.size = read.text.size = written.size = 0;
        for (size_t i = 0; i < FP_COUNT(names); i++) {
            for (int64_t left = fp_rng_below(&rng, 6); left; left--)
                fp_put_char(&given.text, letters[fp_rng_below(&rng, sizeof letters - 1)]);
            fp_csv_end_cell(&given);
        }
        fp_record_clear(&record);
        fp_text rest = fp_buffer_text(&given.text), cell;
        for (size_t i = 0; i < FP_COUNT(names) && fp_take_cell(&rest, &cell); i++)
            fp_record_append(&record, fp_text_of(names[i]), false, fp_text_value(cell));
        fp_writer_put(&writer, &record, &written);

        fp_split_status status =
            split_row((fp_csv_splitter){.delimiter = ','}, fp_buffer_text(&written), &read);
        bool same = fp_text_equal(fp_buffer_text(&read.text), fp_buffer_text(&given.text));
        ck_assert_msg(status == FP_SPLIT_WHOLE && same, "%s", fp_buffer_string(&written));
    }
    fp_writer_free(&writer);
    fp_record_free(&record);
    fp_buffer_free(&written);
    fp_buffer_free(&given.text);
    fp_buffer_free(&read.text);
}
END_TEST

TCase *fp_csv_tests(void) {
    TCase *tests = tcase_create("csv");
    tcase_add_loop_test(tests, each_row_gives_its_cells_or_its_fault, 0, FP_COUNT(rows));
    tcase_add_test(tests, what_is_written_is_read_back);
    return tests;
}
