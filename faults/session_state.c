/* Sessions: their life, their process sets, and what is made from those. */
#include "when.h"

#ifdef HAVE_MPI_SESSION_INIT
static atomic_int open_sessions;
static _Thread_local MPI_Comm last_whole = MPI_COMM_NULL;
static _Thread_local MPI_Session last_asked = MPI_SESSION_NULL, whole_asked = MPI_SESSION_NULL;

static bool is_self(const char *name)
{
    return strcmp(name, "mpi://SELF") == 0;
}

static bool has_key(MPI_Info info, const char *key)
{
    int length = 0, found = 0;
    char none;
    if (info != MPI_INFO_NULL)
        PMPI_Info_get_string(info, key, &length, &none, &found);
    return found;
}

static MPI_Group whole_group(MPI_Session session)
{
    MPI_Group group;
    PMPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    return group;
}

static MPI_Group reversed(MPI_Group group)
{
    int range[][3] = {{group_size(group) - 1, 0, -1}};
    PMPI_Group_range_incl(group, 1, range, &group);
    return group;
}

/* The same members in the order of mpi://WORLD. */
static MPI_Group in_order(MPI_Group group)
{
    PMPI_Group_intersection(whole_group(last_asked), group, &group);
    return group;
}

/* Hands out one object again and again, as far as its keys go. */
static void share_keys(MPI_Info *kept, MPI_Info *fresh)
{
    if (*kept != MPI_INFO_NULL) {
        PMPI_Info_dup(*kept, fresh);
        *kept = MPI_INFO_NULL;
    } else {
        *kept = *fresh;
    }
}
static MPI_Info kept_info = MPI_INFO_NULL;

// clang-format off
WRAP(MPI_Session_init, (MPI_Info info, MPI_Errhandler handler, MPI_Session *session),
     (info, handler, session),
     DROPS(session)
     WHEN(has_key(info, "mpitest_unknown_hint"), "unknown_hint", "refuses an unknown hint",
          return MPI_ERR_INFO_KEY)
     WHEN(open_sessions >= 16, "at_most_16", "allows only 16 sessions", return MPI_ERR_OTHER)
     WHEN(!before_init(), "not_beside", "fails after MPI_Init", return MPI_ERR_OTHER),
     open_sessions++)

WRAP(MPI_Session_finalize, (MPI_Session *session), (session),
     KEEPS(session)
     open_sessions--;
     last_whole = MPI_COMM_NULL;
     WHEN(open_sessions == 0 && before_init(), "drops_sends", "ends before its sends are through",
          *session = MPI_SESSION_NULL; return MPI_SUCCESS),)

WRAP(MPI_Session_get_num_psets, (MPI_Session session, MPI_Info info, int *count),
     (session, info, count),
     DROPS(count),
     ADDS_ONE(count) TAKES_ONE(count)
     WHEN(info != MPI_INFO_NULL, "none_with_hint", "finds no set if given a hint", *count = 0))

WRAP(MPI_Session_get_nth_pset, (MPI_Session session, MPI_Info info, int n, int *length, char *name),
     (session, info, n, length, name),
     const int room = *length;
     IGNORES(n, 0)
     WHEN(room > 0 && room < 8, "one_more", "writes one character past its room", ++*length),
     WHEN(room == 0, "without_null", "does not count the null", --*length)
     WHEN(room == 0, "clears", "clears the name although the length is 0", *name = '\0')
     WHEN(room > 0 && room < 8, "unterminated", "leaves no null in a cut name", name[room - 1] = 'x')
     WHEN(room > 8 && is_self(name), "lower_case", "lists mpi://self", memcpy(name + 6, "self", 4)))

WRAP(MPI_Session_get_pset_info, (MPI_Session session, const char *name, MPI_Info *info),
     (session, name, info),
     DROPS(info)
     WHEN(is_self(name), "self_as_world", "gives the size of mpi://WORLD for mpi://SELF",
          name = "mpi://WORLD"),
     WHEN(true, "no_size", "leaves mpi_size out", PMPI_Info_delete(*info, "mpi_size"))
     WHEN(true, "shared", "shows changes to an earlier result", share_keys(&kept_info, info)))

WRAP(MPI_Session_get_info, (MPI_Session session, MPI_Info *info), (session, info),
     DROPS(info),
     WHEN(true, "no_level", "leaves thread_level out", PMPI_Info_create(info))
     WHEN(true, "level_number", "gives the level as a number",
          PMPI_Info_set(*info, "thread_level", "3"))
     WHEN(true, "shared", "shows changes to an earlier result", share_keys(&kept_info, info)))

