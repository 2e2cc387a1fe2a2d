#include "gate.h"

#include <limits.h>
#include <math.h>

static const double usual_threshold_percent = 10, usual_alpha = 0.05;
/* Warnings and first looks are not adjusted for their number. */
static const double guideline_alpha = 0.01, suspect_slower_alpha = 0.3, suspect_faster_alpha = 0.02;
/* A coarse clock gives times of 0. */
static const double shortest_time = 1e-3;
enum { FEWEST_FOR_FIRST_LOOK = 3 };

bool criteria_from(const BenchOptions *options, Criteria *criteria)
{
    criteria->threshold = (options->threshold ? options->threshold : usual_threshold_percent) / 100;
    criteria->alpha = options->alpha ? options->alpha : usual_alpha;
    return criteria->alpha < 1 || complain("--alpha %g: expected a number below 1", options->alpha);
}

static double time_of(const Launch *launch)
{
    return fmax(launch->median, shortest_time);
}

static Change compare_apart(const Figure *before, const Figure *after)
{
    double *first = zeroed(before->count + after->count, sizeof *first);
    double *second = first + before->count;
    for (size_t i = 0; i < before->count; i++)
        first[i] = time_of(&before->launches[i]);
    for (size_t i = 0; i < after->count; i++)
        second[i] = time_of(&after->launches[i]);
    Change change = {before,
                     after,
                     summarize(first, before->count).median,
                     summarize(second, after->count).median,
                     .tails = rank_sum_test(first, before->count, second, after->count),
                     .launches = before->count < after->count ? before->count : after->count};
    change.ratio = change.after_median / change.before_median;
    free(first);
    return change;
}

/* Launches of one round met the same machine, so each pair gives one ratio. */
static Change compare_in_pairs(const Figure *before, const Figure *after, long long from_round,
                               long long end_round)
{
    double *first = zeroed(3 * before->count, sizeof *first);
    double *second = first + before->count, *logs = second + before->count;
    size_t pairs = 0;
    for (size_t b = 0, a = 0; b < before->count; b++) {
        long long round = before->launches[b].round;
        while (a + 1 < after->count && after->launches[a].round < round)
            a++;
        if (after->launches[a].round != round || round < from_round || round >= end_round)
            continue;
        first[pairs] = time_of(&before->launches[b]);
        second[pairs] = time_of(&after->launches[a]);
        logs[pairs] = log(second[pairs] / first[pairs]);
        pairs++;
    }
    Change change = {before, after, .ratio = 1, signed_rank_test(logs, pairs), pairs};
    if (pairs > 0) {
        change.before_median = summarize(first, pairs).median;
        change.after_median = summarize(second, pairs).median;
        change.ratio = exp(summarize(logs, pairs).median);
    }
    free(first);
    return change;
}

bool is_slower(const Change *change, Criteria criteria)
{
    return change->tails.above <= criteria.alpha && change->ratio >= 1 + criteria.threshold;
}

bool is_faster(const Change *change, Criteria criteria)
{
    return change->tails.below <= criteria.alpha && 1 / change->ratio >= 1 + criteria.threshold;
}

/* Generous with what may be slower, since what it passes over is never tested. */
bool gate_suspects(const Figure *before, const Figure *after, long long rounds, Criteria criteria)
{
    Change change = compare_in_pairs(before, after, 0, rounds);
    return change.launches < FEWEST_FOR_FIRST_LOOK ||
           is_slower(&change, (Criteria){criteria.threshold / 2, suspect_slower_alpha}) ||
           is_faster(&change, (Criteria){criteria.threshold, suspect_faster_alpha});
}

static void add_change(Comparison *comparison, Change change)
{
    comparison->changes = grown(comparison->changes, comparison->count, sizeof change);
    comparison->changes[comparison->count++] = change;
}

static void adjust(Comparison *comparison, Criteria criteria)
{
    size_t count = comparison->count;
    double *above = zeroed(2 * count, sizeof *above), *below = above + count;
    for (size_t i = 0; i < count; i++) {
        above[i] = comparison->changes[i].tails.above;
        below[i] = comparison->changes[i].tails.below;
    }
    adjust_for_many(above, count);
    adjust_for_many(below, count);
    for (size_t i = 0; i < count; i++) {
        Tails *tails = &comparison->changes[i].tails;
        *tails = (Tails){above[i], below[i], tails->least * (double)count};
        comparison->too_few_launches |= tails->least > criteria.alpha;
    }
    free(above);
}

/* An interleaved run measures its suspects anew. Only these fresh launches are tested, so having
 * chosen them biases nothing, and there are few tests to adjust for. */
Comparison gate_compare(const Results *before, const Results *after, Criteria criteria)
{
    const char *pairing = get_text(after->context, "pairing");
    long long rounds = get_whole(after->context, "launches");
    Comparison comparison = {.interleaved =
                                 *pairing && same(pairing, get_text(before->context, "pairing"))};
    for (size_t i = 0; i < after->count; i++) {
        const Figure *new = &after->figures[i], *old = results_find(before, new->name);
        if (!old)
            continue;
        comparison.common++;
        if (old->crowded || new->crowded)
            comparison.crowded++;
        else if (!comparison.interleaved)
            add_change(&comparison, compare_apart(old, new));
        else if (gate_suspects(old, new, rounds, criteria))
            add_change(&comparison, compare_in_pairs(old, new, rounds, LLONG_MAX));
    }
    comparison.only_before = before->count - comparison.common;
    comparison.only_after = after->count - comparison.common;
    adjust(&comparison, criteria);
    return comparison;
}

Comparison gate_guidelines(const Results *results, Criteria criteria, size_t *judged)
{
    Comparison broken = {0};
    size_t number;
    json_t *guideline;
    *judged = 0;
    json_array_foreach (results->guidelines, number, guideline) {
        const char *title = get_text(guideline, "figure"),
                   *program = get_text(guideline, "program");
        for (size_t i = 0; i < results->count; i++) {
            const Figure *figure = &results->figures[i], *rival;
            if (figure->crowded || !same(figure->title, title) || !same(figure->program, program) ||
                !(rival = results_find_like(results, figure, get_text(guideline, "rival"))))
                continue;
            Change change = compare_in_pairs(rival, figure, 0, LLONG_MAX);
            *judged += change.tails.least <= guideline_alpha;
            if (is_slower(&change, (Criteria){criteria.threshold, guideline_alpha}))
                add_change(&broken, change);
        }
    }
    return broken;
}
