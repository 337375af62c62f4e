//! The comments of a file, each kept above the statement that it stood above or in.

use std::collections::VecDeque;

use super::token::Lexeme;
use crate::base::diagnostic::Span;

pub struct Comment {
    start: usize,
    end: usize,
    /// What it says, without its marks.
    lines: Vec<String>,
}

/// What comes before a statement.
#[derive(Default)]
pub struct Lead {
    /// Comments that a blank line parts from it. `None` is a blank line.
    pub apart: Vec<Option<String>>,
    /// Those right above it, within it and after it on its line.
    pub own: Vec<String>,
}

/// Hands out a file's comments, from the top down.
pub struct Comments<'text> {
    text: &'text str,
    waiting: VecDeque<Comment>,
    /// The end of all that has been handed out.
    position: usize,
}

impl Comment {
    pub fn new(lexeme: Lexeme) -> Self {
        let lines: Vec<&str> = match lexeme.text.strip_prefix("/*") {
            Some(block) => {
                let inner = block.trim_end_matches('/').trim_matches('*').trim();
                let lines = inner.lines().map(str::trim);
                lines.map(|line| line.trim_start_matches('*')).collect()
            }
            None => vec![lexeme.text.trim_start_matches(['#', '/'])],
        };

        Self {
            start: lexeme.start,
            end: lexeme.end(),
            lines: lines.into_iter().map(printable).collect(),
        }
    }
}

/// Text that stays on the one line of its comment.
pub fn printable(text: &str) -> String {
    text.trim().replace(char::is_control, " ")
}

impl<'text> Comments<'text> {
    pub fn new(text: &'text str, comments: Vec<Comment>) -> Self {
        Self {
            text,
            waiting: comments.into(),
            position: 0,
        }
    }

    pub fn lead_of(&mut self, statement: Span) -> Lead {
        let mut lead = Lead::default();
        while let Some(comment) = self.waiting.pop_front_if(|it| it.start < statement.start) {
            self.pass_gap(comment.start, &mut lead);
            self.position = comment.end;
            lead.own.extend(comment.lines);
        }
        self.pass_gap(statement.start, &mut lead);

        let rest = &self.text[statement.end..];
        let line_end = statement.end + rest.find('\n').unwrap_or(rest.len());
        self.position = self.position.max(statement.end);
        while let Some(comment) = self.waiting.pop_front_if(|it| it.start < line_end) {
            self.position = self.position.max(comment.end);
            lead.own.extend(comment.lines);
        }
        lead
    }

    /// Those below the last statement.
    pub fn rest(&mut self) -> Lead {
        let end = self.text.len();
        self.lead_of(Span {
            start: end,
            end,
            ..Span::default()
        })
    }

    /// A blank line before `next` parts the comments so far from what follows.
    fn pass_gap(&self, next: usize, lead: &mut Lead) {
        let gap = self.text.get(self.position..next).unwrap_or_default();
        if gap.matches('\n').count() > 1 {
            lead.apart.extend(lead.own.drain(..).map(Some));
            lead.apart.push(None);
        }
    }
}
