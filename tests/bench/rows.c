/* Writes rows for watching.py: two noisy waves and noise, at 100 Hz for each id.
 * The arguments are the number of rows, `csv`, `iso` or `json`, and the number of ids. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Printing is slower than watching, so the cells of one period are printed once. */
enum { PERIOD = 44000 };
static char cells[PERIOD][64];

static double noise(void) { return 2.0 * rand() / RAND_MAX - 1; }

static void write_seconds(char *text, long seconds, int is_iso) {
    time_t instant = 1700000000 + seconds;
    if (is_iso) strftime(text, 32, "%Y-%m-%dT%H:%M:%S", gmtime(&instant));
    else sprintf(text, "%ld", seconds);
}

int main(int count, char **arguments) {
    if (count != 4) return 2;
    const long rows = atol(arguments[1]), ids = atol(arguments[3]);
    const int is_json = !strcmp(arguments[2], "json"), is_iso = !strcmp(arguments[2], "iso");

    for (int step = 0; step < PERIOD; step++) {
        const double turn = 2 * M_PI * step / PERIOD;
        const double x = sin(140 * turn) + 0.01 * noise(), y = sin(700 * turn) + 0.01 * noise();
        sprintf(cells[step], is_json ? ",\"x\":%.4f,\"y\":%.4f,\"z\":%.4f}\n" : ",%.4f,%.4f,%.4f\n", x, y, noise());
    }
    if (!is_json) puts(ids > 1 ? "id,t,x,y,z" : "t,x,y,z");

    char seconds[32];
    for (long row = 0; row < rows; row++) {
        const long step = row / ids;
        const char fraction[] = {'.', '0' + step / 10 % 10, '0' + step % 10, 0};
        if (step % 100 == 0) write_seconds(seconds, step / 100, is_iso);

        if (ids > 1) printf("unit%ld,", row % ids);
        if (is_json) fputs("{\"t\":", stdout);
        fputs(seconds, stdout);
        fputs(fraction, stdout);
        fputs(cells[step % PERIOD], stdout);
    }
    return 0;
}
