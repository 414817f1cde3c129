//! Mistakes that the compiler refuses.

#[test]
fn these_do_not_compile() {
    trybuild::TestCases::new().compile_fail("tests/compile-fail/*.rs");
}
