#include "result/steps.h"

#include <math.h>
#include <sys/param.h>

#include "result/segments.h"

enum {
    LARGE_COUNT = 1000,
    SHORT_HISTORY = 8,
    LONG_HISTORY = 72,
    LEAST_FOR_OUTLIERS = 6,
    SUSPECT_DEVIATIONS = 3, /* a value that sticks out this far is left out of the levels */
    OUTLIER_DEVIATIONS = 5, /* and one that sticks out this far is named */
    LAST_STEP_DEVIATIONS = 7,
    NOISE_BLOCK = 24, /* how many values share an estimate of their noise, to find outliers */
};

/* The correction for many tests is cautious, so fewer histories than this get a false step. */
static const double false_step_chance = 0.045;
/* The deviation of a count that is off by one unit in one report of seven. */
static const value_t flicker_deviation = 0.35L;

/* How a series moves from each value to the next. */
struct movement {
    size_t changes, stays;
    size_t returns;   /* changes to a value that one of the last few levels had */
    value_t smallest; /* of the changes */
    bool has_slight;  /* some change is under 10% */
    bool is_small;    /* the smallest change is that of a small count */
};

static struct movement movement_of(const struct step_search *search)
{
    struct movement movement = {0};
    value_t levels[] = {NAN, NAN, NAN};
    for (size_t i = 1; i < search->count; i++) {
        const value_t previous = search->points[i - 1].value;
        const value_t value = search->points[i].value;
        const value_t change = fabsl(value - previous);
        movement.stays += change == 0;
        if (change == 0)
            continue;
        if (!movement.changes || change < movement.smallest) {
            movement.smallest = change;
            movement.is_small = fabsl(previous) < LARGE_COUNT;
        }
        movement.has_slight |= change < fabsl(previous) / 10;
        movement.returns += value == levels[0] || value == levels[1] || value == levels[2];
        levels[movement.changes++ % LENGTH(levels)] = previous;
    }
    return movement;
}

/* Whether the values keep coming back, as those of a noisy count with few possible values do. */
static bool flickers(const struct movement *movement)
{
    return movement->returns > 1 && movement->returns * 4 >= movement->changes;
}

bool steps_need_test(const struct step_search *search)
{
    const struct movement movement = movement_of(search);
    if (!movement.changes)
        return false;
    if (search->steadiness == STEADINESS_EXACT && search->count < SHORT_HISTORY)
        return false;
    if (movement.smallest <= search->flicker &&
        (movement.is_small || movement.stays < SHORT_HISTORY))
        return true;
    const bool is_coarse = movement.is_small && search->steadiness == STEADINESS_NOISY;
    if (flickers(&movement) && (movement.smallest <= 2 || is_coarse))
        return true;
    /* Noise would hardly give the same value twice in a row, again and again. */
    if (movement.stays * 2 >= movement.changes)
        return false;
    if (search->steadiness == STEADINESS_NOISY || search->points->error > 0)
        return true;
    return search->count >= SHORT_HISTORY || (search->count > 2 && movement.has_slight);
}

static void add_shift(struct arena *arena, shift_list *shifts, struct shift shift, value_t doubt)
{
    if (fabsl(shift.after - shift.before) > doubt)
        APPEND(arena, *shifts, shift);
}

static void add_pair(struct arena *arena, shift_list *shifts, enum shift_kind kind,
                     const struct step_point *before, const struct step_point *after)
{
    add_shift(arena, shifts,
              (struct shift){kind, after->report, before->report, before->value, after->value,
                             CAVEAT_NONE},
              before->doubt + after->doubt);
}

/* Without noise each change is a step. A noisy event's is not, if the next report takes it back. */
static void find_exact(struct arena *arena, const struct step_search *search, shift_list *shifts)
{
    const struct step_point *points = search->points;
    for (size_t i = 1; i < search->count; i++) {
        const bool is_outlier = search->steadiness == STEADINESS_NOISY && i + 1 < search->count &&
                                points[i].value != points[i - 1].value &&
                                points[i + 1].value == points[i - 1].value;
        add_pair(arena, shifts, is_outlier ? SHIFT_OUTLIER : SHIFT_STEP, &points[i - 1],
                 &points[i]);
        i += is_outlier;
    }
}

/* The noisy values of a search, which lose their outliers before they are divided. */
struct sample {
    value_t *values;
    const struct step_point **points;
    size_t count;
    value_t least_noise;
    size_t known_freedom;
};

static void find_least_noise(const struct step_search *search, struct sample *sample)
{
    const struct movement movement = movement_of(search);
    value_t squares = 0;
    bool is_whole = true;
    for (size_t i = 0; i < search->count; i++) {
        const struct step_point *point = &search->points[i];
        squares += (value_t)point->error * point->error;
        sample->known_freedom += point->repeats > 1 ? point->repeats - 1 : 0;
        is_whole = is_whole && value_is_whole(point->value);
    }
    /* A timer that ticks flickers by its tick, as a count does by one. */
    const value_t unit = flickers(&movement) && movement.stays ? movement.smallest : is_whole;
    sample->least_noise =
        MAX(__builtin_sqrt((double)(squares / search->count)), unit * flicker_deviation);
}

