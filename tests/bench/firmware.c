/* Counts the instructions that a sample takes, for firmware.py. Under qemu's `-icount shift=0` one
 * takes a nanosecond, and the board's timer counts at 25 MHz. */
#include <stdint.h>

#include "board.h"
#include "f.h"

#define SYSTICK(index) ((volatile uint32_t *)0xe000e010)[index]

enum { CONTROL, RELOAD, CURRENT };
enum { SAMPLES = 10000, INSTRUCTIONS_PER_COUNT = 40, COUNTS = 0xffffff };

#ifdef REAL
static f_p_state state;
static f_report report;
#define INIT() f_p_init(&state, NULL)
#define STEP(time, signals) f_p_step(&state, signals, &report)
#else
#define REAL double
static double state[f_p_state_bytes / sizeof(double)];
static stlc_update update;
#define INIT() f_p_init(state, sizeof state, NULL, f_rate, 0)
#define STEP(time, signals) f_p_push(state, time, signals, &update)
#endif

static REAL uniform(void) {
    static uint32_t seed = 1;
    seed = seed * 1664525 + 1013904223;
    return (REAL)(seed >> 8) / (1 << 24);
}

int main(void) {
    uint32_t total = 0, most = 0;
    SYSTICK(RELOAD) = COUNTS;
    SYSTICK(CONTROL) = 5;
    if (INIT() != STLC_OK) return 1;

    for (int sample = 0; sample < SAMPLES; sample++) {
        /* y passes 0.5 about once a second, so some requests are answered and some are not. */
        const REAL signals[] = {uniform(), uniform() * (REAL)0.505};
        volatile double time = sample / 100.0;
        (void)time;

        uint32_t before = SYSTICK(CURRENT);
        if (STEP(time, signals) != STLC_OK) return 1;
        uint32_t counts = (before - SYSTICK(CURRENT)) & COUNTS;
        total += counts;
        if (counts > most) most = counts;
    }

    board_print_number(total * INSTRUCTIONS_PER_COUNT / SAMPLES);
    board_print(" ");
    board_print_number(most * INSTRUCTIONS_PER_COUNT);
    return 0;
}
