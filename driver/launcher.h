/* Finds the launcher, and learns which library it and the tests belong to. */
#ifndef LAUNCHER_H
#define LAUNCHER_H

#include "setup.h"

/* Sets setup->launcher and setup->library. With `probe`, our own tests are checked to start
 * under it. Returns false after a message, or when interrupted. */
bool launcher_prepare(Setup *setup, bool probe);

#endif
