/* Every constant of the edition that the library claims is there, each a case of its own, and the
 * constants keep the relations and limits that the standard states. */
#include "survey.h"

#include <fnmatch.h>
#include <limits.h>

static bool is_integer(const Name *constant)
{
    return strcmp(constant->type, "int") == 0 || strcmp(constant->type, "MPI_Offset") == 0;
}

/* Before MPI 4.1 only the lengths of strings had to be known at compile time. Whether the
 * "initialization expressions" that take the other constants include static ones is not said. */
static void check_form(const Name *constant)
{
    const char *rule = is_integer(constant)
                           ? "MPI-5.0 2.5.4: an integer constant is an integer constant expression "
                             "of the type in annex A.1"
                           : "MPI-5.0 2.5.4: a constant can be used to initialize its type";
    const bool strict = MTEST_STANDARD_ABI || (is_integer(constant) && MTest_Claims(4, 1));
    const char *use = is_integer(constant) ? "case label" : "static initializer";

    if (strict)
        MTEST_CHECKED(rule);
    if (!(constant->found & FIXED)) {
        if (strict || strncmp(constant->name, "MPI_MAX_", 8) == 0)
            MTEST_FAIL(rule, "it does not compile as a %s", use);
        else
            MTEST_ADVISE(rule, "%s does not compile as a %s", constant->name, use);
    }
    if (!constant->has_type) {
        if (strict)
            MTEST_FAIL(rule, "expected the type %s, got another", constant->type);
        else
            MTEST_ADVISE(rule, "%s does not have the type %s", constant->name, constant->type);
    }
}

static void check_constant(const Name *constant)
{
    static const char rule[] = "MPI-5.0 2.5.4: mpi.h defines the constants of annex A.1";
    MTEST_CHECKED(rule);
    if (!(constant->found & USABLE)) {
        if (constant->needed_by == FORTRAN && constant->found & (DECLARED | MACRO))
            MTEST_ADVISE(rule, "%s may link only with the Fortran library", constant->name);
        else
            MTEST_FAIL(rule, "%s %s", constant->name,
                       constant->found & (DECLARED | MACRO) ? "is in mpi.h, but cannot be used"
                                                            : "is not in mpi.h");
        return;
    }
    if (*constant->type)
        check_form(constant);
    if (MTEST_STANDARD_ABI && constant->abi_value != NO_VALUE)
        MTEST_CHECK_INT(constant->value, constant->abi_value,
                        "MPI-5.0 20.3: the standard ABI has the values of annex A.1");
}

typedef enum { DISTINCT, ASCENDING, BITS } Relation;

/* `members` holds globs of names, or a C type. Those that must ascend are in the order of the list.
 */
