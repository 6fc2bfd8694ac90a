/* The journal: what a second run makes of the files that a first one left. */
#include <unistd.h>

#include "job/journal/journal.h"
#include "lib/io/file.h"
#include "suites.h"
#include "text/buffer.h"

static char folder[32];
static fp_destination destination;
static fp_error error;

static void enter_folder(void) {
    snprintf(folder, sizeof folder, "journal-XXXXXX");
    ck_assert(mkdtemp(folder) && !chdir(folder));
    destination = (fp_destination){.output = "out", .resume = true};
    fp_put_string(&destination.settings, "{\"--seed\":\"1\"}");
}

static void leave_folder(void) {
    unlink("out");
    unlink("out.part");
    unlink("out.state");
    fp_buffer_free(&destination.settings);
    ck_assert(!chdir("..") && !rmdir(folder));
}

static bool open_journal(fp_journal *journal) {
    fp_journal_init(journal, &destination, (fp_wait_hook){0});
    return fp_journal_open(journal, &error) &&
           fp_journal_start(journal, fp_text_of("head\n"), &error);
}

static void commit(fp_journal *journal, int64_t number) {
    fp_results results = {
        .summary = {.tally = {.inputs = 1, .records = 1}, .position.count = number}};
    fp_put_format(&results.parts[FP_PART_RECORDS], "record %d\n", (int)number);
    ck_assert(fp_journal_commit(journal, &results, &error));
    fp_results_free(&results);
}

/* As a kill leaves it: one record before the checkpoint, and one behind it. */
static void leave_killed_run(void) {
    fp_journal journal;
    ck_assert(open_journal(&journal));
    commit(&journal, 1);
    ck_assert(fp_journal_checkpoint(&journal, &error));
    commit(&journal, 2);
    fp_journal_close(&journal);
}

static void replace_in_file(const char *path, const char *old, const char *new) {
    fp_buffer text = {0};
    ck_assert(fp_load_file(path, 1 << 16, &text));
    const char *found = strstr(fp_buffer_string(&text), old);
    FILE *file = fopen(path, "w");
    ck_assert_msg(found && file, "%s has no %s", path, old);
    fprintf(file, "%.*s%s%s", (int)(found - text.data), text.data, new, found + strlen(old));
    fclose(file);
    fp_buffer_free(&text);
}

#define WRITER ",\"framepick\":\"" PACKAGE_VERSION "\""

static const struct {
    const char *file, *old, *new;
    const char *refusal; /* NULL where it resumes */
} changes[] = {
    {"out.part", "record 2\n", "record 2\n", NULL},
    {"out.part", "record 2\n", "rec", NULL},
    {"out.state", WRITER, "", NULL},
    {"out.state", WRITER, ",\"framepick\":\"99.0.0\"", NULL},
    {"out.part", "record 1", "record 7", "out.part is missing, cut short or changed"},
    {"out.part", "1\nrecord 2\n", "", "out.part is missing, cut short or changed"},
    {"out.state", "\"--seed\":\"1\"", "\"--seed\":\"2\"", "--seed was \"2\", and is \"1\""},
    {"out.state", "\"shards\":0", "\"shards\":4", "--shard was 0/4"},
    {"out.state", "\"keeps_rejects\":false", "\"keeps_rejects\":true", "--rejects was given"},
    {"out.state", "\"version\":1", "\"version\":2", "framepick " PACKAGE_VERSION " wrote it"},
    {"out.state", "\"witness\"", "\"other\"", "witness is missing or wrong"},
    {"out.state", "\"done\":1", "\"done\":5", "do not add up"},
    {"out.state", "}\n", "", "not a JSON object"},
};

START_TEST(each_change_is_resumed_or_refused_with_its_reason) {
    leave_killed_run();
    replace_in_file(changes[_i].file, changes[_i].old, changes[_i].new);
    fp_buffer before = {0}, after = {0};
    ck_assert(fp_load_file("out.part", 1 << 16, &before));
    fp_journal journal;
    bool opened = open_journal(&journal);
    if (changes[_i].refusal) {
        ck_assert_msg(!opened && strstr(error.message, changes[_i].refusal), "%s", error.message);
        ck_assert(fp_load_file("out.part", 1 << 16, &after));
        ASSERT_TEXT(&after, fp_buffer_string(&before));
    } else {
        ck_assert_msg(opened, "%s", error.message);
        ck_assert_int_eq(journal.state.checkpoint.position.count, 1);
        commit(&journal, 2);
        ck_assert(fp_journal_finish(&journal, (fp_position){.count = 2}, &error));
        ck_assert(fp_load_file("out", 1 << 16, &after));
        ASSERT_TEXT(&after, "head\nrecord 1\nrecord 2\n");
    }
    fp_journal_close(&journal);
    fp_buffer_free(&before);
    fp_buffer_free(&after);
}
END_TEST

START_TEST(unfinished_work_is_not_written_over) {
    leave_killed_run();
    destination.resume = false;
    fp_journal journal;
    ck_assert(!open_journal(&journal));
    ck_assert_ptr_nonnull(strstr(error.message, "holds unfinished work"));
    fp_journal_close(&journal);
}
END_TEST

START_TEST(an_abandoned_run_keeps_all_its_work_and_its_reason) {
    fp_journal journal;
    fp_state state = {0};
    ck_assert(open_journal(&journal));
    commit(&journal, 1);
    commit(&journal, 2);
    ck_assert(fp_journal_abandon(&journal, "no room"));
    fp_journal_close(&journal);
    ck_assert(fp_state_load(&state, "out.state", &error));
    ck_assert(state.phase == FP_PHASE_FAILED && state.checkpoint.tally.records == 2);
    ASSERT_TEXT(&state.error, "no room");
    fp_state_free(&state);
}
END_TEST

TCase *fp_journal_tests(void) {
    TCase *tests = tcase_create("journal");
    tcase_add_checked_fixture(tests, enter_folder, leave_folder);
    tcase_add_loop_test(tests, each_change_is_resumed_or_refused_with_its_reason, 0,
                        FP_COUNT(changes));
    tcase_add_test(tests, unfinished_work_is_not_written_over);
    tcase_add_test(tests, an_abandoned_run_keeps_all_its_work_and_its_reason);
    return tests;
}
