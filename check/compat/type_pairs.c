/* The sequence of pairs of datatypes. */
#include "capture.h"

static const char rule[] = "MPICH's mpitest.h: datatype pairs";

static int combiner_of(MPI_Datatype type)
{
    int integers, addresses, types, combiner;
    MTEST_CALL(MPI_Type_get_envelope(type, &integers, &addresses, &types, &combiner));
    return combiner;
}

static void check_kind(int pair, const MTestDatatype *send, const MTestDatatype *recv, bool full)
{
    const MPI_Datatype predefined[] = {MPI_INT,  MPI_DOUBLE,   MPI_FLOAT_INT, MPI_SHORT, MPI_LONG,
                                       MPI_CHAR, MPI_UINT64_T, MPI_FLOAT,     MPI_BYTE};
    const int all[] = {MPI_COMBINER_CONTIGUOUS,     MPI_COMBINER_VECTOR,
                       MPI_COMBINER_HVECTOR,        MPI_COMBINER_INDEXED,
                       MPI_COMBINER_HINDEXED,       MPI_COMBINER_INDEXED_BLOCK,
                       MPI_COMBINER_HINDEXED_BLOCK, MPI_COMBINER_STRUCT,
                       MPI_COMBINER_SUBARRAY,       MPI_COMBINER_SUBARRAY};
    const int few[] = {MPI_COMBINER_VECTOR, MPI_COMBINER_INDEXED};
    if (pair < 9) {
        MTEST_CHECK(send->datatype == predefined[pair] && recv->datatype == predefined[pair], rule);
        MTEST_CHECK(send->isBasic && recv->isBasic, rule);
        return;
    }
    int per_side = full ? 70 : 14, constructor = (pair - 9) % per_side / 7;
    const MTestDatatype *derived = pair - 9 < per_side ? send : recv;
    const MTestDatatype *other = derived == send ? recv : send;
    MTEST_CHECK_INT(combiner_of(derived->datatype), (full ? all : few)[constructor], rule);
    MTEST_CHECK(derived->count == 1 && !derived->isBasic, rule);
    MTEST_CHECK(other->datatype == MPI_DOUBLE && other->isBasic, rule);
}

static void check_transfer(MTestDatatype *send, MTestDatatype *recv)
{
    MPI_Status status;
    int size;
    MTEST_CHECK(!send->buf && !recv->buf && !recv->printErrors, rule);
    send->InitBuf(send);
    void *buffer = recv->InitBuf(recv);
    MTEST_CHECK_PTR(buffer, recv->buf, rule);
    /* Every 256th byte of the data is 0xff itself. */
    MTEST_CALL(MPI_Type_size(recv->datatype, &size));
    size *= (int)recv->count;
    MTEST_CHECK_INT(recv->CheckBuf(recv), size - (size + 255) / 256, rule);

    MTEST_CALL(MPI_Sendrecv(send->buf, (int)send->count, send->datatype, 0, 0, recv->buf,
                            (int)recv->count, recv->datatype, 0, 0, MPI_COMM_SELF, &status));
    MTEST_CHECK_INT(MTestCheckRecv(&status, recv), 0, rule);
    for (int i = 0; recv->isBasic && i < size; i++)
        if (!MTEST_CHECK_INT(((unsigned char *)buffer)[i], 0xff ^ (i & 0xff), rule))
            break;
    MTEST_CALL(MPI_Status_set_elements(&status, MPI_BYTE, 0));
    MTEST_CHECK_INT(MTestCheckRecv(&status, recv), 1, rule);
    MTEST_CHECK_INT(MTestCheckRecv(MPI_STATUS_IGNORE, recv), 0, rule);
    MTEST_CHECK_PTR(recv->InitBuf(recv), buffer, rule);
    MTEST_CHECK_INT(MTestCheckRecv(NULL, recv), size > 1, rule);
}

