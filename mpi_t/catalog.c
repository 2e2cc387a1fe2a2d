/* What the get_info and get_index calls say about every variable, category, event type, source and
 * enumeration. With the argument `alone`, MPI is never initialized. */
#include "tools.h"

#define AMONG(value, ...)                                                                          \
    among(value, (const int[]){__VA_ARGS__}, sizeof((const int[]){__VA_ARGS__}) / sizeof(int))

static const Text no_text;
static Catalog before_init[ENUMERATION];

static bool among(int value, const int *values, size_t count)
{
    while (count > 0 && values[count - 1] != value)
        count--;
    return count > 0;
}

static bool is_binding(int bind)
{
    /* Any other value may be MPI_T_BIND_MPI_SESSION, which an mpi.h of MPI 4.0 can lack. */
    return AMONG(bind, MPI_T_BIND_NO_OBJECT, MPI_T_BIND_MPI_COMM, MPI_T_BIND_MPI_DATATYPE,
                 MPI_T_BIND_MPI_ERRHANDLER, MPI_T_BIND_MPI_FILE, MPI_T_BIND_MPI_GROUP,
                 MPI_T_BIND_MPI_OP, MPI_T_BIND_MPI_REQUEST, MPI_T_BIND_MPI_WIN,
                 MPI_T_BIND_MPI_MESSAGE, MPI_T_BIND_MPI_INFO) ||
           (MTest_Claims(4, 0) && bind != UNSET);
}

static void check_constants(const Entry *entry, const Catalog *catalog)
{
    const char *rule = rule_of(entry->kind, "get_info returns the standard's constants and flags");
    const int *field = entry->facts.field;
    (void)catalog;
    if (entry->kind == CVAR || entry->kind == PVAR || entry->kind == EVENT) {
        MTEST_CHECK(AMONG(field[VERBOSITY], MPI_T_VERBOSITY_USER_BASIC, MPI_T_VERBOSITY_USER_DETAIL,
                          MPI_T_VERBOSITY_USER_ALL, MPI_T_VERBOSITY_TUNER_BASIC,
                          MPI_T_VERBOSITY_TUNER_DETAIL, MPI_T_VERBOSITY_TUNER_ALL,
                          MPI_T_VERBOSITY_MPIDEV_BASIC, MPI_T_VERBOSITY_MPIDEV_DETAIL,
                          MPI_T_VERBOSITY_MPIDEV_ALL),
                    rule);
        MTEST_CHECK(is_binding(field[BIND]), rule);
    }
    if (entry->kind == CVAR)
        MTEST_CHECK(AMONG(field[SCOPE], MPI_T_SCOPE_CONSTANT, MPI_T_SCOPE_READONLY,
                          MPI_T_SCOPE_LOCAL, MPI_T_SCOPE_GROUP, MPI_T_SCOPE_GROUP_EQ,
                          MPI_T_SCOPE_ALL, MPI_T_SCOPE_ALL_EQ),
                    rule);
    if (entry->kind == PVAR) {
        MTEST_CHECK(AMONG(field[CLASS], MPI_T_PVAR_CLASS_STATE, MPI_T_PVAR_CLASS_LEVEL,
                          MPI_T_PVAR_CLASS_SIZE, MPI_T_PVAR_CLASS_PERCENTAGE,
                          MPI_T_PVAR_CLASS_HIGHWATERMARK, MPI_T_PVAR_CLASS_LOWWATERMARK,
                          MPI_T_PVAR_CLASS_COUNTER, MPI_T_PVAR_CLASS_AGGREGATE,
                          MPI_T_PVAR_CLASS_TIMER, MPI_T_PVAR_CLASS_GENERIC),
                    rule);
        MTEST_CHECK_RANGE(field[READONLY], 0, 1, rule);
        MTEST_CHECK_RANGE(field[CONTINUOUS], 0, 1, rule);
        MTEST_CHECK_RANGE(field[ATOMIC], 0, 1, rule);
    }
    if (entry->kind == CATEGORY)
        MTEST_CHECK(field[CVARS] >= 0 && field[PVARS] >= 0 && field[CATEGORIES] >= 0, rule);
#ifdef HAVE_MPI_T_EVENT_GET_NUM
    if (entry->kind == SOURCE)
        MTEST_CHECK(AMONG(field[ORDERING], MPI_T_SOURCE_ORDERED, MPI_T_SOURCE_UNORDERED), rule);
#endif
    if (entry->kind == ENUMERATION)
        MTEST_CHECK(field[NUMBER] > 0, rule_of(ENUMERATION, "an enumeration has an item"));
}

