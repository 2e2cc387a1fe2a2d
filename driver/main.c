/* runtests: chooses what to do, wires the modules together and sets the exit status. */
#include "batch.h"
#include "bench.h"
#include "build.h"
#include "compare.h"
#include "conclude.h"
#include "escape.h"
#include "header.h"
#include "hosts.h"
#include "launch.h"
#include "launcher.h"
#include "merge.h"
#include "path.h"
#include "report.h"
#include "repro.h"
#include "rerun.h"
#include "run.h"
#include "select.h"
#include "shard.h"
#include "submit.h"
#include "waive.h"

#include <fcntl.h>
#include <unistd.h>

enum { BISECT_SKIP = 125, BISECT_ABORT = 255 };

/* A known defect is bad too, since it may be the very thing whose first commit is sought. */
static int bisect_status(const char *path)
{
    Record record;
    size_t good = 0, bad = 0, untestable = 0;
    if (!open_record(&record, path))
        return BISECT_ABORT;
    for (Status status = 0; status < STATUS_COUNT; status++) {
        if (status == STATUS_PASS || status == STATUS_UNEXPECTED_PASS)
            good += record.totals[status];
        else if (status_is_misbehaviour(status) || status == STATUS_FLAKY || status == STATUS_KNOWN)
            bad += record.totals[status];
        else if (status != STATUS_SKIP)
            untestable += record.totals[status];
    }
    record_close(&record);
    return bad ? EXIT_FAILED : untestable || !good ? BISECT_SKIP : EXIT_GREEN;
}

/* From the first moment the reports are valid and of this run, whatever ends it. */
static bool write_early_reports(const Options *options, const char *path)
{
    Record record;
    bool written = open_record(&record, path) && write_reports(options, &record, true);
    record_close(&record);
    return written;
}

static void print_kept_counts(const Setup *setup)
{
    size_t kept = 0;
    for (size_t i = 0; i < setup->count; i++)
        kept += setup->selected[i]->kept_own_np;
    if (setup->options.np)
        printf("-np %lld: %zu of %zu entries kept a process count of their own\n",
               setup->options.np, kept, setup->count);
}

/* The record of the run before, which may be missing or unusable unless it is to be resumed. */
static bool open_earlier(const Options *options, const char *path, Record *earlier)
{
    Text start = {0};
    read_file(path, 0, &start);
    bool needed = options->resume && start.size > 0;
    text_free(&start);
    if (needed)
        return open_record(earlier, path);
    free(record_open(earlier, path));
    return true;
}

static int run_and_report(Setup *setup, Recorder *recorder, int argc, char **argv, double started)
{
    const Options *options = &setup->options;
    Record earlier;
    if (!open_earlier(options, recorder->path, &earlier))
        return EXIT_SETUP;
    json_t *header = header_new(setup, argc, argv);
    bool *keep = zeroed(earlier.count, sizeof *keep);
    bool ready = (!options->resume || header_resumable(setup, header, &earlier, keep)) &&
                 recorder_begin(recorder, header, &earlier, keep) &&
                 write_early_reports(options, recorder->path);
    json_object_del(header, "selected");
    if (ready) {
        Built built = build_selection(setup);
        run_entries(setup, header, &earlier, keep, recorder);
        build_release(&built, true);
        print_kept_counts(setup);
    }
    json_decref(header);
    free(keep);
    record_close(&earlier);
    int status = ready ? conclude_run(options, recorder->path, started) : EXIT_SETUP;
    return recorder->broken ? EXIT_SETUP : status;
}

static int run(Setup *setup, int argc, char **argv)
{
    const Options *options = &setup->options;
    const char *path = options->record ? options->record : DEFAULT_RECORD;
    double started = now();
    Recorder recorder;
    int status = EXIT_SETUP;
    /* An interrupted start still leaves whole reports. */
    if (recorder_claim(&recorder, path, same(path, DEFAULT_RECORD) && !options->resume) &&
        (setup->count == 0 || launcher_prepare(setup, true) || interruption())) {
        apply_skips(setup);
        status = run_and_report(setup, &recorder, argc, argv, started);
    }
    if (options->bisect)
        status = status == EXIT_SETUP ? BISECT_SKIP : bisect_status(recorder.path);
    recorder_close(&recorder);
    return status;
}

