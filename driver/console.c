#include "console.h"

#include "attempt.h"
#include "escape.h"
#include "path.h"
#include "report.h"

#include <math.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* Of a failure's details; the record has the rest. */
enum { LINES_SHOWN_EACH_END = 30, MAX_LINE_SHOWN = 500 };

static const double redraw_seconds = 0.1;

static bool is_terminal(FILE *file)
{
    const char *term = getenv("TERM");
    return isatty(fileno(file)) && !(term && same(term, "dumb"));
}

static void write_status(FILE *file, Status status)
{
    const char *no_colour = getenv("NO_COLOR");
    bool coloured = is_terminal(file) && !(no_colour && *no_colour);
    const char *colour = status == STATUS_PASS ? "32" : status_is_green(status) ? "33" : "1;31";
    if (coloured)
        fprintf(file, "\033[%sm%-7s\033[0m", colour, status_name(status));
    else
        fprintf(file, "%-7s", status_name(status));
}

void console_begin(Console *console, const Options *options, const json_t *header, size_t total)
{
    char *library = report_library(header), *launcher = report_words(header, "launcher");
    *console = (Console){.options = options,
                         .live = is_terminal(stdout) && !options->verbose && !options->show_dots,
                         .total = total,
                         .started = now()};
    if (total > 0)
        printf("Running %zu %s with %s (%s)\n", total, total == 1 ? "entry" : "entries",
               *launcher ? launcher : "no launcher", library);
    fflush(stdout);
    free(launcher);
    free(library);
}

void console_clear(Console *console)
{
    if (console->progress_shown)
        fputs("\r\033[K", stdout);
    console->progress_shown = false;
    fflush(stdout);
}

void console_launch(Console *console, const char *command)
{
    if (console->options->verbose) {
        char *text = printable(command);
        printf("%s\n", text);
        free(text);
    }
    if (console->options->show_dots)
        putchar('.');
    fflush(stdout);
}

static void write_excerpt(FILE *file, const char *text)
{
    size_t lines = 0;
    for (const char *c = text; (c = strchr(c, '\n')); c++)
        lines++;
    for (size_t line = 0; *text; line++) {
        size_t size = strcspn(text, "\n"), shown = size;
        if (size > MAX_LINE_SHOWN && !starts_with(text, "repeat: "))
            for (shown = MAX_LINE_SHOWN; (text[shown] & 0xC0) == 0x80;)
                shown--;
        if (line < LINES_SHOWN_EACH_END || line + LINES_SHOWN_EACH_END >= lines)
            fprintf(file, "    %.*s%s\n", (int)shown, text, shown < size ? "..." : "");
        else if (line == LINES_SHOWN_EACH_END)
            fprintf(file, "    [... %zu more lines in the record ...]\n",
                    lines - 2 * LINES_SHOWN_EACH_END);
        text += size + (text[size] == '\n');
    }
}

static void write_headline(FILE *file, const json_t *result)
{
    Status status = result_status(result);
    write_status(file, status);
    fprintf(file, " %s", get_text(result, "id"));
    if (get_whole(result, "asked_np"))
        fprintf(file, "  (%lld processes, lowered from %lld)", get_whole(result, "np"),
                get_whole(result, "asked_np"));
    if (*get_text(result, "command"))
        fprintf(file, "  (np %lld, %.2f s)", get_whole(result, "np"), get_real(result, "seconds"));
    if (get_whole(result, "runs") && !get_whole(result, "failed_runs"))
        fprintf(file, "  (failed 0 of %lld runs)", get_whole(result, "runs"));
    if (status != STATUS_PASS || get_whole(result, "leftovers"))
        fprintf(file, "  %s", get_text(result, "reason"));
    fputc('\n', file);
}

