//! Shapes, wrapped and outlined text, clipping, labels in the world, and the cursor on the HUD.

use std::f32::consts::{FRAC_PI_2, PI};

use cubelet::prelude::*;

use crate::{STEP, app};

const RED: Color = Color::rgb(1.0, 0.0, 0.0);

fn drawn(add: impl FnOnce(&mut Hud)) -> Frame {
    let mut app = app(100, 100);
    add(&mut app.hud);
    app.draw();
    app.frame().clone()
}

/// How many pixels' worth of red light there is.
fn area(frame: &Frame) -> f32 {
    frame.pixels().iter().map(|&pixel| Color::hex(pixel).r).sum()
}

#[test]
fn smooth_shapes_cover_their_areas() {
    let clear = RED.with_alpha(0.0);
    let center = vec2(50.3, 49.6);
    let frames = [
        (drawn(|hud| _ = hud.circle(center, 20.0, RED)), PI * 400.0),
        (drawn(|hud| _ = hud.circle(center, 20.0, clear).outline(3.0, RED)), PI * (400.0 - 289.0)),
        (drawn(|hud| _ = hud.line(vec2(10.0, 20.0), vec2(70.0, 65.0), 4.0, RED)), 300.0 + PI * 4.0),
        (drawn(|hud| _ = hud.line(vec2(10.0, 20.0), vec2(70.0, 65.0), 0.5, RED)), 37.9),
        (drawn(|hud| _ = hud.rect(center / 2.0, vec2(40.0, 30.0), RED).rotated(0.7)), 1200.0),
        (
            drawn(|hud| _ = hud.rect(center, vec2(40.0, 30.0), RED).rounded(10.0)),
            800.0 + PI * 100.0,
        ),
    ];
    for (frame, expected) in frames {
        assert!((area(&frame) / expected - 1.0).abs() < 0.015, "{} for {expected}", area(&frame));
    }
}

#[test]
fn a_sprite_turns_clockwise_and_a_sliced_one_keeps_its_border() {
    let texels = [[255, 0, 0, 255], [0, 0, 255, 255]];
    let flag = Texture::new(2, 1, texels.as_flattened()).unwrap();
    let turned = drawn(|hud| {
        _ = hud
            .sprite(Vec2::ZERO, vec2(60.0, 20.0), &flag)
            .anchor(Anchor::Center)
            .rotated(FRAC_PI_2)
    });
    assert_eq!(
        [(50, 25), (50, 75), (25, 50)].map(|(x, y)| turned.pixel(x, y)),
        [0xff0000, 0xff, 0]
    );

    let framed = Vec::from_iter((0..9).flat_map(|at| texels[usize::from(at == 4)]));
    let framed = Texture::new(3, 3, &framed).unwrap();
    let sliced = drawn(|hud| {
        hud.set_scale(2.0);
        hud.sprite(Vec2::ZERO, vec2(40.0, 20.0), &framed).sliced(1.0);
    });
    assert_eq!(area(&sliced), 80.0 * 40.0 - 76.0 * 36.0);
}

#[test]
fn text_wraps_at_spaces_and_its_outline_surrounds_it() {
    for font in [Font::default(), Font::proportional()] {
        let written = |text, wrap: bool, outline| {
            drawn(|hud| {
                hud.set_font(font.clone());
                let item = hud.text(Vec2::ZERO, text).anchor(Anchor::Center).outline(outline, RED);
                item.color(Color::rgb(0.0, 1.0, 0.0)).wrap(if wrap { 70.0 } else { 999.0 });
            })
        };
        let plain = written("one two\nthree", false, 0.0);
        assert!(written("one two three", true, 0.0) == plain);
        let outlined = written("one two three", true, 2.0);
        let strong = (0..10_000).filter(|&at| plain.pixels()[at] >> 8 > 0xc0);
        assert!(strong.clone().count() > 30);
        for at in strong {
            assert!(
                [at - 2, at + 2, at - 200, at + 200]
                    .iter()
                    .all(|&near| outlined.pixels()[near] != 0)
            );
        }
    }
    let mut hud = Hud::default();
    hud.set_font(Font::proportional());
    assert!(hud.measure("iii", 16.0).x < hud.measure("mmm", 16.0).x / 2.0);
}

