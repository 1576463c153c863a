//! Times the engine beside llvmpipe, Mesa's CPU renderer, and beside itself, and prints Markdown.
//!
//! `cargo bench --bench speed -- --help` lists the flags.

mod cliffs;
mod contrasts;
mod despawning;
mod effects;
mod frames;
mod gameplay;
mod games;
mod likeness;
mod mesa;
mod options;
mod predictions;
mod scene;
mod timing;
mod toolkit;
mod workloads;
mod worlds;

use cubelet::{Error, Result};

use contrasts::Contrast;
use games::Game;
use likeness::{MOST_DIFFERING, levels, percent_differing};
use mesa::Gl;
use options::Request;
use timing::{RUNS, Record, TwoDigits, timed_frames};
use workloads::Workload;

fn main() -> Result {
    let request = Request::from_args();
    if let Some(trace) = &request.trace {
        print_head(&["trace", "most in the way of 8"], &predictions::COLUMNS);
        println!("{}", predictions::of_trace(trace)?);
        return Ok(());
    }
    if request.names.is_empty() {
        println!("Outside `cargo bench`, only the workloads that are named are run.");
        return Ok(());
    }
    let workloads =
        Vec::from_iter(workloads::ALL.iter().filter(|it| request.names.contains(&it.name)));
    let contrasts = Vec::from_iter(contrasts::all().filter(|it| request.names.contains(&it.name)));
    let games = Vec::from_iter(games::ALL.iter().filter(|it| request.names.contains(&it.name)));
    let gl = (request.mesa && workloads.len() + games.len() > 0).then(Gl::open);
    print_terms(&request, gl.as_ref())?;

    let mut bench = Bench { request, gl: gl.and_then(Result::ok), stages: vec![], unlike: vec![] };
    if !workloads.is_empty() {
        let peer: &[_] =
            if bench.gl.is_some() { &["llvmpipe, ms", "ratio", "pixels that differ"] } else { &[] };
        let engine = ["occlusion culled", "engine, ms", "slowest, ms", "camera cut"];
        print_head(&["workload", "what"], &[&engine, peer].concat());
        workloads.iter().try_for_each(|workload| bench.race(workload))?;
    }
    if !workloads.is_empty() && bench.request.predictions {
        let columns = [&predictions::COLUMNS[..], &["2, measured"]].concat();
        print_head(&["workload", "most in the way of 8"], &columns);
        for workload in workloads {
            println!("{}", predictions::of_workload(workload, &bench.request.settings)?);
        }
    }
    if !contrasts.is_empty() {
        print_head(&["change", "what"], &["with it, ms", "without, ms", "ratio"]);
        contrasts.into_iter().try_for_each(|contrast| bench.contrast(contrast))?;
    }
    if !games.is_empty() {
        bench.play(&games)?;
    }
    if bench.request.stages {
        print_head(&["name", "where the time goes, ms"], &[]);
        bench.stages.iter().for_each(|row| println!("{row}"));
    }
    match bench.unlike.join(", ").as_str() {
        "" => Ok(()),
        names => Err(Error::new(format_args!("the two pictures are not alike in {names}"))),
    }
}

struct Bench {
    request: Request,
    gl: Option<Gl>,
    /// The rows of the last table.
    stages: Vec<String>,
    /// Workloads whose ratio means nothing, because the two did not draw the same thing.
    unlike: Vec<&'static str>,
}

impl Bench {
    fn race(&mut self, &Workload { name, about, build }: &Workload) -> Result {
        let settings = self.request.settings;
        let (scene, mut record) = (build(&mut settings.dice()), Record::default());
        for _ in 0..RUNS {
            record.run_and_cut(scene.spawn(&settings)?.0, settings.frames)?;
        }
        self.note(name, &record)?;
        let engine = [record.time(), record.slowest(), record.cut()];
        let [time, slowest, cut] = engine.map(TwoDigits);
        let hidden = record.hidden();
        let mut row =
            format!("| `{name}` | {about} | {hidden:.0}% | {time} | {slowest} | {cut}x |");
        if let Some(gl) = &self.gl {
            let time = mesa::time(gl, &scene, settings.frames)?;
            let picture = mesa::picture(gl, &scene, settings.frames)?;
            self.save(&format!("{name}-llvmpipe"), scene.size, &picture)?;
            let differing = percent_differing(&scene, record.picture.pixels(), &picture);
            if differing > MOST_DIFFERING {
                self.unlike.push(name);
            }
            let ratio = TwoDigits(time / record.time());
            row += &format!(" {} | {ratio}x | {differing:.2}% |", TwoDigits(time));
        }
        println!("{row}");
        Ok(())
    }

