/* What the unit tests share. Most rows of their tables hold an input and, as one line of text, all
 * that should come of it, so that a failure shows the whole difference. */
#ifndef UNIT_H
#define UNIT_H

#include "library.h"

#include <setjmp.h>
#include <stdint.h>

#include <cmocka.h>

/* Each file's tests, ending in an empty one. */
extern const struct CMUnitTest attempt_tests[], library_tests[], overlay_tests[], record_tests[],
    schedule_tests[], statistics_tests[], testlist_tests[], text_tests[], verdict_tests[];

/* A test takes a state, which none of ours needs. */
#define TEST(name) static void name(void **state __attribute__((unused)))

/* A string literal that may hold NUL bytes, and its size. */
#define BYTES(literal) literal, sizeof(literal) - 1

/* Takes `got`. A mismatch fails the test when it ends, so that every row is tried. */
void expect(const char *input, char *got, const char *wanted);
/* Adds a word after a blank, if the condition holds. */
void put_if(Text *text, bool condition, const char *pattern, ...) PRINTF(3, 4);
void put_each(Text *text, const char *key, const List *values);
/* Adds "error@LINE" or "warning@LINE" for each problem, and frees them. */
void put_problems(Text *text, Problems *problems);

/* An entry of the folder rma, from a valid line. */
Entry entry_from(const char *line);
void catalogue_add(Catalogue *catalogue, const char *name, const char *text, Problems *problems);

/* Every test starts from the same seed. */
size_t random_below(size_t limit);
/* Adds up to `most` of the pieces, drawn at random. */
void put_random(Text *text, const char *const *pieces, size_t count, size_t most);

/* Every test runs in an empty folder of its own. */
void write_bytes(const char *path, const char *bytes, size_t size);
void write_text(const char *path, const char *text);

#endif
