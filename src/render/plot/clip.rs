//! Cuts lines to the part that a panel shows.

/// The pieces of a line whose coordinate on one side, 0 for x or 1 for y, lies between two limits.
pub fn clipped(line: &[[f64; 2]], side: usize, [low, high]: [f64; 2]) -> Vec<Vec<[f64; 2]>> {
    let range = low..=high;
    let mut pieces = Vec::new();
    let mut piece = Vec::from_iter(
        line.first()
            .copied()
            .filter(|first| range.contains(&first[side])),
    );

    for pair in line.windows(2) {
        let [from, to] = [pair[0], pair[1]];
        if from[side].max(to[side]) < low || from[side].min(to[side]) > high {
            continue;
        }

        if !range.contains(&from[side]) {
            piece.push(crossing(from, to, side, from[side].clamp(low, high)));
        }
        if range.contains(&to[side]) {
            piece.push(to);
        } else {
            piece.push(crossing(from, to, side, to[side].clamp(low, high)));
            pieces.push(std::mem::take(&mut piece));
        }
    }

    pieces.push(piece);
    pieces.retain(|piece| !piece.is_empty());
    pieces
}

fn crossing(from: [f64; 2], to: [f64; 2], side: usize, limit: f64) -> [f64; 2] {
    let share = (limit - from[side]) / (to[side] - from[side]);
    let other = 1 - side;

    let mut point = [limit; 2];
    point[other] = match to[other] - from[other] {
        rise if rise.is_finite() => from[other] + share * rise,
        _ => from[other],
    };
    point
}

#[test]
fn a_line_that_leaves_and_returns_is_cut_where_it_crosses() {
    let line = [[0.0, 0.0], [2.0, 2.0], [4.0, 2.0], [8.0, -2.0]];
    let expected = [[[0.0, 0.0], [1.0, 1.0]], [[5.0, 1.0], [6.0, 0.0]]];
    assert_eq!(clipped(&line, 1, [0.0, 1.0]), expected);
}
