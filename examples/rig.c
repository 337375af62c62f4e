/* A test rig: it checks a lane change while it happens, and then asks what kind it was.
 *
 *     stlc build examples/rig.stlc --out monitors
 *     cc -I monitors examples/rig.c monitors/librig.a -lm -o rig && ./rig
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "rig.h"

enum { RATE = 10, SAMPLES = 12 * RATE + 1 };

static double times[SAMPLES], lane_change[SAMPLES], x[SAMPLES], x_ref[SAMPLES];

static void check(int status) {
    if (status != STLC_OK) {
        fprintf(stderr, "rig: %s\n", stlc_status_message(status));
        exit(1);
    }
}

/* A car with too little damping moves 3.5 metres to the side, from t = 1. */
static void measure(int sample) {
    double since = (sample - RATE) / (double)RATE;
    times[sample] = sample / (double)RATE;
    lane_change[sample] = since >= 0;
    x_ref[sample] = since >= 0 ? 3.5 : 0;
    x[sample] = since >= 0 ? 3.5 * (1 - exp(-0.5 * since) * cos(1.7 * since)) : 0;
}

static void report(const stlc_update *update, double now) {
    for (size_t index = 0; index < update->count; index++) {
        const stlc_verdict *verdict = &update->verdicts[index];
        if (!verdict->holds) {
            printf("at t = %g: the lane change at t = %g did not settle, by %.2f m\n", now,
                   verdict->start, -verdict->robustness);
        }
    }
}

static void while_it_happens(void) {
    size_t size = rig_settles_state_size(NULL, RATE, 0);
    void *state = malloc(size);
    stlc_update update;
    check(rig_settles_init(state, size, NULL, RATE, 0));
    for (int sample = 0; sample < SAMPLES; sample++) {
        double signals[rig_settles_signals];
        measure(sample);
        signals[rig_settles_signal_lane_change] = lane_change[sample];
        signals[rig_settles_signal_x] = x[sample];
        signals[rig_settles_signal_x_ref] = x_ref[sample];
        check(rig_settles_push(state, times[sample], signals, &update));
        report(&update, times[sample]);
    }
    check(rig_settles_finish(state, &update));
    report(&update, times[SAMPLES - 1]);
    printf("the requirement %s\n", update.holds ? "holds" : "fails");
    free(state);
}

static void afterwards(void) {
    /* Signals go in the order of their names. */
    const double *signals[] = {lane_change, x, x_ref};
    double tightest[rig_overshoot_parameters], robustness[rig_styles_clusters];
    int fit, holds[rig_styles_clusters];

    size_t size = rig_overshoot_workspace_size(SAMPLES);
    void *workspace = malloc(size);
    check(rig_overshoot_project(times, signals, SAMPLES, workspace, size, &fit, tightest));
    if (fit != STLC_NEVER) {
        printf("it overshoots by %g m within %g s\n", tightest[rig_overshoot_parameter_a],
               tightest[rig_overshoot_parameter_tau]);
    }
    free(workspace);

    size = rig_styles_workspace_size(SAMPLES);
    workspace = malloc(size);
    check(rig_styles_classify(times, signals, SAMPLES, workspace, size, holds, robustness));
    for (int cluster = 0; cluster < rig_styles_clusters; cluster++) {
        if (holds[cluster]) printf("it belongs to cluster %d\n", cluster);
    }
    free(workspace);
}

int main(void) {
    while_it_happens();
    afterwards();
    return 0;
}
