/* Processes that share no communicator meet through a port, or through a socket. They are parents
 * and children that have disconnected. */
#include "support.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

enum { CHILDREN = 2 };

/* Rank 0 of one group tells all of the other. */
static void tell(void *data, int size, bool telling, MPI_Comm inter)
{
    int root = !telling ? 0 : rank_in(inter) == 0 ? MPI_ROOT : MPI_PROC_NULL;
    MTEST_CALL(MPI_Bcast(data, size, MPI_BYTE, root, inter));
}

static void check_reunion(MPI_Comm inter, int remote_size, const char *rule)
{
    check_bridge(inter, MPI_COMM_WORLD, remote_size, is_child(), rule);
    part(&inter);
}

/* First the parents accept, and then the children. */
static void check_ports(void)
{
    char *port = is_child() ? NULL : open_port(MPI_COMM_WORLD), remote_port[MPI_MAX_PORT_NAME];
    MPI_Comm inter = is_child() || port ? meet_family(CHILDREN) : MPI_COMM_NULL;
    if (inter != MPI_COMM_NULL) {
        int remote_size = remote_size_of(inter);
        if (is_child())
            port = open_port(MPI_COMM_WORLD);
        if (!MTEST_CHECK(port, "MPI-5.0 11.8.2: children are MPI processes like their parents"))
            MPI_Abort(MPI_COMM_WORLD, 1);
        for (int children = 0; children < 2; children++)
            tell(is_child() == children ? port : remote_port, MPI_MAX_PORT_NAME,
                 is_child() == children, inter);
        part(&inter);
        for (int children = 0; children < 2; children++) {
            inter = is_child() == children
                        ? accept_at(port, 0, MPI_COMM_WORLD)
                        : connect_to(remote_port, MTest_Size() - 1, MPI_COMM_WORLD);
            check_reunion(inter, remote_size,
                          "MPI-5.0 11.9: a connection joins two groups that were independent");
        }
    }
    if (port)
        close_port(port);
}

static int must_work(int result, const char *call)
{
    if (result < 0) {
        MTEST_FAIL("the test needs a socket on the loopback interface", "%s: %s", call,
                   strerror(errno));
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    return result;
}

/* The other end may still be in an MPI call that ends only if this process makes progress. */
static void await_input(int fd)
{
    int found;
    while (poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, 1) == 0)
        MTEST_CALL(MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE));
}

static bool leaders_share_a_host(MPI_Comm inter)
{
    char hosts[2][MPI_MAX_PROCESSOR_NAME] = {""};
    int length;
    MTEST_CALL(MPI_Get_processor_name(hosts[is_child()], &length));
    MTEST_CALL(MPI_Bcast(hosts[is_child()], sizeof *hosts, MPI_CHAR, 0, MPI_COMM_WORLD));
    for (int children = 0; children < 2; children++)
        tell(hosts[children], sizeof *hosts, is_child() == children, inter);
    return strcmp(hosts[0], hosts[1]) == 0;
}

/* Returns a socket between the two ranks 0, and -1 on the others. */
static int link_leaders(MPI_Comm inter)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr *generic = (struct sockaddr *)&address;
    socklen_t size = sizeof address;
    int fd = MTest_Rank() == 0 ? must_work(socket(AF_INET, SOCK_STREAM, 0), "socket") : -1;
    if (fd >= 0 && !is_child()) {
        must_work(bind(fd, generic, size), "bind");
        must_work(listen(fd, 1), "listen");
        must_work(getsockname(fd, generic, &size), "getsockname");
    }
    tell(&address.sin_port, sizeof address.sin_port, !is_child(), inter);
    if (fd >= 0 && is_child())
        must_work(connect(fd, generic, size), "connect");
    if (fd < 0 || is_child())
        return fd;
    await_input(fd);
    int accepted = must_work(accept(fd, NULL, NULL), "accept");
    close(fd);
    return accepted;
}

static void check_quiescent(int fd)
{
    static const char rule[] = "MPI-5.0 11.10.5: after a join the socket is open and quiescent";
    unsigned char out[8], in[8];
    int flags = fcntl(fd, F_GETFL);
    if (!MTEST_CHECK(flags >= 0, rule))
        return;
    if (flags & O_NONBLOCK) {
        MTEST_ADVISE(rule, "the socket has become nonblocking");
        must_work(fcntl(fd, F_SETFL, flags & ~O_NONBLOCK), "fcntl");
    }
    MTest_Fill(out, sizeof out, is_child(), 0);
    if (!MTEST_CHECK_INT(send(fd, out, sizeof out, MSG_NOSIGNAL), sizeof out, rule))
        return;
    await_input(fd);
    if (MTEST_CHECK_INT(recv(fd, in, sizeof in, MSG_WAITALL), sizeof in, rule))
        MTEST_CHECK_FILLED(in, sizeof in, !is_child(), 0, rule);
}

static MPI_Comm join(int fd)
{
    MPI_Comm joined = MPI_COMM_SELF;
    MTEST_CALL(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
    MTEST_CALL(MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN));
    if (!is_supported("MPI_Comm_join", MPI_Comm_join(fd, &joined), MPI_COMM_SELF))
        return MPI_COMM_NULL;
    if (joined == MPI_COMM_NULL)
        MTest_Skip("MPI_Comm_join gives MPI_COMM_NULL in this library");
    else
        check_bridge(joined, MPI_COMM_SELF, 1, is_child(),
                     "MPI-5.0 11.10.5: a join connects the processes at the ends of the socket");
    check_quiescent(fd);
    return joined;
}

static void check_join(void)
{
    MPI_Comm inter = meet_family(CHILDREN), joined = MPI_COMM_NULL, leaders = MPI_COMM_NULL;
    if (inter == MPI_COMM_NULL)
        return;
    if (!leaders_share_a_host(inter)) {
        MTest_Skip("the children run on another host, out of reach of a loopback socket");
        part(&inter);
        return;
    }
    int fd = link_leaders(inter), remote_size = remote_size_of(inter);
    /* To join processes that are connected is undefined. */
    part(&inter);
    if (fd >= 0) {
        joined = join(fd);
        close(fd);
    }
    int worked = joined != MPI_COMM_NULL;
    MTEST_CALL(MPI_Bcast(&worked, 1, MPI_INT, 0, MPI_COMM_WORLD));
    if (!worked) {
        MTest_Skip("the library cannot join");
        return;
    }
    if (fd >= 0)
        leaders = merge_checked(joined, is_child());
    MTEST_CALL(MPI_Intercomm_create(MPI_COMM_WORLD, 0, leaders, !is_child(), 0, &inter));
    check_reunion(inter, remote_size, "MPI-5.0 11.10.5: a join can lead to further processes");
    if (fd >= 0) {
        MTEST_CALL(MPI_Comm_free(&leaders));
        disconnect(&joined);
    }
}

int main(int argc, char **argv)
{
    start_family(&argc, &argv);
    if (family_case("through ports"))
        check_ports();
    if (family_case("through a socket"))
        check_join();
    return end_family();
}
