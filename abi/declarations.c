/* Every function and type of the edition that the library claims is there, each a case of its own.
 */
#include "survey.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <stddef.h>

static bool may_be_macro(const char *name)
{
    if (strstr(name, "MPI_Aint_"))
        return true;
    return !MTest_Claims(4, 1) && (strstr(name, "MPI_Wti") || fnmatch("*_[cf]2[cf]", name, 0) == 0);
}

/* A program for the standard ABI may meet another library than the one that it was built with. */
static bool is_loaded(const char *name)
{
    void *program = dlopen(NULL, RTLD_LAZY);
    const bool loaded = !program || !dlsym(program, "MPI_Finalize") || dlsym(program, name);
    if (program)
        dlclose(program);
    return loaded;
}

static void check_function(const Name *function, const char *rule)
{
    const char *name = function->name;
    MTEST_CHECKED(rule);
    if (function->found & MACRO && may_be_macro(name))
        return;
    if (MTEST_STANDARD_ABI && function->found & DECLARED) {
        if (!is_loaded(name))
            MTEST_FAIL(rule, "%s is not in the library that was loaded", name);
    } else if (function->found & USABLE) {
        return;
    } else if (function->found & DECLARED && function->needed_by == FORTRAN) {
        MTEST_ADVISE(rule, "%s is declared, but may link only with the Fortran library", name);
    } else if (function->found & DECLARED) {
        MTEST_FAIL(rule, "%s is declared, but does not link", name);
    } else if (function->found & MACRO) {
        MTEST_FAIL("MPI-5.0 2.6.4: only a few functions may be macros", "%s is only a macro", name);
    } else {
        MTEST_FAIL(rule, "%s is not in mpi.h; it came with MPI %d.%d", name, function->major,
                   function->minor);
    }
}

static void check_type(const Name *type)
{
    static const char defined[] = "MPI-5.0 2.6.3: mpi.h defines the types of annex A.1";
    const bool is_callback = strchr(type->type, '(');
    const char *rule = is_callback ? "MPI-5.0 2.6.3: mpi.h defines the callback types of annex A.1"
                                   : "MPI-5.0 20.3.2: a handle points to an incomplete structure";
    MTEST_CHECKED(defined);
    if (!(type->found & USABLE)) {
        MTEST_FAIL(defined, "%s is missing", type->name);
    } else if (is_callback || (MTEST_STANDARD_ABI && *type->type)) {
        MTEST_CHECKED(rule);
        if (!type->has_type)
            MTEST_FAIL(rule, "expected the type T of `typedef %s`, got another", type->type);
    }
}

#define IS_SIGNED_INTEGER(type) ((type)-1 < (type)1 && (type)1 / 2 == 0)
#define IS_INT(member) _Generic(((MPI_Status *)0)->member, int : true, default : false)

static void check_integers(void)
{
    static const char counts[] = "MPI-5.0 2.5.8: MPI_Count holds any int, MPI_Aint or MPI_Offset";
    MTEST_CHECK(IS_SIGNED_INTEGER(MPI_Aint) && sizeof(MPI_Aint) >= sizeof(void *),
                "MPI-5.0 2.5.6: MPI_Aint holds any address, and any difference of two");
    MTEST_CHECK(IS_SIGNED_INTEGER(MPI_Offset), "MPI-5.0 14.4.3: an offset may be negative");
    MTEST_CHECK(IS_SIGNED_INTEGER(MPI_Count) && sizeof(MPI_Count) >= sizeof(int), counts);
    MTEST_CHECK(sizeof(MPI_Count) >= sizeof(MPI_Aint), counts);
    MTEST_CHECK(sizeof(MPI_Count) >= sizeof(MPI_Offset), counts);
    MTEST_CHECK(IS_INT(MPI_SOURCE) && IS_INT(MPI_TAG) && IS_INT(MPI_ERROR),
                "MPI-5.0 3.2.5: a status holds a source, a tag and an error code");
}

static void check_abi_layout(void)
{
    static const char integers[] = "MPI-5.0 20.3.5: MPI_Aint is like intptr_t, and MPI_Offset and "
                                   "MPI_Count are like int64_t";
    static const char status[] = "MPI-5.0 20.3.1: a status is eight ints: source, tag, error, and "
                                 "five of the library's";
    MTEST_CHECK_UINT(sizeof(MPI_Aint), sizeof(intptr_t), integers);
    MTEST_CHECK_UINT(sizeof(MPI_Offset), sizeof(int64_t), integers);
    MTEST_CHECK_UINT(sizeof(MPI_Count), sizeof(int64_t), integers);
    MTEST_CHECK_UINT(sizeof(MPI_Status), 8 * sizeof(int), status);
    MTEST_CHECK_UINT(_Alignof(MPI_Status), _Alignof(int), status);
    MTEST_CHECK_UINT(offsetof(MPI_Status, MPI_SOURCE), 0, status);
    MTEST_CHECK_UINT(offsetof(MPI_Status, MPI_TAG), sizeof(int), status);
    MTEST_CHECK_UINT(offsetof(MPI_Status, MPI_ERROR), 2 * sizeof(int), status);
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    for (const Name *function = surveyed_functions; function->name; function += 2) {
        if (!is_due(function) || !MTest_Case("%s()", function->name))
            continue;
        check_function(function, "MPI-5.0 9.1.1: the version says which standard is implemented");
        check_function(function + 1, "MPI-5.0 15.2.1: every function has a PMPI_ name too");
    }
    for (const Name *type = surveyed_types; type->name; type++)
        if (is_due(type) && MTest_Case("%s", type->name))
            check_type(type);
    if (MTest_Case("integer types"))
        check_integers();
    if (MTEST_STANDARD_ABI && MTest_Case("layout of the standard ABI"))
        check_abi_layout();
    return MTest_Done();
}
