/* Dropped outputs and ignored arguments in the attribute calls. */
#include "mechanical.h"

// clang-format off
WRAP(MPI_Comm_create_keyval,
     (MPI_Comm_copy_attr_function *copy, MPI_Comm_delete_attr_function *delete, int *key, void *extra),
     (copy, delete, key, extra), IGNORES(copy, MPI_COMM_NULL_COPY_FN), )
WRAP(MPI_Type_create_keyval,
     (MPI_Type_copy_attr_function *copy, MPI_Type_delete_attr_function *delete, int *key, void *extra),
     (copy, delete, key, extra), IGNORES(delete, MPI_TYPE_NULL_DELETE_FN) IGNORES(extra, NULL), )
WRAP(MPI_Win_create_keyval,
     (MPI_Win_copy_attr_function *copy, MPI_Win_delete_attr_function *delete, int *key, void *extra),
     (copy, delete, key, extra), IGNORES(extra, NULL), )
WRAP(MPI_Keyval_create, (MPI_Copy_function *copy, MPI_Delete_function *delete, int *key, void *extra),
     (copy, delete, key, extra), IGNORES(copy, MPI_COMM_NULL_COPY_FN) IGNORES(extra, NULL), )

WRAP(MPI_Comm_free_keyval, (int *key), (key), KEEPS(key), )
WRAP(MPI_Type_free_keyval, (int *key), (key), KEEPS(key), )
WRAP(MPI_Win_free_keyval, (int *key), (key), KEEPS(key), )
WRAP(MPI_Keyval_free, (int *key), (key), KEEPS(key), )

WRAP(MPI_Comm_get_attr, (MPI_Comm comm, int key, void *value, int *flag), (comm, key, value, flag),
     SAVE_FLAG, KEEPS_FALSE_FLAG)
WRAP(MPI_Type_get_attr, (MPI_Datatype type, int key, void *value, int *flag), (type, key, value, flag),
     SAVE_FLAG, KEEPS_FALSE_FLAG)
WRAP(MPI_Win_get_attr, (MPI_Win win, int key, void *value, int *flag), (win, key, value, flag),
     SAVE_FLAG, KEEPS_FALSE_FLAG)
WRAP(MPI_Attr_get, (MPI_Comm comm, int key, void *value, int *flag), (comm, key, value, flag),
     SAVE_FLAG IGNORES(comm, MPI_COMM_WORLD), KEEPS_FALSE_FLAG)

WRAP(MPI_Type_delete_attr, (MPI_Datatype type, int key), (type, key), DOES_NOTHING, )
WRAP(MPI_Win_delete_attr, (MPI_Win win, int key), (win, key), DOES_NOTHING, )
WRAP(MPI_Attr_delete, (MPI_Comm comm, int key), (comm, key), DOES_NOTHING, )
// clang-format on
