/* An export's stream on a file of rows, each a time, `x` and `y`. `online.py` builds and runs it. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include "online.h"

enum { BLOCK = 1000, MAX_BLOCKS = 1000 };

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

int main(int count, char **arguments) {
    static double rows[BLOCK * MAX_BLOCKS][3], best[MAX_BLOCKS];
    size_t blocks = fread(rows, BLOCK * sizeof *rows, MAX_BLOCKS, fopen(arguments[1], "rb"));
    int wants_early = count > 3 && !strcmp(arguments[2], "early"), status = 0;

    size_t size = (wants_early ? online_f_early_size : online_f_state_size)(NULL, 100, 0);
    void *state = malloc(size);
    stlc_update update;
    stlc_early early;

    for (int repeat = 0; repeat < atoi(arguments[3]); repeat++) {
        status |= online_f_init(state, size, NULL, 100, 0);
        for (size_t block = 0; block < blocks; block++) {
            double start = seconds();
            for (size_t row = block * BLOCK; row < (block + 1) * BLOCK; row++) {
                status |= online_f_push(state, rows[row][0], rows[row] + 1, &update);
                if (wants_early) status |= online_f_early(state, &early);
            }
            best[block] = fmin(repeat ? best[block] : INFINITY, seconds() - start);
        }
        status |= online_f_finish(state, &update);
    }

    double total = 0;
    for (size_t block = 0; block < blocks; block++) total += best[block];
    printf("%.17g %.17g %zu\n", total / (blocks * BLOCK), update.robustness, size);
    return status;
}
