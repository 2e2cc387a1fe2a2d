#include "options.h"

#include "escape.h"

#include <ctype.h>
#include <limits.h>
#include <strings.h>

typedef enum {
    FLAG,
    STRING,
    POSITIVE, /* long long */
    WHOLE,    /* long long, 0 allowed */
    REAL,
    DURATION,
    EDITION,
    REPEATED, /* List, one item a use */
    COMMAS,   /* List */
    WORDS,    /* List, split as a shell would */
    COMMAND,  /* likewise, but each use replaces the one before */
    HEADING
} Kind;

typedef struct {
    const char *name, *variable; /* either may be null */
    Kind kind;
    size_t field;
    const char *value, *help;
} Option;

#define AT(field) offsetof(Options, field)
#define GROUP(title)                                                                               \
    {                                                                                              \
        NULL, NULL, HEADING, 0, NULL, title                                                        \
    }

/* A row without help is another name for the one above, or a leftover that is only accepted. */
static const Option table[] = {
    GROUP("What to run"),
    {"np", NULL, POSITIVE, AT(np), "N", "processes for entries that take any count or give none"},
    {"maxnp", NULL, POSITIVE, AT(max_np), "N", "lower larger counts to N"},
    {"tests", NULL, STRING, AT(list_names), "A,B", "names of the lists (default: testlist)"},
    {"testdirs", NULL, STRING, AT(start_folders), "A,B", "folders to start from"},
    {"srcdir", NULL, STRING, AT(srcdir), "DIR", "where else to look for lists"},
    {"case", "MPITEST_CASE", STRING, AT(only_case), "GLOB", "run only these cases of a program"},
    {"filter", NULL, STRING, AT(only_case), "GLOB", NULL},
    {"only", NULL, STRING, AT(only_id), "ID", "of the selection, only this entry"},
    {"tier", "MPITEST_TIER", STRING, AT(tier), "NAME",
     "smoke, default, large (past 2^31 elements) or all"},
    {"seed", "MPITEST_SEED", WHOLE, AT(seed), "N", "seed of generated cases (default: 1)"},
    {"soak", NULL, DURATION, AT(soak), "TIME", "keep drawing new seeds for 90s, 10m or 2h"},
    {"resume", NULL, FLAG, AT(resume), NULL, "run only what the record has not finished"},
    {"rerun-failed", NULL, FLAG, AT(rerun_failed), NULL, "run what failed in the record, as then"},
    {"env", NULL, REPEATED, AT(settings), "NAME=A,B", "run each entry with each of these values"},
    {"strict", NULL, FLAG, AT(strict), NULL, "skip strict=false entries"},
    {"runxfail", NULL, FLAG, AT(run_xfail), NULL, "run xfail= entries"},
    {"hasgpu", "MPITEST_HASGPU", COMMAS, AT(gpus), "LIB", "declare a GPU library"},
    {"mpi-version", "MPITEST_MPI_VERSION", EDITION, AT(held_edition), "X.Y",
     "hold the library to this edition, whatever it claims"},
    {"mpiversion", "MPITEST_MPIVERSION", EDITION, AT(edition), "M.m", "for mpiversion= keys"},
    {"overlay", NULL, REPEATED, AT(overlays), "FILE", "xfail and skip rules, as in xfail.conf"},
    {"overlay-job", NULL, STRING, AT(configuration[0]), "WORD", "for a rule's first condition"},
    {"overlay-compiler", NULL, STRING, AT(configuration[1]), "WORD", "for its second"},
    {"overlay-config", NULL, STRING, AT(configuration[2]), "WORD", "for its third"},
    {"overlay-netmod", NULL, STRING, AT(configuration[3]), "WORD", "for its fourth"},
    {"overlay-queue", NULL, STRING, AT(configuration[4]), "WORD", "for its fifth"},

    GROUP("How to launch"),
    {"mpiexec", "MPIEXEC", STRING, AT(launcher), "CMD", "the launcher, or a template with {np}"},
    {"np-flag", NULL, STRING, AT(np_flag), "FLAG", "its flag for the count (default: -n)"},
    {"mpiexecarg", "MPITEST_MPIEXECARG", WORDS, AT(launcher_args), "ARGS", "more arguments for it"},
    {"execarg", NULL, WORDS, AT(launcher_args), "ARGS", NULL},
    {"wrapper", "MPITEST_PROGRAM_WRAPPER", COMMAND, AT(wrapper), "CMD", "words before the program"},
    {"ppn", "MPITEST_PPNMAX", WHOLE, AT(ppn), "N", "processes per node"},
    {"ppnarg", "MPITEST_PPNARG", STRING, AT(ppn_format), "FMT", "its argument, with %d"},
    {"timelimitarg", "MPITEST_TIMELIMITARG", STRING, AT(time_limit_format), "FMT",
     "argument for the limit, with %d"},
    {"timeoutarg", NULL, STRING, AT(timeout_format), "FMT", "likewise, with <SEC>"},
    {"timeout", "MPITEST_TIMEOUT", POSITIVE, AT(time_limit), "S", "default limit (180)"},
    {"timeout-multiplier", "MPITEST_TIMEOUT_MULTIPLIER", REAL, AT(time_factor), "X",
     "scale every limit"},
    {"memory", "MPITEST_MEMORY_TOTAL", REAL, AT(memory_gb), "GB", "default: what is available"},
    {NULL, "MPITEST_MEMORY_MULTIPLIER", REAL, AT(memory_factor), NULL, NULL},
    {"singleton", "MPITEST_SINGLETON", FLAG, AT(singleton), NULL, "use no launcher"},
    {"no-build", NULL, FLAG, AT(no_build), NULL, "never call make"},
    {NULL, "MPITEST_CLEANUP", FLAG, AT(clean_up), NULL, NULL},
    {NULL, "MPITEST_RUN_INDIVIDUAL", FLAG, AT(individual), NULL, NULL},
    {"scratch", "MPITEST_SCRATCH", STRING, AT(scratch), "DIR",
     "where tests of I/O make their files"},
    {"abi-library", NULL, STRING, AT(abi_library), "FILE",
     "the libmpi_abi.so to test, in an ABI build"},
    {"libraries", NULL, STRING, AT(libraries), "DIR", "launcher data and known defects"},

    GROUP("Clusters"),
    {"hostfile", NULL, STRING, AT(hostfile), "FILE", "the nodes (default: those of the Slurm job)"},
    {"placement", NULL, COMMAS, AT(placements), "A,B",
     "blocks (default), one-node, per-node or launcher"},
    {"shard", NULL, STRING, AT(shard), "K/N", "run only part K of N; runtests merge joins them"},
    {"times", NULL, STRING, AT(times), "RECORD", "balance the parts by the times of this run"},

    GROUP("For runtests submit"),
    {"shards", NULL, POSITIVE, AT(submit.shards), "N", "jobs in the array (default: 4)"},
    {"nodes", NULL, POSITIVE, AT(submit.nodes), "N", "of each (default: 2)"},
    {"cpus", NULL, POSITIVE, AT(submit.cpus), "N", "on each node (default: 4)"},
    {"partition", NULL, STRING, AT(submit.partition), "NAME", "as for sbatch"},
    {"account", NULL, STRING, AT(submit.account), "NAME", "as for sbatch"},
    {"time-limit", NULL, STRING, AT(submit.time_limit), "TIME",
     "of each job, as for sbatch --time"},
    {"sbatch", NULL, WORDS, AT(submit.more), "ARGS", "more arguments for sbatch"},
    {"no-wait", NULL, FLAG, AT(submit.no_wait), NULL, "return at once; --resume waits and merges"},

    GROUP("Speed"),
    {"j", NULL, POSITIVE, AT(jobs), "N", "run up to N entries at once (default: by cores)"},
    {"jobs", NULL, POSITIVE, AT(jobs), "N", NULL},
    {"cores", NULL, POSITIVE, AT(cores), "N", "default: what affinity and cgroup allow"},
    {"pristine", NULL, FLAG, AT(pristine), NULL, "use no speed aid"},
    {"no-rerun", NULL, FLAG, AT(no_rerun), NULL, "do not confirm failures without the aids"},

    GROUP("Is a failure real?"),
    {"repeat", NULL, POSITIVE, AT(repeat), "N", "run each entry N times, for a failure rate"},
    {"until-fail", NULL, FLAG, AT(until_fail), NULL,
     "repeat until one fails, or --repeat is reached"},
    {"retries", NULL, WHOLE, AT(retries), "N", "try a failure N more times; a pass is flaky"},
    {"bisect", NULL, FLAG, AT(bisect), NULL, "exit as git bisect run expects"},

    GROUP("Judging and stopping"),
    {"waivers", "MPITEST_WAIVERS", REPEATED, AT(waivers), "FILE", "known defects of your own"},
    {"harmless", NULL, REPEATED, AT(harmless), "GLOB", "output lines that fail no test"},
    {"ignore-output", "MPITEST_IGNORE_OUTPUT", FLAG, AT(ignore_output), NULL,
     "stray lines fail no test"},
    {"max-failures", NULL, POSITIVE, AT(max_failures), "N", "stop after N failures"},
    {"stop-file", "MPITEST_STOPTEST", STRING, AT(stop_file), "FILE", "stop when it appears"},
    {"fail-on-unexpected-pass", NULL, FLAG, AT(fail_on_unexpected_pass), NULL,
     "exit 1 on a stale mark"},
    {"fail-on-known", NULL, FLAG, AT(fail_on_known), NULL, "exit 1 on a known defect too"},
    {"exit-zero", "MPITEST_EXIT_ZERO", FLAG, AT(exit_zero), NULL, "exit 0 after failures too"},

    GROUP("Reports"),
    {"record", NULL, STRING, AT(record), "FILE", "the run record (default: summary.jsonl)"},
    {"xmlfile", NULL, STRING, AT(reports[REPORT_XML]), "FILE", "MPICH's XML"},
    {"tapfile", NULL, STRING, AT(reports[REPORT_TAP]), "FILE", "TAP"},
    {"junitfile", NULL, STRING, AT(reports[REPORT_JUNIT]), "FILE", "JUnit XML"},
    {"htmlfile", NULL, STRING, AT(reports[REPORT_HTML]), "FILE", "a web page"},
    {"mdfile", NULL, STRING, AT(reports[REPORT_MARKDOWN]), "FILE", "a short summary in Markdown"},
    {"csvfile", NULL, STRING, AT(reports[REPORT_CSV]), "FILE", "a row for each entry"},
    {"o", NULL, STRING, AT(target), "PATH", "what report, waive, repro or merge writes"},
    {"noxmlclose", "NOXMLCLOSE", FLAG, AT(no_xml_close), NULL, "leave the XML open for more"},
    {"verbose", "RUNTESTS_VERBOSE", FLAG, AT(verbose), NULL, "show builds, commands and output"},
    {NULL, "VERBOSE", FLAG, AT(verbose), NULL, NULL},
    {NULL, "V", FLAG, AT(verbose), NULL, NULL},
    {"showprogress", "RUNTESTS_SHOWPROGRESS", FLAG, AT(show_dots), NULL, "one dot per launch"},
    {"debug", NULL, FLAG, AT(unused), NULL, NULL},

    GROUP("Benchmarks, for runtests bench; the last two for runtests compare too"),
    {"launches", NULL, POSITIVE, AT(bench.launches), "N", "of each program (default: 10)"},
    {"time", NULL, REAL, AT(bench.seconds), "S", "for one figure in one launch (default: 0.005)"},
    {"sizes", NULL, STRING, AT(bench.sizes), "LIST", "such as 8,1K,4M, or 1-64K to double from 1"},
    {"dir", NULL, STRING, AT(bench.scratch), "DIR", "where I/O benchmarks make their files"},
    {"output", NULL, STRING, AT(bench.output), "DIR", "for bench.json, .csv and .html"},
    {"from", NULL, STRING, AT(bench.from), "FILE", "only make the reports of this bench.json"},
    {"baseline", NULL, STRING, AT(bench.baseline), "DIR", "alternate with that build, and compare"},
    {"baseline-mpiexec", NULL, STRING, AT(bench.baseline_launcher), "CMD", "its --mpiexec"},
    {"baseline-wrapper", NULL, COMMAND, AT(bench.baseline_wrapper), "CMD", "its --wrapper"},
    {"threshold", NULL, REAL, AT(bench.threshold), "PERCENT", "least change that counts (10)"},
    {"alpha", NULL, REAL, AT(bench.alpha), "P", "risk of any false regression (0.05)"},

    GROUP("For runtests waive"),
    {"ticket", NULL, STRING, AT(ticket), "TEXT", "of the waivers that it adds"},
    {"reason", NULL, STRING, AT(reason), "TEXT", "likewise (default: what failed)"},

    GROUP("For runtests repro"),
    {"gdb", NULL, FLAG, AT(gdb), NULL, "start the entry under gdb"},
    {"valgrind", NULL, FLAG, AT(valgrind), NULL, "start the entry under valgrind"},

    GROUP("Instead of running"),
    {"list", NULL, FLAG, AT(list), NULL, "print the ids of the selected entries"},
    {"dry-run", NULL, FLAG, AT(dry_run), NULL, "print their commands"},
    {"check", NULL, FLAG, AT(check), NULL, "check the lists; exit 1 on a warning, 2 on an error"},
    {"batch", "MPITEST_BATCH", FLAG, AT(batch), NULL, "write runtests.batch, for checktests"},
    {"batchdir", "MPITEST_BATCHDIR", STRING, AT(batch_folder), "DIR", "where to write it"},
    {"help", NULL, FLAG, AT(help), NULL, "print this text"},
    {"h", NULL, FLAG, AT(help), NULL, NULL},
    {"version", NULL, FLAG, AT(version), NULL, "print the version"},
};

