#include "model.h"

#include "path.h"

#include <strings.h>

static const char *const status_names[STATUS_COUNT] = {
    "pass",  "fail",        "timeout",      "crash",  "skip", "known", "unexpected-pass",
    "flaky", "build-error", "launch-error", "not-run"};

static const char *const rule_names[RULE_COUNT] = {"",
                                                   "TestAllowWarnings",
                                                   "TestStatus",
                                                   "TestErrFatal",
                                                   "TestStatusNoErrors",
                                                   "TestTimeout",
                                                   "TestBench"};

static int index_of(const char *name, const char *const *names, int count)
{
    int i = 0;
    while (i < count && strcasecmp(name, names[i]) != 0)
        i++;
    return i;
}

const char *status_name(Status status)
{
    return status_names[status];
}

bool status_from_name(const char *name, Status *status)
{
    *status = (Status)index_of(name, status_names, STATUS_COUNT);
    return *status < STATUS_COUNT;
}

bool status_is_green(Status status)
{
    return status == STATUS_PASS || status == STATUS_SKIP || status == STATUS_KNOWN ||
           status == STATUS_UNEXPECTED_PASS;
}

bool status_is_misbehaviour(Status status)
{
    return status == STATUS_FAIL || status == STATUS_TIMEOUT || status == STATUS_CRASH;
}

const char *rule_name(Rule rule)
{
    return rule_names[rule];
}

bool rule_from_name(const char *name, Rule *rule)
{
    int index = index_of(name, rule_names, RULE_COUNT);
    *rule = index < RULE_COUNT ? (Rule)index : RULE_DEFAULT;
    return index < RULE_COUNT;
}

static const char *const placement_names[PLACE_COUNT] = {"blocks", "one-node", "per-node"};

const char *placement_name(Placement placement)
{
    return placement_names[placement];
}

bool placement_from_name(const char *name, Placement *placement)
{
    *placement = (Placement)index_of(name, placement_names, PLACE_COUNT);
    return *placement < PLACE_COUNT;
}

bool parse_range(const char *text, Range *range)
{
    char *end;
    long least = strtol(text, &end, 10);
    long long most = same(end, "+") ? MAX_RANKS : least;
    if (least < 1 || least > MAX_RANKS ||
        (*end && !same(end, "+") &&
         (*end != '-' || !parse_whole(end + 1, least, MAX_RANKS, &most))))
        return false;
    *range = (Range){(int)least, (int)most};
    return true;
}

bool in_range(Range range, int value)
{
    return value >= range.least && value <= range.most;
}

bool entry_is_native(const Entry *entry)
{
    return entry->ranks.least > 0;
}

int entry_processes(const Entry *entry)
{
    return entry->np + entry->spawns;
}

char *entry_plain_id(const Entry *entry)
{
    size_t added = entry->setting ? strlen(SETTING_MARK) + strlen(entry->setting) : 0;
    return format("%.*s", (int)(strlen(entry->id) - added), entry->id);
}

char *entry_program(const Entry *entry)
{
    return path_join(entry->folder->name, entry->name);
}

void entry_settle(Entry *entry, Status status, char *reason)
{
    if (entry->reason) {
        free(reason);
        return;
    }
    entry->status = status;
    entry->reason = reason;
}

void entry_free(Entry *entry)
{
    free(entry->name);
    free(entry->id);
    free(entry->setting);
    free(entry->xfail);
    free(entry->lock);
    free(entry->fused);
    free(entry->reason);
    free(entry->build_output);
    list_free(&entry->args);
    list_free(&entry->env);
    list_free(&entry->launcher_args);
    list_free(&entry->gpus);
}

void suite_free(Suite *suite)
{
    for (size_t i = 0; i < suite->count; i++)
        entry_free(&suite->entries[i]);
    for (size_t i = 0; i < suite->folder_count; i++) {
        free(suite->folders[i]->name);
        free(suite->folders[i]->path);
        free(suite->folders[i]);
    }
    for (size_t i = 0; i < suite->prebuild_count; i++) {
        free(suite->prebuilds[i].folder);
        free(suite->prebuilds[i].target);
    }
    free(suite->entries);
    free(suite->folders);
    free(suite->prebuilds);
    list_free(&suite->files);
    *suite = (Suite){0};
}
