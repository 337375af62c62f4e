//! What is lined up from one line to the next.

use super::lines::{Line, Role, width};

pub fn set(lines: &mut [Line]) {
    for statement in lines.chunk_by_mut(|_, next| next.role != Role::StartsStatement) {
        align_values(statement);
    }
    for run in lines.chunk_by_mut(were_comments_aligned) {
        let widest = run.iter().map(Line::width).max().unwrap_or(0);
        for line in run {
            let shortfall = widest - line.width();
            if let Some(comment) = &mut line.comment {
                comment.gap += shortfall;
            }
        }
    }
}

/// Those of an experiment.
fn align_values(statement: &mut [Line]) {
    let labels = statement
        .iter()
        .filter_map(|line| Some(width(&line.code[..line.label?])));
    let widest = labels.max().unwrap_or(0);

    for line in statement {
        if let Some(end) = line.label {
            let shortfall = widest - width(&line.code[..end]);
            line.code.insert_str(end, &" ".repeat(shortfall));
        }
    }
}

/// Comments after code stay in one column if the author put them in one.
fn were_comments_aligned(above: &Line, below: &Line) -> bool {
    let [above, below] = [above, below].map(|line| {
        let comment = line.comment.as_ref().filter(|_| !line.tokens.is_empty());
        comment.map(|comment| comment.written_column)
    });
    above.is_some() && above == below
}
