/* Walks nested testlists and collects their entries, each with a unique id. */
#ifndef TREE_H
#define TREE_H

#include "model.h"
#include "overlay.h"

enum { MAX_NESTING = 64, MAX_ENTRIES = 1000000, MAX_LISTS = 100000 };

typedef struct {
    const char *build;  /* absolute: where programs are built and run */
    const char *source; /* where else to look for lists, or null */
    const List *list_names, *start_folders;
} Tree;

/* Returns false if the lists cannot be run at all. Errors that concern one entry alone settle that
 * entry. Both kinds are in `problems`. */
bool tree_load(const Tree *tree, Overlay *overlay, Suite *suite, Problems *problems);

#endif
