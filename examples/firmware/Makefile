STLC ?= stlc
OUT ?= out

FLAGS = -mcpu=cortex-m3 -mthumb -Os -std=c99 -Wall -Wextra -pedantic -Werror -ffreestanding -nostdlib

$(OUT)/firmware.elf: main.c board.c board.h board.ld $(OUT)/valve.c
	arm-none-eabi-gcc $(FLAGS) -I $(OUT) -T board.ld $(filter %.c,$^) -lgcc -o $@

$(OUT)/valve.c: valve.stlc
	$(STLC) build $< --out $(OUT) --emit c --time-unit s --period 0.01 --float --no-robustness

# With -icount, qemu skips the time that the processor sleeps.
run: $(OUT)/firmware.elf
	qemu-system-arm -machine mps2-an385 -display none -monitor none -serial stdio -semihosting \
		-icount shift=0,sleep=off -kernel $<

.PHONY: run
