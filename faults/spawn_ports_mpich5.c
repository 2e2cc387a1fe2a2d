/* Faults in ports, connections, published names and MPI_Comm_join. */
#include "fault.h"

#include <ctype.h>
#include <unistd.h>

enum { NAME_SIZE = 256 };

static bool closed_one;

int MPI_Open_port(MPI_Info info, char *port)
{
    static char first[MPI_MAX_PORT_NAME];
    static int opened;
    if (++opened > 4096 && FAULT("ports_run_out", "closed ports are never released"))
        return MPI_ERR_OTHER;
    int error = NEXT(MPI_Open_port)(info, port);
    if (error != MPI_SUCCESS)
        return error;
    closed_one = false;
    if (!*first)
        snprintf(first, sizeof first, "%s", port);
    else if (FAULT("one_name_for_all", "all ports of a process have one name"))
        memcpy(port, first, sizeof first);
    if (opened == 1 && FAULT("name_overruns", "a byte is stored after MPI_MAX_PORT_NAME"))
        port[MPI_MAX_PORT_NAME] = '\0';
    return error;
}

int MPI_Close_port(const char *port)
{
    closed_one = true;
    return NEXT(MPI_Close_port)(port);
}

/* The ranks of the group in the order of the world, and the root's place among them. */
static void sort_group(MPI_Comm *comm, int *root)
{
    int rank;
    MPI_Comm sorted;
    PMPI_Comm_split(*comm, 0, world_rank(), &sorted);
    PMPI_Comm_rank(sorted, &rank);
    PMPI_Bcast(&rank, 1, MPI_INT, *root, *comm);
    *comm = sorted;
    *root = rank;
}

int MPI_Comm_accept(const char *port, MPI_Info info, int root, MPI_Comm comm, MPI_Comm *inter)
{
    static char used[MPI_MAX_PORT_NAME];
    if (!port && FAULT("accept_checks_everywhere", "accepting needs the name at every rank"))
        return MPI_ERR_PORT;
    if (port && strcmp(port, used) == 0 && FAULT("one_client", "a port accepts only once"))
        return MPI_ERR_PORT;
    if (closed_one && FAULT("close_closes_all", "closing a port closes the others too"))
        return MPI_ERR_PORT;
    snprintf(used, sizeof used, "%s", port ? port : "");
    if (FAULT("servers_in_world_order", "the accepting group is in the order of the world"))
        sort_group(&comm, &root);
    return NEXT(MPI_Comm_accept)(port, info, root, comm, inter);
}

int MPI_Comm_connect(const char *port, MPI_Info info, int root, MPI_Comm comm, MPI_Comm *inter)
{
    if (root != 0 && FAULT("connect_ignores_root", "connecting takes the name from rank 0"))
        root = 0;
    if (FAULT("clients_in_world_order", "the connecting group is in the order of the world"))
        sort_group(&comm, &root);
    return NEXT(MPI_Comm_connect)(port, info, root, comm, inter);
}

static const char *stored_name(const char *service, char name[NAME_SIZE])
{
    snprintf(name, NAME_SIZE, "%s", service);
    if (strlen(name) > 64 && FAULT("names_cut", "only 64 characters of a service name count"))
        name[64] = '\0';
    for (char *c = name; *c; c++)
        if (isupper((unsigned char)*c) && FAULT("names_ignore_case", "capitals do not count"))
            *c = (char)tolower((unsigned char)*c);
    return name;
}

static char last_service[NAME_SIZE], last_port[MPI_MAX_PORT_NAME];
static bool last_is_published;

int MPI_Publish_name(const char *service, MPI_Info info, const char *port)
{
    char name[NAME_SIZE];
    if (last_is_published && strcmp(port, last_port) == 0 &&
        FAULT("one_name_per_port", "a second name for a port replaces the first"))
        PMPI_Unpublish_name(last_service, info, last_port);
    if (strcmp(service, last_service) == 0 &&
        FAULT("old_port_returns", "a name that is published again leads to its former port"))
        port = last_port;
    else
        snprintf(last_port, sizeof last_port, "%s", port);
    snprintf(last_service, sizeof last_service, "%s", service);
    last_is_published = true;
    return NEXT(MPI_Publish_name)(stored_name(service, name), info, port);
}

int MPI_Unpublish_name(const char *service, MPI_Info info, const char *port)
{
    char name[NAME_SIZE];
    if (FAULT("unpublish_ignored", "unpublishing does nothing"))
        return MPI_SUCCESS;
    if (last_is_published && strcmp(service, last_service) != 0 &&
        FAULT("unpublish_takes_newest", "unpublishing also removes the newest name"))
        PMPI_Unpublish_name(last_service, info, last_port);
    last_is_published = false;
    return NEXT(MPI_Unpublish_name)(stored_name(service, name), info, port);
}

int MPI_Lookup_name(const char *service, MPI_Info info, char *port)
{
    char name[NAME_SIZE];
    if (last_is_published && strlen(service) < strlen(last_service) &&
        strncmp(service, last_service, strlen(service)) == 0 &&
        FAULT("lookup_by_prefix", "a lookup finds a name that begins with the one sought"))
        service = last_service;
    int error = NEXT(MPI_Lookup_name)(stored_name(service, name), info, port);
    if (error != MPI_SUCCESS && FAULT("absent_has_wrong_class", "an unknown name is MPI_ERR_PORT"))
        return MPI_ERR_PORT;
    if (error == MPI_SUCCESS && FAULT("lookup_unterminated", "the port name has no final null"))
        port[strlen(port)] = '$';
    return error;
}

int MPI_Comm_join(int fd, MPI_Comm *inter)
{
    int error = NEXT(MPI_Comm_join)(fd, inter);
    if (FAULT("join_leaves_a_byte", "a byte of the handshake is left in the socket") &&
        write(fd, "", 1) != 1)
        abort();
    if (FAULT("join_closes_socket", "the socket is closed"))
        close(fd);
    if (FAULT("join_gives_self", "the result is a duplicate of MPI_COMM_SELF"))
        PMPI_Comm_dup(MPI_COMM_SELF, inter);
    return error;
}
