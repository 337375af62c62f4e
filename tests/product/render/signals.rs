//! Signals against time: overlays, ranges, units, and lines or steps.

use crate::assert_has;
use crate::project::Project;

const HEAD: &str = r#"signal x, x_ref: real
let runs = load("runs.csv", id: "run", label: "kind")
let one = trace(runs, 1)
"#;

fn project() -> Project {
    let mut text = "run,t,x,x_ref,kind\n,ms,m,m,\n".to_string();
    for run in 1..=8 {
        for (time, x) in [(0, 0.5), (100, 4.5), (200, 1.5), (300, 90.5)] {
            text += &format!("{run},{time},{},2,k{}\n", x * f64::from(run), run % 2);
        }
    }
    Project::new(&[("runs.csv", &text)])
}

fn svg(project: &Project, before: &str, arguments: &str) -> String {
    let (value, options) = arguments.split_once(';').unwrap_or((arguments, ""));
    project.results_with(
        &format!("{HEAD}{before}\nplot({value}, \"p.svg\", {options})"),
        &[],
    );
    project.read("p.svg")
}

/// The moves of each heavy line, without those of the legend.
fn moves(svg: &str) -> Vec<[f32; 2]> {
    let line = svg
        .lines()
        .find(|line| line.contains("stroke-width=\"1.8\""))
        .unwrap();
    let paths = line
        .split("d=\"m")
        .skip(1)
        .map(|path| path.split('"').next().unwrap());

    let mut moves = Vec::new();
    for path in paths {
        let path = path.replace('-', " -");
        let numbers: Vec<f32> = path
            .split_whitespace()
            .map(|it| it.parse().unwrap())
            .collect();
        moves.extend(numbers.chunks(2).skip(1).map(|pair| [pair[0], pair[1]]));
    }
    moves
}

fn slopes(svg: &str) -> usize {
    moves(svg)
        .iter()
        .filter(|[x, y]| *x != 0.0 && *y != 0.0)
        .count()
}

#[test]
fn a_held_signal_steps_and_a_linear_one_slopes() {
    let project = project();
    assert_eq!(slopes(&svg(&project, "", "one; signals: x")), 0);
    assert_eq!(slopes(&svg(&project, "", "timeline(one, x > 1)")), 0);

    let linear = "signal x: linear";
    assert_eq!(slopes(&svg(&project, linear, "one; signals: x")), 3);
    assert_eq!(slopes(&svg(&project, linear, "one")), 3);
    assert_eq!(slopes(&svg(&project, linear, "timeline(one, x > 0)")), 3);
    // It turns at each of three crossings too.
    assert_eq!(
        slopes(&svg(
            &project,
            linear,
            "one; signals: abs(x - 3), y: [0, 100]"
        )),
        6
    );
}

#[test]
fn an_overlay_has_one_panel_a_legend_and_units() {
    let project = project();
    let options = r#"one; signals: [x, x - x_ref], overlay: true, title: "A <step>""#;
    let svg = svg(&project, "", options);

    assert_has!(
        svg,
        ">A &lt;step&gt;<",
        ">x (m)<",
        ">x - x_ref (m)<",
        ">x, x - x_ref (m)<"
    );
    assert_eq!(svg.matches(">time (ms)<").count(), 1);

    let script = format!("{HEAD}plot(one, signals: [deriv(x), 3.6 * x], overlay: true)");
    assert_has!(
        project.run(&script, &[]).out,
        "A  deriv(x) (m/ms)\n",
        "B  3.6 * x\n"
    );
}

#[test]
fn a_range_cuts_lines_off_at_the_frame() {
    let project = project();
    let zoomed = svg(&project, "", "one; signals: x, x: [50, 250]");
    assert!(zoomed.contains(">4.5<") && !zoomed.contains(">300<"));

    // The line leaves through the top, and does not run along it.
    let cut = svg(&project, "", "one; signals: x, y: [0, 3]");
    let across: f32 = moves(&cut).iter().map(|[x, _]| x).sum();
    assert!((across - 776.0 * 2.0 / 3.0).abs() < 1.0, "{across}");

    for range in [
        "[1000, inf]",
        "[-inf, -5]",
        "[0, 1e-320]",
        "[-1e308, 1e308]",
    ] {
        let svg = svg(&project, "", &format!("runs; x: {range}, y: {range}"));
        assert!(!svg.contains("NaN"), "{range}");
    }
    assert_has!(
        project.error(&format!("{HEAD}plot(one, x: [5, 1])")),
        "the lesser first"
    );
}

#[test]
fn traces_are_coloured_by_a_fact() {
    let project = project();
    let svg = svg(&project, "", r#"runs; signals: x, group: "label""#);
    assert_has!(svg, ">label k0 (4 traces)<", ">label k1 (4 traces)<");
    assert_has!(
        project.error(&format!("{HEAD}plot(runs, group: \"lable\")")),
        "did you mean `label`?"
    );
}

#[test]
fn a_report_draws_the_derived_signals_of_its_formulas() {
    let project = project();
    let script = format!(
        r#"{HEAD}signal err = x - x_ref
template peak(a) = F abs(err) >= a
report(cluster(project(runs, peak), kmeans(k: 2)), "r.html")"#
    );
    project.results_with(&script, &[]);
    assert_has!(project.read("r.html"), ">abs(err) (m)<", ">x_ref (m)<");
}
