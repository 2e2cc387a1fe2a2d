/* Builds the shrunk case with the recorder of util/repro/, and makes a program of its lines. */
#include "launch.h"
#include "path.h"
#include "repro_recipe.h"
#include "repro_shrink.h"
#include "repro_tokens.h"
#include "textfile.h"

#include <ctype.h>

/* The first letter of a line of the recorder; util/repro/trace_lines.h says what each means. */
static const char lean_lines[] = "ce", data_lines[] = "ces", all_lines[] = "cesq";

/* Adds a parameter to both lists. Returns false if the recorder could not name it. */
static bool put_parameter(const Token *first, const Token *past, Text *described, Text *passed)
{
    const Token *name = first;
    while (name + 1 < past && !token_is(name + 1, "["))
        name++;
    text_put(described, "{\"");
    for (const Token *at = first; at < name; at++)
        text_printf(described, "%s%s", at > first ? " " : "", at->text);
    text_printf(described, "%s\", \"%s\", (void *)&%s}, ", name + 1 < past ? " *" : "", name->text,
                name->text);
    text_separate(passed, ", ");
    text_put(passed, name->text);
    return name > first && name->kind == TOKEN_WORD && !starts_with(name->text, "MPI_");
}

static void put_wrapper(Token *name, Text *text)
{
    const Token *close = partner_of(name + 1), *first = name + 2;
    Text declared = {0}, described = {0}, passed = {0};
    bool usable = close->kind != TOKEN_END;
    for (const Token *at = first; usable && at <= close; at++) {
        text_printf(&declared, "%s ", at->text);
        usable = !token_is(at, "(");
        if (usable && !token_is(at - 1, "void") && (at == close || token_is(at, ","))) {
            usable = put_parameter(first, at, &described, &passed);
            first = at + 1;
        }
    }
    if (usable)
        text_printf(text,
                    "#ifndef %s\nstatic inline int traced_%s(%s{ TRACE_CALL(%s, (%s), %s) }\n"
                    "#define %s traced_%s\n#endif\n",
                    name->text, name->text, declared.data, name->text, text_string(&passed),
                    text_string(&described), name->text, name->text);
    text_free(&declared);
    text_free(&described);
    text_free(&passed);
}

/* The library's own header says which functions there are, and what their parameters mean. */
static bool write_wrappers(const Workshop *shop)
{
    Text header = {0}, text = {0};
    bool known = preprocess_mpi_header(shop, "-P", &header);
    Tokens tokens = tokens_read(text_string(&header));
    text_put(&text, "#include \"repro/trace_hooks.h\"\n");
    for (Token *at = tokens.items; at->kind; at++)
        if (token_is(at - 1, "int") && token_is(at + 1, "(") &&
            starts_with(at->text + (*at->text == 'P'), "MPI_"))
            put_wrapper(at, &text);
    known = known && write_text(shop->scratch, "wrappers.h", text.data);
    tokens_free(&tokens);
    text_free(&header);
    text_free(&text);
    return known;
}

/* A check of a plain variable also tells the recorder its address, and so which call set it.
 * The macro's own definition follows "#define". */
static char *with_addresses(const char *source)
{
    static const char check[] = " MTEST_CHECK_INT(";
    Text text = {0};
    for (const char *at; (at = strstr(source, check)); source = at + strlen(check)) {
        const char *end = at + strlen(check);
        const bool is_flag = starts_with(end, "!!");
        end += is_flag ? strlen("!!") : 0;
        bool plain = islower((unsigned char)*end) && at[-1] != 'e';
        while (isalnum((unsigned char)*end) || (*end && strchr("_.->[]", *end)))
            end++;
        text_add(&text, source, (size_t)(at - source));
        plain &= *end == ',';
        text_put(&text, !plain ? check : is_flag ? " TRACE_CHECK_FLAG(" : " TRACE_CHECK_INT(");
        at += plain && is_flag ? strlen("!!") : 0;
    }
    text_put(&text, source);
    return text.data;
}

static bool record_calls(const Workshop *shop, const char *steps, Trial *trial)
{
    char *joined = make_source(shop, (Variant){.steps = steps, .traced = true});
    char *source = joined ? with_addresses(joined) : NULL;
    const char *tree = shop->setup->home.source;
    const char *const recorder[] = {"trace", "trace_checks", "trace_lines", "trace_memory",
                                    "trace_names"};
    List words = {0}, env = {0};
    Text traced = {0};
    list_split(&words, "-w -D_XOPEN_SOURCE=700 -I.", " ");
    list_take(&words, format("-I%s/util", tree));
    for (size_t i = 0; i < COUNT(recorder); i++)
        list_take(&words, format("%s/util/repro/%s.c", tree, recorder[i]));
    text_printf(&traced, "#include \"wrappers.h\"\n%s", source ? source : "");
    if (shop->failure.outcomes != OUTCOME_WRONG)
        list_add(&env, "MPITEST_TRACE_DRY=1");
    bool built = source && write_wrappers(shop) && trial_build(shop, traced.data, &words, trial);
    if (built)
        trial_run(shop, (Manner){.aids = possible_aids(shop->setup), .env = &env}, trial);
    text_free(&traced);
    list_free(&words);
    list_free(&env);
    free(source);
    free(joined);
    return built;
}

