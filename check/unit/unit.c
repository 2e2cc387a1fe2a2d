#include "unit.h"

#include "escape.h"
#include "path.h"
#include "testlist.h"

#include <unistd.h>

enum { MAX_MISMATCHES_SHOWN = 20 };

static int mismatches;
static uint64_t random_state;

void expect(const char *input, char *got, const char *wanted)
{
    if (!same(got, wanted) && mismatches++ < MAX_MISMATCHES_SHOWN) {
        char *shown = printable(input);
        print_error("for: %.500s\n  expected: %.500s\n  got:      %.500s\n", shown, wanted, got);
        free(shown);
    }
    free(got);
}

void put_if(Text *text, bool condition, const char *pattern, ...)
{
    va_list arguments;
    if (!condition)
        return;
    text_separate(text, " ");
    va_start(arguments, pattern);
    text_vprintf(text, pattern, arguments);
    va_end(arguments);
}

void put_each(Text *text, const char *key, const List *values)
{
    for (size_t i = 0; i < values->count; i++)
        put_if(text, true, "%s<%s>", key, values->items[i]);
}

void put_problems(Text *text, Problems *problems)
{
    List lines = {0};
    list_split(&lines, text_string(&problems->messages), "\n");
    for (size_t i = 0; i < lines.count; i++)
        put_if(text, true, "%s@%ld", strstr(lines.items[i], ": error: ") ? "error" : "warning",
               strtol(strchr(lines.items[i], ':') + 1, NULL, 10));
    list_free(&lines);
    text_free(&problems->messages);
}

Entry entry_from(const char *line)
{
    static Folder folder = {"rma", "/top/rma", 0};
    Problems problems = {0};
    Entry entry;
    testlist_parse(line, (Place){"testlist", 1}, &entry, &problems);
    assert_string_equal(text_string(&problems.messages), "");
    entry.folder = &folder;
    entry.id = format("rma/%s", line);
    entry.np = entry.listed_np;
    return entry;
}

void catalogue_add(Catalogue *catalogue, const char *name, const char *text, Problems *problems)
{
    TextFile file;
    assert_true(textfile_from_bytes(&file, name, text, strlen(text), problems));
    conf_read(&catalogue->conf, &file);
    textfile_close(&file);
}

size_t random_below(size_t limit)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(random_state >> 33) % limit;
}

void put_random(Text *text, const char *const *pieces, size_t count, size_t most)
{
    for (size_t left = random_below(most + 1); left > 0; left--)
        text_put(text, pieces[random_below(count)]);
}

void write_bytes(const char *path, const char *bytes, size_t size)
{
    char *folder = path_parent(path);
    assert_true(make_folders(folder));
    free(folder);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

void write_text(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}

/* Runs the test that it is given as its state. */
static void run_one(void **state)
{
    const struct CMUnitTest *test = *state;
    assert_true(make_folders(test->name));
    assert_int_equal(chdir(test->name), 0);
    mismatches = 0;
    random_state = 1;
    test->test_func(NULL);
    assert_int_equal(mismatches, 0);
}

static char *scratch;

static int enter_scratch(void **state)
{
    (void)state;
    return chdir(scratch);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest *files[] = {text_tests,    testlist_tests, overlay_tests,
                                        library_tests, schedule_tests, verdict_tests,
                                        attempt_tests, record_tests,   statistics_tests};
    struct CMUnitTest *tests = NULL;
    size_t count = 0;
    scratch = path_absolute("scratch-XXXXXX");
    if (!mkdtemp(scratch)) {
        perror(scratch);
        return EXIT_FAILURE;
    }
    for (size_t i = 0; i < COUNT(files); i++) {
        for (const struct CMUnitTest *test = files[i]; test->name; test++) {
            tests = grown(tests, count, sizeof *tests);
            tests[count++] =
                (struct CMUnitTest){test->name, run_one, enter_scratch, NULL, (void *)test};
        }
    }
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    int failed = _cmocka_run_group_tests("driver", tests, count, NULL, NULL);
    remove_tree(scratch);
    free(scratch);
    free(tests);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
