//! Writes the data that the example scripts read: `cargo run --example generate [FOLDER [SEED]]`.
//!
//! Each file comes from a small simulation, and most have a last column that names the behaviour
//! that was simulated. Only arithmetic and square roots are used. IEEE 754 fixes their results, so every
//! platform writes the same bytes.

use std::error::Error;
use std::iter::repeat_n;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// The seed of the committed data.
pub const SEED: u64 = 1;

fn main() -> Result<(), Box<dyn Error>> {
    let mut args = env::args().skip(1);
    let folder = match args.next() {
        Some(folder) => PathBuf::from(folder),
        None => Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/data"),
    };
    let seed = args.next().map_or(Ok(SEED), |text| text.parse())?;

    fs::create_dir_all(&folder)?;
    for (name, text) in files(seed) {
        let path = folder.join(name);
        fs::write(&path, text)?;
        println!("{}", path.display());
    }
    Ok(())
}

/// The name and text of every data file.
pub fn files(seed: u64) -> Vec<(&'static str, String)> {
    // A stream for each file, so that a change to one simulation leaves the other files alone.
    let mut random = Random(seed);
    vec![
        ("lanes.csv", lanes(&mut random.fork(), 1, [30, 18, 12, 4])),
        (
            "lanes_new.csv",
            lanes(&mut random.fork(), 101, [2, 2, 2, 0]),
        ),
        ("figure1.csv", figure1(&mut random.fork())),
        ("diesel.csv", diesel(&mut random.fork())),
        ("highway.csv", highway(&mut random.fork())),
        ("grader_avoid.csv", grader_avoid(&mut random.fork())),
        ("grader_reorient.csv", grader_reorient(&mut random.fork())),
        ("naval.csv", naval(&mut random.fork())),
        ("pumps.csv", pumps(&mut random.fork())),
        ("turing.csv", turing(&mut random.fork())),
    ]
}

/// SplitMix64.
struct Random(u64);

impl Random {
    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    }

    fn fork(&mut self) -> Self {
        Self(self.bits())
    }

    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    fn below(&mut self, limit: usize) -> usize {
        (self.bits() % limit as u64) as usize
    }

    /// Bell-shaped noise of a given standard deviation, never more than three of them from 0.
    fn noise(&mut self, deviation: f64) -> f64 {
        deviation * (0..3).map(|_| self.between(-1.0, 1.0)).sum::<f64>()
    }

    /// Each kind as many times as it is counted, in random order.
    fn deal<T: Copy>(&mut self, counts: &[(T, usize)]) -> Vec<T> {
        let mut deck: Vec<T> = counts
            .iter()
            .flat_map(|&(kind, n)| repeat_n(kind, n))
            .collect();

        for i in (1..deck.len()).rev() {
            deck.swap(i, self.below(i + 1));
        }
        deck
    }
}

/// A closed control loop, as a second-order system.
#[derive(Clone, Copy)]
struct Servo {
    /// The natural frequency, in radians a second.
    frequency: f64,
    damping: f64,
    position: f64,
    velocity: f64,
}

impl Servo {
    fn new(frequency: f64, damping: f64, position: f64) -> Self {
        Self {
            frequency,
            damping,
            position,
            velocity: 0.0,
        }
    }

    fn follow(&mut self, target: f64, duration: f64) {
        const STEPS: usize = 20;
        let w = self.frequency;
        let dt = duration / STEPS as f64;

        for _ in 0..STEPS {
            self.velocity +=
                dt * w * (w * (target - self.position) - 2.0 * self.damping * self.velocity);
            self.position += dt * self.velocity;
        }
    }
}

type Point = (f64, f64);

/// The place `distance` along a line through some points, or its end.
fn along(route: &[Point], mut distance: f64) -> Point {
    for leg in route.windows(2) {
        let dx = leg[1].0 - leg[0].0;
        let dy = leg[1].1 - leg[0].1;
        let length = (dx * dx + dy * dy).sqrt();

        if distance < length {
            return (
                leg[0].0 + dx * distance / length,
                leg[0].1 + dy * distance / length,
            );
        }
        distance -= length;
    }
    route[route.len() - 1]
}