    fn contrast(&mut self, contrast: &Contrast) -> Result {
        let (Contrast { name, about, .. }, settings) = (contrast, self.request.settings);
        let (mut changed, mut plain) = (Record::default(), Record::default());
        // In turns, so that a slow spell of the machine falls on both.
        for _ in 0..RUNS {
            changed.run((contrast.changed)(&settings)?, settings.frames)?;
            plain.run((contrast.plain)(&settings)?, settings.frames)?;
        }
        self.note(name, &changed)?;
        let ratio = TwoDigits(changed.time() / plain.time());
        let [changed, plain] = [changed.time(), plain.time()].map(TwoDigits);
        println!("| `{name}` | {about} | {changed} | {plain} | {ratio}x |");
        Ok(())
    }

    /// No peer plays these, so llvmpipe's time for `cubes-10k` stands for the machine's speed.
    fn play(&mut self, games: &[&Game]) -> Result {
        let settings = self.request.settings;
        let cubes = workloads::cubes::<10_000>(&mut settings.dice());
        let unit =
            self.gl.as_ref().map(|gl| mesa::time(gl, &cubes, settings.frames)).transpose()?;
        let peer: &[_] = if unit.is_some() { &["share of llvmpipe's `cubes-10k`"] } else { &[] };
        print_head(&["game", "what"], &[&["engine, ms"], peer].concat());
        for Game { name, about, play } in games {
            let mut record = Record::default();
            (0..RUNS).try_for_each(|_| play(&settings, &mut record))?;
            self.note(name, &record)?;
            let share = unit.map(|unit| format!(" {} |", TwoDigits(record.time() / unit)));
            let time = TwoDigits(record.time());
            println!("| `{name}` | {about} | {time} |{}", share.unwrap_or_default());
        }
        Ok(())
    }

    fn note(&mut self, name: &str, record: &Record) -> Result {
        let noticeable = record.parts().filter(|&(_, time)| time >= 0.005);
        let parts =
            Vec::from_iter(noticeable.map(|(part, time)| format!("{part} {}", TwoDigits(time))));
        self.stages.push(format!("| `{name}` | {} |", parts.join(", ")));
        self.save(name, (record.picture.width(), record.picture.height()), record.picture.pixels())
    }

    fn save(&self, name: &str, (width, height): (u32, u32), pixels: &[u32]) -> Result {
        let Some(folder) = &self.request.pictures else { return Ok(()) };
        let path = folder.join(name).with_extension("png");
        let rgb = Vec::from_iter(pixels.iter().flat_map(|&pixel| levels(pixel)));
        image::save_buffer(&path, &rgb, width, height, image::ColorType::Rgb8)
            .map_err(|cause| Error::new(cause).at(path.display()))
    }
}

fn print_terms(request: &Request, gl: Option<&Result<Gl>>) -> Result {
    let options::Settings { threads, simd, frames, seed } = request.settings;
    if let Some(folder) = &request.pictures {
        std::fs::create_dir_all(folder).map_err(|cause| Error::new(cause).at(folder.display()))?;
    }
    let cores = std::thread::available_parallelism()?.get();
    println!(
        "Cores: {cores}. Engine threads: {}. SIMD: {simd}. Seed: {seed}.",
        threads.unwrap_or(cores)
    );
    println!("Times are the mean of frames {:?}, each the best of {RUNS}.", timed_frames(frames));
    if cfg!(debug_assertions) {
        println!("This is a debug build, so the engine's times mean little.");
    }
    match gl {
        Some(Ok(gl)) => println!("The peer is {}, timed for its draw calls alone.", gl.name()),
        Some(Err(cause)) => println!(
            "Mesa's llvmpipe is not here ({cause}), so only the engine is timed. \
             On Debian it is in libegl1, libegl-mesa0 and libgl1-mesa-dri."
        ),
        None => {}
    }
    Ok(())
}

fn print_head(words: &[&str], numbers: &[&str]) {
    println!("\n| {} |", [words, numbers].concat().join(" | "));
    println!("|{}{}", "---|".repeat(words.len()), "--:|".repeat(numbers.len()));
}
