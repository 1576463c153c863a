//! The README, which no doctest reads.

#[test]
fn the_readmes_program_is_the_cube_example_and_has_at_most_twelve_lines() {
    let readme = include_str!("../../../README.md").lines();
    let program = readme.skip_while(|&line| line != "```rust").skip(1);
    let program = Vec::from_iter(program.take_while(|&line| line != "```"));
    assert_eq!(program, Vec::from_iter(include_str!("../../../engine/examples/cube.rs").lines()));
    assert!(program.len() <= 12);
}
