#include "exchange.h"

static const char delivered[] = "MPI-5.0 8.6: each block comes from its neighbour, and nothing "
                                "else in the receive buffer changes";
static const char unchanged[] = "MPI-5.0 2.3: a call does not update an IN argument";

static MTestType *make_type(Shape shape, const MTestBasic *basic)
{
    const MPI_Aint unit = (MPI_Aint)basic->extent;
    MTestRecipe recipes[SHAPES] = {
        [TRIPLE] = {MTEST_CONTIGUOUS, .count = 3},
        [STRIDED] = {MTEST_VECTOR, .count = 2, .length = 1, .stride = 3},
        [PADDED] = {MTEST_RESIZED, .extent = 2 * unit},
        [SWAPPED] = {MTEST_INDEXED_BLOCK, .count = 2, .length = 1, .displacements = {1, 0}},
        [SHIFTED] = {MTEST_INDEXED_BLOCK, .count = 1, .length = 1, .displacements = {2}},
    };
    recipes[shape].inner[0] = MTest_NamedType(basic);
    return shape == PLAIN ? recipes[shape].inner[0] : MTest_Type(recipes[shape]);
}

static bool gathers(Function function)
{
    return function.operation == ALLGATHER || function.operation == ALLGATHERV;
}

static bool is_regular(Function function)
{
    return function.operation == ALLGATHER || function.operation == ALLTOALL;
}

/* Repeated edges carry equal amounts, so that a library which pairs them wrongly still ends. */
static int elements_between(Function function, Setting setting, int from, int to)
{
    if (is_regular(function) || from == MPI_PROC_NULL || to == MPI_PROC_NULL)
        return setting.elements;
    return setting.elements * ((from + (gathers(function) ? 0 : 3 * to) + setting.salt) % 4);
}

static Shape shape_of(const Exchange *exchange, Setting setting, bool receiving, int index)
{
    const int turn = exchange->function.operation == ALLTOALLW ? index : 0;
    const Shape shape = (setting.shapes[receiving] + turn) % SHAPES;
    return setting.elements % exchange->types[shape]->entries == 0 ? shape : PLAIN;
}

/* Blocks start at multiples of their type's extent, except where displacements are in bytes. */
static void place_blocks(Exchange *exchange, Side *side, Setting setting, Layout layout)
{
    const bool receiving = side == &exchange->receive;
    const Neighborhood *around = exchange->neighborhood;
    for (int turn = 0; turn < side->count; turn++) {
        const int i = layout == BACKWARDS ? side->count - 1 - turn : turn;
        const int from = receiving ? around->sources.ranks[i] : around->rank;
        const int to =
            receiving || gathers(exchange->function) ? around->rank : around->destinations.ranks[i];
        Block *block = &side->blocks[i];
        block->type = exchange->types[shape_of(exchange, setting, receiving, i)];
        block->count =
            elements_between(exchange->function, setting, from, to) / (int)block->type->entries;
        block->start = side->size + (layout == PACKED ? 0 : (1 + i % 3) * block->type->extent);
        block->size = block->count * block->type->extent;
        side->size = block->start + block->size;
    }
}

static void prepare_side(Exchange *exchange, Side *side, Setting setting, int count)
{
    const Function function = exchange->function;
    const bool receiving = side == &exchange->receive, in_bytes = function.operation == ALLTOALLW;
    const bool fixed = is_regular(function) || (gathers(function) && !receiving);
    const Layout layout = fixed ? PACKED : setting.layouts[receiving];
    const MTestType *first = exchange->types[shape_of(exchange, setting, receiving, 0)];
    side->count = count;
    place_blocks(exchange, side, setting, layout);
    side->memory = MTest_Buffer(side->size, first->alignment);

    MPI_Aint origin = layout == AROUND_THE_ADDRESS ? side->blocks[count / 2].start : 0;
    side->arguments.buffer = side->memory + origin - (in_bytes ? 0 : first->lb);
    if (layout == FROM_BOTTOM && in_bytes) {
        MTEST_CALL(MPI_Get_address(side->memory, &origin));
        origin = -origin;
        side->arguments.buffer = MPI_BOTTOM;
    }
    /* A single count and type are significant even without neighbours. */
    set_block(&side->arguments, 0, setting.elements / (int)first->entries, 0,
              exchange->handles[shape_of(exchange, setting, receiving, 0)]);
    for (int i = 0; i < count; i++) {
        const Block *block = &side->blocks[i];
        const MPI_Aint offset = (MPI_Aint)block->start - origin;
        set_block(&side->arguments, i, block->count,
                  in_bytes ? offset - block->type->lb : offset / block->type->extent,
                  exchange->handles[shape_of(exchange, setting, receiving, i)]);
    }
}

