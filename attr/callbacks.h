/* The callbacks that the library owes. Each one that comes is checked against them, argument by
 * argument. Only the model uses this. */
#ifndef ATTR_CALLBACKS_H
#define ATTR_CALLBACKS_H

#include "model.h"

/* The callback will answer `copied`, unless its key declines. */
void expect_copy(const Object *original, const Object *copy, const Key *key, void *value,
                 void *copied);
void expect_delete(const Object *object, const Key *key, void *value);

/* Goes before an MPI call: the rule that its callbacks are judged by. */
void begin_call(const char *rule);
/* Goes after it: fails for every callback that is still owed, unless it may come later. */
void end_call(bool (*may_come_later)(const Object *object));

#endif
