#include "topology.h"

#include "job.h"
#include "path.h"

#include <fcntl.h>
#include <unistd.h>

enum { LISTING_SECONDS = 20, MAX_XML_BYTES = 64 * 1024 * 1024 };

extern char **environ;

/* HWLOC_HIDE_ERRORS only silences it. */
static bool user_steers_hwloc(void)
{
    for (char **setting = environ; *setting; setting++)
        if (starts_with(*setting, "HWLOC_") && !starts_with(*setting, "HWLOC_HIDE_ERRORS="))
            return true;
    return false;
}

/* Every hwloc 2 reads format 2.0; a newer one would make an older MPI library fail. */
static bool write_listing(const char *tool, const char *path)
{
    const char *const words[] = {tool, "--disallowed", "--whole-io", "-f", "--of", "xml", path};
    Command command = {.folder = "/"};
    Output output = {0};
    Ending ending;
    Text xml = {0};
    for (size_t i = 0; i < COUNT(words); i++)
        list_add(&command.argv, words[i]);
    bool written = job_run(&command, LISTING_SECONDS, &output, &ending) &&
                   read_file(path, MAX_XML_BYTES, &xml) &&
                   strstr(text_string(&xml), "<topology version=\"2.0\">") &&
                   strstr(text_string(&xml), "</topology>");
    text_free(&xml);
    output_free(&output);
    command_free(&command);
    return written;
}

void topology_share(List *env)
{
    char *tool = user_steers_hwloc() ? NULL : find_program("hwloc-ls");
    /* A file without a name is never left behind, and no other node can take it for its own. */
    FILE *file = tool ? tmpfile() : NULL;
    char *path = file ? format("/proc/%ld/fd/%d", (long)getpid(), fileno(file)) : NULL;
    if (path && fcntl(fileno(file), F_SETFD, FD_CLOEXEC) == 0 && write_listing(tool, path)) {
        list_take(env, format("HWLOC_XMLFILE=%s", path));
        list_add(env, "HWLOC_THISSYSTEM=1");
        list_add(env, "HWLOC_THISSYSTEM_ALLOWED_RESOURCES=1");
    } else if (file) {
        fclose(file);
    }
    free(path);
    free(tool);
}
