/* A datatype's name is its default, or a local copy of the last string set. */
#include "families.h"

static const char rule[] = "MPI-5.0 7.8: a datatype's name is the one last set, with its length";
static const char defaults[] = "MPI-5.0 7.8: a named predefined datatype has its own name";

typedef struct {
    char text[MPI_MAX_OBJECT_NAME];
} Name;

static Name name_of(MPI_Datatype handle)
{
    Name name = {""};
    char *buffer = MTest_Buffer(sizeof name.text, 0);
    int length = UNWRITTEN;
    MTEST_CALL(MPI_Type_get_name(handle, buffer, &length));
    if (MTEST_CHECK_RANGE(length, 0, sizeof name.text - 1, rule) &&
        MTEST_CHECK_INT(strnlen(buffer, sizeof name.text), length, rule))
        memcpy(name.text, buffer, (size_t)length);
    MTEST_FREE_BUFFER(buffer, rule);
    return name;
}

static void check_name(MPI_Datatype handle, const char *expected, const char *why)
{
    Name name = name_of(handle);
    MTEST_CHECK_STR(name.text, expected, why);
}

/* The caller's string is overwritten at once. */
static void set_name(MPI_Datatype handle, const char *name)
{
    char copy[2 * MPI_MAX_OBJECT_NAME + 1];
    snprintf(copy, sizeof copy, "%s", name);
    MTEST_CALL(MPI_Type_set_name(handle, copy));
    MTEST_CHECK_STR(copy, name, "MPI-5.0 2.3: a call does not update an IN argument");
    MTest_Poison(copy, sizeof copy);
}

static MPI_Datatype derived_from(MPI_Datatype old, MTestConstructor how)
{
    const MTestRecipe recipe = {
        how,          .count = 1,   .length = 1,     .lengths = {1},
        .extent = 8,  .sizes = {1}, .subsizes = {1}, .distributions = {MPI_DISTRIBUTE_BLOCK},
        .dargs = {1}, .grid = {1}};
    MPI_Count numbers[MAX_NUMBERS];
    Call call = call_of(&recipe, numbers);
    call.types = &old;
    return construct(&call, PLAIN);
}

static void check_defaults(void)
{
    const MTestBasic *basic;
    for (size_t i = 0; (basic = MTest_BasicAt(i)); i++) {
        Name name = name_of(basic->handle);
        bool synonym =
            (basic->handle == MPI_LONG_LONG && strcmp(name.text, "MPI_LONG_LONG") == 0) ||
            (basic->handle == MPI_C_COMPLEX && strcmp(name.text, "MPI_C_COMPLEX") == 0);
        if (!synonym)
            MTEST_CHECK_STR(name.text, basic->name, defaults);
    }
    check_name(MPI_PACKED, "MPI_PACKED", defaults);
}

static void replace_names(MPI_Datatype handle)
{
    const char *const names[] = {
        "short",    "one that is a good deal longer", "y", "   indented", "", "%n\tOdd Case",
        "MPI_FLOAT"};
    for (size_t i = 0; i < MTEST_COUNT(names); i++) {
        set_name(handle, names[i]);
        check_name(handle, names[i], rule);
        check_name(handle, names[i], rule);
    }
}

static void check_replacing(void)
{
    for (MTestConstructor how = MTEST_DUP; how < MTEST_CONSTRUCTORS; how++) {
        MPI_Datatype handle = derived_from(MPI_INT, how);
        MTest_Detail("%s", MTest_ConstructorName(how));
        replace_names(handle);
        set_name(handle, "before the commit");
        check_name(handle = committed(handle), "before the commit", rule);
        replace_names(handle);
        check_name(MPI_INT, "MPI_INT", defaults);
        release(handle);
    }
}

static void check_renamed_predefined(void)
{
    const MPI_Datatype handles[] = {MPI_INT, MPI_DOUBLE_INT};
    for (size_t i = 0; i < MTEST_COUNT(handles); i++) {
        replace_names(handles[i]);
        check_name(MPI_INT32_T, "MPI_INT32_T", defaults);
        set_name(handles[i], MTest_Basic(handles[i])->name);
    }
}

static void check_lengths(void)
{
    MPI_Datatype handle = derived_from(MPI_INT, MTEST_VECTOR);
    char name[2 * MPI_MAX_OBJECT_NAME + 1];
    for (size_t length = sizeof name - 1; length > 0; length--) {
        for (size_t i = 0; i < length; i++)
            name[i] = (char)('A' + (3 * length + i) % 26);
        name[length] = '\0';
        MTest_Detail("%zu characters", length);
        set_name(handle, name);
        name[MPI_MAX_OBJECT_NAME - 1] = '\0';
        check_name(handle, name,
                   "MPI-5.0 7.8: a name is cut at MPI_MAX_OBJECT_NAME - 1 characters");
    }
    release(handle);
}

/* That such a type has the empty name is spelled out for communicators only. */
static void check_unnamed(MPI_Datatype handle, const char *other)
{
    Name name = name_of(handle);
    MTEST_CHECK(strcmp(name.text, other) != 0, "MPI-5.0 7.8: names do not propagate");
    if (*name.text)
        MTEST_ADVISE("MPI-5.0 7.8: a communicator that was not named has the empty name",
                     "a new datatype is named \"%s\"", name.text);
}

static void check_not_propagated(void)
{
    for (MTestConstructor how = MTEST_DUP; how < MTEST_CONSTRUCTORS; how++) {
        MPI_Datatype old = derived_from(MPI_INT, how);
        MTest_Detail("%s", MTest_ConstructorName(how));
        check_unnamed(old, "MPI_INT");
        check_unnamed(old, "old");
        check_unnamed(old, "new");
        set_name(old, "old");
        MPI_Datatype made = derived_from(old, how);
        check_unnamed(made, "old");
        set_name(made, "new");
        check_name(old, "old", rule);
        set_name(old, "older");
        check_name(made, "new", rule);
        set_name(old, "old");
        release(old);
        release(made);
    }
}

static void check_local(void)
{
    MPI_Datatype handle = committed(derived_from(MPI_INT, MTEST_CONTIGUOUS));
    char own[32];
    int value = 0;
    snprintf(own, sizeof own, "type of rank %d", MTest_Rank());
    for (int i = 0; i <= MTest_Rank(); i++)
        set_name(handle, own);
    MTEST_CALL(MPI_Bcast(&value, 1, handle, 0, MPI_COMM_WORLD));
    check_name(handle, own, rule);

    set_name(handle, "spaces   ");
    Name name = name_of(handle);
    if (strcmp(name.text, "spaces   ") != 0)
        MTEST_CHECK_STR(name.text, "spaces", rule);
    release(handle);
}

static void check_null(void)
{
    if (MTest_Claims(4, 1))
        check_name(MPI_DATATYPE_NULL, "MPI_DATATYPE_NULL", defaults);
    else
        MTest_Skip("the null datatype has a name since MPI 4.1");
}

int main(int argc, char **argv)
{
    const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"defaults", check_defaults},
                 {"replacing", check_replacing},
                 {"renaming a predefined type", check_renamed_predefined},
                 {"every length", check_lengths},
                 {"not propagated", check_not_propagated},
                 {"local to the rank", check_local},
                 {"MPI_DATATYPE_NULL", check_null}};
    MTest_Init(&argc, &argv);
    for (size_t i = 0; i < MTEST_COUNT(cases); i++)
        if (MTest_Case("%s", cases[i].name))
            cases[i].run();
    return MTest_Done();
}
