#include "result/student.h"

#include <stdint.h>

/* Loading libm would add a twentieth to every run of ctrstat. A square root is one instruction. */
static double power(double base, double exponent)
{
    double result = 1;
    uint64_t whole = (uint64_t)exponent;
    uint64_t fraction = (uint64_t)((exponent - (double)whole) * 0x1p64);
    for (double square = base; whole; whole >>= 1) {
        result *= whole & 1 ? square : 1;
        square *= square;
    }
    for (double root = base; fraction; fraction <<= 1) {
        root = __builtin_sqrt(root);
        result *= fraction >> 63 ? root : 1;
    }
    return result;
}

/*
 * The integral of u^(a-1) (1-u)^(b-1) from 0 to x, by the series of DLMF 8.17.8. Its terms are all
 * positive, so it loses no digits, and it is quick unless x is near 1.
 */
static double beta_to(double x, double a, double b)
{
    double sum = 1;
    double evsel = 1;
    for (uint64_t n = 0; evsel > sum * 1e-15; n++) {
        evsel *= x * (a + b + (double)n) / (a + 1 + (double)n);
        sum += evsel;
    }
    return power(x, a) * power(1 - x, b) / a * sum;
}

double student_critical(double chance, double freedom)
{
    /* Past this the answer is the normal distribution's to five digits, and the series is slow. */
    freedom = freedom < 1e5 ? freedom : 1e5;
    const double a = freedom / 2;
    const double b = 0.5;
    const double middle = (a + 1) / (a + b + 16);
    const double whole = beta_to(middle, a, b) + beta_to(1 - middle, b, a);

    /* The chance of exceeding t is the part of the whole that lies below f / (f + t * t). */
    double low = 1e-3;
    double high = 1e12;
    while (high > low * (1 + 1e-9)) {
        const double t = __builtin_sqrt(low * high);
        const double x = freedom / (freedom + t * t);
        const double below = x < middle ? beta_to(x, a, b) : whole - beta_to(1 - x, b, a);
        *(below > chance * whole ? &low : &high) = t;
    }
    return high;
}
