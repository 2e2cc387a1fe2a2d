/* Which differences between figures are real and large enough. The unit of evidence is a launch. */
#ifndef GATE_H
#define GATE_H

#include "figures.h"
#include "options.h"
#include "rank_tests.h"

typedef struct {
    double threshold; /* a fraction */
    double alpha;
} Criteria;

/* Prints what is wrong and returns false. */
bool criteria_from(const BenchOptions *options, Criteria *criteria);

typedef struct {
    const Figure *before, *after;
    double before_median, after_median, ratio;
    Tails tails;
    size_t launches;
} Change;

typedef struct {
    Change *changes; /* those that were tested; their p-values are adjusted for their number */
    size_t count;
    size_t common, crowded, only_before, only_after;
    bool interleaved, too_few_launches;
} Comparison;

Comparison gate_compare(const Results *before, const Results *after, Criteria criteria);
bool is_slower(const Change *change, Criteria criteria);
bool is_faster(const Change *change, Criteria criteria);

/* Whether the first `rounds` of an interleaved run call for a second look at the figure. */
bool gate_suspects(const Figure *before, const Figure *after, long long rounds, Criteria criteria);

/* The guidelines that do not hold, each with the rival as `before`. `judged` counts all. */
Comparison gate_guidelines(const Results *results, Criteria criteria, size_t *judged);

#endif
