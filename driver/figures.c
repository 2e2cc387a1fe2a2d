#include "figures.h"

#include "escape.h"
#include "path.h"

#include <errno.h>

/* No time is longer, and sums and ratios of such times stay finite. */
static const double longest_time = 1e18;

void results_init(Results *results, json_t *context)
{
    *results =
        (Results){context, json_array(), json_array(), json_array(), .numbers = json_object()};
}

void results_free(Results *results)
{
    for (Figure *figure = results->figures; figure && figure < results->figures + results->count;
         figure++) {
        char *strings[] = {figure->name, figure->program, figure->title, figure->case_name,
                           figure->unit};
        for (size_t i = 0; i < COUNT(strings); i++)
            free(strings[i]);
        for (size_t i = 0; i < figure->count; i++)
            json_decref(figure->launches[i].samples);
        free(figure->launches);
    }
    json_t *values[] = {results->context, results->guidelines, results->observations,
                        results->failures, results->numbers};
    for (size_t i = 0; i < COUNT(values); i++)
        json_decref(values[i]);
    free(results->figures);
    *results = (Results){0};
}

/* Safe for a terminal, a table and a page. */
static char *one_line(const char *text)
{
    char *line = printable(text);
    for (char *c = line; (c = strpbrk(c, "\t\r\n"));)
        *c = ' ';
    return line;
}

/* Likewise for every string in a value, which Jansson's parser keeps from being too deep. */
static json_t *cleaned(json_t *value)
{
    const char *key;
    size_t i;
    json_t *item;
    if (json_is_string(value)) {
        char *line = one_line(json_string_value(value));
        json_string_set(value, line);
        free(line);
    }
    json_object_foreach (value, key, item)
        cleaned(item);
    json_array_foreach (value, i, item)
        cleaned(item);
    return value;
}

static char *figure_name(const char *program, const char *title, const char *unit, long long size,
                         long long ranks)
{
    return *unit ? format("%s/%s/%s:%lld/ranks:%lld", program, title, unit, size, ranks)
                 : format("%s/%s/ranks:%lld", program, title, ranks);
}

const Figure *results_find(const Results *results, const char *name)
{
    json_t *number = json_object_get(results->numbers, name);
    return number ? &results->figures[json_integer_value(number)] : NULL;
}

const Figure *results_find_like(const Results *results, const Figure *like, const char *title)
{
    char *name = figure_name(like->program, title, like->unit, like->size, like->ranks);
    const Figure *figure = results_find(results, name);
    free(name);
    return figure;
}

static bool are_numbers(const json_t *array, double least)
{
    size_t i;
    json_t *item;
    json_array_foreach (array, i, item)
        if (!json_is_number(item) || json_number_value(item) < least ||
            json_number_value(item) > longest_time)
            return false;
    return json_array_size(array) > 0;
}

static Figure *figure_for(Results *results, const json_t *line, const char *program)
{
    const char *title = get_text(line, "title"), *unit = get_text(line, "unit");
    long long size = get_whole(line, "size"), ranks = get_whole(line, "ranks");
    char *name = figure_name(program, title, unit, size, ranks);
    const Figure *known = results_find(results, name);
    if (known) {
        free(name);
        return &results->figures[known - results->figures];
    }
    json_object_set_new_nocheck(results->numbers, name, json_integer((json_int_t)results->count));
    results->figures = grown(results->figures, results->count, sizeof *results->figures);
    results->figures[results->count] =
        (Figure){name,
                 copy_string(program),
                 copy_string(title),
                 copy_string(get_text(line, "case")),
                 copy_string(unit),
                 size,
                 ranks,
                 get_real(line, "bytes"),
                 .plot_bandwidth = json_is_true(json_object_get(line, "plot_bandwidth"))};
    return &results->figures[results->count++];
}

static bool add_launch(Results *results, const json_t *line, const char *program, long long round,
                       bool crowded)
{
    json_t *samples = json_object_get(line, "samples");
    double bytes = get_real(line, "bytes");
    if (!*program || !*get_text(line, "title") || !are_numbers(samples, 0) || round < 0 ||
        get_whole(line, "size") < 0 || get_whole(line, "ranks") < 1 || bytes < 0 ||
        bytes > longest_time)
        return false;
    Figure *figure = figure_for(results, line, program);
    /* A launch that counted twice would pass for evidence. */
    if (figure->count > 0 && figure->launches[figure->count - 1].round >= round)
        return false;
    figure->crowded |= crowded || json_is_true(json_object_get(line, "crowded"));
    figure->launches = grown(figure->launches, figure->count, sizeof *figure->launches);
    figure->launches[figure->count++] =
        (Launch){round, get_whole(line, "iterations"), summarize_array(samples).median,
                 get_real(line, "cycles"), json_incref(samples)};
    return true;
}

