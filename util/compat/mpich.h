/* The rest of MPICH's mpitest.h, of versions 3.2, 4.0 and 5.0 at once. Part of mpitest.h.
 *
 * Our own tests use none of it. docs/mpich-library.md lists the differences from MPICH's. Like all
 * of mpitest.h it must compile as C89 and as C++. */
#ifndef MTEST_COMPAT_MPICH_H
#define MTEST_COMPAT_MPICH_H

#include "../mpithreadtest.h"

#ifdef __cplusplus
extern "C" {
#endif

#ifndef MTEST_MPI_VERSION
#define MTEST_MPI_VERSION MPI_VERSION
#endif
#ifndef MTEST_MPI_SUBVERSION
#define MTEST_MPI_SUBVERSION MPI_SUBVERSION
#endif
#define MTEST_HAVE_MIN_MPI_VERSION(major, minor)                                                   \
    (MTEST_MPI_VERSION > (major) ||                                                                \
     (MTEST_MPI_VERSION == (major) && MTEST_MPI_SUBVERSION >= (minor)))

#define MTEST_VG_MEM_INIT(address, size)                                                           \
    do {                                                                                           \
        memset(address, 0, size);                                                                  \
    } while (0)

/* For a library that cannot be finalized from an exit handler, compile the tests with one of these:
 * MTest_Finalize then ends in MPI_Finalize, as in MPICH 4, or leaves it to the test, as in 3.2. */
void mtest_finalize_at_once(int errs);
void mtest_finalize_never(int errs);
#if defined MTEST_FINALIZE_AT_ONCE && defined MTEST_FINALIZE_NEVER
#error "define only one of MTEST_FINALIZE_AT_ONCE and MTEST_FINALIZE_NEVER"
#elif defined MTEST_FINALIZE_AT_ONCE
#define MTest_Finalize mtest_finalize_at_once
#elif defined MTEST_FINALIZE_NEVER
#define MTest_Finalize mtest_finalize_never
#endif

/* A test may define `int run(const char *arg)` in place of main. It is not declared here, because
 * other tests use that name for other things. */
typedef int (*run_fn)(const char *arg);
struct mpitest {
    const char *name;
    run_fn run;
};

/* Messages and settings. */
void MTestPrintError(int code);
void MTestPrintErrorMsg(const char message[], int code);
/* Prints if MPITEST_VERBOSE is above 0 and at least `level`. */
void MTestPrintfMsg(int level, const char format[], ...);
void MTestError(const char message[]);
void MTestSleep(int seconds);
void MTestGetDbgInfo(int *debug, int *verbose);
int MTestGetStressLevel(void);

/* Sets 1 or 0, or -1 if the universe size is unknown. Returns the number of failed queries. */
int MTestSpawnPossible(int *can_spawn);
int MTestIsBasicDtype(MPI_Datatype type);
/* Returns the number of mismatches. The count is compared only for a predefined type. */
int MTestCheckStatus(MPI_Status *status, MPI_Datatype type, int count, int source, int tag,
                     bool verbose);

/* Iterators, collective over MPI_COMM_WORLD. They return their step plus 1, which may come with
 * MPI_COMM_NULL, or 0 at the end, and then start again. */
int MTestGetIntracommGeneral(MPI_Comm *comm, int min_size, int allow_smaller);
int MTestGetIntracomm(MPI_Comm *comm, int min_size);
int MTestGetIntercomm(MPI_Comm *comm, int *is_left_group, int min_size);
int MTestGetComm(MPI_Comm *comm, int min_size);
const char *MTestGetIntracommName(void);
const char *MTestGetIntercommName(void);
/* Leaves world, self and null as they are. */
void MTestFreeComm(MPI_Comm *comm);

/* Each sends some data through the communicator and returns the number of wrong values. */
int MTestTestComm(MPI_Comm comm);
int MTestTestIntracomm(MPI_Comm comm);
int MTestTestIntercomm(MPI_Comm comm);
/* Makes the ranks differ in their next context ids. Reseeds rand with the rank. */
void MTestCommRandomize(void);

/* An iterator like those above. The second argument is ignored. */
int MTestGetWin(MPI_Win *win, int must_be_passive);
const char *MTestGetWinName(void);
void MTestFreeWin(MPI_Win *win);

/* Where the data lies: `blocks` blocks of `length`, `stride` apart, the first at `start`. */
typedef struct {
    MPI_Aint blocks, length, stride, start;
} MTestBlocks;

/* One side of a transfer. Byte i of the data is 0xff ^ (i & 0xff), whatever the layout. */
typedef struct MTestDatatype {
    MPI_Datatype datatype;
    MPI_Aint count;
    /* Null until InitBuf, which fills it: the send side with the data, the other with 0xff. */
    void *buf;
    int isBasic, printErrors;
    void *(*InitBuf)(struct MTestDatatype *);
    void *(*FreeBuf)(struct MTestDatatype *);
    /* Returns the number of wrong bytes. */
    int (*CheckBuf)(struct MTestDatatype *);
    /* Private, in bytes. */
    MTestBlocks mtest_blocks;
} MTestDatatype;

/* A local iterator over pairs of types with matching signatures. */
int MTestGetDatatypes(MTestDatatype *send, MTestDatatype *recv, MPI_Aint count);
void MTestFreeDatatype(MTestDatatype *type);
/* Returns 1 if the count or the data is wrong. The status may be null. */
int MTestCheckRecv(MPI_Status *status, MTestDatatype *type);
/* The last four results stay valid. */
const char *MTestGetDatatypeName(MTestDatatype *type);
/* These choose the pairs of the next pass: 149, 37 or 9. */
void MTestInitFullDatatypes(void);
void MTestInitMinDatatypes(void);
void MTestInitBasicDatatypes(void);
void MTestResetDatatypes(void);
int MTestGetDatatypeIndex(void);
#define MTEST_DATATYPE_FOR_EACH_COUNT(count) for ((count) = 1; (count) <= 262144; (count) *= 8)

/* Kinds of memory. There is no GPU support, so only UNREGISTERED_HOST can be allocated. */
typedef enum {
    MTEST_MEM_TYPE__UNSET,
    MTEST_MEM_TYPE__UNREGISTERED_HOST,
    MTEST_MEM_TYPE__REGISTERED_HOST,
    MTEST_MEM_TYPE__DEVICE,
    MTEST_MEM_TYPE__SHARED,
    MTEST_MEM_TYPE__RANDOM,
    MTEST_MEM_TYPE__ALL
} mtest_mem_type_e;

void MTestAlloc(size_t size, mtest_mem_type_e kind, void **hostbuf, void **devicebuf,
                bool is_calloc, int device);
#define MTestMalloc(size, kind, hostbuf, devicebuf, device)                                        \
    MTestAlloc(size, kind, hostbuf, devicebuf, 0, device)
#define MTestCalloc(size, kind, hostbuf, devicebuf, device)                                        \
    MTestAlloc(size, kind, hostbuf, devicebuf, 1, device)
void MTestFree(mtest_mem_type_e kind, void *hostbuf, void *devicebuf);
/* Copies only for DEVICE: every other kind has a single buffer. */
void MTestCopyContent(const void *from, void *to, size_t size, mtest_mem_type_e kind);
const char *MTest_memtype_name(mtest_mem_type_e kind);
mtest_mem_type_e MTest_memtype_random(void);
MPI_Aint MTestDefaultMaxBufferSize(void);
void MTest_init_visibility_gpu(void);
void MTest_finalize_gpu(void);

/* For tests that bring MPICH's dtpools: keeps an idle rank's pool in step. Yields 1 on failure. */
#define MTEST_CREATE_AND_FREE_DTP_OBJS(pool, count)                                                \
    __extension__({                                                                                \
        int mtest_left = (count), mtest_failed = 0;                                                \
        DTP_obj_s mtest_object;                                                                    \
        while (!mtest_failed && mtest_left-- > 0)                                                  \
            mtest_failed =                                                                         \
                DTP_obj_create(pool, &mtest_object, MTestDefaultMaxBufferSize()) != DTP_SUCCESS || \
                DTP_obj_free(mtest_object) != DTP_SUCCESS;                                         \
        mtest_failed;                                                                              \
    })

/* Arguments of the form -key=value, or -key for the value 1. An empty list is null. */
typedef void MTestArgList;

MTestArgList *MTestArgListCreate(int argc, char *argv[]);
MTestArgList *MTestArgListCreate_arg(const char *words);
void MTestArgListDestroy(MTestArgList *list);
char *MTestArgListSearch(MTestArgList *list, const char *key);
/* These three exit with 255 if the key is absent. */
char *MTestArgListGetString(MTestArgList *list, const char *key);
int MTestArgListGetInt(MTestArgList *list, const char *key);
long MTestArgListGetLong(MTestArgList *list, const char *key);
const char *MTestArgListGetString_with_default(MTestArgList *list, const char *key,
                                               const char *otherwise);
int MTestArgListGetInt_with_default(MTestArgList *list, const char *key, int otherwise);
long MTestArgListGetLong_with_default(MTestArgList *list, const char *key, long otherwise);
mtest_mem_type_e MTestArgListGetMemType(MTestArgList *list, const char *key);

/* These split at commas. Release the numbers with free. */
int *MTestParseIntList(const char *text, int *count);
char **MTestParseStringList(const char *text, int *count);
void MTestFreeStringList(char **strings, int count);

#ifdef __cplusplus
}
#endif

#endif