static const struct {
    const char *name;
    Relation relation;
    const char *members, *section;
} sets[] = {
    {"error classes", DISTINCT, "MPI_SUCCESS MPI_ERR_[!L]* MPI_ERR_LO* MPI_T_ERR_*", "MPI-5.0 9.4"},
    {"special ranks", DISTINCT, "MPI_PROC_NULL MPI_ANY_SOURCE", "MPI-5.0 3.10"},
    {"special roots", DISTINCT, "MPI_PROC_NULL MPI_ROOT", "MPI-5.0 6.2.3"},
    {"translated ranks", DISTINCT, "MPI_PROC_NULL MPI_UNDEFINED", "MPI-5.0 7.3.1"},
    {"special buffers", DISTINCT, "MPI_BOTTOM MPI_IN_PLACE", "MPI-5.0 6.2.1"},
    {"special weights", DISTINCT, "MPI_UNWEIGHTED MPI_WEIGHTS_EMPTY", "MPI-5.0 8.5.4"},
    {"thread levels", ASCENDING, "MPI_THREAD_*", "MPI-5.0 11.2.1"},
    {"comparisons", DISTINCT, "MPI_IDENT MPI_CONGRUENT MPI_SIMILAR MPI_UNEQUAL", "MPI-5.0 7.4.1"},
    {"topologies", DISTINCT, "MPI_CART MPI_*GRAPH MPI_UNDEFINED", "MPI-5.0 8.5.5"},
    {"split types", DISTINCT, "MPI_COMM_TYPE_* MPI_UNDEFINED", "MPI-5.0 7.4.2"},
    {"combiners", DISTINCT, "MPI_COMBINER_*", "MPI-5.0 5.1.13"},
    {"orders", DISTINCT, "MPI_ORDER_*", "MPI-5.0 5.1.3"},
    {"distributions", DISTINCT, "MPI_DISTRIBUTE_[BCN]*", "MPI-5.0 5.1.4"},
    {"type classes", DISTINCT, "MPI_TYPECLASS_*", "MPI-5.0 19.1.9"},
    {"keys of communicators", DISTINCT,
     "MPI_KEYVAL_INVALID MPI_TAG_UB MPI_IO MPI_HOST MPI_WTIME_IS_GLOBAL MPI_APPNUM "
     "MPI_LASTUSEDCODE MPI_UNIVERSE_SIZE",
     "MPI-5.0 7.7.2"},
    {"keys of windows", DISTINCT,
     "MPI_KEYVAL_INVALID MPI_WIN_BASE MPI_WIN_SIZE MPI_WIN_DISP_UNIT MPI_WIN_CREATE_FLAVOR "
     "MPI_WIN_MODEL",
     "MPI-5.0 12.2.6"},
    {"window flavors", DISTINCT, "MPI_WIN_FLAVOR_*", "MPI-5.0 12.2.6"},
    {"memory models", DISTINCT, "MPI_WIN_UNIFIED MPI_WIN_SEPARATE", "MPI-5.0 12.4"},
    {"lock types", DISTINCT, "MPI_LOCK_*", "MPI-5.0 12.5.3"},
    {"assertions", BITS, "MPI_MODE_NO*", "MPI-5.0 12.5.5"},
    {"access modes", BITS, "MPI_MODE_[!N]*", "MPI-5.0 14.2.1"},
    {"seek origins", DISTINCT, "MPI_SEEK_*", "MPI-5.0 14.4.3"},
    {"Fortran status fields", DISTINCT, "MPI_F_SOURCE MPI_F_TAG MPI_F_ERROR", "MPI-5.0 19.3.5"},
    {"verbosities", ASCENDING, "MPI_T_VERBOSITY_*", "MPI-5.0 15.3.1"},
    {"bindings", DISTINCT, "MPI_T_BIND_*", "MPI-5.0 15.3.2"},
    {"scopes", DISTINCT, "MPI_T_SCOPE_*", "MPI-5.0 15.3.6"},
    {"variable classes", DISTINCT, "MPI_T_PVAR_CLASS_*", "MPI-5.0 15.3.7"},
    {"safety levels", DISTINCT, "MPI_T_CB_*", "MPI-5.0 15.3.8"},
    {"source orders", DISTINCT, "MPI_T_SOURCE_*", "MPI-5.0 15.3.8"},
    {"variable handles", DISTINCT, "MPI_T_pvar_handle", "MPI-5.0 15.3.7"},
    {"communicators", DISTINCT, "MPI_Comm", "MPI-5.0 2.5.1"},
    {"datatypes", DISTINCT, "MPI_Datatype", "MPI-5.0 7.8"},
    {"error handlers", DISTINCT, "MPI_Errhandler", "MPI-5.0 9.3"},
    {"groups", DISTINCT, "MPI_Group", "MPI-5.0 7.2.1"},
    {"info objects", DISTINCT, "MPI_Info", "MPI-5.0 2.5.1"},
    {"messages", DISTINCT, "MPI_Message", "MPI-5.0 3.8.2"},
    {"operations", DISTINCT, "MPI_Op", "MPI-5.0 6.9.2"},
};

/* Optional datatypes are left out: one that is not supported may be the null handle. */
static bool belongs(const Name *constant, const char *members)
{
    if (!(constant->found & USABLE) || !is_due(constant) ||
        (strcmp(constant->type, "MPI_Datatype") == 0 && constant->needed_by != ALWAYS))
        return false;
    if (strcmp(constant->type, members) == 0)
        return true;
    while (*members) {
        char glob[64];
        const int length = (int)strcspn(members, " ");
        snprintf(glob, sizeof glob, "%.*s", length, members);
        if (fnmatch(glob, constant->name, 0) == 0)
            return true;
        members += length + (members[length] == ' ');
    }
    return false;
}

