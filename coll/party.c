/* Describes communicators, and keeps the stock of them. */
#include "party.h"

enum { MAX_CUTS = 4, TURN_TAG = 61, BRIDGE_TAG = 62 };

static Party intras[MAX_CUTS + 1], inters[MAX_CUTS];

/* Frees the group. */
static void list_world_ranks(MPI_Group group, int size, int *world_ranks)
{
    MPI_Group world;
    MTEST_CALL(MPI_Comm_group(MPI_COMM_WORLD, &world));
    for (int rank = 0; rank < size; rank++)
        MTEST_CALL(MPI_Group_translate_ranks(group, 1, &rank, world, &world_ranks[rank]));
    MTEST_CALL(MPI_Group_free(&world));
    MTEST_CALL(MPI_Group_free(&group));
}

/* The group whose rank 0 is lower in MPI_COMM_WORLD comes first. */
static void add_remote_group(Party *party)
{
    MPI_Group group;
    int *remote = MTest_Zeroed(party->peers, sizeof *remote), *all = party->world_ranks;
    MTEST_CALL(MPI_Comm_remote_group(party->comm, &group));
    list_world_ranks(group, party->peers, remote);
    if (remote[0] < all[0]) {
        memmove(all + party->peers, all, party->size * sizeof *all);
        party->me += party->peers;
    } else {
        party->first_peer = party->size;
    }
    memcpy(all + party->first_peer, remote, party->peers * sizeof *all);
    free(remote);
}

Party party_of(MPI_Comm comm)
{
    Party party = {.comm = comm};
    MPI_Group group;
    int inter;
    MTEST_CALL(MPI_Comm_test_inter(comm, &inter));
    MTEST_CALL(MPI_Comm_rank(comm, &party.rank));
    MTEST_CALL(MPI_Comm_size(comm, &party.size));
    party.inter = inter;
    party.me = party.rank;
    party.members = party.peers = party.size;
    if (inter) {
        MTEST_CALL(MPI_Comm_remote_size(comm, &party.peers));
        party.members += party.peers;
    }
    party.world_ranks = MTest_Zeroed(party.members, sizeof *party.world_ranks);
    MTEST_CALL(MPI_Comm_group(comm, &group));
    list_world_ranks(group, party.size, party.world_ranks);
    if (inter)
        add_remote_group(&party);
    return party;
}

void party_free(Party *party)
{
    free(party->world_ranks);
}

bool is_peer(const Party *party, int member)
{
    return member >= party->first_peer && member < party->first_peer + party->peers;
}

int stock_count(bool inter)
{
    return (MTest_Size() / 2 < MAX_CUTS ? MTest_Size() / 2 : MAX_CUTS) + !inter;
}

const Party *stock(bool inter, int number)
{
    return &(inter ? inters : intras)[number % stock_count(inter)];
}

/* The upper part is in reverse order, so that its ranks differ from those of the world. */
void stock_open(void)
{
    int rank = MTest_Rank();
    intras[0] = party_of(MPI_COMM_WORLD);
    for (int cut = 1; cut <= stock_count(true); cut++) {
        MPI_Comm part, bridge;
        bool upper = rank >= cut;
        MTEST_CALL(MPI_Comm_split(MPI_COMM_WORLD, upper, upper ? -rank : rank, &part));
        MTEST_CALL(MPI_Intercomm_create(part, 0, MPI_COMM_WORLD, upper ? 0 : MTest_Size() - 1,
                                        BRIDGE_TAG, &bridge));
        intras[cut] = party_of(part);
        inters[cut - 1] = party_of(bridge);
    }
}

void stock_close(void)
{
    party_free(&intras[0]);
    for (int cut = 1; cut <= stock_count(true); cut++) {
        MTEST_CALL(MPI_Comm_free(&inters[cut - 1].comm));
        MTEST_CALL(MPI_Comm_free(&intras[cut].comm));
        party_free(&inters[cut - 1]);
        party_free(&intras[cut]);
    }
}

void await_turn(const Party *party, int first)
{
    int before = party->world_ranks[(party->me + party->members - 1) % party->members];
    if (party->me != first % party->members)
        MTEST_CALL(
            MPI_Recv(NULL, 0, MPI_BYTE, before, TURN_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
}

void pass_turn(const Party *party, int first)
{
    int next = (party->me + 1) % party->members;
    if (next != first % party->members)
        MTEST_CALL(MPI_Send(NULL, 0, MPI_BYTE, party->world_ranks[next], TURN_TAG, MPI_COMM_WORLD));
}
