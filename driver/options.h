/* The command line and the environment. */
#ifndef OPTIONS_H
#define OPTIONS_H

#include "overlay.h"

typedef enum {
    REPORT_XML,
    REPORT_TAP,
    REPORT_JUNIT,
    REPORT_HTML,
    REPORT_MARKDOWN,
    REPORT_CSV,
    REPORT_COUNT
} ReportKind;

/* For `runtests bench` and `runtests compare`. */
typedef struct {
    const char *output, *sizes, *scratch, *from, *baseline, *baseline_launcher;
    List baseline_wrapper;
    long long launches;
    double seconds, threshold, alpha;
} BenchOptions;

/* For `runtests submit`. */
typedef struct {
    const char *partition, *account, *time_limit;
    long long shards, nodes, cpus;
    List more;
    bool no_wait;
} SubmitOptions;

/* Numbers are 0 and strings null unless they were given, where no default is noted. */
typedef struct {
    List patterns;

    /* What to run */
    const char *list_names, *start_folders, *srcdir, *only_case, *only_id, *tier;
    long long np, max_np, seed; /* seed: 1 */
    double soak;
    int edition, held_edition;
    bool strict, run_xfail, resume, rerun_failed;
    List gpus, overlays, settings;
    const char *configuration[OVERLAY_CONDITIONS];

    /* How to launch */
    const char *launcher, *np_flag, *libraries, *scratch, *abi_library; /* np_flag: -n */
    List launcher_args, wrapper;
    const char *ppn_format, *time_limit_format, *timeout_format;
    long long ppn, time_limit;                      /* time_limit: 180 */
    double time_factor, memory_gb, memory_factor;   /* factors: 1 */
    bool singleton, no_build, clean_up, individual; /* clean_up: true */

    /* Clusters */
    const char *hostfile, *shard, *times;
    List placements;
    SubmitOptions submit;
    const char *submit_option; /* the name of one of those that was given */

    /* Speed */
    long long jobs, cores;
    bool pristine, no_rerun;

    /* Is it real? */
    long long repeat, retries;
    bool until_fail, bisect;

    /* Judging and stopping */
    List harmless, waivers;
    bool ignore_output, exit_zero, fail_on_unexpected_pass, fail_on_known;
    long long max_failures;
    const char *stop_file;

    /* Reports */
    const char *record, *target, *reports[REPORT_COUNT];
    bool no_xml_close, verbose, show_dots;

    const char *ticket, *reason; /* for `runtests waive` */
    bool gdb, valgrind;          /* for `runtests repro` */

    BenchOptions bench;
    const char *bench_option; /* the name of one of those that was given */

    /* Instead of running */
    const char *batch_folder;
    bool batch, list, dry_run, check, help, version, unused;
} Options;

/* Prints what is wrong and returns false. `argv` must outlive the options. */
bool options_parse(Options *options, int argc, char **argv);
/* Adds the name of each option among the words. */
void options_names_in(char *const *words, size_t count, List *names);
/* Adds the options among the words, with their values, except those named; and no patterns. */
void options_filter(const List *words, const List *dropped, List *kept);
void options_print_help(FILE *file);
void options_free(Options *options);

#endif
