//! What is left out of a frame, or added to all of it: kept tiles, upscaling and ambient occlusion.

use cubelet::prelude::*;

use crate::contrasts::Contrast;
use crate::options::Settings;
use crate::worlds::atrium;

pub const ALL: &[Contrast] = &[
    Contrast {
        name: "still",
        about: "atrium with a camera that stands still, against `--full-redraw`",
        changed: still,
        plain: |settings| still(settings).map(redrawn),
    },
    Contrast {
        name: "moving",
        about: "atrium with its moving camera, against `--full-redraw`",
        changed: moving,
        plain: |settings| moving(settings).map(redrawn),
    },
    Contrast {
        name: "temporal",
        about: "atrium at 1920x1080 from temporal frames of half that, against full-size ones",
        changed: |settings| full_hd(settings).map(temporal),
        plain: full_hd,
    },
    Contrast {
        name: "ambient-occlusion",
        about: "atrium with ambient occlusion",
        changed: |settings| moving(settings).map(occluded),
        plain: moving,
    },
];

fn moving(settings: &Settings) -> Result<App> {
    Ok(atrium(&mut settings.dice()).spawn(settings)?.0)
}

fn still(settings: &Settings) -> Result<App> {
    let mut scene = atrium(&mut settings.dice());
    scene.orbit.degrees_a_second = 0.0;
    Ok(scene.spawn(settings)?.0)
}

fn full_hd(settings: &Settings) -> Result<App> {
    let mut app = moving(settings)?;
    app.resize(1920, 1080)?;
    Ok(app)
}

fn redrawn(mut app: App) -> App {
    app.settings.full_redraw = true;
    app
}

fn temporal(mut app: App) -> App {
    app.render_scale.scale = 0.5;
    app.render_scale.temporal = true;
    app
}

fn occluded(mut app: App) -> App {
    app.environment.ambient_occlusion = Some(AmbientOcclusion::new(0.5, 1.0));
    app
}
