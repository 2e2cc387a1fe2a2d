/* What the benchmarks and the driver must do alike. Plain C, with neither MPI nor libm. */
#ifndef MTEST_BENCH_PLAIN_H
#define MTEST_BENCH_PLAIN_H

#include <stdbool.h>
#include <stdlib.h>

typedef struct {
    /* `low` and `high` bound the true median with 95% confidence, whatever the distribution. Fewer
     * than 6 values cannot do that, and give their range. */
    double median, low, high;
    double minimum, tail; /* the tail is the 95th percentile, by nearest rank */
} Summary;

static inline int ascending_values(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* How many values lie below the interval: the most that leave at most 2.5% of the binomial
 * distribution. Its terms are taken relative to the middle one, so that none overflows. */
static inline size_t values_below_interval(size_t count)
{
    double half = count % 2 ? 0 : -0.5, term = 1;
    for (size_t k = count / 2 + 1; k-- > 0;) {
        half += term;
        term *= (double)k / (double)(count - k + 1);
    }
    double up_to_k = count % 2 ? half : half + 0.5;
    size_t k = count / 2;
    for (term = 1; k > 0 && up_to_k > 0.05 * half; k--) {
        up_to_k -= term;
        term *= (double)k / (double)(count - k + 1);
    }
    return k;
}

/* Sorts the values, of which there is at least one. */
static inline Summary summarize(double *values, size_t count)
{
    size_t below = values_below_interval(count);
    qsort(values, count, sizeof *values, ascending_values);
    return (Summary){.median = (values[(count - 1) / 2] + values[count / 2]) / 2,
                     .low = values[below],
                     .high = values[count - 1 - below],
                     .minimum = values[0],
                     .tail = values[(95 * count + 99) / 100 - 1]};
}

enum { MOST_SIZES = 64, LARGEST_SIZE = 1 << 28, MOST_BUDGET_SECONDS = 3600 };
#define SIZES_WANTED "up to 64 rising sizes of at most 256M, such as 8,1K,4M or 1-64K"

typedef struct {
    int count, values[MOST_SIZES];
} Sizes;

/* -1 if there is none. */
static inline long read_size(const char **text)
{
    char *end;
    if (**text < '0' || **text > '9')
        return -1;
    long value = strtol(*text, &end, 10), unit = *end == 'K' ? 1 << 10 : *end == 'M' ? 1 << 20 : 1;
    *text = end + (unit > 1);
    return value <= LARGEST_SIZE / unit ? value * unit : -1;
}

/* A range doubles from its first size. */
static inline bool parse_sizes(const char *text, Sizes *sizes)
{
    for (sizes->count = 0;; text++) {
        long size = read_size(&text), last = size;
        if (*text == '-') {
            text++;
            last = read_size(&text);
        }
        if (size < 0 || last < size || (sizes->count && size <= sizes->values[sizes->count - 1]))
            return false;
        for (; size <= last; size = size ? 2 * size : 1) {
            if (sizes->count == MOST_SIZES)
                return false;
            sizes->values[sizes->count++] = (int)size;
        }
        if (*text != ',')
            return *text == '\0';
    }
}

#endif
