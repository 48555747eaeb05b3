//! The scalar operations that a shader is compiled to. Each is defined once, for every input, and that one definition
//! serves both to fold constants and to run over pixels.

use super::math;

/// The pixels of a chunk, which is a few vector registers long.
pub const LANES: usize = 16;
pub type Chunk = [u32; LANES];

/// Where a value lies among the interpreter's chunks. One that is the same for all pixels has a single chunk.
#[derive(Clone, Copy, Default)]
pub struct Register {
    pub start: u32,
    /// 0 or 1.
    pub stride: u32,
}

impl Register {
    #[inline(always)]
    pub fn at(self, chunk: usize) -> usize {
        (self.start as usize).wrapping_add(chunk.wrapping_mul(self.stride as usize))
    }
}

/// A scalar as 32 bits. True is all ones.
pub trait Word: Copy {
    fn from_word(word: u32) -> Self;
    fn to_word(self) -> u32;
}

macro_rules! words {
    ($($scalar:ty: $from:expr, $to:expr;)*) => {$(
        impl Word for $scalar {
            #[inline(always)]
            fn from_word(word: u32) -> Self {
                $from(word)
            }

            #[inline(always)]
            fn to_word(self) -> u32 {
                $to(self)
            }
        }
    )*};
}

words! {
    f32: f32::from_bits, f32::to_bits;
    i32: u32::cast_signed, i32::cast_unsigned;
    u32: std::convert::identity, std::convert::identity;
    bool: |word| word != 0, |truth| if truth { u32::MAX } else { 0 };
}

macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident($($operand:ident: $scalar:ty),*) => $result:expr;)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum Operation { $($(#[$doc])* $name),* }

        impl Operation {
            pub fn apply(self, operands: [u32; 3]) -> u32 {
                match self {$(
                    Operation::$name => {
                        let [$($operand,)* ..] = operands;
                        $(let $operand = <$scalar>::from_word($operand);)*
                        $result.to_word()
                    }
                )*}
            }

            /// Applies it to the first `count` chunks of its registers.
            #[inline(always)]
            pub fn apply_to_chunks(self, chunks: &mut [Chunk], count: usize, out: Register, operands: [Register; 3]) {
                match self {$(
                    Operation::$name => {
                        let [$($operand,)* ..] = operands;
                        for chunk in 0..count {
                            $(let $operand = &chunks[$operand.at(chunk)];)*
                            let mut result = [0; LANES];
                            for lane in 0..LANES {
                                $(let $operand = <$scalar>::from_word($operand[lane]);)*
                                result[lane] = $result.to_word();
                            }
                            chunks[out.at(chunk)] = result;
                        }
                    }
                )*}
            }
        }
    };
}

operations! {
    Copy(a: u32) => a;
    Select(mask: u32, a: u32, b: u32) => mask & a | !mask & b;

    Add(a: f32, b: f32) => a + b;
    Subtract(a: f32, b: f32) => a - b;
    Multiply(a: f32, b: f32) => a * b;
    Divide(a: f32, b: f32) => a / b;
    Negate(a: f32) => -a;
    Abs(a: f32) => a.abs();
    /// As on a GPU, this and `Max` give the other operand if one is NaN.
    Min(a: f32, b: f32) => if a < b || b.is_nan() { a } else { b };
    Max(a: f32, b: f32) => if a > b || b.is_nan() { a } else { b };
    Floor(a: f32) => a.floor();
    Round(a: f32) => a.round_ties_even();
    Sqrt(a: f32) => a.sqrt();
    /// A sine takes two operations, since the processor overlaps the rounds of a short loop better.
    ReduceForSine(a: f32) => math::reduce_for_sine(a);
    ReduceForCosine(a: f32) => math::reduce_for_cosine(a);
    SineOfReduced(a: f32) => math::sine_of_reduced(a);
    Exp2(a: f32) => math::exp2(a);
    Log2(a: f32) => math::log2(a);
    Less(a: f32, b: f32) => a < b;
    LessOrEqual(a: f32, b: f32) => a <= b;
    Equal(a: f32, b: f32) => a == b;

    AddInt(a: u32, b: u32) => a.wrapping_add(b);
    SubtractInt(a: u32, b: u32) => a.wrapping_sub(b);
    MultiplyInt(a: u32, b: u32) => a.wrapping_mul(b);
    DivideInt(a: i32, b: i32) => a.checked_div(b).unwrap_or(0);
    DivideUint(a: u32, b: u32) => a.checked_div(b).unwrap_or(0);
    RemainderInt(a: i32, b: i32) => a.checked_rem(b).unwrap_or(0);
    RemainderUint(a: u32, b: u32) => a.checked_rem(b).unwrap_or(0);
    LessInt(a: i32, b: i32) => a < b;
    LessUint(a: u32, b: u32) => a < b;
    EqualInt(a: u32, b: u32) => a == b;
    And(a: u32, b: u32) => a & b;
    Or(a: u32, b: u32) => a | b;
    Xor(a: u32, b: u32) => a ^ b;
    ShiftLeft(a: u32, b: u32) => a.wrapping_shl(b);
    ShiftRightInt(a: i32, b: u32) => a.wrapping_shr(b);
    ShiftRightUint(a: u32, b: u32) => a.wrapping_shr(b);
    CountOnes(a: u32) => a.count_ones();
    LeadingZeros(a: u32) => a.leading_zeros();
    ReverseBits(a: u32) => a.reverse_bits();

    IntToFloat(a: i32) => a as f32;
    UintToFloat(a: u32) => a as f32;
    FloatToInt(a: f32) => a as i32;
    /// A negative number wraps, as it does on most GPUs.
    FloatToUint(a: f32) => if a < 0.0 { (a as i32).cast_unsigned() } else { a as u32 };
    /// Processors differ in the bits that they give a NaN.
    FloatBits(a: f32) => if a.is_nan() { 0x7fc0_0000 } else { a.to_bits() };
    /// One channel of a pixel, from 0 to 255.
    Channel(pixel: u32, shift: u32) => (pixel.wrapping_shr(shift) & 255).cast_signed() as f32;
}