static const char usage[] = "Usage: runtests [options] [PATTERN...]\n"
                            "       runtests report [-o PAGE] [-xmlfile F] ... [RECORD...]\n"
                            "       runtests compare [options] OLD NEW\n"
                            "       runtests waive -o FILE [RECORD]\n"
                            "       runtests repro [-o DIR] ID\n"
                            "       runtests submit [options] [PATTERN...]\n"
                            "       runtests merge [-o FILE] RECORD...\n"
                            "       runtests bench [options] [PATTERN...]\n";

void options_print_help(FILE *file)
{
    fprintf(file,
            "%s\nRuns the entries of ./testlist. A pattern selects by folder, name, glob or id.\n"
            "For a folder with the name of one of these commands, write ./NAME.\n"
            "Options take one dash or two, and their value after = or a space.\n",
            usage);
    for (const Option *option = table; option < table + COUNT(table); option++) {
        if (option->kind == HEADING) {
            fprintf(file, "\n%s\n", option->help);
        } else if (option->help) {
            int width = fprintf(file, "  %s%s %s", strlen(option->name) > 2 ? "--" : "-",
                                option->name, option->value ? option->value : "");
            fprintf(file, "%*s%s", width < 29 ? 29 - width : 1, "", option->help);
            fprintf(file, option->variable ? " [%s]\n" : "\n", option->variable);
        }
    }
    fputs("\nExit status: 0 all passed, were skipped or are known defects; 1 something failed or\n"
          "was not run; 2 wrong usage or set-up; 128 + signal interrupted.\n",
          file);
}

