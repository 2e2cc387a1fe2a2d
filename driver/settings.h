/* --env and --placement: settings for every launch, and sweeps over their values. */
#ifndef SETTINGS_H
#define SETTINGS_H

#include "setup.h"

/* Variables with one value go to setup->fixed_env. Each entry of the suite is replaced by one for
 * every combination of the values of the others. Returns false after a message. */
bool settings_apply(Setup *setup);

#endif
