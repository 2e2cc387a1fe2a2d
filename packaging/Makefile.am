# What an installation has besides programs, library and tests; and files for packagers to copy.
dist_man_MANS = runtests.1 checktests.1 mpitest.3

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = mpitest.pc

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = completion/runtests

EXTRA_DIST = github-actions.yml options.awk spack/package.py

# The options in the man page are those of --help.
MAN_PAGE = $(srcdir)/runtests.1
man-page:
	@$(top_builddir)/driver/runtests --help | \
		$(AWK) -f $(srcdir)/options.awk - $(srcdir)/runtests.1 >runtests.1.new
	@mv -f runtests.1.new $(MAN_PAGE)

.PHONY: man-page
