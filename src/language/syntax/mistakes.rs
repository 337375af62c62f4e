//! The mistakes that newcomers make, many of them habits from other tools, and how to mend each.
//!
//! Each rule looks at the tokens around the one where the parser stopped, by their offset from it:
//! -1 is the last token that it took, and 0 is the one that it could not.

use super::layout::{is_model, open_brackets};
use super::token::{Keyword, Lexeme, Token};
use crate::base::diagnostic::{Diagnostic, listed, nearest};
use crate::logic::TimeUnit;

/// How stlc says what another tool's word or name says.
pub fn foreign_word(word: &str) -> Option<String> {
    // Breach writes `alw_[0, 5]`, as papers write a subscript.
    let word = word.trim_end_matches('_').to_lowercase();
    if let Some(ours) = our_spelling(&word) {
        return Some(format!("in stlc this is written {ours}"));
    }

    let advice = match word.as_str() {
        "next" | "prev" => {
            "time is dense, so there is no next step: write `F[dt, dt] p`, `once[dt, dt] p` or `shift(x, dt)`"
        }
        "help" | "quit" | "exit" => "in the REPL, type `:help` or `:quit`",
        "print" => "a line with only an expression prints its value",
        _ => return None,
    };
    Some(advice.into())
}

fn our_spelling(word: &str) -> Option<&'static str> {
    Some(match word {
        "alw" | "always" | "globally" => "`G` or `always`, as in `G[0, 5] x > 0`",
        "ev" | "eventually" | "finally" => "`F` or `eventually`, as in `F[0, 5] x > 0`",
        "until" => "`U` or `until`, as in `p U[0, 5] q`",
        "weak_until" | "weakuntil" => "`unless`, as in `p unless[0, 5] q`",
        "releases" => "`release`, as in `p release[0, 5] q`",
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
        _ => return None,
    })
}

/// The place where the parser stopped.
pub struct Stop<'a> {
    pub file: usize,
    pub text: &'a str,
    pub tokens: &'a [Lexeme],
    /// The index of the token that it could not take, which is past the last at the end.
    pub at: usize,
    /// The grammar's names for the tokens that it could have taken.
    pub expected: &'a [&'a str],
}

/// What the innermost open bracket opens.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Enclosure {
    Call,
    /// A square bracket after a name.
    Index,
    /// An interval, a list or a group.
    Brackets,
    /// The braces after a name, as of an experiment.
    NamedBlock,
    Block,
}