static void check_datatype(const Entry *entry, const Catalog *catalog)
{
    (void)catalog;
    MTEST_CHECK(type_number(entry->facts.type) >= 0,
                "MPI-5.0 15.3.5: a variable has one of the eleven datatypes of the interface");
}

static void check_enumeration(const Entry *entry, const Catalog *catalog)
{
    MPI_T_enum unwritten;
    (void)catalog;
    MTest_Poison(&unwritten, sizeof unwritten);
    if (type_number(entry->facts.type) >= 0 && entry->facts.type != MPI_INT)
        MTEST_CHECK(entry->facts.enumeration == MPI_T_ENUM_NULL,
                    rule_of(entry->kind, "only a variable of type MPI_INT has an enumeration"));
    else
        MTEST_CHECK(entry->facts.enumeration != unwritten,
                    rule_of(entry->kind, "enumtype is an enumeration or MPI_T_ENUM_NULL"));
}

/* Two handles may stand for one enumeration. */
static bool have_same_items(const Entry *one, const Entry *other)
{
    const int count = one->facts.field[NUMBER];
    bool same = count == other->facts.field[NUMBER];
    for (int i = 0; same && i < count; i++) {
        char names[2][256] = {"", ""};
        int lengths[2] = {256, 256}, values[2];
        MTEST_CALL(MPI_T_enum_get_item(one->within, i, &values[0], names[0], &lengths[0]));
        MTEST_CALL(MPI_T_enum_get_item(other->within, i, &values[1], names[1], &lengths[1]));
        same = values[0] == values[1] && strcmp(names[0], names[1]) == 0;
    }
    return same;
}

static void check_unique(const Entry *entry, const Catalog *catalog)
{
    const char *rule = rule_of(entry->kind, "a name is not empty, and is unique");
    MTEST_CHECK(entry->name[0] != '\0', rule);
    for (const Entry *other = catalog->entries; other < entry; other++) {
        if (strcmp(other->name, entry->name) != 0 ||
            other->facts.field[CLASS] != entry->facts.field[CLASS] ||
            (entry->kind == ITEM && other->within != entry->within) ||
            (entry->kind == ENUMERATION && have_same_items(entry, other)))
            continue;
        MTEST_FAIL(rule, "expected a name of its own, got that of index %d", other->index);
    }
}

static void check_found(const Entry *entry, const Catalog *catalog)
{
    const char *rule = rule_of(entry->kind, "get_index gives the index that has the name");
    int index;
    (void)catalog;
    if (MTEST_CHECK_INT(find_index(entry->kind, entry->name, entry->facts.field[CLASS], &index),
                        MPI_SUCCESS, rule))
        MTEST_CHECK_INT(index, entry->index, rule);
}

static void expect_unknown(Kind kind, const char *name, int class, const Catalog *catalog)
{
    FOR_EACH (entry, catalog)
        if (strcmp(entry->name, name) == 0 && entry->facts.field[CLASS] == class)
            return;
#ifdef HAVE_MPI_T_CVAR_GET_INDEX
    int index, code = find_index(kind, name, class, &index);
    /* The names of inactive entries are not to be had. */
    if (code == MPI_SUCCESS && index >= 0 && index < catalog->total && !entry_at(catalog, index))
        return;
    MTest_Detail("\"%s\"", name);
    MTEST_CHECK_INT(code, MPI_T_ERR_INVALID_NAME,
                    rule_of(kind, "get_index returns MPI_T_ERR_INVALID_NAME for any other name"));
#endif
}

