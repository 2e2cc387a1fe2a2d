# For every test folder. Its Makefile.am adds the programs to noinst_PROGRAMS.
include $(top_srcdir)/link.mk
include $(top_srcdir)/install.mk
