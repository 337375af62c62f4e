//! The mistakes that newcomers make, many of them habits from other tools, and how to mend each.

use super::layout::Spanned;
use super::token::{Keyword, Token};
use crate::base::diagnostic::nearest;

/// How stlc says what another tool's word or name says.
pub fn foreign_word(word: &str) -> Option<String> {
    let ours = match word.trim_end_matches('_').to_lowercase().as_str() {
        "alw" | "always" | "globally" => "`G` or `always`, as in `G[0, 5] x > 0`",
        "ev" | "eventually" | "finally" => "`F` or `eventually`, as in `F[0, 5] x > 0`",
        "until" => "`U` or `until`, as in `p U[0, 5] q`",
        "hist" | "historically" => "`historically`",
        "once" => "`once`",
        "since" => "`since`",
        "and" => "`and`",
        "or" => "`or`",
        "not" => "`not`",
        "implies" => "`->`",
        "true" => "`true`",
        "false" => "`false`",
        "inf" | "infinity" => "`inf`",
        "ln" => "`log`",
        "pow" => "`^`",
        "diff" | "derivative" => "`deriv`",
        "xor" => "`not (p <-> q)`",
        "next" | "prev" => return Some("time is dense, so there is no next step: write `F[dt, dt] p`, `once[dt, dt] p` or `shift(x, dt)`".into()),
        "help" | "quit" | "exit" => return Some("in the REPL, type `:help` or `:quit`".into()),
        "print" => return Some("a line with only an expression prints its value".into()),
        _ => return None,
    };
    Some(format!("in stlc this is written {ours}"))
}

/// The place where the parser stopped.
pub struct Stop<'a> {
    pub text: &'a str,
    pub tokens: &'a [Spanned],
    /// The index of the token that it could not take, which is past the last at the end.
    pub at: usize,
    pub expected: &'a [&'a str],
}

/// What is wrong at the token with this index, and how to mend it.
pub struct Mistake(pub usize, pub String, pub String);

