#include "transfer.h"

#include "model/mtest_data.h"

/* clang-format off */
const char *const small_buffers[] = {
    "collective_buffering", "true", "cb_buffer_size", "56", "cb_nodes", "2", "cb_config_list", "*:*",
    "ind_rd_buffer_size", "40", "ind_wr_buffer_size", "40", NULL};
const char *const no_buffers[] = {
    "collective_buffering", "false", "romio_ds_read", "disable", "romio_ds_write", "disable", NULL};
/* clang-format on */

/* Where the pointers are put that a routine must leave alone. */
enum { IDLE_INDIVIDUAL = 3, IDLE_SHARED = 5 };
/* Marks a byte of the model as written. */
enum { WRITTEN = 0x100 };

typedef struct {
    Access access;
    MTestData data;
    MPI_Offset offset;
    bool succeeded;
} Round;

typedef struct {
    const Transfer *plan;
    File file;
    Layout memory;
    /* Of one access: this rank's, those of the ranks before it, and those of all. */
    MPI_Offset bytes, etypes, etypes_before, all_etypes;
    /* The file's size at first, and the end of the last access. */
    MPI_Offset length, reach;
    Round *rounds;
} Run;

void interleave(Transfer *transfer)
{
    View *view = &transfer->view;
    const MPI_Aint extent = view->filetype->extent;
    if (transfer->call.positioning == SHARED)
        return;
    free(view->layout.offsets);
    *view = make_view(view->disp + MTest_Rank() * extent, view->etype,
                      resized(view->filetype->lb, MTest_Size() * extent, view->filetype));
    transfer->interleaved = true;
}

static bool checks(const Run *run, Aspect aspect)
{
    return (run->plan->aspects ? run->plan->aspects : DATA | COUNTS | POINTERS) & aspect;
}

static MPI_Offset offset_of_round(const Run *run, int round)
{
    const Transfer *plan = run->plan;
    if (plan->call.positioning == SHARED)
        return plan->start + round * run->all_etypes + run->etypes_before;
    if (plan->interleaved || plan->overlapping)
        return plan->start + round * run->etypes;
    return plan->start + plan->rounds * run->etypes_before + round * run->etypes;
}

static void measure(Run *run, MPI_Comm comm)
{
    const Transfer *plan = run->plan;
    run->bytes = plan->count * plan->memory->size;
    run->etypes = run->bytes / plan->view.etype->size;
    MTEST_CALL(MPI_Scan(&run->etypes, &run->etypes_before, 1, MPI_OFFSET, MPI_SUM, comm));
    run->etypes_before -= run->etypes;
    MTEST_CALL(MPI_Allreduce(&run->etypes, &run->all_etypes, 1, MPI_OFFSET, MPI_SUM, comm));
    if (run->bytes > 0)
        run->reach =
            byte_position(&plan->view, offset_of_round(run, plan->rounds - 1), run->bytes - 1) + 1;
    MTEST_CALL(MPI_Allreduce(MPI_IN_PLACE, &run->reach, 1, MPI_OFFSET, MPI_MAX, comm));
    run->length = plan->has_length ? plan->length : run->reach + 64;
}

static void prepare_round(const Run *run, int number)
{
    const Transfer *plan = run->plan;
    Round *round = &run->rounds[number];
    round->offset = offset_of_round(run, number);
    round->data = MTest_Data(plan->memory, plan->count);
    if (plan->call.writes)
        MTest_Fill(round->data.memory, round->data.size, run->file.rank, number);
    round->access = (Access){plan->call,
                             run->file.handle,
                             round->offset,
                             round->data.address,
                             plan->count,
                             MTest_CommitType(plan->memory),
                             .ignores_status = plan->ignores_status};
    if (plan->from_bottom) {
        MPI_Datatype relative = round->access.type;
        MPI_Aint address;
        MTEST_CALL(MPI_Get_address(round->data.address, &address));
        MTEST_CALL(
            MPI_Type_create_hindexed(1, (int[]){1}, &address, relative, &round->access.type));
        MTEST_CALL(MPI_Type_commit(&round->access.type));
        MTest_ReleaseType(plan->memory, &relative);
        round->access.buffer = MPI_BOTTOM;
    }
}

/* The bytes of a round that lie within the file, or will. */
static MPI_Offset bytes_accessed(const Run *run, const Round *round)
{
    MPI_Offset bytes = run->bytes;
    while (!run->plan->call.writes && bytes > 0 &&
           byte_position(&run->plan->view, round->offset, bytes - 1) >= run->length)
        bytes--;
    return bytes;
}

static MPI_Offset first_individual(const Run *run)
{
    if (run->plan->view.layout.size == 0)
        return 0;
    return run->plan->call.positioning == INDIVIDUAL ? offset_of_round(run, 0) : IDLE_INDIVIDUAL;
}

static MPI_Offset first_shared(const Run *run)
{
    return run->plan->call.positioning == SHARED ? run->plan->start : IDLE_SHARED;
}

