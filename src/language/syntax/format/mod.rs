//! Gives a script its usual spacing and indentation.
//!
//! Where lines break, and how each word is spelt, stay as the author chose. Only the white space
//! changes, and the result is kept only if it still has the same statements.
//!
//! ```text
//! let p=G [0,5](x>-1 and      let p = G[0, 5] (x > -1 and
//!   y<2)   #why                   y < 2)  #why
//! ```

mod alignment;
mod indentation;
mod lines;
mod spacing;
#[cfg(test)]
mod tests;

use std::ops::Range;

use super::layout;
use super::token::Token;
use super::tree::Tree;

/// `tree` has no syntax error. Within each range of `verbatim`, the gaps on a line are kept.
///
/// `None` if the script's meaning rests on a layout that this would change.
pub fn format(tree: &Tree, verbatim: &[Range<usize>]) -> Option<String> {
    let text = tree.root().text();
    let mut lines = lines::of(text, tree, verbatim);
    indentation::set(&mut lines);
    alignment::set(&mut lines);

    let first_line = text.split_inclusive('\n').next().unwrap_or_default();
    let line_end = if first_line.ends_with("\r\n") {
        "\r\n"
    } else {
        "\n"
    };
    let formatted = lines::join(&lines, line_end);
    (statements(&formatted) == statements(text)).then_some(formatted)
}

/// All that the grammar sees.
fn statements(text: &str) -> Vec<Vec<(Token, &str)>> {
    let mut all = Vec::new();
    for mut tokens in layout::statements(text) {
        // Whether a block's last entry has a separator after it makes no difference.
        if let [.., separator, last] = tokens[..]
            && separator.start == separator.end
            && last.token == Token::CloseBrace
        {
            tokens.remove(tokens.len() - 2);
        }
        all.push(
            tokens
                .iter()
                .map(|it| (it.token, it.spelling(text)))
                .collect(),
        );
    }
    all
}
