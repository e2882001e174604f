/*
 * Binary segmentation by Student's t, with Bonferroni's correction for the places that are tried.
 * Each test takes its noise from the values nearby, since noise grows and shrinks with the level.
 */
#include "result/segments.h"

#include <math.h>
#include <sys/param.h>

#include "result/statistics.h"

enum {
    MOST_FREEDOM = 100, /* more would hardly lower a critical value */
    AMPLE_FREEDOM = 8,
    /* With fewer degrees of freedom, the test for correlation mostly hides true steps. */
    LEAST_FOR_CORRELATION = 24,
    MOST_DEPTH = 100,
    MOST_JOINED = 3,
    SLOPE_HANDICAP = 5, /* a slope must fit better than a step, by this many variances */
};

/* The first step gets most of the chance, so that a true step seldom brings a false one along. */
enum test { TEST_FIRST_STEP, TEST_FURTHER_STEP, TEST_EXCURSION, TESTS };

/* Sums over the values before an index, less the first value. */
struct sums {
    value_t values, squares, moments;
    value_t moves; /* the squared differences of neighbours */
};

struct finder {
    const struct segment_search *search;
    struct arena *arena;
    struct sums *sums;
    value_t least_variance;
    double criticals[TESTS][MOST_FREEDOM + 1]; /* squared; 0 until one is needed */
    segment_list segments;
};

/* A least-squares level or line. */
struct fit {
    value_t mean, slope;
    value_t residue;  /* the sum of the squared residuals */
    value_t leverage; /* the variance of the fitted value at an end, over that of the noise */
};

static int ascending(const void *a, const void *b)
{
    return ORDER(*(const double *)a, *(const double *)b);
}

value_t segments_rough_noise(const value_t *values, size_t count)
{
    enum { MOST_SAMPLED = 128 };
    const value_t median_of_normal = 0.954L; /* of the distance between two standard normals */
    double distances[MOST_SAMPLED];
    const size_t sampled = MIN(count - 1, MOST_SAMPLED);
    for (size_t i = 0; i < sampled; i++) {
        const value_t *pair = &values[i * (count - 1) / sampled];
        distances[i] = (double)fabsl(pair[1] - pair[0]);
    }
    qsort(distances, sampled, sizeof *distances, ascending);
    return distances[sampled / 2] / median_of_normal;
}

static struct fit fit_of(const struct finder *self, size_t first, size_t end, bool is_sloped)
{
    const struct sums *low = &self->sums[first];
    const struct sums *high = &self->sums[end];
    const value_t count = end - first;
    const value_t sum = high->values - low->values;
    struct fit fit = {.mean = sum / count, .leverage = 1 / count};
    fit.residue = high->squares - low->squares - sum * fit.mean;
    if (is_sloped && count > 2) {
        const value_t moment = high->moments - low->moments - sum * (first + end - 1) / 2;
        fit.slope = moment * 12 / (count * (count * count - 1));
        fit.residue -= fit.slope * moment;
        fit.leverage *= 4;
    }
    fit.residue = MAX(fit.residue, 0);
    return fit;
}

static struct fit fit_segment(const struct finder *self, const struct segment *segment)
{
    return fit_of(self, segment->first, segment->end, segment->is_sloped);
}

static value_t critical_square(struct finder *self, enum test test, size_t freedom)
{
    static const double shares[TESTS] = {1, 0.1, 0.01};
    freedom = MIN(freedom, MOST_FREEDOM);
    double *square = &self->criticals[test][freedom];
    if (*square == 0) {
        /* Tests at neighbouring places mostly agree, so they count for fewer than they are. */
        const double places = 3 + 0.6 * (double)self->search->count;
        const double critical =
            student_critical(self->search->chance * shares[test] / places, (double)freedom);
        *square = critical * critical;
    }
    return *square;
}

static value_t variance_of(const struct finder *self, value_t residue, size_t freedom)
{
    return MAX(freedom ? residue / freedom : 0, self->least_variance);
}

/* How much of the squared residuals a division must explain, if it leaves this residue. */
static value_t least_gain(struct finder *self, enum test test, value_t residue, size_t freedom)
{
    /* Runs within a report vary less than reports do, so they count only where those are few. */
    const size_t known = self->search->count < 5 ? self->search->known_freedom : 0;
    if (!freedom && !known)
        return INFINITY;
    return critical_square(self, test, MAX(freedom, known)) * variance_of(self, residue, freedom);
}

/* A part of a segment that may have a level of its own, and the squares that this explains. */
struct window {
    size_t first, end;
    value_t gain;
};

static void try_window(const struct finder *self, struct segment whole, value_t mean, size_t first,
                       size_t end, struct window *best)
{
    const double inside = (double)(end - first);
    const double count = (double)(whole.end - whole.first);
    const value_t excess = self->sums[end].values - self->sums[first].values - inside * mean;
    const value_t gain = excess * excess * (count / (inside * (count - inside)));
    if (gain > best->gain)
        *best = (struct window){first, end, gain};
}

