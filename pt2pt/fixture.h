/* Message buffers, checks of statuses, and signals between ranks. */
#ifndef FIXTURE_H
#define FIXTURE_H

#include "mpitest.h"

/* Bytes that no library is likely to send before the receive is posted. */
enum { LONG_MESSAGE = 300000 };

/* MTest_Init and MTest_Done, with the channel for signals. */
void fixture_init(int *argc, char ***argv);
int fixture_done(void);

/* Ranks of MPI_COMM_WORLD. */
int last_rank(void);
int next_rank(void);
int previous_rank(void);
/* How `comm` addresses that rank of MPI_COMM_WORLD, or MPI_UNDEFINED if it cannot. */
int rank_in(MPI_Comm comm, int world_rank);
int largest_tag(void);

/* Signals travel in a context of their own, and a signal to oneself is nothing. `tell` may block
 * until the other rank calls `hear`. */
void tell(int rank);
void hear(int rank);
/* The request completes once the rank, which is another one, has told. */
MPI_Request hear_later(int rank);
bool has_told(int rank);
void meet(void);
/* Gives a faulty library a millisecond, with progress, in which to show itself. */
void linger(void);
/* The same without progress, so that the other ranks get ahead. */
void nap(void);

typedef struct {
    MPI_Comm comm;
    int peer, tag;
} Envelope;

Envelope in_world(int peer, int tag);

/* How the elements lie in memory. All but the first leave a gap after each one. */
typedef enum {
    DENSE,
    SPACED,   /* many items of a resized type */
    VECTOR,   /* one item */
    ABSOLUTE, /* one item at MPI_BOTTOM */
    LAYOUTS
} Layout;

extern const char *const layout_names[LAYOUTS];

typedef struct {
    /* The arguments of a call. */
    void *address;
    MPI_Count count;
    MPI_Datatype type;

    Layout layout;
    int elements;
    unsigned char *memory;
    size_t size, unit, stride;
} Buffer;

/* Poisoned and guarded, and no more aligned than `basic`, an integer type or MPI_BYTE, needs. */
Buffer buffer_make(Layout layout, MPI_Datatype basic, int elements);
Buffer buffer_of_bytes(int size);
/* The same, holding message `id`. */
Buffer message_of_bytes(int size, int id);
/* Writes the first elements of message `id`, which are the same in every layout. */
void buffer_fill(const Buffer *buffer, int elements, int id);
void buffer_poison(const Buffer *buffer);
void buffer_free(Buffer *buffer);

/* The buffer holds that many elements of message `id`, and poison everywhere else. */
#define CHECK_BUFFER(buffer, elements, id, rule)                                                   \
    check_buffer(MTEST_HERE, #buffer, buffer, elements, id, rule)
bool check_buffer(const char *file, int line, const char *text, const Buffer *buffer, int elements,
                  int id, const char *rule);

/* An int that no call has written. */
int poisoned_int(void);
MPI_Status poisoned_status(void);
/* Whether a call wrote true to a flag that was poisoned. One that wrote nothing fails. */
bool is_true(int flag, const char *rule);
bool was_cancelled(const MPI_Status *status);

void check_status(const MPI_Status *status, int source, int tag, MPI_Datatype type, MPI_Count count,
                  const char *rule);
/* The status describes a message of `elements` for this buffer. */
void check_status_for(const Buffer *buffer, const MPI_Status *status, int source, int tag,
                      int elements);
void check_empty_status(const MPI_Status *status, const char *rule);
/* Both the status and the buffer. */
void check_received(const Buffer *buffer, const MPI_Status *status, int source, int tag,
                    int elements, int id);

/* What the model implementation needs to hold this message. */
int room_for(const Buffer *buffer);
void attach(int size);
/* Waits for the messages in it, then overwrites and frees the buffer. */
void detach(void);

#endif
