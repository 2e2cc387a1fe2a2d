/* An overlay: its expressions compile in bounded time, and no entry is marked without a reason. */
#include "fuzz.h"

#include "overlay.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const configuration[OVERLAY_CONDITIONS] = {"nightly", "gnu", NULL, "ch4"};
    Problems problems = {0};
    Overlay overlay = {0};
    Entry entry = {0};
    TextFile file;
    if (textfile_from_bytes(&file, "xfail.conf", (const char *)data, size, &problems)) {
        overlay_read(&overlay, &file, configuration);
        textfile_close(&file);
    }
    overlay_apply(&overlay, "rma/testlist", "/top/rma/testlist", "fence 4 arg=-n=10", &entry);
    overlay_warn_unused(&overlay, &problems);
    assert(!entry.xfail || *entry.xfail);
    assert(!entry.reason || entry.status == STATUS_SKIP);
    entry_free(&entry);
    overlay_free(&overlay);
    text_free(&problems.messages);
    return 0;
}
