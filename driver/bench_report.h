/* The views of benchmark results: tables, bench.json, CSV and a page of plots. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "gate.h"

/* bench_files.c. Writes STEM.json, .csv and .html in the folder, each at once. Prints errors. */
bool write_bench_files(const Results *results, Criteria criteria, const char *folder,
                       const char *stem, bool with_json);

/* bench_table.c */
void print_tables(const Results *results, Criteria criteria);
void print_failures(const Results *results, const char *label);

typedef struct {
    char text[40];
} Word;

/* "1.25 us", "32K", and in millions per second "1250". */
Word time_word(double nanoseconds);
Word size_word(long long size);
Word rate_word(double amount, double nanoseconds);

extern const char crowded_notice[];
char *describe_run(const Results *results);
char *describe_observation(const json_t *observation);
char *describe_broken_guideline(const Change *change);

/* The figures of a program and process count whose titles agree up to ": ". Those of one title
 * follow each other by rising size, and are a series. */
typedef struct {
    char *title;
    const Figure **figures;
    size_t count;
} Group;

Group *groups_of(const Results *results, size_t *count);
void groups_free(Group *groups, size_t count);
const char *series_label(const Figure *figure);
/* Where the series that starts at `first` ends. */
size_t series_end(const Group *group, size_t first);
/* How the cost of that series grows with the number of keys; or null. */
char *describe_growth(const Group *group, size_t first);

enum { COLUMNS = 8 };
extern const char *const column_names[COLUMNS];
/* A cell that does not apply is empty. */
void figure_cells(const Figure *figure, Word cells[COLUMNS]);
bool column_is_used(const Group *group, int column);

/* bench_html.c and bench_plot.c */
void write_bench_html(FILE *file, const Results *results, Criteria criteria);
void write_plot(FILE *file, const Group *group);

#endif
