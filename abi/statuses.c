/* A status loses nothing on any way through its two Fortran forms. */
#include "survey.h"

#include <limits.h>

static const char rule[] = "MPI-5.0 19.3.5: a converted status has the same source, tag, error, "
                           "count and cancellation";

#ifdef HAVE_MPI_COMM_C2F
typedef struct {
    const char *name;
    MPI_Count bytes;
    MPI_Status status;
    bool cancelled;
} Sample;

/* C has had the size of a Fortran status only since MPI 4.0. */
#ifdef MPI_F_STATUS_SIZE
enum { F_SIZE = MPI_F_STATUS_SIZE };
#else
enum { F_SIZE = 64 };
#endif

static Sample forged(const char *name, MPI_Count bytes, bool cancelled)
{
    Sample sample = {name, .bytes = bytes, .cancelled = cancelled};
    memset(&sample.status, 0, sizeof sample.status);
    MTEST_CALL(MPI_Status_set_elements_x(&sample.status, MPI_BYTE, bytes));
    MTEST_CALL(MPI_Status_set_cancelled(&sample.status, cancelled));
    sample.status.MPI_SOURCE = 70001;
    sample.status.MPI_TAG = 32767;
    sample.status.MPI_ERROR = cancelled ? MPI_ERR_PENDING : MPI_ERR_TRUNCATE;
    return sample;
}

static Sample received(const char *name, int from)
{
    char out[21] = "", in[40];
    Sample sample = {name, .bytes = from == MPI_PROC_NULL ? 0 : (MPI_Count)sizeof out};
    MTEST_CALL(MPI_Sendrecv(out, sizeof out, MPI_BYTE, from, 19, in, sizeof in, MPI_BYTE, from, 19,
                            MPI_COMM_SELF, &sample.status));
    sample.status.MPI_ERROR = MPI_SUCCESS;
    return sample;
}

static void expect_field(const MPI_Fint *fortran, const char *index_name, int expected)
{
    for (const Name *index = surveyed_constants; index->name; index++)
        if (strcmp(index->name, index_name) == 0 && index->found & USABLE && is_due(index) &&
            index->value >= 0 && index->value < F_SIZE)
            MTEST_CHECK_INT(fortran[index->value], expected,
                            "MPI-5.0 19.3.5: MPI_F_SOURCE, MPI_F_TAG and MPI_F_ERROR index a "
                            "Fortran status");
}

static void check_fortran(MPI_Fint *fortran, const MPI_Status *given)
{
    expect_field(fortran, "MPI_F_SOURCE", given->MPI_SOURCE);
    expect_field(fortran, "MPI_F_TAG", given->MPI_TAG);
    expect_field(fortran, "MPI_F_ERROR", given->MPI_ERROR);
    MTEST_FREE_BUFFER(fortran, "MPI-5.0 19.3.5: a Fortran status has MPI_F_STATUS_SIZE integers");
}

/* A Fortran array need not be aligned for more than an integer. */
static MPI_Fint *new_fortran(void)
{
    return MTest_Buffer(F_SIZE * sizeof(MPI_Fint), sizeof(MPI_Fint));
}

static void by_array(const MPI_Status *given, MPI_Status *back)
{
    MPI_Fint *fortran = new_fortran();
    MTEST_CALL(MPI_Status_c2f(given, fortran));
    MTEST_CALL(MPI_Status_f2c(fortran, back));
    check_fortran(fortran, given);
}

#ifdef HAVE_MPI_STATUS_C2F08
static MPI_F08_status *new_f08(void)
{
    return MTest_Buffer(sizeof(MPI_F08_status), 0);
}

static void by_f08(const MPI_Status *given, MPI_Status *back)
{
    MPI_F08_status *f08 = new_f08();
    MTEST_CALL(MPI_Status_c2f08(given, f08));
    MTEST_CALL(MPI_Status_f082c(f08, back));
    MTEST_FREE_BUFFER(f08, rule);
}

