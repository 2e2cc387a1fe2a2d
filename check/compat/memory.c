/* Kinds of memory, and the macro for dtpools. */
#include "capture.h"

static const char rule[] = "MPICH's mpitest.h: memory kinds";

/* A stand-in for dtpools, whose pool fails once it has made `limit` objects. */
enum { DTP_SUCCESS };
typedef int DTP_obj_s;
static int objects_made, objects_freed;

static int DTP_obj_create(int limit, DTP_obj_s *object, MPI_Aint max_size)
{
    MTEST_CHECK_INT(max_size, MTestDefaultMaxBufferSize(), rule);
    *object = ++objects_made;
    return objects_made > limit ? -1 : DTP_SUCCESS;
}

static int DTP_obj_free(DTP_obj_s object)
{
    MTEST_CHECK_INT(object, ++objects_freed, rule);
    return DTP_SUCCESS;
}

static mtest_mem_type_e kind_in(const char *words)
{
    MTestArgList *list = MTestArgListCreate_arg(words);
    mtest_mem_type_e kind = MTestArgListGetMemType(list, "mem");
    MTestArgListDestroy(list);
    return kind;
}

static int allocate(const char *words)
{
    void *buffer;
    MTestMalloc(1, kind_in(words), NULL, &buffer, 0);
    return 0;
}

static void check_names(void)
{
    const char *const words[] = {"-mem=other",  "-mem=host",   "-mem=reg_host", "-mem=device",
                                 "-mem=shared", "-mem=random", "-mem=all"};
    for (int kind = 0; kind < (int)MTEST_COUNT(words); kind++) {
        bool named = kind != MTEST_MEM_TYPE__UNSET && kind != MTEST_MEM_TYPE__ALL;
        MTEST_CHECK_INT(kind_in(words[kind]), kind, rule);
        MTEST_CHECK_STR(MTest_memtype_name(kind), named ? words[kind] + 5 : "INVALID", rule);
    }
    MTEST_CHECK_INT(kind_in(""), MTEST_MEM_TYPE__UNREGISTERED_HOST, rule);
}

static void check_host_memory(void)
{
    const mtest_mem_type_e kind = MTEST_MEM_TYPE__UNREGISTERED_HOST;
    const char zeros[40] = {0};
    void *host = NULL, *device = NULL;
    MTestMalloc(sizeof zeros, kind, NULL, &device, 0);
    MTest_Poison(device, sizeof zeros);
    MTestFree(kind, device, device);
    MTestCalloc(sizeof zeros, kind, &host, &device, 0);
    MTEST_CHECK_PTR(host, device, rule);
    MTestCopyContent("abc", device, 4, kind);
    MTEST_CHECK_BYTES(device, zeros, sizeof zeros, rule);
    MTestCopyContent("abc", device, 4, MTEST_MEM_TYPE__DEVICE);
    MTEST_CHECK_STR(device, "abc", rule);
    MTestFree(kind, host, device);
}

int main(int argc, char **argv)
{
    if (MTest_Case("device memory"))
        check_child(allocate, "-mem=device", (Ending){1, "", "ERROR: unsupported memory type 3\n"},
                    rule);
    MTest_Init(&argc, &argv);
    if (MTest_Case("names"))
        check_names();
    if (MTest_Case("host memory"))
        check_host_memory();
    if (MTest_Case("random kinds")) {
        unsigned seen = 0;
        for (int i = 0; i < 100; i++)
            seen |= 1U << MTest_memtype_random();
        MTEST_CHECK_UINT(seen, 0x1e, rule);
    }
    if (MTest_Case("largest buffer")) {
        unsetenv("MPITEST_MAXBUFFER");
        MTEST_CHECK_INT(MTestDefaultMaxBufferSize(), 1 << (sizeof(void *) > 4 ? 30 : 28), rule);
        setenv("MPITEST_MAXBUFFER", "4096", 1);
        MTEST_CHECK_INT(MTestDefaultMaxBufferSize(), 4096, rule);
    }
#ifdef __GNUC__
    if (MTest_Case("dtpools")) {
        MTEST_CHECK_INT(MTEST_CREATE_AND_FREE_DTP_OBJS(5, 3), 0, rule);
        MTEST_CHECK_INT(objects_freed, 3, rule);
        MTEST_CHECK_INT(MTEST_CREATE_AND_FREE_DTP_OBJS(5, 9), 1, rule);
        MTEST_CHECK_INT(objects_freed, 5, rule);
    }
#endif
    return MTest_Done();
}
