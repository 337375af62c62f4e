/* Firmware that works a valve, and checks it as it goes. To build it and run it under qemu:
 *
 *     make -C examples/firmware run
 */
#include "board.h"
#include "valve.h"

enum { RATE = 100, SAMPLES = 8 * RATE };

static valve_opens_state opens;
static valve_no_leak_state no_leak;

/* In place of a sensor: a valve that turns sluggish after 4 s, and then no longer seals. */
static float read_flow(int sample, int command) {
    static float flow;
    float leak = sample < 6 * RATE ? 0.0f : 0.75f;
    float speed = sample < 4 * RATE || !command ? 0.125f : 0.03125f;
    flow += speed * ((command ? 3.0f : leak) - flow);
    return flow;
}

static void check(int status) {
    if (status == STLC_OK) return;
    board_print(stlc_status_message(status));
    board_stop(1);
}

static void log_alarm(const char *name, const valve_report *report, int sample) {
    board_print_number(sample * (1000 / RATE));
    board_print(" ms: ");
    board_print(name);
    board_print(" was violated at ");
    board_print_number((sample - report->ago) * (1000 / RATE));
    board_print(" ms\n");
}

static void check_opening(int sample, int command, float flow) {
    float signals[valve_opens_signals];
    signals[valve_opens_signal_command] = (float)command;
    signals[valve_opens_signal_flow] = flow;

    valve_report report;
    check(valve_opens_step(&opens, signals, &report));
    if (report.alarm) log_alarm("opens", &report, sample);
}

/* A leak raises an alarm for each sample, so only the first of a run is logged. */
static void check_seal(int sample, int command, float flow) {
    float signals[valve_no_leak_signals];
    signals[valve_no_leak_signal_command] = (float)command;
    signals[valve_no_leak_signal_flow] = flow;

    static int was_leaking;
    valve_report report;
    check(valve_no_leak_step(&no_leak, signals, &report));
    if (report.alarm && !was_leaking) log_alarm("no_leak", &report, sample);
    was_leaking = report.alarm;
}

int main(void) {
    check(valve_opens_init(&opens, NULL));
    check(valve_no_leak_init(&no_leak, NULL));
    board_start_timer(RATE);

    for (int sample = 0; sample < SAMPLES; sample++) {
        board_wait_for_timer();
        int command = sample / RATE % 2;
        float flow = read_flow(sample, command);

        check_opening(sample, command, flow);
        check_seal(sample, command, flow);
    }
    return 0;
}
