//! Models that are read from SBML.

use serde_json::Value;

use super::dynamics::assert_mean;
use super::simulating::assert_estimates;
use crate::assert_has;
use crate::project::{Project, number, numbers, read_from_repository};

const LEVEL_3: &str =
    r#"xmlns="http://www.sbml.org/sbml/level3/version2/core" level="3" version="2""#;
const LEVEL_2: &str = r#"xmlns="http://www.sbml.org/sbml/level2/version4" level="2" version="4""#;

/// MathML from prefix notation, as in `(times k (minus X 1))`. A capital starts a function's name.
fn mathml(prefix: &str) -> String {
    let mut xml = String::new();
    let mut open = Vec::new();
    for word in prefix.replace(')', " ) ").split_whitespace() {
        xml += &match word.strip_prefix('(') {
            Some(
                tag @ ("piecewise" | "piece" | "otherwise" | "lambda" | "bvar" | "degree"
                | "logbase"),
            ) => {
                open.push(tag.to_owned());
                format!("<{tag}>")
            }
            Some(operator) => {
                open.push("apply".into());
                match operator.starts_with(char::is_uppercase) {
                    true => format!("<apply><ci>{operator}</ci>"),
                    false => format!("<apply><{operator}/>"),
                }
            }
            None if word == ")" => format!("</{}>", open.pop().unwrap()),
            None if word == "time" => {
                r#"<csymbol definitionURL="http://www.sbml.org/sbml/symbols/time">t</csymbol>"#
                    .into()
            }
            None if word.parse::<f64>().is_ok() => format!("<cn> {word} </cn>"),
            None if word.starts_with('<') => word.replace('~', " "),
            None => format!("<ci> {word} </ci>"),
        };
    }
    format!(r#"<math xmlns="http://www.w3.org/1998/Math/MathML">{xml}</math>"#)
}

/// A file with some lists, in which each `{...}` is an expression.
fn sbml(level: &str, lists: &str) -> String {
    let parts = lists.split(['{', '}']).enumerate();
    let parts = parts.map(|(index, part)| {
        if index % 2 == 1 {
            mathml(part)
        } else {
            part.into()
        }
    });
    format!(
        "<sbml {level}><model>\n{}\n</model></sbml>",
        parts.collect::<String>()
    )
}

fn results(file: &str, queries: &str) -> Vec<Value> {
    Project::new(&[("m.xml", file)]).results(&format!("model m from \"m.xml\"\n{queries}"))
}

fn error(file: &str) -> String {
    Project::new(&[("m.xml", file)]).error("model m from \"m.xml\"\nsimulate(m, 1)")
}

const CELL: &str = r#"<listOfCompartments><compartment id="cell" size="4"/></listOfCompartments>
<listOfSpecies>
  <species id="X" compartment="cell" initialConcentration="5"/>
  <species id="Y" compartment="cell" initialAmount="0" hasOnlySubstanceUnits="true"/>
  <species id="Source" compartment="cell" initialAmount="0" boundaryCondition="true"/>
</listOfSpecies>"#;

#[test]
fn species_count_amounts_and_laws_read_concentrations() {
    let lists = format!(
        r#"{CELL}<listOfParameters><parameter id="k" value="9"/><parameter id="feed" value="3"/></listOfParameters>
<listOfReactions>
  <reaction id="decay"><listOfReactants><speciesReference species="X"/></listOfReactants>
    <kineticLaw>{{(times k X)}}<listOfParameters><parameter id="k" value="2"/></listOfParameters></kineticLaw></reaction>
  <reaction id="inflow"><notes><p>Pairs</p></notes>
    <listOfReactants><speciesReference species="Source"/></listOfReactants>
    <listOfProducts><speciesReference species="Y"/><speciesReference species="Y"/></listOfProducts>
    <kineticLaw>{{feed}}</kineticLaw></reaction>
</listOfReactions>"#
    );
    let found = results(
        &sbml(LEVEL_2, &lists),
        "moments(simulate(m, 1, runs: 1000, every: 1), [X, Y, Source], every: 1)
moments(simulate(m(cell: 8.01, decay_k: 8.01, feed: 1), 1, runs: 1000, every: 1), [X, Y], every: 1)",
    );
    assert_mean(&found[0], "X", 20.0 * (-0.5f64).exp());
    assert_mean(&found[0], "Y", 6.0);
    assert_eq!(numbers(&found[0], "Source.mean"), [0.0, 0.0]);
    assert_mean(&found[1], "X", 40.0 * (-1.0f64).exp());
    assert_mean(&found[1], "Y", 2.0);
}

#[test]
fn a_reversible_reaction_goes_both_ways() {
    // A molecule that flips at the rate 1 each way. The net rate would never take it back.
    let flip = (1.0 - (-2.0f64).exp()) / 2.0;
    let cases = [
        ("(times 2 (minus (divide A 2) (divide B 2)))", flip),
        ("(plus (times -1 B) A)", flip),
        ("(times A (minus 2 1))", 1.0 - (-1.0f64).exp()),
    ];
    for (law, exact) in cases {
        let lists = format!(
            r#"<listOfCompartments><compartment id="c" size="1"/></listOfCompartments>
<listOfSpecies><species id="A" compartment="c" initialAmount="1"/><species id="B" compartment="c" initialAmount="0"/></listOfSpecies>
<listOfReactions><reaction id="flip" reversible="true">
  <listOfReactants><speciesReference species="A"/></listOfReactants>
  <listOfProducts><speciesReference species="B"/></listOfProducts>
  <kineticLaw>{{{law}}}</kineticLaw></reaction></listOfReactions>"#
        );
        let found = results(
            &sbml(LEVEL_3, &lists),
            "probability(m, F[1, 1] B == 1, runs: 2000)",
        );
        assert_estimates(&found[0], exact);
    }
}

#[test]
fn rules_functions_and_initial_assignments_come_in_any_order() {
    let lists = format!(
        r#"<listOfFunctionDefinitions>
  <functionDefinition id="Twice">{{(lambda (bvar X) (Add X X))}}</functionDefinition>
  <functionDefinition id="Add">{{(lambda (bvar a) (bvar b) (plus a b))}}</functionDefinition>
</listOfFunctionDefinitions>{CELL}
<listOfParameters><parameter id="a"/><parameter id="b"/><parameter id="n"/><parameter id="k" value="1"/><parameter id="unused"/></listOfParameters>
<listOfInitialAssignments>
  <initialAssignment symbol="Y">{{(plus n a)}}</initialAssignment>
  <initialAssignment symbol="n">{{(Twice k)}}</initialAssignment>
</listOfInitialAssignments>
<listOfRules>
  <assignmentRule variable="a">{{(Twice b)}}</assignmentRule>
  <assignmentRule variable="b">{{(plus X time)}}</assignmentRule>
  <assignmentRule variable="Source">{{Y}}</assignmentRule>
</listOfRules>"#
    );
    let found = results(
        &sbml(LEVEL_3, &lists),
        "moments(simulate(m(k: 3), 2, runs: 1, every: 1), [Y, Source, a], every: 1)",
    );
    assert_eq!(number(&found[0], "Y.mean"), 16.0);
    assert_eq!(number(&found[0], "Source.mean"), 64.0);
    assert_eq!(numbers(&found[0], "a.mean"), [10.0, 12.0, 14.0]);
}

#[test]
fn mathml_has_its_values() {
    let x = 0.6f64;
    let cases = [
        (
            "(plus (minus 5) (times) (plus) (minus 9 1) (power 2 3) (abs -1))",
            13.0,
        ),
        (
            "(plus (root 9) (root (degree 3) 8) (log 100) (log (logbase 2) 8) (ln <exponentiale/>))",
            11.0,
        ),
        (
            "(plus (floor 1.5) (ceiling 1.5) (factorial 5) (factorial 0) (min 3 2 4) (max 1 7))",
            133.0,
        ),
        ("(plus (quotient -7 2) (rem -7 2) (exp 0))", -3.0),
        (
            r#"(times <cn~type="e-notation">2<sep/>3</cn> <cn~type="rational">1<sep/>4</cn>)"#,
            500.0,
        ),
        (
            "(piecewise (piece 1 (lt 1 2 2)) (piece 2 (leq 1 2 2)) (otherwise 3))",
            2.0,
        ),
        (
            "(plus (xor <true/> <true/> <true/>) (implies <false/> 0) (neq 1 2) (and) (or) (not (eq 1 1)))",
            4.0,
        ),
        (
            "(plus (sec 0.6) (csc 0.6) (cot 0.6))",
            1.0 / x.cos() + 1.0 / x.sin() + 1.0 / x.tan(),
        ),
        (
            "(plus (sinh 0.6) (sech 0.6) (tanh 0.6) (coth 900))",
            x.sinh() + 1.0 / x.cosh() + x.tanh() + 1.0,
        ),
        (
            "(plus (arcsin 0.6) (arccos -0.6) (arccot 0.6))",
            x.asin() + (-x).acos() + x.recip().atan(),
        ),
        (
            "(plus (arcsinh -0.6) (arcsech 0.6) (arctanh 0.6))",
            (-x).asinh() + x.recip().acosh() + x.atanh(),
        ),
    ];

    let mut parameters = String::new();
    let mut rules = String::new();
    let mut names = Vec::new();
    for (index, (math, _)) in cases.iter().enumerate() {
        parameters += &format!(r#"<parameter id="y{index}"/>"#);
        rules += &format!(r#"<assignmentRule variable="y{index}">{{{math}}}</assignmentRule>"#);
        names.push(format!("y{index}"));
    }

    let lists = format!(
        "{CELL}<listOfParameters>{parameters}</listOfParameters><listOfRules>{rules}</listOfRules>"
    );
    let query = format!(
        "moments(simulate(m, 1, runs: 1), [{}], every: 1)",
        names.join(", ")
    );
    let found = results(&sbml(LEVEL_3, &lists), &query);
    for (name, (math, exact)) in names.iter().zip(cases) {
        let value = number(&found[0], &format!("{name}.mean"));
        assert!((value - exact).abs() < 1e-9, "{math} is {value}");
    }
}

/// An event that assigns `Y`. The attributes are its own and its trigger's.
fn event(attributes: [&str; 2], trigger: &str, priority: &str, value: &str) -> String {
    let [own, of_trigger] = attributes;
    format!(
        r#"<event {own}><trigger {of_trigger}>{{{trigger}}}</trigger><priority>{{{priority}}}</priority>
<listOfEventAssignments><eventAssignment variable="Y">{{{value}}}</eventAssignment></listOfEventAssignments></event>"#
    )
}

#[test]
fn events_of_one_moment_follow_the_rules_of_level_3() {
    const AT_ONE: &str = "(geq time 1)";
    const WHILE_ZERO: &str = "(and (geq time 1) (eq Y 0))";
    let plain = ["", ""];
    let late = [r#"useValuesFromTriggerTime="false""#, ""];
    let first = event(plain, AT_ONE, "2", "3");

    let cases = [
        (event(plain, "<true/>", "", "1"), [0.0, 0.0]),
        (
            event(["", r#"initialValue="false""#], "<true/>", "", "1"),
            [1.0, 1.0],
        ),
        (event(plain, AT_ONE, "1", "(plus Y 1)") + &first, [0.0, 1.0]),
        (event(late, AT_ONE, "1", "(plus Y 1)") + &first, [0.0, 4.0]),
        (event(plain, WHILE_ZERO, "1", "7") + &first, [0.0, 7.0]),
        (
            event(["", r#"persistent="false""#], WHILE_ZERO, "1", "7") + &first,
            [0.0, 3.0],
        ),
        (event(plain, "(eq Y 3)", "", "8") + &first, [0.0, 8.0]),
    ];
    for (events, expected) in cases {
        let file = sbml(
            LEVEL_3,
            &format!("{CELL}<listOfEvents>{events}</listOfEvents>"),
        );
        let found = results(&file, "moments(simulate(m, 1, runs: 1), Y, every: 1)");
        assert_eq!(numbers(&found[0], "Y.mean"), expected, "{events}");
    }

    let tied = event(plain, AT_ONE, "2", "5") + &first;
    let file = sbml(
        LEVEL_3,
        &format!("{CELL}<listOfEvents>{tied}</listOfEvents>"),
    );
    assert_estimates(
        &results(&file, "probability(m, F[0, 2] Y == 5, runs: 500)")[0],
        0.5,
    );
}

#[test]
fn an_event_can_change_a_compartment_a_parameter_and_a_concentration() {
    let lists = format!(
        r#"{CELL}<listOfParameters><parameter id="k" value="0"/></listOfParameters>
<listOfReactions><reaction id="r"><listOfProducts><speciesReference species="Y"/></listOfProducts>
  <kineticLaw>{{(times k X)}}</kineticLaw></reaction></listOfReactions>
<listOfEvents>
  <event><trigger>{{(geq time 1)}}</trigger><listOfEventAssignments>
    <eventAssignment variable="cell">{{10}}</eventAssignment><eventAssignment variable="k">{{1}}</eventAssignment>
  </listOfEventAssignments></event>
  <event><trigger>{{(geq time 2)}}</trigger><listOfEventAssignments>
    <eventAssignment variable="X">{{7}}</eventAssignment></listOfEventAssignments></event>
</listOfEvents>"#
    );
    let query = "moments(simulate(m, 3, runs: 1000, every: 1), [X, Y], every: 1)";
    let found = results(&sbml(LEVEL_2, &lists), query);
    assert_eq!(numbers(&found[0], "X.mean"), [20.0, 20.0, 70.0, 70.0]);
    assert_mean(&found[0], "Y", 9.0);
}

#[test]
fn what_is_not_supported_is_refused_by_name_at_its_line() {
    let seed = read_from_repository("tests/fuzz/seed.xml");
    assert_eq!(results(&seed, "count(simulate(m, 1, runs: 2))").len(), 1);

    let comp = r#"xmlns:c="http://www.sbml.org/sbml/level3/version1/comp/version1" c:required="true" level="#;
    let delay = r#"<csymbol definitionURL="http://www.sbml.org/sbml/symbols/delay"/>"#;
    let cases = [
        ("assignmentRule", "rateRule", "rate rules", 13),
        ("assignmentRule", "algebraicRule", "algebraic rules", 13),
        ("priority", "delay", "events with a delay", 22),
        ("<exp/>", delay, "the symbol `delay`", 13),
        ("<exp/>", "<int/>", "`<int>` of 1 operand", 13),
        ("reversible", "fast", "fast reactions", 14),
        ("level=", comp, "the package `comp`", 2),
        ("level=\"3\"", "level=\"1\"", "Level 1", 2),
        (
            "<model>",
            "<model conversionFactor=\"k\">",
            "conversion factors",
            2,
        ),
        (
            "</model>",
            "<listOfConstraints><constraint/></listOfConstraints></model>",
            "constraints",
            25,
        ),
        (
            "</model>",
            "<listOfThings/></model>",
            "`<listOfThings>` cannot stand",
            25,
        ),
        (
            "stoichiometry=\"2\"",
            "stoichiometry=\"1.5\"",
            "cannot have 1.5 of `A`",
            15,
        ),
        (
            "Concentration=\"5\"",
            "Concentration=\"0.2\"",
            "cannot start at 0.4",
            8,
        ),
        ("<ci>j</ci>", "<ci>i</ci>", "`i` is not declared", 17),
        ("<exp/>", "<plus/><ci>y</ci>", "in terms of itself", 11),
        (
            "<pi/>",
            "<apply><ci>f</ci><pi/></apply>",
            "cannot call itself",
            4,
        ),
        ("</reaction>", "", "cannot be read as XML", 19),
    ];
    for (old, new, message, line) in cases {
        let found = error(&seed.replace(old, new));
        assert_has!(found, message);
        assert_has!(found, &format!("m.xml:{line}:"));
    }
}
