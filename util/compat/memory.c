/* MPICH's kinds of memory, as they are in a build without GPU support. */
#include "mpitest.h"

#include <inttypes.h>

static const char *const names[] = {
    [MTEST_MEM_TYPE__UNREGISTERED_HOST] = "host", [MTEST_MEM_TYPE__REGISTERED_HOST] = "reg_host",
    [MTEST_MEM_TYPE__DEVICE] = "device",          [MTEST_MEM_TYPE__SHARED] = "shared",
    [MTEST_MEM_TYPE__RANDOM] = "random",          [MTEST_MEM_TYPE__ALL] = "all"};

const char *MTest_memtype_name(mtest_mem_type_e kind)
{
    return kind > MTEST_MEM_TYPE__UNSET && kind < MTEST_MEM_TYPE__ALL ? names[kind] : "INVALID";
}

mtest_mem_type_e MTestArgListGetMemType(MTestArgList *list, const char *key)
{
    const char *name = MTestArgListGetString_with_default(list, key, "host");
    for (size_t kind = MTEST_MEM_TYPE__UNREGISTERED_HOST; kind < MTEST_COUNT(names); kind++)
        if (strcmp(name, names[kind]) == 0)
            return (mtest_mem_type_e)kind;
    return MTEST_MEM_TYPE__UNSET;
}

mtest_mem_type_e MTest_memtype_random(void)
{
    static MTestRandom sequence = {1};
    return (mtest_mem_type_e)MTest_RandomInt(&sequence, MTEST_MEM_TYPE__UNREGISTERED_HOST,
                                             MTEST_MEM_TYPE__SHARED);
}

void MTestAlloc(size_t size, mtest_mem_type_e kind, void **hostbuf, void **devicebuf,
                bool is_calloc, int device)
{
    (void)device;
    if (kind != MTEST_MEM_TYPE__UNREGISTERED_HOST) {
        fprintf(stderr, "ERROR: unsupported memory type %d\n", (int)kind);
        exit(1);
    }
    *devicebuf = is_calloc ? calloc(1, size) : malloc(size);
    if (hostbuf)
        *hostbuf = *devicebuf;
}

void MTestFree(mtest_mem_type_e kind, void *hostbuf, void *devicebuf)
{
    (void)devicebuf;
    if (kind == MTEST_MEM_TYPE__UNREGISTERED_HOST)
        free(hostbuf);
}

void MTestCopyContent(const void *from, void *to, size_t size, mtest_mem_type_e kind)
{
    if (kind == MTEST_MEM_TYPE__DEVICE)
        memmove(to, from, size);
}

MPI_Aint MTestDefaultMaxBufferSize(void)
{
    const char *bytes = getenv("MPITEST_MAXBUFFER");
    if (bytes && *bytes)
        return (MPI_Aint)strtoimax(bytes, NULL, 10);
    return (MPI_Aint)(sizeof(void *) > 4 ? 1024 : 256) << 20;
}

void MTest_init_visibility_gpu(void)
{
}

void MTest_finalize_gpu(void)
{
}
