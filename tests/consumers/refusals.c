/* Bad input to the library of `template late(a in [0, 1], w in [0, 2]) = G F[0, w] sqrt(x) > a`.
 * Each call must give its status and leave the results as they were. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "f.h"

#define EXPECT(condition) \
    if (!(condition)) { printf("line %d\n", __LINE__); exit(1); }

static const double TIMES[] = {0, 1, 2}, XS[] = {1, 4, 9}, PARAMETERS[] = {0.5, 1};
static char *memory;
static size_t size;

static int monitor(const double *times, const double *xs, size_t samples, const double *parameters,
                   void *workspace, size_t bytes) {
    int holds = 7;
    double robustness = 7;
    int status = f_late_monitor(times, &xs, samples, parameters, workspace, bytes, &holds, &robustness);
    EXPECT(status == STLC_OK ? holds == 1 && robustness == 1.5 : holds == 7 && robustness == 7);
    return status;
}

static int on(const double *times, const double *xs) {
    int fit = 7, status = monitor(times, xs, 3, PARAMETERS, memory, size);
    double tightest[] = {7, 7};
    EXPECT(f_late_project(times, &xs, 3, memory, size, &fit, tightest) == status);
    EXPECT(status == STLC_OK || (fit == 7 && tightest[0] == 7 && tightest[1] == 7));
    return status;
}

static void whole_traces(void) {
    const double backwards[] = {0, 2, 1}, hole[] = {0, NAN, 2}, endless[] = {0, 1, INFINITY};
    const double negative[] = {1, -4, 9}, *xs = XS;
    double robustness;
    int holds;
    size = f_late_workspace_size(3);
    /* An odd address, with the block's end right behind the workspace. */
    memory = (char *)malloc(size + 1) + 1;
    EXPECT(on(TIMES, XS) == STLC_OK);
    EXPECT(on(NULL, XS) == STLC_NULL_POINTER);
    EXPECT(on(TIMES, NULL) == STLC_NULL_POINTER);
    EXPECT(on(backwards, XS) == STLC_TIME_ORDER);
    EXPECT(on(hole, XS) == STLC_NAN);
    EXPECT(on(TIMES, hole) == STLC_NAN);
    EXPECT(on(endless, XS) == STLC_TIME_RANGE);
    EXPECT(on(TIMES, negative) == STLC_UNDEFINED);
    EXPECT(monitor(TIMES, XS, 0, PARAMETERS, memory, size) == STLC_NO_SAMPLES);
    EXPECT(monitor(TIMES, XS, 3, NULL, memory, size) == STLC_NULL_POINTER);
    EXPECT(monitor(TIMES, XS, 3, hole, memory, size) == STLC_NAN);
    EXPECT(monitor(TIMES, XS, 3, PARAMETERS, NULL, size) == STLC_NULL_POINTER);
    EXPECT(monitor(TIMES, XS, 3, PARAMETERS, memory, size - 1) == STLC_TOO_SMALL);
    EXPECT(monitor(TIMES, XS, SIZE_MAX, PARAMETERS, memory, size) == STLC_TOO_SMALL);
    EXPECT(f_late_monitor(TIMES, NULL, 3, PARAMETERS, memory, size, &holds, &robustness) == STLC_NULL_POINTER);
    EXPECT(f_late_monitor(TIMES, &xs, 3, PARAMETERS, memory, size, NULL, &robustness) == STLC_NULL_POINTER);
    EXPECT(f_late_monitor(TIMES, &xs, 3, PARAMETERS, memory, size, &holds, NULL) == STLC_NULL_POINTER);
    EXPECT(f_late_workspace_size(SIZE_MAX) == 0);
    free(memory - 1);
}

