/* One group of figures as SVG, on logarithmic axes. */
#include "bench_report.h"

#include "escape.h"

#include <math.h>

enum { WIDTH = 440, HEIGHT = 250, LEFT = 62, RIGHT = 432, TOP = 10, BOTTOM = 214 };
enum { INSET = 22, LABEL_ROOM = 34, MOST_GRID_LINES = 7 };

/* Okabe and Ito's colours, which the colour-blind can tell apart; the marks differ as well. */
static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#e69f00", "#000000", "#56b4e9"};
static const char *const marks[] = {"m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0", "m-3-3h6v6h-6z",
                                    "m0-4l4 7h-8z", "m0-4l4 4l-4 4l-4-4z"};
/* Also keeps a time of 0 on the axis. */
static const double least_value = 1e-3, greatest_value = 1e18;

typedef struct {
    double least, most; /* logarithms */
} Axis;

typedef struct {
    FILE *file;
    const Group *group;
    bool bandwidth, sized;
    Axis x, y;
    size_t series;
} Plot;

static double height_of(const Plot *plot, const Figure *figure, double time)
{
    double value = plot->bandwidth ? 1000 * figure->bytes / fmax(time, least_value) : time;
    return log10(fmin(fmax(value, least_value), greatest_value));
}

static double breadth_of(const Figure *figure)
{
    return log2(fmax((double)figure->size, 0.5));
}

static void include(Axis *axis, double value)
{
    *axis = (Axis){fmin(axis->least, value), fmax(axis->most, value)};
}

static double scaled(Axis axis, double value, double from, double to)
{
    double span = axis.most - axis.least;
    return from + (to - from) * (span > 0 ? (value - axis.least) / span : 0.5);
}

static double x_of(const Plot *plot, const Figure *figure)
{
    return scaled(plot->x, breadth_of(figure), LEFT + INSET, RIGHT - INSET);
}

static double y_of(const Plot *plot, const Figure *figure, double time)
{
    return scaled(plot->y, height_of(plot, figure, time), BOTTOM, TOP);
}

/* Without a size on the axis, each series has a column. With one, they stand a little apart, so
 * that no bar hides another. */
static double place_of(const Plot *plot, const Figure *figure, size_t series)
{
    double share = ((double)series + 0.5) / (double)plot->series;
    return plot->sized ? x_of(plot, figure) + (share - 0.5) * fmin(3 * (double)plot->series, 18)
                       : LEFT + share * (RIGHT - LEFT);
}

static void write_grid_line(const Plot *plot, double value)
{
    static const char *const times[] = {"ns", "us", "ms", "s"}, *const rates[] = {"MB/s", "GB/s"};
    double y = scaled(plot->y, log10(value), BOTTOM, TOP);
    size_t unit = 0;
    if (y < TOP || y > BOTTOM)
        return;
    for (; value > 999 && unit + 1 < (plot->bandwidth ? COUNT(rates) : COUNT(times)); unit++)
        value /= 1000;
    fprintf(plot->file,
            "<path d=\"M%d %.1fH%d\" stroke=\"#e4e4e4\"/>"
            "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%.3g %s</text>\n",
            LEFT, y, RIGHT, LEFT - 5, y + 4, value, (plot->bandwidth ? rates : times)[unit]);
}

static void write_axes(const Plot *plot)
{
    /* A wider range takes fewer of these in each decade. */
    static const double steps[] = {1, 2, 5, 1.5, 3, 4, 7};
    double decades = plot->y.most - plot->y.least, last = -INFINITY;
    size_t used = decades < 1.1 ? COUNT(steps) : decades < 2.6 ? 3 : 1;
    for (int decade = (int)floor(plot->y.least); decade <= plot->y.most;
         decade += 1 + (int)decades / MOST_GRID_LINES)
        for (size_t i = 0; i < used; i++)
            write_grid_line(plot, steps[i] * pow(10, decade));
    fprintf(plot->file, "<path d=\"M%d %dV%dH%d\" fill=\"none\" stroke=\"#888\"/>\n", LEFT, TOP,
            BOTTOM, RIGHT);
    for (size_t i = 0; plot->sized && i < series_end(plot->group, 0); i++) {
        const Figure *figure = plot->group->figures[i];
        double x = x_of(plot, figure);
        if (x < last + LABEL_ROOM)
            continue;
        last = x;
        fprintf(plot->file,
                "<path d=\"M%.1f %dv4\" stroke=\"#888\"/>"
                "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s</text>\n",
                x, BOTTOM, x, BOTTOM + 16, size_word(figure->size).text);
    }
    fprintf(plot->file, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">", (LEFT + RIGHT) / 2,
            HEIGHT - 5);
    write_markup(plot->file, plot->group->figures[0]->unit);
    fputs("</text>\n", plot->file);
}