static void check_near_misses(const Entry *entry, const Catalog *catalog)
{
    const size_t length = strlen(entry->name);
    const int class = entry->facts.field[CLASS];
    char *name = MTest_Zeroed(length + 2, 1);
    snprintf(name, length + 2, "%s~", entry->name);
    expect_unknown(entry->kind, name, class, catalog);
    name[length ? length - 1 : 0] = '\0';
    expect_unknown(entry->kind, name, class, catalog);
    free(name);
    if (entry->kind == PVAR)
        expect_unknown(PVAR, entry->name,
                       class == MPI_T_PVAR_CLASS_TIMER ? MPI_T_PVAR_CLASS_SIZE
                                                       : MPI_T_PVAR_CLASS_TIMER,
                       catalog);
}

/* Asks for one of the two strings; the other gets a length alone, so that a mix-up shows. */
static void ask_for(const Entry *entry, bool description, char *buffer, int *length)
{
    Facts facts;
    int other_length = 0;
    const Text wanted = {buffer, length}, other = {NULL, &other_length};
    MTEST_CALL(
        describe(entry, description ? other : wanted, description ? wanted : other, &facts, 0));
}

static void check_buffer(const Entry *entry, bool description, int room)
{
    static const char rule[] = "MPI-5.0 15.3.3: at most n - 1 characters and a null are written, "
                               "and the length returned counts the null";
    const char *whole = description ? entry->description : entry->name;
    const int needed = (int)strlen(whole) + 1, written = room < needed ? room : needed;
    char *buffer = MTest_Buffer(room, 0);
    int length = room;
    MTest_Detail("%s of %s in %d bytes", description ? "description" : "name", entry->name, room);
    ask_for(entry, description, buffer, &length);
    if (room > 0) {
        MTEST_CHECK_BYTES(buffer, whole, written - 1, rule);
        MTEST_CHECK_INT(buffer[written - 1], '\0', rule);
    }
    /* After a cut, "the length of the string" can be read as that of either. */
    if (room == 0 || length != written)
        MTEST_CHECK_INT(length, needed, rule);
    MTEST_FREE_BUFFER(buffer, rule);
}

/* An empty description has a case of its own. */
static int strings_of(const Entry *entry)
{
    return *entry->description ? 2 : 1;
}

static void check_no_description(const Entry *entry, const Catalog *catalog)
{
    (void)catalog;
    for (int room = 0; room < 3 && !*entry->description; room++)
        check_buffer(entry, true, room);
}

static void check_whole_strings(const Entry *entry, const Catalog *catalog)
{
    (void)catalog;
    for (int description = 0; description < strings_of(entry); description++) {
        const int needed = (int)strlen(description ? entry->description : entry->name) + 1;
        check_buffer(entry, description, needed);
        check_buffer(entry, description, needed + 9);
    }
}

static void check_cut_strings(const Entry *entry, const Catalog *catalog)
{
    (void)catalog;
    for (int description = 0; description < strings_of(entry); description++) {
        const int length = (int)strlen(description ? entry->description : entry->name);
        const int rooms[] = {1, 2, length / 2, length};
        for (size_t i = 0; i < MTEST_COUNT(rooms); i++)
            if (rooms[i] > 0 && rooms[i] <= length)
                check_buffer(entry, description, rooms[i]);
    }
}

static void check_lengths(const Entry *entry, const Catalog *catalog)
{
    (void)catalog;
    for (int description = 0; description < strings_of(entry); description++) {
        const char *whole = description ? entry->description : entry->name;
        char buffer[8];
        show_entry(entry);
        for (int given = 0; given <= 3; given += 3) {
            int length = given;
            ask_for(entry, description, NULL, &length);
            MTEST_CHECK_INT(length, strlen(whole) + 1,
                            "MPI-5.0 15.3.3: without a buffer, the length plus one is returned");
        }
        MTest_Poison(buffer, sizeof buffer);
        ask_for(entry, description, buffer, NULL);
        MTEST_CHECK_POISON(buffer, sizeof buffer,
                           "MPI-5.0 15.3.3: without a length, the buffer is ignored");
        check_buffer(entry, description, 0);
    }
}

