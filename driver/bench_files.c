/* bench.json and bench.csv, and the replacing of all three files. */
#include "bench_report.h"

#include "path.h"

#include <errno.h>
#include <unistd.h>

static void dump(FILE *file, const json_t *value)
{
    json_dumpf(value, file, JSON_COMPACT | JSON_PRESERVE_ORDER | JSON_REAL_PRECISION(9));
}

/* Google Benchmark's readers want a cpu_time. MPI ranks spin, so it repeats the wall time. */
static json_t *item_new(const Figure *figure, const char *suffix, long long iterations, double time)
{
    char *name = format("%s%s", figure->name, suffix);
    json_t *item =
        json_pack("{ss ss ss sI si sI sf sf ss}", "name", name, "run_name", figure->name,
                  "run_type", *suffix ? "aggregate" : "iteration", "repetitions",
                  (json_int_t)figure->count, "threads", 1, "iterations", (json_int_t)iterations,
                  "real_time", time, "cpu_time", time, "time_unit", "ns");
    free(name);
    return item;
}

static void set_positive(json_t *item, const char *key, double value)
{
    if (value > 0)
        json_object_set_new(item, key, json_real(value));
}

static json_t *launch_item(const Figure *figure, const Launch *launch)
{
    json_t *item = item_new(figure, "", launch->iterations, launch->median);
    json_object_set_new(item, "repetition_index", json_integer(launch->round));
    set_text(item, "program", figure->program);
    set_text(item, "title", figure->title);
    set_text(item, "case", figure->case_name);
    set_text(item, "unit", figure->unit);
    set_whole(item, "size", figure->size);
    set_whole(item, "ranks", figure->ranks);
    set_whole(item, "bytes", (long long)figure->bytes);
    set_positive(item, "cycles", launch->cycles);
    set_member(item, "plot_bandwidth", figure->plot_bandwidth ? json_true() : NULL);
    set_member(item, "crowded", figure->crowded ? json_true() : NULL);
    json_object_set(item, "samples", launch->samples);
    return item;
}

static json_t *median_item(const Figure *figure)
{
    Summary summary = figure_summary(figure);
    json_t *item = item_new(figure, "_median", (long long)figure->count, summary.median);
    set_text(item, "aggregate_name", "median");
    set_text(item, "aggregate_unit", "time");
    set_positive(item, "low", summary.low);
    set_positive(item, "high", summary.high);
    set_positive(item, "minimum", summary.minimum);
    set_positive(item, "p95", summary.tail);
    if (summary.median > 0)
        set_positive(item, "bytes_per_second", 1e9 * figure->bytes / summary.median);
    return item;
}

/* One item a line, for grep and diff. */
static void write_json(FILE *file, const Results *results, Criteria criteria)
{
    static const char *const keys[] = {"context", "failures", "observations", "guidelines"};
    const json_t *values[] = {results->context, results->failures, results->observations,
                              results->guidelines};
    (void)criteria;
    fprintf(file, "{\"format\":%d", BENCH_FORMAT);
    for (size_t i = 0; i < COUNT(keys); i++) {
        fprintf(file, ",\n\"%s\":", keys[i]);
        dump(file, values[i]);
    }
    fputs(",\n\"benchmarks\":[", file);
    for (size_t f = 0; f < results->count; f++) {
        const Figure *figure = &results->figures[f];
        for (size_t i = 0; i <= figure->count; i++) {
            json_t *item =
                i < figure->count ? launch_item(figure, &figure->launches[i]) : median_item(figure);
            fputs(f + i > 0 ? ",\n" : "\n", file);
            dump(file, item);
            json_decref(item);
        }
    }
    fputs("\n]}\n", file);
}

/* A spreadsheet would run a field that starts like a formula. */
static void write_field(FILE *file, const char *text)
{
    fputs(*text && strchr("=+-@", *text) ? "\"'" : "\"", file);
    for (; *text; text++)
        fprintf(file, *text == '"' ? "\"%c" : "%c", *text);
    fputs("\",", file);
}

static void write_csv(FILE *file, const Results *results, Criteria criteria)
{
    (void)criteria;
    fputs("program,title,unit,size,ranks,launches,median_ns,low_ns,high_ns,minimum_ns,p95_ns,"
          "megabytes_per_second,cycles,crowded\n",
          file);
    for (size_t i = 0; i < results->count; i++) {
        const Figure *figure = &results->figures[i];
        Summary summary = figure_summary(figure);
        write_field(file, figure->program);
        write_field(file, figure->title);
        write_field(file, figure->unit);
        if (*figure->unit)
            fprintf(file, "%lld", figure->size);
        fprintf(file, ",%lld,%zu,%.6g,%.6g,%.6g,%.6g,%.6g,%s,", figure->ranks, figure->count,
                summary.median, summary.low, summary.high, summary.minimum, summary.tail,
                rate_word(figure->bytes, summary.median).text);
        if (figure_cycles(figure) > 0)
            fprintf(file, "%.5g", figure_cycles(figure));
        fprintf(file, ",%d\n", figure->crowded);
    }
}

bool write_bench_files(const Results *results, Criteria criteria, const char *folder,
                       const char *stem, bool with_json)
{
    static const struct {
        const char *suffix;
        void (*write)(FILE *, const Results *, Criteria);
    } kinds[] = {{"json", write_json}, {"csv", write_csv}, {"html", write_bench_html}};
    bool written = make_folders(folder) || complain("cannot make %s: %s", folder, strerror(errno));
    for (size_t i = !with_json; i < COUNT(kinds) && written; i++) {
        char *path = format("%s/%s.%s", folder, stem, kinds[i].suffix);
        char *fresh = format("%s.%ld.new", path, (long)getpid());
        FILE *file = fopen(fresh, "w");
        if (file)
            kinds[i].write(file, results, criteria);
        bool whole = file && !ferror(file);
        if (!file || fclose(file) != 0 || !whole || rename(fresh, path) != 0) {
            written = complain("cannot write %s: %s", path, strerror(errno));
            unlink(fresh);
        }
        free(fresh);
        free(path);
    }
    return written;
}
