/* Argument checking: erroneous calls from all chapters should be reported, with the class that
 * fits and to the right handler. A library need not check its arguments, so all this is advice. */
#include "bad_calls.h"

static void advise_on_class(int expected, int code)
{
    static const char rule[] =
        "MPI-5.0 2.8, 9.4: an error should be reported, with a fitting class";
    char wanted[MPI_MAX_ERROR_STRING] = "", got[MPI_MAX_ERROR_STRING] = "no error";
    int length, error_class = class_of(calls.count > 0 ? calls.list[0].code : code);
    if (error_class == expected)
        return;
    MPI_Error_string(expected, wanted, &length);
    if (was_reported(code))
        MPI_Error_string(error_class, got, &length);
    MTEST_ADVISE(rule, "expected \"%s\", got \"%s\"", wanted, got);
}

void end_row(int expected, int code)
{
    if (was_reported(code))
        check_place(false);
    advise_on_class(expected, code);
}

static void all_rows(void)
{
    bad_communication();
    bad_objects();
}

int main(int argc, char **argv)
{
    start(&argc, &argv);
    set_up_places();
    run_guarded(all_rows, true);
}
