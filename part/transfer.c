/* The data of partitioned operations, for every way to divide, type, start and mark them. Each rank
 * sends to the next. */
#include "support.h"

/* The argument "quick" leaves only the first few cases. */
static bool quick;

#ifdef HAVE_MPI_PSEND_INIT
/* Which end is first. All calls before the waits are local, so any order must work. */
typedef enum { TOGETHER, RECEIVER_FIRST, SENDER_FIRST, ORDERS } Order;
static const char *const order_names[ORDERS] = {"together", "receiver first", "sender first"};

static void transfer(Shape out, Shape in, Marking marking, Order order, int rounds)
{
    End send, receive;
    for (int round = 0; round < rounds; round++) {
        for (int turn = 0; turn < 2; turn++) {
            if (turn == (order == SENDER_FIRST)) {
                if (round == 0)
                    receive = open_receive(in, from_previous(TAG, 0));
                start(&receive);
            } else {
                if (round == 0)
                    send = open_send(out, to_next(TAG, 0));
                start(&send);
                mark_all(&send, marking);
            }
            if (turn == 0 && order != TOGETHER)
                let_progress();
        }
        finish(&send);
        finish(&receive);
    }
    close_end(&send);
    close_end(&receive);
}

static void check_marking(Marking marking)
{
    static const int partitions[] = {1, 2, 3, 8, 33, 65, 300};
    for (size_t i = 0; i < MTEST_COUNT(partitions); i++) {
        const Shape shape = ints(partitions[i], 3);
        MTest_Detail("%d partitions", shape.partitions);
        transfer(shape, shape, marking, i % ORDERS, 3);
    }
}

static void check_empty_list(void)
{
    End send = open_send(ints(2, 3), to_next(TAG, 0));
    End receive = open_receive(ints(2, 3), from_previous(TAG, 0));
    int list[] = {1};
    for (int round = 0; round < 2; round++) {
        start(&receive);
        start(&send);
        for (int partition = 0; partition < 2; partition++) {
            MTEST_CALL(MPI_Pready_list(0, list, send.request));
            let_progress();
            mark(&send, partition);
        }
        finish(&send);
        finish(&receive);
    }
    close_end(&send);
    close_end(&receive);
}

/* An empty list marks nothing, so it cannot send the message a second time. */
static void check_empty_list_last(void)
{
    End send = open_send(ints(2, 3), to_next(TAG, 0));
    End receive = open_receive(ints(2, 3), from_previous(TAG, 0));
    int list[] = {1};
    for (int round = 0; round < 3; round++) {
        start(&receive);
        start(&send);
        let_progress();
        mark_all(&send, RISING);
        MTEST_CALL(MPI_Pready_list(0, list, send.request));
        finish(&send);
        finish(&receive);
        let_progress();
    }
    close_end(&send);
    close_end(&receive);
}

static void check_divisions(bool nested)
{
    enum { TOTAL = 420 };
    static const int partitions[] = {1, 2, 3, 4, 7, 12, 35, 60, TOTAL};
    for (size_t i = 0; i < MTEST_COUNT(partitions); i++)
        for (size_t j = 0; j < MTEST_COUNT(partitions); j++) {
            const int out = partitions[i], in = partitions[j];
            if (nested != (out % in == 0 || in % out == 0))
                continue;
            MTest_Detail("%d partitions into %d", out, in);
            transfer(ints(out, TOTAL / out), ints(in, TOTAL / in), (i + j) % MARKINGS, TOGETHER, 2);
        }
}

static void check_nested(void)
{
    check_divisions(true);
}

static void check_straddling(void)
{
    check_divisions(false);
}

/* Libraries change protocol near powers of two, of the partition or of the whole. */
static void check_sizes(Order order)
{
    for (int power = 2, turn = 0; power <= 1 << 18; power *= power < 1 << 16 ? 2 : 4)
        for (int size = power - 1; size <= power + 1; size++, turn++) {
            const int partitions = 1 << (turn / 3 + turn) % 3;
            MTest_Detail("%d partitions of %d bytes", partitions, size);
            transfer(bytes(partitions, size), bytes(partitions, size), turn % MARKINGS, order, 2);
        }
}

static void check_many_partitions(void)
{
    enum { MANY = 2100 };
    transfer(bytes(MANY, 2), bytes(3, 2 * MANY / 3), MIXED, TOGETHER, 2);
    transfer(bytes(3, 2 * MANY / 3), bytes(MANY, 2), MIXED, TOGETHER, 2);
}

static void check_restarts(void)
{
    End send = open_send(ints(6, 2), to_next(TAG, 0));
    End receive = open_receive(ints(6, 2), from_previous(TAG, 0));
    for (int round = 0; round < 300; round++) {
        MTest_Detail("round %d", round);
        run_round(&send, &receive, round % MARKINGS);
    }
    close_end(&send);
    close_end(&receive);
}

/* With nothing to receive, the even ranks may get rounds ahead of the odd ones. */
static void check_one_way(void)
{
    const bool sends = MTest_Rank() % 2 == 0;
    if (sends && MTest_Rank() == MTest_Size() - 1)
        return;
    for (int size = 5; size <= 50000; size *= 100) {
        End end = sends ? open_send(bytes(4, size), to_next(TAG, 0))
                        : open_receive(bytes(4, size), from_previous(TAG, 0));
        for (int round = 0; round < 20; round++) {
            MTest_Detail("%d bytes, round %d", size, round);
            start(&end);
            if (sends)
                mark_all(&end, round % MARKINGS);
            finish(&end);
        }
        close_end(&end);
    }
}

