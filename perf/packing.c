#include "packing.h"

static const char rule[] = "MPI-5.0 5.2: packing and sending take the entries of the type map";

typedef struct {
    const char *name;
    int block; /* doubles in a row */
    bool regular;
} Shape;

typedef enum { PACK, UNPACK, PACK_LOOP, UNPACK_LOOP, SEND_TYPE, PACK_AND_SEND, WAYS } Way;
static const char *const way_names[WAYS] = {"MPI_Pack",       "MPI_Unpack",    "packing loop",
                                            "unpacking loop", "send the type", "pack and send"};

typedef struct {
    Shape shape;
    Way way;
    int blocks, *starts, packed_size;
    size_t span; /* bytes */
    MPI_Datatype type;
    double *source, *result, *packed;
} Layout;

/* What a user would write. The copy of the layout can stay in registers. */
static void pack_loop(const Layout *layout)
{
    const Layout l = *layout;
    size_t blocks = l.blocks, block = l.shape.block;
    if (block > 1)
        for (size_t b = 0; b < blocks; b++)
            memcpy(l.packed + b * block, l.source + 2 * b * block, block * sizeof(double));
    else if (l.shape.regular)
        for (size_t b = 0; b < blocks; b++)
            l.packed[b] = l.source[2 * b];
    else
        for (size_t b = 0; b < blocks; b++)
            l.packed[b] = l.source[l.starts[b]];
}

static void unpack_loop(const Layout *layout)
{
    const Layout l = *layout;
    size_t blocks = l.blocks, block = l.shape.block;
    if (block > 1)
        for (size_t b = 0; b < blocks; b++)
            memcpy(l.result + 2 * b * block, l.packed + b * block, block * sizeof(double));
    else if (l.shape.regular)
        for (size_t b = 0; b < blocks; b++)
            l.result[2 * b] = l.packed[b];
    else
        for (size_t b = 0; b < blocks; b++)
            l.result[l.starts[b]] = l.packed[b];
}

static void pack(const Layout *l)
{
    int position = 0;
    MTEST_CALL(
        MPI_Pack(l->source, 1, l->type, l->packed, l->packed_size, &position, MPI_COMM_WORLD));
}

static void unpack(const Layout *l)
{
    int position = 0;
    MTEST_CALL(
        MPI_Unpack(l->packed, l->packed_size, &position, l->result, 1, l->type, MPI_COMM_WORLD));
}

static void send(const Layout *l, int peer)
{
    int size = 0;
    if (l->way == SEND_TYPE) {
        MTEST_CALL(MPI_Send(l->source, 1, l->type, peer, 0, MPI_COMM_WORLD));
        return;
    }
    MTEST_CALL(MPI_Pack(l->source, 1, l->type, l->packed, l->packed_size, &size, MPI_COMM_WORLD));
    MTEST_CALL(MPI_Send(l->packed, size, MPI_PACKED, peer, 0, MPI_COMM_WORLD));
}

static void ping_pong(const Layout *l)
{
    int rank = MTest_Rank();
    if (rank == 0)
        send(l, 1);
    if (rank < 2)
        MTEST_CALL(MPI_Recv(l->result, 1, l->type, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    if (rank == 1)
        send(l, 0);
}

static void (*const ways[WAYS])(const Layout *) = {pack,        unpack,    pack_loop,
                                                   unpack_loop, ping_pong, ping_pong};

static void prepare(const MTestSample *sample)
{
    const Layout *l = sample->context;
    MTest_Poison(l->result, l->span);
    MTest_Poison(l->packed, l->packed_size);
    if (l->way == UNPACK || l->way == UNPACK_LOOP)
        ways[l->way - 1](l);
}

static void run(const MTestSample *sample)
{
    const Layout *l = sample->context;
    for (int i = 0; i < sample->count; i++)
        ways[l->way](l);
}

/* The packed form is the library's own, so it is checked by unpacking it. */
static void verify(const MTestSample *sample)
{
    const Layout *l = sample->context;
    double *expected = MTest_Buffer(l->span, 0);
    if (l->way == PACK || l->way == PACK_LOOP)
        ways[l->way + 1](l);
    for (int b = 0; b < l->blocks; b++)
        for (int i = l->starts[b]; i < l->starts[b] + l->shape.block; i++)
            expected[i] = i + (l->way >= SEND_TYPE ? 1 - MTest_Rank() : MTest_Rank()) / 2.0;
    if (l->way < SEND_TYPE || MTest_Rank() < 2)
        MTEST_CHECK_BYTES(l->result, expected, l->span, rule);
    MTEST_FREE_BUFFER(expected, rule);
}

static void measure(Shape shape, Way way, int size)
{
    int block_size = shape.block * (int)sizeof(double);
    Layout l = {shape, way, size / block_size, .span = 2 * (size_t)size};
    if (size == 0 || size % block_size != 0)
        return;
    l.starts = MTest_Zeroed(l.blocks, sizeof *l.starts);
    const unsigned char *dice = bytes_of(0, l.blocks);
    for (int b = 0; b < l.blocks; b++)
        l.starts[b] = 2 * b * shape.block + (shape.regular ? 0 : dice[b] % 2);
    if (shape.regular)
        MTEST_CALL(MPI_Type_vector(l.blocks, shape.block, 2 * shape.block, MPI_DOUBLE, &l.type));
    else
        MTEST_CALL(MPI_Type_create_indexed_block(l.blocks, 1, l.starts, MPI_DOUBLE, &l.type));
    MTEST_CALL(MPI_Type_commit(&l.type));
    MTEST_CALL(MPI_Pack_size(1, l.type, MPI_COMM_WORLD, &l.packed_size));
    l.source = MTest_Buffer(l.span, 0);
    l.result = MTest_Buffer(l.span, 0);
    l.packed = MTest_Buffer(l.packed_size > size ? l.packed_size : size, 0);
    for (size_t i = 0; i < l.span / sizeof(double); i++)
        l.source[i] = (double)i + MTest_Rank() / 2.0;

    MTest_Measure(&(MTestBenchmark){prepare, run, verify, &l, "bytes", size,
                                    way >= SEND_TYPE ? 2 : 1, size, .series = MTEST_STEADY,
                                    .plot_bandwidth = true});
    MTEST_CALL(MPI_Type_free(&l.type));
    MTEST_FREE_BUFFER(l.source, rule);
    MTEST_FREE_BUFFER(l.result, rule);
    MTEST_FREE_BUFFER(l.packed, rule);
    free(l.starts);
}

void measure_packing(void)
{
    static const Shape shapes[] = {{"every other double", 1, true},
                                   {"blocks of 16 doubles", 16, true},
                                   {"scattered doubles", 1, false}};
    for (const Shape *shape = shapes; shape < shapes + MTEST_COUNT(shapes); shape++) {
        char names[WAYS][80];
        for (Way way = 0; way < WAYS; way++) {
            snprintf(names[way], sizeof names[way], "packing %s: %s", shape->name, way_names[way]);
            if (MTest_BenchCase("%s", names[way]))
                for (int i = 0, size; MTest_BenchSize(i, "512,16K,256K", &size); i++)
                    measure(*shape, way, size);
        }
        MTest_Guideline(names[PACK], names[PACK_LOOP]);
        MTest_Guideline(names[UNPACK], names[UNPACK_LOOP]);
        MTest_Guideline(names[SEND_TYPE], names[PACK_AND_SEND]);
    }
}
