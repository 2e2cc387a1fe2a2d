/* Every collective that takes MPI_IN_PLACE. */
#include "survey.h"

int main(int argc, char **argv)
{
    return survey_setting(IN_PLACE, &argc, &argv);
}
