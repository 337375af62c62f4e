//! The style by example, and its promises on scripts whose white space is drawn at random.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{format, statements};
use crate::language::syntax::parse;
use crate::language::syntax::token::{Token, lex};

const TIDY: &str = r#"# Größe, 速度.

use std.control
signal x, `v (m/s)`: real  # one
signal gear: text from "Gear  #1"

## Its text.
requirement slow = G (rise(x > 0) -> F[0, 200 ms] not x <= -1 - -x ^ 2)
template peak(+a in [-1, 1] by 0.5, -tau = 2, y: signal) =
    !(y < a) U(0, tau] (y > a
        # Inside.
        or ¬y == 0 unless[0, 1] (x > 1))
let runs = load(
    "a.csv",     # where
    id: "run",   # which
)
    |> where(F (x > 0))
    |> windows(5)

experiment kinds {
    traces:  runs
    project: [peak(a: 0) as low, peak(tau in [0, 1]) by lex(a, tau)]
    cluster: gmm(k: 3)
    # Last.
}

model cell(k = 1) {
    species A = 1, B = 0,
        C = 2
    action wait, treat
    let both = A
        + B
    2 A + B <-> C @ mass_action(k), C
    0 -> geometric(3) A + (k) B @ if(treat, 1, 2)
    at 10 every 5: A += 1,
        B = 0
    when (A > 9): A -= 1
}
model one() { species D = 1, D -> 0 @ D }
export slow, peak
"#;

fn formatted(text: &str) -> Option<String> {
    let parsed = parse(0, text);
    parsed
        .errors
        .is_empty()
        .then(|| format(&parsed.tree, &[]).expect(text))
}

fn comments(text: &str) -> Vec<&str> {
    let comments = lex(text)
        .into_iter()
        .filter(|it| it.token == Token::Comment);
    comments.map(|it| it.spelling(text).trim_end()).collect()
}

#[test]
fn a_tidy_script_is_left_alone_but_for_the_column_of_its_comments() {
    let expected = TIDY
        .replace("     # where", "    # where")
        .replace("   # which", "  # which");
    assert_eq!(formatted(TIDY).unwrap(), expected);

    let windows = expected.replace('\n', "\r\n");
    assert_eq!(formatted(&windows).unwrap(), windows);
}

#[test]
fn an_untidy_script_gets_the_usual_spacing() {
    let untidy = "\n\n  let p=G [ 0,5s ]( x>- 1and\n\ty<2 )   #why  \n\n\n\nf( a :1 )|>g";
    let tidy = "let p = G[0, 5 s] (x > -1 and\n    y < 2)  #why\n\nf(a: 1) |> g\n";
    assert_eq!(formatted(untidy).unwrap(), tidy);
    assert_eq!(formatted(" \n").unwrap(), "");
}

/// The same tokens, with some of the gaps between them changed.
fn shaken(text: &str, random: &mut Xoshiro256PlusPlus) -> String {
    const GAPS: [&str; 10] = [
        "",
        " ",
        "   ",
        "\t",
        "\u{a0}",
        "\n",
        "\n      ",
        "\n\n\n\t\t\t",
        " # é \n         ",
        "\r\n  ## d\n ",
    ];

    let share = random.random_range(0.005..0.08);
    let mut shaken = String::new();
    for lexeme in lex(text) {
        let is_changed = random.random_bool(share);
        if is_changed {
            shaken += GAPS[random.random_range(0..GAPS.len())];
        }
        if !is_changed || lexeme.token != Token::Space {
            shaken += lexeme.spelling(text);
        }
    }
    shaken
}

#[test]
fn formatting_keeps_comments_and_meaning_and_is_done_at_once() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(20);
    let scripts: Vec<&str> = TIDY.split("\n\n").collect();

    let mut sound = 0;
    for round in 0..2000 {
        let text = shaken(scripts[round % scripts.len()], &mut random);
        let Some(once) = formatted(&text) else {
            continue;
        };
        sound += 1;

        assert_eq!(comments(&once), comments(&text), "{text}");
        assert_eq!(statements(&once), statements(&text), "{text}");
        assert_eq!(formatted(&once).as_ref(), Some(&once), "{text}");

        let [before, after] = [&text, &once].map(|it| parse(0, it).tree);
        for (before, after) in before.statements().zip(after.statements()) {
            assert_eq!(before.description(), after.description(), "{text}");
        }
    }
    assert!(sound > 800, "only {sound} scripts could be parsed");
}
