/* Each argument is a case, and its name says what the last rank does in it. */
#include "mpitest.h"

#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>

static const char rule[] = "MPI-5.0 1.1: a rule";

static void wrong(void)
{
    int answer = 41;
    MTEST_CHECK_INT(answer, 42, rule);
}

static void crash(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(SIGSEGV, SIG_DFL);
    raise(SIGSEGV);
}

static void hang(void)
{
    for (;;)
        pause();
}

static void linger(void)
{
    fputs("last words\n", stderr);
    hang();
}

static void refused(void)
{
    MTEST_CALL(MPI_ERR_ARG);
}

static void flood(void)
{
    for (int i = 0; i < 100000; i++)
        wrong();
}

static void *flood_in_thread(void *unused)
{
    flood();
    return unused;
}

static void threads(void)
{
    pthread_t thread[4];
    for (size_t i = 0; i < MTEST_COUNT(thread); i++)
        pthread_create(&thread[i], NULL, flood_in_thread, NULL);
    for (size_t i = 0; i < MTEST_COUNT(thread); i++)
        pthread_join(thread[i], NULL);
}

static void advice(void)
{
    MTEST_ADVISE(rule, "it could be %s", "better");
}

static void detail(void)
{
    MTest_Detail("count %d", 3);
    wrong();
}

static void numbers(void)
{
    int calls = 0;
    MTEST_CHECK(++calls == 2, rule);
    MTEST_CHECK_INT(++calls, 2, rule);
    MTEST_CHECK_UINT(UINT64_MAX, 1, rule);
    MTEST_CHECK_DOUBLE(0.5, 0.25, rule);
    MTEST_CHECK_RANGE(7, 1, 6, rule);
    MTEST_CHECK_RANGE(6, 1, 6, rule);
}

static void memory(void)
{
    const char *missing = NULL;
    MTEST_CHECK_STR("got", "wanted", rule);
    MTEST_CHECK_STR(missing, "wanted", rule);
    MTEST_CHECK_PTR(missing, rule, rule);
    MTEST_CHECK_BYTES("abc", "axc", 3, rule);
}

static void guards(void)
{
    char *under = MTest_Buffer(10, 1), *over = MTest_Buffer(10, 3), *clean = MTest_Buffer(10, 0);
    under[-1] = over[10] = clean[4] = 0;
    MTEST_FREE_BUFFER(under, rule);
    MTEST_FREE_BUFFER(over, rule);
    MTEST_CHECK_POISON(clean, 10, rule);
    MTest_Fill(clean, 10, 1, 2);
    MTEST_CHECK_FILLED(clean, 10, 1, 2, rule);
    MTEST_CHECK_FILLED(clean, 10, 1, 3, rule);
    MTEST_FREE_BUFFER(clean, rule);
}

static int delete_wrongly(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    wrong();
    return MPI_SUCCESS;
}

static void in_finalize(void)
{
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, delete_wrongly, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
}

static void skip(void)
{
    MTest_Skip("there is no %s", "such thing");
}

static void future(void)
{
    MTest_Missing("MPI_Future", 99, 0);
}

static void missing(void)
{
    MTest_Missing("MPI_Ancient", 1, 0);
}

/* Fails if step 30 comes some time after step 7. */
static void run_steps(const void *steps, size_t count, void *context)
{
    bool armed = false;
    (void)context;
    for (const int *step = steps; count-- > 0; step++) {
        armed |= *step == 7;
        if (armed && *step == 30 && MTest_Rank() == MTest_Size() - 1)
            wrong();
    }
}

static void describe_step(const void *step, char *text, size_t size, void *context)
{
    (void)context;
    snprintf(text, size, "step %d", *(const int *)step);
}

static void shrink(void)
{
    int steps[50];
    for (int i = 0; i < (int)MTEST_COUNT(steps); i++)
        steps[i] = i;
    MTestProgram program = {steps, MTEST_COUNT(steps), sizeof *steps, run_steps, describe_step, 0};
    MTest_RunProgram(&program);
}

static void draw(void)
{
    MTestRandom random = MTest_Random(1);
    MTEST_ADVISE(rule, "drew %d", MTest_RandomInt(&random, 0, 1000000000));
}

static const struct {
    const char *name;
    void (*act)(void);
    bool on_every_rank;
} actions[] = {
    {"wrong", wrong, false},
    {"crash", crash, false},
    {"hang", hang, false},
    {"linger", linger, false},
    {"refused", refused, false},
    {"flood", flood, false},
    {"threads", threads, false},
    {"advice", advice, true},
    {"detail", detail, false},
    {"numbers", numbers, false},
    {"memory", memory, false},
    {"guards", guards, false},
    {"in-finalize", in_finalize, false},
    {"skip", skip, true},
    {"future", future, true},
    {"missing", missing, true},
    {"shrink", shrink, true},
    {"draw", draw, false},
};

int main(int argc, char **argv)
{
    int provided;
    MTest_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    bool last = MTest_Rank() == MTest_Size() - 1;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "stop") == 0) {
            MTest_Stop();
        } else if (MTest_Case("%s", argv[i])) {
            for (size_t k = 0; k < MTEST_COUNT(actions); k++)
                if (strncmp(argv[i], actions[k].name, strlen(actions[k].name)) == 0 &&
                    (last || actions[k].on_every_rank))
                    actions[k].act();
        }
    }
    return MTest_Done();
}
