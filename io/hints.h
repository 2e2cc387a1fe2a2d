#ifndef IO_HINTS_H
#define IO_HINTS_H

/* Runs the cases on the info of files. */
void check_hints(void);

#endif
