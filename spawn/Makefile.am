include $(top_srcdir)/folder.mk

noinst_PROGRAMS =
