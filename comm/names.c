/* The names of communicators. inherit.c checks that a new one has none. */
#include "parents.h"

static const char kept[] = "MPI-5.0 7.8: get returns the last name set, and its length";

static void check_name(MPI_Comm comm, const char *expected, const char *rule)
{
    char *name = MTest_Buffer(MPI_MAX_OBJECT_NAME, 1);
    int length = UNSET;
    MTEST_CALL(MPI_Comm_get_name(comm, name, &length));
    if (MTEST_CHECK(memchr(name, '\0', MPI_MAX_OBJECT_NAME), "MPI-5.0 7.8: a name ends in a null"))
        MTEST_CHECK_STR(name, expected, rule);
    MTEST_CHECK_INT(length, strlen(expected), rule);
    MTEST_FREE_BUFFER(name, rule);
}

/* The library has to keep a copy. */
static void set_name(MPI_Comm comm, const char *name)
{
    const size_t size = strlen(name) + 1;
    char *given = memcpy(MTest_Buffer(size, 1), name, size);
    MTEST_CALL(MPI_Comm_set_name(comm, given));
    MTEST_CHECK_STR(given, name, "MPI-5.0 2.3: a call does not update an IN argument");
    memset(given, '#', size - 1);
    MTEST_FREE_BUFFER(given, kept);
}

static void any_text(MPI_Comm comm)
{
    static const char *const names[] = {
        "a rather long name to begin with", "x",      "", "  leading spaces", "inner  spaces",
        "MiXeD_case-1.2/%s%d\\\"'",         "\ttabs", "", "MPI_COMM_WORLD",   "again"};
    for (size_t i = 0; i < MTEST_COUNT(names); i++) {
        set_name(comm, names[i]);
        check_name(comm, names[i], kept);
        check_name(comm, names[i], kept);
    }
}

static void any_length(MPI_Comm comm)
{
    char name[2 * MPI_MAX_OBJECT_NAME + 1];
    MTEST_CHECK(MPI_MAX_OBJECT_NAME >= 64, "MPI-5.0 7.8: MPI_MAX_OBJECT_NAME is at least 64");
    for (int length = sizeof name - 1; length >= 0; length--) {
        for (int i = 0; i < length; i++)
            name[i] = 'a' + (i + length + MTest_Rank()) % 26;
        name[length] = '\0';
        MTest_Detail("%d characters", length);
        set_name(comm, name);
        name[MPI_MAX_OBJECT_NAME - 1] = '\0';
        check_name(comm, name, "MPI-5.0 7.8: a name is cut only at MPI_MAX_OBJECT_NAME - 1");
    }
}

/* Whether they are kept is open, but the rest of the name is not. */
static void trailing_spaces(MPI_Comm comm)
{
    char name[MPI_MAX_OBJECT_NAME] = "";
    int length = UNSET;
    set_name(comm, " padded   ");
    MTEST_CALL(MPI_Comm_get_name(comm, name, &length));
    MTEST_CHECK_INT(length, strlen(name), kept);
    for (size_t end = strlen(name); end > 0 && name[end - 1] == ' '; end--)
        name[end - 1] = '\0';
    MTEST_CHECK_STR(name, " padded", "MPI-5.0 7.8: leading spaces count, trailing ones do not");
}

static void local_and_separate(MPI_Comm comm)
{
    static const char rule[] = "MPI-5.0 7.8: a name belongs to one communicator in one process";
    char name[32];
    MPI_Comm copy;
    snprintf(name, sizeof name, "at rank %d", MTest_Rank());
    MTEST_CALL(MPI_Comm_dup(comm, &copy));
    await_turn();
    set_name(comm, name);
    check_name(copy, "", rule);
    if (MTest_Rank() % 2 == 0)
        set_name(copy, "the copy");
    pass_turn();
    MTEST_CALL(MPI_Barrier(MPI_COMM_WORLD));
    check_name(comm, name, rule);
    check_name(copy, MTest_Rank() % 2 ? "" : "the copy", rule);
    MTest_FreeComm(&copy);
    MTEST_CALL(MPI_Comm_dup(comm, &copy));
    check_name(copy, "", "MPI-5.0 7.8: a new communicator has no name, whatever came before");
    MTest_FreeComm(&copy);
}

static void many_at_once(void)
{
    enum { MANY = 300 };
    MPI_Comm comms[MANY];
    char names[MANY][16];
    for (int i = 0; i < MANY; i++) {
        MTEST_CALL(MPI_Comm_dup(MPI_COMM_SELF, &comms[i]));
        snprintf(names[i], sizeof names[i], "number %d", i);
        set_name(comms[i], names[i]);
    }
    for (int i = 0; i < MANY; i++) {
        check_name(comms[i], names[i], kept);
        MTest_FreeComm(&comms[i]);
    }
}

int main(int argc, char **argv)
{
    static const char predefined[] = "MPI-5.0 7.8: predefined communicators have their own names";
    /* The predefined ones come last, since a library may have too little room for their names. */
    static const char *const kinds[] = {"dup", "cartesian", "inter", "self", "world"};
    MTest_Init(&argc, &argv);
    /* First, because later cases rename them. */
    if (MTest_Case("predefined names")) {
        check_name(MPI_COMM_WORLD, "MPI_COMM_WORLD", predefined);
        check_name(MPI_COMM_SELF, "MPI_COMM_SELF", predefined);
    }
    if (MTest_Case("the null communicator")) {
        if (MTest_Claims(4, 1))
            check_name(MPI_COMM_NULL, "MPI_COMM_NULL", predefined);
        else
            MTest_Skip("this rule came with MPI 4.1");
    }
    if (MTest_Case("many at once"))
        many_at_once();
    for (size_t i = 0; i < MTEST_COUNT(kinds); i++)
        if (MTest_Case("%s", kinds[i]) && MTest_NeedComm(MTest_CommKind(kinds[i]))) {
            MPI_Comm comm = MTest_MakeComm(MTest_CommKind(kinds[i]));
            any_text(comm);
            trailing_spaces(comm);
            local_and_separate(comm);
            any_length(comm);
            MTest_FreeComm(&comm);
        }
    return MTest_Done();
}
