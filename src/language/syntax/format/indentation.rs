//! How far in each line stands.
//!
//! A line inside a bracket stands one step further than the line that opened it. Any other line that
//! goes on with a statement, or with an entry of a block, stands one step further than its start.

use super::lines::{Line, Role};
use crate::language::syntax::token::Token;

/// The level of the line that opened a bracket.
type Open = Vec<usize>;

pub fn set(lines: &mut [Line]) {
    let mut open = Open::new();
    let mut is_in_block = false;
    // The line that later ones of its entry must stand further in than, for the layout to join them.
    let mut anchor = 0;
    let mut follows_comma = false;

    for line in lines.iter_mut().filter(|line| line.role != Role::Empty) {
        line.level = match (line.role, open.last()) {
            _ if line.tokens[0] == Token::CloseBrace => 0,
            (_, Some(opener)) if is_closing(line.tokens[0]) => *opener,
            (_, Some(opener)) => opener + 1,
            (Role::StartsStatement, _) => 0,
            (Role::StartsEntry, _) => 1,
            _ if is_in_block && follows_comma => 2,
            _ => anchor + 1,
        };
        if open.is_empty() && (line.role != Role::GoesOn || is_in_block && follows_comma) {
            anchor = line.level;
        }

        for token in &line.tokens {
            match token {
                Token::OpenParen | Token::OpenBracket => open.push(line.level),
                Token::CloseParen | Token::CloseBracket => _ = open.pop(),
                Token::OpenBrace => is_in_block = true,
                Token::CloseBrace => is_in_block = false,
                _ => {}
            }
        }
        follows_comma = line.tokens.last() == Some(&Token::Comma);
    }

    // A comment on a line of its own stands with what it is above, or inside what closes there.
    let mut below = 0;
    for line in lines.iter_mut().rev() {
        match line.tokens.first() {
            Some(first) => below = line.level + usize::from(is_closing(*first)),
            None => line.level = below,
        }
    }
}

fn is_closing(token: Token) -> bool {
    matches!(
        token,
        Token::CloseParen | Token::CloseBracket | Token::CloseBrace
    )
}
