#include "repro.h"

int repro_main(Setup *setup, int argc, char **argv)
{
    (void)setup, (void)argc, (void)argv;
    complain("repro is not written yet");
    return EXIT_SETUP;
}