static void print_selection(const Setup *setup)
{
    for (size_t i = 0; i < setup->count; i++) {
        const Entry *entry = setup->selected[i];
        Command command;
        if (setup->options.list) {
            puts(entry->id);
        } else if (entry->reason) {
            char *reason = printable(entry->reason);
            printf("# %s %s: %s\n", status_name(entry->status), entry->id, reason);
            free(reason);
        } else {
            launch_command(setup, entry, 0, setup->options.seed + entry->seed_offset, &command);
            char *text = command_text(&command);
            puts(text);
            free(text);
            command_free(&command);
        }
    }
}

static int act_on_selection(Setup *setup, const Rerun *rerun, int argc, char **argv)
{
    const Options *options = &setup->options;
    Problems problems = {0};
    bool loaded = setup_load(setup, &problems) && select_entries(setup) &&
                  (!rerun || rerun_select(rerun, setup)) && shard_select(setup) &&
                  hosts_find(setup);
    if (loaded && options->check) {
        printf("%zu entries in %zu lists: %d errors, %d warnings\n", setup->suite.count,
               setup->suite.files.count, problems.errors, problems.warnings);
        return problems.errors ? EXIT_SETUP : problems.warnings ? EXIT_FAILED : EXIT_GREEN;
    }
    if (!loaded)
        return options->bisect ? BISECT_ABORT : EXIT_SETUP;
    if (rerun && setup->count == 0) {
        puts("Nothing failed in the last run");
        return EXIT_GREEN;
    }
    if (!options->list && !options->dry_run && !options->batch)
        return run(setup, argc, argv);

    if (!options->list && !launcher_prepare(setup, false))
        return EXIT_SETUP;
    apply_skips(setup);
    if (options->list || options->dry_run) {
        print_selection(setup);
        return problems.errors ? EXIT_SETUP : EXIT_GREEN;
    }
    Built built = build_selection(setup);
    build_release(&built, false);
    return interruption() ? EXIT_SETUP : batch_write(setup, argc, argv);
}

static int act(Setup *setup, int argc, char **argv)
{
    Rerun rerun = {0};
    if (!setup->options.rerun_failed)
        return act_on_selection(setup, NULL, argc, argv);
    int status = rerun_begin(&rerun, &setup->options, argc, argv)
                     ? act_on_selection(setup, &rerun, (int)rerun.argv.count, rerun.argv.items)
                     : EXIT_SETUP;
    rerun_free(&rerun);
    return status;
}

/* A file of ours must never take the place of a closed standard stream. */
static void fill_standard_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
}

static int run_compare(Setup *setup, int argc, char **argv)
{
    (void)argc, (void)argv;
    return compare_main(&setup->options);
}

/* The first row is for a command line that names none. */
static const struct {
    const char *name;
    int (*run)(Setup *setup, int argc, char **argv);
    bool takes_bench_options, starts_jobs;
} commands[] = {
    {"", act, false, true},
    {"bench", bench_main, true, true},
    {"compare", run_compare, true, false},
    {"report", report_main, false, false},
    {"merge", merge_main, false, false},
    {"submit", submit_main, false, true},
    {"waive", waive_main, false, false},
    {"repro", repro_main, false, true},
};

int main(int argc, char **argv)
{
    Setup setup = {0};
    Options *options = &setup.options;
    size_t command = COUNT(commands) - 1;
    int status = EXIT_GREEN;
    fill_standard_streams();
    if (same(path_leaf(argv[0]), "checktests"))
        return checktests_main(argc, argv);
    while (command > 0 && (argc < 2 || !same(argv[1], commands[command].name)))
        command--;

    if (!options_parse(options, argc - (command > 0), argv + (command > 0))) {
        status = options->bisect ? BISECT_ABORT : EXIT_SETUP;
    } else if (options->help) {
        options_print_help(stdout);
    } else if (options->version) {
        puts("runtests (" PACKAGE_NAME ") " PACKAGE_VERSION);
    } else if (options->bench_option && !commands[command].takes_bench_options) {
        complain("--%s is an option of runtests bench", options->bench_option);
        status = EXIT_SETUP;
    } else if (options->submit_option && commands[command].run != submit_main) {
        complain("--%s is an option of runtests submit", options->submit_option);
        status = EXIT_SETUP;
    } else {
        if (commands[command].starts_jobs)
            jobs_init();
        home_find(&setup.home, argv[0]);
        status = commands[command].run(&setup, argc, argv);
        if (commands[command].starts_jobs)
            jobs_close();
    }
    setup_free(&setup);
    return interruption() ? EXIT_SIGNALLED + interruption() : status;
}
