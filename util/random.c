/* SplitMix64, so that a seed gives the same cases on every machine. */
#include "internal.h"

uint64_t MTest_Seed(void)
{
    const char *text = getenv("MPITEST_SEED");
    char *end;
    if (!text || !*text)
        return 1;
    uint64_t seed = strtoull(text, &end, 10);
    if (*end) {
        mtest_print("MPITEST_SEED=%s is not a whole number", text);
        mtest_abort();
    }
    return seed;
}

uint64_t MTest_RandomBits(MTestRandom *random)
{
    uint64_t bits = random->state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31);
}

MTestRandom MTest_Random(uint64_t stream)
{
    MTestRandom random = {MTest_Seed()};
    random.state = MTest_RandomBits(&random) + stream;
    random.state = MTest_RandomBits(&random);
    return random;
}

int MTest_RandomInt(MTestRandom *random, int least, int most)
{
    uint64_t choices = (uint64_t)((int64_t)most - least) + 1;
    return (int)(least + (int64_t)(MTest_RandomBits(random) % choices));
}
