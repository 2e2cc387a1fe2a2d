/* Figures in words and in groups, and the tables on the console. */
#include "bench_report.h"

#include <math.h>

const char crowded_notice[] = "Ranks outnumber cores. These times show the scheduler, not the "
                              "library, and get no verdict.";
const char *const column_names[COLUMNS] = {"size", "median", "95% interval", "minimum",
                                           "p95",  "MB/s",   "million/s",    "cycles"};

static Word PRINTF(1, 2) word(const char *pattern, ...)
{
    Word made;
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(made.text, sizeof made.text, pattern, arguments);
    va_end(arguments);
    return made;
}

static int decimals(double value)
{
    return value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
}

Word time_word(double nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    for (; nanoseconds >= 999.5 && unit + 1 < COUNT(units); unit++)
        nanoseconds /= 1000;
    return word("%.*f %s", decimals(nanoseconds), nanoseconds, units[unit]);
}

Word size_word(long long size)
{
    if (size > 0 && size % (1 << 20) == 0)
        return word("%lldM", size >> 20);
    return size > 0 && size % 1024 == 0 ? word("%lldK", size / 1024) : word("%lld", size);
}

Word rate_word(double amount, double nanoseconds)
{
    double rate = amount > 0 && nanoseconds > 0 ? 1000 * amount / nanoseconds : 0;
    return rate > 0 ? word(rate < 1 ? "%.*g" : "%.*f", rate < 1 ? 3 : decimals(rate), rate)
                    : (Word){""};
}

char *describe_run(const Results *results)
{
    const json_t *context = results->context;
    return format("%zu figures from %lld launches of each program, on %s with %lld cores, %s%s",
                  results->count, get_whole(context, "launches"), get_text(context, "host_name"),
                  get_whole(context, "num_cpus"), get_text(context, "date"),
                  json_is_true(json_object_get(context, "complete")) ? "" : "; it did not finish");
}

char *describe_observation(const json_t *observation)
{
    return format("%s: %.4g %s", get_text(observation, "name"),
                  summarize_array(json_object_get(observation, "values")).median,
                  get_text(observation, "unit"));
}

char *describe_broken_guideline(const Change *change)
{
    const Figure *figure = change->after;
    Text text = {0};
    text_printf(&text, "[%s]", figure->title);
    if (*figure->unit)
        text_printf(&text, " at %s %s", size_word(figure->size).text, figure->unit);
    text_printf(&text, " takes %s, %.2f times the %s of [%s]", time_word(change->after_median).text,
                change->ratio, time_word(change->before_median).text, change->before->title);
    return text_take(&text);
}

const char *series_label(const Figure *figure)
{
    const char *colon = strstr(figure->title, ": ");
    return colon ? colon + 2 : figure->title;
}

static void add_to_group(Group *group, const Figure *figure)
{
    size_t at = 0;
    while (at < group->count && !same(group->figures[at]->title, figure->title))
        at++;
    while (at < group->count && same(group->figures[at]->title, figure->title) &&
           group->figures[at]->size < figure->size)
        at++;
    group->figures = grown(group->figures, group->count, sizeof(Figure *));
    memmove(group->figures + at + 1, group->figures + at, (group->count++ - at) * sizeof(Figure *));
    group->figures[at] = figure;
}

Group *groups_of(const Results *results, size_t *count)
{
    Group *groups = zeroed(results->count, sizeof *groups);
    json_t *numbers = json_object();
    *count = 0;
    for (size_t i = 0; i < results->count; i++) {
        const Figure *figure = &results->figures[i];
        const char *colon = strstr(figure->title, ": ");
        char *title = colon ? format("%.*s", (int)(colon - figure->title), figure->title)
                            : copy_string(figure->title);
        char *key = format("%s\n%s\n%s\n%lld", figure->program, title, figure->unit, figure->ranks);
        if (!json_object_get(numbers, key)) {
            json_object_set_new_nocheck(numbers, key, json_integer((json_int_t)*count));
            groups[(*count)++].title = copy_string(title);
        }
        add_to_group(&groups[get_whole(numbers, key)], figure);
        free(key);
        free(title);
    }
    json_decref(numbers);
    return groups;
}

void groups_free(Group *groups, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        free(groups[i].title);
        free(groups[i].figures);
    }
    free(groups);
}

size_t series_end(const Group *group, size_t first)
{
    size_t end = first + 1;
    while (end < group->count && same(group->figures[end]->title, group->figures[first]->title))
        end++;
    return end;
}