static bool is_one_of(const char *value, const char *a, const char *b, const char *c)
{
    return strcasecmp(value, a) == 0 || strcasecmp(value, b) == 0 || strcasecmp(value, c) == 0;
}

static bool parse_duration(const char *text, double *seconds)
{
    size_t size = strlen(text);
    const char *unit = size ? strchr("smh", text[size - 1]) : NULL;
    char *number = format("%.*s", (int)size - (unit != NULL), text);
    bool valid = parse_real(number, seconds) && *seconds > 0;
    *seconds *= !unit || *unit == 's' ? 1 : *unit == 'm' ? 60 : 3600;
    free(number);
    return valid && *seconds <= MAX_SECONDS;
}

/* Returns null, or what the value should have been. */
static const char *store(Options *options, const Option *option, const char *value)
{
    void *field = (char *)options + option->field;
    switch (option->kind) {
    case FLAG:
        *(bool *)field = !is_one_of(value, "0", "no", "false");
        return NULL;
    case STRING:
        *(const char **)field = value;
        return NULL;
    case POSITIVE:
        return parse_whole(value, 1, MAX_RANKS, field) ? NULL : "a whole number from 1 to 1000000";
    case WHOLE:
        return parse_whole(value, 0, LLONG_MAX / 2, field) ? NULL : "a whole number";
    case REAL:
        return parse_real(value, field) && *(double *)field > 0 ? NULL : "a number above 0";
    case DURATION:
        return parse_duration(value, field) ? NULL : "a time such as 90s, 10m or 2h";
    case EDITION:
        return same(value, "unknown") || parse_edition(value, field) ? NULL
                                                                     : "a version such as 3.1";
    case REPEATED:
        list_add(field, value);
        return NULL;
    case COMMAS:
        list_split(field, value, ",");
        return NULL;
    default:
        if (option->kind == COMMAND)
            list_free(field);
        return split_words(value, field) ? NULL : "its quotes to be closed";
    }
}

