/* Testlists, from their bytes to their entries. */
#include "unit.h"

#include "testlist.h"

static void put_entry(Text *got, const Entry *entry)
{
    put_if(got, true, "<%s> %d", entry->name, entry->listed_np);
    put_each(got, "arg", &entry->args);
    put_each(got, "env", &entry->env);
    put_each(got, "flag", &entry->launcher_args);
    put_each(got, "gpu", &entry->gpus);
    put_if(got, entry->time_limit, "%ds", entry->time_limit);
    put_if(got, entry->rule, "%s", rule_name(entry->rule));
    put_if(got, entry->xfail, "xfail<%s>", entry->xfail);
    put_if(got, entry->lock, "lock<%s>", entry->lock);
    put_if(got, entry->memory_gb > 0, "%gGB", entry->memory_gb);
    put_if(got, entry->least_edition, "MPI%d", entry->least_edition);
    put_if(got, entry->beyond_standard, "beyond");
    put_if(got, entry_is_native(entry), "%d..%d", entry->ranks.least, entry->ranks.most);
    put_if(got, entry->exit_status, "exit%d", entry->exit_status);
    put_if(got, entry->alone, "alone");
    put_if(got, entry->seeded, "seeded");
}

static char *describe_list(const char *bytes, size_t size)
{
    Problems problems = {0};
    Text got = {0};
    TextFile file;
    assert_true(textfile_from_bytes(&file, "testlist", bytes, size, &problems));
    for (char *line; (line = textfile_line(&file));) {
        Entry entry;
        if (!testlist_prepare(&file, line))
            continue;
        testlist_parse(line, file.place, &entry, &problems);
        if (entry.reason)
            put_if(&got, true, "%s", status_name(entry.status));
        else
            put_entry(&got, &entry);
        entry_free(&entry);
    }
    textfile_close(&file);
    put_problems(&got, &problems);
    return text_take(&got);
}

static const char *const lines[][2] = {
    {"a", "<a> 0"},
    {"sub/a\t4  # why", "<sub/a> 4"},
    {"a arg=1", "<a> 0 arg<1>"},
    {"a 2 arg=-n=5 arg=\"b c\" arg= env=A=1=2 mpiexecarg=-l",
     "<a> 2 arg<-n=5> arg<b c> arg<> env<A=1=2> flag<-l>"},
    {"a 2 timeLimit=5 timeLimit=600 resultTest=TestErrFatal", "<a> 2 600s TestErrFatal"},
    {"a 2 xfail=issue1 lock=gpu mem=1.5 mpiversion=3.1 strict=FALSE",
     "<a> 2 xfail<issue1> lock<gpu> 1.5GB MPI301 beyond"},
    {"a 2 hasgpu=cuda,hip hasgpu=ze init=InitQuickTimeout mpix=true strict=true",
     "<a> 2 gpu<cuda> gpu<hip> gpu<ze> 10s"},
    {"a 3 ranks:2-8 status:7 alone seeded", "<a> 3 2..8 exit7 alone seeded"},
    {"a ranks:2+", "<a> 0 2..1000000"},
    {"a 2 ranks:2", "<a> 2 2..2"},
    {"a 2 arg=me@host@", "<a> 2 arg<me@host@>"},
    {"a 2 timelimit=5", "<a> 2 5s warning@1"},
    {"a 2 colour=red word", "<a> 2 warning@1 warning@1"},
    {"a 2 xfail=", "<a> 2 warning@1"},
    {"a 2 arg=x#y", "<a> 2 arg<x> warning@1"},
    {"@largetest@a 2", "error@1"},
};

TEST(testlist_reads_every_key)
{
    for (size_t i = 0; i < COUNT(lines); i++)
        expect(lines[i][0], describe_list(lines[i][0], strlen(lines[i][0])), lines[i][1]);
}

TEST(testlist_bad_value_costs_one_entry)
{
    static const char *const rests[] = {"0",
                                        "-1",
                                        "2x",
                                        "2.0",
                                        "1000001",
                                        "99999999999999999999",
                                        "2 arg='x",
                                        "2 arg=\u201Cx\u201D",
                                        "2 env=A",
                                        "2 env==1",
                                        "2 timeLimit=0",
                                        "2 timeLimit=5m",
                                        "2 resultTest=TestStats",
                                        "2 init=x",
                                        "2 mpiversion=three",
                                        "2 mem=1,5",
                                        "2 mem=nan",
                                        "2 mem=-1",
                                        "2 lock=../x",
                                        "2 ranks:0+",
                                        "2 ranks:3-2",
                                        "2 ranks:3+",
                                        "9 ranks:2-8",
                                        "2 status:0",
                                        "2 status:256"};
    for (size_t i = 0; i < COUNT(rests); i++) {
        char *list = format("a %s\nb 2", rests[i]);
        expect(list, describe_list(list, strlen(list)), "not-run <b> 2 error@1");
        free(list);
    }
}

typedef enum { UTF8, UTF8_MARKED, UTF16_LE, UTF16_BE, ENCODING_COUNT } Encoding;

/* For codes below 0x100, and the byte-order mark. */
static void put_code(Text *bytes, Encoding encoding, unsigned code)
{
    char pair[] = {(char)(code >> 8), (char)code, (char)(code >> 8)};
    if (encoding == UTF16_LE || encoding == UTF16_BE)
        text_add(bytes, pair + (encoding == UTF16_LE), 2);
    else if (code < 0x80)
        text_add(bytes, pair + 1, 1);
    else
        text_put(bytes, code == 0xA0 ? "\u00A0" : "\uFEFF");
}

TEST(testlist_reads_the_same_however_it_was_saved)
{
    static const char *const line_ends[] = {"\n", "\r\n", "\r"};
    for (int round = 0; round < 500; round++) {
        Text plain = {0}, saved = {0};
        Encoding encoding = (Encoding)random_below(ENCODING_COUNT);
        size_t size = round % 50 == 0 ? 5000 : 100;
        while (plain.size < size)
            text_printf(&plain, "%s\n", lines[random_below(COUNT(lines))][0]);
        if (encoding != UTF8)
            put_code(&saved, encoding, 0xFEFF);
        for (size_t i = 0, end = plain.size - random_below(2); i < end; i++) {
            if (plain.data[i] == '\n')
                for (const char *c = line_ends[random_below(COUNT(line_ends))]; *c; c++)
                    put_code(&saved, encoding, (unsigned)*c);
            else
                put_code(&saved, encoding,
                         plain.data[i] == ' ' && random_below(2) ? 0xA0 : (unsigned)plain.data[i]);
        }
        char *wanted = describe_list(plain.data, plain.size);
        expect(plain.data, describe_list(saved.data, saved.size), wanted);
        free(wanted);
        text_free(&plain);
        text_free(&saved);
    }
}

const struct CMUnitTest testlist_tests[] = {
    cmocka_unit_test(testlist_reads_every_key),
    cmocka_unit_test(testlist_bad_value_costs_one_entry),
    cmocka_unit_test(testlist_reads_the_same_however_it_was_saved),
    {0}};
