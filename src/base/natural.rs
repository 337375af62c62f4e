//! The order in which people list names that have numbers in them.

/// Pads each run of digits with zeros, so that `run2` sorts before `run10`, and `1.9` before `1.10`.
pub fn natural_key(name: &str) -> Vec<u8> {
    const DIGITS: usize = 32;

    let mut key = Vec::new();
    for run in name
        .as_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
    {
        if run[0].is_ascii_digit() {
            key.resize(key.len() + DIGITS.saturating_sub(run.len()), b'0');
        }
        key.extend(run);
    }
    key
}
