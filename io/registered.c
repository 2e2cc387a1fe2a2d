/* User-defined data representations. Ours keeps an int in three bytes, the highest first. */
#include "registered.h"

#include "calls.h"
#include "files.h"

enum { WIDTH = 3, VALUES = 5 };

static const char rule[] =
    "MPI-5.0 14.5.3: accesses convert all data with the registered functions";

/* The extra state of the callbacks. */
static struct {
    int result;
    MPI_Aint extent;
} state;

static int give_extent(MPI_Datatype type, MPI_Aint *extent, void *extra)
{
    MTEST_CHECK_PTR(extra, &state, rule);
    MTEST_CHECK(type == MPI_INT, "MPI-5.0 14.5.3: only the user's predefined types are asked for");
    *extent = state.extent;
    return MPI_SUCCESS;
}

static int decode_large(void *user, MPI_Datatype type, MPI_Count count, void *stored,
                        MPI_Offset position, void *extra)
{
    const unsigned char *bytes = stored;
    (void)type;
    MTEST_CHECK_PTR(extra, &state, rule);
    for (MPI_Count i = 0; i < count; i++, bytes += WIDTH)
        ((int *)user)[position + i] = bytes[0] << 16 | bytes[1] << 8 | bytes[2];
    return state.result;
}

static int encode_large(void *user, MPI_Datatype type, MPI_Count count, void *stored,
                        MPI_Offset position, void *extra)
{
    (void)type;
    MTEST_CHECK_PTR(extra, &state, rule);
    for (MPI_Count i = 0; i < count * WIDTH; i++)
        ((unsigned char *)stored)[i] =
            (unsigned char)(((int *)user)[position + i / WIDTH] >> 8 * (WIDTH - 1 - i % WIDTH));
    return state.result;
}

static int decode(void *user, MPI_Datatype type, int count, void *stored, MPI_Offset position,
                  void *extra)
{
    return decode_large(user, type, count, stored, position, extra);
}

static int encode(void *user, MPI_Datatype type, int count, void *stored, MPI_Offset position,
                  void *extra)
{
    return encode_large(user, type, count, stored, position, extra);
}

static int register_as(const char *name, bool converts, bool large)
{
    state.result = MPI_SUCCESS;
    state.extent = converts ? WIDTH : (MPI_Aint)sizeof(int);
#ifdef HAVE_MPI_FILE_READ_C
    if (large)
        return MPI_Register_datarep_c(name, converts ? decode_large : MPI_CONVERSION_FN_NULL_C,
                                      converts ? encode_large : MPI_CONVERSION_FN_NULL_C,
                                      give_extent, &state);
#endif
    (void)large;
    return MPI_Register_datarep(name, converts ? decode : MPI_CONVERSION_FN_NULL,
                                converts ? encode : MPI_CONVERSION_FN_NULL, give_extent, &state);
}

static void check_duplicate(const char *name, bool large)
{
    static const char twice[] = "MPI-5.0 14.5.3: a name can be registered once, and then raises "
                                "MPI_ERR_DUP_DATAREP";
    if (CHECK_SUCCESS(register_as(name, false, large), twice))
        CHECK_CLASS(register_as(name, false, large), MPI_ERR_DUP_DATAREP, twice);
}

static void check_accesses(const File *file, const int *values, bool converts)
{
    int got[VALUES] = {0};
    MPI_Aint extent = -1;
    MTEST_CALL(MPI_File_get_type_extent(file->handle, MPI_INT, &extent));
    MTEST_CHECK_INT(extent, state.extent, "MPI-5.0 14.5.1: the callback gives the extent");
    CHECK_SUCCESS(MPI_File_write_at(file->handle, 1, values, VALUES, MPI_INT, MPI_STATUS_IGNORE),
                  rule);
    CHECK_SUCCESS(MPI_File_read_at(file->handle, 1, got, VALUES, MPI_INT, MPI_STATUS_IGNORE), rule);
    MTEST_CHECK_BYTES(got, values, sizeof got, rule);
    if (!converts)
        return;
    state.result = MPI_ERR_OTHER;
    CHECK_CLASS(MPI_File_read_at(file->handle, 1, got, VALUES, MPI_INT, MPI_STATUS_IGNORE),
                MPI_ERR_CONVERSION,
                "MPI-5.0 14.5.3: a failed conversion raises MPI_ERR_CONVERSION");
}

static void check_use(const char *name, bool converts, bool large)
{
    static const int values[VALUES] = {0x616263, 0x646566, 0x676869, 0x6A6B6C, 0x6D6E6F};
    char stored[sizeof values];
    if (!CHECK_SUCCESS(register_as(name, converts, large), rule))
        return;
    File file = old_file(MPI_COMM_SELF, 0);
    open_file(&file, MPI_MODE_RDWR, NULL);
    const bool set =
        CHECK_SUCCESS(MPI_File_set_view(file.handle, 0, MPI_INT, MPI_INT, name, MPI_INFO_NULL),
                      "MPI-5.0 14.5.3: a registered name can be used in a view");
    if (set)
        check_accesses(&file, values, converts);
    close_file(&file);
    const size_t size = VALUES * (size_t)state.extent;
    load_bytes(&file, state.extent, stored, size);
    if (set)
        MTEST_CHECK_BYTES(stored, converts ? "abcdefghijklmno" : (const void *)values, size, rule);
    remove_file(&file);
}

void check_registered(void)
{
    static const char *const uses[] = {"without conversion", "with conversion", "twice"};
    for (int large = 0; large < 2; large++)
        for (size_t use = 0; use < MTEST_COUNT(uses); use++) {
            char name[64];
            snprintf(name, sizeof name, "registered %s%s", uses[use], large ? ", large count" : "");
            if (!MTest_Case("%s", name) || !need_call((Call){.large = large}))
                continue;
            if (use < 2)
                check_use(name, use, large);
            else
                check_duplicate(name, large);
        }
}
