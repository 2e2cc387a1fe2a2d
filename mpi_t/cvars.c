/* Reads every control variable, and writes those that allow it. With the argument `alone`, MPI is
 * never initialized. There is one process, so every scope is satisfied. */
#include "mtest_thread.h"
#include "tools.h"

static const char fits[] = "MPI-5.0 15.3.6: a value takes count elements of its datatype";

/* A library that overruns a value must not take the test down with it. */
enum { SLACK = 1 << 14 };

typedef struct {
    const Entry *entry;
    MPI_T_cvar_handle handle;
    int count;
    size_t size;
} Variable;

static Catalog catalog;

/* False if the variable is of no use here: inactive, or without an object or a known datatype. */
static bool open_variable(const Entry *entry, Variable *variable)
{
    const int type = type_number(entry->facts.type);
    void *object;
    *variable = (Variable){entry, MPI_T_CVAR_HANDLE_NULL, UNSET, 0};
    if (type < 0 || !object_for(entry->facts.field[BIND], &object))
        return false;
    int code = MPI_T_cvar_handle_alloc(entry->index, object, &variable->handle, &variable->count);
    if (means_inactive(code) || !MTEST_CHECK_INT(code, MPI_SUCCESS, fits))
        return false;
    variable->size = value_type(type).size * variable->count;
    return MTEST_CHECK(variable->handle != MPI_T_CVAR_HANDLE_NULL && variable->count >= 0, fits);
}

static void close_variable(Variable *variable)
{
    MTEST_CALL(MPI_T_cvar_handle_free(&variable->handle));
    MTEST_CHECK(variable->handle == MPI_T_CVAR_HANDLE_NULL,
                "MPI-5.0 15.3.6: a freed handle becomes MPI_T_CVAR_HANDLE_NULL");
}

static bool is_string(const Variable *variable)
{
    return variable->entry->facts.type == MPI_CHAR;
}

/* A new buffer with the value over `filler`; null if the variable is inactive. */
static char *read_over(const Variable *variable, int filler)
{
    char *value = MTest_Zeroed(variable->size + SLACK + 1, 1);
    memset(value, filler, variable->size + SLACK);
    const int code = MPI_T_cvar_read(variable->handle, value);
    if (!means_inactive(code) &&
        MTEST_CHECK_INT(code, MPI_SUCCESS, "MPI-5.0 15.3.6: a control variable can be read"))
        return value;
    free(value);
    return NULL;
}

static bool is_same(const Variable *variable, const char *one, const char *other)
{
    return other && (is_string(variable) ? strncmp(one, other, variable->size)
                                         : memcmp(one, other, variable->size)) == 0;
}

static bool holds(const Variable *variable, const char *expected)
{
    char *value = read_over(variable, 0x11);
    const bool same = is_same(variable, expected, value);
    free(value);
    return same;
}

static void check_read(const Variable *variable, const char *value)
{
    Variable second;
    MTEST_CHECK_POISON(value + variable->size, SLACK, fits);
    if (is_string(variable))
        MTEST_CHECK(memchr(value, '\0', variable->size) != NULL,
                    "MPI-5.0 15.3.5: a string and its null fit into count characters");
    /* The library may change a variable of this scope at any time. */
    if (variable->entry->facts.field[SCOPE] == MPI_T_SCOPE_READONLY ||
        !open_variable(variable->entry, &second))
        return;
    MTEST_CHECK_INT(second.count, variable->count, fits);
    if (second.count == variable->count)
        MTEST_CHECK(holds(&second, value),
                    "MPI-5.0 15.3.6: a read stores the whole value, the same through any handle");
    close_variable(&second);
}

/* Steps to the next item of the variable's enumeration. False if it has none, or only one. */
static bool next_item(const Entry *entry, int *value)
{
    int count = 0, item, length = 0;
    if (entry->facts.type != MPI_INT || entry->facts.enumeration == MPI_T_ENUM_NULL)
        return false;
    MTEST_CALL(MPI_T_enum_get_info(entry->facts.enumeration, &count, NULL, &length));
    for (int i = 0; i < count; i++) {
        MTEST_CALL(MPI_T_enum_get_item(entry->facts.enumeration, i, &item, NULL, &length));
        if (item != *value) {
            *value = item;
            return true;
        }
    }
    return false;
}

static bool writes_longest;

/* A new buffer with a value close to this one, and so likely to be valid. */
static char *neighbour_of(const Variable *variable, const char *value)
{
    const MPI_Datatype type = variable->entry->facts.type;
    void *other = memcpy(MTest_Zeroed(variable->size + SLACK, 1), value, variable->size);
    if (is_string(variable) && variable->count > 1 && writes_longest) {
        memset(other, 'x', variable->size - 1);
        ((char *)other)[variable->size - 1] = '\0';
    } else if (is_string(variable) && variable->count > 1) {
        const size_t length = strnlen(value, variable->size - 1);
        memcpy((char *)other + length / 2, length ? "\0" : "x", 2);
    } else if (!is_string(variable) && variable->count > 0 && !next_item(variable->entry, other)) {
        const long double last = load_value(type, value, variable->count - 1);
        store_value(type, other, variable->count - 1, last > 0 ? last - 1 : last + 1);
    }
    return other;
}

