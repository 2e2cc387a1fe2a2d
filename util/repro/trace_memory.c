/* Memory that MPI calls are given, and its counterpart in the straight-line program. */
#include "trace_lines.h"

enum { ALIGNMENT = 64, LEAST_RUN = 24, LONGEST_LITERAL = 16, BYTES_PER_ROW = 24 };
/* A number in this range may be an address, or a displacement. Above it, it is an address. */
static const MPI_Aint least_address = 1 << 22, farthest_offset = 1 << 24;
static const int64_t surely_address = (int64_t)1 << 40;

typedef struct Block {
    struct Block *next;
    char *start, *shadow; /* shadow: what the counterpart holds, unless the library may write it */
    size_t size;
    const char *name; /* null until a call gets it */
} Block;

typedef struct Address {
    struct Address *next;
    MPI_Aint value;
    const char *text, *holder;
    int rank;
    Line *line;
} Address;

int trace_depth;
static Block *unnamed, *named;
static Address *addresses;

static bool holds(const Block *block, const void *pointer)
{
    return (uintptr_t)pointer - (uintptr_t)block->start <= block->size;
}

static Block **find_block(Block **link, const void *pointer)
{
    while (*link && !holds(*link, pointer))
        link = &(*link)->next;
    return link;
}

bool is_known_memory(const void *pointer)
{
    return *find_block(&named, pointer) || *find_block(&unnamed, pointer);
}

static Block *add_block(Block **list, void *memory, size_t size, const char *name)
{
    Block *block = malloc(sizeof *block);
    *block = (Block){*list, memory, NULL, size, name};
    return *list = block;
}

static void forget(Block **link)
{
    Block *block = *link;
    if (!block)
        return;
    for (Address *address = addresses; address; address = address->next)
        if (holds(block, address->holder))
            address->value = 0;
    *link = block->next;
}

/* Memory that the library has taken back may come again from anywhere. */
static void forget_overlaps(const char *memory, size_t size)
{
    for (Block **link = &named; *link;)
        if ((*link)->start < memory + size && memory < (*link)->start + (*link)->size)
            forget(link);
        else
            link = &(*link)->next;
}

void trace_block(void *memory, size_t size)
{
    forget_overlaps(memory, size);
    add_block(&unnamed, memory, size, NULL);
}

void adopt_memory(void *memory, size_t size, const char *name)
{
    forget_overlaps(memory, size);
    add_block(&named, memory, size, name);
}

void *trace_calloc(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (memory)
        trace_block(memory, count * size);
    return memory;
}

static void forget_memory(const void *memory)
{
    forget(find_block(&unnamed, memory));
    forget(find_block(&named, memory));
}

void *trace_realloc(void *memory, size_t size)
{
    forget_memory(memory);
    memory = realloc(memory, size);
    if (memory)
        trace_block(memory, size);
    return memory;
}

void trace_free(void *memory)
{
    if (memory)
        forget_memory(memory);
    free(memory);
}

static const char *place_text(const Block *block, const char *at)
{
    return at == block->start ? block->name : words("%s + %td", block->name, at - block->start);
}

/* Long stretches go to the end of the file. */
static const char *data_text(const char *bytes, size_t size)
{
    int rank;
    if (size <= LONGEST_LITERAL)
        return literal(bytes, size);
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const char *name = words("%s_of_rank_%d", new_name("data"), rank);
    add_line(LINE_STORE, words("extern const char %s[];", name));
    add_line(LINE_DATA, words("const char %s[] =", name));
    for (size_t at = 0; at < size; at += BYTES_PER_ROW) {
        bool last = size - at <= BYTES_PER_ROW;
        add_line(LINE_DATA, words("  %s%s", literal(bytes + at, last ? size - at : BYTES_PER_ROW),
                                  last ? ";" : ""));
    }
    return name;
}

static size_t run_length(const char *at, const char *end)
{
    size_t length = 1;
    while (at + length < end && at[length] == *at)
        length++;
    return length;
}

static void store_addresses(const Block *block, const char *at, const char *end)
{
    for (MPI_Aint word; at + sizeof word <= end; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        for (const Address *own = addresses; own && word >= least_address; own = own->next)
            if (own->value == word && own->rank < 0) {
                need_line(own->line);
                add_line(LINE_CALL, words("memcpy(%s, &%s, sizeof(MPI_Aint));",
                                          place_text(block, at), own->text));
                break;
            }
    }
}

