#include "header.h"

#include "attempt.h"
#include "escape.h"
#include "launch.h"

#include <ctype.h>
#include <sys/utsname.h>
#include <time.h>

extern char **environ;

static json_t *describe_library(const Setup *setup)
{
    json_t *library = json_object();
    set_text(library, "name", setup->library.name);
    set_text(library, "version", setup->library.version);
    set_text(library, "text", setup->library_text);
    if (setup->edition) {
        char *edition = format("%d.%d", setup->edition / 100, setup->edition % 100);
        set_text(library, "standard", edition);
        free(edition);
    }
    if (setup->options.held_edition) {
        char *edition =
            format("%d.%d", setup->options.held_edition / 100, setup->options.held_edition % 100);
        set_text(library, "held_to", edition);
        free(edition);
    }
    set_text(library, "file", setup->abi_library);
    set_text(library, "found_by",
             setup->library_text   ? "probe"
             : setup->library.name ? "launcher"
                                   : NULL);
    return library;
}

static json_t *describe_machine(const Setup *setup)
{
    json_t *machine = json_object();
    struct utsname system;
    if (uname(&system) >= 0) {
        set_text(machine, "host", system.nodename);
        set_text(machine, "system", system.sysname);
        set_text(machine, "release", system.release);
        set_text(machine, "architecture", system.machine);
    }
    set_whole(machine, "cores", setup->cores);
    set_whole(machine, "memory_mb", (long long)(setup->memory_gb * 1024));
    return machine;
}

static json_t *describe_nodes(const Cluster *cluster)
{
    json_t *nodes = json_array();
    for (const Node *node = cluster->nodes; node < cluster->nodes + cluster->count; node++)
        json_array_append_new(
            nodes, json_pack("{s:o, s:i}", "name", json_text(node->name), "cpus", node->cpus));
    return nodes;
}

/* Vendors publish records, so they hold only what bears on MPI, and no secret that looks so. */
static json_t *describe_environment(void)
{
    static const char wanted[] =
        "MPICH_* MPIR_* MPIEXEC_* MPITEST_* HYDRA_* ROMIO_* OMPI_* PMIX_MCA_* "
        "PRTE_MCA_* MV2_* MVP_* I_MPI_* UCX_* UCC_* FI_* PSM2_* PSM3_* HWLOC_*";
    static const char secret[] =
        "*KEY* *TOKEN* *SECRET* *PASSW* *AUTH* *CRED* *LICENSE* *PRECONDITION*";
    List wanted_globs = {0}, secret_globs = {0};
    json_t *environment = json_object();
    list_split(&wanted_globs, wanted, " ");
    list_split(&secret_globs, secret, " ");
    for (char **setting = environ; *setting; setting++) {
        char *raw = format("%.*s", (int)strcspn(*setting, "="), *setting);
        char *name = printable(raw), *upper = printable(raw);
        for (char *c = upper; *c; c++)
            *c = (char)toupper((unsigned char)*c);
        if (list_matches(&wanted_globs, name) && !list_matches(&secret_globs, upper))
            set_text(environment, name, getenv(raw));
        free(raw);
        free(name);
        free(upper);
    }
    list_free(&wanted_globs);
    list_free(&secret_globs);
    return environment;
}

json_t *header_new(const Setup *setup, int argc, char **argv)
{
    json_t *header = json_object(), *ids = json_array();
    List aids = {0}, arguments = {argv + 1, (size_t)argc - 1};
    time_t started = time(NULL);
    struct tm local;
    char date[64];
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%S%z", localtime_r(&started, &local));
    aid_names(possible_aids(setup), &aids);
    for (size_t i = 0; i < setup->count; i++)
        json_array_append_new(ids, json_string(setup->selected[i]->id));

    set_whole(header, "format", RECORD_FORMAT);
    set_text(header, "mpitest", PACKAGE_VERSION);
    set_text(header, "started", date);
    json_object_set_new(header, "library", describe_library(setup));
    json_object_set_new(header, "launcher", json_list(&setup->launcher));
    json_object_set_new(header, "machine", describe_machine(setup));
    json_object_set_new(header, "options", json_list(&arguments));
    set_member(header, "environment", describe_environment());
    set_member(header, "settings", json_list(&setup->options.settings));
    json_object_set_new(header, "seed", json_integer(setup->options.seed));
    set_text(header, "only_case", setup->options.only_case);
    json_object_set_new(header, "aids", json_list(&aids));
    set_member(header, "nodes", describe_nodes(&setup->cluster));
    set_member(header, "shard", json_incref(setup->shard));
    json_object_set_new(header, "selected", ids);
    list_free(&aids);
    return header;
}

bool header_resumable(const Setup *setup, const json_t *header, const Record *earlier, bool *keep)
{
    static const char *const must_agree[] = {"library",   "launcher", "seed",
                                             "only_case", "settings", "shard"};
    static const char advice[] = "give the options of that run, or leave out --resume";
    size_t kept = 0, finished = earlier->count - earlier->totals[STATUS_NOT_RUN];
    if (finished == 0)
        return true;
    for (size_t i = 0; i < COUNT(must_agree); i++)
        if (!same_member(header, earlier->header, must_agree[i]))
            return complain("cannot resume: the record has another %s; %s", must_agree[i], advice);

    for (size_t i = 0; i < setup->count; i++) {
        const Entry *entry = setup->selected[i];
        json_t *result = record_find(earlier, entry->id);
        if (result_status(result) != STATUS_NOT_RUN && get_whole(result, "np") == entry->np) {
            keep[json_integer_value(json_object_get(earlier->numbers, entry->id))] = true;
            kept++;
        }
        json_decref(result);
    }
    return kept == finished ||
           complain("cannot resume: %zu finished entries are no longer selected, or have another "
                    "process count; %s",
                    finished - kept, advice);
}
