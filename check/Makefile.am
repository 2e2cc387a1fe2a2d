# Tests of the harness itself. The MPI programs of compat/ and model/ are run by suite.bats.
SUBDIRS = unit fuzz compat model

TESTS = suite.bats benchmarks.bats driver/bench.bats driver/compare.bats \
	driver/batch.bats driver/building.bats driver/defects.bats driver/files.bats \
	driver/hangs.bats driver/launcher.bats driver/library.bats driver/output.bats \
	driver/parallel.bats driver/record.bats driver/reports.bats driver/selection.bats \
	driver/changes.bats driver/repeats.bats driver/waivers.bats \
	driver/nodes.bats driver/shards.bats driver/skips.bats driver/testlists.bats driver/totals.bats
TESTS += driver/page.bats
TEST_EXTENSIONS = .bats
BATS_LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
BATS_LOG_COMPILER = bats
AM_BATS_LOG_FLAGS = --tap
AM_TESTS_ENVIRONMENT = export BUILD_TREE='$(abs_top_builddir)' SOURCE_TREE='$(abs_top_srcdir)' \
	MPICC='$(MPICC)' MPIEXEC_REAL='$(MPIEXEC)' CFLAGS='$(CFLAGS)' LDFLAGS='$(LDFLAGS)';

EXTRA_DIST = $(TESTS) driver/helpers.bash driver/junit.xsd driver/mock-mpiexec.sh driver/programs \
	speed
EXTRA_DIST += driver/browser.bash driver/page.jq
