//! sentil's online monitor on a file of rows, each a time, `x` and `y`. `online.py` builds and runs it.

use std::time::Instant;

use sentil::StreamMonitor;

const BLOCK: usize = 1000;

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let bytes = std::fs::read(&arguments[1]).unwrap();
    let doubles = bytes.as_chunks().0.iter();
    let doubles: Vec<f64> = doubles.map(|bytes| f64::from_ne_bytes(*bytes)).collect();
    let rows: &[[f64; 3]] = doubles.as_chunks().0;

    let mut best = vec![f64::INFINITY; rows.len() / BLOCK];
    let mut least = f64::INFINITY;
    for _ in 0..arguments[3].parse().unwrap() {
        let mut monitor = StreamMonitor::new(&arguments[2]).unwrap();
        assert_eq!(monitor.symbol_index("x"), Some(0));

        for (block, best) in rows.chunks(BLOCK).zip(&mut best) {
            let start = Instant::now();
            for row in block {
                let robustness = monitor.update_packed(row[0], &row[1..]).unwrap();
                least = least.min(robustness.concrete().unwrap_or(least));
            }
            *best = best.min(start.elapsed().as_secs_f64());
        }
    }
    println!("{} {least}", best.iter().sum::<f64>() / rows.len() as f64);
}
