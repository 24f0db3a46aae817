use super::*;

#[test]
fn numbers_keep_their_kind_and_size() {
    let Ok(Json::List(numbers)) = parse("[7, 7.0, 1e3, -Infinity, 123456789012345678901234567890]", 1) else {
        panic!("it is a list")
    };
    let big = number::plain_int("123456789012345678901234567890").unwrap();
    let floats = [7.0, 1000.0, f64::NEG_INFINITY].map(Json::Float);
    assert_eq!(numbers, [&[Json::Int(Integer::Small(7))], &floats[..], &[Json::Int(big)]].concat());
}

#[test]
fn an_error_names_its_place() {
    let message = parse("{\n  \"é\": 1 2}", 9).unwrap_err().message;
    assert_eq!(message, "not JSON: expected ',' or '}' at line 2, column 10, but found '2'");
}