static void write_advisories(const json_t *result)
{
    size_t i;
    json_t *advice;
    json_array_foreach (json_object_get(result, "advisories"), i, advice)
        printf("    advisory: %s:%lld: [%s] %s (%s)\n", get_text(advice, "file"),
               get_whole(advice, "line"), get_text(advice, "case"), get_text(advice, "text"),
               get_text(advice, "rule"));
}

void console_result(Console *console, const json_t *result)
{
    const Options *options = console->options;
    Status status = result_status(result);
    bool green = status_is_green(status), bench = json_is_true(json_object_get(result, "bench"));
    bool advised = json_object_get(result, "advisories") != NULL;
    bool routine = status == STATUS_PASS && !bench && !advised && !get_whole(result, "leftovers") &&
                   !get_whole(result, "runs");
    console->done++;
    console->failed += !green;
    if ((console->live && routine) || (options->show_dots && green && !bench && !options->verbose))
        return;

    console_clear(console);
    write_headline(green ? stdout : stderr, result);
    if (!green) {
        char *details = report_details(result);
        write_excerpt(stderr, details);
        free(details);
    } else if (bench || options->verbose) {
        fputs(get_text(result, "output"), stdout);
    }
    write_advisories(result);
    fflush(stdout);
}

double console_progress(Console *console, int running, double share_done)
{
    if (!console->live)
        return INFINITY;
    if (console->progress_shown && now() < console->last_drawn + redraw_seconds)
        return console->last_drawn + redraw_seconds;

    struct winsize window = {0};
    Text line = {0};
    text_printf(&line, "[%zu/%zu] %zu ok, %zu failed, %d running", console->done, console->total,
                console->done - console->failed, console->failed, running);
    if (share_done > 0) {
        long left = lround((now() - console->started) * (1 - share_done) / share_done);
        text_printf(&line, ", about %ld:%02ld left", left / 60, left % 60);
    }
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
    printf("\r%.*s\033[K", window.ws_col ? window.ws_col - 1 : 79, line.data);
    fflush(stdout);
    text_free(&line);
    console->progress_shown = true;
    console->last_drawn = now();
    return console->last_drawn + 1;
}

static void print_path(const char *label, const char *path)
{
    if (!path || !*path)
        return;
    char *absolute = path_absolute(path);
    printf("%s %s\n", label, absolute);
    free(absolute);
}

void console_summary(const Options *options, const Record *record, const char *record_path,
                     double seconds)
{
    const size_t *totals = record->totals;
    size_t failures = count_failures(record), not_run = totals[STATUS_NOT_RUN];
    size_t passed = totals[STATUS_PASS] + totals[STATUS_UNEXPECTED_PASS];
    Text counts = {0};
    for (Status status = 0; status < STATUS_COUNT; status++) {
        if (totals[status] == 0)
            continue;
        text_separate(&counts, ", ");
        text_printf(&counts, "%zu %s", totals[status], status_name(status));
    }
    if (record->count > 0)
        printf("%zu %s: %s\n", record->count, record->count == 1 ? "entry" : "entries",
               counts.data);
    text_free(&counts);

    if (failures + not_run > 0)
        printf("%zu tests failed out of %zu", failures, failures + passed + totals[STATUS_KNOWN]);
    else if (passed > 0)
        printf(" All %zu tests passed!", passed);
    else if (totals[STATUS_KNOWN] > 0)
        printf("Only expected failures");
    else
        printf("No tests ran: %s", record->count ? "all were skipped" : "the list is empty");
    printf(" (total runtime: %ld min %ld sec)\n", (long)seconds / 60, (long)seconds % 60);
    if (not_run > 0)
        printf("%zu tests were not run\n", not_run);
    if (failures + not_run > 0)
        print_path("Details in", options->reports[REPORT_XML]);
    print_path("TAP formatted results in", options->reports[REPORT_TAP]);
    print_path("JUNIT formatted results in", options->reports[REPORT_JUNIT]);
    print_path("Web page in", options->reports[REPORT_HTML]);
    print_path("Run record in", record_path);
}
