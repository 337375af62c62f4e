"""The code, the state and the work of one monitor on a Cortex-M, with each set of options.

python3 tests/bench/firmware.py STLC
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
BOARD = HERE.parent.parent / "examples" / "firmware"
SCRIPT = "signal x, y: real\nlet p = G (x > 0.5 -> F[0, 1] y > 0.5)\nexport p\n"
OPTIONS = [
    "--period 0.01 --float --no-robustness",
    "--period 0.01 --no-robustness",
    "--period 0.01 --float",
    "--period 0.01",
    "--rate 100",
]
CORES = {
    "M0": "-mcpu=cortex-m0",
    "M3": "-mcpu=cortex-m3",
    "M4F": "-mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16",
}
COMPILER = "arm-none-eabi-gcc -Os -std=c99 -ffunction-sections -nostartfiles -Wl,--gc-sections"
QEMU = "qemu-system-arm -machine mps2-an385 -display none -monitor none -serial stdio -semihosting"


def shell(line):
    done = subprocess.run(
        line, shell=True, cwd=folder, check=True, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
    )
    return done.stdout.decode()


def code_bytes(core, functions):
    """Those of a stream's functions, with every routine of libgcc and libm that they call."""
    roots = " ".join(f"-u f_p_{name}" for name in functions)
    shell(f"{COMPILER} {core} f.c {roots} -e f_p_init -lm -o code.elf")
    return shell("arm-none-eabi-size code.elf").splitlines()[1].split()[0]


def instructions(export):
    """The mean and the most for a sample, on a Cortex-M3."""
    real = f"-DREAL={export['periodic']['real']}" if "periodic" in export else ""
    sources = f"f.c {HERE}/firmware.c {BOARD}/board.c"
    shell(f"{COMPILER} {CORES['M3']} {real} -I. -I{BOARD} -T large.ld {sources} -lm -o run.elf")
    return shell(f"{QEMU} -icount shift=0 -kernel run.elf").split()


with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    (folder / "f.stlc").write_text(SCRIPT)
    (folder / "large.ld").write_text((BOARD / "board.ld").read_text().replace("32K", "1M"))

    print("Options", "State", *CORES, "Mean", "Most", sep=" | ")
    for options in OPTIONS:
        shell(f"{Path(sys.argv[1]).resolve()} build f.stlc --out . --emit c {options}")
        export = json.loads((folder / "f.json").read_text())["exports"][0]
        functions = export["functions"] if "periodic" in export else ["init", "push", "finish"]
        functions = [name.removeprefix("f_p_") for name in functions]

        sizes = [code_bytes(core, functions) for core in CORES.values()]
        print(options, export["state_bytes"], *sizes, *instructions(export), sep=" | ")