static void write_series(const Plot *plot, size_t first, size_t series)
{
    FILE *file = plot->file;
    const char *colour = colours[series % COUNT(colours)];
    double last_x = 0, last_y = 0;
    fprintf(file, "<g stroke=\"%s\" fill=\"%s\">\n", colour, colour);
    for (size_t i = first, end = series_end(plot->group, first); i < end; i++) {
        const Figure *figure = plot->group->figures[i];
        Summary summary = figure_summary(figure);
        double x = place_of(plot, figure, series), y = y_of(plot, figure, summary.median);
        if (i > first)
            fprintf(file, "<path d=\"M%.1f %.1fL%.1f %.1f\"/>", last_x, last_y, x, y);
        fprintf(file, "<path d=\"M%.1f %.1fh6m-3 0V%.1fm-3 0h6\" fill=\"none\"/>", x - 3,
                y_of(plot, figure, summary.low), y_of(plot, figure, summary.high));
        fprintf(file, "<path d=\"M%.1f %.1f%s\" stroke=\"none\"><title>", x, y,
                marks[series % COUNT(marks)]);
        write_markup(file, figure->name);
        fprintf(file, ": %s</title></path>\n", time_word(summary.median).text);
        if (!plot->sized)
            fprintf(file, "<text x=\"%.1f\" y=\"%.1f\" stroke=\"none\">%s</text>\n", x + 8, y + 4,
                    time_word(summary.median).text);
        last_x = x;
        last_y = y;
    }
    fputs("</g>\n", file);
}

static void write_key(FILE *file, const Group *group)
{
    fputs("<div class=\"key\">", file);
    for (size_t i = 0, series = 0; i < group->count; i = series_end(group, i), series++) {
        fprintf(file,
                "<span><svg width=\"14\" height=\"10\" viewBox=\"-4 -4 11 8\">"
                "<path d=\"M0 0%s\" fill=\"%s\"/></svg>",
                marks[series % COUNT(marks)], colours[series % COUNT(colours)]);
        write_markup(file, series_label(group->figures[i]));
        fputs("</span>\n", file);
    }
    fputs("</div>\n", file);
}

void write_plot(FILE *file, const Group *group)
{
    Plot plot = {file,
                 group,
                 true,
                 *group->figures[0]->unit != '\0',
                 .x = {INFINITY, -INFINITY},
                 .y = {INFINITY, -INFINITY}};
    for (size_t i = 0; i < group->count; i++)
        plot.bandwidth &= group->figures[i]->plot_bandwidth && group->figures[i]->bytes > 0;
    for (size_t i = 0; i < group->count; i++) {
        const Figure *figure = group->figures[i];
        Summary summary = figure_summary(figure);
        include(&plot.x, breadth_of(figure));
        include(&plot.y, height_of(&plot, figure, summary.low));
        include(&plot.y, height_of(&plot, figure, summary.high));
        plot.series += series_end(group, i) == i + 1;
    }
    /* At least a factor of 3, so that noise does not look like a trend. */
    double margin =
        fmax(0.06 * (plot.y.most - plot.y.least), (0.5 - plot.y.most + plot.y.least) / 2);
    plot.y = (Axis){plot.y.least - margin, plot.y.most + margin};

    fprintf(file, "<svg class=\"plot\" viewBox=\"0 0 %d %d\" role=\"img\">\n", WIDTH, HEIGHT);
    write_axes(&plot);
    for (size_t i = 0, series = 0; i < group->count; i = series_end(group, i))
        write_series(&plot, i, series++);
    fputs("</svg>\n", file);
    write_key(file, group);
}
