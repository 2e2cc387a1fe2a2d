#include "bench.h"

#include "bench_report.h"
#include "bench_side.h"
#include "compare.h"
#include "job.h"
#include "path.h"
#include "report.h"

#include <errno.h>
#include <unistd.h>

enum { USUAL_LAUNCHES = 10, MOST_LAUNCHES = 1000, SECOND_LOOK_FACTOR = 3 };
/* A longer list of cases is not passed on; the whole program is launched instead. */
enum { LONGEST_CASE_LIST = 30000 };
static const double usual_seconds = 0.005;

typedef struct {
    const BenchOptions *options;
    Criteria criteria;
    char *folder, *scratch; /* absolute */
    double seconds;
    long long launches;
    Side sides[2]; /* ours, then any baseline */
    int count;
    Setup baseline;
} Bench;

static bool check_options(const Options *all, Criteria *criteria)
{
    const BenchOptions *options = &all->bench;
    Sizes sizes;
    if (all->list || all->dry_run || all->check || all->batch || all->resume || all->soak)
        return complain(
            "bench takes none of --list, --dry-run, --check, --batch, --resume, --soak");
    if (options->sizes && !parse_sizes(options->sizes, &sizes))
        return complain("--sizes %s: expected " SIZES_WANTED, options->sizes);
    if (options->seconds > MOST_BUDGET_SECONDS)
        return complain("--time %g: expected at most %d", options->seconds, MOST_BUDGET_SECONDS);
    if (options->launches > MOST_LAUNCHES)
        return complain("--launches %lld: expected at most %d", options->launches, MOST_LAUNCHES);
    if (!options->baseline && (options->baseline_launcher || options->baseline_wrapper.count))
        return complain("--baseline-mpiexec and --baseline-wrapper need --baseline");
    return criteria_from(options, criteria);
}

/* The baseline has our options, but the launcher of its own build and a wrapper of its own. */
static bool open_baseline(Bench *bench, const List *arguments, int argc, char **argv)
{
    const BenchOptions *chosen = bench->options;
    Setup *setup = &bench->baseline;
    char *here = path_absolute("."), *there = path_absolute(chosen->baseline);
    bench->sides[bench->count++] = (Side){setup, .stem = "baseline"};
    options_parse(&setup->options, argc - 1, argv + 1);
    for (int up = 0; up < 2 && !setup->home.driver; up++) {
        char *driver = path_join(there, up ? "../driver/runtests" : "driver/runtests");
        if (is_program(driver))
            home_find(&setup->home, driver);
        free(driver);
    }
    if (chosen->baseline_launcher || setup->home.launcher)
        setup->options.launcher = chosen->baseline_launcher;
    setup->options.srcdir = NULL;
    list_free(&setup->options.wrapper);
    list_extend(&setup->options.wrapper, &chosen->baseline_wrapper);

    bool opened =
        chdir(there) == 0 || complain("--baseline %s: %s", chosen->baseline, strerror(errno));
    opened = opened && side_open(&bench->sides[1], arguments, bench->folder, argc, argv);
    opened &= chdir(here) == 0 || complain("%s: %s", here, strerror(errno));
    free(here);
    free(there);
    return opened;
}

/* The folder is ours, so that it goes even if a rank and its janitor are killed together. */
static bool make_scratch(Bench *bench)
{
    char *parent = path_absolute(bench->options->scratch);
    char *folder = path_join(parent, "mpitest-XXXXXX");
    free(parent);
    if ((bench->scratch = mkdtemp(folder)))
        return true;
    complain("--dir %s: %s", bench->options->scratch, strerror(errno));
    free(folder);
    return false;
}

static bool open_sides(Bench *bench, int argc, char **argv)
{
    const BenchOptions *options = bench->options;
    List arguments = {0};
    if (options->scratch && !make_scratch(bench))
        return false;
    list_take(&arguments, format("--time=%g", bench->seconds));
    if (options->sizes)
        list_take(&arguments, format("--sizes=%s", options->sizes));
    if (bench->scratch)
        list_take(&arguments, format("--dir=%s", bench->scratch));
    bool opened = side_open(&bench->sides[0], &arguments, bench->folder, argc, argv) &&
                  (!options->baseline || open_baseline(bench, &arguments, argc, argv));
    list_free(&arguments);
    return opened;
}

static bool write_files(Bench *bench, bool complete)
{
    bool written = true;
    char *pairing =
        format("%s %ld", get_text(bench->sides[0].results.context, "date"), (long)getpid());
    for (Side *side = bench->sides; side < bench->sides + bench->count; side++) {
        json_t *context = side->results.context;
        set_whole(context, "launches", bench->launches);
        json_object_set_new(context, "time", json_real(bench->seconds));
        json_object_set_new(context, "complete", json_boolean(complete));
        set_text(context, "pairing", bench->count > 1 ? pairing : NULL);
        written &=
            write_bench_files(&side->results, bench->criteria, bench->folder, side->stem, true);
    }
    free(pairing);
    return written;
}

/* Who goes first alternates, so that neither side always inherits the other's warm machine. */
static void launch_sides(Bench *bench, const Entry *entry, long long round, const char *cases)
{
    for (int turn = 0; turn < bench->count; turn++)
        side_launch(&bench->sides[(round + turn) % bench->count], entry->id, round, cases);
}

