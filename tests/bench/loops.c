/* Loops over an export's functions, so that Python's calls are not what is timed. */
#include <stdlib.h>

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
