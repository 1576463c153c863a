//! A knight fights through two levels of a dungeon. Run it with `--features navigation`.
//!
//! The levels are scene files in `assets/dungeon`, made of prefabs. Edit one while you play.

use cubelet::asset_path;
use cubelet::prelude::*;
use serde::{Deserialize, Serialize};

const LEVELS: [&str; 2] = ["dungeon/cells.json", "dungeon/crypt.json"];
/// The layers that `hero.json` and `skeleton.json` put their fighters on.
const HERO: Layers = Layers::only(1);
const FOES: Layers = Layers::only(2);
const GAITS: [(&str, f32); 3] = [("Idle", 0.0), ("Walk", 2.2), ("Run", 5.5)];
/// The moment of the animation `Chop` at which the blow lands.
const IMPACT: f32 = 0.35;
const REACH: f32 = 1.7;
const FULL_HEALTH: u32 = 6;
const FOE_HEALTH: u32 = 3;
const GOLD: u32 = 0xf0c060;

#[derive(Clone, Copy)]
struct Weapon {
    name: &'static str,
    damage: u32,
    /// How fast it is swung.
    speed: f32,
}

const WEAPONS: [Weapon; 2] = [
    Weapon { name: "Sword", damage: 1, speed: 1.4 },
    Weapon { name: "Hammer", damage: 3, speed: 0.7 },
];
const RUSTY_SWORD: Weapon = Weapon { name: "Rusty sword", damage: 1, speed: 0.5 };

/// The hero or a foe. Scene files give it as the component `fighter`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Fighter {
    pub health: u32,
    speed: f32,
    velocity: Vec3,
    /// A foe's way to the hero.
    #[serde(skip)]
    route: Route,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Screen {
    /// On the way to the level with this index.
    Loading(usize),
    Playing,
    Paused,
    Won,
    Lost,
}

pub struct Game {
    pub screen: Screen,
    pub level: usize,
    pub hero: Entity,
    pub camera: Entity,
    pub weapon: usize,
    pub potions: u32,
    /// The level's lever, until it has been pulled.
    pub lever: Option<Entity>,
    pub exit: Entity,
    /// Foes think again whenever it fires.
    thinking: Timer,
    weapon_models: [Model; 2],
    /// Those of the weapons, and then the potion's.
    icons: [Texture; 3],
}

fn main() -> Result {
    dungeon(Options::from_args()?)?.launch()
}

pub fn dungeon(options: Options) -> Result<App<Game>> {
    let mut app = App::with_setup(options, set_up)?;
    app.window.title = "Dungeon".into();
    app.input.bind("attack", Key::Space | MouseButton::Left | PadButton::West);
    app.input.bind("use", Key::E | PadButton::North);
    app.input.bind("pause", Key::Escape | PadButton::Start);
    app.input.bind("look_drag", MouseButton::Right);
    let is_playing = |ctx: &Context<Game>| ctx.state.screen == Screen::Playing;
    app.add_system(Stage::Input, load_level)
        .add_system_if(Stage::FixedUpdate, is_playing, lead_hero)
        .add_system_if(Stage::FixedUpdate, is_playing, lead_foes)
        .add_system_if(Stage::Update, is_playing, explore)
        .add_system_if(Stage::Update, is_playing, show_toolbar)
        .add_system(Stage::Update, show_menu)
        .add_system_if(Stage::Render, is_playing, show_health);
    Ok(app)
}

fn set_up(ctx: &mut Context) -> Result<Game> {
    let model = |name| Model::load(asset_path(format!("dungeon/{name}.glb")));
    let picture = |name| Texture::load(asset_path(format!("dungeon/{name}.png")));
    ctx.register_component::<Fighter>("fighter")?;
    ctx.load_scene(asset_path("dungeon/hero.json"))?;
    ctx.hud.set_font(Font::proportional());
    ctx.ui.theme.panel_skin = Some(Skin::new(&picture("frame")?, 8.0));
    ctx.ui.theme.accent = Color::hex(GOLD);
    ctx.ui.theme.widget = Color::hex(0x342c34);
    Ok(Game {
        screen: Screen::Loading(0),
        level: 0,
        hero: ctx.find("hero")?,
        camera: ctx.find("camera")?,
        weapon: 0,
        potions: 2,
        lever: None,
        exit: Entity::DANGLING,
        thinking: Timer::repeating(0.4),
        weapon_models: [model("sword")?, model("hammer")?],
        icons: [picture("sword")?, picture("hammer")?, picture("potion")?],
    })
}

