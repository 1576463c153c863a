//! Every kind of widget, in a pause menu and the pages behind it. Escape or Start opens it.

use cubelet::prelude::*;

const COLOURS: [(&str, u32); 3] = [("Orange", 0xff8040), ("Mint", 0x40ffa0), ("Violet", 0x9060ff)];
const ACTIONS: [(&str, &str); 8] = [
    ("move_forward", "Forward"),
    ("-move_forward", "Back"),
    ("-move_right", "Left"),
    ("move_right", "Right"),
    ("move_up", "Rise"),
    ("-move_up", "Sink"),
    ("boost", "Boost"),
    ("pause", "Pause"),
];

#[derive(Clone, Copy, Default)]
enum Page {
    #[default]
    Pause,
    Cube,
    Controls,
    Quit,
}

#[derive(Default)]
struct Game {
    page: Page,
    name: String,
    colour: usize,
    level: usize,
    levels: Vec<String>,
    speed: f32,
}

fn main() -> Result {
    let levels = (1..=100).map(|number| format!("Level {number}")).collect();
    let game = Game { levels, speed: 1.0, ..Game::default() };
    let mut app = App::with_options(game, Options::from_args()?)?;
    let eye = Transform::at(0.0, 1.0, 3.0).looking_at(Vec3::ZERO);
    app.world.spawn((eye, Camera::default(), FlyControl::default()));
    app.world.spawn((Transform::IDENTITY, Sun::shining(vec3(-1.0, -3.0, -2.0))));
    app.world.spawn((Transform::IDENTITY, Mesh::cube(), Tint::default(), Spin(Vec3::Y)));
    app.environment.sky =
        Some(Sky::new(Color::hex(0x2050b0), Color::hex(0xffc09a), Color::hex(0x405080)));
    app.input.bind("pause", Key::Escape | PadButton::Start);
    app.time.paused = true;
    app.add_system(Stage::Update, menus).add_system(Stage::Update, dress_cube);
    app.launch()
}

fn menus(ctx: &mut Context<Game>) {
    ctx.time.paused |= ctx.input.pressed("pause");
    if ctx.time.paused {
        let next = match ctx.state.page {
            Page::Pause => pause(ctx),
            Page::Cube => cube(ctx),
            Page::Controls => controls(ctx),
            Page::Quit => quit(ctx),
        };
        ctx.state.page = next.unwrap_or(ctx.state.page);
    }
}

fn pause(ctx: &mut Context<Game>) -> Option<Page> {
    ctx.ui.menu("Paused").closed_by("pause");
    ctx.time.paused = !(ctx.ui.button("Resume") || ctx.ui.back());
    ctx.ui.checkbox("Fullscreen", &mut ctx.window.fullscreen);
    let pages = [("Cube", Page::Cube), ("Controls", Page::Controls), ("Quit", Page::Quit)];
    // Every button is called for, also after one that was pressed.
    pages.into_iter().filter(|(label, _)| ctx.ui.button(label)).last().map(|(_, page)| page)
}

fn cube(ctx: &mut Context<Game>) -> Option<Page> {
    let Context { ui, state: game, settings, .. } = ctx;
    ui.menu("Your cube").width(800.0);
    ui.text_field("Name", &mut game.name, 40);
    ui.row(|ui| {
        ui.column(|ui| {
            ui.choice("Colour", &mut game.colour, &COLOURS.map(|(name, _)| name));
            ui.slider("Speed", &mut game.speed, 0.0..=5.0, 0.25);
            ui.checkbox("Back-face culling", &mut settings.backface_culling);
            ui.label("A label wraps, and takes the rows that it needs.");
        });
        ui.list(&mut game.level, &game.levels, 4);
    });
    (ui.button("Back") || ui.back()).then_some(Page::Pause)
}

fn controls(ctx: &mut Context<Game>) -> Option<Page> {
    ctx.ui.menu("Controls");
    ctx.ui.bindings(&mut ctx.input, &ACTIONS);
    (ctx.ui.button("Back") || ctx.ui.back()).then_some(Page::Pause)
}

fn quit(ctx: &mut Context<Game>) -> Option<Page> {
    ctx.ui.menu("Quit?");
    let [stays, quits] = ctx.ui.row(|ui| [ui.button("Stay"), ui.button("Quit")]);
    if quits {
        ctx.quit();
    }
    (stays || ctx.ui.back()).then_some(Page::Pause)
}

fn dress_cube(ctx: &mut Context<Game>) {
    let Game { name, colour, level, levels, speed, .. } = &ctx.state;
    for (tint, spin) in ctx.world.query_mut::<(&mut Tint, &mut Spin)>() {
        (tint.0, spin.0) = (Color::hex(COLOURS[*colour].1), Vec3::Y * *speed);
    }
    ctx.hud.text(vec2(16.0, 16.0), format_args!("{}\n{name}", levels[*level])).size(24.0);
}
