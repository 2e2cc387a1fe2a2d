/* Does the library conform? The one answer that the page, Markdown and the console give. */
#include "report.h"

char *report_totals(const Record *record)
{
    Text text = {0};
    text_printf(&text, "%zu %s", record->count, record->count == 1 ? "entry" : "entries");
    for (Status status = 0; status < STATUS_COUNT; status++)
        if (record->totals[status])
            text_printf(&text, ", %zu %s", record->totals[status], status_name(status));
    return text_take(&text);
}

static size_t count_passes(const Record *record)
{
    return record->totals[STATUS_PASS] + record->totals[STATUS_UNEXPECTED_PASS];
}

/* What was flaky, did not build or did not run proves nothing either way. */
Conformance report_conformance(const Record *record)
{
    size_t passes = count_passes(record), violations = record->with_known;
    for (Status status = 0; status < STATUS_COUNT; status++)
        violations += status_is_misbehaviour(status) ? record->totals[status] : 0;
    if (violations > 0)
        return VIOLATES;
    return passes > 0 && passes + record->totals[STATUS_SKIP] == record->count ? CONFORMS
                                                                               : UNDECIDED;
}

static char *standard_applied(const Record *record)
{
    const json_t *library = json_object_get(record->header, "library");
    int edition;
    if (parse_edition(get_text(library, "held_to"), &edition) ||
        parse_edition(get_text(library, "standard"), &edition))
        return format("MPI %d.%d", edition / 100, edition % 100);
    return copy_string("the MPI standard");
}

static const char *why_undecided(const Record *record)
{
    if (record->totals[STATUS_SKIP] == record->count)
        return "nothing was tested";
    return record->totals[STATUS_FLAKY] ? "some tests fail now and then"
                                        : "some tests were not judged";
}

char *report_verdict(const Record *record)
{
    Conformance conformance = report_conformance(record);
    char *standard = standard_applied(record);
    char *verdict = conformance == VIOLATES   ? format("does not conform to %s", standard)
                    : conformance == CONFORMS ? format("conforms to %s as far as tested", standard)
                                              : format("has no verdict: %s", why_undecided(record));
    free(standard);
    return verdict;
}
