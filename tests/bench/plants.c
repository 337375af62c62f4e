/* The models of falsify.py, from their published equations. Each takes a point, and writes one
   signal after another, a sample for each step. */

#include <math.h>

/* Samples of the aircraft's inputs are joined by straight lines. */
static double joined(const double *values, int count, double share) {
    double place = share * (count - 1);
    int left = place < count - 1 ? (int)place : count - 2;
    return values[left] + (place - left) * (values[left + 1] - values[left]);
}

/* Speed over 4 s. The point has speed, path angle and height, 10 thrusts and 20 angles of attack.
   The height does not act on the speed. */
void aircraft(const double *point, double *out) {
    const double mass = 74e3, gravity = 9.81, step = 0.01;
    const double air = 158 * 0.3804 / (2 * mass);
    double speed = point[0], angle = point[1];

    for (int row = 0; row <= 400; row++) {
        out[row] = speed;
        double thrust = joined(point + 3, 10, row / 400.0);
        double attack = joined(point + 13, 20, row / 400.0);
        double drag = air * speed * speed * (0.07351 - 1.5e-3 * attack + 6.1e-4 * attack * attack);
        double lift = air * speed * (0.1667 + 0.109 * attack);
        double radians = angle * M_PI / 180;

        angle += step * (lift - gravity * cos(radians) / speed);
        speed += step * (thrust / mass - drag - gravity * sin(radians));
    }
}

/* x and y over 1 s, from their first values. */
void van_der_pol(const double *point, double *out) {
    double x = point[0], y = point[1];
    for (int row = 0; row <= 500; row++) {
        out[row] = x;
        out[501 + row] = y;
        for (int part = 0; part < 10; part++) {
            double pull = 5 * (1 - x * x) * y - x;
            x += 2e-4 * y;
            y += 2e-4 * pull;
        }
    }
}

/* x and y over 2 s, from their first values. */
void ripples(const double *point, double *out) {
    const double step = 0.001;
    double x = point[0], y = point[1];
    for (int row = 0; row <= 400; row++) {
        out[row] = x;
        out[401 + row] = y;
        for (int part = 0; part < 5; part++) {
            double drift = 0.1 * step * (5 * row + part);
            double dx = x - y + drift;
            double dy = y * cos(2 * M_PI * y) - x * sin(2 * M_PI * x) + drift;
            x += step * dx;
            y += step * dy;
        }
    }
}

static int cell(double place) {
    return place < 1 ? 0 : place < 2 ? 1 : place < 3 ? 2 : 3;
}

/* x and y over 25 s, from their first values and rates. Each cell of a grid steers its own way. */
void navigation(const double *point, double *out) {
    static const int eighths[4][4] = {{4, 2, 3, 4}, {3, 6, 5, 6}, {1, 2, 3, 6}, {2, 2, 1, 1}};
    static const double sines[8] = {0, M_SQRT1_2, 1, M_SQRT1_2, 0, -M_SQRT1_2, -1, -M_SQRT1_2};
    const double step = 0.005;
    double x = point[0], y = point[1], dx = point[2], dy = point[3];

    for (int row = 0; row <= 1000; row++) {
        out[row] = x;
        out[1001 + row] = y;
        for (int part = 0; part < 5; part++) {
            int heading = eighths[3 - cell(y)][cell(x)];
            double off_x = dx - sines[heading], off_y = dy - sines[(heading + 2) % 8];
            x += step * dx;
            y += step * dy;
            dx += step * (0.1 * off_y - 1.2 * off_x);
            dy += step * (0.1 * off_x - 1.2 * off_y);
        }
    }
}

/* Over 50 s, the integral of the sign of 50 inputs. */
void sampled_polarity(const double *point, double *out) {
    out[0] = 0;
    for (int row = 0; row < 50; row++)
        out[row + 1] = out[row] + (point[row] > 0) - (point[row] < 0);
}
