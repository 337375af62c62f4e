/* Starts a program that uses newlib on qemu's mps2-an500. qemu has loaded its data already. */
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

#define HEAP 0x60000000u
#define HEAP_END 0x61000000u
#define STACK 0x20400000u
#define COPROCESSOR_ACCESS (*(volatile uint32_t *)0xe000ed88u)

int main(void);
void initialise_monitor_handles(void);

void *_sbrk(ptrdiff_t bytes) {
    static uintptr_t end = HEAP;
    if (end + bytes > HEAP_END) return (void *)-1;
    end += bytes;
    return (void *)(end - bytes);
}

void reset(void) {
    COPROCESSOR_ACCESS |= 0xfu << 20;
    initialise_monitor_handles();

    int status = main();
    fflush(stdout);
    _exit(status);
}

static void fault(void) { _exit(70); }

__attribute__((section(".vectors"), used)) static const struct {
    uintptr_t stack;
    void (*handlers[3])(void);
} vectors = {STACK, {reset, fault, fault}};
