/* Erroneous calls that move data. Rank 9 does not exist. Where the peer is not the mistake it is
 * MPI_PROC_NULL, so that a call which goes undetected does not block. */
#include "bad_calls.h"

#define NOBODY MPI_PROC_NULL

static void point_to_point(void)
{
    BAD(COUNT, MPI_Send(in, -1, MPI_INT, NOBODY, 0, comm));
    BAD(TYPE, MPI_Send(in, 1, MPI_DATATYPE_NULL, NOBODY, 0, comm));
    BAD(TYPE, MPI_Send(in, 1, uncommitted, NOBODY, 0, comm));
    BAD(TAG, MPI_Send(in, 1, MPI_INT, NOBODY, MPI_ANY_TAG, comm));
    BAD(RANK, MPI_Send(in, 1, MPI_INT, 9, 0, comm));
    BAD(RANK, MPI_Send(in, 1, MPI_INT, MPI_ANY_SOURCE, 0, comm));
    BAD(COUNT, MPI_Ssend(in, -1, MPI_INT, NOBODY, 0, comm));
    BAD(TAG, MPI_Rsend(in, 1, MPI_INT, NOBODY, -9, comm));
    BAD(BUFFER, MPI_Bsend(in, 64, MPI_INT, 0, 1, comm));
    BAD(RANK, MPI_Isend(in, 1, MPI_INT, 9, 0, comm, &o.request));
    BAD(TYPE, MPI_Issend(in, 1, MPI_DATATYPE_NULL, NOBODY, 0, comm, &o.request));
    BAD(RANK, MPI_Send_init(in, 1, MPI_INT, 9, 0, comm, &o.request));
    BAD(COUNT, MPI_Recv(out, -1, MPI_INT, NOBODY, 0, comm, &o.status));
    BAD(TAG, MPI_Recv(out, 1, MPI_INT, NOBODY, -9, comm, &o.status));
    BAD(TYPE, MPI_Recv(out, 1, uncommitted, NOBODY, 0, comm, &o.status));
    BAD(RANK, MPI_Irecv(out, 1, MPI_INT, 9, 0, comm, &o.request));
    BAD(COUNT, MPI_Recv_init(out, -1, MPI_INT, 0, 0, comm, &o.request));
    BAD(RANK, MPI_Sendrecv(in, 1, MPI_INT, 9, 0, out, 1, MPI_INT, NOBODY, 0, comm, &o.status));
    BAD(COUNT, MPI_Sendrecv_replace(out, -1, MPI_INT, NOBODY, 0, NOBODY, 0, comm, &o.status));
    BAD(TAG, MPI_Probe(NOBODY, -9, comm, &o.status));
    BAD(RANK, MPI_Iprobe(9, 0, comm, &o.flag, &o.status));
    BAD(RANK, MPI_Improbe(9, 0, comm, &o.flag, &o.message, &o.status));
    BAD(COUNT, MPI_Pack(in, -1, MPI_INT, out, 8, &(int){0}, comm));
    BAD(TRUNCATE, MPI_Pack(in, 4, MPI_INT, out, 8, &(int){0}, comm));
    BAD(TRUNCATE, MPI_Unpack(in, 8, &(int){0}, out, 4, MPI_INT, comm));
    BAD(TYPE, MPI_Pack_size(1, MPI_DATATYPE_NULL, comm, &o.number));
}