impl Stop<'_> {
    pub fn recognize(&self) -> Option<Diagnostic> {
        // The narrower rules come first, since their hints say more.
        self.in_model()
            .or_else(|| self.in_declaration())
            .or_else(|| self.foreign_mark())
            .or_else(|| self.misplaced_assignment())
            .or_else(|| self.foreign_operator())
            .or_else(|| self.in_interval())
            .or_else(|| self.habit())
    }

    pub fn expects(&self, terminal: &str) -> bool {
        self.expected.contains(&terminal)
    }

    fn lexeme(&self, offset: isize) -> Option<Lexeme> {
        self.tokens
            .get(self.at.checked_add_signed(offset)?)
            .copied()
    }

    /// Empty beyond either end of the statement.
    fn word(&self, offset: isize) -> &str {
        self.lexeme(offset)
            .map_or("", |lexeme| lexeme.spelling(self.text))
    }

    fn token(&self, offset: isize) -> Option<Token> {
        self.lexeme(offset).map(|lexeme| lexeme.token)
    }

    fn is_name(&self, offset: isize) -> bool {
        self.token(offset) == Some(Token::Name)
    }

    fn mistake(
        &self,
        offset: isize,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Option<Diagnostic> {
        let span = self.lexeme(offset)?.span(self.file);
        Some(Diagnostic::error(span, message).hint(hint))
    }

    fn enclosure(&self) -> Option<Enclosure> {
        let bracket = open_brackets(&self.tokens[..self.at]).pop()?;
        let follows_name = bracket > 0 && self.tokens[bracket - 1].token == Token::Name;

        Some(match (self.tokens[bracket].token, follows_name) {
            (Token::OpenParen, true) => Enclosure::Call,
            (Token::OpenBracket, true) => Enclosure::Index,
            (Token::OpenBrace, true) => Enclosure::NamedBlock,
            (Token::OpenBrace, false) => Enclosure::Block,
            _ => Enclosure::Brackets,
        })
    }

    fn in_model(&self) -> Option<Diagnostic> {
        const FORMS: &str = "write `model name(k = 1) { ... }`, with `()` for no parameters, or `model name from \"file\"`";
        if !is_model(self.tokens) {
            return None;
        }

        let line_start = self.tokens[..self.at]
            .iter()
            .rposition(|lexeme| matches!(lexeme.token, Token::Newline | Token::OpenBrace))
            .map(|separator| separator + 1);

        match (self.token(0), line_start) {
            (None, _) if self.expected == ["{"] => {
                self.mistake(-1, "this model has no body", "put its `{` on this line")
            }
            (None | Some(Token::OpenBrace | Token::Assign), _) if self.at == 2 => {
                self.mistake(-1, "a model's name is followed by `(` or `from`", FORMS)
            }
            (Some(Token::Colon), None) => {
                self.mistake(0, "a parameter's default follows `=`", FORMS)
            }
            (Some(found), Some(start)) => self.in_model_line(found, start),
            _ => None,
        }
    }

    /// `start` is the index of the first token on the line of the model's body that has the stop.
    fn in_model_line(&self, found: Token, start: usize) -> Option<Diagnostic> {
        use Token::*;
        let line = &self.tokens[start..self.at];
        let last = line.last().map(|lexeme| lexeme.token);

        // A rate or a count is an expression, which has the mistakes of any other.
        if line.iter().any(|lexeme| lexeme.token == At) || last == Some(Assign) {
            return None;
        }

        let has_arrow = line.iter().any(|lexeme| lexeme.token == Implies);
        let ends_entry = matches!(found, Newline | Comma | CloseBrace);
        // The word may follow `const`.
        let mut first_words = self.tokens[start..].iter().take(2);
        let is_species = first_words.any(|lexeme| lexeme.spelling(self.text) == "species");

        match found {
            // After a `+` it is a species that is missing, which the general message says.
            _ if ends_entry && has_arrow && last != Some(Plus) => self.mistake(
                -1,
                "this reaction has no rate",
                "write it after `@`, as in `A -> 0 @ k * A`",
            ),
            _ if ends_entry && is_species && self.expects("=") => self.mistake(
                -1,
                "this species has no initial count",
                format!("write `{} = 0`", self.word(-1)),
            ),
            At | Implies if matches!(last, None | Some(Implies)) => self.mistake(
                0,
                "a side of this reaction is empty",
                "write `0` for nothing, as in `A -> 0`",
            ),
            Iff => self.mistake(
                0,
                "a reaction goes one way",
                "write each way as a reaction, with its own rate",
            ),
            Star if !is_species => self.mistake(0, "a coefficient has no `*`", "write `2 A`"),
            Colon if has_arrow => self.mistake(0, "a rate follows `@`", "write `A -> 0 @ k * A`"),
            Colon if line.len() == 1 => self.mistake(
                0,
                "reactions have no names",
                "put the name in a comment, after `#`",
            ),
            _ => None,
        }
    }

    fn in_declaration(&self) -> Option<Diagnostic> {
        const RANGE: &str = "write `a in [0, 1] by 0.1`";
        let found = self.word(0);
        let previous = self.word(-1);
        let wants_name = self.expects("name") && !self.expects("number");

        match (self.tokens[0].token, self.token(0)) {
            (Token::Name, Some(Token::Assign)) if self.at == 1 => self.mistake(
                0,
                format!("`{previous}` is given a value without `let`"),
                format!("write `let {previous} = ...`"),
            ),
            (Token::Name, Some(Token::Name | Token::Text)) if self.at == 1 => self.mistake(
                -1,
                format!("no statement starts with `{previous}`"),
                format!("did you mean `{}`?", intended_keyword(previous)?),
            ),
            (Token::Keyword(Keyword::Signal), None) if self.is_name(-1) && self.expects(":") => {
                let hint = format!("write `{previous}: real`, or `{previous}: bool`");
                self.mistake(-1, "this signal has no type", hint)
            }
            (Token::Keyword(Keyword::Requirement), Some(Token::Colon)) if self.at == 2 => {
                let hint = format!("write `requirement {previous} = ...`");
                self.mistake(0, "a requirement's formula follows `=`", hint)
            }
            (Token::Keyword(Keyword::Requirement), Some(Token::OpenParen)) if self.at == 2 => {
                let hint = "declare a `template`, and let the requirement call it";
                self.mistake(0, "a requirement has no parameters", hint)
            }
            (Token::Keyword(Keyword::Template), Some(Token::Assign)) if self.at == 2 => {
                let hint = format!(
                    "write `template {previous}(a, tau) = ...`, or name a plain formula with `let`"
                );
                self.mistake(-1, "this template lists no parameters", hint)
            }
            (Token::Keyword(Keyword::Template), Some(Token::In)) if self.follows_default() => {
                let hint = "write `tau in [0, 5] = 1`";
                self.mistake(0, "a parameter's range goes before its default", hint)
            }
            (Token::Keyword(Keyword::Template), Some(Token::Number))
                if previous == ":" && wants_name =>
            {
                let hint = format!("write `{} = {found}`", self.word(-2));
                self.mistake(-1, "a parameter's default follows `=`", hint)
            }
            // `step` is an ordinary name, so it is a mistake only right after a range.
            _ if (previous, found) == ("]", "step") && self.expects("by") => {
                self.mistake(0, "the step of a range follows `by`", RANGE)
            }
            (_, Some(_)) if previous == "in" => {
                self.mistake(0, "a range goes in square brackets", RANGE)
            }
            // Text that is no token cannot be a reserved word.
            (_, Some(Token::Invalid)) => None,
            _ if wants_name && found.starts_with(char::is_alphabetic) => self.mistake(
                0,
                format!("`{found}` is a reserved word, so it cannot be a name"),
                "choose another, or put it in backticks",
            ),
            _ => None,
        }
    }

    /// Whether the stop is among a template's parameters, in one that has had its `=`.
    fn follows_default(&self) -> bool {
        let taken = &self.tokens[..self.at];
        let mut parameter = taken.iter().rev().take_while(|it| it.token != Token::Comma);
        open_brackets(taken) == [2] && parameter.any(|it| it.token == Token::Assign)
    }

    /// Another tool's operator that is made of marks. The lexer may have cut it in two.
    fn foreign_mark(&self) -> Option<Diagnostic> {
        let (offset, theirs, ours) = match (self.word(-1), self.word(0), self.word(1)) {
            (_, "=", ">") => (0, "=>", "->"),
            ("<=", ">", _) => (-1, "<=>", "<->"),
            (_, "=", "<") => (0, "=<", "<="),
            ("!=", "=", _) => (-1, "!==", "!="),
            ("==", "=", _) => (-1, "===", "=="),
            (_, "~", "=") => (0, "~=", "!="),
            (_, "~", _) => (0, "~", "not"),
            (_, "&", _) => (0, "&", "and"),
            (_, "|", _) => (0, "|", "or"),
            ("/", "\\", _) => (-1, "/\\", "and"),
            (_, "\\", "/") => (0, "\\/", "or"),
            ("*", "*", _) => (-1, "**", "^"),
            // `<>` is "eventually" before an operand, and "not equal" after one.
            (_, "<", ">") => (0, "<>", "F"),
            ("<", ">", _) => (-1, "<>", "!="),
            (_, "[", "]") => (0, "[]", "G"),
            ("]", ..) if self.word(-2) == "[" => (-2, "[]", "G"),
            _ => return None,
        };

        self.mistake(
            offset,
            format!("`{theirs}` is not an operator of stlc"),
            format!("write `{ours}`"),
        )
    }

    fn misplaced_assignment(&self) -> Option<Diagnostic> {
        if self.token(0) != Some(Token::Assign) {
            return None;
        }

        let follows_name = matches!(
            self.enclosure(),
            Some(Enclosure::Call | Enclosure::Index | Enclosure::NamedBlock)
        );
        let starts_argument = self.is_name(-1) && ["(", ","].contains(&self.word(-2));

        if follows_name && starts_argument {
            let hint = format!("write `{}: ...`; to compare, write `==`", self.word(-1));
            self.mistake(0, "an argument is named with `:`, not `=`", hint)
        } else if self.expects("==") {
            let message = "`=` gives a name to a value, and does not compare";
            self.mistake(0, message, "write `==`")
        } else {
            None
        }
    }

    /// Another tool's operator that is a word, which the parser took for a name.
    fn foreign_operator(&self) -> Option<Diagnostic> {
        // `alw(0, ...` is taken for a call, so the parser stops further on.
        let offsets: &[isize] = match self.word(-1) {
            "(" => &[0, -1, -2],
            _ => &[0, -1],
        };

        for &offset in offsets.iter().filter(|offset| self.is_name(**offset)) {
            // One letter is a common name, so it counts only where its operator would stand.
            let word = self.word(offset);
            let meaning = match (word, offset) {
                ("S", 0) => "since",
                ("W" | "W_", 0) => "weak_until",
                ("R" | "R_", 0) => "releases",
                ("H", -1) => "historically",
                ("O", -1) => "once",
                ("X", -1) => "next",
                ("G_", _) => "always",
                ("F_", _) => "eventually",
                ("U_", _) => "until",
                // This one is ours too.
                ("inf", _) => continue,
                _ => word,
            };
            if let Some(hint) = foreign_word(meaning) {
                return self.mistake(offset, format!("`{word}` is not an operator of stlc"), hint);
            }
        }
        None
    }

    fn in_interval(&self) -> Option<Diagnostic> {
        let found = self.word(0);
        let previous = self.word(-1);
        let in_interval = matches!(
            self.enclosure(),
            Some(Enclosure::Brackets | Enclosure::Index)
        );
        let after_number = self.token(-1) == Some(Token::Number);

        match found {
            ":" | ";" | "." if in_interval => self.mistake(
                0,
                "the ends of an interval are separated by a comma",
                "write `[0, 5]`",
            ),
            _ if self.is_name(0)
                && self.expects("*")
                && let Some(unit) = TimeUnit::from_word(found) =>
            {
                self.misplaced_unit(unit)
            }
            "]" if in_interval && self.word(-2) == "[" => {
                let hint = format!(
                    "write `[0, {previous}]` for up to then, or `[{previous}, {previous}]` for exactly then"
                );
                self.mistake(0, "an interval has two ends", hint)
            }
            "[" if self.is_name(-1) && self.word(2) == "]" => {
                let hint = format!(
                    "write `{previous}` for its value now, or `shift({previous}, d)` for its value `d` later"
                );
                self.mistake(0, "a signal is not indexed by time", hint)
            }
            _ if after_number
                && self.is_name(0)
                && self.expects("*")
                && self.touches_previous() =>
            {
                let hint = format!("write `{previous} * {found}`");
                self.mistake(0, "a product needs `*`", hint)
            }
            _ => None,
        }
    }

    /// The stop is at a word for this unit of time, after an operand.
    fn misplaced_unit(&self, unit: TimeUnit) -> Option<Diagnostic> {
        let previous = self.word(-1);
        match self.token(-1)? {
            Token::Number if is_model(self.tokens) => {
                self.mistake(0, "a model's time has no unit", "write a plain number")
            }
            Token::Number => self.mistake(
                0,
                format!("`{}` is not a unit of stlc", self.word(0)),
                format!(
                    "write `{previous} {unit}`; the units are {}",
                    listed(TimeUnit::SYMBOLS, "and")
                ),
            ),
            Token::Name => self.mistake(
                0,
                "a unit follows only a number",
                format!(
                    "write `{previous} * 1 {unit}`, or give `{previous}` a value that has the unit"
                ),
            ),
            _ => None,
        }
    }

    fn touches_previous(&self) -> bool {
        let pair = self.lexeme(-1).zip(self.lexeme(0));
        pair.is_some_and(|(previous, found)| previous.end == found.start)
    }

    /// A habit from a general programming language.
    fn habit(&self) -> Option<Diagnostic> {
        let found = self.word(0);

        match (self.word(-1), found) {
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
            ("", _) if self.token(0).is_some_and(Token::is_infix) => self.mistake(
                0,
                format!("this line starts with `{found}`, but the statement above has ended"),
                "indent the line to continue that statement",
            ),
            _ => None,
        }
    }
}

/// The keyword that a statement's first word stands for in another language, or is a misspelling of.
fn intended_keyword(word: &str) -> Option<&'static str> {
    match word {
        "import" | "include" => Some("use"),
        "var" | "const" | "param" => Some("let"),
        "input" | "float" => Some("signal"),
        "def" | "fn" | "function" => Some("template"),
        _ => nearest(word, Keyword::ALL.map(|(keyword, _)| keyword)),
    }
}
