/* More than 2^31 elements, moved by one call. */
#include "checks.h"

static const char rule[] =
    "MPI-5.0 5.1.11: a buffer holds the entries of its type map, however many";

/* The data is a run of pages, each a copy of one pattern with its own number in front. The type
 * takes all of each page but its last bytes. */
enum { PAGE = 1 << 20, TAKEN = PAGE - 24, PAGES = 2050 };

typedef struct {
    char *spread, *dense, pattern[PAGE];
} Memory;

static const char *page_number(Memory *memory, int number)
{
    return memcpy(memory->pattern, &number, sizeof number);
}

static void fill(Memory *memory, char *pages)
{
    for (int i = 0; i < PAGES; i++)
        memcpy(pages + (size_t)i * TAKEN, page_number(memory, i), TAKEN);
}

static void check_pages(Memory *memory)
{
    for (int i = 0; i < PAGES; i++) {
        const char *page = memory->spread + (size_t)i * PAGE;
        MTest_Detail("page %d", i);
        if (memcmp(page, page_number(memory, i), TAKEN) != 0) {
            MTEST_CHECK_BYTES(page, memory->pattern, TAKEN, rule);
            return;
        }
        MTEST_CHECK_POISON(page + TAKEN, PAGE - TAKEN, rule);
    }
}

static const MPI_Count total = (MPI_Count)PAGES * TAKEN;
static const size_t room = (size_t)PAGES * PAGE;

static void check_message(Memory *memory, MPI_Datatype spread)
{
    MPI_Datatype page;
    MPI_Status status;
    MTEST_CALL(MPI_Type_contiguous(TAKEN, MPI_BYTE, &page));
    page = committed(page);
    fill(memory, memory->dense);
    MTest_Poison(memory->spread, room);
    MTEST_CALL(MPI_Sendrecv(memory->dense, PAGES, page, 0, 0, memory->spread, 1, spread, 0, 0,
                            MPI_COMM_SELF, &status));
    for (Form form = PLAIN; next_query_form(&form);)
        MTEST_CHECK_INT(elements_of(&status, spread, form), total, rule);
    MTEST_CHECK_INT(elements_of(&status, spread, PLAIN), MPI_UNDEFINED, rule);
    MTEST_CHECK_INT(count_of(&status, spread, PLAIN), 1, rule);
    check_pages(memory);
    release(page);
}

/* A second message is packed after the first, so its position is past 2^31 too. */
static void check_unit(Memory *memory, MPI_Datatype spread, MPI_Comm comm)
{
    int last = 0x01020304, got = 0;
    Packed unit = {memory->dense, (MPI_Count)room, 0, LARGE, comm};
    MTest_Poison(unit.bytes, room);
    fill(memory, memory->spread);
    pack(memory->spread, total, MPI_BYTE, &unit);
    MTest_Poison(memory->spread, room);
    pack(&last, 1, MPI_INT, &unit);
    MPI_Count end = unit.position;
    unit.position = 0;
    unpack(&unit, memory->spread, 1, spread);
    unpack(&unit, &got, 1, MPI_INT);
    MTEST_CHECK_INT(got, last, rule);
    MTEST_CHECK_INT(unit.position, end, rule);
    check_pages(memory);
}

int main(int argc, char **argv)
{
    enum { MESSAGE, PACK, EXTERNAL, ROUTES };
    const char *const routes[ROUTES] = {"message", "MPI_Pack_c", "MPI_Pack_external_c"};
    static Memory memory;
    MTest_Init(&argc, &argv);
    /* Fresh memory costs more time than the calls, so the cases share it. */
    memory.spread = MTest_Buffer(room, 0);
    memory.dense = MTest_Buffer(room, 0);
    MTest_Fill(memory.pattern, PAGE, 0, 0);
    for (int route = 0; route < ROUTES; route++) {
        if (!MTest_Case("%s", routes[route]) || !require_form(route == MESSAGE ? PLAIN : LARGE))
            continue;
        MPI_Datatype byte = MPI_BYTE;
        MPI_Datatype spread = committed(
            construct(&(Call){MTEST_VECTOR, (MPI_Count[]){PAGES, TAKEN, PAGE}, &byte}, FORMS - 1));
        if (route == MESSAGE)
            check_message(&memory, spread);
        else
            check_unit(&memory, spread, route == PACK ? MPI_COMM_SELF : MPI_COMM_NULL);
        MTEST_CHECK_GUARDS(memory.dense, rule);
        MTEST_CHECK_GUARDS(memory.spread, rule);
        release(spread);
    }
    return MTest_Done();
}
