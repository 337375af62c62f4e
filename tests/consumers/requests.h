/* Reads the doubles of requests.bin, and prints numbers so that every machine does it alike. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *requests;

static inline double next(void) {
    double value;
    if (!requests) requests = fopen("requests.bin", "rb");
    if (!requests || fread(&value, sizeof value, 1, requests) != 1) abort();
    return value;
}

static inline uint64_t bits(double value) {
    uint64_t pattern;
    memcpy(&pattern, &value, sizeof value);
    return value != value ? UINT64_MAX : pattern;
}

static inline void print_bits(uint64_t pattern) {
    printf(" %08lx%08lx", (unsigned long)(pattern >> 32), (unsigned long)(pattern & 0xffffffff));
}
