#include "shard.h"

#include "conclude.h"

#include <inttypes.h>

typedef struct {
    size_t position;
    long long weight; /* whole numbers, which add up alike on every machine */
} Load;

static int heaviest_first(const void *left, const void *right)
{
    const Load *a = left, *b = right;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    return a->position < b->position ? -1 : 1;
}

/* Milliseconds times ranks. An entry without a recorded time counts as the mean of the others. */
static void weigh(const Setup *setup, const Record *times, Load *loads)
{
    long long total = 0, timed = 0;
    for (size_t i = 0; i < setup->count; i++) {
        json_t *result = record_find(times, setup->selected[i]->id);
        double seconds = get_real(result, "seconds");
        bool known = seconds > 0 && seconds < MAX_SECONDS;
        loads[i] = (Load){i, known ? (long long)(seconds * 1000) + 1 : 0};
        total += loads[i].weight;
        timed += known;
        json_decref(result);
    }
    for (size_t i = 0; i < setup->count; i++) {
        if (!loads[i].weight)
            loads[i].weight = timed ? total / timed : 1;
        loads[i].weight *= setup->selected[i]->np;
    }
}

int *shards_deal(const Setup *setup, int count)
{
    Record times = {0};
    if (setup->options.times && !open_record(&times, setup->options.times))
        return NULL;
    Load *loads = zeroed(setup->count, sizeof *loads);
    long long *totals = zeroed((size_t)count, sizeof *totals);
    int *dealt = zeroed(setup->count, sizeof *dealt);
    weigh(setup, &times, loads);
    qsort(loads, setup->count, sizeof *loads, heaviest_first);
    for (size_t i = 0; i < setup->count; i++) {
        int lightest = 0;
        for (int shard = 1; shard < count; shard++)
            if (totals[shard] < totals[lightest])
                lightest = shard;
        totals[lightest] += loads[i].weight;
        dealt[loads[i].position] = lightest + 1;
    }
    record_close(&times);
    free(totals);
    free(loads);
    return dealt;
}

/* FNV-1a over the ids and counts of the whole run. */
static char *digest(const Setup *setup)
{
    uint64_t hash = UINT64_C(14695981039346656037);
    for (size_t i = 0; i < setup->count; i++) {
        char *line = format("%s\t%d\n", setup->selected[i]->id, setup->selected[i]->np);
        for (const char *c = line; *c; c++)
            hash = (hash ^ (unsigned char)*c) * UINT64_C(1099511628211);
        free(line);
    }
    return format("%016" PRIx64, hash);
}

json_t *shard_describe(const Setup *setup, const int *dealt, int number, int count)
{
    json_t *shard = json_object(), *positions = json_array();
    char *whole = digest(setup);
    for (size_t i = 0; i < setup->count; i++)
        if (dealt[i] == number)
            json_array_append_new(positions, json_integer((json_int_t)i));
    set_whole(shard, "number", number);
    set_whole(shard, "count", count);
    set_whole(shard, "total", (long long)setup->count);
    set_text(shard, "digest", whole);
    json_object_set_new(shard, "positions", positions);
    free(whole);
    return shard;
}

bool shard_select(Setup *setup)
{
    const char *given = setup->options.shard;
    long long number = 0, count = 0;
    size_t kept = 0;
    if (!given)
        return true;
    char *first = format("%.*s", (int)strcspn(given, "/"), given);
    bool valid = strchr(given, '/') && parse_whole(strchr(given, '/') + 1, 1, MAX_RANKS, &count) &&
                 parse_whole(first, 1, count, &number);
    free(first);
    if (!valid)
        return complain("--shard %s: expected K/N, with K from 1 to N", given);
    int *dealt = shards_deal(setup, (int)count);
    if (!dealt)
        return false;
    setup->shard = shard_describe(setup, dealt, (int)number, (int)count);
    for (size_t i = 0; i < setup->count; i++)
        if (dealt[i] == number)
            setup->selected[kept++] = setup->selected[i];
    setup->count = kept;
    free(dealt);
    return true;
}
