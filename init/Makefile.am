include $(top_srcdir)/folder.mk

noinst_PROGRAMS = abort anytime_errors anytime_info anytime_tools environment finalize_callback \
	finalize_pending finalize_returns info_env main_thread sessions start states \
	states_watched thread_levels thread_mixed timers versions

noinst_LTLIBRARIES = libsupport.la
libsupport_la_SOURCES = support.h answers.c checks.c errands.c scenario.c stages.c
# The test library comes again, after the code that calls it.
LDADD += libsupport.la $(top_builddir)/util/libmpitest.la
