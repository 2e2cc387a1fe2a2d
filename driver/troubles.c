#include "troubles.h"

#include "attempt.h"

static const json_t *item_of_case(const json_t *result, const char *key, const char *name)
{
    size_t i;
    json_t *item;
    json_array_foreach (json_object_get(result, key), i, item)
        if (same(get_text(item, "case"), name))
            return item;
    return NULL;
}

/* For records that do not say how each case failed, and for the entry as a whole. */
static const char *outcomes_of(Status status)
{
    return status == STATUS_FAIL      ? "wrong"
           : status == STATUS_CRASH   ? "wrong crash"
           : status == STATUS_TIMEOUT ? "wrong hang"
                                      : "wrong crash hang";
}

static void add_failure(json_t *troubles, const json_t *result, const char *name,
                        const char *outcome)
{
    const json_t *check = item_of_case(result, "checks", name);
    json_t *trouble = json_object();
    set_text(trouble, "outcome", outcome ? outcome : outcomes_of(result_status(result)));
    set_text(trouble, "what", check ? get_text(check, "text") : get_text(result, "reason"));
    set_text(trouble, "rule", get_text(check, "rule"));
    json_object_set_new(troubles, name, trouble);
}

static void add_failures(json_t *troubles, const json_t *result)
{
    size_t i;
    json_t *name, *names = json_object_get(result, "failed_cases");
    json_array_foreach (names, i, name)
        if (json_is_string(name))
            add_failure(
                troubles, result, json_string_value(name),
                json_string_value(json_array_get(json_object_get(result, "failed_outcomes"), i)));
    if (json_array_size(names) == 0)
        add_failure(troubles, result, "", NULL);
}

static void add_known(json_t *troubles, const json_t *known)
{
    json_t *trouble = json_deep_copy(known);
    json_object_set_new(trouble, "known", json_true());
    json_object_set_new(troubles, get_text(known, "case"), trouble);
}

json_t *result_troubles(const json_t *result)
{
    json_t *troubles = json_object(), *item;
    const json_t *aided = json_object_get(result, "with_aids");
    Status status = result_status(result);
    const char *name;
    size_t i;
    if (status_is_misbehaviour(status) || status == STATUS_FLAKY)
        add_failures(troubles, status == STATUS_FLAKY && aided ? aided : result);
    if (status == STATUS_FLAKY)
        json_object_foreach (troubles, name, item)
            json_object_set_new(item, "intermittent", json_true());
    json_array_foreach (json_object_get(result, "known"), i, item)
        add_known(troubles, item);
    /* An xfail= that came true. */
    if (status == STATUS_KNOWN && json_object_size(troubles) == 0) {
        add_failure(troubles, result, "", NULL);
        json_object_set_new(json_object_get(troubles, ""), "known", json_true());
    }
    return troubles;
}

bool result_skipped(const json_t *result, const char *name)
{
    return result_status(result) == STATUS_SKIP ||
           (*name && item_of_case(result, "skipped_cases", name));
}

bool result_clears(const json_t *result, const char *name)
{
    Status status = result_status(result);
    json_t *troubles = result_troubles(result);
    bool ran_to_its_end =
        status_is_green(status) || status == STATUS_FLAKY || (*name && status == STATUS_FAIL);
    bool clears = ran_to_its_end && !result_skipped(result, name) &&
                  !json_object_get(troubles, name) && !json_object_get(troubles, "") &&
                  (*name || json_object_size(troubles) == 0);
    json_decref(troubles);
    return clears;
}
