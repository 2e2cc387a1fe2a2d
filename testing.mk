# `make testing`, for the top folder and for each test folder.
TESTLIST = testlist
TESTDIRS =
SUMMARY_BASENAME = summary
# Where to leave the driver's exit status, which make itself turns into 2.
STATUS_FILE = /dev/null

RUN_TESTS = $(top_builddir)/driver/runtests -srcdir='$(srcdir)' -tests='$(TESTLIST)' \
	-testdirs='$(TESTDIRS)' -mpiexec='$(MPIEXEC)' $(RUNTESTS_OPTS) \
	-record='$(SUMMARY_BASENAME).jsonl' -xmlfile='$(SUMMARY_BASENAME).xml' \
	-tapfile='$(SUMMARY_BASENAME).tap' -junitfile='$(SUMMARY_BASENAME).junit.xml' \
	-htmlfile='$(SUMMARY_BASENAME).html' -mdfile='$(SUMMARY_BASENAME).md'

# The driver builds the tests, so that one that does not compile costs only itself.
testing:
	@$(MAKE) $(AM_MAKEFLAGS) -s -C $(top_builddir)/driver
	@$(RUN_TESTS); status=$$?; echo $$status >$(STATUS_FILE); exit $$status

.PHONY: testing
DISTCLEANFILES = summary.jsonl summary.xml summary.tap summary.junit.xml summary.html summary.md
