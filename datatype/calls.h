/* The calls of the datatypes chapter, in their plain and large-count forms. */
#ifndef DATATYPE_CALLS_H
#define DATATYPE_CALLS_H

#include "model/mtest_data.h"

/* Only queries have the _x form. */
typedef enum { PLAIN, LARGE, X_FORM } Form;

/* How many of PLAIN and LARGE the library has. */
#ifdef HAVE_MPI_TYPE_CONTIGUOUS_C
enum { FORMS = 2 };
#else
enum { FORMS = 1 };
#endif

/* No call should return this. It shows an output that was not written. */
enum { UNWRITTEN = -7777 };

const char *form_suffix(Form form);
/* Whether the library has the form. If not, the case is told, as by MTest_Missing. */
bool require_form(Form form);
/* Steps through the forms of a query that the library has, from PLAIN until it returns false. */
bool next_query_form(Form *form);

/* A constructor call. `numbers` are its arguments in their order, with arrays written out. */
typedef struct {
    MTestConstructor constructor;
    const MPI_Count *numbers;
    const MPI_Datatype *types;
} Call;

typedef struct {
    MPI_Count integers, addresses, large_counts, datatypes;
    int combiner;
} Envelope;

enum { MAX_NUMBERS = 4 * MTEST_MAX_DIMENSIONS + 4 };

/* Its addresses always follow its integers in `numbers`. */
Envelope plain_envelope(const Call *call);
/* The call has no types yet. */
Call call_of(const MTestRecipe *recipe, MPI_Count numbers[MAX_NUMBERS]);

/* These do not commit. The library's argument arrays are overwritten after each call. */
MPI_Datatype construct(const Call *call, Form form);
MPI_Datatype build(const MTestType *type, Form form);

MPI_Datatype committed(MPI_Datatype handle);
/* Frees a derived type, and checks that its handle becomes null. */
void release(MPI_Datatype handle);

typedef struct {
    MPI_Count lb, extent;
} Bounds;

MPI_Count size_of(MPI_Datatype handle, Form form);
Bounds bounds_of(MPI_Datatype handle, Form form);
Bounds true_bounds_of(MPI_Datatype handle, Form form);
MPI_Count elements_of(const MPI_Status *status, MPI_Datatype handle, Form form);
MPI_Count count_of(const MPI_Status *status, MPI_Datatype handle, Form form);
Envelope envelope_of(MPI_Datatype handle, Form form);

/* A buffer of packed data and the place in it. */
typedef struct {
    char *bytes;
    MPI_Count size, position;
    Form form;
    /* MPI_COMM_NULL stands for external32. */
    MPI_Comm comm;
} Packed;

MPI_Count pack_size(MPI_Count count, MPI_Datatype handle, Form form, MPI_Comm comm);
void pack(const void *from, MPI_Count count, MPI_Datatype handle, Packed *to);
void unpack(Packed *from, void *to, MPI_Count count, MPI_Datatype handle);

#endif
