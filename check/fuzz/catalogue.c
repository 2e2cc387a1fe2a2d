/* A file of libraries/: what passes the check describes each defect in full. */
#include "fuzz.h"

#include "library.h"

static void check_library(Library *library, bool checked)
{
    Folder folder = {"rma", "/top/rma", 0};
    Entry entry = {.folder = &folder, .name = "fence", .np = 4};
    assert(library->ranks_per_core >= 1 && (library->name || library->defect_count == 0));
    for (size_t i = 0; i < library->defect_count; i++) {
        const Defect *defect = &library->defects[i];
        assert(!defect_applies(defect, &entry) || defect->tests.count > 0);
        assert(!checked || (defect->outcomes && defect->ranks.least > 0 && *defect->rule &&
                            *defect->what && *defect->passes));
    }
    library_free(library);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Problems problems = {0};
    Catalogue catalogue = {0};
    Library library;
    TextFile file;
    if (textfile_from_bytes(&file, "toy.conf", (const char *)data, size, &problems)) {
        conf_read(&catalogue.conf, &file);
        textfile_close(&file);
    }
    catalogue_check(&catalogue, &problems);
    library_from_probe(&catalogue, "Toy v1.2, built today", &library);
    check_library(&library, problems.errors == 0);
    library_from_launcher(&catalogue, "toyrun 1.2\n", &library);
    check_library(&library, problems.errors == 0);
    catalogue_free(&catalogue);
    text_free(&problems.messages);
    return 0;
}
