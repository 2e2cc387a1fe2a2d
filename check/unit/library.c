/* The files of libraries/: their syntax, their checks, and what holds for which library. */
#include "unit.h"

/* Five lines, which lack only the versions and the outcome. */
#define DEFECT "[defect]\ntest = rma/f*\nrule = r\nwhat = w\npasses = p\n"

TEST(conf_keeps_values_whole)
{
    Problems problems = {0};
    Catalogue catalogue = {0};
    Text got = {0};
    List values = {0};
    catalogue_add(&catalogue, "x.conf", "a = 0\n[ One ]\nKey = A=b # c\nword\nkey=\n[two]\n",
                  &problems);
    assert_int_equal(catalogue.conf.count, 2);
    const Section *section = catalogue.conf.sections;
    section_values(section, "key", &values);
    put_each(&got, section->name, &values);
    put_problems(&got, &problems);
    expect("x.conf", text_take(&got), "one<A=b # c> one<> error@1 error@4");
    assert_string_equal(section_value(section, "key", "none"), "");
    assert_string_equal(section_value(section + 1, "key", "none"), "none");
    list_free(&values);
    catalogue_free(&catalogue);
}

TEST(library_files_are_checked)
{
    static const char *const rows[][2] = {
        {DEFECT "versions = 1\noutcome = Wrong, hang\ncase = a\ncase = b #2\ntest = c", ""},
        {DEFECT "outcome = wrong", "error@1"},
        {DEFECT "versions = 1\noutcome = wrong abort", "error@7"},
        {DEFECT "versions = 1\noutcome = wrong\nranks = 2 to 4", "error@8"},
        {DEFECT "versions = 1\noutcome = wrong\nintermittent = true", "error@8"},
        /* Each of these would widen the defect. */
        {DEFECT "versions = 1\noutcome = wrong\ncases = a", "error@8"},
        {DEFECT "versions = 1\noutcome = wrong\ncase =", "error@8"},
        {DEFECT "versions = 1\noutcome = wrong\ncase = a|*", "error@8"},
        {DEFECT "versions = 1 # mended in 2\noutcome = wrong", "error@6"},
        {DEFECT "versions = 1\noutcome = wrong\n# [defect]\nversions = 2\ntest = b", "error@9"},
        {"[launch]\nenv = A\nranks-per-core = 0\narg = a\narg = b", "error@2 error@3"},
        {DEFECT "versions = 1\noutcome = wrong\nabi = new", "error@8"},
        {"[defects]", "error@1"},
        {"[launch]\n[library]", "error@2 error@2"},
        {"[launch]\nharmless = hello\t#why\nharmless = a [#] b", "error@2"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        Problems problems = {0};
        Catalogue catalogue = {0};
        Text got = {0};
        catalogue_add(&catalogue, "toy.conf", rows[i][0], &problems);
        catalogue_check(&catalogue, &problems);
        put_problems(&got, &problems);
        expect(rows[i][0], text_take(&got), rows[i][1]);
        catalogue_free(&catalogue);
    }
}

static char *describe_library(Library *library)
{
    Text got = {0};
    put_if(&got, library->name, "%s %s", library->name, library->version);
    put_each(&got, "arg", &library->args);
    put_each(&got, "harmless", &library->signs.harmless);
    put_each(&got, "crash", &library->signs.crash);
    put_if(&got, library->defect_count, "%zu defect", library->defect_count);
    library_free(library);
    return text_take(&got);
}

TEST(library_is_chosen_by_name_and_version)
{
    static const struct {
        void (*identify)(const Catalogue *, const char *, Library *);
        const char *text, *wanted;
    } rows[] = {
        {library_from_probe, "Toy v1.2, today", "Toy 1.2 arg<-a> crash<boom> 1 defect"},
        {library_from_probe, "Toy v1.20", "Toy 1.20 arg<-a> crash<boom>"},
        {library_from_probe, "Toy v\t2.0\r\n", "Toy 2.0 arg<-a> harmless<hello> crash<boom>"},
        {library_from_probe, "Toyota: 1.2", "Toyota 1.2"},
        {library_from_probe, "Other 1.2", "crash<boom>"},
        {library_from_launcher, "toyrun\nVersion: 1.3", "Toy 1.3 arg<-a> crash<boom> 1 defect"},
        {library_from_launcher, "otherrun\nVersion: 1.3", "crash<boom>"},
    };
    Problems problems = {0};
    Catalogue catalogue = {0};
    write_text("toy.conf", "[library]\nname = Toy\nversion-after = Toy v\nlauncher = toyrun\n"
                           "launcher-version-after = Version:\n[launch]\narg = -a\ncrash = boom\n"
                           "[launch]\nversions = 2.*\nharmless = hello\n");
    write_text("toy.site.conf", DEFECT "versions = 1.2, 1.3\noutcome = wrong");
    write_text("toyota.conf", "[library]\nname = Toyota\nversion-after = Toyota:");
    write_text("toy.conf~", "an editor's copy");
    catalogue_load(&catalogue, ".", &problems);
    assert_string_equal(text_string(&problems.messages), "");
    for (size_t i = 0; i < COUNT(rows); i++) {
        Library library;
        rows[i].identify(&catalogue, rows[i].text, &library);
        expect(rows[i].text, describe_library(&library), rows[i].wanted);
    }
    catalogue_free(&catalogue);
}

TEST(library_keeps_the_defects_of_one_abi)
{
    Problems problems = {0};
    Catalogue catalogue = {0};
    catalogue_add(&catalogue, "toy.conf",
                  "[library]\nname = Toy\nversion-after = v\n" DEFECT
                  "versions = 1\noutcome = wrong\nabi = native\n" DEFECT
                  "versions = 1\noutcome = crash\nabi = standard\n" DEFECT
                  "versions = 1\noutcome = hang",
                  &problems);
    for (int standard = 0; standard < 2; standard++) {
        Library library;
        library_from_probe(&catalogue, "v1", &library);
        library_choose_abi(&library, standard);
        assert_int_equal(library.defect_count, 2);
        assert_int_equal(library.defects[0].outcomes, standard ? OUTCOME_CRASH : OUTCOME_WRONG);
        assert_int_equal(library.defects[1].outcomes, OUTCOME_HANG);
        library_free(&library);
    }
    catalogue_free(&catalogue);
}

TEST(library_defect_applies_by_program_and_count)
{
    static const struct {
        Folder folder;
        const char *line, *wanted;
    } rows[] = {
        {{"rma", "/top/rma", 0}, "fence 2", "1"},   {{"rma", "/top/rma", 0}, "fence 4", "1"},
        {{"rma", "/top/rma", 0}, "fence 1", "0"},   {{"rma", "/top/rma", 0}, "fence 5", "0"},
        {{"rma", "/top/rma", 0}, "lock 2", "0"},    {{".", "/top/rma", 0}, "fence 2", "1"},
        {{"perf", "/top/perf", 0}, "fence 2", "0"},
    };
    char *glob = "rma/f*";
    Defect defect = {.tests = {&glob, 1}, .ranks = {2, 4}, .nodes = {1, 1}};
    for (size_t i = 0; i < COUNT(rows); i++) {
        Folder folder = rows[i].folder;
        Entry entry = entry_from(rows[i].line);
        entry.folder = &folder;
        expect(rows[i].line, format("%d", defect_applies(&defect, &entry)), rows[i].wanted);
        entry_free(&entry);
    }
}

const struct CMUnitTest library_tests[] = {
    cmocka_unit_test(conf_keeps_values_whole),
    cmocka_unit_test(library_files_are_checked),
    cmocka_unit_test(library_is_chosen_by_name_and_version),
    cmocka_unit_test(library_keeps_the_defects_of_one_abi),
    cmocka_unit_test(library_defect_applies_by_program_and_count),
    {0}};
