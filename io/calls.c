#include "calls.h"

#include "files.h"

#define ROUTINE(positioning, synchronism, collective)                                              \
    (6 * (positioning) + 2 * (synchronism) + (collective))

Call call_at(int index)
{
    static const struct {
        Positioning positioning;
        Synchronism synchronism;
        bool collective;
    } routines[] = {
        {EXPLICIT, BLOCKING, false},    {INDIVIDUAL, BLOCKING, false},
        {EXPLICIT, NONBLOCKING, false}, {INDIVIDUAL, NONBLOCKING, false},
        {EXPLICIT, BLOCKING, true},     {INDIVIDUAL, BLOCKING, true},
        {EXPLICIT, SPLIT, true},        {INDIVIDUAL, SPLIT, true},
        {EXPLICIT, NONBLOCKING, true},  {INDIVIDUAL, NONBLOCKING, true},
        {SHARED, BLOCKING, false},      {SHARED, NONBLOCKING, false},
        {SHARED, BLOCKING, true},       {SHARED, SPLIT, true},
    };
    const int row = index % PLAIN_CALLS / 2;
    return (Call){routines[row].positioning, routines[row].synchronism, routines[row].collective,
                  .writes = index % 2, .large = index >= PLAIN_CALLS};
}

const char *call_name(Call call)
{
    static const char *const endings[][2] = {[EXPLICIT] = {"_at", "_at_all"},
                                             [INDIVIDUAL] = {"", "_all"},
                                             [SHARED] = {"_shared", "_ordered"}};
    static char name[64];
    snprintf(name, sizeof name, "MPI_File_%s%s%s%s%s", call.synchronism == NONBLOCKING ? "i" : "",
             call.writes ? "write" : "read", endings[call.positioning][call.collective],
             call.synchronism == SPLIT ? "_begin" : "", call.large ? "_c" : "");
    return name;
}

static bool is_linked(Call call)
{
    (void)call;
#ifndef HAVE_MPI_FILE_READ_C
    if (call.large)
        return false;
#endif
#ifndef HAVE_MPI_FILE_IREAD_ALL
    if (call.collective && call.synchronism == NONBLOCKING)
        return false;
#endif
    return true;
}

bool has_call(Call call)
{
    return is_linked(call) && (!call.large || MTest_Claims(4, 0));
}

bool need_call(Call call)
{
    if (call.large && !MTest_Needs("large counts", 4, 0))
        return false;
    if (!is_linked(call))
        MTest_Missing(call_name(call), call.large ? 4 : 3, call.large ? 0 : 1);
    return is_linked(call);
}

const char *family_name(int family)
{
    static const char *const names[FAMILIES] = {
        "read",         "write",         "iread",        "iwrite",       "read_all",
        "write_all",    "iread_all",     "iwrite_all",   "read_shared",  "write_shared",
        "iread_shared", "iwrite_shared", "read_ordered", "write_ordered"};
    return names[family];
}

static int family_of(Call call)
{
    const int kind = 2 * call.collective + (call.synchronism == NONBLOCKING);
    return 2 * (4 * (call.positioning == SHARED) + kind) + call.writes;
}

int family_calls(int family, Call calls[FAMILY_SIZE])
{
    int count = 0;
    for (int i = 0; i < PLAIN_CALLS; i++)
        if (family_of(call_at(i)) == family && has_call(call_at(i)))
            calls[count++] = call_at(i);
    return count;
}

Call in_either_form(Call call, int turn)
{
    Call large = call;
    large.large = true;
    return turn % 2 && has_call(large) ? large : call;
}

static MPI_Status *status_of(Access *access)
{
    return access->ignores_status ? MPI_STATUS_IGNORE : &access->status;
}

/* clang-format off */
#ifdef HAVE_MPI_FILE_IREAD_ALL
#define NONBLOCKING_COLLECTIVES(verb, c, ...) \
    case ROUTINE(EXPLICIT, NONBLOCKING, 1): return MPI_File_i##verb##_at_all##c(file, offset, __VA_ARGS__, request); \
    case ROUTINE(INDIVIDUAL, NONBLOCKING, 1): return MPI_File_i##verb##_all##c(file, __VA_ARGS__, request);
#else
#define NONBLOCKING_COLLECTIVES(verb, c, ...)
#endif

