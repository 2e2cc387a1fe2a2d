/* What the library says about the machine: processor name, hardware and kinds of memory.
 * Starting the tool interface changes no answer. */
#include "support.h"

#include <ctype.h>

static void check_processor_name(void)
{
    static const char rule[] =
        "MPI-5.0 9.1.2: the name has resultlen printable characters and then a null character";
    char first[MPI_MAX_PROCESSOR_NAME] = "";
    for (int round = 0; round < 4; round++) {
        /* The length is an output only: what it held does not limit the name. */
        const int presets[] = {UNSET, MPI_MAX_PROCESSOR_NAME, 0, 1};
        int length = presets[round];
        char *name = MTest_Buffer(MPI_MAX_PROCESSOR_NAME, round);
        MTest_Detail("call %d", round + 1);
        MTEST_CALL(MPI_Get_processor_name(name, &length));

        MTEST_CHECK_RANGE(length, 1, MPI_MAX_PROCESSOR_NAME - 1, rule);
        if (check_terminated(name, MPI_MAX_PROCESSOR_NAME, rule)) {
            MTEST_CHECK_INT(length, (int)strlen(name), rule);
            for (const char *c = name; *c; c++)
                MTEST_CHECK(!iscntrl((unsigned char)*c), rule);
            if (round == 0)
                snprintf(first, sizeof first, "%s", name);
            else if (strcmp(name, first) != 0)
                MTEST_ADVISE("MPI-5.0 9.1.2: the name changes only if the process has moved",
                             "the name was %s and is now %s", first, name);
        }
        MTEST_FREE_BUFFER(name, rule);
    }
}

#ifdef HAVE_MPI_GET_HW_RESOURCE_INFO
static void check_hardware_pair(MPI_Info info, int number)
{
    static const char rule[] = "MPI-5.0 9.1.2: hardware keys are URIs, with true or false";
    char key[MPI_MAX_INFO_KEY + 1], value[MPI_MAX_INFO_VAL + 1];
    MTest_Poison(key, sizeof key);
    MTEST_CALL(MPI_Info_get_nthkey(info, number, key));
    if (!check_terminated(key, sizeof key, rule))
        return;
    MTest_Detail("key %s", key);
    MTEST_CHECK(isalpha((unsigned char)key[0]) && strchr(key, ':'), rule);
    info_value(info, key, value);
    if (strcmp(value, "true") != 0 && strcmp(value, "false") != 0)
        MTEST_FAIL(rule, "expected true or false, got \"%s\"", value);
}

static void check_hardware(void)
{
    static const char rule[] = "MPI-5.0 9.1.2: each call creates an info object for the user";
    MPI_Info infos[2] = {MPI_INFO_NULL, MPI_INFO_NULL};
    /* The call is local, so the others need not make it as often. */
    int calls = MTest_Rank() == 0 ? 2 : 1;
    for (int i = 0; i < calls; i++)
        MTEST_CALL(MPI_Get_hw_resource_info(&infos[i]));
    if (!MTEST_CHECK(infos[0] != infos[1], rule))
        return;
    for (int i = 0; i < calls && MTEST_CHECK(infos[i] != MPI_INFO_NULL, rule); i++) {
        int keys = UNSET;
        MTEST_CALL(MPI_Info_get_nkeys(infos[i], &keys));
        MTEST_CHECK(keys >= 0, rule);
        for (int number = 0; number < keys; number++)
            check_hardware_pair(infos[i], number);
        MTEST_CALL(MPI_Info_free(&infos[i]));
    }
}
#else
static void check_hardware(void)
{
    MTest_Missing("MPI_Get_hw_resource_info", 4, 1);
}
#endif

static const char kinds_rule[] =
    "MPI-5.0 11.4.3: objects of the World Model report the same kinds of memory";

static void read_kinds(MPI_Info info, char kinds[MPI_MAX_INFO_VAL + 1])
{
    MTEST_CHECK(info_value(info, "mpi_memory_alloc_kinds", kinds), kinds_rule);
    MTEST_CALL(MPI_Info_free(&info));
}

static void comm_kinds(MPI_Comm comm, char kinds[MPI_MAX_INFO_VAL + 1])
{
    MPI_Info info;
    MTEST_CALL(MPI_Comm_get_info(comm, &info));
    read_kinds(info, kinds);
}

static void check_kind_listed(const char *kinds, const char *kind)
{
    char list[MPI_MAX_INFO_VAL + 3], item[16];
    snprintf(list, sizeof list, ",%s,", kinds);
    snprintf(item, sizeof item, ",%s,", kind);
    if (!strstr(list, item))
        MTEST_FAIL("MPI-5.0 11.4.3: the default kinds of memory include mpi and system",
                   "expected %s among the kinds, got \"%s\"", kind, kinds);
}

static void check_memory_kinds(void)
{
    char world[MPI_MAX_INFO_VAL + 1], other[MPI_MAX_INFO_VAL + 1];
    MPI_Comm dup;
    MPI_Win win;
    MPI_Info info;
    void *base;
    if (!MTest_Claims(4, 1)) {
        MTest_Skip("kinds of memory came with MPI 4.1");
        return;
    }
    comm_kinds(MPI_COMM_WORLD, world);
    check_kind_listed(world, "mpi");
    check_kind_listed(world, "system");

    MTest_Detail("MPI_COMM_SELF");
    comm_kinds(MPI_COMM_SELF, other);
    MTEST_CHECK_STR(other, world, kinds_rule);

    MTest_Detail("duplicate");
    MTEST_CALL(MPI_Comm_dup(MPI_COMM_WORLD, &dup));
    comm_kinds(dup, other);
    MTEST_CHECK_STR(other, world, kinds_rule);
    MTEST_CALL(MPI_Comm_free(&dup));

    MTest_Detail("window");
    MTEST_CALL(MPI_Win_allocate(64, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win));
    MTEST_CALL(MPI_Win_get_info(win, &info));
    read_kinds(info, other);
    MTEST_CHECK_STR(other, world, kinds_rule);
    MTEST_CALL(MPI_Win_free(&win));
}

static void check_beside_tools(void)
{
    int provided;
    check_answers();
    MTEST_CALL(MPI_T_init_thread(MPI_THREAD_MULTIPLE, &provided));
    check_answers();
    MTEST_CALL(MPI_T_finalize());
    check_answers();
}

int main(int argc, char **argv)
{
    MTest_Init_thread(&argc, &argv, MPI_THREAD_SINGLE, &(int){0});
    if (MTest_Case("processor name"))
        check_processor_name();
    if (MTest_Case("hardware resources"))
        check_hardware();
    if (MTest_Case("kinds of memory"))
        check_memory_kinds();
    if (MTest_Case("answers beside the tool interface"))
        check_beside_tools();
    return MTest_Done();
}
