/* The shape of each event over a run of any length, in a few characters. */
#pragma once

#include "print/writer.h"
#include "result/downsample.h"

void sparklines_write(const struct writer *writer, const struct downsampler *downsampler,
                      uint64_t period_ns);
