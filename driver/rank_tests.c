#include "rank_tests.h"

#include <math.h>

enum { MOST_EXACT_SUM = 40, MOST_EXACT_SIGNED = 60 };

typedef struct {
    double value;
    size_t number, rank; /* the rank is doubled, so that those of ties are whole too */
} Item;

static int by_value(const void *left, const void *right)
{
    double a = ((const Item *)left)->value, b = ((const Item *)right)->value;
    return (a > b) - (a < b);
}

static void rank_items(Item *items, size_t count)
{
    qsort(items, count, sizeof *items, by_value);
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (end++; end < count && items[end].value == items[first].value;)
            end++;
        for (size_t i = first; i < end; i++)
            items[i].rank = first + 1 + end;
    }
}

/* `ways[s]` counts the arrangements with the sum s. */
static Tails exact_tails(const double *ways, size_t width, size_t sum)
{
    double all = 0, above = 0, below = 0;
    for (size_t s = 0; s < width; s++) {
        all += ways[s];
        above += s >= sum ? ways[s] : 0;
        below += s <= sum ? ways[s] : 0;
    }
    return (Tails){above / all, below / all, 0};
}

/* With a correction for continuity of half a rank. */
static Tails normal_tails(double excess, double variance)
{
    if (variance <= 0)
        return (Tails){1, 1, 0};
    double scale = sqrt(2 * variance);
    return (Tails){erfc((excess - 1) / scale) / 2, erfc((-excess - 1) / scale) / 2, 0};
}

static Tails exact_rank_sum(const Item *items, size_t count, size_t chosen, size_t sum)
{
    size_t width = count * (count + 1) + 1, reach = 0;
    double *ways = zeroed((chosen + 1) * width, sizeof *ways);
    ways[0] = 1;
    for (size_t i = 0; i < count; reach += items[i++].rank)
        for (size_t k = i < chosen ? i + 1 : chosen; k > 0; k--)
            for (size_t s = 0; s <= reach; s++)
                ways[k * width + s + items[i].rank] += ways[(k - 1) * width + s];
    Tails tails = exact_tails(ways + chosen * width, width, sum);
    free(ways);
    return tails;
}

Tails rank_sum_test(const double *first, size_t first_count, const double *second,
                    size_t second_count)
{
    size_t count = first_count + second_count, sum = 0;
    double n = (double)count, spread = 0;
    Item *items = zeroed(count, sizeof *items);
    for (size_t i = 0; i < count; i++)
        items[i] = (Item){i < first_count ? first[i] : second[i - first_count], i, 0};
    rank_items(items, count);
    for (size_t i = 0; i < count; i++) {
        sum += items[i].number >= first_count ? items[i].rank : 0;
        spread += pow((double)items[i].rank - (n + 1), 2);
    }
    Tails tails = count <= MOST_EXACT_SUM
                      ? exact_rank_sum(items, count, second_count, sum)
                      : normal_tails((double)sum - (double)second_count * (n + 1),
                                     spread * (double)(first_count * second_count) / (n * (n - 1)));
    tails.least = 1;
    for (size_t k = 1; k <= second_count; k++)
        tails.least *= (double)k / (double)(first_count + k);
    free(items);
    return tails;
}

static Tails exact_signed_rank(const Item *items, size_t count, size_t sum)
{
    size_t width = count * (count + 1) + 1;
    double *ways = zeroed(width, sizeof *ways);
    ways[0] = 1;
    for (size_t i = 0; i < count; i++)
        for (size_t s = width; s-- > items[i].rank;)
            ways[s] += ways[s - items[i].rank];
    Tails tails = exact_tails(ways, width, sum);
    free(ways);
    return tails;
}

Tails signed_rank_test(const double *differences, size_t count)
{
    Item *items = zeroed(count, sizeof *items);
    size_t used = 0, sum = 0;
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        if (differences[i] != 0)
            items[used++] = (Item){fabs(differences[i]), i, 0};
    rank_items(items, used);
    for (size_t i = 0; i < used; i++) {
        sum += differences[items[i].number] > 0 ? items[i].rank : 0;
        squares += pow((double)items[i].rank, 2);
    }
    Tails tails = used <= MOST_EXACT_SIGNED
                      ? exact_signed_rank(items, used, sum)
                      : normal_tails((double)sum - (double)(used * (used + 1)) / 2, squares / 4);
    tails.least = pow(0.5, (double)count);
    free(items);
    return tails;
}

void adjust_for_many(double *p_values, size_t count)
{
    Item *items = zeroed(count, sizeof *items);
    double highest = 0;
    for (size_t i = 0; i < count; i++)
        items[i] = (Item){p_values[i], i, 0};
    qsort(items, count, sizeof *items, by_value);
    for (size_t i = 0; i < count; i++) {
        highest = fmax(highest, fmin(1, items[i].value * (double)(count - i)));
        p_values[items[i].number] = highest;
    }
    free(items);
}