static size_t earliest_cut(const struct finder *self, size_t first)
{
    return MAX(first + 1, self->search->least_at_ends);
}

static size_t latest_cut(const struct finder *self, size_t end)
{
    return MIN(end - 1, self->search->count - self->search->least_at_ends);
}

static struct window best_step(const struct finder *self, struct segment whole, value_t mean)
{
    struct window best = {0};
    for (size_t cut = earliest_cut(self, whole.first); cut <= latest_cut(self, whole.end); cut++)
        try_window(self, whole, mean, cut, whole.end, &best);
    return best;
}

/* A change that was reverted has the same mean on both sides, so no single cut shows it. */
static struct window best_excursion(const struct finder *self, struct segment whole, value_t mean)
{
    struct window best = {0};
    for (size_t length = 2; length < whole.end - whole.first; length += 1 + length / 4)
        for (size_t first = earliest_cut(self, whole.first);
             first + length <= latest_cut(self, whole.end); first += 1 + length / 8)
            try_window(self, whole, mean, first, first + length, &best);
    return best;
}

/* Gives the window to cut out of a segment, which has no gain if the segment is all one level. */
static struct window choose_window(struct finder *self, struct segment whole, enum test test)
{
    const size_t count = whole.end - whole.first;
    const struct fit fit = fit_segment(self, &whole);
    const struct window step = best_step(self, whole, fit.mean);
    if (step.gain > least_gain(self, test, fit.residue - step.gain, count - 2))
        return step;
    if (count < 6)
        return (struct window){0};
    const struct window excursion = best_excursion(self, whole, fit.mean);
    if (excursion.gain > least_gain(self, TEST_EXCURSION, fit.residue - excursion.gain, count - 3))
        return excursion;
    /* Several steps hide each other, as each test takes the others for noise. */
    const value_t rough = segments_rough_noise(self->search->values + whole.first, count);
    const struct window best = step.gain * 2 > excursion.gain ? step : excursion;
    const value_t bar = least_gain(self, TEST_EXCURSION, rough * rough * (count - 1), count - 1);
    return best.gain > 2 * bar ? best : (struct window){0};
}

static void divide(struct finder *self, size_t first, size_t end, int depth)
{
    const struct segment whole = {.first = first, .end = end};
    if (first == end)
        return;
    struct window window = {0};
    if (end - first > 1 && depth < MOST_DEPTH)
        window = choose_window(self, whole, depth ? TEST_FURTHER_STEP : TEST_FIRST_STEP);
    if (!(window.gain > 0)) {
        APPEND(self->arena, self->segments, whole);
        return;
    }
    divide(self, first, window.first, depth + 1);
    divide(self, window.first, window.end, depth + 1);
    divide(self, window.end, end, depth + 1);
}

/* The noise around some neighbouring segments, and what a step between them must explain. */
struct surroundings {
    value_t variance, least_gain;
};

/*
 * A machine that is slow for a while makes neighbours alike, and their mean less certain than its
 * count suggests. This gives the factor for its variance, by von Neumann's ratio, or 1 if the
 * correlation may be chance.
 */
static value_t lingering(value_t residue, value_t moves, size_t freedom)
{
    if (!(residue > 0) || freedom < LEAST_FOR_CORRELATION)
        return 1;
    const value_t correlation = MIN(1 - moves / (2 * residue), 0.8L);
    if (correlation <= 0 || correlation * correlation * freedom < 3)
        return 1;
    return (1 + correlation) / (1 - correlation);
}

static struct surroundings surroundings_of(struct finder *self, size_t first, size_t end)
{
    const segment_list *segments = &self->segments;
    const enum test test = segments->count > 2 ? TEST_FURTHER_STEP : TEST_FIRST_STEP;
    for (;;) {
        value_t residue = 0;
        value_t moves = 0;
        size_t freedom = 0;
        for (const struct segment *one = &segments->items[first]; one < &segments->items[end];
             one++) {
            residue += fit_segment(self, one).residue;
            moves += self->sums[one->end].moves - self->sums[one->first + 1].moves;
            freedom += one->end - one->first - 1 - one->is_sloped;
        }
        if (freedom >= AMPLE_FREEDOM || end - first == segments->count)
            return (struct surroundings){variance_of(self, residue, freedom),
                                         least_gain(self, test, residue, freedom) *
                                             lingering(residue, moves, freedom)};
        first -= first > 0;
        end += end < segments->count;
    }
}

/* Replaces some segments with one level or one slope, if their steps explain too little more. */
static bool join(struct finder *self, size_t index, size_t count)
{
    struct segment *parts = &self->segments.items[index];
    struct segment joined = {.first = parts->first, .end = parts[count - 1].end};
    const struct surroundings around = surroundings_of(self, index, index + count);
    const value_t slope_cost = around.least_gain + SLOPE_HANDICAP * around.variance;
    value_t apart = (count - 1) * around.least_gain;
    for (size_t i = 0; i < count; i++)
        apart += fit_segment(self, &parts[i]).residue + (parts[i].is_sloped ? slope_cost : 0);
    const value_t level = fit_segment(self, &joined).residue;
    const value_t slope = fit_of(self, joined.first, joined.end, true).residue + slope_cost;
    joined.is_sloped = slope < level && joined.end - joined.first > 3;
    if ((joined.is_sloped ? slope : level) > apart)
        return false;
    *parts = joined;
    self->segments.count -= count - 1;
    for (size_t i = index + 1; i < self->segments.count; i++)
        self->segments.items[i] = self->segments.items[i + count - 1];
    return true;
}

