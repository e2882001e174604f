/* Student's t distribution, for any number of degrees of freedom from 1 on, whole or not. */
#pragma once

/* The t that a sample exceeds, in either direction, with that chance. */
double student_critical(double chance, double freedom);
