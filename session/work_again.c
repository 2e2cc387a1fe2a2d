/* Every kind of work in a session, after the library has been finalized once. A library that cannot
 * start again fails before any case, so this is a program of its own. */
#include "support.h"

int main(void)
{
    return run_program(AGAIN, run_kinds_of_work);
}
