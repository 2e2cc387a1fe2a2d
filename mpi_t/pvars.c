/* Experiment sessions, and what each class and flag promises about a performance variable. With
 * the argument `brief`, each variable is only bound and read. Any other argument is a glob of
 * variables to leave out. */
#include "tools.h"

#include <fnmatch.h>

static const char fits[] = "MPI-5.0 15.3.7: a value takes count elements of its datatype";

typedef struct {
    const Entry *entry;
    MPI_T_pvar_session session;
    MPI_T_pvar_handle handle;
    int count;
    size_t size;
    void *value, *earlier; /* of the last two reads */
} Variable;

/* A handle for each variable that can be bound, all in one session. Every process has its own
 * variables, so a case handles them all together, with collective traffic between its steps. */
typedef struct {
    MPI_T_pvar_session session;
    Variable *variables;
    int count;
} Experiment;

// NOLINTBEGIN(bugprone-macro-parentheses): `v` is declared here
#define EACH_VARIABLE(v, experiment)                                                               \
    for (Variable *v = (experiment)->variables;                                                    \
         v < (experiment)->variables + (experiment)->count && (show_entry(v->entry), true); v++)
// NOLINTEND(bugprone-macro-parentheses)

static Catalog catalog;
static const char *left_out = "";

static bool is(const Variable *v, Field flag)
{
    return v->entry->facts.field[flag] == 1;
}

static bool has_class(const Variable *v, int class)
{
    return v->entry->facts.field[CLASS] == class;
}

static bool is_sum(const Variable *v)
{
    return has_class(v, MPI_T_PVAR_CLASS_COUNTER) || has_class(v, MPI_T_PVAR_CLASS_AGGREGATE) ||
           has_class(v, MPI_T_PVAR_CLASS_TIMER);
}

static long double element(const Variable *v, const void *values, int i)
{
    return load_value(v->entry->facts.type, values, i);
}

static MPI_T_pvar_session new_session(void)
{
    MPI_T_pvar_session session = MPI_T_PVAR_SESSION_NULL;
    MTEST_CALL(MPI_T_pvar_session_create(&session));
    MTEST_CHECK(session != MPI_T_PVAR_SESSION_NULL, "MPI-5.0 15.3.7: a session is returned");
    return session;
}

static void end_session(MPI_T_pvar_session session)
{
    MTEST_CALL(MPI_T_pvar_session_free(&session));
    MTEST_CHECK(session == MPI_T_PVAR_SESSION_NULL,
                "MPI-5.0 15.3.7: a freed session becomes MPI_T_PVAR_SESSION_NULL");
}

/* A variable may have no meaning for an object, so any refusal to bind is accepted. */
static Experiment begin(void)
{
    Experiment all = {new_session(), MTest_Zeroed(catalog.count + 1, sizeof(Variable)), 0};
    FOR_EACH (entry, &catalog) {
        Variable v = {entry, all.session, MPI_T_PVAR_HANDLE_NULL, .count = UNSET};
        const int type = type_number(entry->facts.type);
        void *object;
        show_entry(entry);
        if (type < 0 || fnmatch(left_out, entry->name, 0) == 0 ||
            !object_for(entry->facts.field[BIND], &object) ||
            MPI_T_pvar_handle_alloc(v.session, entry->index, object, &v.handle, &v.count) ||
            !MTEST_CHECK(v.handle != MPI_T_PVAR_HANDLE_NULL && v.count >= 0, fits))
            continue;
        v.size = v.count * value_type(type).size;
        v.value = MTest_Buffer(v.size, 0);
        v.earlier = MTest_Buffer(v.size, 0);
        all.variables[all.count++] = v;
    }
    return all;
}

static void end(Experiment *all)
{
    EACH_VARIABLE (v, all) {
        MTEST_CALL(MPI_T_pvar_handle_free(v->session, &v->handle));
        MTEST_CHECK(v->handle == MPI_T_PVAR_HANDLE_NULL,
                    "MPI-5.0 15.3.7: a freed handle becomes MPI_T_PVAR_HANDLE_NULL");
        MTEST_FREE_BUFFER(v->value, fits);
        MTEST_FREE_BUFFER(v->earlier, fits);
    }
    free(all->variables);
    end_session(all->session);
}

static void *next_value(Variable *v)
{
    memcpy(v->earlier, v->value, v->size);
    MTest_Poison(v->value, v->size);
    return v->value;
}

static void read_value(Variable *v)
{
    MTEST_CHECK_INT(MPI_T_pvar_read(v->session, v->handle, next_value(v)), MPI_SUCCESS,
                    "MPI-5.0 15.3.7: a variable can be read, whether started or not");
}

