/* Shows a child that its state is its parent's, even if no fork handler ran, as after _Fork(). */
#pragma once

#include <stddef.h>

enum { FORK_MARKS = 128 }; /* the values are below this */

/*
 * Gives a word that holds value in this process, and 0 in every process that is forked from it. A
 * fast path that tests such a value anyway then needs no second test.
 */
const size_t *fork_mark(size_t value);
