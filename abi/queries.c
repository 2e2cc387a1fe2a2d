/* The MPI_Abi_ functions: the version and details of the ABI, and the properties of Fortran. */
#include "mtest_thread.h"
#include "survey.h"

#if defined HAVE_MPI_ABI_GET_VERSION && defined HAVE_MPI_ABI_GET_FORTRAN_INFO
enum { UNSET = -77, VALUE_SIZE = 32 };

static const char first_only[] = "MPI-5.0 20.4.1: only the first setting counts, and later ones "
                                 "give MPI_ERR_ABI";

/* Empty if the key is absent. */
static const char *value_of(MPI_Info info, const char *key, char value[VALUE_SIZE])
{
    int length = VALUE_SIZE, found = 0;
    MTEST_CALL(MPI_Info_get_string(info, key, &length, value, &found));
    return found ? value : "";
}

static void expect_size(MPI_Info info, const char *key, size_t size, const char *rule)
{
    char value[VALUE_SIZE];
    const char *text = value_of(info, key, value);
    MTEST_CHECKED(rule);
    if (strtoul(text, NULL, 10) != size)
        MTEST_FAIL(rule, "%s: expected %zu, got \"%s\"", key, size, text);
}

static void check_version_and_info(int thread)
{
    static const char sizes[] = "MPI-5.0 20.2: MPI_Abi_get_info gives the sizes of the integers";
    static const char rule[] =
        "MPI-5.0 20.2: the ABI version is that of mpi.h, or -1 and -1 if the "
        "standard ABI is not supported";
    int major = UNSET, minor = UNSET;
    MPI_Info info = MPI_INFO_ENV;
    (void)thread;
    MTEST_CALL(MPI_Abi_get_version(&major, &minor));
    MTEST_CHECK(major == -1 ? minor == -1 : major >= 1 && minor >= 0, rule);
#if MTEST_STANDARD_ABI
    MTEST_CHECK_INT(major, MPI_ABI_VERSION, rule);
#endif
    MTEST_CALL(MPI_Abi_get_info(&info));
    if (!MTEST_CHECK(info != MPI_INFO_ENV, sizes))
        return;
    /* Nothing is said of the details of an ABI that is not the standard one. */
    if (MTEST_STANDARD_ABI && MTEST_CHECK(info != MPI_INFO_NULL, sizes)) {
        expect_size(info, "mpi_aint_size", sizeof(MPI_Aint), sizes);
        expect_size(info, "mpi_count_size", sizeof(MPI_Count), sizes);
        expect_size(info, "mpi_offset_size", sizeof(MPI_Offset), sizes);
    }
    if (info != MPI_INFO_NULL)
        MTEST_CALL(MPI_Info_free(&info));
}

static const struct {
    const char *key, *datatype, *own_value;
} properties[] = {
    {"mpi_logical_size", "MPI_LOGICAL", "4"},
    {"mpi_integer_size", "MPI_INTEGER", "4"},
    {"mpi_real_size", "MPI_REAL", "4"},
    {"mpi_double_precision_size", "MPI_DOUBLE_PRECISION", "8"},
    {"mpi_logical1_supported", "MPI_LOGICAL1", "true"},
    {"mpi_logical2_supported", "MPI_LOGICAL2", "true"},
    {"mpi_logical4_supported", "MPI_LOGICAL4", "true"},
    {"mpi_logical8_supported", "MPI_LOGICAL8", "true"},
    {"mpi_logical16_supported", "MPI_LOGICAL16", "false"},
    {"mpi_integer1_supported", "MPI_INTEGER1", "true"},
    {"mpi_integer2_supported", "MPI_INTEGER2", "true"},
    {"mpi_integer4_supported", "MPI_INTEGER4", "true"},
    {"mpi_integer8_supported", "MPI_INTEGER8", "true"},
    {"mpi_integer16_supported", "MPI_INTEGER16", "false"},
    {"mpi_real2_supported", "MPI_REAL2", "false"},
    {"mpi_real4_supported", "MPI_REAL4", "true"},
    {"mpi_real8_supported", "MPI_REAL8", "true"},
    {"mpi_real16_supported", "MPI_REAL16", "false"},
    {"mpi_complex4_supported", "MPI_COMPLEX4", "false"},
    {"mpi_complex8_supported", "MPI_COMPLEX8", "true"},
    {"mpi_complex16_supported", "MPI_COMPLEX16", "true"},
    {"mpi_complex32_supported", "MPI_COMPLEX32", "false"},
    {"mpi_double_complex_supported", "MPI_DOUBLE_COMPLEX", "true"},
};

