/* Seeded cases, and shrinking the ones that fail. Part of mpitest.h. */
#ifndef MTEST_RANDOM_H
#define MTEST_RANDOM_H

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    uint64_t state;
} MTestRandom;

/* The run's seed: MPITEST_SEED, which `runtests --seed` sets, or 1. */
uint64_t MTest_Seed(void);

/* Generator number `stream` of the run's seed. It is the same on every rank. */
MTestRandom MTest_Random(uint64_t stream);
uint64_t MTest_RandomBits(MTestRandom *random);
/* Both ends can be drawn. */
int MTest_RandomInt(MTestRandom *random, int least, int most);

/* A generated program: an array of steps, the same on every rank. */
typedef struct {
    void *steps;
    size_t count, step_size;
    /* Runs some of the steps, in their order and from a fresh state, and checks the outcome. It is
     * collective over MPI_COMM_WORLD, and must be a correct MPI program for any such selection. */
    void (*run)(const void *steps, size_t count, void *context);
    void (*describe)(const void *step, char *text, size_t size, void *context);
    void *context;
} MTestProgram;

/* Runs the program and returns whether its checks held on all ranks. If not, drops steps for as
 * long as it still fails, and prints the seed and the steps that are left. Reorders `steps`. */
bool MTest_RunProgram(MTestProgram *program);

#ifdef __cplusplus
}
#endif

#endif
