/* Arm's MPS2 board with a Cortex-M3 (AN385), as qemu has it. There is no C library. */
#include "board.h"

#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define SYSTICK_CONTROL REGISTER(0xe000e010)
#define SYSTICK_RELOAD REGISTER(0xe000e014)
#define UART_DATA REGISTER(0x40004000)
#define UART_STATE REGISTER(0x40004004)
#define UART_CONTROL REGISTER(0x40004008)
#define UART_DIVIDER REGISTER(0x40004010)

enum { CLOCK_HZ = 25000000, BAUD = 115200 };
enum { SYSTICK_ON = 1, SYSTICK_INTERRUPTS = 2, SYSTICK_ON_CORE_CLOCK = 4 };
enum { UART_TRANSMITS = 1, UART_IS_FULL = 1 };
enum { SEMIHOSTING_EXIT = 0x18, EXIT_NORMALLY = 0x20026, EXIT_WITH_ERROR = 0x20023 };

/* From board.ld. */
extern uint32_t data_in_flash[], data_start[], data_end[], bss_end[], stack_end[];

int main(void);

static volatile uint32_t ticks;

static void count_tick(void) { ticks++; }

void board_start_timer(int ticks_per_second) {
    SYSTICK_RELOAD = CLOCK_HZ / ticks_per_second - 1;
    SYSTICK_CONTROL = SYSTICK_ON | SYSTICK_INTERRUPTS | SYSTICK_ON_CORE_CLOCK;
}

void board_wait_for_timer(void) {
    static uint32_t served;
    while (ticks == served) __asm__ volatile("wfi");
    served++;
}

void board_print(const char *text) {
    for (; *text; text++) {
        while (UART_STATE & UART_IS_FULL) {}
        UART_DATA = *text;
    }
}

void board_print_number(int number) {
    if (number >= 10) board_print_number(number / 10);
    char digit[] = {(char)('0' + number % 10), 0};
    board_print(digit);
}

/* Asks the debugger, which here is qemu, to end the run. */
void board_stop(int status) {
    uint32_t reason = status == 0 ? EXIT_NORMALLY : EXIT_WITH_ERROR;
    __asm__ volatile("mov r0, %0\n mov r1, %1\n bkpt 0xab" : : "r"(SEMIHOSTING_EXIT), "r"(reason) : "r0", "r1");
}

void reset(void) {
    for (uint32_t *word = data_start; word < bss_end; word++) {
        *word = word < data_end ? data_in_flash[word - data_start] : 0;
    }
    UART_DIVIDER = CLOCK_HZ / BAUD;
    UART_CONTROL = UART_TRANSMITS;
    board_stop(main());
}

static void fault(void) { board_stop(1); }

__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    void (*handlers[15])(void);
} vectors = {stack_end, {reset, fault, fault, [14] = count_tick}};
