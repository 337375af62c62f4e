//! Four words of 64 bits in an AVX2 vector. A mask is all ones in each word, or byte, that it picks.

use std::arch::x86_64::__m256i;
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Shl, Shr, Sub};

use pulp::bytemuck::{Pod, cast};
use pulp::x86::V3;

#[derive(Clone, Copy)]
pub struct Lanes {
    simd: V3,
    vector: __m256i,
}

macro_rules! binary {
    ($(#[$doc:meta])* $visibility:vis $name:ident, $intrinsic:ident) => {
        $(#[$doc])*
        #[inline(always)]
        $visibility fn $name(self, other: Self) -> Self {
            self.with(self.simd.avx2.$intrinsic(self.vector, other.vector))
        }
    };
}

macro_rules! operators {
    ($($operator:ident $name:ident $intrinsic:ident;)*) => {$(
        impl $operator for Lanes {
            type Output = Self;
            binary!($name, $intrinsic);
        }

        impl $operator<u64> for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $name(self, other: u64) -> Self {
                self.$name(self.splat(other))
            }
        }
    )*};
}

// A product is that of the low halves, and a shift by 64 or more gives 0.
operators! {
    Add add _mm256_add_epi64;
    Sub sub _mm256_sub_epi64;
    Mul mul _mm256_mul_epu32;
    BitAnd bitand _mm256_and_si256;
    BitOr bitor _mm256_or_si256;
    BitXor bitxor _mm256_xor_si256;
    Shl shl _mm256_sllv_epi64;
    Shr shr _mm256_srlv_epi64;
}

impl Lanes {
    /// From any 32 bytes.
    #[inline(always)]
    pub fn new(simd: V3, bytes: impl Pod) -> Self {
        let vector = cast(bytes);
        Self { simd, vector }
    }

    #[inline(always)]
    fn with(self, vector: __m256i) -> Self {
        Self { vector, ..self }
    }

    #[inline(always)]
    pub fn splat(self, word: u64) -> Self {
        self.with(self.simd.avx._mm256_set1_epi64x(word as i64))
    }

    #[inline(always)]
    pub fn get<T: Pod>(self) -> [T; 4] {
        cast(self.vector)
    }

    /// The first and the second words of four runs of 16 bytes.
    #[inline(always)]
    pub fn transposed(simd: V3, runs: [[u8; 16]; 4]) -> [Self; 2] {
        let even = simd.avx._mm256_set_m128i(cast(runs[2]), cast(runs[0]));
        let odd = simd.avx._mm256_set_m128i(cast(runs[3]), cast(runs[1]));
        [
            Self::new(simd, simd.avx2._mm256_unpacklo_epi64(even, odd)),
            Self::new(simd, simd.avx2._mm256_unpackhi_epi64(even, odd)),
        ]
    }

    binary!(pub equals, _mm256_cmpeq_epi64);
    binary!(
        /// As signed numbers.
        pub exceeds, _mm256_cmpgt_epi64
    );
    binary!(
        /// Of the low halves, and of the high ones.
        pub min, _mm256_min_epu32
    );
    binary!(
        /// Of the low halves, and of the high ones.
        pub max, _mm256_max_epu32
    );
    binary!(
        /// Of numbers below 2^16.
        pub saturating_sub, _mm256_subs_epu16
    );
    binary!(pub bytes_equal, _mm256_cmpeq_epi8);
    binary!(pub bytes_saturating_sub, _mm256_subs_epu8);

    #[inline(always)]
    pub fn is(self, word: u64) -> Self {
        self.equals(self.splat(word))
    }

    #[inline(always)]
    pub fn without(self, mask: Self) -> Self {
        self.with(self.simd.avx2._mm256_andnot_si256(mask.vector, self.vector))
    }

    /// Of a mask.
    #[inline(always)]
    pub fn select(self, picked: Self, others: Self) -> Self {
        let avx2 = self.simd.avx2;
        self.with(avx2._mm256_blendv_epi8(others.vector, picked.vector, self.vector))
    }

    #[inline(always)]
    pub fn sum_of_bytes(self) -> Self {
        let zero = self.splat(0).vector;
        self.with(self.simd.avx2._mm256_sad_epu8(self.vector, zero))
    }

    /// The number that has a digit in each byte, from the lowest.
    #[inline(always)]
    pub fn joined_digits(self) -> Self {
        let avx2 = self.simd.avx2;
        let tens = self.splat(0x010a_010a_010a_010a).vector;
        let hundreds = self.splat(0x0001_0064_0001_0064).vector;

        let pairs = avx2._mm256_maddubs_epi16(self.vector, tens);
        let fours = self.with(avx2._mm256_madd_epi16(pairs, hundreds));
        fours * 10_000 + (fours >> 32)
    }
}

/// Runs inlined work with AVX2. The bound makes the closure itself the function that is inlined.
#[inline(always)]
pub fn with_avx2<T>(simd: V3, work: impl FnOnce() -> T) -> T {
    simd.vectorize(work)
}
