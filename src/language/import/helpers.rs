//! The definitions that a script needs where RTAMT's operators are not quite stlc's.
//!
//! RTAMT's discrete monitor looks only at samples, and stlc at all of time. They agree on a formula
//! if each part of it keeps its value from one sample until the next. A window that starts at once
//! does that. One that starts later loses sight of the last sample a step too soon:
//!
//! ```text
//! t                     0  0.5  1  1.5  2
//! p                     0   0   0   0   1       the trace ends at 2
//! F[1, 1] p             0   0   1   0   0       at 1.5 the window is past the end
//! sampled_F(p, 1, 1)    0   0   1   1   0
//! ```

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Helper {
    Period,
    AtLastSample,
    SampledEventually,
    SampledAlways,
    SampledRise,
    SampledFall,
    SampledSince,
    DelayedSince,
    DelayedUntil,
    DelayedUnless,
    DenseUntil,
    DenseUnless,
    DenseSince,
}

struct Definition {
    name: &'static str,
    comment: &'static str,
    /// `None` for one that is no template.
    parameters: Option<&'static str>,
    body: &'static str,
    needs: &'static [Helper],
}

const ONE: Option<&str> = Some("p: formula");
const ONE_AND_BOUNDS: Option<&str> = Some("p: formula, a, b");
const TWO_AND_BOUNDS: Option<&str> = Some("p: formula, q: formula, a = 0, b = inf");

impl Helper {
    /// Each comes after those that it needs.
    pub const ALL: [Self; 13] = [
        Self::Period,
        Self::AtLastSample,
        Self::SampledEventually,
        Self::SampledAlways,
        Self::SampledRise,
        Self::SampledFall,
        Self::SampledSince,
        Self::DelayedSince,
        Self::DelayedUntil,
        Self::DelayedUnless,
        Self::DenseUntil,
        Self::DenseUnless,
        Self::DenseSince,
    ];

    pub fn name(self) -> &'static str {
        self.definition().name
    }

    pub fn needs(self) -> &'static [Self] {
        self.definition().needs
    }

    /// Its lines of the script. `period` is the time between samples.
    pub fn source(self, period: &str) -> String {
        let Definition {
            name,
            comment,
            parameters,
            body,
            ..
        } = self.definition();

        match parameters {
            Some(parameters) => format!("# {comment}\ntemplate {name}({parameters}) =\n    {body}"),
            None if self == Self::Period => format!("# {comment}\nlet {name} = {period}"),
            None => format!("# {comment}\nlet {name} = {body}"),
        }
    }

    fn definition(self) -> Definition {
        match self {
            Self::Period => Definition {
                name: "sampling_period",
                comment: "The time between samples. It must be that of the traces.",
                parameters: None,
                body: "",
                needs: &[],
            },
            Self::AtLastSample => Definition {
                name: "at_last_sample",
                comment: "No time follows.",
                parameters: None,
                body: "clipped(not F(0, sampling_period] true)",
                needs: &[Self::Period],
            },
            Self::SampledEventually => Definition {
                name: "sampled_F",
                comment: "`F[a, b] p`, where the last sample counts for a whole period.",
                parameters: ONE_AND_BOUNDS,
                body: "F[a, b] p or F(a - sampling_period, a] (at_last_sample and p)",
                needs: &[Self::AtLastSample],
            },
            Self::SampledAlways => Definition {
                name: "sampled_G",
                comment: "`G[a, b] p`, where the last sample counts for a whole period.",
                parameters: ONE_AND_BOUNDS,
                body: "G[a, b] p and G(a - sampling_period, a] (not at_last_sample or p)",
                needs: &[Self::AtLastSample],
            },
            Self::SampledRise => Definition {
                name: "sampled_rise",
                comment: "`p` holds at this sample, and no sample just before had it.",
                parameters: ONE,
                body: "p and not once[sampling_period, sampling_period] p",
                needs: &[Self::Period],
            },
            Self::SampledFall => Definition {
                name: "sampled_fall",
                comment: "`p` fails at this sample, and no sample just before lacked it.",
                parameters: ONE,
                body: "not p and historically[sampling_period, sampling_period] p",
                needs: &[Self::Period],
            },
            Self::SampledSince => Definition {
                name: "sampled_since",
                comment: "`p since[0, b] q`, where the sample that has `q` needs no `p`.",
                parameters: Some("p: formula, q: formula, b = inf"),
                body: "(p or q) since[0, b] q",
                needs: &[],
            },
            Self::DelayedSince => Definition {
                name: "delayed_since",
                comment: "`p since[a, b] q` from sample to sample.",
                parameters: TWO_AND_BOUNDS,
                body: "historically[0, a - sampling_period] p and once[a, a] sampled_since(p, q, b - a)",
                needs: &[Self::Period, Self::SampledSince],
            },
            Self::DelayedUntil => Definition {
                name: "delayed_until",
                comment: "`p U[a, b] q` from sample to sample.",
                parameters: TWO_AND_BOUNDS,
                body: "G[0, a - sampling_period] p and sampled_F(p U[0, b - a] q, a, a)",
                needs: &[Self::SampledEventually],
            },
            Self::DelayedUnless => Definition {
                name: "delayed_unless",
                comment: "`p unless[a, b] q` from sample to sample.",
                parameters: TWO_AND_BOUNDS,
                body: "delayed_until(p, q, a, b) or G[0, b] p",
                needs: &[Self::DelayedUntil],
            },
            Self::DenseUntil => Definition {
                name: "dense_until",
                comment: "`p U[a, b] q`, where `p` must still hold when `q` does.",
                parameters: TWO_AND_BOUNDS,
                body: "p U[a, b] (p and q)",
                needs: &[],
            },
            Self::DenseUnless => Definition {
                name: "dense_unless",
                comment: "`p unless[a, b] q`, where `p` must still hold when `q` does.",
                parameters: TWO_AND_BOUNDS,
                body: "p unless[a, b] (p and q)",
                needs: &[],
            },
            Self::DenseSince => Definition {
                name: "dense_since",
                comment: "`p since[a, b] q`, where `p` must hold already when `q` does.",
                parameters: TWO_AND_BOUNDS,
                body: "p since[a, b] (p and q)",
                needs: &[],
            },
        }
    }
}
