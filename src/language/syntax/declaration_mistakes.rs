//! The mistakes that newcomers make in declarations, models among them.

use super::layout::{is_model, open_brackets};
use super::stop::Stop;
use super::token::{Keyword, Token};
use crate::base::diagnostic::{Diagnostic, nearest};
use crate::logic::TimeUnit;

impl Stop<'_> {
    pub(super) fn in_model(&self) -> Option<Diagnostic> {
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

        let ends_entry = matches!(found, Newline | Comma | CloseBrace);
        let taken: Vec<Token> = line.iter().map(|lexeme| lexeme.token).collect();
        if taken.contains(&Clause) {
            return self.in_event(ends_entry, taken.contains(&Colon));
        }
        if taken.contains(&Iff) && taken.contains(&At) && ends_entry && self.expects(",") {
            let hint = "write both after `@`, as in `A <-> B @ kf * A, kr * B`";
            return self.mistake(-1, "this reaction has no rate for its way back", hint);
        }

        // A rate or a count is an expression, which has the mistakes of any other.
        if line.iter().any(|lexeme| lexeme.token == At) || last == Some(Assign) {
            return None;
        }

        let has_arrow = line
            .iter()
            .any(|lexeme| matches!(lexeme.token, Implies | Iff));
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
            At | Implies if matches!(last, None | Some(Implies)) => self.mistake(
                0,
                "a side of this reaction is empty",
                "write `0` for nothing, as in `A -> 0`",
            ),
            Name if has_arrow && last == Some(Name) => self.mistake(
                -1,
                "a coefficient that is no number goes in brackets",
                format!("write `({}) {}`", self.word(-1), self.word(0)),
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

    fn in_event(&self, ends_entry: bool, has_colon: bool) -> Option<Diagnostic> {
        const FORM: &str = "write `at 10: A += 5`, or `when A > 10: A = 0, B = B + 1`";
        if TimeUnit::from_symbol(self.word(0)).is_some() {
            // Another rule says that a model's time has no unit.
            None
        } else if !has_colon && self.expects(":") {
            self.mistake(
                -1,
                "a colon ends the time or the condition of an event",
                FORM,
            )
        } else if self.expects("+=") || (ends_entry && self.word(-1) == ":") {
            self.mistake(0, "an event assigns with `=`, `+=` or `-=`", FORM)
        } else {
            None
        }
    }

    pub(super) fn in_declaration(&self) -> Option<Diagnostic> {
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
