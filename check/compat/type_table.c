/* dtypes.h. */
#include "capture.h"
#include "dtypes.h"

static const char rule[] = "MPICH's dtypes.h: after a transfer the two buffers are equal";

/* `room` is the capacity that the generator is told, if less than the real one. */
static void check_table(int room, int expected_rows, int expected_derived)
{
    MPI_Datatype *types;
    void **in, **out;
    int *counts, *bytes, rows, derived = 0;
    MTestDatatype2Allocate(&types, &in, &out, &counts, &bytes, &rows);
    if (room < rows)
        rows = room;
    MTestDatatype2Generate(types, in, out, counts, bytes, &rows);
    for (int row = 0; row < rows; row++) {
        char name[MPI_MAX_OBJECT_NAME];
        int length;
        MTEST_CALL(MPI_Type_get_name(types[row], name, &length));
        MTest_Detail("%s", name);
        MTEST_CHECK(length > 0, rule);
        derived += !MTestIsBasicDtype(types[row]);
        MTEST_CHECK(MTestDatatype2Check(in[row], out[row], bytes[row]) > 0, rule);
        MTEST_CALL(MPI_Sendrecv(in[row], counts[row], types[row], 0, 0, out[row], counts[row],
                                types[row], 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE));
        MTEST_CHECK_INT(MTestDatatype2CheckAndPrint(in[row], out[row], bytes[row], name, row), 0,
                        rule);
    }
    MTEST_CHECK_INT(rows, expected_rows, rule);
    MTEST_CHECK_INT(derived, expected_derived, rule);
    MTestDatatype2Free(types, in, out, counts, bytes, rows);
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    if (MTest_Case("whole table"))
        check_table(1000, 58, 40);
    if (MTest_Case("little room")) {
        check_table(5, 5, 0);
        check_table(20, 20, 2);
    }
    if (MTest_Case("a difference")) {
        Capture err;
        begin_capture(&err, STDERR_FILENO);
        int place = MTestDatatype2CheckAndPrint("abcd", "abXY", 4, "name", 7);
        MTEST_CHECK_STR(end_capture(&err), "Type 7 (name), byte 2 of 4: expected 0x63, got 0x58\n",
                        rule);
        MTEST_CHECK_INT(place, 3, rule);
        MTEST_CHECK_INT(MTestDatatype2Check("abcd", "abXY", 2), 0, rule);
    }
    if (MTest_Case("basic only")) {
        MTestDatatype2BasicOnly();
        check_table(1000, 18, 0);
    }
    return MTest_Done();
}