/// Shows a bar while the next level is read, and then changes over to it.
fn load_level(ctx: &mut Context<Game>) -> Result {
    ctx.hud.set_scale(ctx.size().1 as f32 / 720.0);
    let Screen::Loading(next) = ctx.state.screen else { return Ok(()) };
    let progress = ctx.preload_scene(asset_path(LEVELS[next]));
    if progress < 1.0 {
        let corner = ctx.hud.size() / 2.0 - vec2(200.0, 6.0);
        ctx.hud.rect(Vec2::ZERO, ctx.hud.size(), Color::BLACK);
        ctx.hud.rect(corner, vec2(400.0, 12.0), Color::hex(0x302830)).rounded(6.0);
        ctx.hud.rect(corner, vec2(400.0 * progress, 12.0), Color::hex(GOLD)).rounded(6.0);
        return Ok(());
    }
    ctx.unload_scene(asset_path(LEVELS[ctx.state.level]));
    ctx.load_scene(asset_path(LEVELS[next]))?;
    ctx.world.get::<&mut Transform>(ctx.state.hero)?.position = Vec3::ZERO;
    ctx.state.level = next;
    ctx.state.lever = ctx.find("lever").ok();
    ctx.state.exit = ctx.find("exit")?;
    ctx.state.screen = Screen::Playing;
    Ok(())
}

pub fn position(ctx: &Context<Game>, entity: Entity) -> Vec3 {
    ctx.world_transform(entity).map_or(Vec3::ZERO, |place| place.translation)
}

/// The foes that are still standing.
pub fn foes(ctx: &Context<Game>) -> Vec<Entity> {
    let mut fighters = ctx.world.query::<Entity>().with::<&Fighter>();
    fighters.iter().filter(|&fighter| fighter != ctx.state.hero).collect()
}

fn lead_hero(ctx: &mut Context<Game>) -> Result {
    let way = ctx.camera_relative(ctx.state.camera, ctx.input.stick("move_right", "move_forward"));
    let attacks = ctx.input.held("attack") || ctx.input.pressed("attack");
    walk(ctx, ctx.state.hero, way, way)?;
    fight(ctx, ctx.state.hero, attacks, WEAPONS[ctx.state.weapon], FOES)
}

fn lead_foes(ctx: &mut Context<Game>) -> Result {
    let goal = position(ctx, ctx.state.hero);
    let thinks = ctx.state.thinking.tick(ctx.time.delta());
    for foe in foes(ctx) {
        if thinks {
            let route = ctx.find_path(foe, goal)?.unwrap_or_default();
            ctx.world.get::<&mut Fighter>(foe)?.route = route;
        }
        let here = position(ctx, foe);
        let way = ctx.world.get::<&mut Fighter>(foe)?.route.heading(here);
        let is_near = here.distance(goal) < REACH;
        if is_near {
            walk(ctx, foe, Vec3::ZERO, goal - here)?;
        } else {
            walk(ctx, foe, way, way)?;
        }
        fight(ctx, foe, is_near, RUSTY_SWORD, HERO)?;
    }
    Ok(())
}

/// Speeds a fighter up along `way`, turns it towards `facing`, and moves its legs to match.
fn walk(ctx: &mut Context<Game>, entity: Entity, way: Vec3, facing: Vec3) -> Result {
    let seconds = ctx.time.delta();
    // With `--inspect`, this has a slider.
    let speed_up = ctx.tweak("acceleration", 30.0) * seconds;
    let fighter = ctx.world.query_one_mut::<&Fighter>(entity)?;
    let run = fighter.velocity.with_y(0.0).move_towards(way * fighter.speed, speed_up);
    let fall = fighter.velocity.y - 20.0 * seconds;
    let slide = ctx.move_and_slide(entity, run.with_y(fall))?;

    type Walker<'a> =
        (&'a mut Fighter, &'a mut Transform, &'a mut AnimationPlayer, &'a mut TreeTint);
    let (fighter, place, player, tint) = ctx.world.query_one_mut::<Walker>(entity)?;
    fighter.velocity = run.with_y(slide.velocity.y);
    // A model's front is +Z.
    let turned = place.looking_at(place.position - facing.with_y(0.0));
    place.rotation = place.rotation.slerp(turned.rotation, 0.25);
    tint.flash.a = (tint.flash.a - 4.0 * seconds).max(0.0);
    player.blend(GAITS, run.length())
}

