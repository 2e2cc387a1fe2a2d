AM_CPPFLAGS = $(JANSSON_CFLAGS)
AM_CFLAGS = $(WARNING_CFLAGS)

# All but main, for the unit tests too.
noinst_LIBRARIES = libdriver.a
libdriver_a_SOURCES = \
	active.c active.h attempt.c attempt.h base.c base.h batch.c batch.h bench.c bench.h \
	bench_files.c bench_html.c bench_plot.c bench_report.h bench_side.c bench_side.h \
	bench_table.c build.c build.h cases.c cases.h checktests.c compare.c compare.h conf.c \
	conf.h console.c console.h escape.c escape.h figures.c figures.h gate.c gate.h hang.c \
	hang.h header.c header.h job.c job.h json.c json.h keeper.c keeper.h launch.c launch.h \
	launcher.c launcher.h library.c library.h machine.c machine.h model.c model.h options.c \
	options.h output.c output.h overlay.c overlay.h path.c path.h plan.c plan.h process.c \
	process.h rank_tests.c rank_tests.h record.c record.h \
	run.c run.h select.c select.h setup.c setup.h \
	sharing.c sharing.h testlist.c testlist.h textfile.c textfile.h topology.c topology.h \
	tree.c tree.h verdict.c verdict.h
libdriver_a_SOURCES += compare_runs.c compare_runs.h rerun.c rerun.h settings.c settings.h \
	tally.c tally.h troubles.c troubles.h waive.c waive.h
libdriver_a_SOURCES += cluster.c cluster.h hosts.c hosts.h merge.c merge.h shard.c shard.h \
	slurm.c slurm.h submit.c submit.h
libdriver_a_SOURCES += \
	repro.c repro.h repro_failure.c repro_failure.h repro_folder.c repro_folder.h repro_join.c \
	repro_join.h repro_pieces.c repro_pieces.h repro_program.c repro_program.h repro_prune.c \
	repro_prune.h repro_recipe.c repro_recipe.h repro_shrink.c repro_shrink.h repro_straight.c \
	repro_tokens.c repro_tokens.h repro_trial.c repro_trial.h repro_trim.c

# It finds the suite by its own place, so bin/ has only links to it.
driverdir = $(pkglibexecdir)/driver
driver_PROGRAMS = runtests
runtests_SOURCES = main.c
runtests_LDADD = libdriver.a $(DRIVER_LIBS)

noinst_DATA = checktests
checktests:
	$(AM_V_GEN)$(LN_S) runtests $@

if CAN_PRELOAD
driver_DATA = yield.so
endif
# It is loaded into other people's programs, so it stays clear of any sanitizer in CFLAGS.
yield.so: yield.c
	$(AM_V_CCLD)$(CC) -I$(top_builddir) $(AM_CFLAGS) -O2 -fPIC -shared -o $@ $(srcdir)/yield.c \
		-ldl -pthread

# Relative links where ln can make them, so that a staged or moved prefix works.
install-data-hook:
	$(MKDIR_P) '$(DESTDIR)$(bindir)'
	for name in runtests checktests; do \
		rm -f '$(DESTDIR)$(bindir)'/$$name; \
		ln -sr '$(DESTDIR)$(driverdir)/runtests' '$(DESTDIR)$(bindir)'/$$name 2>/dev/null || \
			ln -s '$(driverdir)/runtests' '$(DESTDIR)$(bindir)'/$$name || exit; \
	done

uninstall-local:
	rm -f '$(DESTDIR)$(bindir)/runtests' '$(DESTDIR)$(bindir)/checktests'

EXTRA_DIST = yield.c
CLEANFILES = checktests yield.so

include $(srcdir)/report.mk
