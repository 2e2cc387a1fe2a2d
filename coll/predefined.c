/* Every predefined datatype: with each operation that takes it, with a user operation, and moved.
 */
#include "survey.h"

/* Vectorized loops treat the bulk and the remainder apart. */
static const int local_lengths[] = {1, 2, 3, 64, 331};

typedef struct {
    const MTestBasic *basic;
    MTestRandom random;
    bool signless;
} Subject;

/* Between two groups of one, no operation would be applied. With 0 leaves, their number is drawn.
 */
static void run_one(Subject *subject, Function function, Operator op, int leaves)
{
    Setting setting = setting_at(function.kind, MTest_RandomInt(&subject->random, 0, 5));
    Spec spec =
        draw_spec(function, setting == INTER && few_ranks() ? APART : setting, &subject->random);
    spec.party = stock(spec.party->inter, 0);
    spec.leaf = subject->basic;
    spec.op = op;
    spec.signless = subject->signless;
    spec.shape = BARE;
    spec.typing = EVERYONE;
    spec.spread = UNEVEN;
    spec.leaves = leaves ? leaves : MTest_RandomInt(&subject->random, 20, 40);
    spec.starts = 1;
    run(spec);
}

/* With few ranks, every plain function of these kinds. In any case two functions that are drawn. */
static void run_kinds(Subject *subject, Kind first, Kind last, Operator op)
{
    for (Kind kind = first; few_ranks() && kind <= last; kind++)
        for (int number = 0; number < FORMS && number < variant_count(); number++)
            run_one(subject, variant(kind, number), op, 0);
    for (int i = 0; i < 2; i++) {
        Kind kind = MTest_RandomInt(&subject->random, first, last);
        run_one(subject, variant(kind, MTest_RandomInt(&subject->random, 0, 5)), op, 0);
    }
}

static void run_operator(Subject *subject, Operator op)
{
    if (!MTest_OpTakes(op, subject->basic))
        return;
    for (size_t i = 0; few_ranks() && i < MTEST_COUNT(local_lengths); i++)
        run_one(subject, (Function){REDUCE_LOCAL, BLOCKING, false}, op, local_lengths[i]);
    Function local = {REDUCE_LOCAL, BLOCKING, true};
    local.large = function_exists(local);
    run_one(subject, local, op, 0);
    run_kinds(subject, REDUCE, EXSCAN, op);
    /* It takes three ranks for an exclusive scan to apply the operation. */
    if (!few_ranks())
        run_one(subject, variant(EXSCAN, 0), op, 0);
}

/* Libraries err most on whether a type has a sign, which only the order of values shows. So that
 * such a defect hides nothing else, the other case compares integers where the sign is no matter.
 */
static void sweep_type(const MTestBasic *basic, uint64_t stream)
{
    Subject subject = {basic, MTest_Random(2 * stream), false};
    if (MTest_OpTakes(MTEST_MAX, basic) && MTest_Case("%s, maximum and minimum", basic->name)) {
        run_operator(&subject, MTEST_MAX);
        run_operator(&subject, MTEST_MIN);
    }
    subject = (Subject){basic, MTest_Random(2 * stream + 1), false};
    if (MTest_Case("%s", basic->name)) {
        run_kinds(&subject, BCAST, ALLTOALLW, MTEST_REPLACE);
        for (Operator op = MTEST_SUM; op <= LEFTMOST; op++)
            run_operator(&subject, op);
        subject.signless = true;
        for (Operator op = MTEST_MAX; op <= MTEST_MIN && MTest_OpTakes(MTEST_BAND, basic); op++)
            run_operator(&subject, op);
    }
}

static int create_sized(unsigned group, MPI_Datatype *type)
{
    if (group == MTEST_FORTRAN_INTEGER)
        return MPI_Type_create_f90_integer(9, type);
    return group == MTEST_FLOATING ? MPI_Type_create_f90_real(15, MPI_UNDEFINED, type)
                                   : MPI_Type_create_f90_complex(6, MPI_UNDEFINED, type);
}

/* The type has the representation of `like`, unless the size says otherwise. */
static void sweep_sized(const char *name, unsigned group, MPI_Datatype like)
{
    if (!MTest_Case("%s", name))
        return;
    MTestBasic basic = *MTest_Basic(like);
    int size = 0;
    if (MTest_Basic(MPI_INTEGER)) {
        MTEST_CALL(create_sized(group, &basic.handle));
        MTEST_CALL(MPI_Type_size(basic.handle, &size));
    }
    if (size != (int)basic.extent) {
        MTest_Skip("the library has no Fortran, or C has no match for this type");
        return;
    }
    basic.name = name;
    basic.group = group;
    Subject subject = {&basic, MTest_Random(1000 + group), false};
    for (Operator op = MTEST_MAX; op <= LEFTMOST; op++)
        run_operator(&subject, op);
}

int main(int argc, char **argv)
{
    survey_begin(&argc, &argv);
    for (size_t i = 0; MTest_BasicAt(i); i++)
        sweep_type(MTest_BasicAt(i), i);
    sweep_sized("F90 integer", MTEST_FORTRAN_INTEGER, MPI_INT32_T);
    sweep_sized("F90 real", MTEST_FLOATING, MPI_DOUBLE);
    sweep_sized("F90 complex", MTEST_COMPLEX, MPI_C_FLOAT_COMPLEX);
    return survey_end();
}
