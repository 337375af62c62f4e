"""A van under cruise control, on a road with hills. Firmware 2 has a fault that firmware 1 has not.

python3 cruise.py night FIRMWARE FOLDER               # a night's logs, and the facts of each run
python3 cruise.py drive FIRMWARE LOAD GRADE,GRADE...  # one log, on standard output
"""

import random
import sys
from dataclasses import dataclass
from pathlib import Path

STEP = 0.2
SECONDS = 120
SET_SPEED = 25.0
EMPTY_MASS = 2000.0
FULL_THRUST = 3000.0
RUNS = 40


@dataclass
class Controller:
    """Proportional and integral. Its output is the throttle, or below 0 the brake."""

    firmware: int
    integral: float = 0.15

    def pedal(self, error: float) -> float:
        wanted = 0.5 * error + self.integral
        pedal = max(-1.0, min(1.0, wanted))

        # Firmware 2 has lost this test, so it winds up on a hill that full throttle cannot take.
        if pedal == wanted or self.firmware == 2:
            self.integral += 0.08 * error * STEP
        return pedal


def drive(firmware: int, load: float, grades: list[float]) -> str:
    """The log of a drive with a load in kg, over equal stretches whose grades are in percent."""
    controller = Controller(firmware)
    mass = EMPTY_MASS + load
    speed = SET_SPEED
    steps = round(SECONDS / STEP)
    lines = ["Time [s],speed,set_speed,pedal,grade"]

    for step in range(steps + 1):
        grade = grades[min(step * len(grades) // steps, len(grades) - 1)]
        pedal = controller.pedal(SET_SPEED - speed)
        lines.append(f"{step * STEP:.1f},{speed:.3f},{SET_SPEED},{pedal:.3f},{grade}")

        resistance = 0.4 * speed**2 + mass * 9.81 * (0.01 + grade / 100)
        speed += STEP * (pedal * FULL_THRUST - resistance) / mass
    return "\n".join(lines) + "\n"


def night(firmware: int, folder: Path) -> None:
    """Every night has the same drives, so that two nights can be compared run by run."""
    draws = random.Random(1)
    (folder / "logs").mkdir(parents=True, exist_ok=True)
    facts = ["run,load,rig"]

    for number in range(1, RUNS + 1):
        load = round(1500 * draws.random(), -1)
        hill = round(8.5 + draws.random(), 1)
        rig = "AB"[draws.random() < 0.5]

        log = drive(firmware, load, [0, hill, 0, 0, -3, 0])
        (folder / "logs" / f"run{number}.csv").write_text(log)
        facts.append(f"run{number},{load:.0f},{rig}")
    (folder / "runs.csv").write_text("\n".join(facts) + "\n")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["night", firmware, folder]:
            night(int(firmware), Path(folder))
        case ["drive", firmware, load, grades]:
            print(
                drive(int(firmware), float(load), [float(it) for it in grades.split(",")]), end=""
            )
        case _:
            sys.exit(__doc__)
