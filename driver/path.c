#include "path.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

char *path_join(const char *folder, const char *name)
{
    List parts = {0};
    Text path = {0};
    bool absolute = *name == '/' || *folder == '/';
    if (*name != '/')
        list_split(&parts, folder, "/");
    list_split(&parts, name, "/");
    for (size_t i = 0; i < parts.count; i++)
        if (!same(parts.items[i], "."))
            text_printf(&path, "%s%s", absolute || path.size ? "/" : "", parts.items[i]);
    if (!path.size)
        text_put(&path, absolute ? "/" : ".");
    list_free(&parts);
    return text_take(&path);
}

char *path_parent(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return copy_string(".");
    return format("%.*s", slash == path ? 1 : (int)(slash - path), path);
}

const char *path_leaf(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_below(const char *root, const char *path)
{
    if (!root || !starts_with(path, root))
        return NULL;
    const char *rest = path + strlen(root);
    return !*rest ? "." : *rest == '/' ? rest + 1 : NULL;
}

char *record_sibling(const char *path, const char *ending)
{
    size_t stem = strlen(path) - (ends_with(path, ".jsonl") ? strlen(".jsonl") : 0);
    return format("%.*s%s", (int)stem, path, ending);
}

char *path_absolute(const char *path)
{
    char *here = realpath(".", NULL);
    char *absolute = path_join(here ? here : ".", path);
    free(here);
    return absolute;
}

bool path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool is_program(const char *path)
{
    return access(path, X_OK) == 0 && !is_folder(path);
}

char *find_program(const char *name)
{
    if (strchr(name, '/'))
        return is_program(name) ? path_absolute(name) : NULL;

    const char *search = getenv("PATH");
    List folders = {0};
    char *found = NULL;
    list_split(&folders, search ? search : "/usr/bin:/bin", ":");
    for (size_t i = 0; i < folders.count && !found; i++) {
        char *path = path_join(folders.items[i], name);
        if (is_program(path))
            found = path_absolute(path);
        free(path);
    }
    list_free(&folders);
    return found;
}

bool read_file(const char *path, size_t limit, Text *content)
{
    char block[16384];
    ssize_t size = 0;
    /* Not blocking, so that a pipe in a file's place cannot hold the driver up. */
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    fcntl(fd, F_SETFL, 0);
    text_add(content, "", 0);
    while (content->size <= limit && (size = read(fd, block, sizeof block)) > 0)
        text_add(content, block, (size_t)size);
    int cause = errno;
    close(fd);
    errno = cause;
    return size >= 0;
}

bool write_all(int fd, const void *bytes, size_t size)
{
    const char *next = bytes;
    while (size > 0) {
        ssize_t written = write(fd, next, size);
        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            return false;
        next += written;
        size -= (size_t)written;
    }
    return true;
}

bool make_folders(const char *path)
{
    char *partial = format("%s/", path);
    bool made = true;
    for (char *slash = partial; made && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        made = is_folder(partial) || mkdir(partial, 0777) == 0;
        *slash = '/';
    }
    free(partial);
    return made;
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    remove(path);
    return 0;
}

void remove_tree(const char *path)
{
    nftw(path, remove_one, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

bool replace_file(const char *path, const char *bytes, size_t size)
{
    char *resolved = realpath(path, NULL);
    const char *target = resolved ? resolved : path;
    char *fresh = format("%s.%ld.new", target, (long)getpid());
    struct stat status;
    int fd = open(fresh, O_WRONLY | O_CREAT | O_EXCL, 0666);
    bool written = fd >= 0 && write_all(fd, bytes, size) &&
                   (stat(target, &status) != 0 || fchmod(fd, status.st_mode) == 0) &&
                   fsync(fd) == 0 && rename(fresh, target) == 0;
    if (!written) {
        complain("cannot write %s: %s", path, strerror(errno));
        unlink(fresh);
    }
    if (fd >= 0)
        close(fd);
    free(fresh);
    free(resolved);
    return written;
}