static MPI_Request make_call(const Exchange *exchange)
{
    const Arguments *send = &exchange->send.arguments, *receive = &exchange->receive.arguments;
    const Arguments before[] = {*send, *receive};
    MPI_Request request = call(exchange->function, send, receive, exchange->neighborhood->comm);
    MTEST_CHECK_BYTES(send, &before[0], sizeof *send, unchanged);
    MTEST_CHECK_BYTES(receive, &before[1], sizeof *receive, unchanged);
    return request;
}

Exchange *prepare_exchange(Function function, const Neighborhood *neighborhood, Setting setting)
{
    Exchange *exchange = MTest_Zeroed(1, sizeof *exchange);
    exchange->function = function;
    exchange->neighborhood = neighborhood;
    for (Shape shape = 0; shape < SHAPES; shape++) {
        exchange->types[shape] = make_type(shape, MTest_Basic(setting.basic));
        exchange->handles[shape] = MTest_CommitType(exchange->types[shape]);
    }
    prepare_side(exchange, &exchange->send, setting,
                 gathers(function) ? 1 : neighborhood->destinations.count);
    prepare_side(exchange, &exchange->receive, setting, neighborhood->sources.count);
    exchange->request = function.mode == PERSISTENT ? make_call(exchange) : MPI_REQUEST_NULL;
    MTEST_CHECK_POISON(exchange->receive.memory, exchange->receive.size,
                       "MPI-5.0 6.13: a persistent operation moves nothing until it is started");
    return exchange;
}

/* Writes what `from` sends along its edge number `edge` to `to`. */
static void write_block(const Exchange *exchange, char *memory, const Block *block, int from,
                        int to, int edge)
{
    const size_t unit = block->type->map[0].basic->extent;
    size_t position = gathers(exchange->function) ? 0 : (size_t)(to * 8 + edge + 1) << 20;
    char *item = memory + block->start - block->type->lb;
    for (int i = 0; i < block->count; i++, item += block->type->extent)
        for (size_t entry = 0; entry < block->type->entries; entry++)
            for (size_t byte = 0; byte < unit; byte++)
                item[block->type->map[entry].offset + byte] =
                    (char)MTest_PatternByte(from, exchange->round, position++);
}

/* How often the neighbour at `index` comes among the first `count`. */
static int occurrences(const Neighbors *list, int index, int count)
{
    int found = 0;
    for (int i = 0; i < count; i++)
        found += list->ranks[i] == list->ranks[index];
    return found;
}

static void write_sent(const Exchange *exchange, char *memory)
{
    const Neighbors *to = &exchange->neighborhood->destinations;
    MTest_Poison(memory, exchange->send.size);
    for (int i = 0; i < exchange->send.count; i++)
        write_block(exchange, memory, &exchange->send.blocks[i], exchange->neighborhood->rank,
                    to->ranks[i], occurrences(to, i, i));
}

void start_exchange(Exchange *exchange, int round)
{
    exchange->round = round;
    write_sent(exchange, exchange->send.memory);
    MTest_Poison(exchange->receive.memory, exchange->receive.size);
    if (exchange->function.mode == PERSISTENT && round % 2)
        MTEST_CALL(MPI_Startall(1, &exchange->request));
    else if (exchange->function.mode == PERSISTENT)
        MTEST_CALL(MPI_Start(&exchange->request));
    else
        exchange->request = make_call(exchange);
}

/* Repeated edges of a distributed graph pair up in order, as the sends and receives that define
 * the operation would. For other graphs nothing is said. For grids, MPI 4.0 added that the two
 * directions cross, but only in an example, and examples do not specify the standard. */
