/* The kinds of object that hold attributes, and a loop that tries scenarios on each of them. */
#ifndef ATTR_SUBJECTS_H
#define ATTR_SUBJECTS_H

#include "model.h"

typedef struct {
    const char *name;
    Class class;
    int form;
    /* For a communicator: an index into comm_calls. */
    int calls;
} Subject;

/* The table. It ends with a null name. */
extern const Subject subjects[];

/* What start_subjects asks for. */
extern int subjects_thread_level;

/* Collective. They frame all use of subjects, and take the place of MTest_Init and MTest_Done. */
void start_subjects(int *argc, char ***argv);
int finish_subjects(void);

/* Collective. Makes an object without attributes, or returns null if the kind cannot exist with
 * this many ranks. Also selects the subject's calls. */
Object *open_subject(const Subject *subject);
/* The same, and reports the current case as skipped if it returns null. */
Object *need_subject(const Subject *subject);
/* Another object of the same class, and of the same kind unless that is predefined. */
Object *open_sibling(const Subject *subject);

/* Collective. Makes calls on the object that have nothing to do with attributes. */
void use_object(Object *object);
/* Collective. A communicator or datatype like its parent, but made by no duplication. */
Object *derive_object(const Object *parent);

enum { ANY = 0, FREEABLE = 1, DUPLICABLE = 2, COMMS_ONLY = 4 };
bool subject_is(const Subject *subject, unsigned needs);

typedef struct {
    const char *name;
    void (*run)(Object *object, const Subject *subject);
    unsigned needs;
} Scenario;

/* The whole of a program: a case "scenario: subject" for each pair that fits. */
int run_scenarios(int *argc, char ***argv, const Scenario *scenarios, size_t count);

#endif
