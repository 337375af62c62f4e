/* Calls every function of an export on each trace of requests.bin, and prints a line of all that they
 * give. replay.py writes the requests, and the table in exports.h. */
#include "requests.h"

#include "library.h"

#define TRACE const double *, const double *const *, size_t
#define MEMORY void *, size_t

enum { MAX_RESULTS = 16 };

struct export {
    size_t (*workspace_size)(size_t);
    int (*monitor)(TRACE, const double *, MEMORY, int *, double *);
    int (*pending)(TRACE, const double *, MEMORY, int *, int *);
    int (*project)(TRACE, MEMORY, int *, double *);
    int (*at_end)(const double *, int *);
    int (*classify)(TRACE, MEMORY, int *, double *);
    size_t (*state_size)(const double *, double, double);
    int (*init)(MEMORY, const double *, double, double);
    int (*push)(void *, double, const double *, stlc_update *);
    int (*finish)(void *, stlc_update *);
    size_t (*early_size)(const double *, double, double);
    int (*early)(void *, stlc_early *);
};

static const struct export exports[] = {
#include "exports.h"
};

struct request {
    const struct export *export;
    size_t rows, signals, results;
    double rate, tick;
    double *parameters, *times, *columns[MAX_RESULTS];
};

/* It ends where its allocation does, so that a sanitizer sees any stray read. */
static double *read_array(size_t count) {
    double *values = malloc(count * sizeof(double));
    for (size_t index = 0; index < count; index++) values[index] = next();
    return values;
}

/* Memory may be at any address, and may hold anything. */
static char *lend(size_t size) {
    char *memory = malloc(size + 1);
    if (!memory) {
        fprintf(stderr, "no room for %lu bytes\n", (unsigned long)size);
        abort();
    }
    memset(memory, 0xa5, size < 4096 ? size : 4096);
    return memory + 1;
}

static void print_results(const char *name, int status, size_t count, const int *flags, const double *values) {
    printf("|%s %d", name, status);
    for (size_t index = 0; status == STLC_OK && index < count; index++) {
        printf(" %d", flags[index]);
        print_bits(bits(values[index]));
    }
}

static void call_on_trace(const struct request *it) {
    const struct export *export = it->export;
    const double *const *columns = (const double *const *)it->columns;
    size_t size = 2 * export->workspace_size(it->rows);
    char *memory = lend(size);
    int status, flags[MAX_RESULTS] = {0}, pending = 0, fit = 0;
    double values[MAX_RESULTS] = {0};

    if (export->monitor) {
        status = export->monitor(it->times, columns, it->rows, it->parameters, memory, size, flags, values);
        print_results("monitor", status, 1, flags, values);
        status = export->pending(it->times, columns, it->rows, it->parameters, memory, size, flags, &pending);
        printf("|pending %d %d", status, pending);
    }
    if (export->project) {
        status = export->project(it->times, columns, it->rows, memory, size, &fit, values);
        if (status == STLC_OK) status = export->at_end(values, flags);
        print_results("project", status, it->results, flags, values);
        printf(" %d", fit);
    }
    if (export->classify) {
        status = export->classify(it->times, columns, it->rows, memory, size, flags, values);
        print_results("classify", status, it->results, flags, values);
    }
    free(memory - 1);
}

static uint64_t mixed(uint64_t checksum, double value) { return (checksum ^ bits(value)) * 0x100000001b3u + 1; }

static uint64_t with_update(uint64_t checksum, const stlc_update *update) {
    for (size_t index = 0; index < update->count; index++) {
        stlc_verdict verdict;
        memcpy(&verdict, (const char *)update->verdicts + index * sizeof verdict, sizeof verdict);
        checksum = mixed(mixed(mixed(checksum, verdict.start), verdict.end), verdict.robustness);
        checksum = mixed(checksum, verdict.holds + 2 * verdict.start_open + 4 * verdict.end_open);
    }
    return mixed(mixed(checksum, update->robustness), update->holds + 2 * update->decided);
}

static uint64_t with_early(uint64_t checksum, const stlc_early *early) {
    for (size_t index = 0; index < early->count; index++) {
        stlc_stretch stretch;
        memcpy(&stretch, (const char *)early->stretches + index * sizeof stretch, sizeof stretch);
        checksum = mixed(mixed(checksum, stretch.start), stretch.end);
        checksum = mixed(checksum, stretch.holds + 2 * stretch.start_open + 4 * stretch.end_open);
    }
    return mixed(checksum, early->holds + 2 * early->decided);
}

static void stream(const struct request *it, int is_early) {
    size_t size = (is_early ? it->export->early_size : it->export->state_size)(it->parameters, it->rate, it->tick);
    char *state = lend(size);
    int status = it->export->init(state, size, it->parameters, it->rate, it->tick);
    stlc_update update = {0};
    uint64_t checksum = 0;

    for (size_t row = 0; row <= it->rows && status == STLC_OK; row++) {
        if (row == it->rows) {
            status = it->export->finish(state, &update);
        } else {
            double values[MAX_RESULTS];
            for (size_t signal = 0; signal < it->signals; signal++) values[signal] = it->columns[signal][row];
            status = it->export->push(state, it->times[row], values, &update);
        }
        if (status == STLC_OK) checksum = with_update(checksum, &update);

        stlc_early early;
        if (status == STLC_OK && is_early) status = it->export->early(state, &early);
        if (status == STLC_OK && is_early) checksum = with_early(checksum, &early);
    }

    print_results(is_early ? "early" : "stream", status, 1, &update.holds, &update.robustness);
    print_bits(checksum);
    free(state - 1);
}

int main(void) {
    for (size_t left = (size_t)next(); left > 0; left--) {
        struct request it;
        it.export = &exports[(size_t)next()];
        it.rows = (size_t)next();
        it.signals = (size_t)next();
        it.results = (size_t)next();
        it.rate = next();
        it.tick = next();
        it.parameters = read_array((size_t)next());
        it.times = read_array(it.rows);
        for (size_t signal = 0; signal < it.signals; signal++) it.columns[signal] = read_array(it.rows);

        call_on_trace(&it);
        if (it.export->init) stream(&it, 0);
        if (it.export->early) stream(&it, 1);
        printf("\n");

        free(it.parameters);
        free(it.times);
        for (size_t signal = 0; signal < it.signals; signal++) free(it.columns[signal]);
    }
    return 0;
}
