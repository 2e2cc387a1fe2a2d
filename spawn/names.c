/* A published name leads to its port, until it is unpublished. */
#include "support.h"

#include <time.h>

enum { NAME_SIZE = 200 };

static const char found_rule[] = "MPI-5.0 11.9.4: a lookup gives the port published under the name";
static const char absent_rule[] =
    "MPI-5.0 11.9.4: looking up a name that is not published raises MPI_ERR_NAME";

/* The scope of a name may be wider than the job, so each begins with this. */
static char job[40];
/* Each process has two open ports, and knows the names of those of the last rank, the server. */
static char *own_ports[2], ports[2][MPI_MAX_PORT_NAME];
/* Whether the scope of the server's names includes this process. */
static bool in_scope;

static bool is_server(void)
{
    return MTest_Rank() == MTest_Size() - 1;
}

static const char *service(const char *ending)
{
    static char name[NAME_SIZE];
    snprintf(name, sizeof name, "%s%s", job, ending);
    return name;
}

/* The server makes the call, between the lookups of the others. All learn its result. */
static int by_server(int (*call)(const char *, MPI_Info, const char *), const char *ending,
                     int port)
{
    int error = MPI_SUCCESS;
    MTEST_CALL(MPI_Barrier(MPI_COMM_WORLD));
    if (is_server())
        error = class_of(call(service(ending), MPI_INFO_NULL, ports[port]));
    MTEST_CALL(MPI_Bcast(&error, 1, MPI_INT, MTest_Size() - 1, MPI_COMM_WORLD));
    return error;
}

static void publish(const char *ending, int port)
{
    MTEST_CALL(by_server(MPI_Publish_name, ending, port));
}

static void unpublish(const char *ending, int port)
{
    MTEST_CALL(by_server(MPI_Unpublish_name, ending, port));
}

static void check_found(const char *ending, int port)
{
    if (!in_scope)
        return;
    char *found = MTest_Buffer(MPI_MAX_PORT_NAME, 1);
    MTest_Detail("name \"%s\"", ending);
    if (MTEST_CHECK_INT(class_of(MPI_Lookup_name(service(ending), MPI_INFO_NULL, found)),
                        MPI_SUCCESS, found_rule))
        MTEST_CHECK_BYTES(found, ports[port], strlen(ports[port]) + 1, found_rule);
    MTEST_FREE_BUFFER(found, found_rule);
}

static void check_absent(const char *ending)
{
    char found[MPI_MAX_PORT_NAME];
    MTest_Detail("name \"%s\"", ending);
    MTEST_CHECK_INT(class_of(MPI_Lookup_name(service(ending), MPI_INFO_NULL, found)), MPI_ERR_NAME,
                    absent_rule);
}

/* The library chooses the scope, and an empty one means that it has no name service. */
static bool find_scope(void)
{
    char found[MPI_MAX_PORT_NAME];
    if (!is_supported("MPI_Publish_name", by_server(MPI_Publish_name, "scope", 0), MPI_COMM_WORLD))
        return false;
    int error = MPI_Lookup_name(service("scope"), MPI_INFO_NULL, found), anywhere;
    in_scope = error == MPI_SUCCESS;
    MTEST_CALL(MPI_Allreduce(&(int){in_scope}, &anywhere, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD));
    by_server(MPI_Unpublish_name, "scope", 0);
    return anywhere || is_supported("MPI_Lookup_name", error, MPI_COMM_WORLD);
}

static void check_life_cycle(void)
{
    check_absent("ocean");
    for (int port = 0; port < 2; port++) {
        publish("ocean", port);
        check_found("ocean", port);
        check_found("ocean", port);
        unpublish("ocean", port);
        check_absent("ocean");
    }
}

/* Unpublishing in each order, since a library may keep its names in a list. */
static void check_synonyms(void)
{
    static const char *const names[] = {"sea", "ocean", "main"};
    for (int first = 0; first < 3; first++) {
        for (int i = 0; i < 3; i++)
            publish(names[i], 0);
        for (int gone = 0; gone < 3; gone++) {
            for (int i = gone; i < 3; i++)
                check_found(names[(first + i) % 3], 0);
            unpublish(names[(first + gone) % 3], 0);
            check_absent(names[(first + gone) % 3]);
        }
    }
}

