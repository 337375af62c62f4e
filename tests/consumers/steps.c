/* Steps periodic monitors through each trace of requests.bin. After each call it prints a line with the
 * report, and with what is known of each sample within the delay. periodic.py writes exports.h. */
#include "requests.h"

#include "library.h"

#ifdef HAS_ROBUSTNESS
#define VERDICT(name, ago, margin) library_##name##_verdict(state, ago, margin)
#define ROBUSTNESS(report) report.robustness
#else
#define VERDICT(name, ago, margin) library_##name##_verdict(state, ago)
#define ROBUSTNESS(report) UNWRITTEN
#endif

#define UNWRITTEN 12345

#define EXPORT(name)                                                                              \
    if (export == number++) {                                                                     \
        library_##name##_state *state = malloc(sizeof *state);                                    \
        memset(state, 0xa5, sizeof *state);                                                       \
        if (library_##name##_init(state, &parameter) != STLC_OK) abort();                         \
        for (int row = 0; row <= rows; row++) {                                                   \
            library_report report;                                                                \
            REAL values[library_##name##_signals + 1];                                            \
            for (int at = 0; row < rows && at < library_##name##_signals; at++) values[at] = next(); \
            if (row < rows ? library_##name##_step(state, values, &report)                        \
                           : library_##name##_finish(state, &report))                             \
                abort();                                                                          \
            print_report(report);                                                                 \
            for (int ago = 0; ago <= library_##name##_delay; ago++) {                             \
                REAL margin = UNWRITTEN;                                                          \
                printf(" %d", VERDICT(name, ago, &margin));                                       \
                print_bits(bits(margin));                                                         \
            }                                                                                     \
            printf("\n");                                                                         \
        }                                                                                         \
        free(state);                                                                              \
    }

static void print_report(library_report report) {
    printf("%d %d %d", (int)report.holds, (int)report.decided, report.alarm ? (int)report.ago : -1);
    print_bits(bits(ROBUSTNESS(report)));
}

int main(void) {
    for (int left = (int)next(); left > 0; left--) {
        int export = (int)next();
        int rows = (int)next();
        REAL parameter = next();
        int number = 0;
#include "exports.h"
    }
    return 0;
}