static void show_round(const char *what, long long round, long long rounds)
{
    if (isatty(STDOUT_FILENO))
        printf("%s %lld of %lld\r", what, round + 1, rounds);
    fflush(stdout);
}

/* Rounds spread each program's launches over the whole run, and so over the machine's moods. */
static void first_look(Bench *bench)
{
    const Setup *setup = bench->sides[0].setup;
    const Results *results = &bench->sides[0].results;
    for (long long round = 0; round < bench->launches && !interruption(); round++) {
        show_round("Round", round, bench->launches);
        for (size_t i = 0; i < setup->count; i++)
            launch_sides(bench, setup->selected[i], round, NULL);
        /* Crowded ranks are slow, and more launches would buy no verdict. */
        if (!bench->options->launches && results_count_crowded(results) > 0)
            bench->launches = round + 1;
    }
}

/* The entry's cases that have a suspect figure, as a value for --case. */
static char *suspect_cases(const Bench *bench, const Entry *entry)
{
    const Results *ours = &bench->sides[0].results;
    List cases = {0};
    for (size_t i = 0; i < ours->count; i++) {
        const Figure *new = &ours->figures[i];
        const Figure *old = results_find(&bench->sides[1].results, new->name);
        if (old && same(new->program, entry->name) && new->ranks == entry->np && !new->crowded &&
            !old->crowded && !list_has(&cases, new->case_name) &&
            gate_suspects(old, new, bench->launches, bench->criteria))
            list_add(&cases, new->case_name);
    }
    char *globs = list_join(&cases, "|");
    list_free(&cases);
    return globs;
}

static void second_look(Bench *bench)
{
    const Setup *setup = bench->sides[0].setup;
    long long rounds = SECOND_LOOK_FACTOR * bench->launches;
    List cases = {0};
    for (size_t i = 0; i < setup->count; i++)
        list_take(&cases, suspect_cases(bench, setup->selected[i]));
    for (long long round = 0; round < rounds && !interruption(); round++) {
        show_round("Second look, round", round, rounds);
        for (size_t i = 0; i < setup->count; i++)
            if (*cases.items[i])
                launch_sides(bench, setup->selected[i], bench->launches + round,
                             strlen(cases.items[i]) < LONGEST_CASE_LIST ? cases.items[i] : NULL);
    }
    list_free(&cases);
}

static int measure(Bench *bench)
{
    const Results *ours = &bench->sides[0].results;
    char *library = report_library(ours->context);
    double started = now();
    printf("Measuring %s%s\n", library, bench->count > 1 ? " in turn with the baseline" : "");
    free(library);
    /* Whatever ends the run, no earlier results pass for its own. */
    if (!write_files(bench, false))
        return EXIT_SETUP;
    first_look(bench);
    if (bench->count > 1)
        second_look(bench);
    if (isatty(STDOUT_FILENO))
        fputs("\033[K", stdout);

    bool written = write_files(bench, !interruption());
    int status = json_array_size(ours->failures) > 0 ? EXIT_FAILED : EXIT_GREEN;
    if (bench->count > 1)
        status = compare_results(&bench->sides[1].results, ours, bench->criteria);
    else
        print_tables(ours, bench->criteria);
    if (!written)
        return EXIT_SETUP;
    printf("Results in %s/bench.json, .csv and .html%s, after %.0f s\n", bench->folder,
           bench->count > 1 ? ", and likewise baseline.json" : "", now() - started);
    if (status == EXIT_GREEN && ours->count + json_array_size(ours->observations) == 0) {
        complain("nothing was measured; see to --case, --sizes and the patterns");
        return EXIT_SETUP;
    }
    return status;
}

static int report_again(const Bench *bench)
{
    Results results = {0};
    json_t *file = read_first_value(bench->options->from);
    bool done = file && results_load(&results, file, bench->options->from) &&
                write_bench_files(&results, bench->criteria, bench->folder, "bench", false);
    int status = !done ? EXIT_SETUP : json_array_size(results.failures) ? EXIT_FAILED : EXIT_GREEN;
    if (done)
        print_tables(&results, bench->criteria);
    results_free(&results);
    json_decref(file);
    return status;
}

int bench_main(Setup *setup, int argc, char **argv)
{
    const BenchOptions *options = &setup->options.bench;
    Bench bench = {.options = options,
                   .seconds = options->seconds ? options->seconds : usual_seconds,
                   .launches = options->launches ? options->launches : USUAL_LAUNCHES,
                   .sides = {{setup, .stem = "bench"}},
                   .count = 1};
    if (!check_options(&setup->options, &bench.criteria))
        return EXIT_SETUP;
    bench.folder = path_absolute(options->output ? options->output : ".");
    int status = options->from                    ? report_again(&bench)
                 : open_sides(&bench, argc, argv) ? measure(&bench)
                                                  : EXIT_SETUP;
    for (int i = 0; i < bench.count; i++)
        side_close(&bench.sides[i]);
    if (bench.scratch)
        remove_tree(bench.scratch);
    setup_free(&bench.baseline);
    free(bench.scratch);
    free(bench.folder);
    return status;
}
