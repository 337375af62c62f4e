/* The answers rest on IEEE 754 arithmetic in which each operation is rounded by itself. */
#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "monitors need infinities and NaN: compile this file without -ffast-math"
#endif
#if FLT_EVAL_METHOD == 2
#error "monitors need floats of their stated width: on x86, compile with -msse2 -mfpmath=sse"
#endif
#if defined(_MSC_VER) && !defined(__clang__)
#pragma fp_contract(off)
#elif defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("fp-contract=off")
#else
#pragma STDC FP_CONTRACT OFF
#endif
typedef char real_has_its_usual_size[sizeof(real) == sizeof(real_bits) ? 1 : -1];

#if UINTPTR_MAX > 0xffffffff
#define POINTER_BYTES 8
#else
#define POINTER_BYTES 4
#endif
typedef char pointers_have_4_or_8_bytes[sizeof(void *) == POINTER_BYTES ? 1 : -1];

static inline word address_of(const void *pointer) { return (word)(uintptr_t)pointer; }

static inline word widened(size_t size) { return size; }

/* Copies a value, whatever type the memory was declared with. */
#ifdef __GNUC__
#define COPY(type, to, from) \
    { typedef type __attribute__((IN_MEMORY)) any; *(any *)(to) = *(const any *)(from); }
#else
#define COPY(type, to, from) \
    for (size_t byte = 0; byte < sizeof(type); byte++) \
        ((unsigned char *)(to))[byte] = ((const unsigned char *)(from))[byte];
#endif

#define LOAD(type) type value; COPY(type, &value, (uintptr_t)address)

#define STORE(type) type stored = (type)value; COPY(type, (uintptr_t)address, &stored)

static inline word load_word(word address) { LOAD(word) return value; }

static inline real load_real(word address) { LOAD(real) return value; }

static inline word load_int(word address) { LOAD(int32_t) return (word)value; }

static inline word load_pointer(word address) { LOAD(uintptr_t) return value; }

static inline word load_size(word address) { LOAD(size_t) return value; }

static inline void store_word(word address, word value) { STORE(word) }

static inline void store_real(word address, real value) { STORE(real) }

static inline void store_int(word address, word value) { STORE(uint32_t) }

static inline void store_pointer(word address, word value) { STORE(uintptr_t) }

static inline void store_size(word address, word value) { STORE(size_t) }

static inline word lesser(word a, word b) { return (sword)a < (sword)b ? a : b; }

static inline word greater(word a, word b) { return (sword)a > (sword)b ? a : b; }

static inline word signed_shift(word a, word count) { return (sword)a < 0 ? ~(~a >> count) : a >> count; }

static inline word leading_zeros(word a) {
#ifdef __GNUC__
    return a ? (word)__builtin_clzll(a) : 64;
#else
    word count = 64;
    for (; a; a >>= 1) count--;
    return count;
#endif
}

static inline word trailing_zeros(word a) { return 64 - leading_zeros(~a & (a - 1)); }

/* Rounds toward zero, and saturates. NaN gives 0. */
static inline word truncated(real x) {
    if (x >= 0x1p63) return INT64_MAX;
    if (x >= -0x1p63) return (word)(sword)x;
    return x < 0 ? (word)INT64_MIN : 0;
}

static inline real from_bits(real_bits bits) {
    union { real_bits bits; real x; } both = {bits};
    return both.x;
}

static inline real_bits to_bits(real x) {
    union { real x; real_bits bits; } both = {x};
    return both.bits;
}

static inline real differing_bits(real x, real y) { return from_bits(to_bits(x) ^ to_bits(y)); }

#define INF from_bits(INF_BITS)

#define NOT_A_NUMBER from_bits(NAN_BITS)