static void read_all(Experiment *all)
{
    EACH_VARIABLE (v, all)
        read_value(v);
}

static void expect_unchanged(Experiment *all, const char *rule)
{
    EACH_VARIABLE (v, all) {
        read_value(v);
        if (!is(v, CONTINUOUS) && v->entry->facts.type != MPI_CHAR)
            MTEST_CHECK_BYTES(v->value, v->earlier, v->size, rule);
    }
}

static void expect_zero(Variable *v, const char *rule)
{
    read_value(v);
    for (int i = 0; i < v->count && is_sum(v) && !is(v, CONTINUOUS); i++)
        MTEST_CHECK_RANGE(element(v, v->value, i), 0, 0, rule);
}

static void switch_each(Experiment *all, int (*call)(MPI_T_pvar_session, MPI_T_pvar_handle))
{
    EACH_VARIABLE (v, all)
        if (!is(v, CONTINUOUS))
            MTEST_CHECK_INT(call(v->session, v->handle), MPI_SUCCESS,
                            "MPI-5.0 15.3.7: a variable that is not continuous starts and stops");
}

/* Leaves the variables stopped and read, with whatever the traffic gave them. */
static void measure(Experiment *all)
{
    switch_each(all, MPI_T_pvar_start);
    exercise(MPI_COMM_WORLD);
    switch_each(all, MPI_T_pvar_stop);
    read_all(all);
}

static void check_datatypes(Experiment *all)
{
    static const char rule[] = "MPI-5.0 15.3.7: the class of a variable limits its datatype";
    EACH_VARIABLE (v, all) {
        const MPI_Datatype type = v->entry->facts.type;
        const bool whole =
            type == MPI_UNSIGNED || type == MPI_UNSIGNED_LONG || type == MPI_UNSIGNED_LONG_LONG;
        if (has_class(v, MPI_T_PVAR_CLASS_STATE))
            MTEST_CHECK(type == MPI_INT, rule);
        else if (has_class(v, MPI_T_PVAR_CLASS_PERCENTAGE))
            MTEST_CHECK(type == MPI_DOUBLE, rule);
        else if (has_class(v, MPI_T_PVAR_CLASS_COUNTER))
            MTEST_CHECK(whole, rule);
        else if (!has_class(v, MPI_T_PVAR_CLASS_GENERIC))
            MTEST_CHECK(whole || type == MPI_DOUBLE, rule);
    }
}

static void check_fresh(Experiment *all)
{
    static const char rule[] = "MPI-5.0 15.3.7: counters, aggregates and timers start at 0";
    EACH_VARIABLE (v, all)
        expect_zero(v, rule);
    exercise(MPI_COMM_WORLD);
    expect_unchanged(all, "MPI-5.0 15.3.7: a new handle is stopped, unless continuous");
    Experiment later = begin();
    EACH_VARIABLE (v, &later)
        expect_zero(v, rule);
    end(&later);
}

static void check_course(const Variable *v, long double earlier, long double value)
{
    static const char rule[] = "MPI-5.0 15.3.7: a variable moves as its class says";
    /* A sum may overflow, but not from the lower half of even the narrowest type. */
    if ((is_sum(v) && earlier < INT32_MAX) || has_class(v, MPI_T_PVAR_CLASS_HIGHWATERMARK))
        MTEST_CHECK(value >= earlier, rule);
    if (has_class(v, MPI_T_PVAR_CLASS_LOWWATERMARK))
        MTEST_CHECK(value <= earlier, rule);
    if (has_class(v, MPI_T_PVAR_CLASS_PERCENTAGE))
        MTEST_CHECK_RANGE(value, 0, 1, rule);
    if (!has_class(v, MPI_T_PVAR_CLASS_STATE) && !has_class(v, MPI_T_PVAR_CLASS_GENERIC))
        MTEST_CHECK(value >= 0, rule);
}

static void check_running(Experiment *all)
{
    switch_each(all, MPI_T_pvar_start);
    read_all(all);
    for (int round = 0; round < 3; round++) {
        exercise(MPI_COMM_WORLD);
        EACH_VARIABLE (v, all) {
            read_value(v);
            for (int i = 0; i < v->count; i++)
                check_course(v, element(v, v->earlier, i), element(v, v->value, i));
        }
    }
}

static void check_stopped(Experiment *all)
{
    measure(all);
    exercise(MPI_COMM_WORLD);
    expect_unchanged(all, "MPI-5.0 15.3.7: a stopped variable is not updated");
    switch_each(all, MPI_T_pvar_start);
    EACH_VARIABLE (v, all) {
        read_value(v);
        for (int i = 0; i < v->count && is_sum(v); i++)
            check_course(v, element(v, v->earlier, i), element(v, v->value, i));
    }
}

