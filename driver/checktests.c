/* Judges what a batch script left behind, by the rules of a direct run. */
#include "attempt.h"
#include "batch.h"
#include "escape.h"
#include "path.h"
#include "process.h"
#include "record.h"

#include <limits.h>

/* The exit statuses of timeout(1), after SIGTERM and after SIGKILL. */
enum { TIMED_OUT = 124, KILLED = 137 };

typedef struct {
    Library library;
    bool ignore_output;
    long passed, failed;
} Checker;

/* -1 if the file is missing or holds no number. */
static long long number_in(long long number, const char *kind)
{
    char *path = format("runtests.%lld.%s", number, kind);
    Text content = {0};
    long long value;
    if (!read_file(path, 100, &content) || !parse_whole(trim(content.data), 0, INT_MAX, &value))
        value = -1;
    text_free(&content);
    free(path);
    return value;
}

/* The first line is the command. */
static void read_output(long long number, Output *output)
{
    char *path = format("runtests.%lld.out", number), block[16384];
    FILE *file = fopen(path, "r");
    free(path);
    if (!file)
        return;
    for (int c = 0; c != '\n' && c != EOF;)
        c = fgetc(file);
    for (size_t size; !feof(file) && !ferror(file) && (size = fread(block, 1, sizeof block, file));)
        output_feed(output, block, size);
    output_finish(output);
    fclose(file);
}

static json_t *judge_output(const Checker *checker, const json_t *line, const Entry *entry)
{
    long long number = get_whole(line, "number"), limit = get_whole(line, "limit");
    char *fused = *get_text(line, "fused") ? format("%s: 0", get_text(line, "fused")) : NULL;
    Output output = {.signs = &checker->library.signs, .fused_verdict = fused};
    Ending ending = {.exit_status = (int)number_in(number, "status"), .limit = (double)limit};
    Attempt attempt;
    ending.timed_out = (ending.exit_status == TIMED_OUT || ending.exit_status == KILLED) &&
                       number_in(number, "seconds") >= limit;
    read_output(number, &output);
    attempt_init(&attempt, entry, &checker->library);
    attempt.ignore_output = checker->ignore_output;
    attempt_absorb(&attempt, &ending, &output, NULL);
    json_t *result = attempt_result(&attempt);
    attempt_free(&attempt);
    output_free(&output);
    free(fused);
    return result;
}

static json_t *read_own_record(long long number, const char *id)
{
    char *path = format("runtests.%lld.jsonl", number);
    Record record;
    free(record_open(&record, path));
    json_t *result = record_find(&record, id);
    record_close(&record);
    free(path);
    return result;
}

static json_t *result_of(const Checker *checker, const json_t *line)
{
    long long number = get_whole(line, "number");
    Folder folder = {.name = "."};
    Entry entry = {.folder = &folder,
                   .id = (char *)get_text(line, "id"),
                   .name = (char *)get_text(line, "name"),
                   .xfail = (char *)json_string_value(json_object_get(line, "xfail")),
                   .exit_status = (int)get_whole(line, "exit_status")};
    rule_from_name(get_text(line, "rule"), &entry.rule);
    if (number == 0)
        return result_new(&entry, result_status(line), get_text(line, "reason"));
    if (number_in(number, "status") < 0)
        return result_new(&entry, STATUS_NOT_RUN, "the script did not run it to its end");
    if (!get_whole(line, "own_record"))
        return judge_output(checker, line, &entry);
    json_t *result = read_own_record(number, entry.id);
    return result ? result : result_new(&entry, STATUS_NOT_RUN, "runtests left no result for it");
}