// Lane changes

const LANE_CHANGE: f64 = 3.5;

#[derive(Clone, Copy)]
enum Steering {
    Tracks,
    Overshoots,
    FallsShort,
    /// In a traffic jam, where the car is too slow for its steering to be judged.
    Crawls,
}

struct Controller {
    label: &'static str,
    servo: Servo,
    /// The share of the demand that it follows.
    gain: f64,
}

impl Steering {
    /// A controller of this kind.
    fn draw(self, random: &mut Random) -> Controller {
        match self {
            Self::Tracks => Controller {
                label: "tracks",
                servo: Servo::new(random.between(1.3, 1.7), random.between(0.62, 0.75), 0.0),
                gain: 1.0,
            },
            Self::Overshoots => Controller {
                label: "overshoots",
                servo: Servo::new(random.between(1.5, 2.0), random.between(0.24, 0.36), 0.0),
                gain: 1.0,
            },
            Self::FallsShort => Controller {
                label: "falls_short",
                servo: Servo::new(random.between(1.1, 1.5), random.between(0.6, 0.7), 0.0),
                gain: random.between(0.55, 0.7),
            },
            Self::Crawls => Controller {
                label: "crawls",
                servo: Servo::new(random.between(0.2, 0.4), 1.0, 0.0),
                gain: 1.0,
            },
        }
    }
}

/// Ten seconds at 5 Hz of a car that is told to move one lane over. `counts` follows the
/// order of `Steering`.
fn lanes(random: &mut Random, first_run: usize, counts: [usize; 4]) -> String {
    use Steering::{Crawls, FallsShort, Overshoots, Tracks};
    let counts: Vec<_> = [Tracks, Overshoots, FallsShort, Crawls]
        .into_iter()
        .zip(counts)
        .collect();

    let mut csv = String::from("run,t,x,x_ref,lane_change,speed,behaviour\n");
    for (run, steering) in (first_run..).zip(random.deal(&counts)) {
        let mut car = steering.draw(random);
        let label = car.label;
        let start = 5 + random.below(8);
        let mut speed = match steering {
            Crawls => random.between(2.0, 4.0),
            _ => random.between(18.0, 30.0),
        };

        for i in 0..=50 {
            let t = i as f64 * 0.2;
            let x = car.servo.position + random.noise(0.005);
            let x_ref = if i < start { 0.0 } else { LANE_CHANGE };
            let signalling = u8::from((start..start + 10).contains(&i));
            csv += &format!("{run},{t:.1},{x:.2},{x_ref},{signalling},{speed:.1},{label}\n");

            car.servo.follow(car.gain * x_ref, 0.2);
            speed += random.noise(0.05);
        }
    }
    csv
}

/// Seven lane changes. Two of the cars, with different controllers, first swerve round an obstacle.
fn figure1(random: &mut Random) -> String {
    use Steering::{FallsShort, Overshoots, Tracks};
    let runs = [
        ("smooth_1", Tracks, false),
        ("smooth_2", Tracks, false),
        ("swerve_then_smooth", Tracks, true),
        ("swerve_then_overshoot", Overshoots, true),
        ("overshoot", Overshoots, false),
        ("short_1", FallsShort, false),
        ("short_2", FallsShort, false),
    ];

    let mut csv = String::from("run,t,x,x_ref,lane_change,behaviour\n");
    for (run, steering, swerves) in runs {
        let mut car = steering.draw(random);
        let label = car.label;
        let mut driver = Servo::new(3.0, 0.9, 0.0);

        for i in 0..=75 {
            let t = i as f64 * 0.2;
            let x = car.servo.position + driver.position + random.noise(0.005);
            let x_ref = if i < 35 { 0.0 } else { LANE_CHANGE };
            let signalling = u8::from((35..45).contains(&i));
            csv += &format!("{run},{t:.1},{x:.2},{x_ref},{signalling},{label}\n");

            let is_swerving = swerves && (5..18).contains(&i);
            driver.follow(if is_swerving { -2.0 } else { 0.0 }, 0.2);
            car.servo.follow(car.gain * x_ref, 0.2);
        }
    }
    csv
}

