#include "support.h"

/* Owners read one long pattern from different places. */
enum { PLACES = 251, MOST_IN_BATCH = 64, BATCH_BYTES = 2 << 20 };

const unsigned char *bytes_of(int owner, size_t size)
{
    static unsigned char *pattern;
    static size_t made;
    if (made < size + PLACES) {
        free(pattern);
        made = size + PLACES;
        pattern = MTest_Zeroed(made, 1);
        MTest_Fill(pattern, made, 0, 0);
    }
    return pattern + owner % PLACES;
}

const float *numbers_of(int owner, size_t count)
{
    static float *pattern;
    static size_t made;
    if (made < count + PLACES) {
        free(pattern);
        made = count + PLACES;
        pattern = MTest_Zeroed(made, sizeof *pattern);
        for (size_t i = 0; i < made; i++)
            pattern[i] = (float)(1 + MTest_PatternByte(0, 0, i) % LARGEST_NUMBER);
    }
    return pattern + owner % PLACES;
}

int batch_of(int size)
{
    if (size <= BATCH_BYTES / MOST_IN_BATCH)
        return MOST_IN_BATCH;
    return size < BATCH_BYTES / 2 ? BATCH_BYTES / size : 2;
}

void compute_for(double seconds)
{
    double end = MTest_SystemClock() + seconds;
    while (MTest_SystemClock() < end)
        continue;
}
