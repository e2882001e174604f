/* What may follow a vendor's name after colons, in the spellings of libpfm4, Intel and perf. */
#pragma once

#include "event/spec.h"

struct vendor_words {
    term_list terms;            /* the hardware's modifiers, as terms for the PMU's formats */
    word_list modifiers;        /* perf's letters, and privilege levels such as u=1 */
    const struct word *unknown; /* the first word that is neither, or NULL */
};

/* Sorts the spec's parts from index first on. Only x86 has such modifiers in its hardware. */
struct vendor_words vendor_words_sort(struct arena *arena, const struct spec *spec, size_t first,
                                      bool is_x86, bool is_core);