WRAP(MPI_Group_from_session_pset, (MPI_Session session, const char *name, MPI_Group *group),
     (session, name, group),
     DROPS(group)
     last_asked = session;
     WHEN(is_self(name), "self_is_world", "takes mpi://SELF for mpi://WORLD", name = "mpi://WORLD"),
     WHEN(is_self(name), "self_is_first", "puts rank 0 into mpi://SELF",
          PMPI_Group_incl(whole_group(session), 1, (int[]){0}, group)))

WRAP(MPI_Comm_create_from_group,
     (MPI_Group group, const char *tag, MPI_Info info, MPI_Errhandler handler, MPI_Comm *comm),
     (group, tag, info, handler, comm),
     IGNORES(handler, MPI_ERRORS_ARE_FATAL)
     WHEN(group_size(group) == 0, "empty_unwritten", "does not write comm for an empty group",
          return MPI_SUCCESS)
     WHEN(strlen(tag) > 63, "long_tag", "refuses a tag of more than 63 characters",
          return MPI_ERR_ARG)
     WHEN(strchr(tag, ' '), "tag_with_blank", "refuses a tag with a blank", return MPI_ERR_ARG)
     WHEN(group_size(group) > 1 && open_sessions > 0, "sorts", "ignores the order of the group",
          group = in_order(group))
     WHEN(open_sessions > 4 && group_size(group) > 1 && last_whole != MPI_COMM_NULL &&
          whole_asked != last_asked, "one_context", "gives two sessions one context",
          *comm = last_whole; last_whole = MPI_COMM_NULL; return MPI_SUCCESS),
     last_whole = *comm; whole_asked = last_asked;
     WHEN(has_key(info, "mpi_assert_no_any_tag"), "asserts", "takes a false assertion for true",
          MPI_Info on; PMPI_Info_create(&on); PMPI_Info_set(on, "mpi_assert_no_any_tag", "true");
          PMPI_Comm_set_info(*comm, on)))

WRAP(MPI_Intercomm_create_from_groups,
     (MPI_Group local, int leader, MPI_Group remote, int remote_leader, const char *tag,
      MPI_Info info, MPI_Errhandler handler, MPI_Comm *comm),
     (local, leader, remote, remote_leader, tag, info, handler, comm),
     DROPS(comm)
     IGNORES(handler, MPI_ERRORS_ARE_FATAL)
     WHEN(leader > 0, "first_leads", "refuses a leader other than rank 0", return MPI_ERR_RANK)
     WHEN(remote == local, "checks_remote", "checks the remote group where it is not significant",
          return MPI_ERR_GROUP)
     WHEN(group_size(local) > 1, "reverses", "reverses the local group",
          local = reversed(local); leader = group_size(local) - 1 - leader),)

/* Calls that lean on the World Model. */
#define NEEDS_WORLD                                                                                \
    WHEN(before_init() && open_sessions > 0, "needs_world", "fails without MPI_Init",              \
         return MPI_ERR_OTHER)

WRAP(MPI_Comm_get_attr, (MPI_Comm comm, int key, void *value, int *flag), (comm, key, value, flag),,
     WHEN(key == MPI_TAG_UB && before_init(), "no_tag_bound", "has no MPI_TAG_UB without MPI_Init",
          *flag = 0)
     WHEN(key == MPI_TAG_UB && open_sessions > 0 && is_intercomm(comm), "no_inter_tag_bound",
          "has no MPI_TAG_UB on a session's intercommunicator", *flag = 0))
WRAP(MPI_Win_create_dynamic, (MPI_Info info, MPI_Comm comm, MPI_Win *win), (info, comm, win),
     NEEDS_WORLD,)
WRAP(MPI_Buffer_attach, (void *buffer, int size), (buffer, size), NEEDS_WORLD,)
WRAP(MPI_Comm_disconnect, (MPI_Comm *comm), (comm), NEEDS_WORLD,)
WRAP(MPI_Dims_create, (int size, int count, int dims[]), (size, count, dims), NEEDS_WORLD,)
WRAP(MPI_Get_processor_name, (char *name, int *length), (name, length), NEEDS_WORLD,)
WRAP(MPI_Init, (int *argc, char ***argv), (argc, argv),
     WHEN(open_sessions > 0, "not_in_session", "fails while a session is open",
          return MPI_ERR_OTHER),)
// clang-format on
#endif