static void collectives(void)
{
    BAD(ROOT, MPI_Bcast(out, 1, MPI_INT, 9, comm));
    BAD(COUNT, MPI_Bcast(out, -1, MPI_INT, 0, comm));
    BAD(TYPE, MPI_Bcast(out, 1, uncommitted, 0, comm));
    BAD(ROOT, MPI_Ibcast(out, 1, MPI_INT, 9, comm, &o.request));
    BAD(ROOT, MPI_Gather(in, 1, MPI_INT, out, 1, MPI_INT, 9, comm));
    BAD(TRUNCATE, MPI_Gather(in, 2, MPI_INT, out, 1, MPI_INT, 0, comm));
    BAD(COUNT, MPI_Gatherv(in, 0, MPI_INT, out, minus_one, zero, MPI_INT, 0, comm));
    BAD(ROOT, MPI_Scatter(in, 1, MPI_INT, out, 1, MPI_INT, MPI_ROOT, comm));
    BAD(COUNT, MPI_Scatterv(in, minus_one, zero, MPI_INT, out, 0, MPI_INT, 0, comm));
    BAD(TYPE, MPI_Allgather(in, 1, MPI_INT, out, 1, MPI_DATATYPE_NULL, comm));
    BAD(COUNT, MPI_Alltoall(in, -1, MPI_INT, out, 1, MPI_INT, comm));
    BAD(COUNT, MPI_Alltoallv(in, minus_one, zero, MPI_INT, out, one, zero, MPI_INT, comm));
    BAD(COUNT, MPI_Ialltoall(in, 1, MPI_INT, out, -1, MPI_INT, comm, &o.request));
    BAD(OP, MPI_Reduce(in, out, 1, MPI_INT, MPI_OP_NULL, 0, comm));
    BAD(OP, MPI_Reduce(in, out, 1, MPI_FLOAT, MPI_BAND, 0, comm));
    BAD(BUFFER, MPI_Reduce(out, out, 1, MPI_INT, MPI_SUM, 0, comm));
    BAD(OP, MPI_Allreduce(in, out, 1, MPI_INT, MPI_MAXLOC, comm));
    BAD(OP, MPI_Allreduce(in, out, 1, MPI_INT, MPI_REPLACE, comm));
    BAD(BUFFER, MPI_Allreduce(out, out, 2, MPI_INT, MPI_SUM, comm));
    BAD(BUFFER, MPI_Allreduce(in, MPI_IN_PLACE, 1, MPI_INT, MPI_SUM, comm));
    BAD(BUFFER, MPI_Iallreduce(out, out, 2, MPI_INT, MPI_SUM, comm, &o.request));
    BAD(OP, MPI_Iallreduce(in, out, 1, MPI_INT, MPI_NO_OP, comm, &o.request));
    BAD(COUNT, MPI_Reduce_scatter(in, out, minus_one, MPI_INT, MPI_SUM, comm));
    BAD(OP, MPI_Reduce_scatter_block(in, out, 1, MPI_INT, MPI_OP_NULL, comm));
    BAD(OP, MPI_Scan(in, out, 1, MPI_INT, MPI_OP_NULL, comm));
    BAD(OP, MPI_Exscan(in, out, 1, MPI_DOUBLE, MPI_BXOR, comm));
}

static void one_sided(void)
{
    BAD(RMA_SYNC, MPI_Win_unlock(0, win));
    BAD(RMA_SYNC, MPI_Win_unlock_all(win));
    BAD(RMA_SYNC, MPI_Win_flush(0, win));
    BAD(RMA_SYNC, MPI_Win_complete(win));
    BAD(RMA_SYNC, MPI_Win_test(win, &o.flag));
    BAD(RMA_SYNC, MPI_Put(in, 1, MPI_INT, 0, 0, 1, MPI_INT, win));
    BAD(LOCKTYPE, MPI_Win_lock(-9, 0, 0, win));
    BAD(RANK, MPI_Win_lock(MPI_LOCK_SHARED, 9, 0, win));
    BAD(GROUP, MPI_Win_post(MPI_GROUP_NULL, 0, win));
    BAD(GROUP, MPI_Win_start(MPI_GROUP_NULL, 0, win));
    BAD(RMA_FLAVOR, MPI_Win_attach(win, out, sizeof out));
    BAD(KEYVAL, MPI_Win_get_attr(win, MPI_KEYVAL_INVALID, &o.pointer, &o.flag));
    BAD(KEYVAL, MPI_Win_set_attr(win, MPI_WIN_SIZE, out));
    BAD(KEYVAL, MPI_Win_delete_attr(win, MPI_KEYVAL_INVALID));

    /* It may fail, if one of the calls above has opened an epoch. */
    MPI_Win_lock_all(0, win);
    BAD(RANK, MPI_Put(in, 1, MPI_INT, 9, 0, 1, MPI_INT, win));
    BAD(COUNT, MPI_Put(in, -1, MPI_INT, 0, 0, -1, MPI_INT, win));
    BAD(DISP, MPI_Get(out, 1, MPI_INT, 0, -4, 1, MPI_INT, win));
    BAD(RMA_RANGE, MPI_Get(out, 1, MPI_INT, 0, 64, 1, MPI_INT, win));
    BAD(TYPE, MPI_Get(out, 1, MPI_DATATYPE_NULL, 0, 0, 1, MPI_INT, win));
    BAD(TYPE, MPI_Rput(in, 2, MPI_INT, 0, 0, 1, uncommitted, win, &o.request));
    BAD(OP, MPI_Accumulate(in, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_OP_NULL, win));
    BAD(OP, MPI_Accumulate(in, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_NO_OP, win));
    BAD(RANK, MPI_Fetch_and_op(in, out, MPI_INT, 9, 0, MPI_SUM, win));
    BAD(TYPE, MPI_Compare_and_swap(in, in + 2, out, MPI_FLOAT, 0, 0, win));
    BAD(RMA_SYNC, MPI_Win_lock_all(0, win));
    MPI_Win_unlock_all(win);
    BAD(ASSERT, MPI_Win_fence(-1, win));
}

