#include "cluster.h"

void cluster_add(Cluster *cluster, const char *name, int cpus)
{
    size_t i = cluster->count;
    while (i > 0 && !same(cluster->nodes[i - 1].name, name))
        i--;
    if (i == 0) {
        cluster->nodes = grown(cluster->nodes, cluster->count, sizeof(Node));
        cluster->nodes[cluster->count] = (Node){.name = copy_string(name)};
        i = ++cluster->count;
    }
    Node *node = &cluster->nodes[i - 1];
    node->free = node->cpus += cpus;
    cluster->free = cluster->cpus += cpus;
    if (node->cpus > cluster->most_cpus)
        cluster->most_cpus = node->cpus;
}

Cluster cluster_idle_copy(const Cluster *cluster)
{
    Cluster copy = *cluster;
    copy.nodes = zeroed(cluster->count, sizeof(Node));
    copy.free = copy.cpus;
    for (size_t i = 0; i < cluster->count; i++) {
        copy.nodes[i] = cluster->nodes[i];
        copy.nodes[i].free = copy.nodes[i].cpus;
    }
    return copy;
}

void cluster_free(Cluster *cluster)
{
    for (size_t i = 0; i < cluster->count; i++)
        free(cluster->nodes[i].name);
    free(cluster->nodes);
    *cluster = (Cluster){0};
}

char *cluster_refusal(const Cluster *cluster, const Entry *entry)
{
    if (cluster->count == 0)
        return NULL;
    if (entry->placement == PLACE_PER_NODE && (size_t)entry->np > cluster->count)
        return format("one rank per node needs %d nodes, and there are %zu", entry->np,
                      cluster->count);
    if (entry->spawns && entry_processes(entry) > cluster->cpus)
        return format("with those that it spawns it needs %d CPUs, and there are %ld",
                      entry_processes(entry), cluster->cpus);
    return NULL;
}

static int divide_up(int amount, int parts)
{
    return (amount + parts - 1) / parts;
}

int cluster_nodes_for(const Cluster *cluster, const Entry *entry)
{
    int wanted = divide_up(entry->np, cluster->most_cpus);
    if (entry->placement == PLACE_ONE_NODE || entry->np == 1)
        return 1;
    if (entry->placement == PLACE_PER_NODE)
        wanted = entry->np;
    if (wanted < 2)
        wanted = 2;
    return (size_t)wanted < cluster->count ? wanted : (int)cluster->count;
}

/* The first nodes that have room. A node too small for its block will do once it is idle. */
bool cluster_find(const Cluster *cluster, const Entry *entry, bool whole_nodes, Spot *spot)
{
    int wanted = cluster_nodes_for(cluster, entry), found = 0;
    /* In a full cluster, this spares looking at every node for every waiting entry. */
    bool may_fit = cluster->free >= entry->np || cluster->free >= cluster->most_cpus ||
                   cluster->free == cluster->cpus;
    Share *shares = spot ? zeroed((size_t)wanted, sizeof *shares) : NULL;
    for (size_t i = 0; i < cluster->count && found < wanted && may_fit; i++) {
        const Node *node = &cluster->nodes[i];
        if (node->free == 0)
            continue;
        int ranks = entry->np / wanted + (found < entry->np % wanted);
        int cpus = ranks + divide_up(entry->spawns, wanted);
        bool last_chance = cluster->count - i <= (size_t)(wanted - found);
        if (cpus > node->cpus && node->cpus < cluster->most_cpus && !last_chance)
            continue;
        if (whole_nodes || cpus > node->cpus)
            cpus = node->cpus;
        if (node->free < cpus)
            continue;
        if (shares)
            shares[found] = (Share){i, ranks, cpus};
        found++;
    }
    if (spot && found == wanted)
        *spot = (Spot){shares, (size_t)wanted};
    else
        free(shares);
    return found == wanted;
}

static void account(Cluster *cluster, const Spot *spot, int sign)
{
    for (const Share *share = spot->shares; share < spot->shares + spot->count; share++) {
        cluster->nodes[share->node].free += sign * share->cpus;
        cluster->free += (long)sign * share->cpus;
    }
}

void cluster_take(Cluster *cluster, const Spot *spot)
{
    account(cluster, spot, -1);
}

void cluster_give_back(Cluster *cluster, Spot *spot)
{
    account(cluster, spot, 1);
    free(spot->shares);
    *spot = (Spot){0};
}

char *spot_text(const Cluster *cluster, const Spot *spot, bool with_ranks)
{
    Text text = {0};
    for (size_t i = 0; i < spot->count; i++) {
        text_separate(&text, ",");
        text_put(&text, cluster->nodes[spot->shares[i].node].name);
        if (with_ranks)
            text_printf(&text, ":%d", spot->shares[i].ranks);
    }
    return text_take(&text);
}

bool spot_is_crowded(const Cluster *cluster, const Spot *spot)
{
    for (size_t i = 0; i < spot->count; i++)
        if (spot->shares[i].ranks > cluster->nodes[spot->shares[i].node].cpus)
            return true;
    return false;
}
