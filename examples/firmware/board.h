/* The little that main.c needs of its board. */
#ifndef BOARD_H
#define BOARD_H

void board_start_timer(int ticks_per_second);
void board_wait_for_timer(void);
void board_print(const char *text);
void board_print_number(int number);
void board_stop(int status);

#endif
