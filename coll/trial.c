/* Turns a model into the arguments of a call, and sees the call through. */
#include "trial.h"

static const char persistent_rule[] = "MPI-5.0 6.13: a persistent request lasts until it is freed";

static bool ends_at_failure;

void end_at_first_failure(void)
{
    ends_at_failure = true;
}

static Form form_of(const Trial *trial)
{
    return trial->model.spec.function.form;
}

static void say_where(const Trial *trial)
{
    if (form_of(trial) == PERSISTENT)
        MTest_Detail("%s, start %d", trial->text, trial->round);
    else
        MTest_Detail("%s", trial->text);
}

static void fill_in(Side *side, Filler filler)
{
    if (filler == NULLS) {
        *side = (Side){.type = MPI_DATATYPE_NULL};
    } else if (filler == UNRELATED) {
        side->count = side->count == 0;
        side->type = MPI_CHAR;
    }
}

static void transfer_arguments(Trial *trial)
{
    const Model *model = &trial->model;
    const Spec *spec = &model->spec;
    Arguments *arguments = &trial->arguments;
    bool scatters = kind_is(spec->function.kind, FROM_ROOT);
    Side *of_root = scatters ? &arguments->send : &arguments->receive;
    Side *of_all = scatters ? &arguments->receive : &arguments->send;
    if (spec->function.kind == BCAST) {
        arguments->receive = model->is_root ? arguments->send : arguments->receive;
        return;
    }
    if (kind_is(spec->function.kind, ROOTED) && !model->is_root)
        fill_in(of_root, spec->filler);
    if (model->in_place) {
        fill_in(of_all, spec->filler);
        of_all->buffer = MPI_IN_PLACE;
    } else if (spec->filler != AS_IF_SIGNIFICANT && !(scatters ? model->receives : model->sends)) {
        /* The root's group has no use for these, but the standard does not say that they are
         * ignored, so they stay valid. */
        *of_all = (Side){.buffer = spec->filler == NULLS ? NULL : of_all->buffer, .type = MPI_INT};
    }
}

static void reduction_arguments(Trial *trial)
{
    const Model *model = &trial->model;
    const Spec *spec = &model->spec;
    const Block *block = model->receive.blocks;
    Arguments *arguments = &trial->arguments;
    trial->shares_c = MTest_Zeroed(spec->party->size, sizeof *trial->shares_c);
    for (int rank = 0; rank < spec->party->size; rank++)
        trial->shares_c[rank] = model->shares[rank];
    arguments->receive.counts = model->shares;
    arguments->receive.counts_c = trial->shares_c;
    if (spec->shape != HOLLOW)
        arguments->receive.count = model->shares[spec->party->rank];

    if (model->in_place)
        arguments->send.buffer = MPI_IN_PLACE;
    else if (spec->filler == NULLS && !model->receives)
        arguments->receive.buffer = NULL;
    else if (spec->filler == NULLS && !model->sends)
        arguments->send.buffer = NULL;

    if (!is_user_defined(spec->op)) {
        arguments->op = MTest_OpHandle(spec->op);
        return;
    }
    arguments->op = trial->own_op =
        operator_create(spec->op, spec->op == COMMUTING, spec->salt / 2 % 2);
    trial->announcement = (Announcement){.handle = block->handle, .type = block->type};
    announce(&trial->announcement);
}

static int root_argument(const Model *model)
{
    const Party *party = model->spec.party;
    int root = model->spec.root % party->members;
    return is_peer(party, root) ? root - party->first_peer
           : model->is_root     ? MPI_ROOT
                                : MPI_PROC_NULL;
}

static void make_arguments(Trial *trial)
{
    Model *model = &trial->model;
    const Spec *spec = &model->spec;
    if (spec->addressing == SEND_FROM_BOTTOM)
        area_use_bottom(&model->send);
    if (spec->addressing == RECEIVE_AT_BOTTOM)
        area_use_bottom(&model->receive);
    trial->arguments = (Arguments){model->send.side,     model->receive.side, MPI_OP_NULL,
                                   root_argument(model), spec->party->comm,   MPI_INFO_NULL};
    if (spec->addressing == NULL_BUFFERS)
        trial->arguments.send.buffer = NULL;
    /* A reduction with two equal buffers would look like aliasing. */
    if (spec->addressing == NULL_BUFFERS && !kind_is(spec->function.kind, REDUCES))
        trial->arguments.receive.buffer = NULL;
    if (kind_is(spec->function.kind, REDUCES))
        reduction_arguments(trial);
    else
        transfer_arguments(trial);
}

