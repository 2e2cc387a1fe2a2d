/* Every collective that takes an intercommunicator, with the root in either group. */
#include "survey.h"

int main(int argc, char **argv)
{
    return survey_setting(INTER, &argc, &argv);
}