/* UNSET if mpi.h lacks the datatype, or the call fails. */
static int size_of(const char *datatype)
{
    int size = UNSET;
    for (const Name *constant = surveyed_constants; constant->name; constant++)
        if (strcmp(constant->name, datatype) == 0 && constant->found & USABLE &&
            MPI_Type_size((MPI_Datatype)constant->value, &size) != MPI_SUCCESS)
            return UNSET;
    return size;
}

static MPI_Info own_properties(void)
{
    MPI_Info info;
    MTEST_CALL(MPI_Info_create(&info));
    for (size_t i = 0; i < MTEST_COUNT(properties); i++)
        MTEST_CALL(MPI_Info_set(info, properties[i].key, properties[i].own_value));
    return info;
}

/* What the library knows of Fortran, after it has been told if need be. May be MPI_INFO_NULL. */
static MPI_Info fortran_info(void)
{
    static const char rule[] = "MPI-5.0 20.4.1: a library that does not know Fortran can be told";
    char value[VALUE_SIZE];
    MPI_Info info = MPI_INFO_NULL;
    MTEST_CALL(MPI_Abi_get_fortran_info(&info));
    if (info != MPI_INFO_NULL)
        return info;
    MPI_Info own = own_properties();
    MTEST_CHECK_INT(MPI_Abi_set_fortran_info(own), MPI_SUCCESS, rule);
    MTEST_CALL(MPI_Info_free(&own));
    MTEST_CALL(MPI_Abi_get_fortran_info(&info));
    if (MTEST_CHECK(info != MPI_INFO_NULL, rule))
        for (size_t i = 0; i < MTEST_COUNT(properties); i++)
            if (strstr(properties[i].key, "_size"))
                MTEST_CHECK_STR(value_of(info, properties[i].key, value), properties[i].own_value,
                                rule);
    return info;
}

static void check_fortran_types(bool supported)
{
    static const char rule[] = "MPI-5.0 20.4.1: the Fortran info describes the Fortran datatypes";
    MPI_Info info = fortran_info();
    for (size_t i = 0; i < MTEST_COUNT(properties) && info != MPI_INFO_NULL; i++) {
        char buffer[VALUE_SIZE];
        const char *value = value_of(info, properties[i].key, buffer);
        const char *datatype = properties[i].datatype, *digits = strpbrk(datatype, "123456789");
        MTest_Detail("%s = \"%s\"", properties[i].key, value);
        if (!supported) {
            if (strcmp(value, "false") == 0)
                MTEST_CHECK_INT(size_of(datatype), MPI_UNDEFINED,
                                "MPI-5.0 20.4: an unsupported datatype has the size MPI_UNDEFINED");
        } else if (strstr(properties[i].key, "_size")) {
            expect_size(info, properties[i].key, size_of(datatype), rule);
        } else if (strcmp(value, "true") == 0) {
            MTEST_CHECK_INT(size_of(datatype),
                            digits ? strtol(digits, NULL, 10) : 2 * size_of("MPI_DOUBLE_PRECISION"),
                            rule);
        } else {
            MTEST_CHECK(!*value || strcmp(value, "false") == 0, rule);
        }
    }
    if (info != MPI_INFO_NULL)
        MTEST_CALL(MPI_Info_free(&info));
}

static int class_of(int code)
{
    int class = UNSET;
    MTEST_CALL(MPI_Error_class(code, &class));
    return class;
}

/* A library that knows Fortran from the start may take one setting, or none. */
static void check_info_set_once(void)
{
    char before[VALUE_SIZE], after[VALUE_SIZE];
    MPI_Info info = fortran_info();
    if (info == MPI_INFO_NULL)
        return;
    const int code = MPI_Abi_set_fortran_info(info);
    if (code != MPI_SUCCESS)
        MTEST_CHECK_INT(class_of(code), MPI_ERR_ABI, first_only);
    const char *size = value_of(info, "mpi_integer_size", before);
    MTEST_CALL(MPI_Info_set(info, "mpi_integer_size", strcmp(size, "8") == 0 ? "4" : "8"));
    MTEST_CHECK_INT(class_of(MPI_Abi_set_fortran_info(info)), MPI_ERR_ABI, first_only);
    MTEST_CALL(MPI_Info_free(&info));
    info = fortran_info();
    MTEST_CHECK_STR(value_of(info, "mpi_integer_size", after), size, first_only);
    MTEST_CALL(MPI_Info_free(&info));
}

