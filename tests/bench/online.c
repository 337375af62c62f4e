/* An export's stream on a file of rows, each a time, `x` and `y`. `online.py` builds and runs it. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include "online.h"

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

int main(int count, char **arguments) {
    static double rows[1 << 20][3];
    size_t samples = fread(rows, sizeof *rows, 1 << 20, fopen(arguments[1], "rb"));
    int wants_early = count > 3 && !strcmp(arguments[2], "early"), status = 0;

    size_t size = (wants_early ? online_f_early_size : online_f_state_size)(NULL, 100, 0);
    void *state = malloc(size);
    stlc_update update;
    stlc_early early;
    double best = INFINITY;

    for (int repeat = atoi(arguments[3]); repeat > 0; repeat--) {
        status |= online_f_init(state, size, NULL, 100, 0);
        double start = seconds();
        for (size_t row = 0; row < samples; row++) {
            status |= online_f_push(state, rows[row][0], rows[row] + 1, &update);
            if (wants_early) status |= online_f_early(state, &early);
        }
        best = fmin(best, seconds() - start);
        status |= online_f_finish(state, &update);
    }
    printf("%.17g %.17g %zu\n", best / samples, update.robustness, size);
    return status;
}