#define START(verb, c, ...) \
    switch (ROUTINE(call.positioning, call.synchronism, call.collective)) { \
    case ROUTINE(EXPLICIT, BLOCKING, 0): return MPI_File_##verb##_at##c(file, offset, __VA_ARGS__, status); \
    case ROUTINE(EXPLICIT, BLOCKING, 1): return MPI_File_##verb##_at_all##c(file, offset, __VA_ARGS__, status); \
    case ROUTINE(EXPLICIT, NONBLOCKING, 0): return MPI_File_i##verb##_at##c(file, offset, __VA_ARGS__, request); \
    case ROUTINE(EXPLICIT, SPLIT, 1): return MPI_File_##verb##_at_all_begin##c(file, offset, __VA_ARGS__); \
    case ROUTINE(INDIVIDUAL, BLOCKING, 0): return MPI_File_##verb##c(file, __VA_ARGS__, status); \
    case ROUTINE(INDIVIDUAL, BLOCKING, 1): return MPI_File_##verb##_all##c(file, __VA_ARGS__, status); \
    case ROUTINE(INDIVIDUAL, NONBLOCKING, 0): return MPI_File_i##verb##c(file, __VA_ARGS__, request); \
    case ROUTINE(INDIVIDUAL, SPLIT, 1): return MPI_File_##verb##_all_begin##c(file, __VA_ARGS__); \
    case ROUTINE(SHARED, BLOCKING, 0): return MPI_File_##verb##_shared##c(file, __VA_ARGS__, status); \
    case ROUTINE(SHARED, BLOCKING, 1): return MPI_File_##verb##_ordered##c(file, __VA_ARGS__, status); \
    case ROUTINE(SHARED, NONBLOCKING, 0): return MPI_File_i##verb##_shared##c(file, __VA_ARGS__, request); \
    case ROUTINE(SHARED, SPLIT, 1): return MPI_File_##verb##_ordered_begin##c(file, __VA_ARGS__); \
    NONBLOCKING_COLLECTIVES(verb, c, __VA_ARGS__) \
    default: abort(); \
    }
/* clang-format on */

static int start(Access *access)
{
    const Call call = access->call;
    const MPI_Offset offset = access->offset;
    MPI_File file = access->file;
    MPI_Request *request = &access->request;
    MPI_Status *status = status_of(access);
#ifdef HAVE_MPI_FILE_READ_C
    if (call.large && call.writes)
        START(write, _c, access->buffer, access->count, access->type)
    if (call.large)
        START(read, _c, access->buffer, access->count, access->type)
#endif
    if (call.writes)
        START(write, , access->buffer, (int)access->count, access->type)
    START(read, , access->buffer, (int)access->count, access->type)
}

static int end_split(Access *access)
{
    MPI_File file = access->file;
    MPI_Status *status = status_of(access);
    void *buffer = access->buffer;
    const bool writes = access->call.writes;
    if (access->call.positioning == EXPLICIT)
        return writes ? MPI_File_write_at_all_end(file, buffer, status)
                      : MPI_File_read_at_all_end(file, buffer, status);
    if (access->call.positioning == INDIVIDUAL)
        return writes ? MPI_File_write_all_end(file, buffer, status)
                      : MPI_File_read_all_end(file, buffer, status);
    return writes ? MPI_File_write_ordered_end(file, buffer, status)
                  : MPI_File_read_ordered_end(file, buffer, status);
}

static const char succeeds[] = "MPI-5.0 14.4.1: a correct data access succeeds";

bool start_access(Access *access)
{
    MTest_Poison(&access->status, sizeof access->status);
    access->request = MPI_REQUEST_NULL;
    return CHECK_SUCCESS(start(access), succeeds);
}

bool finish_access(Access *access)
{
    if (access->call.synchronism == SPLIT)
        return CHECK_SUCCESS(end_split(access), succeeds);
    if (access->call.synchronism == BLOCKING)
        return true;
    return CHECK_SUCCESS(MPI_Wait(&access->request, status_of(access)), succeeds) &&
           MTEST_CHECK(access->request == MPI_REQUEST_NULL,
                       "MPI-5.0 3.7.3: completing a request sets it to MPI_REQUEST_NULL");
}

bool run_access(Access *access)
{
    return start_access(access) && finish_access(access);
}

MPI_Count items_accessed(const Access *access)
{
#ifdef HAVE_MPI_FILE_READ_C
    MPI_Count large = -1;
    if (access->call.large) {
        MTEST_CALL(MPI_Get_count_c(&access->status, access->type, &large));
        return large;
    }
#endif
    int count = -1;
    MTEST_CALL(MPI_Get_count(&access->status, access->type, &count));
    return count;
}