static void by_array_then_f08(const MPI_Status *given, MPI_Status *back)
{
    MPI_Fint *fortran = new_fortran();
    MPI_F08_status *f08 = new_f08();
    MTEST_CALL(MPI_Status_c2f(given, fortran));
    MTEST_CALL(MPI_Status_f2f08(fortran, f08));
    MTEST_CALL(MPI_Status_f082c(f08, back));
    check_fortran(fortran, given);
    MTEST_FREE_BUFFER(f08, rule);
}

static void by_f08_then_array(const MPI_Status *given, MPI_Status *back)
{
    MPI_Fint *fortran = new_fortran();
    MPI_F08_status *f08 = new_f08();
    MTEST_CALL(MPI_Status_c2f08(given, f08));
    MTEST_CALL(MPI_Status_f082f(f08, fortran));
    MTEST_CALL(MPI_Status_f2c(fortran, back));
    check_fortran(fortran, given);
    MTEST_FREE_BUFFER(f08, rule);
}
#else
#define by_f08 NULL
#define by_array_then_f08 NULL
#define by_f08_then_array NULL
#endif

typedef void Route(const MPI_Status *given, MPI_Status *back);

static void check_sample(const Sample *sample, Route *route, int filler)
{
    MPI_Status given = sample->status, *back = MTest_Buffer(sizeof *back, 0);
    MPI_Count bytes = -2;
    int cancelled = -2;
    MTest_Detail("%s", sample->name);
    memset(back, filler, sizeof *back);
    route(&given, back);
    MTEST_CHECK_BYTES(&given, &sample->status, sizeof given,
                      "MPI-5.0 2.3: an input is not changed");
    MTEST_CHECK_INT(back->MPI_SOURCE, given.MPI_SOURCE, rule);
    MTEST_CHECK_INT(back->MPI_TAG, given.MPI_TAG, rule);
    MTEST_CHECK_INT(back->MPI_ERROR, given.MPI_ERROR, rule);
    MTEST_CALL(MPI_Test_cancelled(back, &cancelled));
    MTEST_CHECK_INT(cancelled != 0, sample->cancelled, rule);
    MTEST_CALL(MPI_Get_elements_x(back, MPI_BYTE, &bytes));
    MTEST_CHECK_INT(bytes, sample->bytes, rule);
    MTEST_FREE_BUFFER(back, rule);
}

static void check_route(Route *route)
{
    const MPI_Count large = sizeof(MPI_Count) > 4 && sizeof(size_t) > 4 ? 0x1234589ABCDEF : INT_MAX;
    const Sample samples[] = {
        received("a received message", 0),
        received("MPI_PROC_NULL", MPI_PROC_NULL),
        forged("INT_MAX bytes", INT_MAX, false),
        forged("over 2^32 bytes", large, false),
        forged("cancelled", 0, true),
        forged("cancelled and large", large, true),
    };
    for (size_t i = 0; i < MTEST_COUNT(samples); i++) {
        check_sample(&samples[i], route, 0);
        check_sample(&samples[i], route, 0xFF);
    }
}

static void check_statuses(void)
{
    const struct {
        const char *name;
        Route *route;
    } routes[] = {
        {"c2f and f2c", by_array},
        {"c2f08 and f082c", by_f08},
        {"c2f, f2f08 and f082c", by_array_then_f08},
        {"c2f08, f082f and f2c", by_f08_then_array},
    };
    read_constants();
    for (size_t i = 0; i < MTEST_COUNT(routes); i++) {
        if (!MTest_Case("%s", routes[i].name))
            continue;
        if (routes[i].route)
            check_route(routes[i].route);
        else
            MTest_Skip("MPI_Status_c2f08 is missing; abi/declarations says whether it is due");
    }
}
#else
static void check_statuses(void)
{
    if (!MTest_Case("c2f and f2c"))
        return;
    if (MTEST_STANDARD_ABI)
        MTest_Skip("the standard ABI has no Fortran conversions");
    else
        MTEST_FAIL(rule, "the conversions are missing");
}
#endif

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    check_statuses();
    return MTest_Done();
}
