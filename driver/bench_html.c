/* A page of plots that needs no other file and no script. */
#include "bench_report.h"

#include "escape.h"
#include "report.h"

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width\">\n<title>mpitest benchmarks</title>\n"
    "<style>\nbody { font: 15px sans-serif; max-width: 92em; margin: auto; padding: 1em;\n"
    "  color: #222; background: #fff }\n"
    "section { display: grid; gap: 1.5em; align-items: start;\n"
    "  grid-template-columns: repeat(auto-fill, minmax(min(26em, 100%), 1fr)) }\n"
    "h2 { border-bottom: 1px solid #ccc; margin-top: 1.5em } nav a { margin-right: 1em }\n"
    "figure { margin: 0; min-width: 0 } figcaption { font-weight: bold }\n"
    "figcaption span, figure p { font-weight: normal; color: #555; font-size: 13px }\n"
    "figure p { margin: .2em 0 } .bad { color: #b00; font-weight: bold }\n"
    "figure:has([open]) { grid-column: 1 / -1 }\n"
    ".plot { width: 100%; max-width: 34em } .plot text { font-size: 11px; fill: #444 }\n"
    ".key { font-size: 13px } .key span { display: inline-block; margin-right: 1em }\n"
    "details { overflow-x: auto; margin: .3em 0 } figure details { font-size: 12px }\n"
    "td, th { text-align: right; padding: 0 .4em; white-space: nowrap }\n"
    "td:first-child { text-align: left } tr:nth-child(even) { background: #f3f3f3 }\n</style>\n";

static const char method[] =
    "<p>A point is the median over the launches, and its bar the 95% confidence interval; with "
    "fewer than 6 launches, their range. Axes are logarithmic.</p>\n";

/* Takes `text`, which may be null. */
static void write_element(FILE *file, const char *tag, const char *attributes, char *text)
{
    if (!text)
        return;
    fprintf(file, "<%s%s>", tag, attributes);
    write_markup(file, text);
    fprintf(file, "</%s>\n", tag);
    free(text);
}

static void write_table(FILE *file, const Group *group)
{
    bool used[COLUMNS];
    fputs("<details><summary>Figures</summary><table>\n<tr><th>", file);
    for (int c = 0; c < COLUMNS; c++) {
        if ((used[c] = column_is_used(group, c))) {
            fputs("<th>", file);
            write_markup(file, c == 0 ? group->figures[0]->unit : column_names[c]);
        }
    }
    for (size_t i = 0; i < group->count; i++) {
        Word cells[COLUMNS];
        figure_cells(group->figures[i], cells);
        fputs("\n<tr><td>", file);
        write_markup(file, series_label(group->figures[i]));
        for (int c = 0; c < COLUMNS; c++)
            if (used[c])
                fprintf(file, "<td>%s", cells[c].text);
    }
    fputs("\n</table></details>\n", file);
}

static void write_group(FILE *file, const Group *group)
{
    long long ranks = group->figures[0]->ranks;
    fputs("<figure><figcaption>", file);
    write_markup(file, group->title);
    fprintf(file, " <span>%lld %s</span></figcaption>\n", ranks, ranks == 1 ? "rank" : "ranks");
    write_plot(file, group);
    for (size_t i = 0; i < group->count; i = series_end(group, i))
        write_element(file, "p", "", describe_growth(group, i));
    write_table(file, group);
    fputs("</figure>\n", file);
}

static void write_findings(FILE *file, const Results *results, Criteria criteria)
{
    size_t i, judged;
    json_t *item;
    if (results_count_crowded(results) > 0)
        write_element(file, "p", " class=\"bad\"", copy_string(crowded_notice));
    json_array_foreach (results->failures, i, item)
        write_element(file, "p", " class=\"bad\"",
                      format("Failed: %s: %s", get_text(item, "id"), get_text(item, "reason")));

    Comparison broken = gate_guidelines(results, criteria, &judged);
    if (judged > 0) {
        fprintf(file,
                "<details><summary>Guidelines: %zu warnings in %zu comparisons</summary><ul>\n",
                broken.count, judged);
        for (i = 0; i < broken.count; i++)
            write_element(file, "li", "", describe_broken_guideline(&broken.changes[i]));
        fputs("</ul></details>\n", file);
    }
    free(broken.changes);
    if (json_array_size(results->observations) > 0) {
        fputs("<details><summary>Observations</summary><ul>\n", file);
        json_array_foreach (results->observations, i, item)
            write_element(file, "li", "", describe_observation(item));
        fputs("</ul></details>\n", file);
    }
}

static const char *program_of(const Group *group)
{
    return group->figures[0]->program;
}

void write_bench_html(FILE *file, const Results *results, Criteria criteria)
{
    size_t count;
    Group *groups = groups_of(results, &count);
    List programs = {0};
    for (size_t i = 0; i < count; i++)
        if (!list_has(&programs, program_of(&groups[i])))
            list_add(&programs, program_of(&groups[i]));

    fputs(head, file);
    write_element(file, "h1", "", report_library(results->context));
    write_element(file, "p", "", describe_run(results));
    fputs(method, file);
    write_findings(file, results, criteria);
    fputs("<nav>", file);
    for (size_t p = 0; p < programs.count; p++) {
        fprintf(file, "<a href=\"#p%zu\">", p);
        write_markup(file, programs.items[p]);
        fputs("</a>\n", file);
    }
    fputs("</nav>\n", file);
    for (size_t p = 0; p < programs.count; p++) {
        fprintf(file, "<h2 id=\"p%zu\">", p);
        write_markup(file, programs.items[p]);
        fputs("</h2>\n<section>\n", file);
        for (size_t i = 0; i < count; i++)
            if (same(program_of(&groups[i]), programs.items[p]))
                write_group(file, &groups[i]);
        fputs("</section>\n", file);
    }
    fputs("</html>\n", file);
    list_free(&programs);
    groups_free(groups, count);
}