/// Swings from the spine up, whatever the legs do, and hurts those on the layers of the `enemies`.
fn fight(
    ctx: &mut Context<Game>,
    entity: Entity,
    attacks: bool,
    weapon: Weapon,
    enemies: Layers,
) -> Result {
    let (place, player) = ctx.world.query_one_mut::<(&Transform, &mut AnimationPlayer)>(entity)?;
    if attacks {
        player.layer("spine").once("Chop").speed(weapon.speed).fade(0.08)?;
    }
    if !player.layer("spine").passed(IMPACT) {
        return Ok(());
    }
    let ahead = -place.forward();
    let chest = position(ctx, entity) + Vec3::Y;
    let blow = Collider::sphere(REACH / 2.0).with_mask(enemies);
    for victim in ctx.overlaps_at(blow, Transform::from_position(chest + ahead * REACH / 2.0)) {
        // No blow goes through bars.
        let line = position(ctx, victim) + Vec3::Y - chest;
        let ray = Ray::new(chest, line).with_range(line.length()).with_layers(Layers::only(0));
        if ctx.cast_ray_among::<&Collider>(ray).is_none() {
            hurt(ctx, victim, weapon.damage)?;
        }
    }
    Ok(())
}

fn hurt(ctx: &mut Context<Game>, victim: Entity, damage: u32) -> Result {
    let colors = [Color::rgb(4.0, 2.5, 0.8), Color::rgba(1.0, 0.2, 0.0, 0.0)];
    let sparks = Emitter::burst(30).with_spread(4.0).with_lifetime(0.15..0.4).with_colors(colors);
    let wound = Transform::from_position(position(ctx, victim) + Vec3::Y * 1.2);
    ctx.world.spawn((wound, sparks.with_additive(true)));

    type Victim<'a> = (&'a mut Fighter, &'a mut AnimationPlayer, &'a mut TreeTint);
    let (fighter, player, tint) = ctx.world.query_one_mut::<Victim>(victim)?;
    fighter.health = fighter.health.saturating_sub(damage);
    tint.flash = Color::rgba(1.0, 0.2, 0.1, if fighter.health > 0 { 0.8 } else { 0.0 });
    if fighter.health > 0 {
        return Ok(());
    }
    player.layer("spine").stop(0.1);
    player.cross_fade("Death", 0.1)?;
    player.play_once("Death")?;
    if victim == ctx.state.hero {
        ctx.state.screen = Screen::Lost;
        return Ok(());
    }
    ctx.world.remove::<(Fighter, Collider)>(victim)?;
    let crumble = Tween::new(0.5).with_delay(1.5).to_scale(Vec3::ZERO).with_ease(Ease::In);
    Ok(ctx.world.insert_one(victim, crumble.then_despawn())?)
}

/// The lever, the way out, and a line of advice about them.
fn explore(ctx: &mut Context<Game>) -> Result {
    let touched = ctx.overlaps(ctx.state.hero);
    let lever = ctx.state.lever.filter(|lever| touched.contains(lever));
    let is_cleared = foes(ctx).is_empty();
    if let Some(lever) = lever.filter(|_| ctx.input.pressed("use")) {
        let pull = Tween::new(0.5).to_rotation(Quat::from_rotation_x(2.4)).with_ease(Ease::Back);
        ctx.world.insert_one(lever, pull)?;
        ctx.world.insert_one(ctx.find("bars")?, Tween::new(1.5).to_position(Vec3::Y * 2.7))?;
        ctx.state.lever = None;
    }
    if is_cleared && touched.contains(&ctx.state.exit) {
        let next = ctx.state.level + 1;
        ctx.state.screen = if next < LEVELS.len() { Screen::Loading(next) } else { Screen::Won };
    }

    let [attack, pull, toolbar] = ["attack", "use", "next_panel"].map(|it| ctx.input.hint(it));
    let advice = match (lever, ctx.state.lever) {
        (Some(_), _) => format!("{pull} pulls the lever."),
        (_, Some(_)) => "The bars are down. There is a lever beside them.".into(),
        _ if is_cleared => "All is quiet. Step into the ring of light.".into(),
        _ => format!("{attack} strikes, even at a run. {toolbar} goes to the toolbar."),
    };
    let line = ctx.hud.text(vec2(0.0, 24.0), advice).anchor(Anchor::Top);
    line.size(26.0).wrap(640.0).outline(2.0, Color::BLACK);
    Ok(())
}

