/* One-sided tests that presume no distribution. They are exact for small samples, ties included,
 * and use the normal approximation for large ones. */
#ifndef RANK_TESTS_H
#define RANK_TESTS_H

#include "base.h"

typedef struct {
    double above, below; /* the p-values for "larger" and for "smaller" */
    double least;        /* the smallest that samples of this size can give */
} Tails;

/* Wilcoxon, Mann and Whitney: does `second` lie above `first`, or below? */
Tails rank_sum_test(const double *first, size_t first_count, const double *second,
                    size_t second_count);
/* Wilcoxon: do the differences lie above 0, or below? */
Tails signed_rank_test(const double *differences, size_t count);

/* Holm: raises p-values so that rejecting those up to alpha risks any false rejection with at most
 * alpha, however the tests depend on each other. */
void adjust_for_many(double *p_values, size_t count);

#endif
