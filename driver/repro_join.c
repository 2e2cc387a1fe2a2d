#include "repro_join.h"

#include "repro_program.h"

typedef struct {
    const Program *program;
    Text text;
    List includes;         /* of the system, as written so far */
    const Source *current; /* the file whose banner came last */
} Writer;

static void put_tokens(Text *text, const Piece *piece)
{
    for (const Token *at = piece->first; at < piece->past; at++) {
        const char *fresh = at->owner ? get_text(at->owner->renames, at->text) : "";
        text_put(text, at == piece->first ? "" : at->lead);
        text_put(text, *fresh ? fresh : at->text);
    }
    text_put(text, "\n");
}

static void put_banner(Writer *writer, const Source *source)
{
    const char *rule = "==========";
    if (source == writer->program->sources[1])
        text_printf(&writer->text, "\n/* %s " TEST_BANNER ": %s %s */\n", rule, source->path, rule);
    else if (*source->path)
        text_printf(&writer->text, "\n/* ---------- %s%s */\n", source->path,
                    source->is_generated ? ", " GENERATED_REMARK : "");
    if (source->is_unit)
        text_put(&writer->text, source->title);
    writer->current = source;
}

static void put_piece(Writer *writer, const Source *source, const Piece *piece, bool after_gap)
{
    /* What comes before the first line end is a remark on the piece before. */
    const char *lead = piece->first->lead + strcspn(piece->first->lead, "\n");
    const char *closing = strstr(lead, "*/"), *opening = strstr(lead, "/*");
    if (closing && (!opening || opening > closing))
        lead = closing + 2;
    if (writer->current != source)
        put_banner(writer, source);
    else if (after_gap || starts_with(lead, "\n\n"))
        text_put(&writer->text, "\n");
    text_put(&writer->text, lead + strspn(lead, "\n"));
    put_tokens(&writer->text, piece);
}

/* Those that stand under no condition go to the top, once each. */
static bool hoist_include(Writer *writer, const Piece *piece)
{
    Text line = {0};
    if (piece->kind != PIECE_INCLUDE || piece->outer >= 0)
        return false;
    put_tokens(&line, piece);
    if (!list_has(&writer->includes, line.data))
        list_add(&writer->includes, line.data);
    text_free(&line);
    return true;
}

static void put_source(Writer *writer, Source *source)
{
    List macros = {0};
    bool after_gap = false;
    if (source->is_written)
        return;
    source->is_written = true;
    for (const Piece *piece = source->pieces; piece < source->pieces + source->count; piece++) {
        after_gap |= strstr(piece->first->lead, "\n\n") != NULL;
        if (piece->kept && piece->included) {
            put_source(writer, piece->included);
        } else if (piece->kept && !hoist_include(writer, piece)) {
            put_piece(writer, source, piece, after_gap);
            after_gap = false;
        }
        if (!piece->kept || piece->kind != PIECE_MACRO || !source->is_unit)
            continue;
        const char *name = piece->first[2].text;
        if (!list_has(&macros, name) && !json_object_get(source->renames, name))
            list_add(&macros, name);
    }
    for (size_t i = 0; i < macros.count; i++)
        text_printf(&writer->text, "%s#undef %s\n", i ? "" : "\n", macros.items[i]);
    list_free(&macros);
}

/* Macros such as _GNU_SOURCE count only before the first #include. */
static void put_feature_macros(const Program *program, Text *text)
{
    const char *name;
    json_t *pieces;
    text_put(text, "#define _XOPEN_SOURCE 700\n");
    for (size_t i = 0; i < program->count; i++)
        json_object_foreach (program->sources[i]->names, name, pieces)
            if (program->sources[i]->is_used && *name == '_' && ends_with(name, "_SOURCE") &&
                !strstr(text->data, name))
                text_printf(text, "#define %s\n", name);
}

char *join_sources(const Recipe *recipe)
{
    Program program = {.recipe = recipe};
    Writer writer = {.program = &program};
    Text file = {0};
    program_load(&program);
    if (!program.broken) {
        program_trim(&program);
        for (size_t i = 0; i < program.count; i++)
            if (i == 0 || program.sources[i]->is_used)
                put_source(&writer, program.sources[i]);
        put_feature_macros(&program, &file);
        for (size_t i = 0; i < writer.includes.count; i++)
            text_put(&file, writer.includes.items[i]);
        text_printf(&file, "\n%s", text_string(&writer.text));
    }
    list_free(&writer.includes);
    text_free(&writer.text);
    program_free(&program);
    return file.data;
}
