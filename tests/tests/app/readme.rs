//! The READMEs, which no doctest reads, and the links of the manual.

use std::fs;
use std::path::{Path, PathBuf};

use cubelet_tests::root;

#[test]
fn the_readmes_program_is_the_cube_example_and_has_at_most_twelve_lines() {
    for readme in [include_str!("../../../README.md"), include_str!("../../../engine/README.md")] {
        let program = readme.lines().skip_while(|&line| line != "```rust").skip(1);
        let program = Vec::from_iter(program.take_while(|&line| line != "```"));
        assert_eq!(
            program,
            Vec::from_iter(include_str!("../../../engine/examples/cube.rs").lines())
        );
        assert!(program.len() <= 12);
    }
}

/// The targets of a page's links, but for those to other sites.
fn local_links(text: &str) -> impl Iterator<Item = &str> {
    let prose = text.split("```").step_by(2);
    let targets = prose.flat_map(|part| part.split("](").skip(1));
    targets.filter_map(|rest| Some(rest.split_once(')')?.0)).filter(|it| !it.contains("://"))
}

/// Whether a heading has this anchor, which is its words in lower case with hyphens between them.
fn has_heading(page: &Path, anchor: &str) -> bool {
    let text = fs::read_to_string(page).unwrap();
    text.lines().filter(|line| line.starts_with('#')).any(|line| {
        let words = line.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        words.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
            == anchor
    })
}

#[test]
fn every_link_leads_to_a_file_and_a_heading_and_none_leaves_its_package() {
    let mut broken = Vec::new();
    for (folder, package) in
        [("", ""), ("engine", "engine"), ("engine/docs", "engine"), ("game", "game")]
    {
        let package = root().join(package).canonicalize().unwrap();
        let files = fs::read_dir(root().join(folder)).unwrap().map(|entry| entry.unwrap().path());
        let pages: Vec<PathBuf> =
            files.filter(|it| it.extension() == Some("md".as_ref())).collect();
        assert!(!pages.is_empty());
        for page in pages {
            for link in local_links(&fs::read_to_string(&page).unwrap()) {
                let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
                let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
                let is_inside = target
                    .parent()
                    .unwrap()
                    .canonicalize()
                    .is_ok_and(|it| it.starts_with(&package));
                if !(is_inside
                    && target.exists()
                    && (anchor.is_empty() || has_heading(&target, anchor)))
                {
                    broken.push(format!("{}: {link}", page.display()));
                }
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