static void check_set(size_t set)
{
    static const char *const words[] = {
        [DISTINCT] = "constants of different meaning differ",
        [ASCENDING] = "the constants ascend in the order listed",
        [BITS] = "the constants are combined by bitwise or",
    };
    /* The checks know a rule by its address. */
    static char rules[MTEST_COUNT(sets)][100];
    const Relation relation = sets[set].relation;
    const char *members = sets[set].members, *rule = rules[set];
    snprintf(rules[set], sizeof *rules, "%s: %s", sets[set].section, words[relation]);
    for (const Name *one = surveyed_constants; one->name; one++) {
        if (!belongs(one, members))
            continue;
        intptr_t other_bits = 0;
        for (const Name *other = surveyed_constants; other->name; other++) {
            if (other == one || !belongs(other, members))
                continue;
            const bool synonyms = *one->type == 'M' && one->abi_value == other->abi_value;
            other_bits |= other->value;
            MTEST_CHECKED(rule);
            if (other > one && !synonyms &&
                (relation == ASCENDING ? one->value >= other->value : one->value == other->value))
                MTEST_FAIL(rule, "%s is %jd, and %s is %jd", one->name, (intmax_t)one->value,
                           other->name, (intmax_t)other->value);
        }
        if (relation == BITS && !(one->value & ~other_bits))
            MTEST_FAIL(rule, "%s has no bit of its own", one->name);
    }
}

static void check_range(const char *members, intptr_t least, intptr_t most, const char *rule)
{
    for (const Name *constant = surveyed_constants; constant->name; constant++) {
        if (!belongs(constant, members))
            continue;
        MTest_Detail("%s", constant->name);
        MTEST_CHECK_RANGE(constant->value, least, most, rule);
    }
}

/* INT_MAX for a constant that is missing, which its own case reports. */
static intptr_t value_of(const char *name)
{
    for (const Name *constant = surveyed_constants; constant->name; constant++)
        if (belongs(constant, name))
            return constant->value;
    return INT_MAX;
}

static void check_limits(void)
{
    const int with_null = MTest_Claims(5, 0);
    check_range("MPI_SUCCESS", 0, 0, "MPI-5.0 9.4: MPI_SUCCESS is 0");
    check_range("MPI_ERR_* MPI_T_ERR_*", 1, value_of("MPI_ERR_LASTCODE"),
                "MPI-5.0 9.4: error classes lie above 0 and up to MPI_ERR_LASTCODE");
    check_range("MPI_ANY_SOURCE MPI_PROC_NULL MPI_ROOT MPI_UNDEFINED", INT_MIN, -1,
                "MPI-5.0 2.5.4: a special value lies outside the regular range");
    check_range("MPI_MAX_*_* MPI_BSEND_OVERHEAD", 0, INT_MAX, "MPI-5.0 2.5.4: sizes are positive");
    check_range("MPI_MAX_OBJECT_NAME", 64, INT_MAX, "MPI-5.0 7.8: the limit is at least 64");
    check_range("MPI_MAX_DATAREP_STRING", 64, INT_MAX, "MPI-5.0 14.5.3: the limit is at least 64");
    check_range("MPI_MAX_STRINGTAG_LEN", 63, INT_MAX, "MPI-5.0 7.4.2: the limit is at least 63");
    check_range("MPI_MAX_PSET_NAME_LEN", 63, INT_MAX, "MPI-5.0 11.3.2: the limit is at least 63");
    check_range("MPI_MAX_INFO_KEY", 32 + with_null, 255 + with_null,
                "MPI-5.0 10: keys may have from 32 to 255 characters");
    check_range("MPI_F_SOURCE MPI_F_TAG MPI_F_ERROR", 0, value_of("MPI_F_STATUS_SIZE") - 1,
                "MPI-5.0 19.3.5: these are indices into a Fortran status");
}

static void check_any_tag(void)
{
    int *highest, found = 0;
    const intptr_t any = value_of("MPI_ANY_TAG");
    MTEST_CALL(MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &highest, &found));
    MTEST_CHECK(!found || any < 0 || any > *highest || any == INT_MAX,
                "MPI-5.0 2.5.4: MPI_ANY_TAG lies outside the range of tags");
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    read_constants();
    for (const Name *constant = surveyed_constants; constant->name; constant++)
        if ((is_due(constant) || (MTEST_STANDARD_ABI && constant->found & USABLE)) &&
            MTest_Case("%s", constant->name))
            check_constant(constant);
    for (size_t i = 0; i < MTEST_COUNT(sets); i++)
        if (MTest_Case("%s", sets[i].name))
            check_set(i);
    if (MTest_Case("limits")) {
        check_any_tag();
        check_limits();
    }
    return MTest_Done();
}
