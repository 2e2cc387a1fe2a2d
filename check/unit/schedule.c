/* Which entries run, with what command, and beside which others. */
#include "unit.h"

#include "launch.h"
#include "machine.h"
#include "plan.h"
#include "select.h"

TEST(select_patterns)
{
    static const struct {
        const char *pattern;
        bool selects;
    } rows[] = {
        {".", true},       {"rma", true},         {"./rma/", true},       {"r*", true},
        {"fence", true},   {"*enc?", true},       {"rma/fence", true},    {"rma/f*", true},
        {"*/fence", true}, {"rma/fence 4", true}, {"rma/f* 4", true},     {"rm", false},
        {"fen", false},    {"attr/*", false},     {"rma/fence 2", false}, {"rma/fences", false},
    };
    Entry entry = entry_from("fence 4");
    for (size_t i = 0; i < COUNT(rows); i++)
        expect(rows[i].pattern, format("%d", pattern_selects(rows[i].pattern, &entry)),
               rows[i].selects ? "1" : "0");
    entry_free(&entry);
}

TEST(select_counts_and_skips)
{
    static const struct {
        Options options;
        const char *lines, *wanted;
    } rows[] = {
        {{.np = 0}, "a;b 4;c ranks:3+;d 4 ranks:1+", "a2 b4 c3 d4"},
        {{.np = 7}, "a;b 4;c 4 ranks:1+;d 4 ranks:2-6", "a7 b4 own c7 d4 own"},
        {{.np = 1}, "a 4 ranks:2+;b ranks:3+", "a4 own b3 own"},
        {{.np = 0}, "a 2 ranks:1+;a 2 ranks:1+", "a2 a2"},
        {{.np = 3}, "a 2 ranks:1+;a 4 ranks:1+;a 4 ranks:1+ arg=x;b 2;b 2", "a3 a3 b2 own b2 own"},
        /* A line that is skipped, or judged otherwise, does not stand in for another. */
        {{.np = 3}, "a 8 ranks:1+ xfail=t;a 2 ranks:1+", "a3 skip a3"},
        {{.np = 3}, "a 8 ranks:1+ mem=9;a 2 ranks:1+", "a3 skip a3"},
        {{.np = 3}, "a 2 ranks:1+ resultTest=TestStatus;a 2 ranks:1+", "a3 a3"},
        {{.max_np = 3}, "a 2;b 4;c 4 ranks:3+;d 4 ranks:4+", "a2 b3 of4 c3 of4 d4 skip"},
        {{.only_id = "rma/a 4"}, "a 2;a 4", "a4"},
        {{.np = 0}, "a xfail=t;b strict=false;c hasgpu=any;d mem=8", "a2 skip b2 c2 skip d2"},
        {{.run_xfail = true, .strict = true}, "a xfail=t;b strict=false", "a2 b2 skip"},
        {{.edition = 301}, "a mpiversion=3.1;b mpiversion=4.0", "a2 b2 skip"},
        {{.singleton = true}, "a 1;b 2;c 1 mpiexecarg=-l", "a1 b2 skip c1 skip"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        Setup setup = {.options = rows[i].options, .memory_gb = 8};
        List lines = {0};
        Text got = {0};
        list_split(&lines, rows[i].lines, ";");
        setup.suite.entries = zeroed(lines.count, sizeof(Entry));
        for (size_t j = 0; j < lines.count; j++)
            setup.suite.entries[setup.suite.count++] = entry_from(lines.items[j]);
        assert_true(select_entries(&setup));
        apply_skips(&setup);
        for (size_t j = 0; j < setup.count; j++) {
            const Entry *entry = setup.selected[j];
            put_if(&got, true, "%s%d", entry->name, entry->np);
            put_if(&got, entry->kept_own_np, "own");
            put_if(&got, entry->asked_np, "of%d", entry->asked_np);
            put_if(&got, entry->reason, "%s", status_name(entry->status));
        }
        expect(rows[i].lines, text_take(&got), rows[i].wanted);
        list_free(&lines);
        setup_free(&setup);
    }
}

TEST(select_refuses_to_find_nothing)
{
    for (int by_id = 0; by_id <= 1; by_id++) {
        Setup setup = {.options.only_id = by_id ? "rma/a 3" : NULL,
                       .suite = {zeroed(1, sizeof(Entry)), 1}};
        *setup.suite.entries = entry_from("a 2");
        list_split(&setup.options.patterns, by_id ? "a" : "a b", " ");
        assert_false(select_entries(&setup));
        setup_free(&setup);
    }
}

static char *describe_launch(const char *arguments, const char *line, unsigned aids)
{
    Setup setup = {.yield_aid = copy_string("y.so")};
    List argv = {0};
    Command command;
    Entry entry = entry_from(line);
    list_add(&argv, "runtests");
    list_split(&argv, arguments, ";");
    assert_true(options_parse(&setup.options, (int)argv.count, argv.items));
    list_add(&setup.launcher, "mpiexec");
    list_add(&setup.library.env, "USERS=library");
    list_add(&setup.library.quick_env, "QUICK=1");
    list_add(&setup.library.parallel_env, "UNBOUND=1");
    setup.cores = 2;
    launch_command(&setup, &entry, aids, setup.options.seed, &command);
    assert_string_equal(command.folder, "/top/rma");
    list_extend(&command.env, &command.argv);
    char *got = list_join(&command.env, "|");
    command_free(&command);
    entry_free(&entry);
    setup_free(&setup);
    list_free(&argv);
    return got;
}

extern char **environ;

TEST(launch_commands)
{
    static const struct {
        const char *arguments, *line;
        unsigned aids;
        const char *wanted;
    } rows[] = {
        {"", "a 4 arg='b c' env=A=1", 0, "MPIEXEC_TIMEOUT=180|A=1|mpiexec|-n|4|./a|b c"},
        {"-singleton;-timeout=5", "a 1", 0, "MPIEXEC_TIMEOUT=5|./a"},
        {"-timeout-multiplier=1.1;-timelimitarg=-t %d;-timeoutarg=-T<SEC>", "a 2 timeLimit=100", 0,
         "MPIEXEC_TIMEOUT=110|mpiexec|-n|2|-T110|-t|110|./a"},
        {"-ppn=8;-ppnarg=-ppn %d;-mpiexecarg=-x;-wrapper=valgrind -q;-np-flag=",
         "a 4 mpiexecarg=-y", 0, "MPIEXEC_TIMEOUT=180|mpiexec|4|-ppn|4|-x|-y|valgrind|-q|./a"},
        {"-singleton;-seed=5;-case=x*", "a 1", AID_QUICK,
         "MPIEXEC_TIMEOUT=180|MPITEST_SEED=5|MPITEST_CASE=x*|QUICK=1|./a"},
        {"-singleton", "a 1", AID_PARALLEL | AID_YIELD,
         "MPIEXEC_TIMEOUT=180|UNBOUND=1|LD_PRELOAD=mine.so:y.so|"
         "ASAN_OPTIONS=verify_asan_link_order=0|./a"},
        {"", "a 3", AID_YIELD,
         "MPIEXEC_TIMEOUT=180|LD_PRELOAD=mine.so:y.so|MPITEST_TICK=1|"
         "ASAN_OPTIONS=verify_asan_link_order=0|mpiexec|-n|3|./a"},
    };
    char *variables[] = {"USERS=user", "LD_PRELOAD=mine.so", NULL}, **real = environ;
    environ = variables;
    for (size_t i = 0; i < COUNT(rows); i++)
        expect(rows[i].arguments, describe_launch(rows[i].arguments, rows[i].line, rows[i].aids),
               rows[i].wanted);
    environ = real;
}

TEST(plan_fits_within_every_limit)
{
    static const struct {
        const char *running, *next;
        int max_jobs;
        bool wants_cores;
        const char *wanted;
    } rows[] = {
        {"a 2", "b 4", 2, false, "1"},
        {"a 2", "b 5", 2, false, "0"},
        {"a 1", "b 1", 1, false, "0"},
        {"a 1 alone", "b 1", 2, false, "0"},
        {"a 1", "b 1 alone", 2, false, "0"},
        {"a 1 mem=3", "b 1 mem=1", 2, false, "1"},
        {"a 1 mem=3", "b 1 mem=9", 2, false, "0"},
        {"a 1", "b 1", 2, true, "1"},
        {"a 1", "b 2", 2, true, "0"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        Plan plan = {.cores = 2, .max_jobs = rows[i].max_jobs, .max_ranks = 6, .max_memory_gb = 4};
        Entry first = entry_from(rows[i].running), second = entry_from(rows[i].next);
        Task running = {&first, .alone = first.alone}, next = {&second, .alone = second.alone};
        plan_start(&plan, &running);
        if (rows[i].wants_cores)
            plan_give_own_cores(&plan, &running);
        expect(rows[i].next, format("%d", plan_fits(&plan, &next)), rows[i].wanted);
        plan_finish(&plan, &running);
        /* On an idle machine anything fits. */
        assert_true(plan_fits(&plan, &next));
        assert_false(plan.ranks || plan.alone_jobs || plan.jobs_wanting_cores ||
                     plan.memory_gb > 0);
        entry_free(&first);
        entry_free(&second);
    }
}

TEST(plan_orders_its_queue)
{
    Entry entries[] = {{.np = 1}, {.np = 2}, {.np = 3}, {.np = 4}};
    Task tasks[] = {{&entries[0], .expected = 9, .alone = true},
                    {&entries[2], .expected = 1},
                    {&entries[1], .expected = 1},
                    {&entries[3], .expected = 5}};
    Plan plan = {.cores = 4, .max_jobs = 2, .max_ranks = 8};
    Text got = {0};
    qsort(tasks, COUNT(tasks), sizeof *tasks, plan_compare);
    for (size_t i = 0; i < COUNT(tasks); i++)
        plan_push_back(&plan, &tasks[i]);
    plan_push_front(&plan, plan_take(&plan, &tasks[2]));
    plan_push_back(&plan, plan_take(&plan, &tasks[0]));
    while (plan.first) {
        const Task *task = plan_take(&plan, NULL);
        put_if(&got, true, "%d%s", task->entry->np, plan_is_crowded(&plan, task) ? "+" : "");
    }
    expect("the queue", text_take(&got), "1 4+ 3+ 2");
    assert_null(plan.last);
}

TEST(machine_takes_the_tightest_group)
{
    static const char *const files[][2] = {
        {"job/cpu.max", "250000 100000\n"},          {"job/memory.max", "max\n"},
        {"job/step/cpu.max", "max 100000\n"},        {"job/step/memory.max", "4096\n"},
        {"cpu,cpuacct/a/cpu.cfs_quota_us", "300\n"}, {"cpu,cpuacct/a/cpu.cfs_period_us", "100\n"},
        {"cpu,cpuacct/b/cpu.cfs_quota_us", "-1\n"},  {"cpu,cpuacct/b/cpu.cfs_period_us", "100\n"},
        {"memory/memory.limit_in_bytes", "8192\n"},
    };
    static const char *const rows[][2] = {
        {"0::/job/step\n", "2.5 4096"},
        {"0::/job\n", "2.5 inf"},
        {"0::/\n", "inf inf"},
        {"4:cpu,cpuacct:/a\n3:memory:/unseen\n", "3 8192"},
        {"4:cpu,cpuacct:/b\nnonsense", "inf inf"},
    };
    for (size_t i = 0; i < COUNT(files); i++)
        write_text(files[i][0], files[i][1]);
    for (size_t i = 0; i < COUNT(rows); i++)
        expect(rows[i][0],
               format("%g %g", cgroup_cores(".", rows[i][0]), cgroup_memory_bytes(".", rows[i][0])),
               rows[i][1]);
}

const struct CMUnitTest schedule_tests[] = {cmocka_unit_test(select_patterns),
                                            cmocka_unit_test(select_counts_and_skips),
                                            cmocka_unit_test(select_refuses_to_find_nothing),
                                            cmocka_unit_test(launch_commands),
                                            cmocka_unit_test(plan_fits_within_every_limit),
                                            cmocka_unit_test(plan_orders_its_queue),
                                            cmocka_unit_test(machine_takes_the_tightest_group),
                                            {0}};
