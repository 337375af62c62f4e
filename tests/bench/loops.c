/* Loops over an export's functions, so that Python's calls are not what is timed. */
#include <stdlib.h>

struct update { const void *verdicts; size_t count; double robustness; int holds, decided; };

/* `signals` has three signals, each with a row for every trace. */
int project_all(size_t (*workspace_size)(size_t),
                int (*project)(const double *, const double *const *, size_t, void *, size_t, int *, double *),
                const double *times, const double *signals, int samples, int traces, double *found) {
    size_t size = workspace_size(samples), all = (size_t)samples * traces;
    void *workspace = malloc(size);
    int status = 0, fit;
    for (size_t trace = 0; trace < (size_t)traces; trace++) {
        const double *own = signals + trace * samples, *columns[] = {own, own + all, own + 2 * all};
        status |= project(times, columns, samples, workspace, size, &fit, found + 2 * trace);
    }
    free(workspace);
    return status;
}

/* `rows` has two signals for each time. */
int push_all(size_t (*state_size)(const double *, double, double),
             int (*init)(void *, size_t, const double *, double, double),
             int (*push)(void *, double, const double *, struct update *),
             int (*finish)(void *, struct update *),
             const double *times, const double *rows, int samples, int rate, double *robustness) {
    size_t size = state_size(NULL, rate, 0);
    void *state = malloc(size);
    struct update update;
    int status = init(state, size, NULL, rate, 0);
    for (int row = 0; row < samples; row++) status |= push(state, times[row], rows + 2 * row, &update);
    status |= finish(state, &update);
    *robustness = update.robustness;
    free(state);
    return status;
}
