/* What `runtests repro` settles about a failure. It writes its own values in place of these. */
#ifndef MTEST_REPRO_FAILURE_H
#define MTEST_REPRO_FAILURE_H

#define REPRO_CASE ""
#define REPRO_SEED 1
#define REPRO_EDITION 500
#define REPRO_STEPS ""

#endif
