"""Compiles a C program for one of several machines, and runs it there."""

import subprocess
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
STRICT = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror"]
SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]


# This core has fused multiply-adds, and faults on a double that is not aligned.
CORTEX_M = ["-mcpu=cortex-m7", "-mfloat-abi=hard", "-mfpu=fpv5-d16"]
ARM_GCC = ["arm-none-eabi-gcc", *CORTEX_M]
ARM_CLANG = ["clang", "--target=thumbv7em-none-eabi", *CORTEX_M, "-fshort-enums"]
NEWLIB = ["-isystem", "/usr/lib/arm-none-eabi/include"]
ARM_LINKER = [*ARM_GCC, "--specs=rdimon.specs", "-nostartfiles", str(HERE / "cortex_m.c")]
ARM_LINKER += ["-Wl,--section-start=.vectors=0,--entry=reset"]
QEMU = ["qemu-system-arm", "-machine", "mps2-an500", "-display", "none", "-serial", "none"]
QEMU += ["-monitor", "none", "-semihosting", "-kernel"]

SANITIZED = ["gcc", *SANITIZERS]
WASM = ["clang", "--target=wasm32-wasi"]


class Target(NamedTuple):
    compiler: list[str]
    linker: list[str]
    runner: list[str]


TARGETS = {
    "cc": Target(["cc"], ["cc"], []),
    "clang": Target(["clang"], ["clang"], []),
    "sanitized": Target(SANITIZED, SANITIZED, []),
    "cortex-m": Target(ARM_CLANG + NEWLIB, ARM_LINKER, QEMU),
    "cortex-m-gcc": Target(ARM_GCC, ARM_LINKER, QEMU),
    "wasm": Target(WASM, WASM, ["node", "--no-warnings", str(HERE / "wasi.mjs")]),
}


def call(command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{command} gives {done.returncode}:\n{done.stderr[:4000]}"
    return done.stdout


def run(name, folder, program, library, flags):
    """The lines that a program prints. It is linked with a library, which is C or object code."""
    target = TARGETS[name]
    if library.endswith(".c"):
        call([*target.compiler, *STRICT, *flags, "-c", library, "-o", "compiled.o"], folder)
        library = "compiled.o"

    sources = ["-I.", HERE / program, library, "-lm"]
    call([*target.linker, *STRICT, *flags, *sources, "-o", "main"], folder)
    return call([*target.runner, "./main"], folder).splitlines()