static bool add_observation(Results *results, const json_t *line)
{
    json_t *value = json_object_get(line, "value"), *observation = NULL, *other;
    size_t i;
    if (!json_is_number(value))
        return false;
    json_array_foreach (results->observations, i, other)
        if (same(get_text(other, "name"), get_text(line, "observed")))
            observation = other;
    if (!observation) {
        observation = json_pack("{ssss s[]}", "name", get_text(line, "observed"), "unit",
                                get_text(line, "unit"), "values");
        json_array_append_new(results->observations, observation);
    }
    json_array_append(json_object_get(observation, "values"), value);
    return true;
}

bool results_add_line(Results *results, json_t *line, const char *program, long long round,
                      int cores)
{
    size_t i;
    json_t *other;
    cleaned(line);
    if (*get_text(line, "observed"))
        return add_observation(results, line);
    if (!*get_text(line, "rival"))
        return add_launch(results, line, program, round, get_whole(line, "node_ranks") > cores);
    set_text(line, "program", program);
    json_array_foreach (results->guidelines, i, other)
        if (json_equal(other, line))
            return true;
    json_array_append(results->guidelines, line);
    return true;
}

json_t *read_first_value(const char *path)
{
    json_error_t error;
    FILE *file = is_folder(path) ? NULL : fopen(path, "r");
    if (!file) {
        complain("%s: %s", path, strerror(is_folder(path) ? EISDIR : errno));
        return NULL;
    }
    json_t *value = json_loadf(file, JSON_DISABLE_EOF_CHECK, &error);
    bool more =
        value && json_object_get(value, "benchmarks") && fscanf(file, " %c", &(char){0}) == 1;
    fclose(file);
    if (value && !more)
        return cleaned(value);
    char *why = one_line(more ? "more follows its end" : error.text);
    complain("%s:%d: this is torn, or is not JSON: %s", path, error.line > 0 ? error.line : 1, why);
    free(why);
    json_decref(value);
    return NULL;
}

bool results_load(Results *results, const json_t *file, const char *path)
{
    json_t *context = json_object_get(file, "context"), *item;
    json_t *benchmarks = json_object_get(file, "benchmarks");
    long long version = get_whole(file, "format");
    size_t i;
    results_init(results, json_incref(context));
    if (version > BENCH_FORMAT && benchmarks)
        return complain("%s: format %lld needs a newer runtests", path, version);
    if (version < 1 || !json_is_object(context) || !json_is_array(benchmarks))
        return complain("%s: this is not a bench.json that runtests bench wrote", path);

    json_array_foreach (benchmarks, i, item)
        if (!same(get_text(item, "run_type"), "aggregate") &&
            (!same(get_text(item, "time_unit"), "ns") ||
             !add_launch(results, item, get_text(item, "program"),
                         get_whole(item, "repetition_index"), false)))
            return complain("%s: item %zu of benchmarks is malformed or repeated", path, i + 1);
    json_array_foreach (json_object_get(file, "observations"), i, item)
        if (!are_numbers(json_object_get(item, "values"), -longest_time))
            return complain("%s: item %zu of observations is malformed", path, i + 1);
    json_array_extend(results->observations, json_object_get(file, "observations"));
    json_array_extend(results->guidelines, json_object_get(file, "guidelines"));
    json_array_extend(results->failures, json_object_get(file, "failures"));
    return true;
}

size_t results_count_crowded(const Results *results)
{
    size_t crowded = 0;
    for (size_t i = 0; i < results->count; i++)
        crowded += results->figures[i].crowded;
    return crowded;
}

Summary summarize_array(const json_t *numbers)
{
    size_t count = json_array_size(numbers);
    double *values = zeroed(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = json_number_value(json_array_get(numbers, i));
    Summary summary = summarize(values, count);
    free(values);
    return summary;
}

Summary figure_summary(const Figure *figure)
{
    double *medians = zeroed(figure->count, sizeof *medians);
    json_t *all = json_array();
    for (size_t i = 0; i < figure->count; i++) {
        medians[i] = figure->launches[i].median;
        json_array_extend(all, figure->launches[i].samples);
    }
    Summary summary = summarize(medians, figure->count), pooled = summarize_array(all);
    summary.minimum = pooled.minimum;
    summary.tail = pooled.tail;
    json_decref(all);
    free(medians);
    return summary;
}

double figure_cycles(const Figure *figure)
{
    double *cycles = zeroed(figure->count, sizeof *cycles);
    for (size_t i = 0; i < figure->count; i++)
        cycles[i] = figure->launches[i].cycles;
    Summary summary = summarize(cycles, figure->count);
    free(cycles);
    return summary.minimum > 0 ? summary.median : 0;
}
