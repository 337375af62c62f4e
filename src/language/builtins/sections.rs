//! Every built-in that works on data, in the order of the manual.

use super::{
    behaviours, clusters, data, expectations, explaining, fields, models, monitoring, pictures,
    policies, reducing, responses, rows, signals, space, surfaces, tables, testing,
};
use crate::language::program::{Builtin, Section};

pub static SECTIONS: &[Section] = &[
    section("Data", data::BUILTINS),
    section("Monitoring and search", monitoring::BUILTINS),
    section("Testing requirements", testing::BUILTINS),
    section("Graphs and places", space::BUILTINS),
    section("Step responses", responses::BUILTINS),
    section("Explaining", explaining::BUILTINS),
    section("Clusters", clusters::BUILTINS),
    section("Behaviours with no template", behaviours::BUILTINS),
    section("Stochastic models", models::BUILTINS),
    section("Models on a graph", fields::BUILTINS),
    section("Expected values", expectations::BUILTINS),
    section("Ranges of parameters", surfaces::BUILTINS),
    section("Reducing a model", reducing::BUILTINS),
    section("Tables", tables::BUILTINS),
    section("Saving signals", signals::BUILTINS),
    section("Policies", policies::BUILTINS),
    section("Sorting, joining and grouping", rows::BUILTINS),
    section("Pictures", pictures::BUILTINS),
];

const fn section(title: &'static str, builtins: &'static [Builtin]) -> Section {
    Section { title, builtins }
}
