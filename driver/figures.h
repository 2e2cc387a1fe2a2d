/* The results of benchmarks, as bench.json holds them. docs/formats.md describes the file. */
#ifndef FIGURES_H
#define FIGURES_H

#include "../util/bench/plain.h"
#include "json.h"

enum { BENCH_FORMAT = 1 };

/* Times are nanoseconds per operation. */
typedef struct {
    long long round, iterations;
    double median, cycles;
    json_t *samples;
} Launch;

/* One benchmark at one size and process count. */
typedef struct {
    char *name, *program, *title, *case_name, *unit; /* `unit` is "" if it has no size */
    long long size, ranks;
    double bytes;
    bool plot_bandwidth, crowded;
    Launch *launches; /* by rising round */
    size_t count;
} Figure;

typedef struct {
    json_t *context, *guidelines, *observations, *failures;
    Figure *figures; /* in the order in which they were first measured */
    size_t count;
    json_t *numbers; /* of the figures, by name */
} Results;

/* Takes `context`. */
void results_init(Results *results, json_t *context);
void results_free(Results *results);

/* Adds a line that a program wrote, on a machine with this many cores. False if it is malformed. */
bool results_add_line(Results *results, json_t *line, const char *program, long long round,
                      int cores);

/* The first JSON value of the file, which tells a bench.json from a run record; or null, after a
 * message. */
json_t *read_first_value(const char *path);
/* From such a value. Prints what is wrong and returns false. Free the results either way. */
bool results_load(Results *results, const json_t *file, const char *path);

const Figure *results_find(const Results *results, const char *name);
/* The figure with this title that is otherwise like `like`, or null. */
const Figure *results_find_like(const Results *results, const Figure *like, const char *title);
size_t results_count_crowded(const Results *results);

/* The median and its interval are over the launches' medians, since the samples of one launch are
 * not independent. Minimum and tail are over all samples. */
Summary figure_summary(const Figure *figure);
/* 0 unless every launch counted them. */
double figure_cycles(const Figure *figure);
/* Of an array of numbers that is not empty. */
Summary summarize_array(const json_t *numbers);

#endif