/* Two names that a careless library takes for one. It may refuse the first, but not mix them up. */
static void check_distinct(const char *first, const char *second)
{
    if (!is_supported("publishing such a name", by_server(MPI_Publish_name, first, 0),
                      MPI_COMM_WORLD))
        return;
    check_found(first, 0);
    check_absent(second);
    int error = by_server(MPI_Publish_name, second, 1);
    if (MTEST_CHECK_INT(error, MPI_SUCCESS, "MPI-5.0 11.9.4: a name that is free can be published"))
        check_found(second, 1);
    check_found(first, 0);
    unpublish(first, 0);
    if (error == MPI_SUCCESS) {
        check_found(second, 1);
        by_server(MPI_Unpublish_name, second, 1);
    }
}

static void check_similar(void)
{
    check_distinct("ocean", "oceans");
    check_distinct("oceans", "ocean");
    check_distinct("ocean", "Ocean");
}

static void check_blanks(void)
{
    check_distinct("deep sea", "deep ocean");
}

static void check_signs(void)
{
    check_distinct("a=b;c/d:1", "a=b;c/d:2");
}

static void check_long(void)
{
    char names[2][101];
    for (int i = 0; i < 2; i++)
        snprintf(names[i], sizeof names[i], "%0100d", i);
    check_distinct(names[0], names[1]);
}

static MPI_Comm connect_by_name(void)
{
    char found[MPI_MAX_PORT_NAME] = "";
    MTEST_CALL(MPI_Lookup_name(service("ocean"), MPI_INFO_NULL, found));
    /* A wrong name could lead anywhere. */
    if (!MTEST_CHECK_STR(found, ports[1], found_rule))
        MPI_Abort(MPI_COMM_WORLD, 1);
    return connect_to(found, 0, MPI_COMM_SELF);
}

/* The clients come one by one, since a library need not queue attempts. */
static void check_connecting(void)
{
    if (MTest_Size() < 2) {
        MTest_Skip("a connection needs two processes");
        return;
    }
    publish("ocean", 1);
    for (int client = 0; client < MTest_Size() - 1; client++) {
        int comes = in_scope;
        MTEST_CALL(MPI_Bcast(&comes, 1, MPI_INT, client, MPI_COMM_WORLD));
        if (comes && (is_server() || MTest_Rank() == client)) {
            MPI_Comm inter =
                is_server() ? accept_at(ports[1], 0, MPI_COMM_SELF) : connect_by_name();
            check_bridge(inter, MPI_COMM_SELF, 1, is_server(), found_rule);
            disconnect(&inter);
        }
        MTEST_CALL(MPI_Barrier(MPI_COMM_WORLD));
    }
    unpublish("ocean", 1);
}

static void check_unpublishing_twice(void)
{
    publish("twice", 0);
    unpublish("twice", 0);
    int class = by_server(MPI_Unpublish_name, "twice", 0);
    if (class != MPI_ERR_SERVICE)
        MTEST_ADVISE("MPI-5.0 11.9.4: unpublishing twice is erroneous, with MPI_ERR_SERVICE",
                     "the class is %d", class);
}

static void with_service(void (*check)(void), int number)
{
    int opened = 0;
    snprintf(job, sizeof job, "mpitest%lx-%lx-%d-", (long)getpid(), (long)time(NULL), number);
    MTEST_CALL(MPI_Bcast(job, sizeof job, MPI_CHAR, 0, MPI_COMM_WORLD));
    for (; opened < 2 && (own_ports[opened] = open_port(MPI_COMM_WORLD)); opened++)
        memcpy(ports[opened], own_ports[opened], MPI_MAX_PORT_NAME);
    MTEST_CALL(MPI_Bcast(ports, sizeof ports, MPI_CHAR, MTest_Size() - 1, MPI_COMM_WORLD));
    if (opened == 2 && find_scope())
        check();
    while (opened-- > 0)
        close_port(own_ports[opened]);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*check)(void);
    } cases[] = {
        {"publish, look up, unpublish", check_life_cycle},
        {"several names for one port", check_synonyms},
        {"similar names", check_similar},
        {"names with blanks", check_blanks},
        {"names with signs", check_signs},
        {"long names", check_long},
        {"connecting by name", check_connecting},
        {"unpublishing twice", check_unpublishing_twice},
    };
    MTest_Init(&argc, &argv);
    for (size_t i = 0; i < MTEST_COUNT(cases); i++)
        if (MTest_Case("%s", cases[i].name))
            with_service(cases[i].check, (int)i);
    return MTest_Done();
}
