/* Every predefined type, and drawn derived types that agree only in their signature, pass through
 * every call. All ranks send to the next one at once. */
#include "calls.h"

#include "model/mtest_data.h"

enum { TAG = 9, DRAWS = 2 * (SEND_CALLS + RECEIVE_CALLS) };

static const char data_rule[] =
    "MPI-5.0 3.3.1, 5.1.11: entries are matched in the order of the type signature";
static const char count_rule[] = "MPI-5.0 3.2.5: the count is in items of the receive's type";

/* The first turns try each send, and the others each receive. */
static MPI_Status pass_on(int turn, const Buffer *out, const Buffer *in, const char *types)
{
    const int which = turn % (SEND_CALLS + RECEIVE_CALLS);
    const Form form = turn / (SEND_CALLS + RECEIVE_CALLS) % FORMS_HERE;
    const Envelope to = in_world(next_rank(), TAG), from = in_world(previous_rank(), TAG);
    MPI_Status status;
    if (which >= SEND_CALLS) {
        const ReceiveCall *receive = &receive_calls[which - SEND_CALLS];
        MTest_Detail("%s%s, %s", receive->name, suffix(form), types);
        MPI_Request sent = isend(out, to);
        status = receive_now(receive, form, in, from);
        end(NONBLOCKING, &sent, MPI_STATUS_IGNORE);
        return status;
    }
    const SendCall *send = &send_calls[which];
    MTest_Detail("%s%s, %s", send->name, suffix(form), types);
    MPI_Request received = begin_receive(NONBLOCKING, PLAIN, in, from);
    if (send->mode == READY)
        meet();
    if (send->mode == BUFFERED)
        attach(room_for(out));
    MPI_Request sent = begin_send(send, form, out, to);
    end(send->style, &sent, MPI_STATUS_IGNORE);
    end(NONBLOCKING, &received, &status);
    if (send->mode == BUFFERED)
        detach();
    return status;
}

static MTestData data_of(int rank, int turn, const MTestType *type, int count)
{
    MTestRandom random = MTest_Random((uint64_t)turn * MTest_Size() + rank);
    MTestData data = MTest_Data(type, count);
    MTest_DrawData(&data, MTEST_REPLACE, 1, &random);
    return data;
}

static void check_types(int turn, const MTestType *from, const MTestType *to, int entries)
{
    const int count = entries / (int)to->entries;
    MTestData sent = data_of(MTest_Rank(), turn, from, entries / (int)from->entries);
    MTestData coming = data_of(previous_rank(), turn, from, sent.count);
    MTestData got = MTest_Data(to, count), expected = MTest_Data(to, count);
    Buffer out = {.address = sent.address, .count = sent.count, .type = MTest_CommitType(from)};
    Buffer in = {.address = got.address, .count = count, .type = MTest_CommitType(to)};
    char from_text[80], to_text[80], types[200];
    MTest_DescribeType(from, from_text, sizeof from_text);
    MTest_DescribeType(to, to_text, sizeof to_text);
    snprintf(types, sizeof types, "%d of %s into %s", sent.count, from_text, to_text);

    MPI_Status status = pass_on(turn, &out, &in, types);
    MTest_ReduceData(MTEST_REPLACE, &coming, &expected);
    MTEST_CHECK_DATA(got.memory, &expected, MTEST_REPLACE, data_rule);
    check_status(&status, previous_rank(), TAG, in.type, count, count_rule);

    MTest_ReleaseType(from, &out.type);
    MTest_ReleaseType(to, &in.type);
    MTEST_FREE_DATA(sent, data_rule);
    MTEST_FREE_DATA(coming, data_rule);
    MTEST_FREE_DATA(got, data_rule);
    MTEST_FREE_DATA(expected, data_rule);
}

static void sweep_predefined(unsigned groups)
{
    for (size_t i = 0; MTest_BasicAt(i); i++) {
        if (!(MTest_BasicAt(i)->group & groups))
            continue;
        MTestType *type = MTest_NamedType(MTest_BasicAt(i));
        for (int turn = 0; turn < DRAWS; turn++)
            check_types(turn, type, type, turn == (int)i % DRAWS ? 3000 : 2 + turn % 5);
        MTest_FreeType(type);
    }
}

static void sweep_derived(unsigned features, uint64_t stream)
{
    const MTestBasic *number = MTest_Basic(MPI_DOUBLE), *letter = MTest_Basic(MPI_CHAR);
    const MTestTypeOptions signatures[] = {{.signature = {MTest_Basic(MPI_INT)}},
                                           {.signature = {number}},
                                           {.signature = {letter, number, MTest_Basic(MPI_SHORT)}}};
    MTestRandom random = MTest_Random(stream);
    for (int turn = 0; turn < 2 * DRAWS; turn++) {
        /* Libraries differ on the extent of unordered structures, which datatype/ judges. */
        MTestTypeOptions options = signatures[MTest_RandomInt(
            &random, 0, features & (MTEST_DISORDER | MTEST_OVERLAP) ? 1 : 2)];
        options.depth = 2;
        options.entries = turn % 7 ? 72 : 4800;
        options.features = features;
        MTestType *from = MTest_RandomType(&random, &options);
        options.features &= ~(unsigned)MTEST_OVERLAP;
        MTestType *to = MTest_RandomType(&random, &options);
        check_types(turn, from, to, (int)options.entries);
        MTest_FreeType(from);
        MTest_FreeType(to);
    }
}

