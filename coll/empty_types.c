/* Datatypes without entries. Some items of one match a count of 0, since the signatures are equal.
 */
#include "survey.h"

/* The call after the empty one shows whether a message was left over, or is owed. */
static void run_hollow(Function function, Setting setting, Typing typing, int root)
{
    MTestRandom random = function_random(function, typing);
    Spec next = draw_spec(function, setting, &random);
    draw_content(&next, kind_is(function.kind, REDUCES) ? 2 : 0, &random);
    next.party = stock(setting == INTER, 0);
    next.root = root;
    next.spread = EVEN;
    next.leaves = 3;
    next.starts = 1;

    Spec empty = next;
    empty.leaves = 0;
    empty.shape = HOLLOW;
    empty.typing = typing;
    run(empty);
    run(next);
}

static void run_against_zero(Kind first, Kind last)
{
    for (Kind kind = first; kind <= last; kind++)
        for (int number = 0; number < variant_count(); number++) {
            run_hollow(variant(kind, number), APART, EVEN_MEMBERS, 0);
            run_hollow(variant(kind, number), APART, ODD_MEMBERS, 0);
        }
}

int main(int argc, char **argv)
{
    /* No reductions: they take the same count and type everywhere. */
    static const struct {
        const char *name;
        Kind first, last;
    } families[] = {{"broadcast", BCAST, BCAST},
                    {"gathers", GATHER, GATHERV},
                    {"scatters", SCATTER, SCATTERV},
                    {"allgathers and alltoall", ALLGATHER, ALLTOALL},
                    {"alltoallv and alltoallw", ALLTOALLV, ALLTOALLW}};
    survey_begin(&argc, &argv);
    end_at_first_failure();
    for (Kind kind = 0; kind < KINDS; kind++)
        if (!kind_is(kind, SHARES) && MTest_Case("%s, everywhere", kind_name(kind)))
            for (int number = 0; number < variant_count(); number++)
                run_hollow(variant(kind, number), setting_at(kind, number + number / FORMS),
                           EVERYONE, number);
    for (size_t i = 0; i < MTEST_COUNT(families); i++)
        if (MTest_Case("%s, against count 0", families[i].name))
            run_against_zero(families[i].first, families[i].last);
    return survey_end();
}
