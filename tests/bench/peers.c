/* Two jobs in C that knows its one formula, as a ceiling for what a compiler could give. */
#include <math.h>
#include <stddef.h>
#include <stdint.h>

/* For each response, the greatest error after its step, and the rows from the step to the first
   error above the grid value just under that. */
void peaks(const double *signals, size_t traces, size_t samples, double *amounts, int64_t *delays) {
    size_t all = traces * samples;
    for (size_t trace = 0; trace < traces; trace++) {
        const double *step = signals + trace * samples, *x = step + all, *wanted = x + all;
        size_t onset = 0, delay = 0;
        while (step[onset] == 0) onset++;
        double most = x[onset] - wanted[onset];
        for (size_t row = onset; row < samples; row++) most = fmax(most, x[row] - wanted[row]);
        double amount = floor(most * 1000) / 1000;
        if (amount >= most) amount = (floor(most * 1000) - 1) / 1000;
        while (onset + delay + 1 < samples && x[onset + delay] - wanted[onset + delay] <= amount) delay++;
        amounts[trace] = amount;
        delays[trace] = (int64_t)delay;
    }
}

/* A xorshift* generator, strictly between 0 and 1. */
static double draw(uint64_t *seed) {
    *seed ^= *seed >> 12;
    *seed ^= *seed << 25;
    *seed ^= *seed >> 27;
    return ((double)(int64_t)(*seed * 2685821657736338717u >> 12) + 0.5) / 4503599627370496.0;
}

/* The number of epidemics whose last recovery is between the times 100 and 120. */
int epidemics(int runs) {
    uint64_t seed = 88172645463325252u;
    int in_time = 0;
    while (runs--) {
        double susceptible = 95, infected = 5, now = 0;
        while (infected > 0 && now <= 120) {
            double infection = 0.0012 * susceptible * infected, any = infection + 0.05 * infected;
            now -= log(draw(&seed)) / any;
            double caught = draw(&seed) * any < infection;
            susceptible -= caught;
            infected += 2 * caught - 1;
        }
        in_time += infected == 0 && 100 <= now && now <= 120;
    }
    return in_time;
}
