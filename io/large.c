/* More than 2^31 bytes in one access. Only samples of the data are written and checked. */
#include "calls.h"
#include "files.h"

static const char rule[] = "MPI-5.0 14.4.1: the amount accessed is the amount requested";

static const size_t huge = ((size_t)1 << 31) + 40, stride = 50000017;

/* The samples lie every `stride` bytes back from the last. */
static void check_access(Call call, MPI_Datatype type, unsigned char *memory, int round)
{
    const MPI_Count count = (MPI_Count)(type == MPI_BYTE ? huge : huge / 8);
    File file = old_file(MPI_COMM_SELF, 0);
    for (size_t back = 1; back <= huge; back += stride) {
        const unsigned char byte = MTest_PatternByte(0, round, back);
        memory[huge - back] = call.writes ? byte : MTEST_POISON;
        if (!call.writes)
            store_bytes(&file, (MPI_Offset)(huge - back), &byte, 1);
    }
    open_file(&file, MPI_MODE_RDWR, NULL);
    Access access = {call, file.handle, 0, memory, count, .type = type};
    if (run_access(&access))
        MTEST_CHECK_INT(items_accessed(&access), count, rule);
    MTEST_CHECK_INT(get_position(&file), call.positioning == INDIVIDUAL ? huge : 0, rule);
    MTEST_CHECK_INT(get_position_shared(&file), call.positioning == SHARED ? huge : 0, rule);
    close_file(&file);
    MTEST_CHECK_INT(stored_size(&file), huge, rule);
    for (size_t back = 1; back <= huge; back += stride) {
        unsigned char byte = memory[huge - back];
        if (call.writes)
            load_bytes(&file, (MPI_Offset)(huge - back), &byte, 1);
        if (!MTEST_CHECK_INT(byte, MTest_PatternByte(0, round, back), rule))
            break;
    }
    remove_file(&file);
}

int main(int argc, char **argv)
{
    if (!start_io(&argc, &argv))
        return MTest_Done();
    unsigned char *memory = MTest_Zeroed(huge, 1);
    /* Of the plain forms, whose counts are small, only MPI_File_read_at and MPI_File_write_at. */
    for (int i = 0; i < CALLS; i = i == 1 ? PLAIN_CALLS : i + 1) {
        const Call call = call_at(i);
        if (MTest_Case("%s", call_name(call)) && need_call(call))
            check_access(call, call.large ? MPI_BYTE : MPI_INT64_T, memory, i);
    }
    free(memory);
    return MTest_Done();
}
