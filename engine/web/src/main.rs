//! Turns a Cubelet game into a folder of static files that runs in a browser.

use std::path::{Component, Path, PathBuf};
use std::process::Stdio;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use clap::{Arg, ArgAction, Command, value_parser};
use serde_json::{Value, json};
use walkdir::WalkDir;
use wasm_bindgen_cli_support::Bindgen;

const TARGET: &str = "wasm32-unknown-unknown";
/// SIMD, and as much stack as a desktop's main thread has.
const RUSTFLAGS: [&str; 2] = ["-Ctarget-feature=+simd128", "-Clink-arg=-zstack-size=8388608"];
const PAGE: [(&str, &str); 4] = [
    ("index.html", include_str!("../page/index.html")),
    ("page.js", include_str!("../page/page.js")),
    ("files.js", include_str!("../page/files.js")),
    ("speakers.js", include_str!("../page/speakers.js")),
];

fn main() -> Result<()> {
    let given = command().get_matches();
    let list = |name| Vec::from_iter(given.get_many::<String>(name).into_iter().flatten());
    let out: &PathBuf = given.get_one("out").expect("it has a default");
    let files = find_files(given.get_many::<PathBuf>("files").into_iter().flatten(), out)?;
    for module in compile(&list("cargo"))? {
        let program = module.file_stem().context("cargo named no file")?.to_string_lossy();
        let folder = out.join(&*program);
        let name = given.get_one::<String>("name").map_or(&*program, String::as_str);
        write_page(&module, name, &files, &list("flag"), &folder)
            .with_context(|| folder.display().to_string())?;
        println!("{}", folder.display());
    }
    Ok(())
}

fn command() -> Command {
    let many = |name| Arg::new(name).action(ArgAction::Append);
    let path = |arg: Arg| arg.value_name("PATH").value_parser(value_parser!(PathBuf));
    Command::new("cubelet-web").about(env!("CARGO_PKG_DESCRIPTION")).args([
        path(many("files").long("files")).help("A file or a folder that the game loads"),
        path(Arg::new("out").long("out").default_value("target/web"))
            .help("Where each program gets a folder"),
        Arg::new("name")
            .long("name")
            .value_name("NAME")
            .help("What browsers keep the game's saves under [default: the program's name]"),
        many("flag")
            .long("flag")
            .value_name("FLAG")
            .allow_hyphen_values(true)
            .help("A word of the game's command line, as in --flag=--seed=7"),
        many("cargo")
            .value_name("CARGO_FLAGS")
            .last(true)
            .help("Flags for `cargo build`, such as --example NAME"),
    ])
}

/// The files at or below `roots`, by the paths that the game has for them. Hidden ones are left out.
fn find_files<'a>(roots: impl Iterator<Item = &'a PathBuf>, out: &Path) -> Result<Vec<String>> {
    let (mut names, out) = (Vec::new(), out.canonicalize().ok());
    for root in roots {
        let entries = WalkDir::new(root).follow_links(true).into_iter().filter_entry(|entry| {
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            entry.depth() == 0 || !(is_hidden || entry.path().canonicalize().ok() == out)
        });
        for entry in entries {
            let entry = entry?;
            if entry.file_type().is_file() {
                names.push(name_of(entry.path())?);
            }
        }
    }
    names.sort();
    names.dedup();
    Ok(names)
}

fn name_of(path: &Path) -> Result<String> {
    let steps =
        path.components().filter(|step| *step != Component::CurDir).map(|step| match step {
            Component::Normal(name) => name.to_str().context("the name is not Unicode"),
            _ => bail!("give a path inside the working folder, as the game does"),
        });
    Ok(steps.collect::<Result<Vec<_>>>().with_context(|| path.display().to_string())?.join("/"))
}

