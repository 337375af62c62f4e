//! The top of a C file: its types, and those paragraphs of `helpers.c` that it needs.

use std::collections::HashSet;

use super::dialect::{Dialect, Precision};

const HELPERS: &str = include_str!("helpers.c");

const LIBM: &str = "fabs sqrt floor rint pow exp expm1 log sin cos tan atan2";

const EXACT_TYPES: &str = "\
typedef uint64_t word;
typedef int64_t sword;
#define IN_MEMORY may_alias, aligned(1)
";

const SMALL_TYPES: &str = "\
#if UINTPTR_MAX > 0xffffffff
typedef uint64_t word;
typedef int64_t sword;
#else
typedef uint32_t word;
typedef int32_t sword;
#endif
#define IN_MEMORY may_alias
";

const DOUBLE_TYPES: &str = "\
typedef double real;
typedef uint64_t real_bits;
#define INF_BITS 0x7ff0000000000000u
#define NAN_BITS 0x7ff8000000000000u
";

const SINGLE_TYPES: &str = "\
typedef float real;
typedef uint32_t real_bits;
#define INF_BITS 0x7f800000u
#define NAN_BITS 0x7fc00000u
";

pub fn needed_by(code: &str, dialect: Dialect) -> String {
    let mut used: HashSet<&str> = words(code).collect();

    // A helper uses only those before it. Compilers warn of one that nothing uses.
    let mut paragraphs = Vec::new();
    for paragraph in HELPERS.trim_end().rsplit("\n\n") {
        if defined_name(paragraph).is_none_or(|name| used.contains(name)) {
            used.extend(words(paragraph));
            paragraphs.push(paragraph);
        }
    }
    paragraphs.reverse();

    // A bare target may have no libm, and then no header for it.
    let suffix = dialect.precision().suffix();
    let mut functions = LIBM.split(' ').map(|name| format!("{name}{suffix}"));
    let math = if functions.any(|name| used.contains(name.as_str())) {
        "#include <math.h>\n"
    } else {
        ""
    };

    let integers = match dialect {
        Dialect::Exact => EXACT_TYPES,
        Dialect::Small(_) => SMALL_TYPES,
    };
    let floats = match dialect.precision() {
        Precision::Single => SINGLE_TYPES,
        Precision::Double => DOUBLE_TYPES,
    };
    format!(
        "#include <float.h>\n{math}#include <stdbool.h>\n#include <stdint.h>\n\n\
         /* A word is an integer or an address. It wraps around, and is an sword where its sign matters. */\n\
         {integers}{floats}\n{}\n",
        paragraphs.join("\n\n")
    )
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
}

/// The macro or the function that a paragraph defines, if there is one.
fn defined_name(paragraph: &str) -> Option<&str> {
    paragraph.lines().find_map(|line| {
        if let Some(rest) = line.strip_prefix("#define ") {
            return words(rest).next();
        }
        let (head, _) = line.strip_prefix("static ")?.split_once('(')?;
        words(head).last()
    })
}
