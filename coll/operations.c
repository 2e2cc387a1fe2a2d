/* Operations as objects, local reductions, and what the sweeps with exact values cannot see. */
#include "survey.h"

#include <math.h>

enum { MANY_OPS = 300, MOST_TERMS = 3000 };

static void check_commutative(MPI_Op op, bool expected)
{
    int commute = !expected;
    MTEST_CALL(MPI_Op_commutative(op, &commute));
    MTEST_CHECK_INT(!!commute, expected, "MPI-5.0 6.9.7: the flag says whether op is commutative");
}

static void check_predefined(void)
{
    for (MTestOp op = 0; op <= MTEST_MINLOC; op++) {
        MTest_Detail("%s", MTest_OpName(op));
        check_commutative(MTest_OpHandle(op), true);
    }
}

static void check_function(MPI_Op handle, Operator op)
{
    const MTestBasic *basic = MTest_Basic(MPI_UINT32_T);
    uint32_t in = 0x12345678, got = 0x9ABCDEF1, expected = got;
    operator_apply(op, basic, &in, &expected);
    MTEST_CALL(MPI_Reduce_local(&in, &got, 1, basic->handle, handle));
    MTEST_CHECK_UINT(got, expected, "MPI-5.0 6.9.5: a handle stands for the function it was given");
}

/* Operations are freed and made in turn, so that a handle is reused for another function. A
 * commutative function need not be declared so. */
static void check_many(bool large)
{
    static const struct {
        Operator op;
        int commute;
    } recipes[] = {{COMMUTING, 1}, {ORDERED, 0}, {COMMUTING, 0}, {LEFTMOST, 0}, {COMMUTING, 2}};
    MPI_Op handles[MANY_OPS];
    int made[MANY_OPS];
    MTestType *type = MTest_NamedType(MTest_Basic(MPI_UINT32_T));
    Announcement announcement = {.handle = MPI_UINT32_T, .type = type};
    announce(&announcement);
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < MANY_OPS; i += round + 1) {
            if (round > 0)
                operator_free(&handles[i]);
            made[i] = (i + round) % (int)MTEST_COUNT(recipes);
            handles[i] = operator_create(recipes[made[i]].op, recipes[made[i]].commute, large);
        }
        for (int i = 0; i < MANY_OPS; i++) {
            MTest_Detail("round %d, operation %d", round, i);
            check_commutative(handles[i], recipes[made[i]].commute);
            check_function(handles[i], recipes[made[i]].op);
        }
    }
    for (int i = 0; i < MANY_OPS; i++)
        operator_free(&handles[i]);
    withdraw(&announcement);
    MTest_FreeType(type);
}

static void check_local(Function function)
{
    static const int lengths[] = {0, 1, 2, 7, 256, 1031, 70001};
    MTestRandom random = function_random(function, 0);
    for (size_t i = 0; i < MTEST_COUNT(lengths) * CONTENTS; i++) {
        Spec spec = draw_spec(function, APART, &random);
        draw_content(&spec, (int)(i % CONTENTS), &random);
        spec.leaves = lengths[i / CONTENTS];
        run(spec);
    }
}

/* Sums of these terms depend on the order in which they are added. */
static void check_identical(Function function, const Party *party, int terms)
{
    static double in[MOST_TERMS], out[MOST_TERMS], first[MOST_TERMS];
    MTestRandom random = MTest_Random((uint64_t)MTest_Rank());
    const Arguments arguments = {.send = {.buffer = in},
                                 .receive = {.buffer = out, .count = terms, .type = MPI_DOUBLE},
                                 .op = MPI_SUM,
                                 .comm = party->comm,
                                 .info = MPI_INFO_NULL};
    const int *group = party->world_ranks + party->me - party->rank;
    MTest_Detail("%s of %d on %d", function_name(function), terms, party->size);
    for (int i = 0; i < terms; i++) {
        in[i] = ldexp(MTest_RandomInt(&random, -9999, 9999) / 7.0, MTest_RandomInt(&random, 0, 9));
        out[i] = MTest_Rank();
    }
    invoke_and_complete(function, &arguments);

    for (int rank = 1; party->rank == 0 && rank < party->size; rank++)
        MTEST_CALL(MPI_Send(out, terms, MPI_DOUBLE, group[rank], 0, MPI_COMM_WORLD));
    if (party->rank == 0)
        return;
    MTEST_CALL(MPI_Recv(first, terms, MPI_DOUBLE, group[0], 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    MTEST_CHECK_BYTES(out, first, terms * sizeof *out,
                      "MPI-5.0 6.9.6: all processes of a group receive identical results");
}

static void sweep_identical(Function function)
{
    for (int inter = 0; inter < 2; inter++)
        for (int cut = 0; cut < stock_count(inter); cut++) {
            check_identical(function, stock(inter, cut), 40);
            check_identical(function, stock(inter, cut), MOST_TERMS);
        }
}

/* A library that starts from the greatest finite value, or from zero, gets these wrong. */
static void check_infinities(void)
{
    static const char rule[] = "MPI-5.0 6.9.2: MPI_MAX and MPI_MIN give the extreme operand";
    const double in[] = {-INFINITY, INFINITY, MTest_Rank() == 0 ? INFINITY : -INFINITY};
    double most[] = {0, 0, 0}, least[] = {0, 0, 0};
    MTEST_CALL(MPI_Allreduce(in, most, 3, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD));
    MTEST_CALL(MPI_Allreduce(in, least, 3, MPI_DOUBLE, MPI_MIN, MPI_COMM_WORLD));
    for (int i = 0; i < 2; i++) {
        MTEST_CHECK_DOUBLE(most[i], in[i], rule);
        MTEST_CHECK_DOUBLE(least[i], in[i], rule);
    }
    MTEST_CHECK_DOUBLE(most[2], INFINITY, rule);
    MTEST_CHECK_DOUBLE(least[2], MTest_Size() > 1 ? -INFINITY : INFINITY, rule);
}

int main(int argc, char **argv)
{
    survey_begin(&argc, &argv);
    if (MTest_Case("predefined operations commute"))
        check_predefined();
    if (MTest_Case("MPI_Op_create"))
        check_many(false);
    if (MTest_Case("MPI_Op_create_c")) {
#ifdef HAVE_MPI_BCAST_C
        check_many(true);
#else
        MTest_Missing("MPI_Op_create_c", 4, 0);
#endif
    }
    for (int large = 0; large < 2; large++) {
        Function function = {REDUCE_LOCAL, BLOCKING, large};
        if (MTest_Case("%s", function_name(function)) && function_needed(function))
            check_local(function);
    }
    if (MTest_Case("identical results"))
        for (int number = 0; number < variant_count(); number++)
            sweep_identical(variant(ALLREDUCE, number));
    if (MTest_Case("infinities"))
        check_infinities();
    return survey_end();
}