/* Takes the greatest noise of a block and its neighbours, as the level may step within a block. */
static value_t noise_near(const struct sample *sample, size_t block)
{
    value_t noise = sample->least_noise;
    const size_t length = MIN(NOISE_BLOCK, sample->count);
    for (size_t i = block ? block - 1 : 0; i <= block + 1; i++) {
        const size_t first = MIN(i * NOISE_BLOCK, sample->count - length);
        const value_t rough = segments_rough_noise(sample->values + first, length);
        noise = MAX(noise, rough);
    }
    return noise;
}

static value_t noise_beside(const struct sample *sample, size_t index, value_t least)
{
    const size_t length = MIN(8, sample->count);
    const size_t first = MIN(index - MIN(index, length / 2), sample->count - length);
    const value_t noise = segments_rough_noise(sample->values + first, length) / 2;
    return MAX(noise, least);
}

/* How far a value lies above or below both of its neighbours; at an end, the two nearest values. */
static value_t protrusion(const struct step_search *search, size_t index)
{
    const struct step_point *point = &search->points[index];
    const value_t one = point[index ? -1 : 2].value;
    const value_t other = point[index + 1 < search->count ? 1 : -2].value;
    return MAX(point->value - MAX(one, other), MIN(one, other) - point->value);
}

static void remove_outliers(struct arena *arena, const struct step_search *search,
                            struct sample *sample, shift_list *shifts)
{
    size_t kept = 0;
    value_t noise = 0;
    bool has_outlier = false;
    /* A short history's noise is too uncertain, and leaving values out would make it seem less. */
    const int suspect = search->count > LONG_HISTORY ? SUSPECT_DEVIATIONS : OUTLIER_DEVIATIONS;
    for (size_t i = 0; i < search->count; i++) {
        const struct step_point *point = &search->points[i];
        noise = i % NOISE_BLOCK ? noise : noise_near(sample, i / NOISE_BLOCK);
        const value_t excess = protrusion(search, i);
        /* The few values after a large step have more noise than the rest of their block. */
        const value_t usual_noise =
            excess > suspect * noise ? noise_beside(sample, i, noise) : noise;
        if (excess <= suspect * usual_noise)
            sample->points[kept++] = point;
        if (excess <= OUTLIER_DEVIATIONS * usual_noise)
            continue;
        /* A history that has had no outlier is more likely to have stepped at its last report. */
        const bool is_step =
            i == search->count - 1 && !has_outlier && excess > LAST_STEP_DEVIATIONS * usual_noise;
        has_outlier = true;
        const struct step_point *usual = kept ? sample->points[kept - 1] : &search->points[!i];
        add_shift(arena, shifts,
                  (struct shift){is_step ? SHIFT_STEP : SHIFT_OUTLIER, point->report, usual->report,
                                 usual->value, point->value,
                                 .caveat = is_step ? CAVEAT_LAST : CAVEAT_NONE},
                  usual->doubt + point->doubt);
    }
    sample->count = kept;
    for (size_t i = 0; i < kept; i++)
        sample->values[i] = sample->points[i]->value;
}

static value_t mean_doubt(const struct sample *sample, const struct segment *segment)
{
    value_t sum = 0;
    for (size_t i = segment->first; i < segment->end; i++)
        sum += sample->points[i]->doubt;
    return sum / (segment->end - segment->first);
}

static void add_segments(struct arena *arena, const struct sample *sample, segment_list segments,
                         shift_list *shifts)
{
    EACH (segment, segments) {
        const uint32_t first = sample->points[segment->first]->report;
        const value_t doubt = mean_doubt(sample, segment);
        if (segment->is_after_step)
            add_shift(arena, shifts,
                      (struct shift){SHIFT_STEP, first, sample->points[segment->first - 1]->report,
                                     segment[-1].to, segment->from,
                                     segment->is_gradual ? CAVEAT_GRADUAL : CAVEAT_NONE},
                      mean_doubt(sample, segment - 1) + doubt);
        if (segment->is_sloped)
            add_shift(arena, shifts,
                      (struct shift){SHIFT_DRIFT, sample->points[segment->end - 1]->report, first,
                                     segment->from, segment->to, CAVEAT_NONE},
                      2 * doubt);
    }
}

static void find_in_noise(struct arena *arena, const struct step_search *search, size_t tests,
                          shift_list *shifts)
{
    SCOPED_ARENA scratch = {0};
    struct sample sample = {NEW(&scratch, value_t, search->count),
                            NEW(&scratch, const struct step_point *, search->count),
                            .count = search->count};
    if (!sample.values || !sample.points) {
        arena_fail(arena);
        return;
    }
    for (size_t i = 0; i < search->count; i++) {
        sample.points[i] = &search->points[i];
        sample.values[i] = search->points[i].value;
    }
    find_least_noise(search, &sample);
    const bool seeks_outliers = search->count >= LEAST_FOR_OUTLIERS;
    if (seeks_outliers)
        remove_outliers(arena, search, &sample, shifts);
    const struct segment_search division = {.values = sample.values,
                                            .count = sample.count,
                                            .least_noise = sample.least_noise,
                                            .known_freedom = sample.known_freedom,
                                            .least_at_ends = seeks_outliers ? 2 : 1,
                                            .chance = false_step_chance / (double)MAX(tests, 1)};
    if (sample.count > 1)
        add_segments(arena, &sample, segments_find(&scratch, &division), shifts);
    arena->failed |= scratch.failed;
}

void steps_find(struct arena *arena, const struct step_search *search, size_t tests,
                shift_list *shifts)
{
    if (steps_need_test(search))
        find_in_noise(arena, search, tests, shifts);
    else
        find_exact(arena, search, shifts);
}
