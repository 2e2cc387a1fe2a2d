/* Hints on communicators. A library may ignore any hint, but it must not make one up, lose one
 * that it has accepted, or pass one on. */
#include "parents.h"

static const char *const keys[] = {"mpi_assert_no_any_tag", "mpi_assert_no_any_source",
                                   "mpi_assert_exact_length", "mpi_assert_allow_overtaking"};
enum { KEYS = MTEST_COUNT(keys), ALL = (1 << KEYS) - 1 };

static const char unknown_key[] = "mpitest_unknown_hint";
static const char as_given[] = "MPI-5.0 7.4.4: an assertion is false unless the user made it";

/* Sets of hints are bit masks over `keys`. */
typedef struct {
    unsigned present, asserted;
} Hints;

static MPI_Info make_info(Hints hints)
{
    MPI_Info info;
    MTEST_CALL(MPI_Info_create(&info));
    MTEST_CALL(MPI_Info_set(info, unknown_key, "anything"));
    for (int i = 0; i < KEYS; i++)
        if (hints.present >> i & 1)
            MTEST_CALL(MPI_Info_set(info, keys[i], hints.asserted >> i & 1 ? "true" : "false"));
    return info;
}

static Hints read_info(MPI_Info info)
{
    Hints hints = {0};
    for (int i = 0; i < KEYS; i++) {
        char value[16] = "";
        int found = 0;
        MTEST_CALL(MPI_Info_get(info, keys[i], sizeof value - 1, value, &found));
        hints.present |= (unsigned)!!found << i;
        if (found && strcmp(value, "true") == 0)
            hints.asserted |= 1U << i;
        else if (found)
            MTEST_CHECK_STR(value, "false", "MPI-5.0 7.4.4: the assertions are booleans");
    }
    return hints;
}

/* Turns every hint round before it frees the object, in case the library still looks at it. */
static void spoil(MPI_Info *info, Hints hints)
{
    for (int i = 0; i < KEYS; i++)
        MTEST_CALL(MPI_Info_set(*info, keys[i], hints.asserted >> i & 1 ? "false" : "true"));
    MTEST_CALL(MPI_Info_free(info));
}

static void release(MPI_Info *info, Hints given)
{
    static const char rule[] = "MPI-5.0 2.3: a call does not update an IN argument";
    const Hints now = read_info(*info);
    MTEST_CHECK_UINT(now.present, given.present, rule);
    MTEST_CHECK_UINT(now.asserted, given.asserted, rule);
    spoil(info, given);
}

static Hints hints_of(MPI_Comm comm)
{
    static const char rule[] = "MPI-5.0 7.4.4: each call returns a new object with the hints";
    MPI_Info first = MPI_INFO_NULL, second = MPI_INFO_NULL;
    MTEST_CALL(MPI_Comm_get_info(comm, &first));
    MTEST_CALL(MPI_Comm_get_info(comm, &second));
    if (!MTEST_CHECK(first != MPI_INFO_NULL && second != MPI_INFO_NULL && first != second, rule))
        return (Hints){0};
    const Hints hints = read_info(first);
    spoil(&first, hints);
    MTEST_CHECK_UINT(read_info(second).asserted, hints.asserted, rule);
    spoil(&second, hints);
    return hints;
}

/* Each hint in `given` has its new value or the one that it had; the others are as they were. */
static Hints check_update(MPI_Comm comm, Hints before, Hints given)
{
    const Hints after = hints_of(comm);
    const unsigned changeable = given.present & (given.asserted ^ before.asserted);
    MTest_Detail("hints %#x of %#x asserted, over %#x", given.asserted, given.present,
                 before.asserted);
    MTEST_CHECK_UINT(after.asserted & ~changeable, before.asserted & ~changeable,
                     "MPI-5.0 7.4.4: a hint changes only to a value that the user gives it");
    MTEST_CHECK_UINT(after.present & before.present, before.present,
                     "MPI-5.0 7.4.4: every supported hint with a default is returned");
    if ((after.asserted ^ given.asserted) & given.present & after.present)
        MTEST_ADVISE("MPI-5.0 7.4.4: the hints given become those of the communicator",
                     "a hint that the library reports has not taken the value given");
    return after;
}

static Hints set_hints(MPI_Comm comm, Hints given)
{
    const Hints before = hints_of(comm);
    MPI_Info info = make_info(given);
    MTEST_CALL(MPI_Comm_set_info(comm, info));
    release(&info, given);
    return check_update(comm, before, given);
}

/* One at a time up, nothing, one at a time down, and mixtures. */
static void updates(MPI_Comm comm)
{
    static const Hints steps[] = {{1, 1}, {2, 2}, {4, 4}, {8, 8},   {0, 0},    {1, 0},  {2, 0},
                                  {4, 0}, {8, 0}, {0, 0}, {ALL, 5}, {ALL, 10}, {ALL, 0}};
    MPI_Comm sibling;
    MTEST_CALL(MPI_Comm_dup(comm, &sibling));
    MTEST_CHECK_UINT(hints_of(comm).asserted, 0, as_given);
    for (size_t i = 0; i < MTEST_COUNT(steps); i++) {
        set_hints(comm, steps[i]);
        MTEST_CHECK_UINT(hints_of(sibling).asserted, 0,
                         "MPI-5.0 7.4.4: hints belong to one communicator");
    }
    MTest_FreeComm(&sibling);
}

