/* A testlist in any encoding: each line gives an entry that can be run, or an error. */
#include "fuzz.h"

#include "testlist.h"

static void check_line(const char *line, Place place, Problems *problems)
{
    Entry entry;
    int errors = problems->errors;
    testlist_parse(line, place, &entry, problems);
    assert((entry.reason != NULL) == (problems->errors > errors));
    if (entry.reason) {
        assert(!status_is_green(entry.status));
    } else {
        assert(*entry.name && entry.listed_np >= 0 && entry.listed_np <= MAX_RANKS);
        assert(entry.time_limit >= 0 && entry.memory_gb >= 0 && entry.rule < RULE_COUNT);
        assert(entry.ranks.least <= entry.ranks.most);
    }
    entry_free(&entry);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Problems problems = {0};
    TextFile file;
    if (textfile_from_bytes(&file, "testlist", (const char *)data, size, &problems)) {
        for (char *line; (line = textfile_line(&file));)
            if (testlist_prepare(&file, line))
                check_line(line, file.place, &problems);
        textfile_close(&file);
    } else {
        assert(problems.errors > 0);
    }
    text_free(&problems.messages);
    return 0;
}
