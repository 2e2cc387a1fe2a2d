/* What each collective means: which blocks a member has, and what they hold before and after. */
#ifndef MEANING_H
#define MEANING_H

#include "spec.h"

typedef struct {
    Spec spec;
    Area send, receive;
    /* This member's part. If it is in place, one buffer does for both. */
    bool is_root, sends, receives, in_place;
    /* Of a reduction: the items that each rank of the group gets, and the entries of the result
     * that this member gets. */
    int *shares;
    size_t first_entry, entries;
} Model;

Model model_new(const Spec *spec);
/* Fills the buffers with the inputs of this round, and works out what they should hold after it. */
void model_load(Model *model, int round);
/* Returns whether the receive buffer is right. */
bool model_check(Model *model);
void model_free(Model *model);

#endif
