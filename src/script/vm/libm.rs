//! Lua's mathematics, from the `libm` crate, which gives the same bits on every machine. `carom_math.h` sends the VM's
//! calls here. The names are Carom's own, so a program that embeds Carom keeps its system's `sin`.

macro_rules! route {
    ($($name:ident($($argument:ident),*))*) => {
        $(#[unsafe(export_name = concat!("carom_", stringify!($name)))]
        extern "C" fn $name($($argument: f64),*) -> f64 {
            libm::$name($($argument),*)
        })*
    };
}

route! { sin(x) cos(x) tan(x) asin(x) acos(x) atan(x) sinh(x) cosh(x) tanh(x) exp(x) log(x) log2(x) log10(x) atan2(y, x) }

/// Compiled `x^2` is `x * x`, which `pow` can miss by a bit.
#[unsafe(export_name = "carom_pow")]
extern "C" fn pow(x: f64, y: f64) -> f64 {
    if y == 2.0 { x * x } else { libm::pow(x, y) }
}

/// MinGW's loses the sign of a zero fraction.
#[unsafe(export_name = "carom_modf")]
extern "C" fn modf(x: f64, whole: &mut std::mem::MaybeUninit<f64>) -> f64 {
    let (fraction, rest) = libm::modf(x);
    whole.write(rest);
    fraction
}
