/* Envelope and contents give back the calls that made a type, all the way down. */
#include "families.h"

static const char rule[] = "MPI-5.0 5.1.13: the types returned are equivalent to those given";

static void decode(MPI_Datatype handle, const MTestType *type, Form made, Form asked, int surplus)
{
    MPI_Count numbers[MAX_NUMBERS];
    Call call = call_of(&type->recipe, numbers);
    if (call.constructor == MTEST_NAMED) {
        if (MTEST_CHECK(handle == type->recipe.basic->handle, rule))
            check_envelope(handle, asked, plain_envelope(&call));
        return;
    }
    MPI_Datatype *inner = check_contents(handle, &call, made, asked, surplus);
    for (int i = 0; inner && i < MTEST_MAX_BLOCKS && type->recipe.inner[i]; i++) {
        decode(inner[i], type->recipe.inner[i], made, asked, surplus);
        if (type->recipe.inner[i]->recipe.constructor != MTEST_NAMED)
            release(inner[i]);
    }
    free(inner);
}

/* The second time, the type is committed and the types returned the first time are freed. */
static void decode_twice(MPI_Datatype handle, const Sample *sample)
{
    for (int asked = sample->form; asked < FORMS; asked++)
        decode(handle, sample->type, sample->form, asked, 0);
    decode(committed(handle), sample->type, sample->form, sample->form, 0);
}

static void decode_with_room(MPI_Datatype handle, const Sample *sample)
{
    decode(handle, sample->type, sample->form, sample->form, 1 + sample->number % 3);
}

static bool is_nested(const MTestType *type)
{
    const MTestType *inner = type->recipe.inner[0];
    return inner && inner->recipe.constructor != MTEST_NAMED && type->entries && inner->entries;
}

/* A type that is returned is an object of its own, which outlives the one it came from. */
static void use_returned(MPI_Datatype unused, const Sample *sample)
{
    MTestType *const *inner = sample->type->recipe.inner;
    MPI_Count numbers[MAX_NUMBERS];
    Call call = call_of(&sample->type->recipe, numbers);
    MPI_Datatype outer = build(sample->type, sample->form);
    MPI_Datatype *returned = check_contents(outer, &call, sample->form, sample->form, 0);
    (void)unused;
    release(outer);
    for (int i = 0; returned && i < MTEST_MAX_BLOCKS && inner[i]; i++) {
        if (inner[i]->recipe.constructor == MTEST_NAMED)
            continue;
        returned[i] = committed(returned[i]);
        check_size(returned[i], inner[i]->size);
        if (i == 0 && sample->items > 1) {
            check_measures(returned[i], inner[i]);
            check_packing(returned[i], inner[i], 1, PLAIN, MPI_COMM_WORLD, sample->number);
        }
        release(returned[i]);
    }
    free(returned);
}

static void check_refused(int code)
{
    static const char rule[] =
        "MPI-5.0 5.1.13: the plain calls raise MPI_ERR_TYPE for a type that has large counts";
    int class = MPI_SUCCESS;
    MTEST_CALL(MPI_Error_class(code, &class));
    /* We could not confirm that MPI 4.0 names the class. */
    if (MTEST_CHECK(class != MPI_SUCCESS, rule) && MTest_Claims(4, 1))
        MTEST_CHECK_INT(class, MPI_ERR_TYPE, rule);
}

static void ask_plainly(MPI_Datatype handle, const Sample *sample)
{
    int integers[MAX_NUMBERS], counts[3], combiner;
    MPI_Aint addresses[MAX_NUMBERS];
    MPI_Datatype types[MTEST_MAX_BLOCKS];
    if (sample->form == PLAIN || envelope_of(handle, LARGE).large_counts == 0)
        return;
    check_refused(MPI_Type_get_envelope(handle, &counts[0], &counts[1], &counts[2], &combiner));
    check_refused(MPI_Type_get_contents(handle, MAX_NUMBERS, MAX_NUMBERS, MTEST_MAX_BLOCKS,
                                        integers, addresses, types));
}

static void set_handlers(MPI_Errhandler handler)
{
    MTEST_CALL(MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler));
    MTEST_CALL(MPI_Comm_set_errhandler(MPI_COMM_SELF, handler));
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    survey_families(&(Survey){"contents", decode_twice, .most = 160, .every_form = true});
    if (MTest_Case("MPI_PACKED"))
        check_envelope(MPI_PACKED, PLAIN, (Envelope){.combiner = MPI_COMBINER_NAMED});
    if (MTest_Case("returned types outlive their origin"))
        survey_in_one_case(&(Survey){.check = use_returned, is_nested, 12, .moves_data = true});
    if (MTest_Case("plain calls on large-count types") && require_form(LARGE)) {
        set_handlers(MPI_ERRORS_RETURN);
        survey_in_one_case(&(Survey){.check = ask_plainly, .most = 4, .every_form = true});
        set_handlers(MPI_ERRORS_ARE_FATAL);
    }
    if (MTest_Case("arrays larger than needed"))
        survey_in_one_case(
            &(Survey){.check = decode_with_room, has_entries, 12, .every_form = true});
    return MTest_Done();
}
