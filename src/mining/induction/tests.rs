use rand::{RngExt, SeedableRng};

use super::chain::{Chain, Connective, Link, Part};
use super::loss::{Goal, Mix};
use super::options::Random;
use super::teacher::argmax;
use super::*;
use crate::base::context::{Cancelled, Context, Limits};
use crate::base::diagnostic::Span;
use crate::logic::{Interpolation, Signal, Term};
use crate::mining::grammar::{
    Atom, Comparison, LANES, Panel, PanelSignal, Rule, Series, Side, SignalKind, Source, Window,
};

const LENGTH: usize = 24;

struct Data {
    panel: Panel,
    labels: Vec<Option<usize>>,
}

/// Traces of one signal `x`, whose classes take turns.
fn data(
    kind: SignalKind,
    classes: usize,
    count: usize,
    mut samples: impl FnMut(usize, &mut Random) -> Vec<f64>,
) -> Data {
    let signal = Signal {
        name: "x".into(),
        boolean: kind == SignalKind::Boolean,
        column_name: "x".into(),
        column_number: None,
        word: None,
        interpolation: Interpolation::Unstated,
    };
    let term = Term::signal(signal, Span::default());

    let mut random = Random::seed_from_u64(count as u64);
    let traces = (0..count).map(|trace| vec![samples(trace % classes, &mut random)]);
    Data {
        panel: Panel::new(vec![PanelSignal { term, kind }], 0.5, traces.collect()),
        labels: (0..count).map(|trace| Some(trace % classes)).collect(),
    }
}

fn noise(length: usize, random: &mut Random) -> Vec<f64> {
    (0..length)
        .map(|_| random.random_range(-1.0..1.0))
        .collect()
}

/// Noise with a peak in class 0, a dip in class 1, and neither in class 2.
fn bump(class: usize, random: &mut Random) -> Vec<f64> {
    let mut samples = noise(LENGTH, random);
    let start = random.random_range(2..LENGTH - 4);
    for sample in &mut samples[start..start + 3] {
        *sample += [10.0, -10.0, 0.0][class];
    }
    samples
}

impl Data {
    fn describe(&self) -> Vec<Rule> {
        let options = Options::default();
        let context = Context::default();
        let describer = Describer::new(&context, &self.panel, &options).unwrap();
        describer.describe(&context, &self.labels).unwrap()
    }

    fn learn(&self) -> Vec<Rule> {
        let options = Options::default();
        learn(&Context::default(), &self.panel, &self.labels, &options).unwrap()
    }

    fn texts(&self, rules: &[Rule]) -> Vec<String> {
        let formulas = rules.iter().map(|rule| rule.formula(&self.panel));
        formulas.map(|formula| formula.reading()).collect()
    }

    /// The number of verdicts that disagree with a label.
    fn mistakes(&self, rules: &[Rule]) -> usize {
        let mut mistakes = 0;
        for (class, rule) in rules.iter().enumerate() {
            for (trace, label) in self.labels.iter().enumerate() {
                let holds = rule.robustness(&self.panel, trace) > 0.0;
                mistakes += usize::from(holds != (*label == Some(class)));
            }
        }
        mistakes
    }
}

#[test]
fn clusters_get_the_obvious_formulas() {
    let data = data(SignalKind::Real, 3, 45, bump);
    let texts = data.texts(&data.describe());

    assert_eq!(texts[..2], ["F x > 5", "F x < -5"]);
    assert_eq!(texts[2], "G abs(x) < 5");
}

#[test]
fn the_order_of_two_events_is_found() {
    let data = data(SignalKind::Real, 2, 80, |class, random| {
        let mut samples = noise(2 * LENGTH, random);
        let first = random.random_range(0..36);
        let second = first + random.random_range(3..12);
        samples[first] = [10.0, -10.0][class];
        samples[second] = -samples[first];
        samples
    });

    let rules = data.describe();
    assert_eq!(data.mistakes(&rules), 0);
    assert!(matches!(rules[0], Rule::Atom(atom) if atom.sequel.is_some()));
}

#[test]
fn a_boolean_signal_is_told_by_how_long_it_lasts() {
    let data = data(SignalKind::Boolean, 2, 40, |class, random| {
        let start = random.random_range(0..12);
        let on = start..start + [9, 2][class];
        (0..LENGTH).map(|it| f64::from(on.contains(&it))).collect()
    });

    let rules = data.describe();
    assert_eq!(data.mistakes(&rules), 0);
    assert!(data.texts(&rules)[0].starts_with("F G[0, "));
}

#[test]
fn traces_that_differ_only_in_length_are_said_to() {
    let data = data(SignalKind::Real, 2, 40, |class, random| {
        noise([30, 10][class] + random.random_range(0..3), random)
    });

    let texts = data.texts(&data.describe());
    assert_eq!(texts, ["F[10, inf) true", "G[10, inf) false"]);
}

