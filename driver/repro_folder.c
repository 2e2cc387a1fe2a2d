#include "repro_folder.h"

#include "escape.h"
#include "path.h"
#include "repro_join.h"
#include "repro_tokens.h"

#include <sys/stat.h>

enum { MAX_CHECKS_SHOWN = 4 };

static void put_fact(Text *text, const char *label, const char *value)
{
    if (*value)
        text_printf(text, "%-11s%s\n", label, value);
}

static void put_facts(const Workshop *shop, Text *text)
{
    const Failure *failure = &shop->failure;
    const char *rule = get_text(failure->trouble, "rule");
    char *library =
        format("%s %s", failure_library(failure, "name"), failure_library(failure, "version"));
    char *program = entry_program(failure->entry);
    char *test =
        format("%s of mpitest %s, with %d process%s", program, get_text(failure->header, "mpitest"),
               failure->entry->np, failure->entry->np == 1 ? "" : "es");
    put_fact(text, "Library:", *trim(library) ? trim(library) : failure_library(failure, "text"));
    put_fact(text, "Test:", test);
    put_fact(text, "Case:", failure->name);
    put_fact(text, "Outcome:",
             failure->outcomes == OUTCOME_WRONG   ? "a wrong result"
             : failure->outcomes == OUTCOME_CRASH ? "a crash or an abort"
             : failure->outcomes == OUTCOME_HANG  ? "a hang"
                                                  : "a failure");
    put_fact(text, "Rule:", *rule || !failure->rules.count ? rule : failure->rules.items[0]);
    put_fact(text, "What:", get_text(failure->trouble, "what"));
    free(test);
    free(program);
    free(library);
}

static void put_words(Text *text, const List *words, size_t first, size_t past)
{
    for (size_t i = first; i < past; i++) {
        text_put(text, " ");
        put_shell_word(text, words->items[i]);
    }
}

/* For a script, the tools can be named by variables and the program wrapped by its arguments. */
static void put_commands(const Workshop *shop, const char *source, bool script, Text *text)
{
    const List *launcher = &shop->setup->launcher;
    const size_t given = shop->setup->options.singleton ? 0 : launcher->count;
    List words = {0};
    Command command;
    build_words(shop, source, &words);
    text_put(text, script ? "${MPICC:-mpicc}" : "mpicc");
    put_words(text, &words, 0, words.count);
    text_put(text, script ? "\nexec" : "\n");

    trial_command(shop, (Manner){0}, &command);
    const size_t program = command.argv.count - shop->failure.entry->args.count - 1;
    Text line = {0};
    text_put(&line, command.env.count ? " env" : "");
    put_words(&line, &command.env, 0, command.env.count);
    if (given) {
        text_printf(&line, " %s", script ? "${MPIEXEC:-" : "");
        put_shell_word(&line, path_leaf(launcher->items[0]));
        put_words(&line, launcher, 1, given);
        text_put(&line, script ? "}" : "");
    }
    put_words(&line, &command.argv, given, program);
    text_put(&line, script ? " \"$@\"" : "");
    put_words(&line, &command.argv, program, command.argv.count);
    text_printf(text, "%s\n", line.data + !script);
    text_free(&line);
    command_free(&command);
    list_free(&words);
}

static void put_lines(Text *text, const char *prefix, const char *lines, bool in_comment)
{
    for (size_t size; *lines; lines += size + (lines[size] == '\n')) {
        char *line = format("%.*s", (int)(size = strcspn(lines, "\n")), lines);
        text_put(text, *line ? prefix : in_comment ? " *" : "");
        (in_comment ? put_c_comment : text_put)(text, line);
        text_put(text, "\n");
        free(line);
    }
}

static int count_lines(const char *text, const char *end)
{
    int count = 0;
    for (; text < end; text++)
        count += *text == '\n';
    return count;
}

char *with_preface(const Workshop *shop, char *source)
{
    Text words = {0}, file = {0};
    if (!source)
        return NULL;
    const char *test = strstr(source, TEST_BANNER);
    put_facts(shop, &words);
    text_put(&words, "\n");
    put_commands(shop, source, false, &words);
    text_put(&file, "/* Shows where an MPI library departs from the standard.\n *\n");
    put_lines(&file, " * ", words.data, true);
    text_printf(&file, " *\n * The test begins at line %d. All else only serves it.\n */\n%s",
                count_lines(file.data, file.data + file.size) + 4 +
                    count_lines(source, test ? test : source),
                source);
    text_free(&words);
    free(source);
    return file.data;
}