static void check_pass(int count, int rounded, int expected_pairs)
{
    MTestDatatype send, recv;
    int pairs = 0;
    while (MTestGetDatatypes(&send, &recv, count)) {
        MTest_Detail("count %d, %s to %s", count, MTestGetDatatypeName(&send),
                     MTestGetDatatypeName(&recv));
        MTEST_CHECK_INT(send.isBasic ? send.count : recv.count, pairs < 9 ? count : rounded, rule);
        check_kind(pairs, &send, &recv, expected_pairs == 149);
        check_transfer(&send, &recv);
        MTestFreeDatatype(&send);
        MTestFreeDatatype(&recv);
        MTEST_CHECK(!send.buf && !recv.buf, rule);
        MTEST_CHECK_INT(MTestGetDatatypeIndex(), ++pairs, rule);
    }
    MTEST_CHECK_INT(pairs, expected_pairs, rule);
}

/* For 192 doubles, as (first double, doubles spanned): few is 64 blocks of 3, many is 3 of 64. */
static void check_shapes(void)
{
    const int spans[7][2] = {{0, 381},  {0, 320}, {0, 1893}, {0, 1344},
                             {32, 381}, {0, 192}, {32, 192}};
    MTestDatatype send, recv;
    for (int pair = -9; MTestGetDatatypes(&send, &recv, 192); pair++) {
        MPI_Aint first, span;
        MTest_Detail("%s", MTestGetDatatypeName(&send));
        MTEST_CALL(MPI_Type_get_true_extent(send.datatype, &first, &span));
        bool derived = pair >= 0 && !send.isBasic;
        if (derived)
            MTEST_CHECK_INT(first, spans[pair % 7][0] * sizeof(double), rule);
        /* A subarray's rows must be long enough for the lower bound. */
        if (derived && (first == 0 || combiner_of(send.datatype) != MPI_COMBINER_SUBARRAY))
            MTEST_CHECK_INT(span, spans[pair % 7][1] * sizeof(double), rule);
        MTestFreeDatatype(&send);
        MTestFreeDatatype(&recv);
    }
}

static int count_in(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void check_within_pass(void)
{
    Capture out;
    MTestDatatype send, recv;
    const char *names[4];
    for (int i = 0; i < 4; i++) {
        MTestGetDatatypes(&send, &recv, 100);
        names[i] = MTestGetDatatypeName(&send);
    }
    MTEST_CHECK_STR(names[0], "MPI_INT", rule);
    MTEST_CHECK_STR(names[3], "MPI_SHORT", rule);

    recv.InitBuf(&recv);
    begin_capture(&out, STDOUT_FILENO);
    MTestCheckRecv(NULL, &recv);
    recv.printErrors = 1;
    MTestCheckRecv(NULL, &recv);
    MTestInitBasicDatatypes();
    end_capture(&out);
    MTEST_CHECK(strstr(out.text, "Data expected = fe but got p[1] = ff\n") == out.text, rule);
    MTEST_CHECK_INT(count_in(out.text, "Data expected"), 9, rule);
    MTEST_CHECK_INT(count_in(out.text, "Warning"), 1, rule);
    MTestFreeDatatype(&recv);
    MTestResetDatatypes();
    check_pass(2, 2, 149);
}

int main(int argc, char **argv)
{
    const int counts[][2] = {{1, 1}, {7, 8}, {63, 64}, {65, 128}, {512, 512}};
    unsetenv("MPITEST_DATATYPE_TEST_LEVEL");
    MTest_Init(&argc, &argv);
    for (size_t i = 0; i < MTEST_COUNT(counts); i++)
        if (MTest_Case("count %d", counts[i][0]))
            check_pass(counts[i][0], counts[i][1], 149);
    if (MTest_Case("shapes"))
        check_shapes();
    if (MTest_Case("within a pass"))
        check_within_pass();
    if (MTest_Case("levels")) {
        MTestInitBasicDatatypes();
        check_pass(8, 8, 9);
        check_pass(8, 8, 149);
        MTestInitMinDatatypes();
        check_pass(8, 8, 37);
        setenv("MPITEST_DATATYPE_TEST_LEVEL", "min", 1);
        MTestInitFullDatatypes();
        check_pass(8, 8, 149);
        check_pass(8, 8, 37);
    }
    return MTest_Done();
}
