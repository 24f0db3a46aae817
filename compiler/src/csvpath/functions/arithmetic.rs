//! Arithmetic, and conversion to numbers.

use shardpath_vm::kernels::arithmetic;

use crate::csvpath::registry::{Example, Gives, Kinds, Vote};

functions! {
    #![family = "Numbers"]

    /// The sum of the arguments, as a float. An empty or missing value counts as 0. All arithmetic is decimal, so 0.1
    /// and 0.2 make 0.3.
    #[function(
        gives = Gives::Float,
        gathers = Some(&arithmetic::add_exactly::KERNEL),
        example = Example("$[1*][ @n = add(#a, #b, 1) ]", "a,b\n0.1,0.2", "0.1,0.2\n@n = 1.3"),
    )]
    fn add = arithmetic::add;

    /// The first argument less the others, as a float. A single argument changes its sign.
    #[function(
        gives = Gives::Float,
        gathers = Some(&arithmetic::add_required::KERNEL),
        example = Example("$[1*][ @n = subtract(#a, 1) @m = minus(#a) ]", "a\n3", "3\n@n = 2.0\n@m = -3.0"),
    )]
    fn subtract | fn minus = arithmetic::subtract;

    /// The product of the arguments, as a float.
    #[function(
        gives = Gives::Float,
        gathers = Some(&arithmetic::multiply_exactly::KERNEL),
        example = Example("$[1*][ @n = multiply(#a, 3) ]", "a\n0.1", "0.1\n@n = 0.3"),
    )]
    fn multiply = arithmetic::multiply;

    /// The first argument divided by the others. Dividing by zero gives `nan`.
    #[function(
        gives = Gives::Float,
        gathers = Some(&arithmetic::multiply_exactly::KERNEL),
        example = Example("$[1*][ @n = divide(#a, 4) ]", "a\n3", "3\n@n = 0.75"),
    )]
    fn divide = arithmetic::divide;

    /// The remainder of `a` divided by `b`, with the sign of `b`. It is computed in decimal, so 1.15 is a multiple of
    /// 0.05. Dividing by zero is an error.
    #[function(
        gives = Gives::Float,
        breaks_off = true,
        example = Example("$[1*][ mod(#price, 0.05) == 0 ]", "price\n1.15\n1.17", "1.15"),
    )]
    fn mod = arithmetic::modulo;

    /// The value rounded to so many decimal places, or to 2. As in a spreadsheet, a tie goes away from zero, so 2.675
    /// gives 2.68. Negative places round to tens, hundreds and so on. An empty or missing value stays so.
    #[function(
        gives = Gives::Float,
        accepts = &[Kinds::VALUE, Kinds::LITERAL],
        example = Example("$[1*][ @n = round(#a, 1) ]", "a\n3.25", "3.25\n@n = 3.3"),
    )]
    fn round = arithmetic::round;

    /// Whether the value's whole part is odd. An empty or missing value is not.
    #[function(
        accepts = &[Kinds::ANY.but(Kinds::LITERAL)],
        vote = Vote::Value,
        example = Example("$[1*][ odd(#n) ]", "n\n2\n3", "3"),
    )]
    fn odd = arithmetic::odd;

    /// Whether the value's whole part is even. An empty or missing value is.
    #[function(
        accepts = &[Kinds::ANY.but(Kinds::LITERAL)],
        vote = Vote::Value,
        example = Example("$[1*][ even(#n) ]", "n\n2\n3", "2"),
    )]
    fn even = arithmetic::even;

    /// The value as a whole number, cut towards zero. An empty or missing value stays so.
    #[function(gives = Gives::Integer, example = Example("$[1*][ @n = int(#price) ]", "price\n$3.99", "$3.99\n@n = 3"))]
    fn int = arithmetic::int;

    /// The value as a float. An empty or missing value stays so.
    #[function(
        gives = Gives::Float,
        example = Example("$[1*][ @n = float(#price) ]", "price\n\"1.234,5\"", "\"1.234,5\"\n@n = 1234.5"),
    )]
    fn float = arithmetic::float;
}