static void check(Checker *checker, const json_t *line)
{
    json_t *result = result_of(checker, line);
    long long number = get_whole(line, "number");
    Status status = result_status(result);
    if (!status_is_green(status)) {
        checker->failed++;
        printf("Test %lld failed:\n%s %s: %s\nTest status: %lld\nTest output:\n%s", number,
               status_name(status), get_text(line, "id"), get_text(result, "reason"),
               number_in(number, "status"), get_text(result, "output"));
    } else if (status != STATUS_PASS) {
        printf("%s %s: %s\n", status_name(status), get_text(line, "id"),
               get_text(result, "reason"));
    }
    checker->passed += status == STATUS_PASS || status == STATUS_UNEXPECTED_PASS;
    json_decref(result);
}

static bool check_manifest(Checker *checker, FILE *manifest)
{
    Signs *signs = &checker->library.signs;
    json_t *header = json_loadf(manifest, JSON_DISABLE_EOF_CHECK, NULL);
    bool valid = get_whole(header, "batch_format") == 1;
    get_list(header, "harmless", &signs->harmless);
    get_list(header, "crash", &signs->crash);
    get_list(header, "timeout", &signs->timeout);
    get_list(header, "launch_error", &signs->launch_error);
    checker->ignore_output |= get_whole(header, "ignore_output") != 0;
    json_decref(header);

    char *text = NULL;
    size_t capacity = 0;
    int number = 0;
    while (valid && getline(&text, &capacity, manifest) > 0) {
        json_t *line = json_loads(text, 0, NULL);
        /* The first is what is left of the header's line. */
        valid = number++ == 0 || line;
        if (line)
            check(checker, line);
        json_decref(line);
    }
    free(text);
    return valid || complain("%s:%d: this is not what runtests -batch writes", BATCH_MANIFEST,
                             number ? number : 1);
}

/* For a script that MPICH's driver wrote: every number up to the highest must have run. */
static bool check_without_manifest(Checker *checker)
{
    List paths = {0};
    long highest = 0;
    list_folder(".", &paths);
    for (size_t i = 0; i < paths.count; i++) {
        char *end = "";
        const char *name = path_leaf(paths.items[i]);
        long number = starts_with(name, "runtests.") ? strtol(name + 9, &end, 10) : 0;
        if (number > highest && number <= MAX_RANKS && (same(end, ".status") || same(end, ".out")))
            highest = number;
    }
    list_free(&paths);
    for (long number = 1; number <= highest; number++) {
        char *name = format("runtests.%ld", number);
        json_t *line = json_pack("{s:s,s:s,s:i}", "id", name, "name", name, "number", (int)number);
        check(checker, line);
        json_decref(line);
        free(name);
    }
    return highest > 0 || complain("there are no results of runtests.batch in this folder");
}

int checktests_main(int argc, char **argv)
{
    Checker checker = {0};
    Options options;
    bool understood = options_parse(&options, 1, argv);
    for (int i = 1; i < argc; i++) {
        const char *name = argv[i] + strspn(argv[i], "-");
        options.exit_zero |= same(name, "exit-zero");
        options.ignore_output |= same(name, "ignorebogus");
        if (!same(name, "exit-zero") && !same(name, "ignorebogus")) {
            bool help = same(name, "help");
            fputs("Usage: checktests [-ignorebogus] [-exit-zero], in the batch folder\n",
                  help ? stdout : stderr);
            options_free(&options);
            return help ? EXIT_GREEN : EXIT_SETUP;
        }
    }
    checker.ignore_output = options.ignore_output;
    /* Cray's launcher ends every job with this. */
    list_add(&checker.library.signs.harmless, "Application * resources: utime *");

    FILE *manifest = fopen(BATCH_MANIFEST, "r");
    bool checked = understood && (manifest ? check_manifest(&checker, manifest)
                                           : check_without_manifest(&checker));
    if (manifest)
        fclose(manifest);
    if (checked)
        printf("Tests passed: %ld; test failed: %ld\n", checker.passed, checker.failed);
    int status = !checked                               ? EXIT_SETUP
                 : checker.failed && !options.exit_zero ? EXIT_FAILED
                                                        : EXIT_GREEN;
    library_free(&checker.library);
    options_free(&options);
    return status;
}