fn show_toolbar(ctx: &mut Context<Game>) -> Result {
    let Context { ui, state: game, world, .. } = ctx;
    let held = game.weapon;
    let hero = world.query_one_mut::<&mut Fighter>(game.hero)?;
    ui.panel("").anchor(Anchor::Bottom).row_height(64.0);
    ui.row(|ui| {
        for (index, weapon) in WEAPONS.iter().enumerate() {
            if ui.image_button(weapon.name, &game.icons[index], index == game.weapon) {
                game.weapon = index;
            }
            ui.tooltip(format_args!("{}: {} damage", weapon.name, weapon.damage));
        }
        let would_help = game.potions > 0 && hero.health < FULL_HEALTH;
        if ui.enabled(would_help, |ui| ui.image_button("Potion", &game.icons[2], false)) {
            game.potions -= 1;
            hero.health = FULL_HEALTH;
        }
        ui.tooltip(format_args!("A potion heals all wounds. You have {}.", game.potions));
    });
    if ctx.state.weapon != held {
        let hand = ctx.find("hero's hand")?;
        ctx.state.weapon_models[ctx.state.weapon].spawn(&mut ctx.world, hand)?;
    }
    Ok(())
}

fn show_health(ctx: &mut Context<Game>) -> Result {
    let red = Color::hex(0xe03848);
    let health = ctx.world.get::<&Fighter>(ctx.state.hero)?.health;
    for point in 0..FULL_HEALTH {
        let color = if point < health { red } else { Color::BLACK.with_alpha(0.6) };
        let center = vec2(36.0 + 32.0 * point as f32, 40.0);
        ctx.hud.circle(center, 13.0, color).outline(2.0, Color::hex(GOLD));
    }
    for foe in foes(ctx) {
        let head = position(ctx, foe) + Vec3::Y * 2.05;
        let left = ctx.world.get::<&Fighter>(foe)?.health as f32 / FOE_HEALTH as f32;
        for (width, color) in [(60.0, Color::BLACK), (60.0 * left, red)] {
            ctx.hud.rect(vec2(-30.0, -4.0), vec2(width, 8.0), color).rounded(4.0).in_world(head);
        }
    }
    Ok(())
}

fn show_menu(ctx: &mut Context<Game>) -> Result {
    match ctx.state.screen {
        Screen::Loading(_) => return Ok(()),
        Screen::Playing if !ctx.input.pressed("pause") => return Ok(()),
        Screen::Playing | Screen::Paused => {
            ctx.ui.menu("Paused").closed_by("pause");
            let resumes = ctx.ui.button("Resume") || ctx.ui.back();
            ctx.state.screen = if resumes { Screen::Playing } else { Screen::Paused };
        }
        Screen::Won => _ = ctx.ui.menu("You are free").anchor(Anchor::Right),
        Screen::Lost => _ = ctx.ui.menu("You have fallen").anchor(Anchor::Right),
    }
    if ctx.ui.button("Start again") {
        ctx.world.get::<&mut Fighter>(ctx.state.hero)?.health = FULL_HEALTH;
        ctx.state.potions = 2;
        ctx.state.screen = Screen::Loading(0);
    }
    // The player's choice outlasts the loading of a level.
    let mut is_smooth = ctx.settings.samples == Some(4);
    if ctx.ui.checkbox("Smooth edges", &mut is_smooth) {
        ctx.settings.samples = Some(if is_smooth { 4 } else { 1 });
    }
    if ctx.ui.button("Quit") {
        ctx.quit();
    }
    ctx.time.paused = ctx.state.screen == Screen::Paused;
    Ok(())
}
