/* Each selection of steps gets a launch of its own. So a crash or a hang shrinks like a wrong
 * result, and what is left fails without help from an earlier trial. */
#include "repro_shrink.h"

#include "launch.h"
#include "repro_recipe.h"

#include <math.h>

enum { SHRINK_SECONDS = 120, LEAST_TRIAL_SECONDS = 3, MAX_STEPS = 1000000 };

typedef struct {
    const Workshop *shop;
    long program;
    size_t *steps, count;
    double limit, deadline;
    Trial trial;
} Search;

/* Without the steps from `from` up to `to`. */
static char *selection(const Search *search, size_t from, size_t to)
{
    Text text = {0};
    text_printf(&text, "%ld:", search->program);
    for (size_t i = 0; i < search->count; i++)
        if (i < from || i >= to)
            text_printf(&text, " %zu", search->steps[i]);
    return text.data;
}

/* Takes `steps`. */
static bool fails_with(Search *search, char *steps)
{
    List env = {0};
    list_take(&env, format("MPITEST_STEPS=%s", steps));
    trial_run(search->shop, (Manner){possible_aids(search->shop->setup), search->limit, &env, NULL},
              &search->trial);
    list_free(&env);
    free(steps);
    return search->trial.fails_alike;
}

/* Tries to drop each run of `span` steps. Returns whether any could go. */
static bool drop_runs(Search *search, size_t span, List *described)
{
    const size_t before = search->count;
    for (size_t at = 0; at < search->count && now() < search->deadline && !interruption();) {
        size_t end = at + span < search->count ? at + span : search->count;
        if (!fails_with(search, selection(search, at, end))) {
            at = end;
            continue;
        }
        memmove(search->steps + at, search->steps + end, (search->count - end) * sizeof(size_t));
        search->count -= end - at;
        list_free(described);
        for (size_t i = 1; i < search->trial.notes.count; i++)
            list_add(described, search->trial.notes.items[i]);
    }
    return search->count < before;
}

/* The last program to be announced is the one that failed. */
static bool find_program(Search *search)
{
    const List *notes = &search->trial.notes;
    char *rest;
    if (!fails_with(search, copy_string("")) || notes->count == 0 ||
        !starts_with(notes->items[notes->count - 1], "program "))
        return false;
    search->program = strtol(notes->items[notes->count - 1] + strlen("program "), &rest, 10);
    search->count = starts_with(rest, " of ") ? strtoul(rest + strlen(" of "), NULL, 10) : 0;
    if (search->count == 0 || search->count > MAX_STEPS)
        return false;
    search->steps = zeroed(search->count, sizeof *search->steps);
    for (size_t i = 0; i < search->count; i++)
        search->steps[i] = i;
    return fails_with(search, selection(search, 0, 0));
}

char *shrink_steps(const Workshop *shop, List *described)
{
    const double factor = fmax(1, shop->setup->options.time_factor);
    char *source = make_source(shop, (Variant){.steps = "getenv(\"MPITEST_STEPS\")"}), *kept = NULL;
    Search search = {.shop = shop};
    if (source && trial_build(shop, source, NULL, &search.trial) && find_program(&search)) {
        bool hangs = shop->failure.outcomes == OUTCOME_HANG;
        search.limit = factor * LEAST_TRIAL_SECONDS + (hangs ? 0 : 4 * search.trial.seconds);
        search.deadline = now() + factor * SHRINK_SECONDS;
        printf("Shrinking a generated program of %zu steps\n", search.count);
        fflush(stdout);
        for (size_t span = search.count / 2; span > 1; span /= 2)
            drop_runs(&search, span, described);
        while (drop_runs(&search, 1, described))
            continue;
        kept = selection(&search, 0, 0);
    }
    trial_free(&search.trial);
    free(search.steps);
    free(source);
    return kept;
}
