/* Cases that meet the defects of broken.c in several ways. */
#include "sizing.h"

#define UNIT 1

typedef int Item;

static const char rule[] = "MPI-5.0 1.1: another rule";

static Item make(int count)
{
    MTEST_CHECK(count > 0, rule);
    return count * UNIT;
}

static void only_for_fine(void)
{
    check_size(make(4));
}

static void run(const void *steps, size_t count, void *context)
{
    (void)context;
    for (size_t i = 0; i < count; i++)
        check_size(((const Item *)steps)[i]);
}

static void describe(const void *step, char *text, size_t size, void *context)
{
    (void)context;
    snprintf(text, size, "a type of %d bytes", *(const Item *)step);
}

static void generate(Item odd_one)
{
    Item harmless[] = {31, 32}, steps[] = {21, 22, odd_one, 23};
    if (MTest_RunProgram(&(MTestProgram){harmless, 2, sizeof(Item), run, describe, NULL}))
        MTest_RunProgram(&(MTestProgram){steps, 4, sizeof(Item), run, describe, NULL});
}

int main(int argc, char **argv)
{
    int earlier = 0;
    MTest_Init(&argc, &argv);
    if (MTest_Case("fine"))
        only_for_fine();
    if (MTest_Case("wrong */ \"%s\"", argv[1]))
        check_size(make(7));
    if (MTest_Case("prepares"))
        earlier = 3;
    if (MTest_Case("depends"))
        check_size(4 + earlier);
    if (MTest_Case("seeded"))
        check_size(MTest_Seed() == 42 ? 7 : 4);
    if (MTest_Case("generated"))
        generate(7);
    if (MTest_Case("crash"))
        check_size(13);
    if (MTest_Case("generated crash"))
        generate(13);
    return MTest_Done();
}
