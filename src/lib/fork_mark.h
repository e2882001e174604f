/* Shows a child that its state is its parent's, even if no fork handler ran, as after _Fork(). */
#pragma once

#include <stdbool.h>

/*
 * Gives a flag that holds value in this process, and false in every process that is forked from it.
 * A fast path that tests such a value anyway then needs no second test.
 */
const bool *fork_mark(bool value);