static bool join_all(struct finder *self)
{
    const size_t before = self->segments.count;
    for (size_t count = 2; count <= MOST_JOINED; count++)
        for (size_t i = 0; i + count <= self->segments.count;)
            i += !join(self, i, count);
    return self->segments.count < before;
}

static value_t residue_with_cut(const struct finder *self, const struct segment pair[2], size_t cut)
{
    return fit_of(self, pair[0].first, cut, pair[0].is_sloped).residue +
           fit_of(self, cut, pair[1].end, pair[1].is_sloped).residue;
}

/* Approximates exp(-excess / 2), as the programs do not load libm. */
static double likelihood(value_t excess)
{
    double root = 1 / (1 + (double)MIN(excess, 1000) / 128);
    for (int i = 0; i < 6; i++)
        root *= root;
    return root;
}

/* Moves a cut to the mean of its likely places, which is far off less often than the likeliest. */
static void place_cut(struct finder *self, size_t index)
{
    enum { REACH = 4 };
    struct segment *pair = &self->segments.items[index];
    const size_t earliest =
        MAX(earliest_cut(self, pair->first), pair->first + (pair->is_sloped ? 3 : 1));
    const size_t latest =
        MIN(latest_cut(self, pair[1].end), pair[1].end - (pair[1].is_sloped ? 3 : 1));
    const value_t variance = surroundings_of(self, index, index + 2).variance;
    size_t best = pair->end;
    value_t least = residue_with_cut(self, pair, best);
    for (size_t cut = earliest; cut <= latest; cut++) {
        const value_t residue = residue_with_cut(self, pair, cut);
        best = residue < least ? cut : best;
        least = MIN(least, residue);
    }
    double weights = 0;
    double moment = 0;
    for (size_t cut = MAX(earliest + REACH, best) - REACH; cut <= MIN(latest, best + REACH);
         cut++) {
        const double weight = likelihood((residue_with_cut(self, pair, cut) - least) / variance);
        weights += weight;
        moment += weight * (double)cut;
    }
    pair[0].end = pair[1].first = weights > 0 ? (size_t)(moment / weights + 0.5) : best;
}

static void describe(struct finder *self, size_t index)
{
    struct segment *segment = &self->segments.items[index];
    const struct fit fit = fit_segment(self, segment);
    const value_t half = fit.slope * (segment->end - segment->first - 1) / 2;
    segment->from = self->search->values[0] + fit.mean - half;
    segment->to = segment->from + 2 * half;
    if (!index)
        return;
    const struct segment *previous = segment - 1;
    const struct fit earlier = fit_segment(self, previous);
    const struct surroundings around = surroundings_of(self, index - 1, index + 1);
    if (!segment->is_sloped && !previous->is_sloped) {
        const value_t sloped = fit_of(self, previous->first, segment->end, true).residue;
        segment->is_after_step = true;
        segment->is_gradual =
            segment->end - previous->first > 3 &&
            sloped < fit.residue + earlier.residue + SLOPE_HANDICAP * around.variance;
        return;
    }
    /* Where a slope only begins or ends, the two segments meet. */
    const value_t jump =
        fabsl(segment->from - previous->to) - MAX(fabsl(fit.slope), fabsl(earlier.slope));
    segment->is_after_step =
        jump > 0 && jump * jump > around.least_gain * (fit.leverage + earlier.leverage);
}

segment_list segments_find(struct arena *arena, const struct segment_search *search)
{
    struct finder self = {search, arena, .sums = NEW(arena, struct sums, search->count + 1)};
    if (!self.sums)
        return self.segments;
    for (size_t i = 0; i < search->count; i++) {
        const value_t value = search->values[i] - search->values[0];
        const value_t move = i ? search->values[i] - search->values[i - 1] : 0;
        const struct sums *sums = &self.sums[i];
        self.sums[i + 1] = (struct sums){sums->values + value, sums->squares + value * value,
                                         sums->moments + value * i, sums->moves + move * move};
    }
    /* The rounding of the sums must not pass for a step. */
    const value_t rounding = self.sums[search->count].squares * 1e-17L;
    self.least_variance = MAX(search->least_noise * search->least_noise, rounding);
    divide(&self, 0, search->count, 0);
    if (arena->failed)
        return (segment_list){0};
    do {
        for (size_t i = 0; i + 1 < self.segments.count; i++)
            place_cut(&self, i);
    } while (join_all(&self));
    for (size_t i = 0; i < self.segments.count; i++)
        describe(&self, i);
    return self.segments;
}