static void compare_facts(const Entry *entry, const Facts *facts, unsigned omitted,
                          const char *rule)
{
    for (int i = 0; i < FIELDS; i++)
        if (!(omitted >> i & 1) && !(i >= CVARS && i <= CATEGORIES && /* a category may grow */
                                     facts->field[i] > entry->facts.field[i]))
            MTEST_CHECK_INT(facts->field[i], entry->facts.field[i], rule);
    MTEST_CHECK(omitted >> OMIT_TYPE & 1 || facts->type == entry->facts.type, rule);
    MTEST_CHECK(omitted >> OMIT_ENUMERATION & 1 || facts->enumeration == entry->facts.enumeration,
                rule);
}

static void check_null_outputs(const Entry *entry, const Catalog *catalog)
{
    const char *rule = rule_of(entry->kind, "an output that is a null pointer is passed over");
    Facts facts;
    (void)catalog;
    for (int output = 0; output < OUTPUTS; output++) {
        const unsigned masks[] = {1U << output, ~(1U << output)};
        for (size_t i = 0; i < MTEST_COUNT(masks); i++)
            if (MTEST_CHECK_INT(describe(entry, no_text, no_text, &facts, masks[i]), MPI_SUCCESS,
                                rule))
                compare_facts(entry, &facts, masks[i], rule);
    }
}

static void check_kept(const Entry *entry, const Catalog *catalog)
{
    const char *rule = rule_of(entry->kind, "an index keeps its meaning, and is never deleted");
    const Entry *earlier = entry_at(&before_init[entry->kind], entry->index);
    (void)catalog;
    if (!earlier)
        return;
    MTEST_CHECK_STR(entry->name, earlier->name, rule);
    if (entry->kind == CATEGORY || entry->kind == SOURCE)
        return;
    MTEST_CHECK_STR(entry->description, earlier->description, rule);
    /* A handle of an enumeration is opaque, so another may stand for the same one. */
    compare_facts(earlier, &entry->facts, 1U << OMIT_ENUMERATION, rule);
}

static uint64_t hash(uint64_t sum, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        sum = (sum ^ ((const unsigned char *)bytes)[i]) * 0x100000001B3;
    return sum;
}

typedef struct {
    uint64_t name, meaning;
} Digest;

static Digest digest_of(const Entry *entry)
{
    const int *field = entry->facts.field;
    const int type =
        entry->kind == CVAR || entry->kind == PVAR ? type_number(entry->facts.type) : 0;
    /* The fields before CVARS, since the members of a category may differ. */
    const uint64_t facts = hash(type + 2, field, CVARS * sizeof *field);
    return (Digest){hash(field[CLASS], entry->name, strlen(entry->name)),
                    hash(facts, entry->description, strlen(entry->description))};
}

static void check_agreement(Kind kind, const Catalog *catalog)
{
    const char *rule = rule_of(kind, "a name has the same description and properties everywhere");
    int count = catalog->count;
    MTEST_CALL(MPI_Bcast(&count, 1, MPI_INT, 0, MPI_COMM_WORLD));
    Digest *first = MTest_Zeroed(count + 1, sizeof *first);
    for (int i = 0; i < count && MTest_Rank() == 0; i++)
        first[i] = digest_of(&catalog->entries[i]);
    MTEST_CALL(MPI_Bcast(first, count * (int)sizeof *first, MPI_BYTE, 0, MPI_COMM_WORLD));
    FOR_EACH (entry, catalog) {
        const Digest own = digest_of(entry);
        bool named = false, alike = false;
        for (int i = 0; i < count; i++) {
            named |= first[i].name == own.name;
            alike |= first[i].name == own.name && first[i].meaning == own.meaning;
        }
        MTEST_CHECKED(rule);
        if (named && !alike)
            MTEST_FAIL(rule, "%s: expected what rank 0 has, got something else", entry->name);
    }
    free(first);
}

