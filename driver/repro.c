#include "repro.h"

#include "launcher.h"
#include "path.h"
#include "repro_recipe.h"
#include "repro_shrink.h"
#include "select.h"

#include <errno.h>

enum { TOOL_GRACE_SECONDS = 60, VALGRIND_SLOWDOWN = 5 };

static bool try_variant(const Workshop *shop, Variant variant, const char *form, Reproducer *best)
{
    Reproducer next = {.source = with_preface(shop, make_source(shop, variant)), .form = form};
    if (!next.source)
        return false;
    trial_confirm(shop, next.source, &next.trial);
    const bool alike = next.trial.fails_alike;
    reproducer_free(alike || !best->source ? best : &next);
    if (next.source)
        *best = next;
    return alike;
}

static void simplify_generated(const Workshop *shop, Reproducer *best)
{
    List described = {0};
    char *kept = shrink_steps(shop, &described), *steps = kept ? format("\"%s\"", kept) : NULL;
    if (steps && try_variant(shop, (Variant){.steps = steps},
                             "the generator, held to the steps that are enough to fail", best)) {
        list_extend(&best->steps, &described);
        char *obstacle = straighten(shop, steps, best);
        if (obstacle)
            printf("The steps are not written as straight-line calls: %s\n", obstacle);
        free(obstacle);
    } else {
        puts("The generated case is not shrunk: its steps do not fail reliably by themselves");
    }
    list_free(&described);
    free(steps);
    free(kept);
}

/* The smallest program that fails in the same way; if none does, the first that was tried. */
static void make_reproducer(const Workshop *shop, Reproducer *best)
{
    const bool has_case = failure_has_case(&shop->failure);
    if (has_case && try_variant(shop, (Variant){0}, "the failing case alone", best)) {
        if (strstr(best->source, "REPRO_STEPS"))
            simplify_generated(shop, best);
    } else if (!interruption() && (best->source || !has_case)) {
        try_variant(shop, (Variant){.all_cases = true},
                    has_case ? "all cases of the test, since the failing one needs the others"
                             : "all cases of the test",
                    best);
    }
}

/* Every rank gets a gdb of its own, which prints the stacks at a crash or the first failed check.
 * A hang is interrupted, and the pause lets the others print before the launcher ends them. */
static void tool_words(const Workshop *shop, List *words)
{
    static const char *const orders[] = {"break mtest_report_failure", "run", "backtrace full",
                                         "thread apply all backtrace", "shell sleep 2"};
    if (shop->setup->options.valgrind) {
        list_take(words, find_program("valgrind"));
        list_split(words, "-q --track-origins=yes", " ");
        return;
    }
    char *timeout = find_program("timeout");
    if (timeout) {
        list_take(words, timeout);
        list_split(words, "--foreground -s INT", " ");
        list_take(words, format("%.0f", trial_limit(shop)));
    }
    list_take(words, find_program("gdb"));
    list_split(words, "-q -nx -batch", " ");
    for (size_t i = 0; i < COUNT(orders); i++) {
        list_add(words, "-ex");
        list_add(words, orders[i]);
    }
    list_add(words, "--args");
}

static bool run_under_tool(const Workshop *shop, const Reproducer *reproducer, const char *folder)
{
    const bool valgrind = shop->setup->options.valgrind;
    const char *name = valgrind ? "valgrind.txt" : "gdb.txt";
    Trial trial = {0};
    List words = {0};
    tool_words(shop, &words);
    double limit = trial_limit(shop) * (valgrind ? VALGRIND_SLOWDOWN : 1) + TOOL_GRACE_SECONDS;
    if (trial_build(shop, reproducer->source, NULL, &trial))
        trial_run(shop, (Manner){.limit = limit, .prefix = &words}, &trial);
    printf("\n%s\nThat is also in %s/%s\n", trial.output, folder, name);
    bool written = write_text(folder, name, trial.output);
    trial_free(&trial);
    list_free(&words);
    return written;
}

static bool has_tool(const Options *options)
{
    const char *tool = options->gdb ? "gdb" : options->valgrind ? "valgrind" : NULL;
    char *path = tool ? find_program(tool) : NULL;
    const bool found = path || !tool;
    free(path);
    if (options->gdb && options->valgrind)
        return complain("give either --gdb or --valgrind");
    return found || complain("--%s: there is no %s on PATH", tool, tool);
}

static bool open_workshop(Workshop *shop, const char *folder)
{
    Setup *setup = shop->setup;
    const char *recorded = failure_library(&shop->failure, "text");
    setup->selected = zeroed(1, sizeof(Entry *));
    setup->selected[setup->count++] = shop->failure.entry;
    if (!find_compiler(setup, &shop->compiler) || !launcher_prepare(setup, true))
        return false;
    apply_skips(setup);
    if (setup->library_text && !same(setup->library_text, recorded))
        complain("warning: the record is of %s, but this tree is built with %s", recorded,
                 setup->library_text);
    /* Inside the folder, since other nodes may reach that and not TMPDIR. */
    char *whole = make_folders(folder) ? path_absolute(folder) : NULL;
    char *scratch = whole ? path_join(whole, "build-XXXXXX") : NULL;
    shop->scratch = scratch && mkdtemp(scratch) ? copy_string(scratch) : NULL;
    if (!shop->scratch)
        complain("cannot write into %s: %s", folder, strerror(errno));
    free(scratch);
    free(whole);
    return shop->scratch;
}

static int hand_over(Workshop *shop, const char *folder)
{
    const Failure *failure = &shop->failure;
    const Options *options = &shop->setup->options;
    const size_t others = json_object_size(failure->troubles) - 1;
    Reproducer best = {0};
    int status = EXIT_SETUP;
    printf("Reproducing %s%s%s%s\n", failure->entry->id, *failure->name ? " [" : "", failure->name,
           *failure->name ? "]" : "");
    if (others > 0 && !options->only_case)
        printf("%zu more of its cases failed; --case chooses another\n", others);
    fflush(stdout);
    make_reproducer(shop, &best);
    if (best.source && !interruption() && write_folder(shop, &best, folder)) {
        printf("Wrote report.txt, run.sh and " REPRO_FILE " in %s: %s\n%s: %s\n", folder, best.form,
               best.trial.fails_alike ? "Confirmed" : "NOT CONFIRMED", best.trial.summary);
        status = best.trial.fails_alike ? EXIT_GREEN : EXIT_FAILED;
        if ((options->gdb || options->valgrind) && !run_under_tool(shop, &best, folder))
            status = EXIT_SETUP;
    }
    reproducer_free(&best);
    return status;
}

static char *default_folder(const Entry *entry)
{
    char *program = entry_program(entry), *folder = format("repro-%s", program);
    for (char *slash; (slash = strchr(folder, '/'));)
        *slash = '-';
    free(program);
    return folder;
}

int repro_main(Setup *setup, int argc, char **argv)
{
    const char *target = setup->options.target;
    Workshop shop = {.setup = setup};
    int status = EXIT_SETUP;
    (void)argc, (void)argv;
    if (has_tool(&setup->options) && failure_find(&shop.failure, setup)) {
        char *folder = target ? copy_string(target) : default_folder(shop.failure.entry);
        if (open_workshop(&shop, folder)) {
            status = hand_over(&shop, folder);
            remove_tree(shop.scratch);
        }
        free(folder);
    }
    failure_free(&shop.failure);
    list_free(&shop.compiler);
    free(shop.scratch);
    return status;
}
