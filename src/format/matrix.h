/* A sweep for people: for each event, a line for each box and a column for each socket or die. */
#pragma once

#include "format/page.h"
#include "result/report.h"

/* Titles refer to notes by number; each new one is added to notes. */
void matrix_write(const struct page *page, const row_list *rows, string_list *notes);