static bool read_environment(Options *options)
{
    for (const Option *option = table; option < table + COUNT(table); option++) {
        const char *value = option->variable ? getenv(option->variable) : NULL;
        if (!value || !*value)
            continue;
        bool off = is_one_of(value, "0", "no", "false"), on = is_one_of(value, "1", "yes", "true");
        if ((option->field == AT(batch) || option->field == AT(no_xml_close)) && !on && !off) {
            complain("warning: %s=%s is neither yes nor no, and is ignored", option->variable,
                     value);
            continue;
        }
        /* Of the three variables for -verbose, any one is enough. */
        if (option->field == AT(verbose) && off)
            continue;
        const char *wanted = store(options, option, value);
        if (wanted)
            return complain("%s=%s: expected %s", option->variable, value, wanted);
    }
    return true;
}

/* Sets `value` if the word holds it. */
static const Option *find_option(const char *word, const char **value)
{
    const char *name = word + (word[1] == '-' ? 2 : 1);
    size_t size = *name == 'j' && isdigit((unsigned char)name[1]) ? 1 : strcspn(name, "=");
    *value = name[size] ? name + size + (name[size] == '=') : NULL;
    for (const Option *option = table; option < table + COUNT(table); option++)
        if (option->name && strlen(option->name) == size && strncmp(option->name, name, size) == 0)
            return option;
    return NULL;
}

