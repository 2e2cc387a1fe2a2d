/* Every kind of work on the communicator of a session, with or without the World Model. */
#include "support.h"

int main(int argc, char **argv)
{
    return run_program(setting_in(argc, argv), run_kinds_of_work);
}