// The diesel engine

/// A reference that rises by a step or a ramp, holds, and ramps back, several times.
fn egr_reference(random: &mut Random, idle: f64) -> Vec<f64> {
    let mut reference = vec![idle; 10];

    // A step is a rise that takes one sample.
    let ramps = 1 + random.below(2);
    for rise in random.deal(&[(1, 4), (8, ramps)]) {
        let height = random.between(8.0, 10.0);
        reference.extend((1..=rise).map(|i| idle + height * f64::from(i) / f64::from(rise)));
        reference.extend(repeat_n(idle + height, 25 + random.below(5)));
        reference.extend((0..15).rev().map(|i| idle + height * f64::from(i) / 15.0));
        reference.extend(repeat_n(idle, 20 + random.below(5)));
    }
    reference
}

/// Logs at 10 Hz, of varying length, of an exhaust gas recirculation rate in percent. Each log has
/// one of three controller tunings.
fn diesel(random: &mut Random) -> String {
    let tunings = [
        (("damped", 8.0, 0.72), 5),
        (("early", 9.0, 0.25), 4),
        (("late", 2.6, 0.4), 3),
    ];

    let mut csv = String::from("log,t,egr,egr_ref,tuning\n");
    for (log, (label, frequency, damping)) in (1..).zip(random.deal(&tunings)) {
        let idle = random.between(15.0, 25.0);
        let reference = egr_reference(random, idle);
        let mut valve = Servo::new(
            frequency * random.between(0.95, 1.05),
            damping + random.noise(0.01),
            idle,
        );

        for (i, egr_ref) in reference.into_iter().enumerate() {
            let t = i as f64 * 0.1;
            let egr = valve.position + random.noise(0.02);
            csv += &format!("{log},{t:.1},{egr:.2},{egr_ref:.2},{label}\n");
            valve.follow(egr_ref, 0.1);
        }
    }
    csv
}

// The highway

/// In metres from the road's left edge. Lanes are 12 feet wide and count from 1.
fn lane_centre(lane: u8) -> f64 {
    (f64::from(lane) - 0.5) * 3.6576
}

/// Fifty seconds at 1 Hz of each car's distance from the road's left edge, under the column names
/// of the US-101 data.
fn highway(random: &mut Random) -> String {
    /// A label, the lanes taken in turn, and the least and most seconds between changes.
    type Driver = (&'static str, &'static [u8], (f64, f64));
    let drivers: [(Driver, usize); 7] = [
        (("keeps", &[3], (0.0, 0.0)), 24),
        (("changes", &[2, 1], (0.0, 0.0)), 18),
        (("changes", &[5, 4], (0.0, 0.0)), 20),
        (("passes", &[3, 2, 3], (18.0, 30.0)), 27),
        (("darts", &[3, 2, 1], (2.0, 5.0)), 3),
        (("merges", &[5, 4, 3], (10.0, 30.0)), 12),
        (("weaves", &[5, 4, 3, 2, 3], (3.0, 8.0)), 6),
    ];

    let mut csv = String::from("Vehicle_ID,Global_Time,local_x(m),behaviour\n");
    for (vehicle, (label, lanes, (min_wait, max_wait))) in (1..).zip(random.deal(&drivers)) {
        let mut car = Servo::new(1.5, 0.9, lane_centre(lanes[0]));
        let mut turn = 0;
        let mut next_change = random.between(3.0, 12.0);
        let entered = vehicle * 2000 + 100 * random.below(15);

        for second in 0..50 {
            let time = entered + 1000 * second;
            let x = car.position + random.noise(0.12);
            csv += &format!("{vehicle},{time},{x:.2},{label}\n");

            if second as f64 >= next_change && turn + 1 < lanes.len() {
                turn += 1;
                next_change += random.between(min_wait, max_wait);
            }
            car.follow(lane_centre(lanes[turn]), 1.0);
        }
    }
    csv
}

