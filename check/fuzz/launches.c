/* The launches of one attempt, with form feeds between them. The first byte of each says how it
 * ended, and the rest is its output with the events in it. */
#include "fuzz.h"

#include "attempt.h"

static const Ending endings[] = {{0},
                                 {.exit_status = 1},
                                 {.signal = 11},
                                 {.timed_out = true},
                                 {.exit_status = 127},
                                 {.exit_status = 134},
                                 {.start_error = 2},
                                 {.leftovers = 1}};

static char *programs[] = {"*", NULL}, *known[] = {"known*", "MPI_Finalize", NULL};
static char *crashes[] = {"*signal*", NULL};
static Defect defect = {.place = {"toy.conf", 1},
                        .tests = {programs, 1},
                        .cases = {known, 2},
                        .outcomes = OUTCOME_WRONG | OUTCOME_CRASH,
                        .ranks = {1, MAX_RANKS},
                        .what = "It is wrong."};
static const Library library = {.signs.crash = {crashes, 1}, .defects = &defect, .defect_count = 1};

static json_t *run(const char *bytes, const char *end, size_t read_size)
{
    Folder folder = {"rma", "/top/rma", 0};
    Entry entry = {.folder = &folder, .name = "fence", .id = "rma/fence 2", .np = 2};
    Attempt attempt;
    bool more = true, must_fail = false;
    attempt_init(&attempt, &entry, &library);
    while (more && bytes < end) {
        const Ending *ending = &endings[(unsigned char)*bytes++ % COUNT(endings)];
        const char *stop = memchr(bytes, '\f', (size_t)(end - bytes));
        Output output = {.signs = &library.signs, .cases = &attempt.cases};
        int first_case = attempt.first_case;
        for (size_t left = (size_t)((stop ? stop : end) - bytes), size; left > 0; left -= size) {
            size = left < read_size ? left : read_size;
            output_feed(&output, bytes, size);
            bytes += size;
        }
        bytes += stop != NULL;
        output_finish(&output);
        must_fail |= output.found_errors || ending->timed_out || ending->start_error;
        more = attempt_absorb(&attempt, ending, &output, NULL);
        assert(!more || attempt.first_case > first_case);
        output_free(&output);
    }
    for (size_t i = 0; i < attempt.cases.count; i++)
        must_fail |= attempt.cases.items[i]->checks_kept > 0 &&
                     !list_matches(&defect.cases, attempt.cases.items[i]->name);
    json_t *result = attempt_result(&attempt);
    assert(!must_fail || !status_is_green(result_status(result)));
    attempt_free(&attempt);
    return result;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *bytes = (const char *)data;
    if (size == 0)
        return 0;
    json_t *at_once = run(bytes, bytes + size, size), *in_pieces = run(bytes, bytes + size, 7);
    assert(json_equal(at_once, in_pieces));
    json_decref(at_once);
    json_decref(in_pieces);
    return 0;
}