static void put_section(Text *text, const char *title, const char *lines)
{
    if (!*lines)
        return;
    text_printf(text, "\n%s\n\n", title);
    put_lines(text, "    ", lines, false);
}

static void put_recorded(const Failure *failure, Text *text)
{
    Text lines = {0};
    size_t i, shown = 0;
    json_t *item;
    json_array_foreach (json_object_get(failure->result, "checks"), i, item)
        if (same(get_text(item, "case"), failure->name) && shown++ < MAX_CHECKS_SHOWN)
            text_printf(&lines, "rank %lld: %s:%lld: %s (%s)\n", get_whole(item, "rank"),
                        get_text(item, "file"), get_whole(item, "line"), get_text(item, "text"),
                        get_text(item, "rule"));
    put_section(text, "Failed checks in the run of the suite", text_string(&lines));
    /* Both cover the whole entry, and so may be about another case. */
    if (failure->outcomes != OUTCOME_WRONG && json_object_size(failure->troubles) == 1) {
        put_section(text, "Output in the run of the suite", get_text(failure->result, "output"));
        put_section(text, "Where it hung", get_text(failure->result, "hang"));
    }
    text_free(&lines);
}

static char *make_report(const Workshop *shop, const Reproducer *reproducer)
{
    const Failure *failure = &shop->failure;
    const Trial *trial = &reproducer->trial;
    const json_t *machine = json_object_get(failure->header, "machine");
    const char *here = shop->setup->library_text ? shop->setup->library_text : "";
    char *system = format("%s %s %s", get_text(machine, "system"), get_text(machine, "release"),
                          get_text(machine, "architecture"));
    char *steps = list_join(&reproducer->steps, "\n");
    Text text = {0}, commands = {0};
    size_t i;
    json_t *known;
    put_facts(shop, &text);
    json_array_foreach (json_object_get(failure->result, "known"), i, known)
        if (same(get_text(known, "case"), failure->name)) {
            put_fact(&text, "Passes on:", get_text(known, "passes"));
            put_fact(&text, "Ticket:", get_text(known, "ticket"));
        }
    put_fact(&text, "Version:", failure_library(failure, "text"));
    put_fact(&text, "Claims MPI", failure_library(failure, "standard"));
    put_fact(&text, "System:", trim(system));

    text_printf(&text, "\n" REPRO_FILE " holds %s.\n%s: %s.\n", reproducer->form,
                trial->fails_alike ? "Confirmed by building and running it"
                                   : "NOT CONFIRMED. It does not fail as the test did",
                trial->summary);
    if (!same(here, failure_library(failure, "text")))
        text_printf(&text, "It was tried with ANOTHER LIBRARY than the record's: %s\n", here);
    if (strstr(reproducer->source, GENERATED_REMARK))
        text_put(&text, "A part of it was " GENERATED_REMARK ", so it says nothing of others.\n");
    put_commands(shop, reproducer->source, false, &commands);
    put_section(&text, "To build and run it (run.sh does the same)", commands.data);
    put_section(&text, "The steps of the generated case that are enough to fail", steps);
    put_section(&text, "Observed output", *trial->output ? trial->output : "(none)");
    put_recorded(failure, &text);
    text_free(&commands);
    free(steps);
    free(system);
    return text.data;
}

bool write_folder(const Workshop *shop, const Reproducer *reproducer, const char *folder)
{
    char *report = make_report(shop, reproducer), *path = path_join(folder, "run.sh");
    Text script = {0};
    text_put(&script, "#!/bin/sh\n# Builds and runs " REPRO_FILE ". MPICC and MPIEXEC name another "
                      "library's tools.\n# Arguments go before the program: ./run.sh valgrind\n"
                      "set -e\ncd \"$(dirname \"$0\")\"\n");
    put_commands(shop, reproducer->source, true, &script);
    bool written = write_text(folder, REPRO_FILE, reproducer->source) &&
                   write_text(folder, "report.txt", report) &&
                   write_text(folder, "run.sh", script.data);
    chmod(path, S_IRWXU | S_IRGRP | S_IXGRP | S_IROTH | S_IXOTH);
    text_free(&script);
    free(path);
    free(report);
    return written;
}

void reproducer_free(Reproducer *reproducer)
{
    free(reproducer->source);
    list_free(&reproducer->steps);
    trial_free(&reproducer->trial);
    *reproducer = (Reproducer){0};
}
