/* How the HTML page looks: in light and dark, on a phone and on paper. */
#pragma once

/* The classes h0 and up shade a figure from nothing to the greatest. */
enum { HTML_SHADES = 8 };

extern const char html_style[];
/* The hatching that stands for what was not measured. */
extern const char html_patterns[];