#[test]
fn rules_from_three_labels_a_class_hold_on_new_traces() {
    let mut training = data(SignalKind::Real, 3, 12, bump);
    training.labels[9..].fill(None);

    let rules = training.learn();
    let fresh = data(SignalKind::Real, 3, 90, bump);
    for (trace, label) in fresh.labels.iter().enumerate() {
        let margins = rules
            .iter()
            .map(|it| it.robustness(&fresh.panel, trace) as f32);
        assert_eq!(Some(argmax(&Vec::from_iter(margins))), *label);
    }
    assert!(fresh.mistakes(&rules) <= 5, "{:?}", fresh.texts(&rules));
}

#[test]
fn a_glitch_in_a_few_traces_is_learned_plainly() {
    let mut data = data(SignalKind::Real, 4, 16, |class, random| {
        let noise = noise(LENGTH, random).into_iter();
        let mut samples: Vec<f64> = noise.map(|it| 5.0 + 0.07 * it).collect();
        if class == 3 {
            samples[random.random_range(0..LENGTH)] = 2.0;
        }
        samples
    });
    for label in data.labels.iter_mut().flatten() {
        *label /= 3;
    }

    assert_eq!(data.texts(&data.learn()), ["G x > 4", "F x < 4"]);
}

#[test]
fn a_round_threshold_is_no_value_of_a_trace() {
    let mut hundredths = 0..;
    let data = data(SignalKind::Real, 1, 100, |_, _| {
        vec![f64::from(hundredths.next().unwrap()) / 100.0]
    });
    let labels = (0..100).map(|trace| Some(usize::from(trace > 65)));
    let data = Data {
        labels: labels.collect(),
        ..data
    };

    assert!(data.texts(&data.describe())[1].ends_with("x > 0.655"));
}

#[test]
fn awkward_data_gets_a_rule_for_each_class() {
    let constant = data(SignalKind::Real, 2, 4, |_, _| vec![3.0; 4]);
    assert_eq!(constant.texts(&constant.learn()), ["true", "true"]);

    let unknown = data(SignalKind::Real, 3, 3, |_, _| vec![f64::NAN; 2]);
    assert_eq!(unknown.texts(&unknown.describe()), ["true"; 3]);

    let huge = data(SignalKind::Real, 2, 2, |it, _| vec![[1e300, -1e300][it]]);
    assert_eq!(huge.mistakes(&huge.learn()), 0);

    let mut gap = data(SignalKind::Real, 1, 2, |_, random| noise(3, random));
    gap.labels.fill(Some(1));
    assert_eq!(gap.texts(&gap.learn()), ["false", "true"]);
    assert_eq!(gap.texts(&gap.describe()), ["false", "true"]);
}

#[test]
fn rules_do_not_depend_on_the_number_of_threads() {
    let data = data(SignalKind::Real, 3, 40, |_, random| noise(8, random));
    let [one, three] = [1, 3].map(|threads| {
        let limits = Limits {
            threads: Some(threads),
            memory: None,
        };
        let pool = Context::new(limits).thread_pool().unwrap();
        pool.install(|| data.describe())
    });
    assert_eq!(one, three);
}

#[test]
fn learning_stops_when_it_is_cancelled() {
    let data = data(SignalKind::Real, 3, 9, bump);
    let context = Context::default();
    context.cancel();

    let rules = learn(&context, &data.panel, &data.labels, &Options::default());
    assert_eq!(rules, Err(Cancelled));
}

#[test]
fn the_first_queries_cover_every_behaviour() {
    let data = data(SignalKind::Real, 3, 30, |class, random| {
        let samples = noise(LENGTH, random).into_iter().enumerate();
        let slope = [1.0, -1.0, 0.0][class];
        samples.map(|(time, it)| it + slope * time as f64).collect()
    });
    let mut labels = vec![None; 30];
    labels[0] = Some(0);

    let queries = next_to_label(&Context::default(), &data.panel, &labels, 2, 0).unwrap();
    let mut classes: Vec<usize> = queries.iter().map(|query| query.trace % 3).collect();
    classes.sort_unstable();
    assert_eq!(classes, [1, 2]);
}

fn random_link(random: &mut Random) -> Link {
    let comparison = Comparison {
        series: Series::raw(Source::Signal(0)),
        side: Side::Above,
        threshold: 0.0,
    };
    let part = Part {
        atom: Atom::eventually(Window::WHOLE, comparison),
        robustness: (0..LANES).map(|_| random.random_range(-4.0..4.0)).collect(),
        sharpness: 2.0,
        complexity: 1.0,
    };

    let connective = [Connective::And, Connective::Or][random.random_range(0..2)];
    Link { connective, part }
}

#[test]
fn a_slot_has_the_loss_of_the_whole_rule() {
    let mut random = Random::seed_from_u64(5);
    let mix = Mix {
        margin: 1.0,
        verdict: 1.0,
        choice: 1.0,
    };
    let mut goal = Goal::empty(mix, LANES);
    goal.weights.fill(1.0);
    goal.targets.fill_with(|| random.random());

    for count in (1..6).cycle().take(50) {
        let links = (0..count).map(|_| random_link(&mut random)).collect();
        let chain = Chain { links };

        for (index, Link { part, .. }) in chain.links.iter().enumerate() {
            let slot = chain.slot_of(index, &goal);
            let loss = slot.loss(&part.robustness, part.sharpness, 0.0);
            assert_eq!(loss, goal.loss(&chain.scores(LANES)));
        }
    }
}
