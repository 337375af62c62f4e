//! What each definition of a file is for, which the definitions after it show.

use std::collections::HashMap;

use super::formulas::{Asked, is_edge};
use super::tree::{Expr, Kind, Statement, StatementKind, Tool};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Requirement,
    Part(Asked),
    /// One of RTAMT's that is not the result, and that nothing uses.
    Unused,
}

/// One for each statement. It means nothing for one that is no definition.
///
/// RTAMT's result is its last formula. Breach has no such rule, so each formula that no other uses is one.
pub fn roles(tool: Tool, statements: &[Statement]) -> Vec<Role> {
    let mut roles = vec![Role::Requirement; statements.len()];
    let mut uses: HashMap<&str, Asked> = HashMap::new();
    let mut is_last = true;

    for (statement, role) in statements.iter().zip(&mut roles).rev() {
        let StatementKind::Definition(name, body) = &statement.kind else {
            continue;
        };

        // Uses further up are of an earlier definition.
        let asked = name
            .as_ref()
            .and_then(|name| uses.remove(name.text.as_str()));
        let is_result = tool == Tool::Breach || is_last || name.is_none();
        *role = match asked {
            Some(asked) => Role::Part(asked),
            None if is_result => Role::Requirement,
            None => Role::Unused,
        };

        note_uses(body, asked.unwrap_or(Asked::AtSamples), &mut uses);
        is_last = false;
    }
    roles
}

fn note_uses<'a>(expr: &'a Expr, asked: Asked, uses: &mut HashMap<&'a str, Asked>) {
    let inside = match &*expr.kind {
        Kind::Name(name) => {
            let known = uses.entry(name).or_insert(asked);
            if asked == Asked::Throughout {
                *known = asked;
            }
            return;
        }
        Kind::Window(..) | Kind::Step(..) | Kind::Binary(..) => Asked::Throughout,
        Kind::Call(function, _) if is_edge(function) => Asked::Throughout,
        _ => asked,
    };

    for operand in expr.kind.operands() {
        note_uses(operand, inside, uses);
    }
}
