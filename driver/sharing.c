#include "sharing.h"

#include "path.h"

#include <math.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef HAVE_SYS_INOTIFY_H
#include <sys/inotify.h>
#endif

/* Where the first test writes at once, this spares the others a wasted run. */
static const double head_start = 0.25;

static void add_own_file(Sharing *sharing, const char *path)
{
    char *real = realpath(path, NULL);
    if (real)
        list_add(&sharing->own_files, path_leaf(real));
    free(real);
}

void sharing_init(Sharing *sharing, size_t folder_count, const char *record_path)
{
    *sharing = (Sharing){zeroed(folder_count, sizeof(SharedFolder)), folder_count, -1, {0}};
    add_own_file(sharing, record_path);
    add_own_file(sharing, "/dev/stdout");
    add_own_file(sharing, "/dev/stderr");
#ifdef HAVE_SYS_INOTIFY_H
    sharing->fd = inotify_init1(IN_NONBLOCK);
#endif
}

#ifdef HAVE_SYS_INOTIFY_H
static int watch(const Sharing *sharing, const char *path)
{
    return inotify_add_watch(sharing->fd, path, IN_CREATE | IN_DELETE | IN_MODIFY | IN_MOVE);
}

static void note_event(Sharing *sharing, const struct inotify_event *event)
{
    if (event->len > 0 && list_has(&sharing->own_files, event->name))
        return;
    for (size_t i = 0; i < sharing->count; i++)
        if (sharing->folders[i].watch == event->wd || (event->mask & IN_Q_OVERFLOW))
            sharing->folders[i].written = true;
    inotify_rm_watch(sharing->fd, event->wd);
}

void sharing_update(Sharing *sharing)
{
    _Alignas(struct inotify_event) char block[16384];
    for (ssize_t size; sharing->fd >= 0 && (size = read(sharing->fd, block, sizeof block)) > 0;) {
        for (const char *next = block; next < block + size;) {
            const struct inotify_event *event = (const void *)next;
            note_event(sharing, event);
            next += sizeof *event + event->len;
        }
    }
}
#else
static int watch(const Sharing *sharing, const char *path)
{
    (void)sharing;
    (void)path;
    return -1;
}

void sharing_update(Sharing *sharing)
{
    (void)sharing;
}
#endif

double sharing_opens_at(const Sharing *sharing, const Entry *entry)
{
    const SharedFolder *folder = &sharing->folders[entry->folder->number];
    if (entry_is_native(entry) || folder->running == 0)
        return 0;
    return folder->written ? INFINITY : folder->open_at;
}

void sharing_enter(Sharing *sharing, const Entry *entry)
{
    SharedFolder *folder = &sharing->folders[entry->folder->number];
    if (entry_is_native(entry))
        return;
    folder->running++;
    if (folder->watch == 0 && !folder->written) {
        folder->watch = watch(sharing, entry->folder->path);
        folder->written = folder->watch < 0;
        folder->open_at = now() + head_start;
    }
}

void sharing_leave(Sharing *sharing, const Entry *entry)
{
    SharedFolder *folder = &sharing->folders[entry->folder->number];
    if (entry_is_native(entry))
        return;
    folder->running--;
    folder->open_at = 0;
}

void sharing_free(Sharing *sharing)
{
    if (sharing->fd >= 0)
        close(sharing->fd);
    list_free(&sharing->own_files);
    free(sharing->folders);
}