/* A pointer that is to be 0 is left where the view has put it. */
static void place_pointers(const Run *run)
{
    if (first_individual(run) > 0)
        MTEST_CALL(MPI_File_seek(run->file.handle, first_individual(run), MPI_SEEK_SET));
    if (!run->plan->interleaved && first_shared(run) > 0)
        MTEST_CALL(MPI_File_seek_shared(run->file.handle, first_shared(run), MPI_SEEK_SET));
}

/* 14.4.1 moves a pointer by the amount requested, and 14.6.10 by the amount accessed, so at the end
 * of the file only the ordered routines have one right answer. */
static void check_pointers(const Run *run, int rounds)
{
    static const char rule[] = "MPI-5.0 14.4.1: starting an access moves its own file pointer past "
                               "the data, and no other";
    const Transfer *plan = run->plan;
    const Call call = plan->call;
    if (!checks(run, POINTERS))
        return;
    const bool may_stop = !call.writes && run->reach > run->length;
    const MPI_Offset first = first_individual(run);
    const MPI_Offset last = first + (call.positioning == INDIVIDUAL ? rounds * run->etypes : 0);
    if (!may_stop || first == last)
        MTEST_CHECK_INT(get_position(&run->file), last, rule);
    if (plan->interleaved || (may_stop && call.positioning == SHARED && !call.collective))
        return;
    MTEST_CALL(MPI_Barrier(run->file.comm));
    MTEST_CHECK_INT(get_position_shared(&run->file),
                    first_shared(run) + (call.positioning == SHARED ? rounds * run->all_etypes : 0),
                    rule);
    MTEST_CALL(MPI_Barrier(run->file.comm));
}

static void start_round(const Run *run, Round *round, bool finish)
{
    const Transfer *plan = run->plan;
    round->succeeded = start_access(&round->access);
    if (plan->frees_type) {
        /* The second type may well take the place of the first. */
        MPI_Datatype same = MTest_CommitType(plan->memory), other;
        MTEST_CALL(MPI_Type_free(&round->access.type));
        MTEST_CALL(MPI_Type_contiguous(1, MPI_CHAR, &other));
        MTEST_CALL(MPI_Type_commit(&other));
        round->access.type = same;
        round->succeeded = round->succeeded && finish_access(&round->access);
        MTEST_CALL(MPI_Type_free(&other));
    } else if (finish && round->succeeded)
        round->succeeded = finish_access(&round->access);
}

static void access_file(const Run *run)
{
    const Transfer *plan = run->plan;
    const bool in_turns = plan->call.positioning == SHARED && !plan->call.collective;
    const bool pending = plan->pending && plan->call.synchronism == NONBLOCKING;
    place_pointers(run);
    for (int i = 0; i < plan->rounds; i++) {
        if (!in_turns)
            start_round(run, &run->rounds[i], !pending);
        for (int turn = 0; in_turns && turn < run->file.ranks; turn++) {
            MTEST_CALL(MPI_Barrier(run->file.comm));
            if (turn == run->file.rank)
                start_round(run, &run->rounds[i], !pending);
        }
    }
    check_pointers(run, plan->rounds);
    for (int i = plan->rounds - 1; pending && i >= 0; i--)
        run->rounds[i].succeeded =
            run->rounds[i].succeeded && finish_access(&run->rounds[i].access);
    if (pending)
        check_pointers(run, plan->rounds);
}

static void check_status(const Run *run, const Round *round)
{
    static const char rule[] = "MPI-5.0 14.4.1: the status gives the amount of data accessed";
    const MTestType *type = run->plan->memory;
    const MPI_Offset bytes = bytes_accessed(run, round);
    if (checks(run, COUNTS) && type->size == 0)
        MTEST_CHECK_INT(items_accessed(&round->access), 0, rule);
    else if (checks(run, COUNTS) && bytes % type->size == 0)
        MTEST_CHECK_INT(items_accessed(&round->access), bytes / type->size, rule);
    else if (checks(run, COUNTS)) {
        int elements = -1;
        MTEST_CHECK_INT(items_accessed(&round->access), MPI_UNDEFINED, rule);
        MTEST_CALL(MPI_Get_elements(&round->access.status, round->access.type, &elements));
        MTEST_CHECK_INT(elements, bytes / (MPI_Offset)type->map->basic->extent, rule);
    }
    if (checks(run, CANCELLED)) {
        int cancelled = -1;
        MTEST_CALL(MPI_Test_cancelled(&round->access.status, &cancelled));
        MTEST_CHECK_INT(cancelled, 0, "MPI-5.0 14.4.1: the status tells whether it was cancelled");
    }
}

/* What a read leaves in the entries past the end of the file is not specified. */
static void check_buffer(const Run *run, const Round *round)
{
    const MTestData *data = &round->data;
    MTestData expected = MTest_Data(data->type, data->count);
    const MPI_Offset accessed = bytes_accessed(run, round);
    for (MPI_Offset i = 0; i < run->bytes; i++) {
        const MPI_Offset at = offset_in(&run->memory, i);
        if (i < accessed)
            expected.address[at] =
                (char)old_byte(byte_position(&run->plan->view, round->offset, i));
        else
            expected.address[at] = data->address[at];
    }
    MTEST_CHECK_BYTES(data->memory, expected.memory, data->size,
                      "MPI-5.0 14.4.1: a read fills the buffer's entries from the view, in order");
    MTEST_FREE_DATA(expected, "the test keeps within its buffers");
}