static void put_kinds(const List *lines, const char *kinds, const char *indent, Text *text)
{
    for (size_t i = 0; i < lines->count; i++)
        if (lines->items[i] && strchr(kinds, lines->items[i][0]))
            text_printf(text, "%s%s\n", indent, lines->items[i] + 1);
}

static char *make_program(const Workshop *shop, const List *ranks, const char *kinds)
{
    const int np = shop->failure.entry->np;
    Text text = {0}, file = {0}, data = {0};
    text_put(&text, "/* The calls that each rank made in the shrunk case. */\n"
                    "#include \"repro/straight.h\"\n");
    for (int rank = 0; rank < np; rank++) {
        text_put(&text, "\n");
        put_kinds(&ranks[rank], "f", "", &text);
        text_printf(&text, "static void rank_%d(void)\n{\n", rank);
        put_kinds(&ranks[rank], kinds, "    ", &text);
        text_put(&text, "}\n");
        put_kinds(&ranks[rank], strchr(kinds, 's') ? "d" : "-", "", &data);
    }
    text_printf(&text,
                "\nint main(int argc, char **argv)\n{\n    MPI_Init(&argc, &argv);\n"
                "    switch (begin_ranks(%d)) {\n",
                np);
    for (int rank = 0; rank < np; rank++)
        text_printf(&text, "    case %d: rank_%d(); break;\n", rank, rank);
    text_put(&text, "    }\n    return end_ranks();\n}\n");
    char *source = with_preface(shop, make_source(shop, (Variant){.calls = text.data}));
    if (source)
        text_printf(&file, "%s%s%s", source,
                    data.size ? "\n/* ---------- What the buffers hold */\n" : "",
                    text_string(&data));
    free(source);
    text_free(&text);
    text_free(&data);
    return file.data;
}

static const char *find_line(const List *ranks, int np, const char *start)
{
    for (int rank = 0; rank < np; rank++)
        for (size_t i = 0; i < ranks[rank].count; i++)
            if (starts_with(ranks[rank].items[i], start))
                return ranks[rank].items[i];
    return NULL;
}

/* Tries the shortest program first. Data may go only if no check looks at a buffer. */
static char *try_programs(const Workshop *shop, const List *ranks, Reproducer *reproducer)
{
    const char *const forms[] = {lean_lines, data_lines, all_lines};
    const int np = shop->failure.entry->np;
    char *obstacle = NULL;
    const char *refusal = find_line(ranks, np, "!");
    if (refusal)
        return copy_string(refusal + 1);
    if (shop->failure.outcomes == OUTCOME_WRONG && !find_line(ranks, np, "e"))
        return copy_string("the failed check does not look at a plain output of a call");
    for (size_t i = find_line(ranks, np, "eEXPECT_BYTES") ? 1 : 0; i < COUNT(forms); i++) {
        Reproducer next = {.source = make_program(shop, ranks, forms[i]),
                           .form = "the shrunk case, as straight-line MPI calls"};
        if (next.source)
            trial_confirm(shop, next.source, &next.trial);
        free(obstacle);
        if (next.trial.fails_alike) {
            list_extend(&next.steps, &reproducer->steps);
            reproducer_free(reproducer);
            *reproducer = next;
            return NULL;
        }
        obstacle = format("in that form %s", next.source ? next.trial.summary : "it is incomplete");
        if (shop->setup->options.verbose && next.source)
            fputs(next.trial.output, stdout);
        reproducer_free(&next);
    }
    return obstacle;
}

char *straighten(const Workshop *shop, const char *steps, Reproducer *reproducer)
{
    const int np = shop->failure.entry->np;
    List *ranks = zeroed((size_t)np, sizeof *ranks);
    Trial trial = {0};
    bool built = record_calls(shop, steps, &trial), whole = built;
    for (int rank = 0; rank < np && whole; rank++) {
        char *path = format("%s/calls.%d", shop->scratch, rank);
        Text text = {0};
        whole = read_file(path, MAX_FILE_BYTES, &text);
        list_split(&ranks[rank], text_string(&text), "\n");
        text_free(&text);
        free(path);
    }
    if (shop->setup->options.verbose && trial.output)
        fputs(trial.output, stdout);
    char *obstacle = whole   ? try_programs(shop, ranks, reproducer)
                     : built ? copy_string("not every rank got as far as MPI_Finalize")
                             : copy_string("the recorder does not compile with this library");
    for (int rank = 0; rank < np; rank++)
        list_free(&ranks[rank]);
    free(ranks);
    trial_free(&trial);
    return obstacle;
}