/* As a rule the buffers hold nothing yet, so a library that reads them now sends poison. */
static void make_request(Trial *trial)
{
    Arguments *arguments = &trial->arguments;
    bool hinted = trial->model.spec.salt % 2;
    if (trial->model.spec.loaded_early)
        model_load(&trial->model, 1);
    if (hinted) {
        MTEST_CALL(MPI_Info_create(&arguments->info));
        MTEST_CALL(MPI_Info_set(arguments->info, "mpitest_unknown_hint", "true"));
    }
    MTEST_CALL(invoke(trial->model.spec.function, arguments, &trial->request));
    MTEST_CHECK(trial->request != MPI_REQUEST_NULL, persistent_rule);
    if (hinted)
        MTEST_CALL(MPI_Info_free(&arguments->info));
}

Trial *trial_new(const Spec *spec)
{
    Trial *trial = MTest_Zeroed(1, sizeof *trial);
    trial->model = model_new(spec);
    trial->request = MPI_REQUEST_NULL;
    trial->own_op = MPI_OP_NULL;
    spec_describe(spec, trial->text, sizeof trial->text);
    say_where(trial);
    make_arguments(trial);
    if (form_of(trial) == PERSISTENT)
        make_request(trial);
    return trial;
}

void trial_load(Trial *trial)
{
    if (++trial->round > 1 || !trial->model.spec.loaded_early)
        model_load(&trial->model, trial->round);
    say_where(trial);
}

void trial_start(Trial *trial)
{
    trial_load(trial);
    if (form_of(trial) == PERSISTENT)
        MTEST_CALL(MPI_Start(&trial->request));
    else
        MTEST_CALL(invoke(trial->model.spec.function, &trial->arguments, &trial->request));
}

void trial_check(Trial *trial)
{
    const Model *model = &trial->model;
    say_where(trial);
    if (form_of(trial) == PERSISTENT)
        MTEST_CHECK(trial->request != MPI_REQUEST_NULL, persistent_rule);
    else
        MTEST_CHECK(trial->request == MPI_REQUEST_NULL,
                    "MPI-5.0 6.12: completion frees the request of a nonblocking collective");
    for (int rank = 0; trial->shares_c && rank < model->spec.party->size; rank++)
        MTEST_CHECK_INT(model->shares[rank], trial->shares_c[rank],
                        "MPI-5.0 2.3: a call does not update its input arguments");
    if (!model_check(&trial->model) && ends_at_failure)
        MPI_Abort(MPI_COMM_WORLD, 1);
}

void trial_finish(Trial *trial)
{
    say_where(trial);
    if (form_of(trial) != BLOCKING)
        MTEST_CALL(MPI_Wait(&trial->request, MPI_STATUS_IGNORE));
    trial_check(trial);
}

void trial_free_op(Trial *trial)
{
    operator_free(&trial->own_op);
}

/* The standard does not say which handle a user function gets for a type that was freed. */
void trial_free_types(Trial *trial)
{
    if (trial->announcement.type) {
        withdraw(&trial->announcement);
        trial->announcement.handle = MPI_DATATYPE_NULL;
        announce(&trial->announcement);
    }
    area_free_types(&trial->model.send);
    area_free_types(&trial->model.receive);
}

void trial_free(Trial *trial)
{
    if (form_of(trial) == PERSISTENT && trial->request != MPI_REQUEST_NULL) {
        MTEST_CALL(MPI_Request_free(&trial->request));
        MTEST_CHECK(trial->request == MPI_REQUEST_NULL, persistent_rule);
    }
    trial_free_op(trial);
    if (trial->announcement.type)
        withdraw(&trial->announcement);
    model_free(&trial->model);
    free(trial->shares_c);
    free(trial);
}

int trial_rounds(const Trial *trial)
{
    return form_of(trial) == PERSISTENT ? trial->model.spec.starts : 1;
}

void trial_run(const Spec *spec)
{
    Trial *trial = trial_new(spec);
    while (trial->round < trial_rounds(trial)) {
        trial_start(trial);
        trial_finish(trial);
    }
    trial_free(trial);
}