#ifdef HAVE_MPI_FILE_OPEN
static void file_access(void)
{
    BAD(COUNT, MPI_File_write(file, in, -1, MPI_INT, &o.status));
    BAD(TYPE, MPI_File_write_all(file, in, 1, MPI_DATATYPE_NULL, &o.status));
    BAD(TYPE, MPI_File_read(file, out, 1, uncommitted, &o.status));
    BAD(COUNT, MPI_File_iread(file, out, -1, MPI_INT, &o.request));
    BAD(COUNT, MPI_File_read_shared(file, out, -1, MPI_INT, &o.status));
    BAD(ARG, MPI_File_read_at(file, -1, out, 1, MPI_INT, &o.status));
    BAD(ARG, MPI_File_seek(file, 0, -9));
    BAD(ARG, MPI_File_seek(file, -1, MPI_SEEK_SET));
    BAD(ARG, MPI_File_set_size(file, -1));
    BAD(ARG, MPI_File_preallocate(file, -1));
    BAD(ARG, MPI_File_get_byte_offset(file, -1, &o.offset));
    BAD(TYPE, MPI_File_get_type_extent(file, MPI_DATATYPE_NULL, &o.extent));
    BAD(TYPE, MPI_File_set_view(file, 0, MPI_DATATYPE_NULL, MPI_INT, "native", MPI_INFO_NULL));
    BAD(UNSUPPORTED_DATAREP, MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "none", MPI_INFO_NULL));
}

static void writes_to_read_only(void)
{
    BAD(READ_ONLY, MPI_File_write(read_only, in, 1, MPI_INT, &o.status));
    BAD(READ_ONLY, MPI_File_write_at_all(read_only, 0, in, 1, MPI_INT, &o.status));
    BAD(READ_ONLY, MPI_File_iwrite(read_only, in, 1, MPI_INT, &o.request));
    BAD(READ_ONLY, MPI_File_set_size(read_only, 8));
}

/* Modes are added, since a case may have no bar in its name. */
static void opening(void)
{
    char path[MTEST_PATH_SIZE], missing[MTEST_PATH_SIZE];
    MTest_ScratchPath(path, "file");
    MTest_ScratchPath(missing, "missing");
    BAD(NO_SUCH_FILE, MPI_File_open(comm, missing, MPI_MODE_RDWR, info, &o.file));
    BAD(NO_SUCH_FILE, MPI_File_delete(missing, info));
    BAD(FILE_EXISTS, MPI_File_open(comm, path, MPI_MODE_WRONLY + MPI_MODE_CREATE + MPI_MODE_EXCL,
                                   info, &o.file));
    BAD(AMODE, MPI_File_open(comm, path, 0, info, &o.file));
    BAD(AMODE, MPI_File_open(comm, path, MPI_MODE_RDONLY + MPI_MODE_CREATE, info, &o.file));
    BAD(AMODE, MPI_File_open(comm, path, MPI_MODE_RDWR + MPI_MODE_SEQUENTIAL, info, &o.file));
    BAD(FILE, MPI_File_get_size(MPI_FILE_NULL, &o.offset));
    BAD(FILE, MPI_File_sync(MPI_FILE_NULL));
    BAD(FILE, MPI_File_close(&(MPI_File){MPI_FILE_NULL}));
}
#endif

void bad_communication(void)
{
    if (raised(ON_COMM)) {
        point_to_point();
        collectives();
    }
    if (raised(ON_WIN))
        one_sided();
#ifdef HAVE_MPI_FILE_OPEN
    if (raised(ON_FILE))
        file_access();
    if (raised(ON_READ_ONLY))
        writes_to_read_only();
    if (raised(ON_FILE_NULL))
        opening();
#endif
}
