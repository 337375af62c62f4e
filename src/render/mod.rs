//! Results for people and for other programs.
//!
//! | Module | From | To |
//! |---|---|---|
//! | `tables` | a `Table` | text, CSV, JSON, Parquet and HTML |
//! | `diagnostics` | a `Diagnostic` | text, with the lines that it points at |
//! | `figures` | traces, projections, clusters and other results | a `Figure` |
//! | `plot` | a `Figure` | the terminal, SVG and PNG |
//! | `page` | clusters | the HTML page of `report` |
//! | `campaign` | the findings of `test` | the text, JSON, JUnit and HTML of `stlc test` |
//! | `exploration` | behaviours and anomalies | the text and the HTML page of `stlc explore` |

pub mod campaign;
pub mod diagnostics;
mod document;
mod escaping;
pub mod exploration;
pub mod figures;
pub mod page;
pub mod plot;
pub mod tables;
