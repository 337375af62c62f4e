//! A small neural network that tells, from some features of a run, its chance of success.
//!
//! It has two hidden layers with a smooth activation, since a policy is chosen by its slopes. It is
//! fitted by Adam (Kingma and Ba, Adam: A Method for Stochastic Optimization, 2015) on the logistic loss.

use ndarray::{Array1, Array2, ArrayView2, Axis, Dimension, Zip};

use crate::stochastic::model::random::Stream;

const HIDDEN: usize = 32;

/// A feature that varies by less is not magnified any further.
const MIN_DEVIATION: f32 = 0.1;

pub struct Critic {
    means: Array1<f32>,
    deviations: Array1<f32>,
    layers: [Layer; 3],
    steps: i32,
}

struct Layer {
    /// A row for each input.
    weights: Fitted<ndarray::Ix2>,
    biases: Fitted<ndarray::Ix1>,
}

/// Some parameters, with the running means of their gradients and of the squares of those.
struct Fitted<D: Dimension> {
    values: ndarray::Array<f32, D>,
    gradients: ndarray::Array<f32, D>,
    squares: ndarray::Array<f32, D>,
}

impl Critic {
    pub fn new(features: usize, stream: &mut Stream) -> Self {
        let shapes = [[features, HIDDEN], [HIDDEN, HIDDEN], [HIDDEN, 1]];
        Self {
            means: Array1::zeros(features),
            deviations: Array1::ones(features),
            layers: shapes.map(|shape| Layer::random(shape, stream)),
            steps: 0,
        }
    }

    /// Centres and scales its inputs for some rows. Once it has been fitted, its answers stay the same.
    pub fn standardise(&mut self, rows: ArrayView2<f32>) {
        let Some(means) = rows.mean_axis(Axis(0)) else {
            return;
        };
        let deviations = rows.std_axis(Axis(0), 0.0);
        let deviations = deviations.mapv(|it| it.max(MIN_DEVIATION));

        if self.steps > 0 {
            let Layer { weights, biases } = &mut self.layers[0];
            let shift = (&means - &self.means) / &self.deviations;
            biases.values += &shift.dot(&weights.values);
            weights.values *= &(&deviations / &self.deviations).insert_axis(Axis(1));
        }
        self.means = means;
        self.deviations = deviations;
    }

    /// A chance for each row.
    pub fn predict(&self, rows: ArrayView2<f32>) -> Vec<f32> {
        const ROWS_IN_CACHE: usize = 256;

        let mut chances = Vec::with_capacity(rows.nrows());
        for some in rows.axis_chunks_iter(Axis(0), ROWS_IN_CACHE) {
            let [.., output] = self.activations(some);
            chances.extend(output);
        }
        chances
    }

    /// Takes one step toward a chance for each row.
    pub fn train(&mut self, rows: ArrayView2<f32>, targets: &[f32], rate: f32) {
        self.steps += 1;
        let [inputs @ .., mut errors] = self.activations(rows);
        for (error, target) in errors.iter_mut().zip(targets) {
            *error = (*error - target) / targets.len() as f32;
        }

        for (index, (layer, input)) in self.layers.iter_mut().zip(&inputs).enumerate().rev() {
            let of_weights = input.t().dot(&errors);
            let of_biases = errors.sum_axis(Axis(0));
            if index > 0 {
                errors = errors.dot(&layer.weights.values.t());
                errors.zip_mut_with(input, |error, output| *error *= slope(*output));
            }
            layer.weights.step(&of_weights, rate, self.steps);
            layer.biases.step(&of_biases, rate, self.steps);
        }
    }

    /// The input of each layer, and then the chances.
    fn activations(&self, rows: ArrayView2<f32>) -> [Array2<f32>; 4] {
        let input = (&rows - &self.means) / &self.deviations;
        let first = self.layers[0].apply(&input).mapv_into(squareplus);
        let second = self.layers[1].apply(&first).mapv_into(squareplus);
        let output = self.layers[2].apply(&second).mapv_into(logistic);
        [input, first, second, output]
    }
}

impl Layer {
    fn random([inputs, outputs]: [usize; 2], stream: &mut Stream) -> Self {
        let width = (12.0 / inputs as f64).sqrt();
        let weights = Array2::from_shape_simple_fn([inputs, outputs], || {
            ((stream.uniform() - 0.5) * width) as f32
        });
        Self {
            weights: Fitted::new(weights),
            biases: Fitted::new(Array1::zeros(outputs)),
        }
    }

    fn apply(&self, input: &Array2<f32>) -> Array2<f32> {
        input.dot(&self.weights.values) + &self.biases.values
    }
}

impl<D: Dimension> Fitted<D> {
    fn new(values: ndarray::Array<f32, D>) -> Self {
        Self {
            gradients: ndarray::Array::zeros(values.raw_dim()),
            squares: ndarray::Array::zeros(values.raw_dim()),
            values,
        }
    }

    fn step(&mut self, gradient: &ndarray::Array<f32, D>, rate: f32, steps: i32) {
        const MEMORY: [f32; 2] = [0.9, 0.999];

        // The running means start from 0, which this makes up for.
        let [of_gradients, of_squares] = MEMORY.map(|it| 1.0 - it.powi(steps));
        let rate = rate * of_squares.sqrt() / of_gradients;
        Zip::from(&mut self.values)
            .and(&mut self.gradients)
            .and(&mut self.squares)
            .and(gradient)
            .for_each(|value, mean, square, gradient| {
                *mean += (1.0 - MEMORY[0]) * (gradient - *mean);
                *square += (1.0 - MEMORY[1]) * (gradient * gradient - *square);
                *value -= rate * *mean / (square.sqrt() + 1e-8);
            });
    }
}

/// `max(0, x)` with its corner rounded.
fn squareplus(x: f32) -> f32 {
    (x + (x * x + 0.36).sqrt()) / 2.0
}

/// Of `squareplus`, where it has this value.
fn slope(output: f32) -> f32 {
    let square = output * output;
    square / (square + 0.09)
}

fn logistic(x: f32) -> f32 {
    // The limit keeps gradients from becoming subnormal, which is very slow.
    1.0 / (1.0 + (-x.clamp(-20.0, 20.0)).exp())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bump(x: &f32) -> f32 {
        0.1 + 0.8 * (-((x - 250.0) / 80.0).powi(2)).exp()
    }

    #[test]
    fn it_learns_a_curved_chance_and_keeps_it_through_new_scales() {
        let rows = Array2::from_shape_fn([32, 1], |(row, _)| 100.0 + 10.0 * row as f32);
        let targets: Vec<f32> = rows.iter().map(bump).collect();

        let mut critic = Critic::new(1, &mut Stream::new(0, 0));
        critic.standardise(rows.view());
        for _ in 0..300 {
            critic.train(rows.view(), &targets, 0.01);
        }

        critic.standardise((&rows * 3.0).view());
        for (chance, target) in critic.predict(rows.view()).iter().zip(targets) {
            assert!((chance - target).abs() < 0.05, "{chance} for {target}");
        }
    }
}
