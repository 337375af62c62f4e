//! The choice among the methods that group points.

use ndarray::ArrayView2;

use super::blocks::Blocks;
use super::kmeans::KMeans;
use super::limits::ClusterError;
use super::mixture::Gmm;
use super::partition::Partition;
use super::scaler::ColumnScale;
use super::spectral::Spectral;
use super::svm::OneClassSvm;
use crate::base::context::Context;

#[derive(Clone, Debug)]
pub enum Method {
    Gmm(Gmm),
    KMeans(KMeans),
    Spectral(Spectral),
    OneClassSvm(OneClassSvm),
}

impl Method {
    /// Groups the rows of `points`, once each column is scaled.
    ///
    /// `steps[j]` is the grid step of column `j` in the units of `points`, or 0 when unknown.
    pub fn partition(
        &self,
        context: &Context,
        points: ArrayView2<f64>,
        scales: &[ColumnScale],
        steps: &[f64],
    ) -> Result<Partition, ClusterError> {
        let (blocks, normalization) = Blocks::normalized(points, scales);
        if blocks.columns == 0 {
            // Nothing varies, so every method would say the same.
            return Ok(Partition::by_size(vec![0; points.nrows()]));
        }

        match self {
            Self::Gmm(gmm) => {
                let steps = steps.iter().zip(scales);
                let steps: Vec<f64> = steps.map(|(step, scale)| step / scale.scale).collect();
                gmm.partition(context, &blocks, &normalization, &steps)
            }
            Self::KMeans(kmeans) => kmeans.partition(context, &blocks),
            Self::Spectral(spectral) => spectral.partition(context, &blocks),
            Self::OneClassSvm(svm) => svm.partition(context, &blocks, &normalization),
        }
    }
}
