/* core_types_drop_lacking() is declared in counter/probe.h. */
#pragma once

#include "counter/probe.h"