typedef struct {
    int is_set;
    _Alignas(16) unsigned char yes[16], no[16];
} Booleans;

static Booleans get_booleans(int size)
{
    static const char rule[] = "MPI-5.0 20.4.1: the two booleans take logical_size bytes each";
    Booleans got;
    MTest_Poison(&got, sizeof got);
    got.is_set = UNSET;
    MTEST_CALL(MPI_Abi_get_fortran_booleans(size, got.yes, got.no, &got.is_set));
    MTEST_CHECK(got.is_set != UNSET, rule);
    MTEST_CHECK_POISON(got.yes + size, sizeof got.yes - size, rule);
    MTEST_CHECK_POISON(got.no + size, sizeof got.no - size, rule);
    MTEST_CHECK(!got.is_set || memcmp(got.yes, got.no, size) != 0, rule);
    return got;
}

static void expect_booleans(const Booleans *expected, int size)
{
    const Booleans got = get_booleans(size);
    MTEST_CHECK(got.is_set, first_only);
    MTEST_CHECK_BYTES(got.yes, expected->yes, size, first_only);
    MTEST_CHECK_BYTES(got.no, expected->no, size, first_only);
}

static int logical_size(void)
{
    const int size = size_of("MPI_LOGICAL");
    return size > 0 && size <= 16 ? size : 4;
}

/* Some compilers have all bits set in .TRUE. */
static Booleans known_booleans(int size)
{
    Booleans known = get_booleans(size);
    if (!known.is_set) {
        memset(known.yes, 0xFF, size);
        memset(known.no, 0, size);
        MTEST_CHECK_INT(MPI_Abi_set_fortran_booleans(size, known.yes, known.no), MPI_SUCCESS,
                        "MPI-5.0 20.4.1: booleans that are not known can be set");
    }
    return known;
}

static void check_booleans(void)
{
    const int size = logical_size();
    Booleans known = known_booleans(size), result = known;
    expect_booleans(&known, size);
    if (size_of("MPI_LOGICAL") != size)
        return;
    memcpy(result.yes, known.no, size);
    MTEST_CALL(MPI_Reduce_local(known.yes, result.yes, 1, MPI_LOGICAL, MPI_LXOR));
    MTEST_CHECK_BYTES(result.yes, known.yes, size,
                      "MPI-5.0 20.4.1: these are the library's values of .TRUE. and .FALSE.");
}

static void check_booleans_set_once(void)
{
    const int size = logical_size();
    Booleans known = known_booleans(size);
    /* The first may be the first call ever, and changes nothing even if it is taken. */
    MPI_Abi_set_fortran_booleans(size, known.yes, known.no);
    const int code = MPI_Abi_set_fortran_booleans(size, known.no, known.yes);
    MTEST_CHECK_INT(class_of(code), MPI_ERR_ABI, first_only);
    expect_booleans(&known, size);
}

static bool begins(const char *name)
{
    return MTest_Case("%s", name) && MTest_Needs("MPI_Abi_get_version", 5, 0);
}

int main(int argc, char **argv)
{
    if (begins("before MPI_Init"))
        check_version_and_info(0);
    MTest_Init(&argc, &argv);
    read_constants();
    MTEST_CALL(MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN));
    MTEST_CALL(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
    if (begins("while MPI runs"))
        check_version_and_info(0);
    if (begins("from several threads"))
        MTest_InThreads(MTEST_MAX_THREADS, check_version_and_info);
    if (begins("Fortran datatypes"))
        check_fortran_types(true);
    if (MTEST_STANDARD_ABI && begins("unsupported Fortran datatypes"))
        check_fortran_types(false);
    if (begins("Fortran booleans"))
        check_booleans();
    if (begins("Fortran info is set once"))
        check_info_set_once();
    if (begins("Fortran booleans are set once"))
        check_booleans_set_once();
    if (begins("after MPI_Finalize")) {
        MTest_Stop();
        check_version_and_info(0);
    }
    return MTest_Done();
}
#else
int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    if (MTest_Case("the MPI_Abi_ functions"))
        MTest_Missing("MPI_Abi_get_version", 5, 0);
    return MTest_Done();
}
#endif
