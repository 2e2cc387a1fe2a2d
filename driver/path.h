/* Paths and small file operations. Returned strings belong to the caller. */
#ifndef PATH_H
#define PATH_H

#include "base.h"

/* `name` as seen from `folder`, without "." parts and doubled slashes. "." if nothing is left. */
char *path_join(const char *folder, const char *name);
/* The part before the last slash, or ".". */
char *path_parent(const char *path);
const char *path_leaf(const char *path);
/* Where `path` lies below `root`: "." for the root itself, null if it is elsewhere. */
const char *path_below(const char *root, const char *path);
/* The path with another ending in place of ".jsonl". */
char *record_sibling(const char *path, const char *ending);
char *path_absolute(const char *path);

bool path_exists(const char *path);
bool is_folder(const char *path);
bool is_program(const char *path);
/* The absolute path of a program named by a path or found on PATH, or null. */
char *find_program(const char *name);

/* Reads up to a little more than `limit` bytes. On failure errno says why. */
bool read_file(const char *path, size_t limit, Text *content);
bool write_all(int fd, const void *bytes, size_t size);
/* All at once, so the file is never half written. Returns false after a message. */
bool replace_file(const char *path, const char *bytes, size_t size);
bool make_folders(const char *path);
void remove_tree(const char *path);

#endif
