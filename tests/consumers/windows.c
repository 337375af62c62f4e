/* Steps through every instruction of some monitors, on a new thread. At each, Windows must be able to
 * unwind to the caller with its registers, and the stack must not have skipped a page. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include "f.h"

enum { SAMPLES = 6, PAGE = 4096, TRAP_FLAG = 0x100 };

/* The function that is being followed, and the registers with which it was entered. */
static DWORD64 entry;
static CONTEXT caller;
static int is_inside;
static DWORD64 lowest_stack;
static long steps, deepest;

/* MinGW's own has no unwind table, and keeps a value below the stack, where the handler writes. */
double nearbyint(double x) {
    const double whole = x < 0 ? -0x1p52 : 0x1p52;
    volatile double rounded = x + whole;
    return x / whole < 1 ? rounded - whole : x;
}

static void fail(const char *problem, DWORD64 place) {
    printf("%s, %lld bytes from the entry\n", problem, (long long)(place - entry));
    exit(1);
}

static int has_saved_registers(const CONTEXT *it) {
    return it->Rbx == caller.Rbx && it->Rbp == caller.Rbp && it->Rsi == caller.Rsi && it->Rdi == caller.Rdi &&
           it->R12 == caller.R12 && it->R13 == caller.R13 && it->R14 == caller.R14 && it->R15 == caller.R15 &&
           memcmp(&it->Xmm6, &caller.Xmm6, 10 * sizeof(M128A)) == 0;
}

static void unwind(CONTEXT context) {
    const DWORD64 place = context.Rip;
    /* At an epilogue's `mov rsp, rbp`, the saved registers are back, and this handler has written over
     * their copies. */
    const int is_leaving = memcmp((void *)place, "\x48\x89\xec", 3) == 0;

    while (context.Rsp <= caller.Rsp) {
        DWORD64 base, frame;
        void *data;
        RUNTIME_FUNCTION *function = RtlLookupFunctionEntry(context.Rip, &base, NULL);
        if (!function) fail("there is no entry in the table", place);
        RtlVirtualUnwind(UNW_FLAG_NHANDLER, base, context.Rip, function, &context, &data, &frame, NULL);
    }

    if (context.Rsp != caller.Rsp + 8 || context.Rip != *(DWORD64 *)caller.Rsp) fail("the caller is lost", place);
    if (!is_leaving && !has_saved_registers(&context)) fail("a register is lost", place);
}

static LONG CALLBACK on_step(EXCEPTION_POINTERS *exception) {
    CONTEXT *context = exception->ContextRecord;
    if (exception->ExceptionRecord->ExceptionCode != EXCEPTION_SINGLE_STEP) return EXCEPTION_CONTINUE_SEARCH;

    if (!is_inside && context->Rip == entry) {
        is_inside = 1;
        caller = *context;
        lowest_stack = context->Rsp;
    } else if (is_inside && context->Rsp > caller.Rsp) {
        is_inside = 0;
        context->EFlags &= ~TRAP_FLAG;
        return EXCEPTION_CONTINUE_EXECUTION;
    }

    if (is_inside) {
        if (context->Rsp + PAGE < lowest_stack) fail("a page of the stack is skipped", context->Rip);
        if (context->Rsp < lowest_stack) lowest_stack = context->Rsp;
        if ((long)(caller.Rsp - lowest_stack) > deepest) deepest = (long)(caller.Rsp - lowest_stack);
        unwind(*context);
        steps++;
    }
    context->EFlags |= TRAP_FLAG;
    return EXCEPTION_CONTINUE_EXECUTION;
}

#define FOLLOW(function)                                             \
    (entry = (DWORD64)function, __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | TRAP_FLAG), function)

static DWORD WINAPI run(void *unused) {
    static const double times[SAMPLES] = {0, 1, 2, 3, 4, 5}, x[SAMPLES] = {0, 2, 1, 3, 0, 1};
    static char memory[1 << 20];
    const double *signals[] = {x};
    double robustness, parameters[] = {1, 2};
    int holds, fit, status, row;
    stlc_update update;
    (void)unused;

    status = FOLLOW(f_p_monitor)(times, signals, SAMPLES, parameters, memory, sizeof memory, &holds, &robustness);
    printf("monitor: %d %d %g\n", status, holds, robustness);

    status = FOLLOW(f_p_init)(memory, sizeof memory, parameters, 1, 0);
    for (row = 0; row < SAMPLES; row++) status |= FOLLOW(f_p_push)(memory, times[row], &x[row], &update);
    status |= FOLLOW(f_p_finish)(memory, &update);
    printf("stream: %d %d %g\n", status, update.holds, update.robustness);

    status = FOLLOW(f_p_project)(times, signals, SAMPLES, memory, sizeof memory, &fit, parameters);
    printf("project: %d %d %g %g\n", status, fit, parameters[0], parameters[1]);

    status = FOLLOW(f_wide_init)(memory, sizeof memory, NULL, 1, 0);
    status |= FOLLOW(f_wide_push)(memory, 0, x, &update);
    printf("wide: %d\n", status);
    return 0;
}

int main(void) {
    AddVectoredExceptionHandler(1, on_step);
    WaitForSingleObject(CreateThread(NULL, 0, run, NULL, 0, NULL), INFINITE);
    printf("%s steps, %s\n", steps > 1000 ? "many" : "few", deepest > PAGE ? "over a page deep" : "shallow");
    fprintf(stderr, "%ld steps, %ld bytes deep\n", steps, deepest);
    return 0;
}
