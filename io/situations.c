#include "situations.h"

Transfer usual(Call call)
{
    return (Transfer){call,
                      plain_view(7, MPI_INT),
                      .start = 2,
                      .memory = named(MPI_INT),
                      .count = 5 + 2 * MTest_Rank(),
                      .rounds = 2};
}

void use_view(Transfer *transfer, MTestType *etype, MTestType *filetype)
{
    free_view(&transfer->view);
    transfer->view = make_view(12, etype, filetype);
}

void use_memory(Transfer *transfer, MTestType *memory)
{
    MTest_FreeType(transfer->memory);
    transfer->memory = memory;
}

void holes(Transfer *transfer, int where)
{
    if (where & 1) {
        use_view(transfer, named(MPI_INT), vector(3, 2, 3, named(MPI_INT)));
        interleave(transfer);
    }
    if (where & 2)
        use_memory(transfer, vector(2, 2, 5, named(MPI_INT)));
}

static bool applies(unsigned only, Call call)
{
    return !(only & (call.writes ? READS : WRITES)) &&
           !(only & (call.synchronism == NONBLOCKING ? NO_REQUESTS : WITH_REQUESTS)) &&
           !(only & (call.synchronism == BLOCKING ? IN_TWO_STEPS : IN_ONE_STEP));
}

static void run_family(const Situation *situation, int row, int family)
{
    Call calls[FAMILY_SIZE];
    int count = 0;
    for (int i = 0, all = family_calls(family, calls); i < all; i++)
        if (applies(situation->only, calls[i]))
            calls[count++] = calls[i];
    if (count == 0 || (!(situation->only & ONE_CASE) &&
                       !MTest_Case("%s: %s", situation->name, family_name(family))))
        return;
    for (int i = 0; i < count; i++)
        for (int variant = 0; variant < situation->variants; variant++) {
            Transfer transfer = usual(in_either_form(calls[i], row + i + variant));
            transfer.one_way = (i / 2 + variant) % 2;
            situation->arrange(&transfer, variant);
            run_transfer(&transfer);
        }
}

void run_situations(const Situation *situations, size_t count)
{
    for (const Situation *situation = situations; situation < situations + count; situation++) {
        if ((situation->only & ONE_CASE) && !MTest_Case("%s", situation->name))
            continue;
        for (int family = 0; family < FAMILIES; family++)
            run_family(situation, (int)(situation - situations), family);
    }
}
