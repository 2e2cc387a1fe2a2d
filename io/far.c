/* Positions past 2^31 and 2^32, in sparse files. */
#include "calls.h"
#include "views.h"

#include <sys/stat.h>

/* Some libraries count their way through the tiles, so these are large. */
enum { ETYPES = 4, TILE = 1 << 13 };

static const char rule[] = "MPI-5.0 14.6.8: offsets and displacements have the range of MPI_Offset";

typedef enum { BYTE_OFFSET, ETYPE_OFFSET, DISPLACEMENT, TILES, WIDE_HOLE, WAYS } Way;

/* Stores the offset of the first access, which straddles `boundary` or lies past it. */
static View far_view(Way way, MPI_Offset boundary, MPI_Offset *start)
{
    *start = way == BYTE_OFFSET ? boundary - 2 : way == ETYPE_OFFSET ? boundary / 4 - 2 : 1;
    if (way == TILES) {
        *start = boundary + TILE - 2;
        return make_view(0, named(MPI_BYTE),
                         resized(0, TILE + 1, contiguous(TILE, named(MPI_BYTE))));
    }
    if (way == WIDE_HOLE) {
        *start = 0;
        return make_view(0, named(MPI_BYTE),
                         resized(0, boundary + 64, contiguous(ETYPES, named(MPI_BYTE))));
    }
    return plain_view(way == DISPLACEMENT ? boundary + 5 : 0,
                      way == BYTE_OFFSET ? MPI_BYTE : MPI_INT32_T);
}

static void access_in_order(const File *file, Access *access, MPI_Offset start)
{
    const Call call = access->call;
    const bool in_turns = call.positioning == SHARED && !call.collective;
    if (call.positioning == INDIVIDUAL)
        MTEST_CALL(MPI_File_seek(file->handle, access->offset, MPI_SEEK_SET));
    if (call.positioning == SHARED)
        MTEST_CALL(MPI_File_seek_shared(file->handle, start, MPI_SEEK_SET));
    for (int turn = 0; turn < file->ranks; turn++) {
        if (turn == (in_turns ? file->rank : 0))
            run_access(access);
        MTEST_CALL(MPI_Barrier(file->comm));
    }
    if (call.positioning == INDIVIDUAL)
        MTEST_CHECK_INT(get_position(file), access->offset + ETYPES, rule);
    if (call.positioning == SHARED)
        MTEST_CHECK_INT(get_position_shared(file), start + ETYPES * (MPI_Offset)file->ranks, rule);
}

static void check_access(Call call, Way way, MPI_Offset boundary)
{
    MPI_Offset start;
    View view = far_view(way, boundary, &start);
    File file = old_file(MPI_COMM_WORLD, 0);
    const MPI_Offset offset = start + ETYPES * (MPI_Offset)file.rank;
    const MPI_Offset size = ETYPES * view.etype->size;
    const MPI_Offset end = byte_position(&view, start, file.ranks * size - 1) + 1;
    unsigned char data[4 * ETYPES], stored[4 * ETYPES];
    MTest_Detail("%s near %lld", call_name(call), (long long)boundary);
    MTest_Fill(data, sizeof data, file.rank, 0);
    if (!call.writes) {
        for (MPI_Offset i = 0; i < size; i++)
            store_bytes(&file, byte_position(&view, offset, i), &data[i], 1);
        MTest_Poison(data, sizeof data);
        MTEST_CALL(MPI_Barrier(file.comm));
    }
    open_file(&file, call.writes ? MPI_MODE_WRONLY : MPI_MODE_RDONLY, NULL);
    Access access = {call, file.handle, offset,
                     data, ETYPES,      .type = view.etype->map->basic->handle};
    if (set_view(&file, &view, "native")) {
        MTEST_CHECK_INT(get_byte_offset(&file, offset), byte_position(&view, offset, 0), rule);
        access_in_order(&file, &access, start);
    }
    close_file(&file);
    for (MPI_Offset i = 0; i < size; i++)
        load_bytes(&file, byte_position(&view, offset, i), &stored[i], 1);
    MTEST_CHECK_FILLED(call.writes ? stored : data, (size_t)size, file.rank, 0, rule);
    MTEST_CHECK_INT(stored_size(&file), end, rule);
    remove_file(&file);
    free_view(&view);
}

static void check_size(MPI_Offset size, int whence)
{
    File file = old_file(MPI_COMM_WORLD, 0);
    open_file(&file, MPI_MODE_RDWR, NULL);
    MTEST_CALL(MPI_File_set_size(file.handle, size));
    close_file(&file);
    MTEST_CHECK_INT(stored_size(&file), size, rule);
    open_file(&file, MPI_MODE_RDONLY | MPI_MODE_APPEND, NULL);
    MTEST_CHECK_INT(get_size(&file), size, rule);
    MTEST_CHECK_INT(get_position(&file), size, rule);
    MTEST_CHECK_INT(get_position_shared(&file), size, rule);
    MTEST_CALL(MPI_Barrier(file.comm));
    const MPI_Offset step = whence == MPI_SEEK_END ? -3 : 3 - size;
    MTEST_CALL(MPI_File_seek(file.handle, step, whence));
    MTEST_CALL(MPI_File_seek_shared(file.handle, step, whence));
    MTEST_CHECK_INT(get_position(&file), size + step, rule);
    MTEST_CHECK_INT(get_position_shared(&file), size + step, rule);
    close_file(&file);
    remove_file(&file);
}

/* Elsewhere these cases would fill the disk. */
static bool has_sparse_files(void)
{
    enum { PROBE = 1 << 24 };
    struct stat status;
    const File file = unused_name(MPI_COMM_SELF);
    store_bytes(&file, PROBE, "x", 1);
    int sparse = stat(file.path, &status) == 0 && status.st_blocks < PROBE / 1024;
    remove_file(&file);
    MTEST_CALL(MPI_Allreduce(MPI_IN_PLACE, &sparse, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD));
    return sparse;
}

int main(int argc, char **argv)
{
    static const char *const ways[WAYS] = {"offset in bytes", "offset in ints", "displacement",
                                           "many tiles", "wide hole"};
    if (!start_io(&argc, &argv))
        return MTest_Done();
    if (sizeof(MPI_Aint) < 8 || !has_sparse_files()) {
        MTest_Skip("needs 64-bit addresses, and sparse files in the scratch folder");
        return MTest_Done();
    }
    for (int from_end = 0; from_end < 2; from_end++)
        if (MTest_Case("size, and a seek from the %s", from_end ? "end" : "pointer"))
            for (int bits = 31; bits <= 32; bits++)
                check_size(((MPI_Offset)1 << bits) + 11, from_end ? MPI_SEEK_END : MPI_SEEK_CUR);
    for (Way way = 0; way < WAYS; way++)
        for (int family = 0; family < FAMILIES; family++) {
            Call calls[FAMILY_SIZE];
            const int count = family_calls(family, calls);
            if (MTest_Case("%s: %s", ways[way], family_name(family)))
                for (int i = 0; i < 2 * count; i++)
                    check_access(in_either_form(calls[i / 2], i + (int)way), way,
                                 (MPI_Offset)1 << (31 + i % 2));
        }
    return MTest_Done();
}