impl Stop<'_> {
    fn index(&self, offset: isize) -> Option<usize> {
        self.at
            .checked_add_signed(offset)
            .filter(|index| *index < self.tokens.len())
    }

    fn word(&self, offset: isize) -> &str {
        self.index(offset).map_or("", |index| {
            &self.text[self.tokens[index].0..self.tokens[index].2]
        })
    }

    fn token(&self, offset: isize) -> Option<&Token> {
        self.index(offset).map(|index| &self.tokens[index].1)
    }

    fn is_name(&self, offset: isize) -> bool {
        matches!(self.token(offset), Some(Token::Name(_)))
    }

    fn mistake(
        &self,
        offset: isize,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Option<Mistake> {
        Some(Mistake(self.index(offset)?, message.into(), hint.into()))
    }

    /// The bracket that is open at the stop, and whether it opens a call.
    fn enclosure(&self) -> Option<(&Token, bool)> {
        let open = super::layout::open_brackets(&self.tokens[..self.at]).pop()?;
        Some((
            &self.tokens[open].1,
            open > 0 && matches!(self.tokens[open - 1].1, Token::Name(_)),
        ))
    }

    pub fn recognize(&self) -> Option<Mistake> {
        self.model()
            .or_else(|| self.declaration())
            .or_else(|| self.operator())
            .or_else(|| self.interval())
            .or_else(|| self.habit())
    }

    fn model(&self) -> Option<Mistake> {
        use Token::*;
        const FORMS: &str = "write `model name(k = 1) { ... }`, with `()` for no parameters, or `model name from \"file\"`";
        if self.tokens[0].1 != Keyword(super::token::Keyword::Model) {
            return None;
        }
        let before = self.tokens[..self.at]
            .iter()
            .rev()
            .map(|(_, token, _)| token);
        let entry: Vec<&Token> = before
            .take_while(|token| !matches!(token, Newline | OpenBrace))
            .collect();
        let in_body = entry.len() < self.at;
        let (has_arrow, has_term) = (
            entry.contains(&&Implies),
            entry.contains(&&At) || entry.first() == Some(&&Assign),
        );
        let is_species = self.word(-(entry.len() as isize)) == "species"
            || self.word(1 - entry.len() as isize) == "species";
        match self.token(0) {
            None if self.expected == ["{"] => {
                self.mistake(-1, "this model has no body", "put its `{` on this line")
            }
            None | Some(OpenBrace | Assign) if self.at == 2 => {
                self.mistake(-1, "a model's name is followed by `(` or `from`", FORMS)
            }
            Some(Colon) if !in_body => self.mistake(0, "a parameter's default follows `=`", FORMS),
            _ if !in_body || has_term => None,
            Some(Newline | Comma | CloseBrace) if has_arrow && self.word(-1) != "+" => self
                .mistake(
                    -1,
                    "this reaction has no rate",
                    "write it after `@`, as in `A -> 0 @ k * A`",
                ),
            Some(Newline | Comma | CloseBrace) if is_species && self.expected.contains(&"=") => {
                self.mistake(
                    -1,
                    "this species has no initial count",
                    format!("write `{} = 0`", self.word(-1)),
                )
            }
            Some(At | Implies) if matches!(entry[..], [] | [Implies, ..]) => self.mistake(
                0,
                "a side of this reaction is empty",
                "write `0` for nothing, as in `A -> 0`",
            ),
            Some(Iff) => self.mistake(
                0,
                "a reaction goes one way",
                "write each way as a reaction, with its own rate",
            ),
            Some(Star) if !is_species => self.mistake(0, "a coefficient has no `*`", "write `2 A`"),
            Some(Colon) if has_arrow => {
                self.mistake(0, "a rate follows `@`", "write `A -> 0 @ k * A`")
            }
            Some(Colon) if entry.len() == 1 => self.mistake(
                0,
                "reactions have no names",
                "put the name in a comment, after `#`",
            ),
            _ => None,
        }
    }

    fn declaration(&self) -> Option<Mistake> {
        let (found, previous, first) =
            (self.word(0), self.word(-1), self.word(-(self.at as isize)));
        let wants_name = self.expected.contains(&"name") && !self.expected.contains(&"number");
        match (&self.tokens[0].1, self.token(0)) {
            (Token::Name(_), Some(Token::Assign)) if self.at == 1 => {
                self.mistake(0, format!("`{first}` is given a value without `let`"), format!("write `let {first} = ...`"))
            }
            (Token::Name(_), Some(Token::Name(_) | Token::Text(_))) if self.at == 1 => {
                let keyword = match first {
                    "import" | "include" => "use",
                    "var" | "const" | "param" => "let",
                    "input" | "float" => "signal",
                    "def" | "fn" | "function" => "template",
                    _ => nearest(first, Keyword::ALL.map(|(word, _)| word))?,
                };
                self.mistake(-1, format!("no statement starts with `{first}`"), format!("did you mean `{keyword}`?"))
            }
            (Token::Keyword(Keyword::Signal), None) if self.is_name(-1) && self.expected.contains(&":") => {
                self.mistake(-1, "this signal has no type", format!("write `{previous}: real`, or `{previous}: bool`"))
            }
            (Token::Keyword(Keyword::Template), Some(Token::Assign)) if self.at == 2 => {
                self.mistake(-1, "this template lists no parameters", format!("write `template {previous}(a, tau) = ...`, or name a plain formula with `let`"))
            }
            (_, Some(Token::Name(_))) if found == "step" && self.expected.contains(&"by") && previous == "]" => {
                self.mistake(0, "the step of a range follows `by`", "write `a in [0, 1] by 0.1`")
            }
            (_, Some(_)) if previous == "in" => self.mistake(0, "a range goes in square brackets", "write `a in [0, 1] by 0.1`"),
            (_, Some(token)) if wants_name && found.starts_with(char::is_alphabetic) && *token != Token::Invalid => {
                self.mistake(0, format!("`{found}` is a reserved word, so it cannot be a name"), "choose another, or put it in backticks")
            }
            _ => None,
        }
    }

    fn operator(&self) -> Option<Mistake> {
        let (found, previous) = (self.word(0), self.word(-1));
        let spelled = |offset: isize, theirs: &str, ours: &str| {
            self.mistake(
                offset,
                format!("`{theirs}` is not an operator of stlc"),
                format!("write `{ours}`"),
            )
        };
        match (previous, found, self.word(1)) {
            (_, "=", ">") => spelled(0, "=>", "->"),
            ("<=", ">", _) => spelled(-1, "<=>", "<->"),
            (_, "=", "<") => spelled(0, "=<", "<="),
            ("!=", "=", _) => spelled(-1, "!==", "!="),
            ("==", "=", _) => spelled(-1, "===", "=="),
            (_, "~", "=") => spelled(0, "~=", "!="),
            (_, "~", _) => spelled(0, "~", "not"),
            (_, "&", _) => spelled(0, "&", "and"),
            (_, "|", _) => spelled(0, "|", "or"),
            ("/", "\\", _) => spelled(-1, "/\\", "and"),
            (_, "\\", "/") => spelled(0, "\\/", "or"),
            ("*", "*", _) => spelled(-1, "**", "^"),
            (_, "<", ">") => spelled(0, "<>", "F"),
            ("<", ">", _) => spelled(-1, "<>", "!="),
            (_, "[", "]") => spelled(0, "[]", "G"),
            ("]", ..) if self.word(-2) == "[" => spelled(-2, "[]", "G"),
            (_, "=", _)
                if self.is_name(-1)
                    && ["(", ","].contains(&self.word(-2))
                    && self.enclosure().is_some_and(|(_, call)| call) =>
            {
                self.mistake(
                    0,
                    "an argument is named with `:`, not `=`",
                    format!("write `{previous}: ...`; to compare, write `==`"),
                )
            }
            (_, "=", _) if self.expected.contains(&"==") => self.mistake(
                0,
                "`=` gives a name to a value, and does not compare",
                "write `==`",
            ),
            _ => [0, -1, -2]
                .into_iter()
                .filter(|offset| self.is_name(*offset) && (*offset > -2 || previous == "("))
                .find_map(|offset| {
                    let word = self.word(offset);
                    let hint = match word {
                        "S" if offset == 0 => foreign_word("since"),
                        "H" if offset == -1 => foreign_word("historically"),
                        "O" if offset == -1 => foreign_word("once"),
                        "X" if offset == -1 => foreign_word("next"),
                        "G_" => foreign_word("always"),
                        "F_" => foreign_word("eventually"),
                        "U_" => foreign_word("until"),
                        "inf" => None,
                        _ => foreign_word(word),
                    };
                    self.mistake(
                        offset,
                        format!("`{word}` is not an operator of stlc"),
                        hint?,
                    )
                }),
        }
    }

    fn interval(&self) -> Option<Mistake> {
        let (found, previous) = (self.word(0), self.word(-1));
        let in_interval = matches!(
            self.enclosure(),
            Some((Token::OpenBracket, _) | (Token::OpenParen, false))
        );
        let after_number = matches!(self.token(-1), Some(Token::Number(_)));
        match found {
            ":" | ";" | "." if in_interval => self.mistake(0, "the ends of an interval are separated by a comma", "write `[0, 5]`"),
            "s" | "ms" | "us" | "ns" | "sec" | "min" | "h" if after_number => {
                self.mistake(0, "numbers have no units", "time is in the units of the time column; `time_scale:` in `load` converts it")
            }
            "]" if in_interval && self.word(-2) == "[" => {
                self.mistake(0, "an interval has two ends", format!("write `[0, {previous}]` for up to then, or `[{previous}, {previous}]` for exactly then"))
            }
            "[" if self.is_name(-1) && self.word(2) == "]" => {
                self.mistake(0, "a signal is not indexed by time", format!("write `{previous}` for its value now, or `shift({previous}, d)` for its value `d` later"))
            }
            _ if after_number && self.is_name(0) && self.expected.contains(&"*") && self.tokens[self.at - 1].2 == self.tokens[self.at].0 => {
                self.mistake(0, "a product needs `*`", format!("write `{previous} * {found}`"))
            }
            _ => None,
        }
    }

    fn habit(&self) -> Option<Mistake> {
        match (self.word(-1), self.word(0)) {
            ("/", "/") => self.mistake(-1, "a comment starts with `#`", "replace `//`"),
            ("", "/" | "%") => self.mistake(
                0,
                "a comment starts with `#`",
                "put `#` at the start of the line",
            ),
            (_, ";") => self.mistake(
                0,
                "a statement ends with its line",
                "remove the `;`, and put each statement on its own line",
            ),
            (_, "'" | "“" | "”" | "‘") => self.mistake(
                0,
                "text goes in plain double quotes",
                "write `\"like this\"`",
            ),
            (name, ".") if self.word(2) == "(" => self.mistake(
                0,
                "values have no methods",
                format!("write `{name} |> {}(...)`", self.word(1)),
            ),
            (_, ".") if self.is_name(-1) && self.is_name(1) => self.mistake(
                0,
                "a name cannot contain a dot",
                "a file's name goes in double quotes, and any other name can go in backticks",
            ),
            ("", _) if self.token(0).is_some_and(Token::joins) => self.mistake(
                0,
                format!(
                    "this line starts with `{}`, but the statement above has ended",
                    self.word(0)
                ),
                "indent the line to continue that statement",
            ),
            _ => None,
        }
    }
}
