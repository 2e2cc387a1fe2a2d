libdriver_a_SOURCES += \
	repro.c repro.h repro_failure.c repro_failure.h repro_folder.c repro_folder.h repro_join.c \
	repro_join.h repro_pieces.c repro_pieces.h repro_program.c repro_program.h repro_prune.c \
	repro_prune.h repro_recipe.c repro_recipe.h repro_shrink.c repro_shrink.h repro_straight.c \
	repro_tokens.c repro_tokens.h repro_trial.c repro_trial.h repro_trim.c

# Read by `runtests repro`, and compiled only as part of what it writes.
EXTRA_DIST += $(top_srcdir)/util/repro $(top_srcdir)/util/mtest_trace.h