static bool is_read_only(const Variable *variable)
{
    const int scope = variable->entry->facts.field[SCOPE];
    return scope == MPI_T_SCOPE_CONSTANT || scope == MPI_T_SCOPE_READONLY;
}

static bool is_refusal(int code)
{
    return code == MPI_T_ERR_CVAR_SET_NEVER || code == MPI_T_ERR_CVAR_SET_NOT_NOW;
}

static void check_refused(const Variable *variable, const char *value)
{
    static const char rule[] = "MPI-5.0 15.3.6: a write to a read-only variable is refused, with "
                               "MPI_T_ERR_CVAR_SET_NEVER or MPI_T_ERR_CVAR_SET_NOT_NOW";
    if (!is_read_only(variable))
        return;
    char *other = neighbour_of(variable, value);
    const int code = MPI_T_cvar_write(variable->handle, other);
    MTEST_CHECKED(rule);
    if (!is_refusal(code))
        MTEST_FAIL(rule, "got code %d", code);
    if (code == MPI_SUCCESS)
        MPI_T_cvar_write(variable->handle, value);
    else if (variable->entry->facts.field[SCOPE] == MPI_T_SCOPE_CONSTANT)
        MTEST_CHECK(holds(variable, value), rule);
    free(other);
}

static const char sets[] = "MPI-5.0 15.3.6: a write sets the variable, or says why it cannot";

static void check_rewritten(const Variable *variable, const char *value)
{
    if (is_read_only(variable))
        return;
    const int code = MPI_T_cvar_write(variable->handle, value);
    if (code != MPI_SUCCESS && !is_refusal(code))
        MTEST_FAIL(sets, "got code %d for the value that it has", code);
    MTEST_CHECK(holds(variable, value), sets);
}

static int writes_kept, writes_lost;

/* No other MPI call sees the new value, so it cannot do harm. */
static void check_written(const Variable *variable, const char *value)
{
    Variable second;
    if (is_read_only(variable) || !open_variable(variable->entry, &second))
        return;
    char *other = neighbour_of(variable, value), *given = neighbour_of(variable, value);
    free(read_over(&second, MTEST_POISON)); /* so that a handle which caches has the old value */
    if (MPI_T_cvar_write(variable->handle, given) == MPI_SUCCESS) {
        MTest_Poison(given, variable->size); /* the library must have made a copy */
        const bool kept = holds(variable, other) && holds(&second, other);
        ++*(kept ? &writes_kept : &writes_lost);
        if (!kept)
            MTEST_ADVISE(sets, "the write succeeded, and another value is read");
        MTEST_CALL(MPI_T_cvar_write(variable->handle, value));
    }
    free(other);
    free(given);
    close_variable(&second);
}

static void for_each_variable(MPI_Datatype type, void (*check)(const Variable *, const char *))
{
    Variable variable;
    FOR_EACH (entry, &catalog) {
        if (entry->facts.type != type)
            continue;
        show_entry(entry);
        if (!open_variable(entry, &variable))
            continue;
        char *value = read_over(&variable, MTEST_POISON);
        if (value)
            check(&variable, value);
        free(value);
        close_variable(&variable);
    }
}

/* Nothing says which values a variable takes, so one lost write may be of a bad value. Most are
 * not. */
static void check_writes(MPI_Datatype type)
{
    writes_kept = writes_lost = 0;
    for_each_variable(type, check_written);
    MTest_Detail("all variables");
    if (writes_lost > 2 && writes_lost > writes_kept)
        MTEST_FAIL(sets, "%d of %d successful writes were not read back", writes_lost,
                   writes_lost + writes_kept);
}

static void check_type(ValueType type, const char *stage)
{
    if (MTest_Case("read %s, %s", type.name, stage))
        for_each_variable(type.type, check_read);
    if (MTest_Case("write read-only %s, %s", type.name, stage))
        for_each_variable(type.type, check_refused);
    if (MTest_Case("write the same %s, %s", type.name, stage))
        for_each_variable(type.type, check_rewritten);
    if (MTest_Case("write another %s, %s", type.name, stage))
        check_writes(type.type);
    if (type.type == MPI_CHAR && MTest_Case("write the longest string, %s", stage)) {
        writes_longest = true;
        check_writes(type.type);
        writes_longest = false;
    }
}

static void read_integers(int thread)
{
    (void)thread;
    for_each_variable(MPI_INT, check_read);
}

int main(int argc, char **argv)
{
    const bool alone = argc > 1 && strcmp(argv[1], "alone") == 0;
    const char *stage = alone ? "without MPI" : "beside MPI";
    if (!alone) {
        start_mpi(MPI_THREAD_MULTIPLE);
        make_objects();
    }
    const int level = start_tools(MPI_THREAD_MULTIPLE);
    catalog = read_catalog(CVAR);

    for (int i = 0; i < VALUE_TYPES; i++)
        check_type(value_type(i), stage);
    if (MTest_Case("read from several threads, %s", stage)) {
        if (level == MPI_THREAD_MULTIPLE)
            MTest_InThreads(MTEST_MAX_THREADS, read_integers);
        else
            MTest_Skip("the tool interface does not provide MPI_THREAD_MULTIPLE");
    }

    free_catalog(&catalog);
    if (alone)
        MTEST_CALL(MPI_T_finalize());
    else
        free_objects();
    return MTest_Done();
}
