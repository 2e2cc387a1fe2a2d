/* Checks of a handle against the model of its type, and the data that they move. */
#ifndef DATATYPE_CHECKS_H
#define DATATYPE_CHECKS_H

#include "calls.h"

/* Each asks in every form of the query. */
void check_size(MPI_Datatype handle, MPI_Count size);
void check_bounds(MPI_Datatype handle, MPI_Count lb, MPI_Count extent);
void check_true_bounds(MPI_Datatype handle, MPI_Count lb, MPI_Count extent);
/* All three. The type must not be empty. */
void check_measures(MPI_Datatype handle, const MTestType *type);

bool check_envelope(MPI_Datatype handle, Form form, Envelope expected);

/* Checks the envelope and the numbers of the call that made a type in the form `made`, by asking
 * in the form `asked` with `surplus` unneeded elements in each array. Returns the inner types in an
 * array to be freed, or null after a failure. */
MPI_Datatype *check_contents(MPI_Datatype handle, const Call *call, Form made, Form asked,
                             int surplus);

/* The neighbours in a ring of all ranks. */
int left_rank(void);
int right_rank(void);

size_t entries_in(const MTestData *data);
/* What a rank sends in a round. The gaps hold a pattern, so that a copied gap shows. */
MTestData drawn_data(const MTestType *type, int count, int rank, int round);
/* What poisoned memory for `count` items holds once the first `entries` of `sent` have arrived. */
MTestData arrived_data(const MTestData *sent, size_t entries, const MTestType *type, int count);
/* Checks that `got` holds those entries and nothing else, and frees it. */
void check_arrived(MTestData *got, const MTestData *sent, size_t entries, const char *rule);
void free_data(MTestData *data);

/* These move one named type at a time, so they show a type's map without assuming a packed format.
 */
MPI_Count room_for_entries(const MTestData *data, size_t entries, MPI_Comm comm);
void pack_entries(const MTestData *data, size_t entries, Packed *to);
void unpack_entries(Packed *from, MTestData *data, size_t entries);

/* Guarded and at an odd address. */
Packed packed_buffer(MPI_Count size, Form form, MPI_Comm comm);
void free_packed(Packed *packed);

/* Packs and unpacks `count` items, against the same entries one at a time. The round decides the
 * values, and what else the packing unit holds. */
void check_packing(MPI_Datatype handle, const MTestType *type, int count, Form form, MPI_Comm comm,
                   int round);

/* The same in external32, against bytes worked out in plain C. */
void check_external(MPI_Datatype handle, const MTestType *type, int count, Form form, int round);
/* The same for given values. */
void check_external_data(MPI_Datatype handle, const MTestData *data, Form form, int start);

#endif