static void check_continuous(Experiment *all)
{
    static const char rule[] = "MPI-5.0 15.3.7: a continuous variable cannot be started or stopped";
    EACH_VARIABLE (v, all) {
        if (!is(v, CONTINUOUS))
            continue;
        if (MPI_T_pvar_start(v->session, v->handle) != MPI_T_ERR_PVAR_NO_STARTSTOP ||
            MPI_T_pvar_stop(v->session, v->handle) != MPI_T_ERR_PVAR_NO_STARTSTOP)
            MTEST_ADVISE(rule, "expected MPI_T_ERR_PVAR_NO_STARTSTOP, got another code");
    }
}

static const char resets[] = "MPI-5.0 15.3.7: a reset gives the starting value, or else "
                             "MPI_T_ERR_PVAR_NO_WRITE";

static void check_reset(Experiment *all)
{
    measure(all);
    EACH_VARIABLE (v, all) {
        if (is(v, READONLY))
            continue;
        const int code = MPI_T_pvar_reset(v->session, v->handle);
        if (code != MPI_SUCCESS)
            MTEST_CHECK_INT(code, MPI_T_ERR_PVAR_NO_WRITE, resets);
        else
            expect_zero(v, resets);
    }
}

static void check_write(Experiment *all)
{
    static const char rule[] = "MPI-5.0 15.3.7: a write sets the value, or else gives "
                               "MPI_T_ERR_PVAR_NO_WRITE";
    read_all(all);
    EACH_VARIABLE (v, all) {
        /* Nothing says which values the other classes may take. */
        if (is(v, READONLY) || !is_sum(v))
            continue;
        for (int i = 0; i < v->count; i++)
            store_value(v->entry->facts.type, v->value, i, 40 + i);
        const int code = MPI_T_pvar_write(v->session, v->handle, v->value);
        if (code != MPI_SUCCESS) {
            MTEST_CHECK_INT(code, MPI_T_ERR_PVAR_NO_WRITE, rule);
        } else if (!is(v, CONTINUOUS)) {
            read_value(v);
            MTEST_CHECK_BYTES(v->value, v->earlier, v->size, rule);
        }
    }
}

static void check_read_only(Experiment *all)
{
    static const char rule[] = "MPI-5.0 15.3.7: a variable that cannot be changed gives "
                               "MPI_T_ERR_PVAR_NO_WRITE";
    read_all(all);
    EACH_VARIABLE (v, all) {
        if (!is(v, READONLY))
            continue;
        MTEST_CHECK_INT(MPI_T_pvar_reset(v->session, v->handle), MPI_T_ERR_PVAR_NO_WRITE, rule);
        MTEST_CHECK_INT(MPI_T_pvar_write(v->session, v->handle, v->value), MPI_T_ERR_PVAR_NO_WRITE,
                        rule);
    }
}

static void check_not_atomic(Experiment *all)
{
    EACH_VARIABLE (v, all)
        if (!is(v, ATOMIC) && !is(v, READONLY))
            MTEST_CHECK_INT(MPI_T_pvar_readreset(v->session, v->handle, v->value),
                            MPI_T_ERR_PVAR_NO_ATOMIC,
                            "MPI-5.0 15.3.7: if it is not atomic, readreset says so");
}

static void check_readreset(Experiment *all)
{
    static const char rule[] = "MPI-5.0 15.3.7: readreset is a read and then a reset";
    measure(all);
    EACH_VARIABLE (v, all) {
        if (!is(v, ATOMIC))
            continue;
        const int code = MPI_T_pvar_readreset(v->session, v->handle, next_value(v));
        if (code != MPI_T_ERR_PVAR_NO_WRITE && MTEST_CHECK_INT(code, MPI_SUCCESS, rule) &&
            is_sum(v) && !is(v, CONTINUOUS)) {
            MTEST_CHECK_BYTES(v->value, v->earlier, v->size, rule);
            expect_zero(v, rule);
        }
    }
}

static void switch_all(Experiment *all, int (*call)(MPI_T_pvar_session, MPI_T_pvar_handle))
{
    MTest_Detail("MPI_T_PVAR_ALL_HANDLES");
    MTEST_CHECK_INT(call(all->session, MPI_T_PVAR_ALL_HANDLES), MPI_SUCCESS,
                    "MPI-5.0 15.3.7: a call for all handles passes over those that it cannot "
                    "apply to, and succeeds even if there is none");
}