/* A library that cuts these messages into pieces has to cut through elements. */
static void check_long_structures(void)
{
    MTestType *type = MTest_Type((MTestRecipe){.constructor = MTEST_STRUCT,
                                               .count = 3,
                                               .lengths = {1, 1, 1},
                                               .displacements = {0, 8, 16},
                                               .inner = {MTest_NamedType(MTest_Basic(MPI_CHAR)),
                                                         MTest_NamedType(MTest_Basic(MPI_DOUBLE)),
                                                         MTest_NamedType(MTest_Basic(MPI_SHORT))}});
    for (int turn = 0; turn < SEND_CALLS + RECEIVE_CALLS; turn++)
        check_types(turn, type, type, 3 * (turn % 4 ? 1000 + turn : 10000));
    MTest_FreeType(type);
}

/* A dense message is cut at any byte, so the receiver may have to join the halves of an element. */
static void check_dense_into_gaps(MPI_Datatype element)
{
    MTestType *from = MTest_NamedType(MTest_Basic(element));
    MTestType *to = MTest_Type((MTestRecipe){MTEST_VECTOR, .count = 2, .length = 1, .stride = 2,
                                             .inner = {MTest_NamedType(MTest_Basic(element))}});
    for (int turn = STANDARD; turn <= SEND_CALLS; turn += SEND_CALLS)
        check_types(turn, from, to, 2 * (50000 / (int)from->size));
    MTest_FreeType(from);
    MTest_FreeType(to);
}

/* Packed data may be received with its own types, and any message may be received as packed. */
static void check_packed(bool sends_packed)
{
    enum { ELEMENTS = 50 };
    for (int turn = 0; turn < DRAWS; turn++) {
        Buffer typed = buffer_make(VECTOR, MPI_INT, ELEMENTS);
        Buffer packed = buffer_of_bytes(room_for(&typed));
        int position = 0, size = 0;
        packed.type = MPI_PACKED;
        buffer_fill(&typed, ELEMENTS, turn + MTest_Rank());
        if (sends_packed) {
            MTEST_CALL(MPI_Pack(typed.address, 1, typed.type, packed.address, packed.elements,
                                &position, MPI_COMM_WORLD));
            packed.count = position;
            buffer_poison(&typed);
            pass_on(turn, &packed, &typed, "MPI_PACKED into a vector");
        } else {
            MPI_Status status = pass_on(turn, &typed, &packed, "a vector into MPI_PACKED");
            buffer_poison(&typed);
            MTEST_CALL(MPI_Get_count(&status, MPI_PACKED, &size));
            MTEST_CALL(MPI_Unpack(packed.address, size, &position, typed.address, 1, typed.type,
                                  MPI_COMM_WORLD));
        }
        CHECK_BUFFER(&typed, ELEMENTS, turn + previous_rank(),
                     "MPI-5.0 3.3.1: MPI_PACKED matches any other type");
        buffer_free(&typed);
        buffer_free(&packed);
    }
}

/* Either the count is zero and there is no buffer, or the items have no entries. */
static void check_empty(bool has_items)
{
    Buffer out = buffer_of_bytes(8), in = buffer_of_bytes(8);
    Buffer nothing = {.address = NULL, .count = 0, .type = MPI_INT}, nowhere = nothing;
    if (has_items) {
        nothing = (Buffer){.address = out.address, .count = 3};
        MTEST_CALL(MPI_Type_contiguous(0, MPI_INT, &nothing.type));
        MTEST_CALL(MPI_Type_commit(&nothing.type));
        nowhere = (Buffer){.address = in.address, .count = 2, .type = nothing.type};
    }
    MTest_Fill(out.memory, out.size, 0, 0);
    for (int turn = 0; turn < DRAWS; turn++) {
        MPI_Status status = pass_on(turn, &nothing, &nowhere, "no data");
        check_status(&status, previous_rank(), TAG, nowhere.type, 0, count_rule);
        CHECK_BUFFER(&in, 0, 0, data_rule);
    }
    if (has_items)
        MTEST_CALL(MPI_Type_free(&nothing.type));
    buffer_free(&out);
    buffer_free(&in);
}

int main(int argc, char **argv)
{
    const struct {
        const char *name;
        unsigned features;
    } derived[] = {
        {"blocks in order", 0},
        {"blocks out of order", MTEST_DISORDER},
        {"negative displacements", MTEST_NEGATIVE},
        {"resized types and subarrays", MTEST_MARKERS},
        {"empty blocks", MTEST_EMPTY_BLOCKS},
        {"overlapping send types", MTEST_OVERLAP},
        {"large-count constructors", MTEST_MARKERS | MTEST_LARGE_FORMS},
    };
    const MPI_Datatype wide[] = {MPI_DOUBLE, MPI_C_DOUBLE_COMPLEX, MPI_C_LONG_DOUBLE_COMPLEX};
    fixture_init(&argc, &argv);
    if (MTest_Case("predefined types"))
        sweep_predefined(MTEST_ANY_GROUP & ~MTEST_PAIR);
    if (MTest_Case("predefined pairs"))
        sweep_predefined(MTEST_PAIR);
    for (size_t i = 0; i < MTEST_COUNT(derived); i++)
        if (MTest_Case("%s", derived[i].name))
            sweep_derived(derived[i].features, i);
    if (MTest_Case("long messages of structures"))
        check_long_structures();
    for (size_t i = 0; i < MTEST_COUNT(wide); i++)
        if (MTest_Basic(wide[i]) &&
            MTest_Case("long dense message into gaps, %s", MTest_Basic(wide[i])->name))
            check_dense_into_gaps(wide[i]);
    if (MTest_Case("sent as packed"))
        check_packed(true);
    if (MTest_Case("received as packed"))
        check_packed(false);
    if (MTest_Case("no buffer"))
        check_empty(false);
    if (MTest_Case("items without entries"))
        check_empty(true);
    return fixture_done();
}
