include $(top_srcdir)/mpi.mk