/* The two largest counts give the order, since the cost of the call hides it at small ones. */
char *describe_growth(const Group *group, size_t first)
{
    size_t end = series_end(group, first);
    const Figure *few = group->figures[first], *many = group->figures[end - 1];
    if (end - first < 2 || !same(few->unit, "keys") || few->size < 1 || few->crowded)
        return NULL;
    const Figure *fewer = group->figures[end - 2];
    double start = figure_summary(few).median, last = figure_summary(many).median;
    double order =
        log(last / figure_summary(fewer).median) / log((double)many->size / (double)fewer->size);
    if (!isfinite(order) || start <= 0)
        return NULL;
    const char *growth = order < 0.15  ? "constant"
                         : order < 0.7 ? "less than linear"
                         : order < 1.5 ? "linear"
                                       : "more than linear";
    return format("%s: %s, %.1fx from %lld to %lld keys", series_label(few), growth, last / start,
                  few->size, many->size);
}

void figure_cells(const Figure *figure, Word cells[COLUMNS])
{
    Summary summary = figure_summary(figure);
    double cycles = figure_cycles(figure);
    cells[0] = *figure->unit ? size_word(figure->size) : (Word){""};
    cells[1] = time_word(summary.median);
    cells[2] = figure->count < 6 ? (Word){""}
                                 : word("%.16s to %.16s", time_word(summary.low).text,
                                        time_word(summary.high).text);
    cells[3] = time_word(summary.minimum);
    cells[4] = time_word(summary.tail);
    cells[5] = rate_word(figure->bytes, summary.median);
    cells[6] = rate_word(figure->plot_bandwidth, summary.median);
    cells[7] = cycles > 0 ? word("%.1f", cycles) : (Word){""};
}

bool column_is_used(const Group *group, int column)
{
    Word cells[COLUMNS];
    for (size_t i = 0; i < group->count; i++) {
        figure_cells(group->figures[i], cells);
        if (*cells[column].text)
            return true;
    }
    return false;
}

static void print_group(const Group *group)
{
    enum { WIDEST_LABEL = 48 };
    static const int widths[COLUMNS] = {5, 8, 19, 8, 8, 7, 9, 7};
    const Figure *first = group->figures[0];
    bool used[COLUMNS];
    int width = 0;
    for (size_t i = 0; i < group->count; i++)
        width =
            (int)fmin(WIDEST_LABEL, fmax(width, (double)strlen(series_label(group->figures[i]))));
    printf("\n%s: %s (%lld %s)\n  %*s", first->program, group->title, first->ranks,
           first->ranks == 1 ? "rank" : "ranks", width, "");
    for (int c = 0; c < COLUMNS; c++)
        if ((used[c] = column_is_used(group, c)))
            printf(" %*s", widths[c], c == 0 ? first->unit : column_names[c]);
    for (size_t i = 0; i < group->count; i++) {
        Word cells[COLUMNS];
        figure_cells(group->figures[i], cells);
        printf("\n  %-*s", width, series_label(group->figures[i]));
        for (int c = 0; c < COLUMNS; c++)
            if (used[c])
                printf(" %*s", widths[c], cells[c].text);
    }
    putchar('\n');
    for (size_t i = 0; i < group->count; i = series_end(group, i)) {
        char *growth = describe_growth(group, i);
        if (growth)
            printf("  %s\n", growth);
        free(growth);
    }
}

/* Takes `line`. */
static void print_line(const char *lead, char *line)
{
    printf("%s%s\n", lead, line);
    free(line);
}

void print_failures(const Results *results, const char *label)
{
    size_t i;
    json_t *failure;
    json_array_foreach (results->failures, i, failure)
        printf("%s %s: %s\n", label, get_text(failure, "id"), get_text(failure, "reason"));
}

void print_tables(const Results *results, Criteria criteria)
{
    size_t count, judged, i;
    json_t *observation;
    Group *groups = groups_of(results, &count);
    for (i = 0; i < count; i++)
        print_group(&groups[i]);
    groups_free(groups, count);
    putchar('\n');
    json_array_foreach (results->observations, i, observation)
        print_line("", describe_observation(observation));

    Comparison broken = gate_guidelines(results, criteria, &judged);
    for (i = 0; i < broken.count; i++)
        print_line("guideline warning: ", describe_broken_guideline(&broken.changes[i]));
    if (judged > 0)
        printf("Guidelines hold in %zu of %zu comparisons\n", judged - broken.count, judged);
    free(broken.changes);
    print_failures(results, "failed");
    if (results_count_crowded(results) > 0)
        puts(crowded_notice);
    print_line("", describe_run(results));
}