/* Bytes past the old end that nobody wrote are undefined. */
static void check_file(const Run *run)
{
    static const char rule[] =
        "MPI-5.0 14.4.1: a write changes its bytes of the view, and no others";
    const Transfer *plan = run->plan;
    const MPI_Offset size =
        plan->call.writes && run->reach > run->length ? run->reach : run->length;
    if (run->file.rank == 0)
        MTEST_CHECK_INT(stored_size(&run->file), size,
                        "MPI-5.0 14.6.10: a file ends at its old size or its highest written byte");
    if (!plan->call.writes)
        return;
    unsigned short *model = MTest_Zeroed((size_t)size + 1, sizeof *model);
    unsigned char *stored = MTest_Zeroed((size_t)size + 1, 1);
    for (const Round *round = run->rounds; round < run->rounds + plan->rounds; round++)
        for (MPI_Offset i = 0; i < run->bytes; i++)
            model[byte_position(&plan->view, round->offset, i)] =
                WRITTEN | (unsigned char)round->data.address[offset_in(&run->memory, i)];
    MTEST_CALL(MPI_Reduce(run->file.rank == 0 ? MPI_IN_PLACE : model, model, (int)size,
                          MPI_UNSIGNED_SHORT, MPI_BOR, 0, run->file.comm));
    load_bytes(&run->file, 0, stored, (size_t)size);
    for (MPI_Offset i = 0; run->file.rank == 0 && i < size; i++) {
        const int expected = model[i] ? model[i] - WRITTEN : old_byte(i);
        if ((model[i] || i < run->length) && stored[i] != expected) {
            MTEST_FAIL(rule, "byte %lld of the file: expected the %s 0x%02x, got 0x%02x",
                       (long long)i, model[i] ? "written" : "old", expected, stored[i]);
            break;
        }
    }
    free(model);
    free(stored);
}

static void check_rounds(const Run *run)
{
    const Transfer *plan = run->plan;
    for (int i = 0; i < plan->rounds; i++) {
        const Round *round = &run->rounds[i];
        if (round->succeeded && !plan->ignores_status)
            check_status(run, round);
        if (plan->call.writes)
            MTEST_CHECK_FILLED(round->data.memory, round->data.size, run->file.rank, i,
                               "MPI-5.0 14.4.1: a write only reads its buffer");
        else if (checks(run, DATA))
            check_buffer(run, round);
    }
}

static void show(const Transfer *plan)
{
    char filetype[300], memory[300];
    MTest_DescribeType(plan->view.filetype, filetype, sizeof filetype);
    MTest_DescribeType(plan->memory, memory, sizeof memory);
    MTest_Detail("%s, %d x %s, from %lld in %s at %lld%s%s", call_name(plan->call), plan->count,
                 memory, (long long)plan->start, filetype, (long long)plan->view.disp,
                 plan->hints ? ", with hints" : "", plan->atomic ? ", atomic" : "");
}

void run_transfer(Transfer *transfer)
{
    const int one_way = transfer->call.writes ? MPI_MODE_WRONLY : MPI_MODE_RDONLY;
    Run run = {transfer, .memory = layout_of(transfer->memory, transfer->external32),
               .rounds = MTest_Zeroed((size_t)transfer->rounds, sizeof(Round))};
    MPI_Comm comm = MPI_COMM_WORLD;
    if (transfer->reversed_ranks)
        MTEST_CALL(MPI_Comm_split(MPI_COMM_WORLD, 0, -MTest_Rank(), &comm));
    show(transfer);
    measure(&run, comm);
    run.file = old_file(comm, run.length);
    open_file(&run.file, transfer->one_way ? one_way : MPI_MODE_RDWR, transfer->hints);
    if (transfer->atomic)
        MTEST_CALL(MPI_File_set_atomicity(run.file.handle, 1));
    for (int i = 0; i < transfer->rounds; i++)
        prepare_round(&run, i);

    const bool ready =
        transfer->keeps_view ||
        set_view(&run.file, &transfer->view, transfer->external32 ? "external32" : "native");
    if (ready) {
        access_file(&run);
        check_rounds(&run);
    }
    close_file(&run.file);
    if (ready && checks(&run, DATA))
        check_file(&run);

    for (Round *round = run.rounds; round < run.rounds + transfer->rounds; round++) {
        MTEST_FREE_DATA(round->data, "MPI-5.0 14.4.1: an access keeps within its buffer");
        MTest_ReleaseType(transfer->memory, &round->access.type);
    }
    remove_file(&run.file);
    if (transfer->reversed_ranks)
        MTEST_CALL(MPI_Comm_free(&comm));
    free(run.rounds);
    free(run.memory.offsets);
    free_view(&transfer->view);
    MTest_FreeType(transfer->memory);
}
