#include "compare.h"

#include "bench_report.h"
#include "compare_runs.h"
#include "report.h"

enum { MOST_MISSING_SHOWN = 5 };

static int by_falling_ratio(const void *left, const void *right)
{
    const Change *a = left, *b = right;
    int order = (a->ratio < b->ratio) - (a->ratio > b->ratio);
    return order ? order : strcmp(a->after->name, b->after->name);
}

static size_t print_changes(const Comparison *comparison, Criteria criteria, bool slower)
{
    size_t count = 0;
    for (size_t i = 0; i < comparison->count; i++) {
        const Change *change = &comparison->changes[i];
        if (!(slower ? is_slower : is_faster)(change, criteria))
            continue;
        printf("%s %+6.1f%%  %9s -> %9s  p %-7.2g %s\n", slower ? "slower" : "faster",
               100 * (change->ratio - 1), time_word(change->before_median).text,
               time_word(change->after_median).text,
               slower ? change->tails.above : change->tails.below, change->after->name);
        count++;
    }
    return count;
}

static void print_side(const char *label, const Results *results)
{
    char *library = report_library(results->context);
    printf("%s: %s on %s, %s\n", label, library, get_text(results->context, "host_name"),
           get_text(results->context, "date"));
    free(library);
}

static void print_missing(const Comparison *comparison, const Results *before, const Results *after)
{
    for (size_t i = 0, shown = 0; i < before->count && shown < MOST_MISSING_SHOWN; i++) {
        if (!results_find(after, before->figures[i].name)) {
            printf("missing %s\n", before->figures[i].name);
            shown++;
        }
    }
    if (comparison->only_before + comparison->only_after > 0)
        printf("Not compared: %zu figures only in the old results, %zu only in the new\n",
               comparison->only_before, comparison->only_after);
}

/* Null if finding no regression means something. */
static const char *why_no_verdict(const Comparison *comparison, const Results *before,
                                  const Results *after)
{
    if (!json_is_true(json_object_get(before->context, "complete")) ||
        !json_is_true(json_object_get(after->context, "complete")))
        return "a run did not finish";
    if (comparison->common == 0)
        return "the results have no figure in common";
    if (comparison->crowded > 0)
        return "ranks outnumbered cores";
    if (comparison->too_few_launches)
        return "with so few launches no change could be significant; raise --launches";
    return NULL;
}

int compare_results(const Results *before, const Results *after, Criteria criteria)
{
    Comparison comparison = gate_compare(before, after, criteria);
    const char *why = why_no_verdict(&comparison, before, after);
    print_side("Old", before);
    print_side("New", after);
    if (!same(get_text(before->context, "host_name"), get_text(after->context, "host_name")))
        puts("Warning: these are different hosts");
    if (get_real(before->context, "time") != get_real(after->context, "time"))
        puts("Warning: the runs had different values of --time");
    if (comparison.count > 0)
        qsort(comparison.changes, comparison.count, sizeof(Change), by_falling_ratio);
    size_t slower = print_changes(&comparison, criteria, true);
    size_t faster = print_changes(&comparison, criteria, false);
    print_missing(&comparison, before, after);
    print_failures(before, "failed in the old run:");
    print_failures(after, "failed");

    printf("%zu figures compared", comparison.common - comparison.crowded);
    if (comparison.interleaved)
        printf(" interleaved, %zu of them again", comparison.count);
    printf(": %zu slower and %zu faster by %g%% or more, at alpha %g\n", slower, faster,
           100 * criteria.threshold, criteria.alpha);
    if (slower + faster > 0 && !comparison.interleaved)
        puts("The runs were not interleaved, so the machine may have changed between them. "
             "runtests bench --baseline rules that out.");
    free(comparison.changes);
    if (slower > 0 || json_array_size(after->failures) > 0)
        return EXIT_FAILED;
    fflush(stdout);
    if (why)
        complain("no verdict: %s", why);
    return why ? EXIT_SETUP : EXIT_GREEN;
}

static bool is_run_record(const json_t *first_value)
{
    return json_is_array(json_object_get(first_value, "selected")) ||
           (json_object_get(first_value, "format") && !json_object_get(first_value, "context") &&
            !json_object_get(first_value, "benchmarks"));
}

static int compare_bench_files(const Options *options, json_t *const files[2])
{
    Results before = {0}, after = {0};
    Criteria criteria;
    bool usable = criteria_from(&options->bench, &criteria) &&
                  results_load(&before, files[0], options->patterns.items[0]) &&
                  results_load(&after, files[1], options->patterns.items[1]);
    int status = usable ? compare_results(&before, &after, criteria) : EXIT_SETUP;
    results_free(&before);
    results_free(&after);
    return status;
}

int compare_main(const Options *options)
{
    char *const *paths = options->patterns.items;
    int status = EXIT_SETUP;
    if (options->patterns.count != 2) {
        complain("compare takes two files, the old and the new");
        return status;
    }
    json_t *files[] = {read_first_value(paths[0]), read_first_value(paths[1])};
    if (files[0] && files[1]) {
        if (is_run_record(files[0]) && is_run_record(files[1]))
            status = compare_runs(options, paths[0], paths[1]);
        else if (is_run_record(files[0]) || is_run_record(files[1]))
            complain("%s is a run record and the other is not; compare takes two of a kind",
                     paths[!is_run_record(files[0])]);
        else
            status = compare_bench_files(options, files);
    }
    json_decref(files[0]);
    json_decref(files[1]);
    return status;
}