#[test]
fn clipping_nests_and_ends() {
    let frame = drawn(|hud| {
        hud.set_scale(2.0);
        hud.clipped(Vec2::splat(10.0), Vec2::splat(20.0), |hud| {
            hud.clipped(Vec2::ZERO, vec2(15.0, 99.0), |hud| _ = hud.circle(Vec2::ZERO, 99.0, RED));
        });
        hud.rect(Vec2::ZERO, Vec2::ONE, RED);
    });
    assert_eq!(area(&frame), 10.0 * 40.0 + 4.0);
}

#[test]
fn a_label_in_the_world_is_hidden_by_a_wall_in_each_view_alone() {
    let mut app = app(100, 50);
    for (left, z) in [(0.0, 9.0), (0.5, -9.0)] {
        let eye = Transform::at(0.0, 0.0, z).looking_at(Vec3::ZERO);
        app.world.spawn((eye, Camera::default(), Viewport::new(left, 0.0, 0.5, 1.0)));
    }
    app.world.spawn((Transform::at(0.0, 0.0, 3.0), Mesh::cube(), Material::new(Color::BLACK)));
    let mut shown = |point, through_walls: bool| {
        let item = app.hud.circle(Vec2::ZERO, 4.0, RED).in_world(point);
        if through_walls {
            item.through_walls();
        }
        app.draw();
        [25, 75].map(|x| app.frame().pixel(x, 25) == 0xff0000)
    };
    assert_eq!(shown(Vec3::ZERO, false), [false, true]);
    assert_eq!(shown(Vec3::ZERO, true), [true, true]);
    assert_eq!(shown(Vec3::Z * -20.0, true), [true, false]);
}

#[test]
fn an_item_is_hovered_just_where_it_is_drawn_at_any_scale() {
    type Draw = fn(&mut Hud) -> bool;
    let items: [Draw; 5] = [
        |hud| {
            hud.rect(vec2(-3.0, -2.0), vec2(9.0, 5.0), RED).anchor(Anchor::BottomRight).is_hovered()
        },
        |hud| {
            hud.text(Vec2::ZERO, "a b")
                .size(6.0)
                .wrap(5.0)
                .background(RED)
                .color(RED)
                .anchor(Anchor::Top)
                .is_hovered()
        },
        |hud| hud.line(Vec2::ONE, hud.size() / 2.0, 4.0, RED).is_hovered(),
        |hud| hud.circle(Vec2::X, 5.0, RED).in_world(Vec3::NEG_Z).is_hovered(),
        |hud| {
            hud.clipped(Vec2::ZERO, Vec2::splat(6.0), |hud| {
                hud.circle(Vec2::ZERO, 7.0, RED).is_hovered()
            })
        },
    ];
    for (draw, scale) in items.into_iter().flat_map(|it| [(it, 1.0), (it, 1.7)]) {
        let mut app = App::with_options(false, crate::options(24, 24, 1)).unwrap();
        app.world.spawn((Transform::IDENTITY, Camera::default()));
        app.hud.set_scale(scale);
        app.add_system(Stage::Update, move |ctx| ctx.state = draw(&mut ctx.hud));
        app.step(STEP).unwrap();
        assert!(area(app.frame()) > 20.0);
        for (x, y) in (0..24 * 24).map(|at| (at % 24, at / 24)) {
            app.input.send(InputEvent::Cursor(x as f32, y as f32));
            app.step_without_drawing(STEP).unwrap();
            let red = Color::hex(app.frame().pixel(x, y)).r;
            assert!(
                app.state == (red > 0.5) || (red - 0.5).abs() < 0.01,
                "{x}, {y} at scale {scale}"
            );
        }
        assert_eq!(app.hud.cursor(), Some(Vec2::splat(23.0) / scale));
        app.input.capture_cursor(true);
        app.step(STEP).unwrap();
        assert_eq!((app.state, app.hud.cursor()), (false, None));
    }
}
