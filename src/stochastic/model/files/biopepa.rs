//! Bio-PEPA: kinetic laws, the part that each species takes in them, and the initial counts.

use std::collections::HashMap;

use super::Language;
use super::laws::Roles;
use super::names::{Meaning, Names, Type, twice};
use super::terms::Term;
use super::tokens::{Kind, Token, Tokens};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::stochastic::model::network::past_limit;
use crate::stochastic::model::{Model, Reaction, Species};

/// Reactant, product, activator, inhibitor and generic modifier.
const ROLES: [&str; 5] = ["<<", ">>", "(+)", "(-)", "(.)"];

#[derive(Default)]
struct File<'a> {
    variables: Vec<(Token<'a>, Term<'a>)>,
    laws: Vec<(Token<'a>, Term<'a>)>,
    species: Vec<(Token<'a>, Vec<Prefix<'a>>)>,
    counts: Vec<(Token<'a>, Term<'a>)>,
}

/// `(reaction, 2) <<`
struct Prefix<'a> {
    reaction: Token<'a>,
    coefficient: u32,
    role: &'a str,
}

fn parse<'a>(tokens: &mut Tokens<'a>) -> Result<File<'a>> {
    let mut file = File::default();
    loop {
        let located = tokens
            .statement()
            .find(|token| ["@", "->", "<->"].contains(&token.text));
        if let Some(token) = located {
            return Err(
                Diagnostic::error(token.span, "locations and transport are not supported")
                    .hint("give a species a name of its own in each place"),
            );
        }
        match (tokens.peek(0).text, tokens.peek(1)) {
            ("kineticLawOf", _) => {
                tokens.take();
                let name = tokens.name()?;
                tokens.expect(":")?;
                file.laws.push((name, tokens.term()?));
            }
            (
                "location",
                Token {
                    kind: Kind::Name, ..
                },
            ) => {
                return Err(tokens.unsupported("locations"));
            }
            (
                "species",
                Token {
                    kind: Kind::Name, ..
                },
            ) => {
                return Err(tokens.unsupported("bounds and step sizes of species"));
            }
            (_, Token { text: "::=", .. }) => return Err(tokens.unsupported("named compositions")),
            (_, Token { text: "=", .. }) => {
                let name = tokens.name()?;
                tokens.take();
                if tokens.accept("[") {
                    file.laws.push((name, tokens.term()?));
                    tokens.expect("]")?;
                } else if is_prefix(tokens) {
                    file.species.push((name, prefixes(tokens, name)?));
                } else {
                    file.variables.push((name, tokens.term()?));
                }
            }
            (_, Token { text: "[", .. }) => {
                return composition(tokens).map(|counts| File { counts, ..file });
            }
            _ => {
                return Err(
                    tokens.missing("a definition, or the initial counts as in `A[10] <*> B[0]`")
                );
            }
        }
        tokens.expect(";")?;
    }
}

fn is_prefix(tokens: &Tokens) -> bool {
    ROLES.contains(&tokens.peek(1).text) || tokens.is_at("(") && tokens.peek(2).text == ","
}

fn prefixes<'a>(tokens: &mut Tokens<'a>, species: Token) -> Result<Vec<Prefix<'a>>> {
    let mut prefixes = Vec::new();
    while prefixes.is_empty() || tokens.accept("+") {
        let (has_coefficient, reaction, mut coefficient) = (tokens.accept("("), tokens.name()?, 1);
        if has_coefficient {
            tokens.expect(",")?;
            let most = Model::MOST_COEFFICIENT;
            let written = tokens
                .peek(0)
                .text
                .parse()
                .ok()
                .filter(|it| (1..=most).contains(it));
            coefficient = written
                .ok_or_else(|| tokens.missing(&format!("a whole number from 1 to {most}")))?;
            tokens.take();
            tokens.expect(")")?;
        }
        if !ROLES.contains(&tokens.peek(0).text) {
            return Err(tokens.missing("`<<`, `>>`, `(+)`, `(-)` or `(.)`"));
        }
        prefixes.push(Prefix {
            reaction,
            coefficient,
            role: tokens.take().text,
        });
        tokens.accept(species.text);
    }
    Ok(prefixes)
}

