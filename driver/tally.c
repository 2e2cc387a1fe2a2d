#include "tally.h"

#include "attempt.h"

static int badness(Status status)
{
    if (!status_is_green(status))
        return 3;
    return status == STATUS_UNEXPECTED_PASS ? 2 : status == STATUS_KNOWN;
}

void tally_add(Tally *tally, const Options *options, json_t *result)
{
    Status status = result_status(result);
    tally->runs++;
    tally->failed_runs +=
        !status_is_green(status) || (status == STATUS_KNOWN && options->fail_on_known);
    if (tally->worst && badness(status) <= badness(result_status(tally->worst))) {
        json_decref(result);
        return;
    }
    json_decref(tally->worst);
    tally->worst = result;
}

bool tally_wants_more(const Tally *tally, const Options *options)
{
    Status worst = result_status(tally->worst);
    if (worst == STATUS_SKIP)
        return false;
    if (tally->failed_runs == tally->runs && tally->runs <= options->retries &&
        !status_is_green(worst))
        return true;
    if (options->until_fail && (tally->failed_runs > 0 || !options->repeat))
        return tally->failed_runs == 0;
    return tally->runs < options->repeat;
}

json_t *tally_result(Tally *tally, const Options *options)
{
    json_t *result = tally->worst;
    Status status = result_status(result);
    if (result && (tally->runs > 1 || options->until_fail)) {
        set_whole(result, "runs", tally->runs);
        set_whole(result, "failed_runs", tally->failed_runs);
        if (tally->failed_runs > 0)
            result_set(result,
                       tally->failed_runs < tally->runs && !status_is_green(status) ? STATUS_FLAKY
                                                                                    : status,
                       format("failed %lld of %lld runs (%.3g%%): %s", tally->failed_runs,
                              tally->runs, 100 * (double)tally->failed_runs / (double)tally->runs,
                              get_text(result, "reason")));
    }
    *tally = (Tally){0};
    return result;
}
