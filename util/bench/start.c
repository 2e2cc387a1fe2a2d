/* The options of a benchmark program, and its cases. */
#include "core.h"

#include <errno.h>
#include <stdarg.h>

static const double usual_budget = 0.05;

static const char usage[] =
    "Options, each with its value after = or a space:\n"
    "  --measure       measure and print figures; without it, only the checks are made\n"
    "  --time SECONDS  for each measurement (0.05); implies --measure\n"
    "  --sizes LIST    such as 8,1K,4M, or 1-64K to double from 1\n"
    "  --filter GLOB   only these cases; | separates globs\n"
    "  --clock NAME    system (CLOCK_MONOTONIC, the default) or mpi (MPI_Wtime)\n"
    "  --trace         print every start and stop of a phase on standard error\n"
    "  --dir DIR       where to make scratch files (TMPDIR)\n"
    "  --output FILE   append the samples there as lines of JSON; implies --measure";

static BenchSettings settings;

const BenchSettings *mtest_bench_settings(void)
{
    return &settings;
}

static MTEST_NORETURN void leave(int status)
{
    MPI_Finalize();
    exit(status);
}

static MTEST_NORETURN MTEST_PRINTF(1, 2) void refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (MTest_Rank() == 0) {
        vfprintf(stderr, format, arguments);
        fputs("\nSee --help.\n", stderr);
    }
    va_end(arguments);
    leave(2);
}

/* The value if `**words` is this option, which may take the next word too; or else null. */
static const char *value_of(char ***words, const char *option)
{
    const char *word = **words;
    size_t size = strlen(option);
    if (strncmp(word, option, size) != 0 || (word[size] && word[size] != '='))
        return NULL;
    const char *value = word[size] ? word + size + 1 : *++*words;
    if (!value || !*value)
        refuse("%s needs a value", option);
    return value;
}

static void open_output(const char *path)
{
    int error = 0;
    if (MTest_Rank() == 0 && !(settings.output = fopen(path, "a")))
        error = errno;
    PMPI_Bcast(&error, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (error)
        refuse("--output %s: %s", path, strerror(error));
}

static void read_options(char **word)
{
    const char *value, *output = NULL;
    bool measure = false;
    for (; *word; word++) {
        if (strcmp(*word, "--help") == 0) {
            if (MTest_Rank() == 0)
                puts(usage);
            leave(0);
        } else if (strcmp(*word, "--measure") == 0) {
            measure = true;
        } else if (strcmp(*word, "--trace") == 0) {
            settings.trace = true;
        } else if ((value = value_of(&word, "--time"))) {
            char *end;
            settings.budget = strtod(value, &end);
            if (*end || !(settings.budget > 0 && settings.budget <= MOST_BUDGET_SECONDS))
                refuse("--time %s: expected seconds above 0, at most %d", value,
                       MOST_BUDGET_SECONDS);
        } else if ((value = value_of(&word, "--sizes"))) {
            if (!parse_sizes(value, &settings.sizes))
                refuse("--sizes %s: expected " SIZES_WANTED, value);
        } else if ((value = value_of(&word, "--filter"))) {
            setenv("MPITEST_CASE", value, 1);
        } else if ((value = value_of(&word, "--clock"))) {
            if (strcmp(value, "mpi") != 0 && strcmp(value, "system") != 0)
                refuse("--clock %s: expected system or mpi", value);
            settings.clock = *value == 'm' ? MTest_MpiClock : MTest_SystemClock;
        } else if ((value = value_of(&word, "--dir"))) {
            settings.folder = value;
        } else if ((value = value_of(&word, "--output"))) {
            output = value;
        } else {
            refuse("%s: there is no such option", *word);
        }
    }
    if (output)
        open_output(output);
    if ((measure || output) && settings.budget == 0)
        settings.budget = usual_budget;
}

/* A launch is slow at first: the library's buffers have yet to be paged in, and the system may
 * have started two ranks on one core. That can outlast the warm-up of the first few figures. */
static void settle_in(void)
{
    enum { ROUNDS = 128, LARGEST = 1 << 15, MOST_SECONDS = 1 };
    char *buffer = MTest_Zeroed(2, LARGEST);
    int rank = MTest_Rank(), size = MTest_Size();
    double started = MTest_SystemClock(), spent = 0;
    for (int round = 0; round < ROUNDS && spent < MOST_SECONDS; round++) {
        for (int bytes = LARGEST; bytes > 0; bytes /= bytes > 2048 ? 2 : 64)
            PMPI_Sendrecv(buffer, bytes, MPI_BYTE, (rank + 1) % size, 0, buffer + LARGEST, bytes,
                          MPI_BYTE, (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        double own = MTest_SystemClock() - started;
        PMPI_Allreduce(&own, &spent, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
    free(buffer);
}

void MTest_BenchInit(int *argc, char ***argv)
{
    MTest_Init(argc, argv);
    settings.clock = MTest_SystemClock;
    read_options(*argv + 1);
    if (settings.budget == 0)
        return;
    mtest_survey_nodes(&settings.node_ranks, &settings.crowded);
    if (!settings.crowded)
        settle_in();
    else if (MTest_Rank() == 0 && !settings.output)
        mtest_print("Ranks outnumber cores: these times show the scheduler, not the library.");
}

bool MTest_BenchCase(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(settings.case_name, sizeof settings.case_name, format, arguments);
    va_end(arguments);
    return MTest_Case("%s", settings.case_name);
}

bool MTest_BenchSize(int number, const char *usual, int *size)
{
    Sizes sizes = settings.sizes;
    if (sizes.count == 0) {
        parse_sizes(usual, &sizes);
        if (settings.budget == 0 && sizes.count > 2) {
            sizes.values[1] = sizes.values[sizes.count - 2];
            sizes.count = 2;
        }
    }
    *size = number < sizes.count ? sizes.values[number] : 0;
    return number < sizes.count;
}

double MTest_BenchBudget(void)
{
    return settings.budget;
}

const char *MTest_BenchFolder(void)
{
    return settings.folder;
}