// The robot grader

/// A label, a speed, and the direction taken past the obstacle, if the robot gets past.
type Robot = (&'static str, f64, Option<Point>);

/// Thirty seconds at 1 Hz of robots that set off at 45 degrees and meet an obstacle near (1, 1).
fn robots(random: &mut Random, kinds: &[(Robot, usize)]) -> String {
    let mut csv = String::from("submission,t,x,y,behaviour\n");
    for (submission, (label, speed, heading)) in (1..).zip(random.deal(kinds)) {
        let speed = speed * random.between(0.93, 1.07);

        let bump = (1.0 + random.noise(0.04), 1.0 + random.noise(0.04));
        let backed_off = (bump.0 - 0.2, bump.1 - 0.2);
        let mut route = vec![(0.0, 0.0), bump, backed_off];
        match heading {
            Some((dx, dy)) => {
                let clear = (1.7 + random.noise(0.05), 1.4 + random.noise(0.05));
                let far = (
                    clear.0 + 10.0 * (dx + random.noise(0.04)),
                    clear.1 + 10.0 * dy,
                );
                route.extend([(1.5, 0.7), clear, far]);
            }
            None => route.extend([bump, backed_off].repeat(20)),
        }

        for t in 0..=30 {
            let place = along(&route, speed * f64::from(t));
            let x = place.0 + random.noise(0.005);
            let y = place.1 + random.noise(0.005);
            csv += &format!("{submission},{t},{x:.2},{y:.2},{label}\n");
        }
    }
    csv
}

fn grader_avoid(random: &mut Random) -> String {
    let onward = Some((1.0, 1.0));
    robots(
        random,
        &[
            (("stuck", 0.25, None), 24),
            (("quick", 0.33, onward), 12),
            (("slow", 0.16, onward), 8),
        ],
    )
}

fn grader_reorient(random: &mut Random) -> String {
    let kinds = [
        (("stuck", 0.3, None), 18),
        (("reorients", 0.3, Some((1.0, 1.0))), 12),
        (("veers_left", 0.3, Some((0.15, 1.0))), 9),
        (("veers_right", 0.3, Some((1.9, 1.0))), 7),
    ];
    robots(random, &kinds)
}

// The harbour

/// Vessels that come in from the open sea. Normal ones make for the harbour in the west. Of the
/// anomalous ones, half call at an island to the south first, and half turn back.
fn naval(random: &mut Random) -> String {
    let direct: &[Point] = &[
        (78.0, 39.0),
        (52.0, 35.0),
        (38.0, 29.0),
        (20.0, 30.0),
        (11.0, 35.0),
    ];
    let island: &[Point] = &[
        (78.0, 37.0),
        (54.0, 30.0),
        (36.0, 18.5),
        (25.0, 26.0),
        (11.0, 36.0),
    ];
    let back: &[Point] = &[
        (78.0, 42.0),
        (56.0, 40.0),
        (48.0, 33.0),
        (40.0, 27.0),
        (50.0, 36.0),
    ];
    let kinds = [
        (("normal", direct, 0.42), 100),
        (("anomalous", island, 0.5), 50),
        (("anomalous", back, 0.22), 50),
    ];

    let mut csv = String::from("vessel,t,x1,x2,label\n");
    for (vessel, (label, route, speed)) in random.deal(&kinds).into_iter().enumerate() {
        let route: Vec<Point> = route
            .iter()
            .map(|p| (p.0 + random.noise(1.5), p.1 + random.noise(0.8)))
            .collect();
        let speed = speed * random.between(0.8, 1.2);

        for t in (0..=300).step_by(15) {
            let place = along(&route, speed * f64::from(t));
            let x1 = place.0 + random.noise(0.1);
            let x2 = place.1 + random.noise(0.1);
            csv += &format!("{vessel},{t},{x1:.2},{x2:.2},{label}\n");
        }
    }
    csv
}

// Pumps

/// Starts of a pump. Most build their pressure and hold it, some lose it again through a leak, and
/// some run dry. In one, a valve slams shut.
fn pumps(random: &mut Random) -> String {
    const STEP: f64 = 0.5;
    let kinds = [("holds", 32), ("leaks", 16), ("dry", 11), ("slams", 1)];

    let mut csv = String::from("run,t,frame,pressure (bar),current (A),firmware,behaviour\n");
    let mut frames = 0..;
    for (run, kind) in random.deal(&kinds).into_iter().enumerate() {
        let head = random.between(0.9, 1.1) * if kind == "dry" { 0.8 } else { 4.0 };
        let load = random.between(0.9, 1.1) * if kind == "dry" { 5.0 } else { 8.0 };
        let leak_start = random.between(8.0, 11.0);
        let mut pressure = Servo::new(random.between(0.9, 1.3), 0.7, 0.0);
        let mut current = Servo::new(2.0, 0.45, 0.0);

        for (step, frame) in (0..=40).zip(&mut frames) {
            let t = STEP * f64::from(step);
            let surge = if kind == "slams" && (14.0..15.5).contains(&t) {
                2.5
            } else {
                0.0
            };
            let bar = pressure.position + surge + random.noise(0.05);
            let amperes = current.position + random.noise(0.12);
            csv += &format!("{run},{t},{frame},{bar:.2},{amperes:.1},3,{kind}\n");

            let is_leaking = kind == "leaks" && t >= leak_start;
            pressure.follow(if is_leaking { 0.45 * head } else { head }, STEP);
            current.follow(load, STEP);
        }
    }
    csv
}

/// The cells along each side of the grid of `turing`.
const SIDE: usize = 32;

/// Turing's two substances on a grid, with the rates of Nenzi and others (2018), by Euler's method.
/// Each row has one cell's A, at every second unit of time.
fn turing(random: &mut Random) -> String {
    const STEP: f64 = 0.02;
    const STEPS_PER_SAMPLE: usize = 100;

    let cells = 0..SIDE * SIDE;
    let mut a: Vec<f64> = cells.clone().map(|_| random.between(0.0, 16.0)).collect();
    let mut b: Vec<f64> = cells.clone().map(|_| random.between(0.0, 16.0)).collect();

    let mut header = String::from("cell");
    let names = cells
        .clone()
        .map(|cell| format!("{}/{}", cell % SIDE, cell / SIDE));
    let mut rows: Vec<String> = names.collect();
    for time in (0..=60).step_by(2) {
        header += &format!(",{time}");
        for (row, value) in rows.iter_mut().zip(&a) {
            *row += &format!(",{}", (value * 100.0).round() / 100.0);
        }

        for _ in 0..STEPS_PER_SAMPLE {
            let next = cells.clone().map(|cell| {
                let reaction = a[cell] * b[cell];
                let slope_a = reaction - a[cell] - 12.0 + 5.6 * inflow(&a, cell);
                let slope_b = 16.0 - reaction + 25.5 * inflow(&b, cell);
                (
                    (a[cell] + STEP * slope_a).max(0.0),
                    (b[cell] + STEP * slope_b).max(0.0),
                )
            });
            (a, b) = next.unzip();
        }
    }
    format!("{header}\n{}\n", rows.join("\n"))
}

/// How far the mean of a cell's neighbours is above its own value.
fn inflow(values: &[f64], cell: usize) -> f64 {
    let x = cell % SIDE;
    let y = cell / SIDE;
    let neighbours = [
        (x > 0).then(|| values[cell - 1]),
        (x + 1 < SIDE).then(|| values[cell + 1]),
        (y > 0).then(|| values[cell - SIDE]),
        (y + 1 < SIDE).then(|| values[cell + SIDE]),
    ];

    let present = neighbours.iter().flatten();
    present.clone().sum::<f64>() / present.count() as f64 - values[cell]
}
