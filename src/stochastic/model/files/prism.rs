//! The syntax of a PRISM file.

use super::names::Type;
use super::terms::Term;
use super::tokens::{Kind, Token, Tokens};
use crate::base::diagnostic::{Diagnostic, Result, Span};

#[derive(Default)]
pub struct File<'a> {
    pub constants: Vec<(Token<'a>, Type, Option<Term<'a>>)>,
    pub formulas: Vec<(Token<'a>, Term<'a>)>,
    pub labels: Vec<(Token<'a>, Term<'a>)>,
    pub globals: Vec<Variable<'a>>,
    pub modules: Vec<(Token<'a>, Module<'a>)>,
    /// The guard and the value of each reward.
    pub rewards: Vec<[Term<'a>; 2]>,
    pub first_rewards: Option<Span>,
}

pub enum Module<'a> {
    Written(Body<'a>),
    Copied {
        original: Token<'a>,
        renaming: Vec<[Token<'a>; 2]>,
    },
}

#[derive(Default)]
pub struct Body<'a> {
    pub variables: Vec<Variable<'a>>,
    pub commands: Vec<Command<'a>>,
}

pub struct Variable<'a> {
    pub name: Token<'a>,
    pub kind: Type,
    pub range: Option<[Term<'a>; 2]>,
    pub initial: Option<Term<'a>>,
    pub span: Span,
}

pub struct Command<'a> {
    pub action: Option<Token<'a>>,
    pub guard: Term<'a>,
    pub choices: Vec<Choice<'a>>,
    pub span: Span,
}

pub struct Choice<'a> {
    /// With none it is 1.
    pub rate: Option<Term<'a>>,
    pub updates: Vec<(Token<'a>, Term<'a>)>,
}

const OTHER_KINDS: [&str; 11] = [
    "dtmc",
    "probabilistic",
    "mdp",
    "nondeterministic",
    "pta",
    "pomdp",
    "popta",
    "ctmdp",
    "lts",
    "smg",
    "csg",
];

pub fn parse<'a>(tokens: &mut Tokens<'a>) -> Result<File<'a>> {
    let (mut file, start, mut is_ctmc) = (File::default(), tokens.peek(0).span, false);
    while !tokens.is_done() {
        let Token { text, span, .. } = tokens.peek(0);
        match text {
            "ctmc" | "stochastic" => is_ctmc = tokens.accept(text),
            "const" | "rate" | "prob" => file.constants.push(constant(tokens)?),
            "formula" => {
                tokens.take();
                file.formulas.push((tokens.name()?, definition(tokens)?));
            }
            "label" => {
                tokens.take();
                file.labels.push((quoted(tokens)?, definition(tokens)?));
            }
            "global" => {
                tokens.take();
                file.globals.push(variable(tokens)?);
            }
            "module" => {
                tokens.take();
                file.modules.push((tokens.name()?, module(tokens)?));
            }
            "rewards" => {
                file.first_rewards.get_or_insert(span);
                rewards(tokens, &mut file.rewards)?;
            }
            "init" => {
                let error = tokens.unsupported("sets of initial states");
                return Err(error.hint("give each variable its own `init`"));
            }
            "system" => {
                let error = tokens.unsupported("`system` blocks");
                return Err(
                    error.hint("without one, modules synchronise on the actions that they share")
                );
            }
            "observable" | "observables" => return Err(tokens.unsupported("observables")),
            _ if OTHER_KINDS.contains(&text) => {
                return Err(tokens
                    .unsupported(&format!("`{text}` models"))
                    .hint("only a `ctmc` can be read"));
            }
            _ => {
                return Err(
                    tokens.missing("`const`, `formula`, `label`, `global`, `module` or `rewards`")
                );
            }
        }
    }
    if !is_ctmc {
        return Err(
            Diagnostic::error(start, "this file does not say that it is a `ctmc`")
                .hint("to PRISM it is then an MDP; if its numbers are rates, start it with `ctmc`"),
        );
    }
    Ok(file)
}

fn constant<'a>(tokens: &mut Tokens<'a>) -> Result<(Token<'a>, Type, Option<Term<'a>>)> {
    let kind = if tokens.take().text != "const" || tokens.accept("double") {
        Type::Real
    } else if tokens.accept("bool") {
        Type::Truth
    } else {
        tokens.accept("int");
        Type::Whole
    };
    let name = tokens.name()?;
    Ok((
        name,
        kind,
        if tokens.accept(";") {
            None
        } else {
            Some(definition(tokens)?)
        },
    ))
}

/// `= term;`
fn definition<'a>(tokens: &mut Tokens<'a>) -> Result<Term<'a>> {
    tokens.expect("=")?;
    let term = tokens.term()?;
    tokens.expect(";").map(|()| term)
}