static void streams(void) {
    const double endless[] = {0.5, INFINITY}, hole = NAN, negative = -1;
    stlc_update update;
    int status = STLC_OK;
    size = f_late_state_size(PARAMETERS, 2, 0);
    memory = (char *)calloc(size + 1, 1) + 1;
    EXPECT(f_late_push(memory, 0, XS, &update) == STLC_NOT_OPEN);
    EXPECT(f_late_init(NULL, size, PARAMETERS, 2, 0) == STLC_NULL_POINTER);
    EXPECT(f_late_init(memory, size - 1, PARAMETERS, 2, 0) == STLC_TOO_SMALL);
    EXPECT(f_late_init(memory, size, PARAMETERS, 0, 0) == STLC_BAD_RATE);
    EXPECT(f_late_init(memory, size, PARAMETERS, NAN, 0) == STLC_BAD_RATE);
    EXPECT(f_late_init(memory, size, PARAMETERS, 2, -1) == STLC_BAD_RATE);
    EXPECT(f_late_init(memory, size, PARAMETERS, 2, 0.25) == STLC_BAD_RATE);
    EXPECT(f_late_init(memory, size, endless, 2, 0) == STLC_BAD_RATE);
    EXPECT(f_late_state_size(endless, 2, 0) == 0);

    EXPECT(f_late_init(memory, size, PARAMETERS, 2, 0) == STLC_OK);
    EXPECT(f_late_finish(memory, &update) == STLC_NO_SAMPLES);
    /* A refused sample leaves the stream as it was. */
    for (int sample = 0; sample < 3; sample++) {
        EXPECT(f_late_push(memory, TIMES[sample], &hole, &update) == STLC_NAN);
        EXPECT(f_late_push(memory, TIMES[sample], NULL, &update) == STLC_NULL_POINTER);
        EXPECT(f_late_push(memory, TIMES[sample], XS, NULL) == STLC_NULL_POINTER);
        EXPECT(f_late_push(memory, TIMES[sample], &XS[sample], &update) == STLC_OK);
        EXPECT(f_late_push(memory, TIMES[sample], XS, &update) == STLC_TIME_ORDER);
        EXPECT(f_late_push(memory, -1, XS, &update) == STLC_TIME_ORDER);
        EXPECT(f_late_push(memory, NAN, XS, &update) == STLC_NAN);
    }
    EXPECT(f_late_finish(memory, &update) == STLC_OK && update.holds && update.robustness == 1.5);
    EXPECT(f_late_push(memory, 9, XS, &update) == STLC_NOT_OPEN);

    /* The same memory serves any length at the stated rate, and not a faster one. */
    EXPECT(f_late_init(memory, size, PARAMETERS, 2, 0) == STLC_OK);
    for (int sample = 0; sample < 10000; sample++) {
        EXPECT(f_late_push(memory, sample / 2.0, &XS[sample % 3], &update) == STLC_OK);
    }
    for (int sample = 0; sample < 10 && status == STLC_OK; sample++) {
        status = f_late_push(memory, 5000 + sample / 100.0, XS, &update);
    }
    EXPECT(status == STLC_TOO_FAST);
    EXPECT(f_late_push(memory, 6000, &negative, &update) == STLC_UNDEFINED);
    EXPECT(f_late_push(memory, 6001, XS, &update) == STLC_NOT_OPEN);
    free(memory - 1);
}

static void early_verdicts(void) {
    stlc_update update;
    stlc_early early;
    size = f_late_early_size(PARAMETERS, 2, 0);
    memory = (char *)calloc(size + 1, 1) + 1;
    EXPECT(f_late_early(memory, &early) == STLC_NOT_OPEN);
    EXPECT(f_late_init(memory, size - 1, PARAMETERS, 2, 0) == STLC_OK);
    EXPECT(f_late_early(memory, &early) == STLC_TOO_SMALL);

    EXPECT(f_late_init(memory, size, PARAMETERS, 2, 0) == STLC_OK);
    EXPECT(f_late_early(NULL, &early) == STLC_NULL_POINTER);
    EXPECT(f_late_early(memory, NULL) == STLC_NULL_POINTER);
    for (int sample = 0; sample < 1000; sample++) {
        const double x = sample % 7 < 3;
        EXPECT(f_late_push(memory, sample / 2.0, &x, &update) == STLC_OK);
        EXPECT(f_late_early(memory, &early) == STLC_OK && early.decided == (sample >= 5));
    }

    EXPECT(f_late_push(memory, 600, XS, &update) == STLC_OK);
    EXPECT(f_late_finish(memory, &update) == STLC_OK);
    EXPECT(f_late_early(memory, &early) == STLC_SKIPPED);
    free(memory - 1);
}

int main(void) {
    EXPECT(f_abi_version() == STLC_ABI_VERSION);
    whole_traces();
    streams();
    early_verdicts();
    puts("refused");
    return 0;
}