/// Builds for the browser, and returns each program's WebAssembly module.
fn compile(flags: &[&String]) -> Result<Vec<PathBuf>> {
    let built = std::process::Command::new("cargo")
        .args([
            "build",
            "--release",
            "--target",
            TARGET,
            "--message-format=json-render-diagnostics",
        ])
        .args(["--config", &format!("target.{TARGET}.rustflags={RUSTFLAGS:?}")])
        // The download is a twentieth smaller for it.
        .args(["--config", "profile.release.codegen-units=1"])
        .envs(with_own_flags(|name| env::var(name).ok()))
        .args(flags)
        .stderr(Stdio::inherit())
        .output()
        .context("starting cargo")?;
    ensure!(built.status.success(), "the game did not build");
    let messages = serde_json::Deserializer::from_slice(&built.stdout).into_iter::<Value>();
    let modules =
        Vec::from_iter(messages.filter_map(|it| Some(it.ok()?["executable"].as_str()?.into())));
    ensure!(!modules.is_empty(), "cargo built no program; name one, as in `-- --example NAME`");
    Ok(modules)
}

/// Cargo ignores the flags in its configuration if either variable is set, so ours are added to it.
fn with_own_flags(variable: impl Fn(&str) -> Option<String>) -> Option<(&'static str, String)> {
    [("CARGO_ENCODED_RUSTFLAGS", "\x1f"), ("RUSTFLAGS", " ")].into_iter().find_map(
        |(name, separator)| {
            let given = variable(name)?;
            let flags = RUSTFLAGS.into_iter().chain(Some(&*given).filter(|it| !it.is_empty()));
            Some((name, Vec::from_iter(flags).join(separator)))
        },
    )
}

fn write_page(
    module: &Path,
    game: &str,
    files: &[String],
    flags: &[&String],
    folder: &Path,
) -> Result<()> {
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name("game").remove_name_section(true).web(true)?;
    // The page calls `main` itself, once it is ready to show a panic.
    bindgen.emit_start(false).generate(folder)?;
    let mut sizes = Vec::new();
    for name in files {
        // This is no `fs::copy`, so that a read-only file gives a copy that can be replaced.
        let (bytes, copy) =
            (fs::read(name).context(name.clone())?, folder.join("files").join(name));
        fs::create_dir_all(copy.parent().expect("it is in the folder"))?;
        fs::write(copy, &bytes)?;
        sizes.push(json!([name, bytes.len()]));
    }
    let module_size = fs::metadata(folder.join("game_bg.wasm"))?.len();
    let contents =
        json!({ "name": game, "module_size": module_size, "files": sizes, "flags": flags });
    fs::write(folder.join("page.json"), contents.to_string())?;
    PAGE.iter().try_for_each(|(name, text)| Ok(fs::write(folder.join(name), text)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_are_named_from_the_working_folder_once_each_and_without_the_output() {
        let roots = ["./src", "page/page.js", "src/main.rs", "page"].map(PathBuf::from);
        let found = find_files(roots[..3].iter(), Path::new("none")).unwrap();
        assert_eq!(found, ["page/page.js", "src/main.rs"]);
        let found = find_files(roots[3..].iter(), Path::new("page/page.js")).unwrap();
        assert_eq!(found, ["page/files.js", "page/index.html", "page/speakers.js"]);
    }

    #[test]
    fn simd_is_added_to_the_flags_that_the_environment_sets() {
        let set = |set: &str, to: &str| with_own_flags(|name| (name == set).then(|| to.to_owned()));
        assert_eq!(set("PATH", "/bin"), None);
        assert_eq!(set("RUSTFLAGS", "-g").unwrap().1, format!("{} -g", RUSTFLAGS.join(" ")));
        let encoded = "CARGO_ENCODED_RUSTFLAGS";
        assert_eq!(set(encoded, ""), Some((encoded, RUSTFLAGS.join("\x1f"))));
    }

    #[test]
    fn a_path_that_is_missing_or_outside_is_named() {
        for (root, cause) in [("lost", "lost"), ("../LICENSE", "../LICENSE: give a path inside")] {
            let error = find_files([root.into()].iter(), Path::new("none")).unwrap_err();
            assert!(format!("{error:#}").contains(cause), "{error:#}");
        }
    }
}
