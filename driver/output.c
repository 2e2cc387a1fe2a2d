#include "output.h"

#include "escape.h"

#include <ctype.h>
#include <limits.h>

/* Launchers explain themselves briefly, so in a flood only so many lines are searched for that. */
enum { MAX_LINE = 8192, MAX_QUOTED = 200, MAX_STRAYS_SEARCHED = 100000 };

static void keep_first(char **kept, const char *line)
{
    if (!*kept)
        *kept = format("%.*s%s", MAX_QUOTED, line, strlen(line) > MAX_QUOTED ? "..." : "");
}

static bool reports_errors(const char *line)
{
    for (; (line = strstr(line, "Found ")); line++) {
        char *end;
        if (strtol(line + 6, &end, 10) != 0 && starts_with(end, " errors"))
            return true;
    }
    return false;
}

static bool is_warning(const char *line)
{
    static const char aborted[] = "application called MPI_Abort";
    return starts_with(line, "MPICH: ") || starts_with(line, "WARNING: ") ||
           starts_with(line, aborted) || (starts_with(line, "Abort") && strstr(line, aborted));
}

/* The lines that MPICH's driver ignores under any launcher. */
static bool is_always_ignored(const char *line)
{
    return same(line, "Test Passed") || strstr(line, "FORTRAN STOP") ||
           ends_with(line, "requesting checkpoint") || ends_with(line, "checkpoint completed") ||
           (starts_with(line, "srun: error: ") &&
            strstr(line, ": signal: Communication connection failure")) ||
           strstr(line, "psm3_sockets_tcp_recvhdrq_progress: First PKT received is not PSM pkt");
}

static void look_for_trouble(Output *output, const char *line)
{
    const Signs *signs = output->signs;
    if (!signs || output->strays > MAX_STRAYS_SEARCHED)
        return;
    if (list_matches(&signs->crash, line))
        keep_first(&output->crash, line);
    if (list_matches(&signs->timeout, line))
        keep_first(&output->timeout, line);
    if (list_matches(&signs->lost, line))
        keep_first(&output->lost, line);
    if (list_matches(&signs->launch_error, line))
        keep_first(&output->launch_error, line);
}

/* `whole` is false if part of the line is missing or hidden behind a NUL byte. */
static void classify(Output *output, char *raw, bool whole)
{
    if (output->cases && starts_with(raw, START_MARK)) {
        output->ranks_started++;
        output->has_step |= parse_whole(trim(raw + strlen(START_MARK)), 0, INT_MAX, &output->step);
        return;
    }
    if (output->cases && whole && cases_event(output->cases, raw))
        return;
    bool indented = isspace((unsigned char)*raw);
    const char *line = trim(raw);
    bool fused = output->fused_verdict && same(line, output->fused_verdict);

    if (whole && (same(line, "No Errors") || same(line, "No errors") || fused)) {
        output->verdicts++;
    } else if (whole && (same(line, "Test Skipped") || starts_with(line, "Test Skipped: "))) {
        output->skips++;
        if (strchr(line, ':'))
            keep_first(&output->skip_reason, strchr(line, ':') + 2);
    } else if (reports_errors(line)) {
        keep_first(&output->found_errors, line);
    } else if ((output->harmless && list_matches(output->harmless, line)) ||
               (output->signs && list_matches(&output->signs->harmless, line))) {
        return;
    } else if (!indented && is_warning(line)) {
        output->warnings++;
        keep_first(&output->first_warning, line);
    } else if (!is_always_ignored(line)) {
        output->strays++;
        keep_first(&output->first_stray, *line ? line : whole ? "an empty line" : "a NUL byte");
        look_for_trouble(output, line);
    }
}

static void end_line(Output *output)
{
    Text *line = &output->line;
    classify(output, line->data, !output->line_cut && strlen(line->data) == line->size);
    text_clear(line);
    output->line_cut = false;
}

static void keep(Output *output, const char *bytes, size_t size)
{
    Text *tail = &output->tail;
    size_t room = OUTPUT_KEPT_EACH_END - output->head.size, to_head = size < room ? size : room;
    output->bytes += (long long)size;
    text_add(&output->head, bytes, to_head);
    if (to_head == size)
        return;
    text_add(tail, bytes + to_head, size - to_head);
    if (tail->size > OUTPUT_KEPT_EACH_END) {
        memmove(tail->data, tail->data + tail->size - OUTPUT_KEPT_EACH_END, OUTPUT_KEPT_EACH_END);
        tail->size = OUTPUT_KEPT_EACH_END;
    }
}

static bool may_be_event(const Output *output, bool complete)
{
    size_t size = strlen(EVENT_PREFIX);
    if (!complete && output->line.size < size)
        size = output->line.size;
    return output->cases && !output->line_cut &&
           strncmp(output->line.data, EVENT_PREFIX, size) == 0;
}

/* Ranks on other nodes send their events as output, where they would crowd out the test's own. */
void output_feed(Output *output, const char *bytes, size_t size)
{
    const char *unkept = bytes, *end = bytes + size;
    while (bytes < end) {
        const char *newline = memchr(bytes, '\n', (size_t)(end - bytes));
        size_t length = (size_t)((newline ? newline : end) - bytes);
        size_t earlier = output->line.size, room = MAX_LINE - earlier;
        output->line_cut |= length > room;
        text_add(&output->line, bytes, length < room ? length : room);
        bool held = may_be_event(output, newline != NULL);
        if (held) {
            keep(output, unkept, (size_t)(bytes - unkept));
            unkept = newline ? newline + 1 : end;
        } else if (output->line_held) {
            keep(output, output->line.data, earlier);
        }
        output->line_held = held && !newline;
        if (!newline)
            break;
        end_line(output);
        bytes = newline + 1;
    }
    keep(output, unkept, (size_t)(end - unkept));
}

void output_finish(Output *output)
{
    if (output->line_held)
        keep(output, output->line.data, output->line.size);
    if (output->line.size > 0)
        end_line(output);
}

long long output_dropped(const Output *output)
{
    return output->bytes - (long long)(output->head.size + output->tail.size);
}

void output_put(const Output *output, Text *text)
{
    Text kept = {0};
    text_add(&kept, output->head.data, output->head.size);
    if (output_dropped(output) > 0)
        text_printf(&kept, "\n[... %lld bytes dropped ...]\n", output_dropped(output));
    text_add(&kept, output->tail.data, output->tail.size);
    if (kept.size > 0 && kept.data[kept.size - 1] != '\n')
        text_put(&kept, "\n");
    put_printable(text, kept.data, kept.size);
    text_free(&kept);
}

void output_free(Output *output)
{
    char *lines[] = {output->found_errors, output->first_stray, output->first_warning,
                     output->skip_reason,  output->crash,       output->timeout,
                     output->launch_error, output->lost};
    for (size_t i = 0; i < COUNT(lines); i++)
        free(lines[i]);
    text_free(&output->head);
    text_free(&output->tail);
    text_free(&output->line);
    *output = (Output){0};
}
