//! Tables for a person to read.

use std::io::{Result, Write};

use unicode_width::UnicodeWidthStr;

use super::{formats, printable};
use crate::base::decimal::{readable, shortest};
use crate::base::table::{Column, Table};

/// A longer table shows only its ends.
const MOST_ROWS: usize = 60;
const ENDS: usize = 10;

pub fn cell(column: &Column, row: usize) -> String {
    match column {
        // Nothing short of 1 may read as 1.
        Column::Shares(cells) if cells[row] < 1.0 => format!("{:.3}", cells[row].min(0.999)),
        Column::Shares(cells) if !cells[row].is_nan() => format!("{:.3}", cells[row]),
        Column::Rounded(cells, decimals) if !cells[row].is_nan() => shortest(
            format!("{:.decimals$}", cells[row])
                .parse()
                .unwrap_or(cells[row]),
        ),
        Column::Numbers(cells) if cells[row].is_finite() && shortest(cells[row]).len() > 15 => {
            readable(cells[row])
        }
        _ => Some(printable(&formats::cell(column, row)))
            .filter(|text| !text.is_empty())
            .unwrap_or_else(|| "-".into()),
    }
}

/// In a table wider than `width`, a last column of long text goes under each row.
pub fn write_text(out: &mut dyn Write, table: &Table, width: usize) -> Result<()> {
    let mut columns: Vec<&(String, Column)> = table
        .columns
        .iter()
        .filter(|(_, column)| !matches!(column, Column::Absent))
        .collect();
    if let ([(name, column)], 1) = (&columns[..], table.len())
        && table.notes.is_empty()
        && ["value", "formula"].contains(&name.as_str())
    {
        return writeln!(out, "{}", cell(column, 0));
    }
    let is_prose = |name: &str| ["formula", "template"].contains(&name);
    columns.sort_by_key(|(name, _)| is_prose(name));
    let (count, elided) = (table.len(), table.len() > MOST_ROWS);
    let rows = (0..count).filter(|row| !elided || *row < ENDS || row + ENDS >= count);
    let mut lines: Vec<Vec<String>> =
        vec![columns.iter().map(|(name, _)| printable(name)).collect()];
    lines.extend(rows.map(|row| {
        columns
            .iter()
            .map(|(_, column)| cell(column, row))
            .collect()
    }));
    let widths: Vec<usize> = (0..columns.len())
        .map(|index| {
            lines
                .iter()
                .map(|line| line[index].width())
                .max()
                .unwrap_or(0)
        })
        .collect();
    let wrapped = columns.last().is_some_and(|(name, _)| is_prose(name))
        && widths.iter().map(|column| column + 2).sum::<usize>() > width + 2;
    let inline = columns.len() - usize::from(wrapped);
    for (number, line) in lines.iter().enumerate() {
        let padded = (0..inline).map(|index| {
            let padding = " ".repeat(widths[index] - line[index].width());
            if columns[index].1.numbers().is_some() {
                padding + &line[index]
            } else {
                line[index].clone() + &padding
            }
        });
        writeln!(out, "{}", padded.collect::<Vec<_>>().join("  ").trim_end())?;
        if wrapped {
            writeln!(out, "{}{}", " ".repeat(widths[0] + 2), line[inline])?;
        }
        if elided && number == ENDS {
            writeln!(out, "...")?;
        }
    }
    if elided || table.len() == 0 {
        writeln!(
            out,
            "({} rows{})",
            table.len(),
            if elided {
                "; `save` or `--json` gives them all"
            } else {
                ""
            }
        )?;
    }
    table
        .notes
        .iter()
        .try_for_each(|note| writeln!(out, "{}", printable(note)))
}
