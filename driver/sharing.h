/* Lets other people's tests share their folder, though they may use the same file names.
 *
 * Most tests write nothing, so they run side by side while the folder is watched. Once anything
 * is written there, its entries run one at a time and in order, and a result that was reached in
 * company is thrown away. Where folders cannot be watched, they count as written to. */
#ifndef SHARING_H
#define SHARING_H

#include "model.h"

typedef struct {
    int running, watch;
    bool written;
    double open_at;           /* until then its first entry keeps it to itself */
    unsigned long skipped_in; /* the look through the queue that last passed over an entry */
} SharedFolder;

typedef struct {
    SharedFolder *folders; /* by Folder.number */
    size_t count;
    int fd;
    List own_files;
} Sharing;

/* `own_files` are paths that the driver itself writes to during the run. */
void sharing_init(Sharing *sharing, size_t folder_count, const char *record_path);
/* Takes note of what has been written so far. */
void sharing_update(Sharing *sharing);
/* The time from which the entry may start: 0, a later time, or infinity for "not while these run".
 */
double sharing_opens_at(const Sharing *sharing, const Entry *entry);
void sharing_enter(Sharing *sharing, const Entry *entry);
void sharing_leave(Sharing *sharing, const Entry *entry);
void sharing_free(Sharing *sharing);

#endif
