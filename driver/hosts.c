#include "hosts.h"

#include "escape.h"
#include "launch.h"
#include "slurm.h"

#include <ctype.h>

static bool is_host_name(const char *name)
{
    for (const char *c = name; *c; c++)
        if (!isalnum((unsigned char)*c) && (c == name || !strchr("._-", *c)))
            return false;
    return true;
}

/* Hydra writes "node:4" and Open MPI "node slots=4"; PBS and LSF repeat the name for each CPU. */
static void read_host(Cluster *cluster, TextFile *file, char *line)
{
    List words = {0};
    long long cpus = 1;
    line[strcspn(line, "#")] = '\0';
    list_split(&words, line, " \t:=");
    size_t count_at = words.count > 1 && same(words.items[1], "slots") ? 2 : 1;
    bool has_count = words.count > 1;
    /* Open MPI's max_slots, or Grid Engine's queue, may follow. */
    if (words.count == 0 || !is_host_name(words.items[0]) ||
        (has_count &&
         (count_at >= words.count || !parse_whole(words.items[count_at], 1, MAX_RANKS, &cpus))))
        problem_error(file->problems, file->place, "expected HOST, HOST:CPUS or HOST slots=CPUS");
    else
        cluster_add(cluster, words.items[0], (int)cpus);
    list_free(&words);
}

void hostfile_read(Cluster *cluster, TextFile *file)
{
    for (char *line; (line = textfile_line(file));)
        read_host(cluster, file, line);
    if (cluster->count == 0 && file->problems->errors == 0)
        problem_error(file->problems, (Place){file->place.file, 0}, "it names no host");
}

static bool load_hostfile(Cluster *cluster, const char *path)
{
    Problems problems = {0};
    TextFile file;
    if (textfile_open(&file, path, &problems)) {
        hostfile_read(cluster, &file);
        textfile_close(&file);
    }
    problems_print(&problems);
    return problems.errors == 0;
}

/* One who places ranks by the launcher's own means keeps doing so. */
static bool user_places_ranks(const Options *options)
{
    static const char flags[] = "-host* --host* -H -f -machinefile --machinefile -ppn -N* --nodes* "
                                "-w --nodelist* --ntasks-per-node* --map-by* -map-by -npernode";
    List globs = {0}, words = {0};
    bool places = options->ppn > 0;
    list_split(&globs, flags, " ");
    split_words(options->launcher ? options->launcher : "", &words);
    list_extend(&words, &options->launcher_args);
    for (size_t i = 0; i < words.count; i++)
        places |= list_matches(&globs, words.items[i]);
    places &= !is_template(&words);
    list_free(&globs);
    list_free(&words);
    return places;
}

bool hosts_find(Setup *setup)
{
    const Options *options = &setup->options;
    if (list_has(&options->placements, "launcher"))
        return true;
    if (options->hostfile)
        return load_hostfile(&setup->cluster, options->hostfile);
    bool ours_to_place = options->placements.count > 0 ||
                         !(options->singleton || options->batch || user_places_ranks(options));
    if (slurm_job() && ours_to_place && !slurm_read_allocation(&setup->cluster))
        return false;
    return setup->cluster.count > 0 || options->placements.count == 0 || options->list ||
           options->check || complain("--placement needs a Slurm allocation or --hostfile");
}

bool is_template(const List *words)
{
    for (size_t i = 0; i < words->count; i++)
        if (strstr(words->items[i], "{np}"))
            return true;
    return false;
}

void add_filled(List *argv, const List *words, const Setup *setup, const Entry *entry,
                const Spot *spot)
{
    const Cluster *cluster = &setup->cluster;
    bool placed = spot->count > 0;
    struct {
        const char *name;
        char *value;
    } fields[] = {
        {"{np}", format("%d", entry->np)},
        {"{hosts}", placed ? spot_text(cluster, spot, true) : format("localhost:%d", entry->np)},
        {"{nodes}", placed ? spot_text(cluster, spot, false) : copy_string("localhost")},
        {"{nodecount}", format("%zu", placed ? spot->count : 1)},
        {"{ppn}", format("%d", placed ? spot->shares[0].ranks : entry->np)},
        {"{limit}", format("%.0f", entry_time_limit(&setup->options, entry))},
    };
    for (size_t i = 0; i < words->count; i++) {
        Text word = {0};
        for (const char *c = words->items[i]; *c;) {
            size_t k = 0;
            while (k < COUNT(fields) && !starts_with(c, fields[k].name))
                k++;
            if (k < COUNT(fields))
                text_put(&word, fields[k].value);
            else
                text_add(&word, c, 1);
            c += k < COUNT(fields) ? strlen(fields[k].name) : 1;
        }
        list_take(argv, text_take(&word));
    }
    for (size_t k = 0; k < COUNT(fields); k++)
        free(fields[k].value);
}
