/* Rules in the format of xfail.conf. */
#include "unit.h"

#include "overlay.h"

/* What the rules make of a line of rma/testlist. */
static char *describe_marks(const char *rules, const char *line)
{
    static const char *const configuration[OVERLAY_CONDITIONS] = {"nightly", "gnu", NULL, "ch4"};
    Problems problems = {0};
    Overlay overlay = {0};
    Text got = {0};
    TextFile file;
    Entry entry = entry_from(line);
    assert_true(textfile_from_bytes(&file, "x.conf", rules, strlen(rules), &problems));
    overlay_read(&overlay, &file, configuration);
    overlay_apply(&overlay, "rma/testlist", "/top/rma/testlist", line, &entry);
    overlay_warn_unused(&overlay, &problems);
    put_if(&got, entry.xfail, "xfail<%s>", entry.xfail);
    put_if(&got, entry.reason, "%s<%s>", status_name(entry.status), entry.reason);
    put_problems(&got, &problems);
    textfile_close(&file);
    overlay_free(&overlay);
    entry_free(&entry);
    return text_take(&got);
}

TEST(overlay_rules)
{
    static const char *const rows[][2] = {
        {"* * * * * /^fence 4/ xfail=t test/mpi/rma/testlist # why", "xfail<t>"},
        {"* * * * * /fence/ skip='too slow' ./rma/testlist", "skip<too slow (x.conf:1)>"},
        {"* * * * * /f/ xfail=a rma/testlist\n* * * * * /f/ xfail=b rma/testlist", "xfail<a>"},
        {"* * * * * /f/ xfail=t top/rma/testlist", "xfail<t>"},
        {"* * * * * /f/ xfail=t op/rma/testlist", "warning@1"},
        {"* * * * * /f/ xfail=t testlist", "warning@1"},
        {"* * * * * /f/ xfail=t rma/testlist.dtp", "warning@1"},
        {"night intel|gnu - ch[34] * /f/ xfail=t rma/testlist", "xfail<t>"},
        {"ightly * * * * /f/ xfail=t rma/testlist", ""},
        {"* * * * slow /f/ xfail=t rma/testlist", ""},
        {"( * * * * /f/ xfail=t rma/testlist", "error@1"},
        {"* * * * /f/ xfail=t rma/testlist", "error@1"},
        {"* * * * * /f/ xfail= rma/testlist", "error@1"},
        {"* * * * * /f/ xfail=t", "error@1"},
        {"* * * * * /f/ xfail=t rma/testlist attr/testlist", "error@1"},
    };
    for (size_t i = 0; i < COUNT(rows); i++)
        expect(rows[i][0], describe_marks(rows[i][0], "fence 4"), rows[i][1]);
}

TEST(overlay_expressions_mean_what_they_do_in_python)
{
    static const char found[] = "xfail<t>", missed[] = "warning@1", refused[] = "error@1";
    static const char *const rows[][2] = {
        {"^fence\\s\\d+ \\w+=\\S", found},
        {"fence\\b.*?(?:10|20){1,2}$", found},
        {"a/b", found},
        {"a\\/b\\[\\^", found},
        {"[\\]x]=[\\d\\-]+", found},
        {"b.[\\^x]", found},
        {"fence[\\^x]", missed},
        {"^ence", missed},
        {"fen\\b", missed},
        {"fence\\.4", missed},
        {"fence \\D", missed},
        {"(?!x)", refused},
        {"(f)\\1", refused},
        {"[f", refused},
        {"(f", refused},
        {"f**", refused},
        {"((f{99}){99}){99}", refused},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        char *rule = format("* * * * * /%s/ xfail=t rma/testlist", rows[i][0]);
        expect(rule, describe_marks(rule, "fence 4 arg=a/b[^]=-10"), rows[i][1]);
        free(rule);
    }
}

const struct CMUnitTest overlay_tests[] = {
    cmocka_unit_test(overlay_rules),
    cmocka_unit_test(overlay_expressions_mean_what_they_do_in_python),
    {0}};
