/* The two ends of a partitioned operation, and a model of what passes between them. */
#ifndef PART_SUPPORT_H
#define PART_SUPPORT_H

#include "model/mtest_data.h"

enum { TAG = 17, UNSET = -12345 };

typedef struct {
    const char *name;
    void (*check)(void);
} Case;

void run_cases(const Case *cases, size_t count);
/* Starts MPI, calls `run` if the library has partitioned communication, and gives the verdict. */
int run_program(int argc, char **argv, int thread_level, void (*run)(void));

typedef struct {
    int partitions, count;
    const MTestType *type;
} Shape;

Shape ints(int partitions, int count);
Shape bytes(int partitions, int count);

typedef struct {
    MPI_Comm comm;
    int peer, tag;
    /* Chooses the data of each round. Ends that should match have the same. */
    int stream;
} Envelope;

/* In MPI_COMM_WORLD each rank sends to the next. `number` tells apart the data of several. */
Envelope to_next(int tag, int number);
Envelope from_previous(int tag, int number);

typedef struct {
    Shape shape;
    Envelope envelope;
    bool sends;
    int round;
    /* The buffer, which is poisoned between rounds, and what it holds when the round is over. */
    MTestData data, message;
    MPI_Datatype handle;
    MPI_Request request;
} End;

/* The info of the ends that are opened next. */
extern MPI_Info hints;

End open_send(Shape shape, Envelope envelope);
End open_receive(Shape shape, Envelope envelope);
void close_end(End *end);

/* A round is `start`, marking, and `finish`. To make the MPI calls of those two another way, call
 * `before_start` and `after_completion` instead. */
void start(End *end);
void finish(End *end);
void before_start(End *end);
void after_completion(End *end);

typedef enum {
    RISING,
    FALLING,
    SHUFFLED,
    ONE_RANGE,
    RANGES,
    ONE_LIST,
    LISTS,
    MIXED,
    MARKINGS
} Marking;
extern const char *const marking_names[MARKINGS];

/* A partition is written only just before it is marked, so one that leaves early is poison. */
void mark_all(End *send, Marking marking);
void mark(End *send, int partition);

bool has_arrived(const End *receive, int partition);
/* Polls until it has, and checks its data. */
void await_partition(const End *receive, int partition);

/* A whole round of a process that has both ends. */
void run_round(End *send, End *receive, Marking marking);

/* Collective over MPI_COMM_WORLD. */
void barrier(void);
/* Gives the library time to do what it must not do yet. */
void let_progress(void);

#endif