/// `A[10] <*> B[0]`, which ends the file.
fn composition<'a>(tokens: &mut Tokens<'a>) -> Result<Vec<(Token<'a>, Term<'a>)>> {
    let mut counts = Vec::new();
    while counts.is_empty() || tokens.accept("<*>") {
        let name = tokens.name()?;
        tokens.expect("[")?;
        counts.push((name, tokens.term()?));
        tokens.expect("]")?;
    }
    if tokens.is_at("<") || tokens.is_at("|") {
        let error = tokens.unsupported("cooperations on only some reactions");
        return Err(error.hint("`<*>` joins species in every reaction that they share"));
    }
    tokens.accept(";");
    if tokens.is_done() {
        Ok(counts)
    } else {
        Err(tokens.missing("`<*>` or the end of the file"))
    }
}

/// The place of each of some names, none of which may be there twice.
fn places<'a, T>(
    named: &[(Token<'a>, T)],
    most: usize,
    what: &str,
) -> Result<HashMap<&'a str, usize>> {
    let mut places = HashMap::new();
    for (place, (name, _)) in named.iter().enumerate() {
        if place == most {
            return Err(past_limit(name.span, most, what));
        } else if let Some(first) = places.insert(name.text, place) {
            return Err(twice(*name, named[first].0.span));
        }
    }
    Ok(places)
}

pub fn read(tokens: &mut Tokens) -> Result<Model> {
    let file = parse(tokens)?;
    let (mut names, mut model) = (Names::new(Language::BioPepa), Model::default());
    let laws = places(&file.laws, Model::MOST_REACTIONS, "reactions")?;
    let counts = places(&file.counts, Model::MOST_SPECIES, "species")?;
    let error =
        |name: &Token, problem| Diagnostic::error(name.span, format!("`{}` {problem}", name.text));

    // For each reaction, the species in each role.
    let mut casts = vec![ROLES.map(|_| Vec::<(usize, u32)>::new()); file.laws.len()];
    for (name, prefixes) in &file.species {
        let index = *counts
            .get(name.text)
            .ok_or_else(|| error(name, "has no initial count"))?;
        names.declare(*name, Meaning::Species(index, Type::Whole))?;
        for Prefix {
            reaction,
            coefficient,
            role,
        } in prefixes
        {
            let law = *laws
                .get(reaction.text)
                .ok_or_else(|| error(reaction, "has no kinetic law"))?;
            let cast = &mut casts[law][ROLES.iter().position(|it| it == role).unwrap_or_default()];
            if cast.last().is_some_and(|(last, _)| *last == index) {
                return Err(error(reaction, "has this species in this role already"));
            }
            names.spend(1, reaction.span)?;
            cast.push((index, *coefficient));
        }
    }
    for (name, term) in &file.variables {
        names.declare(*name, Meaning::Variable(term))?;
    }
    for (name, _) in &file.variables {
        names.resolve(*name)?;
    }
    for (name, term) in &file.counts {
        if !matches!(names.meaning(name.text), Some(Meaning::Species(..))) {
            return Err(error(name, "is not defined as a species"));
        }
        let (initial, span) = (names.constant(term, Type::Whole)?, name.span.to(term.span));
        model.species.push(Species {
            name: name.text.into(),
            boolean: false,
            initial,
            range: None,
            span,
        });
    }
    for ((name, law), cast) in file.laws.iter().zip(casts) {
        if cast.iter().all(Vec::is_empty) {
            return Err(error(
                name,
                "has a kinetic law, but no species takes part in it",
            ));
        }
        let [reactants, products, activators, inhibitors, generic] = cast;
        // An activator must be there, and is given back.
        let sides = [&reactants, &products].map(|side| [&side[..], &activators].concat());
        let has_other_modifiers = !inhibitors.is_empty() || !generic.is_empty();
        names.roles = Some(Roles {
            reactants,
            activators,
            has_other_modifiers,
        });
        let (rate, span) = (names.number(law)?, name.span.to(law.span));
        model.reactions.push(Reaction::of_species(
            name.text.into(),
            [&sides[0], &sides[1]],
            |_| false,
            rate,
            span,
        ));
    }
    Ok(Model {
        parameters: names.parameters,
        ..model
    })
}
