/* Parallel I/O in the manner of h5perf. Sizes are those of one transfer. The times are:
 *   gross  from before the open to after the close
 *   fine   all datasets, with their set-up
 *   raw    the transfers alone
 *   open, close  what gross has before and after fine */
#include "file_io.h"
#include "mtest_scratch.h"

#include <errno.h>

static const char rule[] = "MPI-5.0 14.6.1: what was written before a close is read after it";

enum { DATASETS = 2, BYTES_PER_RANK = 128 << 10, MOST_TRANSFERS = 64, INTERLEAVED_BLOCKS = 4 };

typedef struct {
    const char *name;
    const FileInterface *interface;
    bool collective;
    const char *if_lacking;
} Way;

typedef struct {
    const FileInterface *interface;
    File file;
    bool writing; /* is what is timed */
    int round;
    size_t size; /* of this rank's data */
    unsigned char *data;
} Run;

void give_up(const File *file, const char *call, const char *why)
{
    MTEST_FAIL("the benchmark needs its scratch file", "%s: %s: %s", file->path, call, why);
    MPI_Abort(MPI_COMM_WORLD, 1);
    exit(1);
}

/* The core's phase around it is gross. */
static void pass_over_file(Run *run, bool writing, MTestPhases *phases)
{
    const FileInterface *interface = run->interface;
    File *file = &run->file;
    unsigned char *data = run->data;
    file->writing = writing;
    interface->open(file);
    MTest_PhaseStart(phases, "fine");
    for (file->dataset = 0; file->dataset < DATASETS; file->dataset++) {
        if (interface->select_dataset)
            interface->select_dataset(file);
        MTest_PhaseStart(phases, "raw");
        for (int number = 0; number < file->transfers; number++, data += file->transfer_size)
            interface->transfer(file, number, data);
        MTest_PhaseStop(phases, "raw");
        if (interface->leave_dataset)
            interface->leave_dataset(file);
    }
    MTest_PhaseStop(phases, "fine");
    interface->close(file);
}

static void pass_untimed(Run *run, bool writing)
{
    MTestPhases *unused = MTest_PhasesNew(MTest_SystemClock, NULL);
    MTEST_CALL(MPI_Barrier(MPI_COMM_WORLD));
    pass_over_file(run, writing, unused);
    MTEST_CALL(MPI_Barrier(MPI_COMM_WORLD));
    MTest_PhasesFree(unused);
}

static const unsigned char *own_data(const Run *run)
{
    return bytes_of(MTest_Rank() + run->round, run->size);
}

static void prepare(const MTestSample *sample)
{
    Run *run = sample->context;
    MTest_PhaseDerive(sample->phases, "fine", "open", "close");
    if (run->writing || run->round == 0) {
        run->round++;
        memcpy(run->data, own_data(run), run->size);
        if (MTest_Rank() == 0 && unlink(run->file.path) != 0 && errno != ENOENT)
            give_up(&run->file, "unlink", strerror(errno));
        if (!run->writing)
            pass_untimed(run, true);
    }
    if (!run->writing)
        MTest_Poison(run->data, run->size);
}

static void pass(const MTestSample *sample)
{
    Run *run = sample->context;
    pass_over_file(run, run->writing, sample->phases);
}

static void verify(const MTestSample *sample)
{
    Run *run = sample->context;
    if (run->writing) {
        MTest_Poison(run->data, run->size);
        pass_untimed(run, false);
    }
    MTEST_CHECK_BYTES(run->data, own_data(run), run->size, rule);
}

static void measure(const Way *way, const char *path, bool interleaved, bool writing, int size)
{
    long long rank = MTest_Rank(), ranks = MTest_Size();
    File file = {.path = path, .collective = way->collective, .transfer_size = size};
    int most = MTest_BenchBudget() > 0 ? MOST_TRANSFERS : 2,
        filling = (BYTES_PER_RANK - 1) / size + 1;
    file.transfers = filling < most ? filling : most;
    file.blocks = interleaved && size % INTERLEAVED_BLOCKS == 0 ? INTERLEAVED_BLOCKS : 1;
    file.block_size = size / file.blocks;
    file.stride = interleaved ? ranks * file.block_size : size;
    file.first_byte = rank * (interleaved ? file.block_size : file.transfers * size);
    file.dataset_size = ranks * file.transfers * size;

    Run run = {way->interface, file, writing, .size = (size_t)DATASETS * file.transfers * size};
    run.data = MTest_Buffer(run.size, 0);
    MTest_Measure(&(MTestBenchmark){prepare, pass, verify, &run, "bytes", size,
                                    .bytes = (double)(DATASETS * file.dataset_size), .most = 1,
                                    .parts = {"gross", "fine", "raw", "open", "close"},
                                    .whole = "gross", .moving_parts = 3});
    MTEST_FREE_BUFFER(run.data, rule);
}

static void run_cases(const char *path)
{
    static const char no_hdf5[] = "configure found no parallel HDF5 for this MPI library";
    static const char no_mpi_io[] = "the library was built without MPI-IO";
    static const Way ways[] = {{"POSIX", &posix_interface, false, NULL},
                               {"MPI-IO, independent", &mpi_interface, false, no_mpi_io},
                               {"MPI-IO, collective", &mpi_interface, true, no_mpi_io},
                               {"HDF5, independent", &hdf5_interface, false, no_hdf5},
                               {"HDF5, collective", &hdf5_interface, true, no_hdf5}};
    for (const Way *way = ways; way < ways + MTEST_COUNT(ways); way++) {
        for (int variant = 0; variant < 4; variant++) {
            bool interleaved = variant / 2, writing = variant % 2 == 0;
            if (!MTest_BenchCase("%s, %s, %s", way->name,
                                 interleaved ? "interleaved" : "contiguous",
                                 writing ? "write" : "read"))
                continue;
            if (!way->interface->open)
                MTest_Skip("%s", way->if_lacking);
            for (int i = 0, size; way->interface->open && MTest_BenchSize(i, "8K,128K", &size); i++)
                if (size > 0)
                    measure(way, path, interleaved, writing, size);
        }
    }
}

int main(int argc, char **argv)
{
    char path[MTEST_PATH_SIZE];
    MTest_PrepareScratch();
    MTest_BenchInit(&argc, &argv);
    const char *chosen = MTest_BenchFolder(), *usual = getenv("TMPDIR");
    const char *parent = chosen ? chosen : usual && *usual ? usual : "/tmp";
    const char *trouble = MTest_MakeScratchIn(parent);
    if (trouble && chosen) {
        if (MTest_Rank() == 0)
            fprintf(stderr, "--dir %s: %s\n", chosen, trouble);
        MTEST_CALL(MPI_Finalize());
        return 2;
    }
    MTest_ScratchPath(path, "data");
    if (trouble)
        MTest_Skip("no scratch folder in %s: %s; name one with --dir", parent, trouble);
    else
        run_cases(path);
    return MTest_Done();
}