static void check_empty_session(Experiment *all)
{
    Experiment empty = {new_session(), NULL, 0};
    MTEST_CHECK(empty.session != all->session, "MPI-5.0 15.3.7: each session is a new one");
    switch_all(&empty, MPI_T_pvar_start);
    switch_all(&empty, MPI_T_pvar_stop);
    switch_all(&empty, MPI_T_pvar_reset);
    end_session(empty.session);
}

static void check_switch_all(Experiment *all)
{
    switch_all(all, MPI_T_pvar_stop);
    switch_all(all, MPI_T_pvar_start);
    switch_all(all, MPI_T_pvar_start);
    exercise(MPI_COMM_WORLD);
    switch_all(all, MPI_T_pvar_stop);
    read_all(all);
    exercise(MPI_COMM_WORLD);
    expect_unchanged(all, "MPI-5.0 15.3.7: MPI_T_PVAR_ALL_HANDLES stops every variable");
}

/* A sum that runs all the while that another handle of it does, counts at least as much. */
static void check_start_all(Experiment *all)
{
    Experiment inner = begin();
    switch_all(all, MPI_T_pvar_start);
    measure(&inner);
    read_all(all);
    EACH_VARIABLE (v, all) {
        const Variable *twin = &inner.variables[v - all->variables];
        if (twin->entry != v->entry || twin->count != v->count || !is_sum(v) || is(v, CONTINUOUS))
            continue;
        for (int i = 0; i < v->count; i++)
            MTEST_CHECK(element(v, v->value, i) >= element(twin, twin->value, i),
                        "MPI-5.0 15.3.7: MPI_T_PVAR_ALL_HANDLES starts every variable, and "
                        "another session does not stop it");
    }
    end(&inner);
}

static void check_reset_all(Experiment *all)
{
    measure(all);
    const int code = MPI_T_pvar_reset(all->session, MPI_T_PVAR_ALL_HANDLES);
    bool refused = false;
    EACH_VARIABLE (v, all) {
        if (is(v, READONLY))
            continue;
        if (code == MPI_SUCCESS)
            expect_zero(v, resets);
        refused |= MPI_T_pvar_reset(v->session, v->handle) != MPI_SUCCESS;
    }
    MTest_Detail("MPI_T_PVAR_ALL_HANDLES");
    MTEST_CHECK_INT(code, refused ? MPI_T_ERR_PVAR_NO_WRITE : MPI_SUCCESS,
                    "MPI-5.0 15.3.7: a reset of all handles passes over read-only variables");
}

static void check_independent(Experiment *all)
{
    static const char rule[] = "MPI-5.0 15.3.7: one session does not influence another";
    measure(all);
    Experiment other = begin();
    measure(&other);
    expect_unchanged(all, rule);
    switch_all(&other, MPI_T_pvar_start);
    exercise(MPI_COMM_WORLD);
    switch_all(&other, MPI_T_pvar_stop);
    expect_unchanged(all, rule);
    EACH_VARIABLE (v, &other)
        if (!is(v, READONLY))
            MPI_T_pvar_reset(v->session, v->handle);
    end(&other);
    expect_unchanged(all, rule);
}

static const struct {
    const char *name;
    void (*check)(Experiment *all);
} cases[] = {
    {"bind and read", read_all},
    {"all handles of an empty session", check_empty_session},
    {"datatypes of the classes", check_datatypes},
    {"new handles", check_fresh},
    {"running", check_running},
    {"stopped and started again", check_stopped},
    {"start and stop when continuous", check_continuous},
    {"reset", check_reset},
    {"write", check_write},
    {"reset and write when read-only", check_read_only},
    {"readreset when not atomic", check_not_atomic},
    {"readreset", check_readreset},
    {"start all handles", check_start_all},
    {"stop all handles", check_switch_all},
    {"reset all handles", check_reset_all},
    {"two sessions", check_independent},
};

int main(int argc, char **argv)
{
    const bool brief = argc > 1 && strcmp(argv[1], "brief") == 0;
    if (argc > 1 && !brief)
        left_out = argv[1];
    start_mpi(MPI_THREAD_SINGLE);
    start_tools(MPI_THREAD_SINGLE);
    make_objects();
    catalog = read_catalog(PVAR);
    for (size_t i = 0; i < (brief ? 1 : MTEST_COUNT(cases)); i++) {
        if (!MTest_Case("%s%s", cases[i].name, brief ? ", as installed" : ""))
            continue;
        Experiment all = begin();
        if (catalog.count == 0 && cases[i].check != check_empty_session)
            MTest_Skip("the library has no performance variables");
        else
            cases[i].check(&all);
        end(&all);
    }
    free_catalog(&catalog);
    free_objects();
    return MTest_Done();
}
