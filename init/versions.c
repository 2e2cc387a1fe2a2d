/* The version inquiries give the same, well-formed answers at every stage. */
#include "support.h"

#include <pthread.h>

enum { CAPACITY = MPI_MAX_LIBRARY_VERSION_STRING };

static void check_version(Stage stage)
{
    static const char rule[] = "MPI-5.0 9.1.1: MPI_Get_version gives the edition of the header";
    int version = UNSET, subversion = UNSET;
    (void)stage;
    MTEST_CALL(MPI_Get_version(&version, &subversion));
    MTEST_CHECK_INT(version, MPI_VERSION, rule);
    MTEST_CHECK_INT(subversion, MPI_SUBVERSION, rule);

    /* Editions after 5.0 are not known here. */
    if (version == 3 || version == 4)
        MTEST_CHECK_RANGE(subversion, 0, 1, "MPI-5.0 9.1.1: the pair names an edition");
}

static char *library_version(int *length)
{
    char *text = MTest_Buffer(CAPACITY, 1);
    *length = UNSET;
    MTEST_CALL(MPI_Get_library_version(text, length));
    return text;
}

static void check_library_text(Stage stage)
{
    static const char rule[] = "MPI-5.0 9.1.1: a string represents the version of the library";
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static char first[CAPACITY];
    int length;
    char *text = library_version(&length);
    (void)stage;

    MTEST_CHECK_RANGE(length, 1, CAPACITY - 1, rule);
    if (check_terminated(text, CAPACITY, rule) && MTEST_CHECK(text[0] != '\0', rule)) {
        pthread_mutex_lock(&lock);
        if (!first[0])
            snprintf(first, sizeof first, "%s", text);
        MTEST_CHECK_STR(text, first, rule);
        pthread_mutex_unlock(&lock);
    }
    MTEST_FREE_BUFFER(text, rule);
}

static void check_library_length(Stage stage)
{
    static const char rule[] = "MPI-5.0 9.1.1: the null character is stored at version[resultlen]";
    int length;
    char *text = library_version(&length);
    (void)stage;
    check_string_length(text, length, CAPACITY, rule);
    MTEST_FREE_BUFFER(text, rule);
}

#ifdef HAVE_MPI_ABI_GET_VERSION
static void check_abi_size(MPI_Info info, const char *key, size_t size)
{
    char value[MPI_MAX_INFO_VAL + 1];
    if (info_value(info, key, value))
        MTEST_CHECK_UINT(strtoul(value, NULL, 10), size,
                         "MPI-5.0 20.2: the ABI info gives the sizes of the integer types");
}

static void check_abi(Stage stage)
{
    static const char rule[] =
        "MPI-5.0 20.2: the ABI version is the header's, or -1 if unsupported";
    int major = UNSET, minor = UNSET;
    MPI_Info info = MPI_INFO_NULL;
    (void)stage;
    MTEST_CALL(MPI_Abi_get_version(&major, &minor));
    if (major != -1 || minor != -1) {
#ifdef MPI_ABI_VERSION
        MTEST_CHECK_INT(major, MPI_ABI_VERSION, rule);
        MTEST_CHECK_INT(minor, MPI_ABI_SUBVERSION, rule);
#else
        MTEST_CHECK(major >= 1 && minor >= 0, rule);
#endif
    }

    MTEST_CALL(MPI_Abi_get_info(&info));
    if (info == MPI_INFO_NULL)
        return;
    check_abi_size(info, "mpi_aint_size", sizeof(MPI_Aint));
    check_abi_size(info, "mpi_count_size", sizeof(MPI_Count));
    check_abi_size(info, "mpi_offset_size", sizeof(MPI_Offset));
    MTEST_CALL(MPI_Info_free(&info));
}
#else
static void check_abi(Stage stage)
{
    (void)stage;
    MTest_Missing("MPI_Abi_get_version", 5, 0);
}
#endif

int main(int argc, char **argv)
{
    static const StageCheck checks[] = {
        {"version", check_version, ALWAYS_THREAD_SAFE},
        {"library version text", check_library_text, ALWAYS_THREAD_SAFE},
        {"library version length", check_library_length, ALWAYS_THREAD_SAFE},
        {"ABI", check_abi, MAIN_THREAD_ONLY},
    };
    return run_at_every_stage(argc, argv, checks, MTEST_COUNT(checks));
}