static MPI_Comm duplicate_with(MPI_Comm parent, Hints given, bool nonblocking)
{
    MPI_Comm comm = UNSET_COMM;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Info info = make_info(given);
    if (!nonblocking)
        MTEST_CALL(MPI_Comm_dup_with_info(parent, info, &comm));
#ifdef HAVE_MPI_COMM_IDUP_WITH_INFO
    else
        MTEST_CALL(MPI_Comm_idup_with_info(parent, info, &comm, &request));
#endif
    release(&info, given);
    MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    return comm;
}

static void at_duplication(bool nonblocking)
{
    static const Hints givens[] = {{0, 0}, {1, 1}, {2, 2}, {12, 12}, {ALL, ALL}, {ALL, 6}, {3, 0}};
    MPI_Comm parent = duplicate_with(MPI_COMM_WORLD, (Hints){9, 9}, false);
    const Hints parents = hints_of(parent);
    for (size_t i = 0; i < MTEST_COUNT(givens); i++) {
        MPI_Comm comm = duplicate_with(parent, givens[i], nonblocking);
        const Hints got = check_update(comm, (Hints){0}, givens[i]);
        MTEST_CHECK_UINT(hints_of(parent).asserted, parents.asserted,
                         "MPI-5.0 7.4.2: the hints are for the new communicator");
        MPI_Comm again = duplicate_with(parent, givens[i], false);
        MTEST_CHECK_UINT(got.asserted, hints_of(again).asserted,
                         "MPI-5.0 7.4.2: the nonblocking call acts as the blocking one does");
        set_hints(comm, (Hints){0});
        MTest_FreeComm(&again);
        MTest_FreeComm(&comm);
    }
    MTest_FreeComm(&parent);
}

static void not_passed_on(const MTestCommKind *kind)
{
    MPI_Comm original = MTest_MakeComm(MTest_CommKind(kind->parent));
    MPI_Comm parent = duplicate_with(original, (Hints){ALL, ALL}, false);
    MPI_Comm child = kind->derive(parent);
    if (child != MPI_COMM_NULL)
        MTEST_CHECK_UINT(hints_of(child).asserted, 0,
                         "MPI-5.0 7.4.4: hints do not pass from one communicator to another");
    MTest_FreeComm(&child);
    MTest_FreeComm(&parent);
    MTest_FreeComm(&original);
}

/* The check of a communicator keeps all four promises, so it has to work with any of them made. */
static void still_works(void)
{
    for (unsigned asserted = 1; asserted <= ALL; asserted = asserted == 8 ? ALL : 2 * asserted) {
        Comm comm = {.local = MTest_WorldSet()};
        comm.comm = duplicate_with(MPI_COMM_WORLD, (Hints){ALL, asserted}, false);
        check_and_free(comm, "MPI-5.0 7.4.4: a true assertion does not change what a program does");
    }
    Comm comm = {.comm = UNSET_COMM, .local = MTest_WorldSet()};
    MTEST_CALL(MPI_Comm_dup_with_info(MPI_COMM_WORLD, MPI_INFO_NULL, &comm.comm));
    MTEST_CHECK_UINT(hints_of(comm.comm).asserted, 0, as_given);
    check_and_free(comm, "MPI-5.0 7.4.2: MPI_Comm_dup_with_info duplicates");
}

/* MPI 3.1 has no such keys, lets MPI_Comm_set_info replace all hints, and passes them on. */
static bool need_assertions(void)
{
    if (!MTest_Claims(4, 0))
        MTest_Skip("these hints and their rules came with MPI 4.0");
    return MTest_Claims(4, 0);
}

int main(int argc, char **argv)
{
    static const char *const kinds[] = {"world", "self", "dup", "reversed", "inter"};
    MTest_Init(&argc, &argv);
    if (MTest_Case("communication with hints"))
        still_works();
    for (int nonblocking = 0; nonblocking <= 1; nonblocking++) {
        const MTestCommKind *how = MTest_CommKind(nonblocking ? "idup with info" : "dup with info");
        if (MTest_Case("given to %s", how->name) && MTest_NeedComm(how) && need_assertions())
            at_duplication(nonblocking);
    }
    for (const MTestCommKind *kind = MTest_CommKinds(); kind->name; kind++)
        if (kind->parent && MTest_Case("not passed on: %s", kind->name) && MTest_NeedComm(kind) &&
            need_assertions())
            not_passed_on(kind);
    /* Last, because a library need not let go of the hints of a predefined communicator. */
    for (int i = MTEST_COUNT(kinds) - 1; i >= 0; i--)
        if (MTest_Case("updates: %s", kinds[i]) && MTest_NeedComm(MTest_CommKind(kinds[i])) &&
            need_assertions()) {
            MPI_Comm comm = MTest_MakeComm(MTest_CommKind(kinds[i]));
            updates(comm);
            MTest_FreeComm(&comm);
        }
    return MTest_Done();
}
