/* runtests waive: adds the failures of a record to a vendor's file of waivers. */
#ifndef WAIVE_H
#define WAIVE_H

#include "setup.h"

int waive_main(Setup *setup, int argc, char **argv);

#endif