static void check_zero_count(void)
{
    for (Order order = 0; order < ORDERS; order++)
        for (int in = 1; in <= 4; in += 3) {
            MTest_Detail("4 partitions into %d, %s", in, order_names[order]);
            transfer(ints(4, 0), ints(in, 0), MIXED, order, 2);
        }
}

static void check_empty_type(void)
{
    MTestType *empty = MTest_Type((MTestRecipe){.constructor = MTEST_CONTIGUOUS,
                                                .inner = {MTest_NamedType(MTest_Basic(MPI_INT))}});
    transfer((Shape){3, 2, empty}, (Shape){3, 2, empty}, RISING, TOGETHER, 2);
    MTest_FreeType(empty);
}

static void check_predefined(bool pairs)
{
    const MTestBasic *basic;
    for (size_t i = 0; (basic = MTest_BasicAt(i)); i++) {
        if (pairs != (basic->group == MTEST_PAIR))
            continue;
        MTestType *type = MTest_NamedType(basic);
        MTest_Detail("%s", basic->name);
        transfer((Shape){3, 5, type}, (Shape){3, 5, type}, i % MARKINGS, TOGETHER, 1);
        MTest_FreeType(type);
    }
}

static void check_plain_types(void)
{
    check_predefined(false);
}

static void check_pair_types(void)
{
    check_predefined(true);
}

/* Partitions of one item each, so that only the extent says where the next begins. */
static MTestType *column_type(int rows, int columns)
{
    MTestType *column = MTest_Type((MTestRecipe){.constructor = MTEST_VECTOR,
                                                 .count = rows,
                                                 .length = 1,
                                                 .stride = columns,
                                                 .inner = {MTest_NamedType(MTest_Basic(MPI_INT))}});
    return MTest_Type(
        (MTestRecipe){.constructor = MTEST_RESIZED, .extent = sizeof(int), .inner = {column}});
}

static void check_columns(void)
{
    enum { COLUMNS = 5 };
    for (int rows = 3; rows <= 30000; rows *= 100) {
        MTestType *column = column_type(rows, COLUMNS);
        const Shape columns = {COLUMNS, 1, column}, plain = ints(COLUMNS, rows);
        MTest_Detail("%d rows", rows);
        transfer(columns, plain, SHUFFLED, TOGETHER, 2);
        transfer(plain, columns, SHUFFLED, TOGETHER, 2);
        MTest_FreeType(column);
    }
}

/* A shape of `entries` entries in all, divided as the type allows. */
static Shape random_shape(MTestRandom *random, const MTestType *type, size_t entries)
{
    const int items = (int)(entries / type->entries);
    int partitions = MTest_RandomInt(random, 1, 12);
    while (items % partitions != 0)
        partitions--;
    return (Shape){partitions, items / partitions, type};
}

static void check_derived(unsigned features, bool mixed)
{
    enum { PAIRS = 40, ENTRIES = 240 };
    MTestRandom random = MTest_Random(2 * features + mixed);
    const MTestTypeOptions options = {
        .signature = {MTest_Basic(MPI_INT), mixed ? MTest_Basic(MPI_DOUBLE) : NULL},
        .depth = 2,
        .features = features,
        .entries = ENTRIES};
    for (int pair = 0; pair < PAIRS; pair++) {
        MTestType *sent = MTest_RandomType(&random, &options);
        MTestType *received = MTest_RandomType(&random, &options);
        const Shape out = random_shape(&random, sent, ENTRIES);
        const Shape in = random_shape(&random, received, ENTRIES);
        char out_text[80], in_text[80];
        MTest_DescribeType(sent, out_text, sizeof out_text);
        MTest_DescribeType(received, in_text, sizeof in_text);
        MTest_Detail("%d x %d %s into %d x %d %s", out.partitions, out.count, out_text,
                     in.partitions, in.count, in_text);
        transfer(out, in, pair % MARKINGS, TOGETHER, 2);
        MTest_FreeType(sent);
        MTest_FreeType(received);
    }
}

static void run(void)
{
    static const Case cases[] = {
        {"an empty list", check_empty_list},
        {"an empty list after the last partition", check_empty_list_last},
        {"partitions that divide the other side's", check_nested},
        {"partitions that straddle the other side's", check_straddling},
        {"many partitions", check_many_partitions},
        {"restarts", check_restarts},
        {"restarts, one way", check_one_way},
        {"count of zero", check_zero_count},
        {"empty type", check_empty_type},
        {"predefined types", check_plain_types},
        {"pair types", check_pair_types},
    };
    static const struct {
        const char *name;
        unsigned features;
    } layouts[] = {{"rising blocks", 0},
                   {"blocks in disorder", MTEST_DISORDER},
                   {"resized", MTEST_MARKERS},
                   {"negative offsets", MTEST_NEGATIVE}};

    for (Marking marking = 0; marking < MARKINGS; marking++)
        if (MTest_Case("%s", marking_names[marking]))
            check_marking(marking);
    if (MTest_Case("columns of a matrix"))
        check_columns();
    if (quick)
        return;
    for (Order order = 0; order < ORDERS; order++)
        if (MTest_Case("sizes, %s", order_names[order]))
            check_sizes(order);
    run_cases(cases, MTEST_COUNT(cases));
    for (size_t i = 0; i < MTEST_COUNT(layouts); i++)
        if (MTest_Case("derived types, %s", layouts[i].name))
            check_derived(layouts[i].features, false);
    if (MTest_Case("derived types, padded structures"))
        check_derived(0, true);
}
#else
#define run NULL
#endif

int main(int argc, char **argv)
{
    quick = argc > 1 && strcmp(argv[1], "quick") == 0;
    return run_program(argc, argv, MPI_THREAD_SINGLE, run);
}
