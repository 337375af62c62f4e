//! Holds a stream's early verdicts to its final ones.

use crate::engine::export::{Early, Stretch, Verdict};

pub struct Reported {
    pub verdict: Verdict,
    /// The row that brought it. The end comes after the last row.
    pub row: usize,
}

/// Where one stretch ends and the next starts. These order as positions do.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
struct Border {
    time: f64,
    is_after_instant: bool,
}

#[derive(Debug)]
struct Span {
    from: Border,
    to: Border,
    holds: bool,
    row: usize,
}

impl Span {
    fn new(stretch: Stretch, row: usize) -> Self {
        Self {
            from: Border {
                time: stretch.from,
                is_after_instant: stretch.from_open,
            },
            to: Border {
                time: stretch.to,
                is_after_instant: !stretch.to_open,
            },
            holds: stretch.holds,
            row,
        }
    }

    fn of_verdict(&Reported { verdict, row }: &Reported) -> Self {
        let stretch = Stretch {
            from: verdict.from,
            to: verdict.to,
            holds: verdict.holds,
            from_open: verdict.from_open,
            to_open: verdict.to_open,
        };
        Self::new(stretch, row)
    }
}

#[derive(Default)]
pub struct Shown {
    spans: Vec<Span>,
    decision: Option<bool>,
}

impl Shown {
    /// `decision` is that of the final verdicts by then.
    pub fn add(&mut self, early: Early, row: usize, decision: Option<bool>) {
        self.spans
            .extend(early.stretches().map(|stretch| Span::new(stretch, row)));

        let own = early.decided.then_some(early.holds);
        assert!(
            self.decision.is_none() || own == self.decision,
            "an early decision changed"
        );
        assert!(
            decision.is_none() || own == decision,
            "an early decision is late or wrong"
        );
        self.decision = own;
    }

    /// Both cover the same times once, with the same truth, and the early ones are no later.
    pub fn check(mut self, verdicts: &[Reported]) {
        let spans = &mut self.spans;
        spans.sort_by(|a, b| a.from.partial_cmp(&b.from).unwrap());
        for pair in spans.windows(2) {
            assert_eq!(pair[0].to, pair[1].from, "{pair:?} do not meet");
        }

        let finals: Vec<Span> = verdicts.iter().map(Span::of_verdict).collect();
        assert_eq!(
            spans.first().map(|it| it.from),
            finals.first().map(|it| it.from)
        );
        assert_eq!(spans.last().map(|it| it.to), finals.last().map(|it| it.to));

        for verdict in &finals {
            let first = spans.partition_point(|span| span.to <= verdict.from);
            for span in spans[first..]
                .iter()
                .take_while(|span| span.from < verdict.to)
            {
                assert_eq!(
                    span.holds, verdict.holds,
                    "{span:?} differs from {verdict:?}"
                );
                assert!(
                    span.row <= verdict.row,
                    "{span:?} is later than {verdict:?}"
                );
            }
        }
    }
}
