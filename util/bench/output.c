/* Figures leave a program as lines for people, or with --output as lines of JSON for the driver. */
#include "core.h"

#include <errno.h>

/* `lead` is "{" or ",". */
static void put_text(FILE *file, const char *lead, const char *key, const char *text)
{
    fprintf(file, "%s\"%s\":\"", lead, key);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        fprintf(file, *c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
    fputc('"', file);
}

static void end_line(FILE *file)
{
    if (fputs("}\n", file) >= 0 && fflush(file) == 0)
        return;
    MTEST_FAIL("the benchmark needs its --output", "cannot write the samples: %s", strerror(errno));
    mtest_abort();
}

static void print_figure(const MTestBenchmark *benchmark, const char *title, double *seconds,
                         int samples, double cycles)
{
    Summary summary = summarize(seconds, samples);
    printf("%-58s", title);
    if (benchmark->unit)
        printf(" %8d %-5s", benchmark->size, benchmark->unit);
    else
        printf("%15s", "");
    printf(" %10.4f us (%.4f to %.4f), min %.4f, p95 %.4f", 1e6 * summary.median, 1e6 * summary.low,
           1e6 * summary.high, 1e6 * summary.minimum, 1e6 * summary.tail);
    if (benchmark->bytes > 0 && summary.median > 0)
        printf(", %.1f MB/s", 1e-6 * benchmark->bytes / summary.median);
    if (cycles > 0)
        printf(", %.1f cycles", cycles);
    putchar('\n');
    fflush(stdout);
}

void mtest_put_figure(const MTestBenchmark *benchmark, const char *part, double *seconds,
                      int samples, int repetitions, double cycles)
{
    const BenchSettings *settings = mtest_bench_settings();
    const char *name = settings->case_name, *joint = strstr(name, ": ") ? ", " : ": ";
    FILE *file = settings->output;
    char title[2 * MTEST_NAME_SIZE];
    snprintf(title, sizeof title, "%s%s%s", name, part ? joint : "", part ? part : "");
    if (!file) {
        print_figure(benchmark, title, seconds, samples, cycles);
        return;
    }

    put_text(file, "{", "title", title);
    put_text(file, ",", "case", name);
    if (benchmark->unit) {
        put_text(file, ",", "unit", benchmark->unit);
        fprintf(file, ",\"size\":%d", benchmark->size);
    }
    fprintf(file, ",\"bytes\":%.0f,\"plot_bandwidth\":%s,\"cycles\":%.5g", benchmark->bytes,
            benchmark->plot_bandwidth ? "true" : "false", cycles);
    fprintf(file, ",\"ranks\":%d,\"node_ranks\":%d,\"crowded\":%s,\"iterations\":%lld,\"samples\":",
            MTest_Size(), settings->node_ranks, settings->crowded ? "true" : "false",
            (long long)samples * repetitions * (benchmark->operations ? benchmark->operations : 1));
    /* MPI_Wtime may follow the system clock backwards. */
    for (int i = 0; i < samples; i++)
        fprintf(file, "%c%.6g", i ? ',' : '[', seconds[i] > 0 ? 1e9 * seconds[i] : 0);
    fputc(']', file);
    end_line(file);
}

void MTest_Observe(const char *name, double value, const char *unit)
{
    FILE *file = mtest_bench_settings()->output;
    if (file) {
        put_text(file, "{", "observed", name);
        put_text(file, ",", "unit", unit);
        fprintf(file, ",\"value\":%.6g", value);
        end_line(file);
    } else if (MTest_BenchBudget() > 0 && MTest_Rank() == 0) {
        mtest_print("%-73s %10.4g %s", name, value, unit);
    }
}

void MTest_Guideline(const char *figure, const char *rival)
{
    FILE *file = mtest_bench_settings()->output;
    if (!file)
        return;
    put_text(file, "{", "figure", figure);
    put_text(file, ",", "rival", rival);
    end_line(file);
}
