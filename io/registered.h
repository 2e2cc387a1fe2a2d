#ifndef IO_REGISTERED_H
#define IO_REGISTERED_H

/* Runs the cases on user-defined data representations. */
void check_registered(void);

#endif