fn quoted<'a>(tokens: &mut Tokens<'a>) -> Result<Token<'a>> {
    match tokens.peek(0) {
        Token {
            kind: Kind::Text,
            text,
            ..
        } if text.len() > 2 => Ok(Token {
            text: text.trim_matches('"'),
            ..tokens.take()
        }),
        _ => Err(tokens.missing("a name in quotes")),
    }
}

fn variable<'a>(tokens: &mut Tokens<'a>) -> Result<Variable<'a>> {
    let name = tokens.name()?;
    tokens.expect(":")?;
    let (kind, range) = if tokens.accept("bool") {
        (Type::Truth, None)
    } else if tokens.accept("int") {
        (Type::Whole, None)
    } else if tokens.accept("[") {
        let low = tokens.term()?;
        tokens.expect("..")?;
        let high = tokens.term()?;
        tokens.expect("]")?;
        (Type::Whole, Some([low, high]))
    } else if tokens.is_at("clock") {
        return Err(tokens.unsupported("clocks"));
    } else {
        return Err(tokens.missing("`[low..high]`, `bool` or `int`"));
    };
    let initial = tokens.accept("init").then(|| tokens.term()).transpose()?;
    tokens.expect(";")?;
    Ok(Variable {
        name,
        kind,
        range,
        initial,
        span: tokens.since(name.span),
    })
}

fn module<'a>(tokens: &mut Tokens<'a>) -> Result<Module<'a>> {
    if tokens.accept("=") {
        let (original, mut renaming) = (tokens.name()?, Vec::new());
        tokens.expect("[")?;
        while renaming.is_empty() || tokens.accept(",") {
            let old = tokens.name()?;
            tokens.expect("=")?;
            renaming.push([old, tokens.name()?]);
        }
        tokens.expect("]")?;
        return tokens
            .expect("endmodule")
            .map(|()| Module::Copied { original, renaming });
    }
    let mut body = Body::default();
    while !tokens.accept("endmodule") {
        match [tokens.peek(0).text, tokens.peek(1).text] {
            ["[", _] => body.commands.push(command(tokens)?),
            [_, ":"] => body.variables.push(variable(tokens)?),
            ["invariant", _] => return Err(tokens.unsupported("invariants")),
            _ => return Err(tokens.missing("a variable, a command or `endmodule`")),
        }
    }
    Ok(Module::Written(body))
}

/// `[name]` or `[]`
fn action<'a>(tokens: &mut Tokens<'a>) -> Result<Option<Token<'a>>> {
    tokens.expect("[")?;
    let action = (tokens.peek(0).kind == Kind::Name).then(|| tokens.take());
    tokens.expect("]").map(|()| action)
}

fn command<'a>(tokens: &mut Tokens<'a>) -> Result<Command<'a>> {
    let start = tokens.peek(0).span;
    let (action, guard, mut choices) = (action(tokens)?, tokens.term()?, Vec::new());
    tokens.expect("->")?;
    while choices.is_empty() || tokens.accept("+") {
        choices.push(choice(tokens)?);
    }
    tokens.expect(";")?;
    Ok(Command {
        action,
        guard,
        choices,
        span: tokens.since(start),
    })
}

fn choice<'a>(tokens: &mut Tokens<'a>) -> Result<Choice<'a>> {
    let mut choice = Choice {
        rate: None,
        updates: Vec::new(),
    };
    match [0, 1, 2].map(|ahead| tokens.peek(ahead).text) {
        ["(", _, "'"] | ["true", ";" | "+", _] => {}
        ["[", ..] => return Err(tokens.unsupported("intervals of rates")),
        _ => {
            choice.rate = Some(tokens.term()?);
            tokens.expect(":")?;
        }
    }
    if tokens.accept("true") {
        return Ok(choice);
    }
    while choice.updates.is_empty() || tokens.accept("&") {
        tokens.expect("(")?;
        let name = tokens.name()?;
        tokens.expect("'")?;
        tokens.expect("=")?;
        choice.updates.push((name, tokens.term()?));
        tokens.expect(")")?;
    }
    Ok(choice)
}

fn rewards<'a>(tokens: &mut Tokens<'a>, rewards: &mut Vec<[Term<'a>; 2]>) -> Result<()> {
    tokens.expect("rewards")?;
    if tokens.peek(0).kind == Kind::Text {
        tokens.take();
    }
    while !tokens.accept("endrewards") {
        if tokens.is_at("[") {
            action(tokens)?;
        }
        let guard = tokens.term()?;
        tokens.expect(":")?;
        rewards.push([guard, tokens.term()?]);
        tokens.expect(";")?;
    }
    Ok(())
}