enum {
    VARIABLES = 1 << CVAR | 1 << PVAR,
    INDEXED = VARIABLES | 1 << CATEGORY | 1 << EVENT,
    ALL = (1 << KINDS) - 1,
};

static const struct {
    const char *name;
    void (*check)(const Entry *entry, const Catalog *catalog);
    unsigned kinds;
    bool since_3_1;
} rules[] = {
    {"constants", check_constants, ALL & ~(1 << ITEM), false},
    {"datatypes", check_datatype, VARIABLES, false},
    {"enumtype", check_enumeration, VARIABLES | 1 << EVENT, false},
    {"unique names", check_unique, ALL & ~(1 << SOURCE), false},
    {"found by name", check_found, INDEXED, true},
    {"names that nearly match", check_near_misses, INDEXED, true},
    {"whole strings", check_whole_strings, ALL, false},
    {"strings cut short", check_cut_strings, ALL, false},
    {"lengths alone", check_lengths, ALL, false},
    {"no description", check_no_description, INDEXED, false},
    {"null outputs", check_null_outputs, INDEXED, true},
};

static void check_each(Kind kind, void (*check)(const Entry *, const Catalog *))
{
    Catalog catalog = read_catalog(kind);
    if (catalog.count == 0)
        MTest_Skip("the library has no %s", kinds[kind].name);
    FOR_EACH (entry, &catalog) {
        show_entry(entry);
        check(entry, &catalog);
    }
    free_catalog(&catalog);
}

static void check_kind(Kind kind, const char *stage)
{
    for (size_t i = 0; i < MTEST_COUNT(rules); i++)
        if (rules[i].kinds >> kind & 1 &&
            MTest_Case("%s: %s, %s", kinds[kind].name, rules[i].name, stage) && needs_kind(kind) &&
            MTest_Needs(rules[i].name, 3, rules[i].since_3_1))
            check_each(kind, rules[i].check);

    if (INDEXED >> kind & 1 && MTest_Case("%s: unknown name, %s", kinds[kind].name, stage) &&
        needs_kind(kind) && MTest_Needs("get_index", 3, 1))
        expect_unknown(kind, "no such name!", MPI_T_PVAR_CLASS_COUNTER, &(Catalog){0});
}

static void check_beside_mpi(Kind kind)
{
    if (MTest_Case("%s: kept through MPI_Init", kinds[kind].name) && needs_kind(kind)) {
        Catalog catalog = read_catalog(kind);
        MTEST_CHECK(catalog.total >= before_init[kind].total,
                    rule_of(kind, "their number never falls"));
        FOR_EACH (entry, &catalog) {
            show_entry(entry);
            check_kept(entry, &catalog);
        }
        free_catalog(&catalog);
    }
    if (INDEXED >> kind & 1 && MTest_Case("%s: alike on all processes", kinds[kind].name) &&
        needs_kind(kind)) {
        Catalog catalog = read_catalog(kind);
        check_agreement(kind, &catalog);
        free_catalog(&catalog);
    }
    free_catalog(&before_init[kind]);
}

int main(int argc, char **argv)
{
    const bool alone = argc > 1 && strcmp(argv[1], "alone") == 0;
    start_tools(MPI_THREAD_SINGLE);
    if (!alone) {
        for (Kind kind = 0; kind < ENUMERATION; kind++)
            before_init[kind] = read_catalog(kind);
        start_mpi(MPI_THREAD_SINGLE);
    }
    for (Kind kind = 0; kind < KINDS; kind++) {
        check_kind(kind, alone ? "without MPI" : "beside MPI");
        if (!alone && kind < ENUMERATION)
            check_beside_mpi(kind);
    }
    if (alone)
        MTEST_CALL(MPI_T_finalize());
    return MTest_Done();
}