static bool pairing_is_required(const Exchange *exchange)
{
    return exchange->neighborhood->topology == MPI_DIST_GRAPH;
}

static bool expect_edge(const Exchange *exchange, char *expected, int slot, int edge)
{
    const Block *block = &exchange->receive.blocks[slot];
    write_block(exchange, expected, block, exchange->neighborhood->sources.ranks[slot],
                exchange->neighborhood->rank, edge);
    return !memcmp(expected + block->start, exchange->receive.memory + block->start, block->size);
}

/* Where the pairing is free, a slot may hold any edge from its neighbour that no other slot does.
 * If it holds none, the last one tried stays expected. */
static void expect_slot(const Exchange *exchange, char *expected, int slot, unsigned *taken)
{
    const Neighbors *from = &exchange->neighborhood->sources;
    const int edges = occurrences(from, slot, from->count);
    const bool crossed = exchange->neighborhood->topology == MPI_CART && edges > 1;
    const int proper = occurrences(from, slot, slot) ^ crossed;
    const int choices = pairing_is_required(exchange) ? 1 : edges;
    for (int i = 0; i < choices; i++) {
        const int edge = (proper + i) % edges;
        if (!(*taken >> edge & 1) && expect_edge(exchange, expected, slot, edge)) {
            if (crossed && edge != proper)
                MTEST_ADVISE("MPI-5.0 8.6.2: what is sent downwards arrives from above",
                             "the two directions of a periodic dimension are mixed up");
            *taken |= 1U << edge;
            return;
        }
    }
}

static bool check_buffers(Exchange *exchange)
{
    const Side *send = &exchange->send, *receive = &exchange->receive;
    const Neighbors *from = &exchange->neighborhood->sources;
    /* Both are copied at once, before late data can arrive or leave. */
    char *received = memcpy(MTest_Zeroed(receive->size, 1), receive->memory, receive->size);
    char *sent = memcpy(MTest_Zeroed(send->size, 1), send->memory, send->size);
    char *expected = MTest_Zeroed(send->size + receive->size, 1);
    unsigned taken[MTEST_MAX_MEMBERS] = {0};
    MTest_Poison(send->memory, send->size);

    write_sent(exchange, expected);
    MTEST_CHECK_BYTES(sent, expected, send->size, unchanged);
    MTest_Poison(expected, receive->size);
    for (int slot = 0; slot < from->count; slot++)
        if (from->ranks[slot] != MPI_PROC_NULL)
            expect_slot(exchange, expected, slot, &taken[from->ranks[slot]]);
    const bool right = MTEST_CHECK_BYTES(received, expected, receive->size, delivered);
    free(expected);
    free(sent);
    free(received);
    return right;
}

bool finish_exchange(Exchange *exchange, bool by_testing)
{
    const Mode mode = exchange->function.mode;
    for (int done = mode == BLOCKING; !done;) {
        done = !by_testing;
        if (by_testing)
            MTEST_CALL(MPI_Test(&exchange->request, &done, MPI_STATUS_IGNORE));
        else
            MTEST_CALL(MPI_Wait(&exchange->request, MPI_STATUS_IGNORE));
    }
    const bool right = check_buffers(exchange);
    MTEST_CHECK_INT(exchange->request != MPI_REQUEST_NULL, mode == PERSISTENT,
                    "MPI-5.0 3.7.3: completion frees a request, unless it is persistent");
    return right;
}

void free_exchange_types(Exchange *exchange)
{
    for (Shape shape = PLAIN + 1; shape < SHAPES; shape++)
        if (exchange->handles[shape] != MPI_DATATYPE_NULL)
            MTEST_CALL(MPI_Type_free(&exchange->handles[shape]));
}

void free_exchange(Exchange *exchange)
{
    if (exchange->request != MPI_REQUEST_NULL)
        MTEST_CALL(MPI_Request_free(&exchange->request));
    free_exchange_types(exchange);
    for (Shape shape = 0; shape < SHAPES; shape++)
        MTest_FreeType(exchange->types[shape]);
    MTEST_FREE_BUFFER(exchange->send.memory, unchanged);
    MTEST_FREE_BUFFER(exchange->receive.memory, delivered);
    free(exchange);
}