bool options_parse(Options *options, int argc, char **argv)
{
    *options = (Options){.seed = 1,
                         .np_flag = "-n",
                         .time_limit = 180,
                         .time_factor = 1,
                         .memory_factor = 1,
                         .clean_up = true};
    if (!read_environment(options))
        return false;

    bool patterns_only = false;
    for (int i = 1; i < argc; i++) {
        const char *word = argv[i], *value;
        if (patterns_only || *word != '-') {
            list_add(&options->patterns, word);
            continue;
        }
        if (same(word, "--")) {
            patterns_only = true;
            continue;
        }
        const Option *option = find_option(word, &value);
        if (!option) {
            fprintf(stderr, "Unrecognized argument %s\n%sSee runtests --help.\n", word, usage);
            return false;
        }
        if (!value && option->kind != FLAG && i + 1 == argc)
            return complain("%s needs a value: %s", word, option->value);
        if (!value)
            value = option->kind == FLAG ? "yes" : argv[++i];
        const char *wanted = store(options, option, value);
        if (wanted)
            return complain("-%s=%s: expected %s", option->name, value, wanted);
        if (option->field >= AT(bench) && option->field < AT(bench) + sizeof(BenchOptions))
            options->bench_option = option->name;
        if (option->field >= AT(submit) && option->field < AT(submit) + sizeof(SubmitOptions))
            options->submit_option = option->name;
    }
    return true;
}

/* How many of the words belong to the first, which is an option or, with `option` null, not. */
static size_t span(char *const *words, size_t count, const Option **option)
{
    const char *value = NULL;
    *option = *words[0] == '-' ? find_option(words[0], &value) : NULL;
    if (same(words[0], "--"))
        return count;
    return *option && !value && (*option)->kind != FLAG && count > 1 ? 2 : 1;
}

void options_names_in(char *const *words, size_t count, List *names)
{
    const Option *option;
    for (size_t i = 0; i < count;) {
        i += span(words + i, count - i, &option);
        if (option)
            list_add(names, option->name);
    }
}

void options_filter(const List *words, const List *dropped, List *kept)
{
    const Option *option;
    for (size_t i = 0; i < words->count;) {
        size_t end = i + span(words->items + i, words->count - i, &option);
        for (; i < end; i++)
            if (option && !list_has(dropped, option->name))
                list_add(kept, words->items[i]);
    }
}

void options_free(Options *options)
{
    List *lists[] = {&options->patterns,
                     &options->gpus,
                     &options->placements,
                     &options->submit.more,
                     &options->settings,
                     &options->waivers,
                     &options->overlays,
                     &options->launcher_args,
                     &options->wrapper,
                     &options->harmless,
                     &options->bench.baseline_wrapper};
    for (size_t i = 0; i < COUNT(lists); i++)
        list_free(lists[i]);
}
