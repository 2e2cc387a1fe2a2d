/* Every call that sends, receives or probes, behind one signature for each kind. */
#ifndef CALLS_H
#define CALLS_H

#include "fixture.h"

/* With an int count, or the large-count form. */
typedef enum { PLAIN, LARGE, FORMS } Form;

#ifdef HAVE_MPI_SEND_C
enum { FORMS_HERE = FORMS };
#define IN_FORM(form, function, ...)                                                               \
    ((form) == LARGE ? function##_c(__VA_ARGS__) : function(__VA_ARGS__))
#else
enum { FORMS_HERE = 1 };
#define IN_FORM(form, function, ...) ((void)(form), function(__VA_ARGS__))
#endif

/* "" or "_c". */
const char *suffix(Form form);
/* Whether the library has the form. If not, reports it as missing. */
bool need_form(Form form);

typedef enum { STANDARD, BUFFERED, SYNCHRONOUS, READY, MODES } Mode;
typedef enum { BLOCKING, NONBLOCKING, PERSISTENT, STYLES } Style;
typedef enum { NO_PROBE, PROBE, IPROBE, MPROBE, IMPROBE } Probe;

typedef struct {
    const char *name;
    Mode mode;
    Style style;
} SendCall;

typedef struct {
    const char *name;
    Probe probe;
    Style style;
} ReceiveCall;

enum { SEND_CALLS = MODES * STYLES, RECEIVE_CALLS = 9 };
extern const SendCall send_calls[SEND_CALLS];
/* Those without a probe come first, in the order of Style. */
extern const ReceiveCall receive_calls[RECEIVE_CALLS];

const SendCall *send_call(Mode mode, Style style);
/* Whether the call may wait for the receiver. */
bool send_blocks(const SendCall *call);
/* Whether the call can leave a receive posted before there is a message. */
bool receive_posts(const ReceiveCall *call);

/* These return the request: null if the call is blocking, and inactive if it is persistent. */
MPI_Request call_send(const SendCall *call, Form form, const Buffer *buffer, Envelope to);
/* A matched receive if there is a `message`. Only a blocking call uses `status`. */
MPI_Request call_receive(Style style, Form form, const Buffer *buffer, Envelope from,
                         MPI_Message *message, MPI_Status *status);

/* Poisons the outputs, probes once and returns the flag. */
bool call_probe(Probe probe, Envelope from, MPI_Message *message, MPI_Status *status);
void await_probe(Probe probe, Envelope from, MPI_Message *message, MPI_Status *status);

/* These also start a persistent request. */
MPI_Request begin_send(const SendCall *call, Form form, const Buffer *buffer, Envelope to);
MPI_Request begin_receive(Style style, Form form, const Buffer *buffer, Envelope from);
/* Waits, and frees a persistent request. Leaves the status of a blocking call alone. */
void end(Style style, MPI_Request *request, MPI_Status *status);
void free_request(MPI_Request *request);

/* From the probe, if the call has one, to the end. */
MPI_Status receive_now(const ReceiveCall *call, Form form, const Buffer *buffer, Envelope from);
/* MPI_Isend and MPI_Recv. */
MPI_Request isend(const Buffer *buffer, Envelope to);
void expect_bytes(Envelope from, int size, int id);
void expect_no_message(Envelope from, const char *rule);

/* The send-receive calls. The last two came with MPI 4.0. */
typedef struct {
    const char *name;
    Style style;
    bool replaces;
} ShiftCall;

enum { SHIFT_CALLS = 4 };
extern const ShiftCall shift_calls[SHIFT_CALLS];

/* Whether the library has the call in this form. If not, reports it as missing. */
bool need_shift(const ShiftCall *call, Form form);
/* A call that replaces uses `in` alone. */
MPI_Request call_shift(const ShiftCall *call, Form form, const Buffer *out, Envelope to,
                       const Buffer *in, Envelope from, MPI_Status *status);

#endif
