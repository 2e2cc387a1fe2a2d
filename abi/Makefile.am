include $(top_srcdir)/folder.mk

noinst_PROGRAMS = constants declarations handles queries statuses

noinst_LTLIBRARIES = libsurvey.la
libsurvey_la_SOURCES = survey.h
nodist_libsurvey_la_SOURCES = surveyed.c
LDADD += libsurvey.la
declarations_LDADD = $(LDADD) -ldl

LISTS = $(top_srcdir)/util/functions.tsv $(srcdir)/constants.tsv $(srcdir)/types.tsv
EXTRA_DIST += constants.tsv types.tsv survey.sh doctored.sh
CLEANFILES = surveyed.c

surveyed.c: $(srcdir)/survey.sh $(LISTS) $(top_builddir)/config.status
	$(AM_V_GEN)$(SHELL) $(srcdir)/survey.sh $(LISTS) '$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS)' \
		'$(LIBS)' >$@.new && mv $@.new $@

check-local:
	$(AM_V_at)$(SHELL) $(srcdir)/doctored.sh $(srcdir) '$(COMPILE) $(LDFLAGS)' \
		'$(top_builddir)/util/.libs/libmpitest.a -lm -ldl $(LIBS)' '$(MPIEXEC)'