static void store(const Block *block, const char *start, size_t size, bool is_zeroed)
{
    const char *end = start + size;
    for (const char *at = start, *next; at < end; at = next) {
        size_t run = run_length(at, end);
        if (run >= LEAST_RUN || run == size) {
            next = at + run;
            if (*at || !is_zeroed)
                add_line(LINE_STORE, words("memset(%s, 0x%02x, %zu);", place_text(block, at),
                                           (unsigned char)*at, run));
            continue;
        }
        for (next = at; next < end && (run = run_length(next, end)) < LEAST_RUN;)
            next += run;
        const char *data = data_text(at, (size_t)(next - at));
        add_line(LINE_STORE, words("memcpy(%s, %s, %td);", place_text(block, at), data, next - at));
    }
    store_addresses(block, start, end);
    if (block->shadow)
        memcpy(block->shadow + (start - block->start), start, size);
}

static void *stored(void *memory, size_t size)
{
    const Block *block = trace_depth == 0 && size > 0 ? *find_block(&named, memory) : NULL;
    if (block && holds(block, (char *)memory + size))
        store(block, memory, size, false);
    return memory;
}

void *trace_memcpy(void *to, const void *from, size_t size)
{
    return stored(memcpy(to, from, size), size);
}

void *trace_memset(void *to, int byte, size_t size)
{
    return stored(memset(to, byte, size), size);
}

static Block *name_block(Block *block, bool is_input)
{
    block->name = new_name("buffer");
    block->shadow = is_input ? malloc(block->size + 1) : NULL;
    add_line(LINE_CALL, words("char *%s = space(%zu, %d);", block->name, block->size,
                              (int)((uintptr_t)block->start % ALIGNMENT)));
    store(block, block->start, block->size, true);
    return block;
}

const char *buffer_text(void *pointer, size_t size, bool is_input)
{
    Block *block = *find_block(&named, pointer), **link = find_block(&unnamed, pointer);
    if (!pointer || pointer == MPI_BOTTOM || pointer == MPI_IN_PLACE)
        return pointer == MPI_IN_PLACE ? "MPI_IN_PLACE" : size ? "MPI_BOTTOM" : "NULL";
    if (!block && *link) {
        block = name_block(add_block(&named, (*link)->start, (*link)->size, NULL), is_input);
        *link = (*link)->next;
    } else if (!block && is_input) {
        /* On the stack, where the next call may find something else. */
        block = name_block(&(Block){.start = pointer, .size = size}, true);
        free(block->shadow);
        return block->name;
    } else if (!block) {
        block = &(Block){.name = new_name("buffer")};
        add_line(LINE_CALL, words("char *%s = space(%zu, 0);", block->name, size));
        return block->name;
    }
    if (!is_input)
        block->shadow = NULL;
    else if (block->shadow && memcmp(block->shadow, block->start, block->size) != 0)
        store(block, block->start, block->size, false);
    return place_text(block, pointer);
}

bool trace_check_bytes(const void *at, const void *expected, size_t size, const char *rule)
{
    const char *got = at, *want = expected;
    const Block *block = *find_block(&named, at);
    if (size == 0 || memcmp(got, want, size) == 0)
        return true;
    for (; size > LONGEST_LITERAL && *got == *want; size--)
        got++, want++;
    size = size < LONGEST_LITERAL ? size : LONGEST_LITERAL;
    if (block && holds(block, got + size))
        add_check(
            words("EXPECT_BYTES(%s, %s, %zu", place_text(block, got), literal(want, size), size),
            rule);
    return false;
}

void add_address(MPI_Aint value, const char *text, const void *holder, int rank, Line *line)
{
    Address *address = malloc(sizeof *address);
    *address = (Address){addresses, value, text, holder, rank, line};
    addresses = address;
}

/* The nearest known address below the value: that rank's, if `rank` is not negative. */
const char *address_text(MPI_Aint value, int rank, Line *user)
{
    const Address *best = NULL;
    for (const Address *known = addresses; known; known = known->next)
        if (known->value >= least_address && known->value <= value &&
            value - known->value < farthest_offset && (rank < 0 || known->rank == rank) &&
            (!best || known->value > best->value))
            best = known;
    if (!best && value >= surely_address)
        user->obstacle = "a call is given an address of unknown origin";
    if (!best)
        return words("%jd", (intmax_t)value);
    need_line(best->line);
    return value == best->value ? best->text
                                : words("%s + %jd", best->text, (intmax_t)(value - best->value));
}
