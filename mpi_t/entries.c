/* Reads the library's lists of variables, categories, events, sources and enumerations. */
#include "tools.h"

enum { LONGEST_TEXT = 1 << 16, MOST_RULES = 64, RULE_SIZE = 200 };

const KindName kinds[KINDS] = {
    [CVAR] = {"control variables", "MPI-5.0 15.3.6"},
    [PVAR] = {"performance variables", "MPI-5.0 15.3.7"},
    [CATEGORY] = {"categories", "MPI-5.0 15.3.9"},
    [EVENT] = {"event types", "MPI-5.0 15.3.8"},
    [SOURCE] = {"event sources", "MPI-5.0 15.3.8"},
    [ENUMERATION] = {"enumerations", "MPI-5.0 15.3.5"},
    [ITEM] = {"enumeration items", "MPI-5.0 15.3.5"},
};

/* The checks know a rule by its address, so each keeps a place of its own. */
const char *rule_of(Kind kind, const char *words)
{
    static struct {
        const char *words;
        char text[RULE_SIZE];
    } rules[KINDS][MOST_RULES];
    for (int i = 0; i < MOST_RULES; i++) {
        if (!rules[kind][i].words) {
            rules[kind][i].words = words;
            snprintf(rules[kind][i].text, RULE_SIZE, "%s: %s", kinds[kind].section, words);
        }
        if (rules[kind][i].words == words)
            return rules[kind][i].text;
    }
    abort();
}

bool needs_kind(Kind kind)
{
    if (kind != EVENT && kind != SOURCE)
        return true;
#ifdef HAVE_MPI_T_EVENT_GET_NUM
    return MTest_Needs(kinds[kind].name, 4, 0);
#else
    MTest_Missing("MPI_T_event_get_num", 4, 0);
    return false;
#endif
}

static int count_of(Kind kind)
{
    int count = UNSET;
    if (kind == CVAR)
        MTEST_CALL(MPI_T_cvar_get_num(&count));
    else if (kind == PVAR)
        MTEST_CALL(MPI_T_pvar_get_num(&count));
    else if (kind == CATEGORY)
        MTEST_CALL(MPI_T_category_get_num(&count));
#ifdef HAVE_MPI_T_EVENT_GET_NUM
    else if (kind == EVENT && MTest_Claims(4, 0))
        MTEST_CALL(MPI_T_event_get_num(&count));
    else if (kind == SOURCE && MTest_Claims(4, 0))
        MTEST_CALL(MPI_T_source_get_num(&count));
#endif
    else
        return 0;
    return MTEST_CHECK(count >= 0, rule_of(kind, "get_num returns how many there are")) ? count : 0;
}

#ifdef HAVE_MPI_T_EVENT_GET_NUM
static int describe_source(int index, Text name, Text text, int *ordering)
{
    MPI_T_source_order order;
    MPI_Count rate, most;
    MTest_Poison(&order, sizeof order);
    int code = MPI_T_source_get_info(index, name.buffer, name.length, text.buffer, text.length,
                                     &order, &rate, &most, NULL);
    *ordering = (int)order;
    return code;
}
#endif

int describe(const Entry *entry, Text name, Text text, Facts *facts, unsigned omitted)
{
    int *out[FIELDS];
    MTest_Poison(facts, sizeof *facts);
    for (int i = 0; i < FIELDS; i++) {
        facts->field[i] = UNSET;
        out[i] = omitted >> i & 1 ? NULL : &facts->field[i];
    }
    MPI_Datatype *type = omitted >> OMIT_TYPE & 1 ? NULL : &facts->type;
    MPI_T_enum *enumeration = omitted >> OMIT_ENUMERATION & 1 ? NULL : &facts->enumeration;

    switch (entry->kind) {
    case CVAR:
        return MPI_T_cvar_get_info(entry->index, name.buffer, name.length, out[VERBOSITY], type,
                                   enumeration, text.buffer, text.length, out[BIND], out[SCOPE]);
    case PVAR:
        return MPI_T_pvar_get_info(entry->index, name.buffer, name.length, out[VERBOSITY],
                                   out[CLASS], type, enumeration, text.buffer, text.length,
                                   out[BIND], out[READONLY], out[CONTINUOUS], out[ATOMIC]);
    case CATEGORY:
        return MPI_T_category_get_info(entry->index, name.buffer, name.length, text.buffer,
                                       text.length, out[CVARS], out[PVARS], out[CATEGORIES]);
#ifdef HAVE_MPI_T_EVENT_GET_NUM
    case EVENT:
        return MPI_T_event_get_info(entry->index, name.buffer, name.length, out[VERBOSITY], NULL,
                                    NULL, NULL, enumeration, NULL, text.buffer, text.length,
                                    out[BIND]);
    case SOURCE:
        return describe_source(entry->index, name, text, &facts->field[ORDERING]);
#endif
    case ENUMERATION:
        return MPI_T_enum_get_info(entry->within, out[NUMBER], name.buffer, name.length);
    case ITEM:
        return MPI_T_enum_get_item(entry->within, entry->index, out[NUMBER], name.buffer,
                                   name.length);
    default:
        abort();
    }
}

