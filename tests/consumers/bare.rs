//! A program with no `std`, no allocator and no `unsafe` call, on the binding of `f.stlc`.
#![no_std]
#![no_main]

#[path = "out/f.rs"]
mod f;

use f::stlc::Error;

#[panic_handler]
fn on_panic(panic: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        safe fn exit(status: i32) -> !;
    }
    // The status is the line of the assertion that failed.
    exit(panic.location().map_or(1, |place| place.line() as i32))
}

const TIMES: [f64; 5] = [0.0, 1.0, 2.0, 3.0, 4.0];
const LEVEL: [f64; 5] = [7.0, 8.0, 7.0, 6.0, 4.0];
const PUMP: [f64; 5] = [0.0, 1.0, 1.0, 1.0, 1.0];

#[unsafe(no_mangle)]
extern "C" fn main() -> i32 {
    i32::from(check().is_err())
}

#[cfg(not(periodic))]
fn check() -> Result<(), Error> {
    use f::stlc::{Answer, Fit};
    use f::{drains, r#type};

    let workspace = &mut [0; drains::workspace_bytes(5) + r#type::workspace_bytes(5)];
    let signals = drains::Signals { level: &LEVEL[..], r#loop: &PUMP[..] };
    let answer = drains::monitor(&TIMES, signals, workspace)?;
    assert!(answer == Answer { holds: false, robustness: -1.0 });
    assert!(!drains::pending(&TIMES, signals, workspace)?);
    assert!(drains::monitor(&TIMES[..4], signals, workspace) == Err(Error::Length));
    assert!(drains::monitor(&TIMES, signals, &mut []) == Err(Error::TooSmall));

    let signals = r#type::Signals { level: &LEVEL[..] };
    let tightest = r#type::Parameters { a: 7.5, tau: 1.0 };
    assert!(r#type::project(&TIMES, signals, workspace)? == Fit::Tight(tightest));
    assert!(r#type::monitor(&TIMES, signals, &tightest, workspace)?.robustness == 0.5);
    assert!(r#type::at_end(&tightest)? == [false, false]);

    assert!(drains::Stream::size(f::stlc::RATE, 0.0)? == drains::STATE_BYTES);
    assert!(drains::Stream::new(&mut [0; 8], 1.0, 0.0).is_err());

    // The state is given an odd address.
    let memory = &mut [0; drains::EARLY_BYTES + 1];
    let offset = 1 - memory.as_ptr().addr() % 2;
    let mut stream = drains::Stream::new(&mut memory[offset..], 1.0, 0.0)?;
    let mut violations = 0;
    let mut decided_at = None;

    for row in 0..5 {
        let signals = drains::Signals { level: LEVEL[row], r#loop: PUMP[row] };
        let update = stream.push(TIMES[row], signals)?;
        for verdict in update.verdicts().filter(|it| !it.stretch.holds) {
            assert!(verdict.stretch.start == 1.0 && verdict.robustness == -1.0);
            violations += 1;
        }

        let early = stream.early()?;
        if early.stretches().any(|it| !it.holds) && early.decision() == Some(false) {
            decided_at = Some(row);
        }
    }
    assert!(violations == 1 && decided_at == Some(3));
    assert!(stream.push(0.0, drains::Signals::default()).err() == Some(Error::TimeOrder));
    assert!(stream.finish()?.robustness == -1.0);
    Ok(())
}

#[cfg(periodic)]
fn check() -> Result<(), Error> {
    use f::drains::{Monitor, Signals};

    let mut monitor = Monitor::new()?;
    for (row, time) in TIMES.into_iter().enumerate() {
        assert!(time == row as f64 * f::stlc::PERIOD);
        let report = monitor.step(Signals { level: LEVEL[row] as _, r#loop: PUMP[row] as _ })?;
        assert!(report.alarm() == (row == 3).then_some(2));

        if row == 3 {
            assert!(monitor.verdict(2) == Some(false) && monitor.verdict(99).is_none());
            #[cfg(robustness)]
            assert!(monitor.robustness(2) == Some(-1.0) && report.robustness == -1.0);
        }
    }

    assert!(monitor.finish()?.decision() == Some(false));
    assert!(monitor.step(Signals::default()) == Err(Error::NotOpen));
    Ok(())
}
