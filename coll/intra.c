/* Every collective on intracommunicators, from one buffer into another. */
#include "survey.h"

int main(int argc, char **argv)
{
    return survey_setting(APART, &argc, &argv);
}