int find_index(Kind kind, const char *name, int class, int *index)
{
    (void)class;
    *index = UNSET;
    switch (kind) {
#ifdef HAVE_MPI_T_CVAR_GET_INDEX
    case CVAR:
        return MPI_T_cvar_get_index(name, index);
    case PVAR:
        return MPI_T_pvar_get_index(name, class, index);
    case CATEGORY:
        return MPI_T_category_get_index(name, index);
#endif
#ifdef HAVE_MPI_T_EVENT_GET_NUM
    case EVENT:
        return MPI_T_event_get_index(name, index);
#endif
    default:
        MTEST_FAIL(rule_of(kind, "an index is found by its name"), "no get_index to find %s", name);
        return MPI_ERR_OTHER;
    }
}

/* The standard's own example passes over the first. The second is open to every call. */
bool means_inactive(int code)
{
#ifdef HAVE_MPI_T_CVAR_GET_INDEX
    if (code == MPI_T_ERR_INVALID)
        return true;
#endif
    return code == MPI_T_ERR_INVALID_INDEX;
}

static char *copy_of(const char *text)
{
    size_t length = strnlen(text, LONGEST_TEXT);
    return memcpy(MTest_Zeroed(length + 1, 1), text, length);
}

static void add(Catalog *catalog, Entry entry)
{
    static char name[LONGEST_TEXT], text[LONGEST_TEXT];
    int name_length = sizeof name, text_length = sizeof text;
    name[0] = text[0] = '\0';
    catalog->total++;
    int code =
        describe(&entry, (Text){name, &name_length}, (Text){text, &text_length}, &entry.facts, 0);
    const char *rule = rule_of(entry.kind, "get_info describes each one that was counted");
    MTEST_CHECKED(rule);
    if (code != MPI_SUCCESS) {
        if (entry.kind >= ENUMERATION || !means_inactive(code))
            MTEST_FAIL(rule, "%s, index %d: got code %d", kinds[entry.kind].name, entry.index,
                       code);
        return;
    }
    entry.name = copy_of(name);
    entry.description = copy_of(text);
    Entry *grown = realloc(catalog->entries, (catalog->count + 1) * sizeof entry);
    if (!grown)
        abort();
    catalog->entries = grown;
    catalog->entries[catalog->count++] = entry;
}

static bool is_new_enumeration(const Catalog *known, MPI_T_enum enumeration)
{
    MPI_T_enum unwritten;
    MTest_Poison(&unwritten, sizeof unwritten);
    FOR_EACH (entry, known)
        if (entry->within == enumeration)
            return false;
    return enumeration != MPI_T_ENUM_NULL && enumeration != unwritten;
}

static void add_enumerations(Catalog *catalog, Kind users)
{
    Catalog all = read_catalog(users);
    FOR_EACH (user, &all)
        if (is_new_enumeration(catalog, user->facts.enumeration))
            add(catalog, (Entry){ENUMERATION, catalog->total, .within = user->facts.enumeration});
    free_catalog(&all);
}

Catalog read_catalog(Kind kind)
{
    Catalog catalog = {MTest_Zeroed(1, sizeof(Entry)), 0, 0};
    if (kind == ENUMERATION) {
        add_enumerations(&catalog, CVAR);
        add_enumerations(&catalog, PVAR);
        add_enumerations(&catalog, EVENT);
    } else if (kind == ITEM) {
        Catalog enumerations = read_catalog(ENUMERATION);
        FOR_EACH (enumeration, &enumerations)
            for (int i = 0; i < enumeration->facts.field[NUMBER]; i++)
                add(&catalog, (Entry){ITEM, i, .within = enumeration->within});
        free_catalog(&enumerations);
    } else {
        for (int i = 0, count = count_of(kind); i < count; i++)
            add(&catalog, (Entry){kind, .index = i});
    }
    return catalog;
}

void free_catalog(Catalog *catalog)
{
    FOR_EACH (entry, catalog) {
        free(entry->name);
        free(entry->description);
    }
    free(catalog->entries);
}

const Entry *entry_at(const Catalog *catalog, int index)
{
    FOR_EACH (entry, catalog)
        if (entry->index == index)
            return entry;
    return NULL;
}

void show_entry(const Entry *entry)
{
    MTest_Detail("%s, index %d", entry->name, entry->index);
}
