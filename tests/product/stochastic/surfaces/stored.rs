//! Surfaces that are saved, and opened in each version.

use super::*;

#[test]
fn a_saved_surface_predicts_the_same() {
    let results = results(
        &Project::new(&[]),
        "let plane = smooth(decay(k in [0.1, 2]), gone(t in [1, 5] by 1), points: 16, log: \"k\")
         save(plane, \"p.Surface\")\nlet again = open(\"p.Surface\")
         predict(plane)\npredict(again)\nplane\nagain",
    );
    assert_eq!((&results[1], &results[3]), (&results[2], &results[4]));
}

/// Checks the estimate and the band that a script predicts from a fixture, and gives its text.
fn opened(name: &str, script: &str, saved: [f64; 3]) -> (Project, String) {
    let fixture = read_from_repository(&format!("tests/fixtures/{name}"));
    let project = Project::new(&[("f.surface", &fixture)]);

    let result = &project.results(script)[0];
    for (column, saved) in ["probability", "low", "high"].into_iter().zip(saved) {
        assert!((number(result, column) - saved).abs() < 1e-6, "{result}");
    }
    (project, fixture)
}

#[test]
fn version_1_opens_and_a_damaged_file_names_its_fault() {
    let script = "predict(open(\"f.surface\"), at: [0.5, 2])";
    let (project, fixture) = opened("version1.surface", script, [0.675757, 0.48553, 0.835973]);

    let damages = [
        (fixture[..fixture.len() / 2].into(), "it is cut off at line"),
        (String::new(), "it is empty"),
        ("k,p\n1,2\n".into(), "it is not a saved surface"),
        (
            fixture.replace("\"version\": 1", "\"version\": 4"),
            "version 4",
        ),
        (
            fixture.replace("stlc-surface", "stlc-clusters"),
            "its format is `stlc-clusters`",
        ),
        (
            fixture.replace("\"runs\": 20", "\"runs\": 0"),
            "point 0 has impossible",
        ),
        (
            fixture.replace("\"low\": 0.1", "\"low\": -1"),
            "a log scale needs values above 0",
        ),
        (
            fixture.replace("\"warps\": [", "\"warps\": [1, "),
            "its kernel does not suit",
        ),
        (
            fixture.replace("site_mean", "mean"),
            "missing field `site_mean`",
        ),
    ];
    for (text, cause) in damages {
        project.write("f.surface", &text);
        assert_has!(project.error(script), "cannot open f.surface", cause);
    }
}

#[test]
fn version_2_opens_with_its_offset_its_stairs_and_its_band() {
    let script = "predict(open(\"f.surface\"), at: [0.002, 2.5])";
    let (project, fixture) = opened("version2.surface", script, [0.007154, 0.0, 0.053348]);

    let damages = [
        (
            fixture.replace("\"offset\": 0.001", "\"offset\": -1"),
            "the offset of `k`",
        ),
        (
            fixture.replace("\"step\": 1.0", "\"step\": 0"),
            "the stairs of `a`",
        ),
    ];
    for (text, cause) in damages {
        project.write("f.surface", &text);
        assert_has!(project.error(script), cause);
    }
}

#[test]
fn version_3_opens_with_a_correction_or_a_mean() {
    let script = "predict(open(\"f.surface\"), at: 1.7)";
    let (project, fixture) = opened("version3.surface", script, [0.616331, 0.533387, 0.693153]);

    let damages = [
        ("\"weight\": 0", "\"weight\": 2", "an impossible weight"),
        ("\"site_means\": [", "\"site_means\": [1, ", "do not suit"),
        ("satisfied", "held", "missing field `satisfied`"),
    ];
    for (old, new, cause) in damages {
        project.write("f.surface", &fixture.replace(old, new));
        assert_has!(project.error(script), cause);
    }

    let fixture = read_from_repository("tests/fixtures/version3_mean.surface");
    project.write("f.surface", &fixture);
    let result = &project.results(script)[0];
    assert!((number(result, "mean") - 5.571973).abs() < 1e-6, "{result}");
    assert!((number(result, "low") - 4.146707).abs() < 1e-6, "{result}");
}
