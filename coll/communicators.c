/* Every collective on every kind of communicator, with all other choices drawn. */
#include "survey.h"

#include "model/mtest_comms.h"

static void check_comm(MPI_Comm comm, uint64_t stream)
{
    MTestRandom random = MTest_Random(stream);
    Party party = party_of(comm);
    for (Kind kind = 0; kind <= BARRIER; kind++) {
        Setting setting = party.inter ? INTER : MTest_RandomInt(&random, APART, IN_PLACE);
        if (setting == IN_PLACE && !has_setting(kind, setting))
            setting = APART;
        if (!has_setting(kind, setting))
            continue;
        Spec spec = draw_spec(variant(kind, (int)stream + kind), setting, &random);
        spec.party = &party;
        run(spec);
    }
    party_free(&party);
}

int main(int argc, char **argv)
{
    survey_begin(&argc, &argv);
    for (const MTestCommKind *kind = MTest_CommKinds(); kind->name; kind++)
        if (MTest_Case("%s", kind->name) && MTest_NeedComm(kind)) {
            MPI_Comm comm = MTest_MakeComm(kind);
            if (comm != MPI_COMM_NULL)
                check_comm(comm, (uint64_t)(kind - MTest_CommKinds()));
            MTest_FreeComm(&comm);
        }
    return survey_end();
}
